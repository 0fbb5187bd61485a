//! Borrowed, typed access to one column of one batch.

use std::marker::PhantomData;

use super::fixed::Scalar;
use super::info::ColumnInfo;
use super::reader::Reader;
use super::strings::check_utf8;
use super::vector::elements::{EdgeRef, NodeRef};
use super::vector::path::PathRef;
use super::vector::{Layout, Presence, Vector, VectorRef};
use super::{Context, Result, ValueRef};
use crate::value::code::Code;

/// One column of one [`Batch`](crate::columns::Batch). Reading it copies nothing and allocates nothing.
///
/// The typed iterators give `None` for a null, and fail at once if the column has another type.
///
/// ```
/// # let bytes = &include_bytes!("../../tests/vectors/45_show_graphs.bin")[..];
/// # let table = nebula_client::Response::decode(bytes)?.table.unwrap();
/// let mut longest = 0;
/// for batch in table.batches() {
///     for name in batch.column("name")?.strings()? {
///         longest = longest.max(name?.map_or(0, str::len));
///     }
/// }
/// assert_eq!(longest, "#movie".len());
/// # Ok::<(), nebula_client::DecodeError>(())
/// ```
pub struct Column<'a> {
    pub(crate) info: &'a ColumnInfo,
    pub(crate) vector: Vector<'a>,
    pub(crate) len: usize,
}

macro_rules! typed_iterators {
    ($($(#[$doc:meta])* $method:ident: $variant:ident($item:ident);)*) => {$(
        $(#[$doc])*
        pub fn $method(&self) -> Result<impl ExactSizeIterator<Item = Result<Option<$item<'_>>>>> {
            self.expect(Code::$variant)?;
            Ok(self.iter().map(|value| match value? {
                ValueRef::$variant(item) => Ok(Some(item)),
                _ => Ok(None),
            }))
        }
    )*};
}

impl<'a> Column<'a> {
    /// The column's name and type.
    pub fn info(&self) -> &'a ColumnInfo {
        self.info
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The value in one row of the batch.
    ///
    /// # Panics
    ///
    /// If `row` is not below [`len`](Self::len).
    #[inline]
    pub fn get(&self, row: usize) -> Result<ValueRef<'_>> {
        assert!(row < self.len, "row {row} of a batch of {}", self.len);
        self.vector.get(row)
    }

    /// The values of a column of any type.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Result<ValueRef<'_>>> {
        (0..self.len).map(|row| self.vector.get(row))
    }

    fn expect(&self, code: Code) -> Result<()> {
        let actual = self.info.data_type();
        if actual.code() == code || actual.code() == Code::Null {
            return Ok(());
        }
        Err(self.vector.cx.mismatch(actual, code.name()))
    }

    /// The values of a column of booleans, numbers or temporal values. `T` must be the column's exact type.
    pub fn values<T: Scalar>(&self) -> Result<Values<'a, T>> {
        self.expect(T::CODE)?;
        let Vector {
            cx, data, presence, ..
        } = self.vector;
        let (stride, needed) = match (presence, &self.vector.layout) {
            (Presence::None, _) => (0, 0),
            (_, Layout::Const(_)) => (0, T::SIZE),
            _ => (T::SIZE, self.len.saturating_mul(T::SIZE)),
        };
        let data = data.get(..needed).ok_or_else(|| self.vector.too_short())?;
        self.vector.is_present(self.len.saturating_sub(1))?;
        Ok(Values {
            data,
            stride,
            presence,
            rows: 0..self.len,
            cx,
            item: PhantomData,
        })
    }

    /// The values of a STRING or DECIMAL column. One that is not UTF-8 is an error here;
    /// [`iter`](Self::iter) gives its bytes.
    pub fn strings(&self) -> Result<impl ExactSizeIterator<Item = Result<Option<&'a str>>>> {
        self.expect(Code::Decimal)
            .or_else(|_| self.expect(Code::String))?;
        let vector = &self.vector;
        let cx = vector.cx;
        Ok((0..self.len).map(move |row| {
            if !vector.is_present(row)? {
                return Ok(None);
            }
            let text = match &vector.layout {
                Layout::String(strings) | Layout::Decimal(strings) => strings.get(row, cx)?,
                _ => check_utf8(Reader::new(vector.data, cx).short_bytes()?),
            };
            text.map(Some)
                .map_err(|_| cx.mismatch("a string that is not UTF-8", "text"))
        }))
    }

    typed_iterators! {
        /// The values of a NODE column.
        nodes: Node(NodeRef);
        /// The values of an EDGE column.
        edges: Edge(EdgeRef);
        /// The values of a PATH column.
        paths: Path(PathRef);
        /// The values of a VECTOR column.
        embeddings: Vector(VectorRef);
    }
}

/// The values of a fixed-size column, from [`Column::values`]. A null is `None`.
#[derive(Clone)]
pub struct Values<'a, T> {
    pub(crate) data: &'a [u8],
    /// Zero for a const vector.
    pub(crate) stride: usize,
    presence: Presence<'a>,
    rows: std::ops::Range<usize>,
    cx: &'a Context,
    item: PhantomData<T>,
}

impl<T: Scalar> Iterator for Values<'_, T> {
    type Item = Option<T>;

    #[inline(always)]
    fn next(&mut self) -> Option<Option<T>> {
        let row = self.rows.next()?;
        let present = self.presence.get(row) == Some(true);
        Some(present.then(|| T::read(&self.data[row * self.stride..][..T::SIZE], self.cx)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }

    /// Lets `sum`, `for_each` and the like run as one loop that the compiler can vectorize.
    #[inline(always)]
    fn fold<B, F: FnMut(B, Option<T>) -> B>(mut self, mut folded: B, mut step: F) -> B {
        if matches!(self.presence, Presence::All) && self.stride == T::SIZE {
            let slots = self.data[self.rows.start * T::SIZE..].chunks_exact(T::SIZE);
            return slots.fold(folded, |folded, slot| {
                step(folded, Some(T::read(slot, self.cx)))
            });
        }
        for value in &mut self {
            folded = step(folded, value);
        }
        folded
    }
}

impl<T: Scalar> ExactSizeIterator for Values<'_, T> {}
