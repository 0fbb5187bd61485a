//! Reads numbers and names from packed bytes.

use super::context::{Entity, TypeKey};
use super::fixed::Fixed;
use super::{Context, Result};
use crate::value::code::Code;

/// A bounds-checked cursor, in the table's byte order.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub rest: &'a [u8],
    pub cx: &'a Context,
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8], cx: &'a Context) -> Self {
        Self { rest: bytes, cx }
    }

    #[inline]
    pub fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.rest
            .split_off(..len)
            .ok_or_else(|| self.cx.malformed("a value runs past the end of its data"))
    }

    /// `count` items of `size` bytes each.
    #[inline]
    pub fn take_items(&mut self, count: usize, size: usize) -> Result<&'a [u8]> {
        self.take(count.saturating_mul(size))
    }

    #[inline]
    pub fn read<T: Fixed>(&mut self) -> Result<T> {
        Ok(T::read(self.take(T::SIZE)?, self.cx))
    }

    #[inline]
    pub fn short_count(&mut self) -> Result<usize> {
        self.read::<u16>().map(usize::from)
    }

    #[inline]
    pub fn count(&mut self) -> Result<usize> {
        Ok(self.read::<u32>()? as usize)
    }

    pub fn code(&mut self) -> Result<Code> {
        self.cx.code(self.read()?)
    }

    /// Bytes after their 16-bit length.
    pub fn short_bytes(&mut self) -> Result<&'a [u8]> {
        let len = self.short_count()?;
        self.take(len)
    }

    pub fn name(&mut self) -> Result<&'a str> {
        str::from_utf8(self.short_bytes()?).map_err(|_| self.cx.malformed("a name is not UTF-8"))
    }

    pub fn type_key(&mut self, entity: Entity) -> Result<TypeKey> {
        let graph = self.read()?;
        let id = match entity {
            Entity::Node => self.read::<u16>()?.into(),
            Entity::Edge => self.read()?,
        };
        Ok(TypeKey { graph, id })
    }
}
