//! Lists, sets and maps.

use super::{Presence, ValueRef, Vector, read_packed};
use crate::decode::Result;
use crate::decode::reader::Reader;
use crate::value::code::Code;

/// A borrowed list or set.
#[derive(Clone, Copy)]
pub struct ListRef<'a> {
    len: usize,
    source: Source<'a>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Flat {
        items: &'a Vector<'a>,
        start: usize,
    },
    /// A bitmap, then the items that are present.
    Packed {
        reader: Reader<'a>,
        code: Code,
    },
}

impl<'a> ListRef<'a> {
    pub(crate) fn flat(items: &'a Vector<'a>, (start, len): (usize, usize)) -> Self {
        Self {
            len,
            source: Source::Flat { items, start },
        }
    }

    /// Reads a packed list, whose count is 16 bits wide, or a packed set, whose count is 32.
    pub(crate) fn read(reader: &mut Reader<'a>, container: Code, depth: usize) -> Result<Self> {
        let code = reader.code();
        let len = if container == Code::List {
            reader.short_count()?
        } else {
            reader.count()?
        };
        // An empty list's item type need not be one that has values.
        let code = if len == 0 { Code::Null } else { code? };
        let list = Self {
            len,
            source: Source::Packed {
                reader: *reader,
                code,
            },
        };
        let presence = Presence::Bits(reader.take(len.div_ceil(8))?);
        if code != Code::Null {
            for _ in (0..len).filter(|&index| presence.get(index) == Some(true)) {
                read_packed(reader, code, depth + 1)?;
            }
        }
        Ok(list)
    }

    /// The vector that holds the items, and their rows in it, unless they are packed.
    pub(crate) fn flat_rows(&self) -> Option<(&'a Vector<'a>, std::ops::Range<usize>)> {
        match self.source {
            Source::Flat { items, start } => Some((items, start..start.saturating_add(self.len))),
            Source::Packed { .. } => None,
        }
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The items, in the server's order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Result<ValueRef<'a>>> + use<'a> {
        let mut source = self.source;
        let bitmap = match &mut source {
            Source::Packed { reader, .. } => reader.take(self.len.div_ceil(8)).unwrap_or_default(),
            Source::Flat { .. } => &[],
        };
        (0..self.len).map(move |index| match &mut source {
            Source::Flat { items, start } => items.get(start.saturating_add(index)),
            Source::Packed { reader, code } => match Presence::Bits(bitmap).get(index) {
                Some(true) => read_packed(reader, *code, 0),
                _ => Ok(ValueRef::Null),
            },
        })
    }
}

/// A borrowed map.
#[derive(Clone, Copy)]
pub struct MapRef<'a> {
    len: usize,
    keys: Source<'a>,
    values: Source<'a>,
}

impl<'a> MapRef<'a> {
    pub(crate) fn flat([keys, values]: &'a [Vector<'a>; 2], (start, len): (usize, usize)) -> Self {
        Self {
            len,
            keys: Source::Flat { items: keys, start },
            values: Source::Flat {
                items: values,
                start,
            },
        }
    }

    pub(crate) fn read(reader: &mut Reader<'a>, depth: usize) -> Result<Self> {
        let keys = ListRef::read(reader, Code::Set, depth)?;
        let values = ListRef::read(reader, Code::Set, depth)?;
        if keys.len != values.len {
            return Err(reader
                .cx
                .malformed("a map has unequal numbers of keys and values"));
        }
        Ok(Self {
            len: keys.len,
            keys: keys.source,
            values: values.source,
        })
    }

    /// The keys, in the server's order.
    pub fn keys(&self) -> ListRef<'a> {
        ListRef {
            len: self.len,
            source: self.keys,
        }
    }

    /// The values, in the order of their keys.
    pub fn values(&self) -> ListRef<'a> {
        ListRef {
            len: self.len,
            source: self.values,
        }
    }

    /// Each key with its value.
    pub fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = Result<(ValueRef<'a>, ValueRef<'a>)>> + use<'a> {
        self.keys()
            .iter()
            .zip(self.values().iter())
            .map(|(key, value)| Ok((key?, value?)))
    }
}
