//! Flat vectors whose bytes are already Arrow's, or one tight loop away from it.

use std::sync::Arc;

use arrow_array::builder::make_view;
use arrow_array::types::*;
use arrow_array::{ArrayRef, BooleanArray, FixedSizeListArray, PrimitiveArray, StringViewArray};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, NullBuffer, ScalarBuffer};
use arrow_schema::DataType as Arrow;
use bytes::Bytes;

use super::refused;
use super::schema::{Plan, with_primitives};
use crate::decode::Result;
use crate::decode::budget::Budget;
use crate::decode::column::Column;
use crate::decode::fixed::Fixed;
use crate::decode::strings::{Place, Strings};
use crate::decode::vector::{Layout, Presence, Vector};
use crate::proto::vector::NestedVector;

struct Flat<'a> {
    vector: &'a Vector<'a>,
    source: &'a NestedVector,
    arrow: &'a Arrow,
    rows: usize,
}

/// `None` if the column has to be built value by value.
pub(super) fn convert(
    column: &Column<'_>,
    source: &NestedVector,
    plan: &Plan<'_>,
    budget: &mut Budget,
) -> Result<Option<ArrayRef>> {
    let flat = Flat {
        vector: &column.vector,
        source,
        arrow: &plan.arrow,
        rows: column.len,
    };
    budget.charge(source.vector_data.len(), column.vector.cx)?;
    macro_rules! primitives {
        (@ $arrow:ty) => { flat.numbers::<$arrow>() };
        (@ $arrow:ty = $convert:expr) => { flat.mapped::<$arrow, _>($convert) };
        ($($variant:ident: $arrow:ty $(= $convert:expr)?,)*) => {
            match column.vector.layout {
                $(Layout::$variant => return primitives!(@ $arrow $(= $convert)?).map(Some),)*
                _ => {}
            }
        };
    }
    with_primitives!(primitives);
    let array = match (&column.vector.layout, &plan.arrow) {
        (Layout::Bool, _) => flat.booleans(),
        (Layout::String(strings) | Layout::Decimal(strings), _) => flat.strings(strings),
        (Layout::Embedding { bytes }, Arrow::FixedSizeList(item, dimension)) => {
            let coordinates =
                PrimitiveArray::<Float32Type>::new(flat.native(flat.slots(*bytes)?), None);
            let array = FixedSizeListArray::try_new_with_length(
                item.clone(),
                *dimension,
                Arc::new(coordinates),
                flat.nulls()?,
                flat.rows,
            );
            Ok(Arc::new(array.map_err(refused(column.vector.cx))?) as ArrayRef)
        }
        _ => return Ok(None),
    };
    array.map(Some)
}

fn share(bytes: &Bytes, part: &[u8]) -> Buffer {
    bytes.slice_ref(part).into()
}

impl<'a> Flat<'a> {
    fn slots(&self, size: usize) -> Result<&'a [u8]> {
        self.vector.slot(0, self.rows.saturating_mul(size))
    }

    /// The wire's bitmaps are Arrow's.
    fn nulls(&self) -> Result<Option<NullBuffer>> {
        self.vector.is_present(self.rows - 1)?;
        let Presence::Bits(bits) = self.vector.presence else {
            return Ok(None);
        };
        Ok(Some(
            BooleanBuffer::new(share(&self.source.null_bit_map, bits), 0, self.rows).into(),
        ))
    }

    fn native<T: Fixed + ArrowNativeType>(&self, bytes: &[u8]) -> ScalarBuffer<T> {
        let cx = self.vector.cx;
        if cx.little_endian != cfg!(target_endian = "little") || bytes.is_empty() {
            return bytes
                .chunks_exact(T::SIZE)
                .map(|slot| T::read(slot, cx))
                .collect::<Vec<_>>()
                .into();
        }
        let aligned = bytes.as_ptr().cast::<T>().is_aligned();
        if aligned {
            share(&self.source.vector_data, bytes)
        } else {
            Buffer::from_slice_ref(bytes)
        }
        .into()
    }

    fn primitives<A: ArrowPrimitiveType>(
        &self,
        values: ScalarBuffer<A::Native>,
    ) -> Result<ArrayRef> {
        Ok(Arc::new(
            PrimitiveArray::<A>::new(values, self.nulls()?).with_data_type(self.arrow.clone()),
        ))
    }

    fn numbers<A: ArrowPrimitiveType<Native: Fixed>>(&self) -> Result<ArrayRef> {
        self.primitives::<A>(self.native(self.slots(A::Native::SIZE)?))
    }

    /// Null slots are converted too: a loop without a branch is faster, and `convert` never panics.
    fn mapped<A: ArrowPrimitiveType, T: Fixed>(
        &self,
        convert: impl Fn(T) -> A::Native,
    ) -> Result<ArrayRef> {
        let cx = self.vector.cx;
        let slots = self.slots(T::SIZE)?.chunks_exact(T::SIZE);
        let mut values = vec![A::Native::default(); self.rows];
        // With the loop in sight, the compiler tests the byte order once instead of for each value.
        for (value, slot) in values.iter_mut().zip(slots) {
            *value = convert(T::read(slot, cx));
        }
        self.primitives::<A>(values.into())
    }

    fn booleans(&self) -> Result<ArrayRef> {
        let cx = self.vector.cx;
        let slots = self.slots(bool::SIZE)?;
        let pack = |eight: &[u8]| {
            let flags = eight
                .iter()
                .map(|byte| bool::read(std::slice::from_ref(byte), cx));
            flags
                .rev()
                .fold(0u8, |bits, flag| bits << 1 | u8::from(flag))
        };
        let (whole, rest) = slots.as_chunks::<8>();
        let bits: Vec<_> = whole
            .iter()
            .map(|eight| pack(eight))
            .chain([pack(rest)])
            .collect();
        let values = BooleanBuffer::new(bits.into(), 0, self.rows);
        Ok(Arc::new(BooleanArray::new(values, self.nulls()?)))
    }

    /// A slot is an Arrow view, but for its junk padding and the order of its last two numbers.
    fn strings(&self, strings: &Strings<'_>) -> Result<ArrayRef> {
        let cx = self.vector.cx;
        let mut views = vec![0; self.slots(size_of::<u128>())?.len() / size_of::<u128>()];
        for (row, view) in views.iter_mut().enumerate() {
            if self.vector.is_present(row)? {
                let (text, place) = strings.locate(row, cx)?;
                let bytes = text
                    .map_err(|_| cx.mismatch("a string that is not UTF-8", "text"))?
                    .as_bytes();
                *view = match place {
                    Place::Inline => make_view(bytes, 0, 0),
                    Place::Chunk { chunk, offset } => make_view(bytes, chunk, offset),
                };
            }
        }
        let chunks: Vec<Buffer> = self
            .source
            .nested_vectors
            .iter()
            .map(|chunk| chunk.vector_data.clone().into())
            .collect();
        let nulls = self.nulls()?;
        #[expect(
            unsafe_code,
            reason = "checking every string again doubles the time of this conversion"
        )]
        // SAFETY: each view is empty, or was made by `make_view` from text that `locate` found to be UTF-8
        // and within that very chunk, at that offset. There is one view and one null bit for each row.
        Ok(Arc::new(unsafe {
            StringViewArray::new_unchecked(views.into(), chunks.into(), nulls)
        }))
    }
}
