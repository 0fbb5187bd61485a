//! Flat STRING and DECIMAL vectors: 16-byte slots that hold short text, or point into a chunk.

use super::budget::Budget;
use super::fixed::Fixed;
use super::{Context, Result};
use crate::proto::vector::NestedVector;

pub(crate) const SLOT: usize = 16;
pub(crate) const MAX_INLINE: usize = 12;

/// Text, or the bytes that failed to be UTF-8.
pub(crate) type MaybeText<'a> = Result<&'a str, &'a [u8]>;

pub(crate) fn check_utf8(bytes: &[u8]) -> MaybeText<'_> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| bytes)
}

/// Bytes that many strings are cut from. Checking UTF-8 once for all of them is several times faster
/// than checking each, but padding can spoil the whole while every string is sound.
#[derive(Clone, Copy)]
pub(crate) struct Store<'a> {
    pub bytes: &'a [u8],
    text: Option<&'a str>,
}

impl<'a> Store<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        // This variant gives up at the first bad byte.
        Self {
            bytes,
            text: simdutf8::compat::from_utf8(bytes).ok(),
        }
    }

    #[inline(always)]
    fn get(&self, start: usize, len: usize) -> Option<MaybeText<'a>> {
        let range = start..start.checked_add(len)?;
        match self.text.and_then(|text| text.get(range.clone())) {
            Some(text) => Some(Ok(text)),
            None => self.bytes.get(range).map(check_utf8),
        }
    }
}

/// Where one string's bytes are.
#[cfg_attr(
    not(feature = "arrow"),
    expect(dead_code, reason = "Arrow views point to the same place")
)]
pub(crate) enum Place {
    Inline,
    Chunk { chunk: u32, offset: u32 },
}

#[derive(Clone)]
pub(crate) struct Strings<'a> {
    slots: Store<'a>,
    pub chunks: Vec<Store<'a>>,
}

impl<'a> Strings<'a> {
    pub fn new(source: &'a NestedVector, budget: &mut Budget, cx: &Context) -> Result<Self> {
        let mut chunks = budget.vec(source.nested_vectors.len(), cx)?;
        for chunk in &source.nested_vectors {
            budget.charge(chunk.vector_data.len(), cx)?;
            chunks.push(Store::new(&chunk.vector_data));
        }
        budget.charge(source.vector_data.len(), cx)?;
        Ok(Self {
            slots: Store::new(&source.vector_data),
            chunks,
        })
    }

    #[inline(always)]
    pub fn locate(&self, index: usize, cx: &Context) -> Result<(MaybeText<'a>, Place)> {
        let missing = || cx.malformed("a string lies outside its chunk");
        let slot = self
            .slots
            .bytes
            .as_chunks::<SLOT>()
            .0
            .get(index)
            .ok_or_else(missing)?;
        let len = u32::read(slot, cx) as usize;
        let (store, start, place) = if len <= MAX_INLINE {
            (&self.slots, index * SLOT + 4, Place::Inline)
        } else {
            let offset = u32::read(&slot[8..], cx);
            let chunk = u32::read(&slot[12..], cx);
            (
                self.chunks.get(chunk as usize).ok_or_else(missing)?,
                offset as usize,
                Place::Chunk { chunk, offset },
            )
        };
        Ok((store.get(start, len).ok_or_else(missing)?, place))
    }

    #[inline(always)]
    pub fn get(&self, index: usize, cx: &Context) -> Result<MaybeText<'a>> {
        Ok(self.locate(index, cx)?.0)
    }
}
