//! Points, line strings and polygons.

use super::fixed::Fixed;
use super::reader::Reader;
use super::{Context, Result};
use crate::value::{Geography, Point, Shape};

pub(crate) const POINT: u8 = 1;
pub(crate) const LINE_STRING: u8 = 5;
pub(crate) const POLYGON: u8 = 9;

/// A borrowed [`Geography`].
#[derive(Clone, Copy)]
pub struct GeographyRef<'a> {
    shape: u8,
    srid: i32,
    /// For a polygon, the index of each ring's first point, then the end of the last ring.
    boundaries: &'a [[u8; 4]],
    points: &'a [[u8; 16]],
    cx: &'a Context,
}

impl<'a> GeographyRef<'a> {
    pub(crate) fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let cx = reader.cx;
        let shape = reader.read()?;
        let srid = reader.read()?;
        let mut boundaries: &[[u8; 4]] = &[];
        let count = match shape {
            POINT => 1,
            LINE_STRING => reader.count()?,
            POLYGON => {
                let rings = reader.count()?;
                boundaries = reader.take_items(rings.saturating_add(1), 4)?.as_chunks().0;
                if !boundaries.is_sorted_by_key(|boundary| u32::read(boundary, cx)) {
                    return Err(cx.malformed("a polygon's rings are out of order"));
                }
                u32::read(&boundaries[rings], cx) as usize
            }
            _ => return Err(cx.malformed("a geography is not a point, a line string or a polygon")),
        };
        Ok(Self {
            shape,
            srid,
            boundaries,
            points: reader.take_items(count, 16)?.as_chunks().0,
            cx,
        })
    }

    /// Every point of the shape, ring after ring.
    pub fn points(&self) -> impl ExactSizeIterator<Item = Point> + use<'a> {
        let cx = self.cx;
        self.points.iter().map(move |bytes| Point {
            longitude: f64::read(bytes, cx),
            latitude: f64::read(&bytes[8..], cx),
        })
    }

    /// A copy that owns its points.
    pub fn to_geography(&self) -> Geography {
        let ring = |ends: &[[u8; 4]]| {
            let range =
                u32::read(&ends[0], self.cx) as usize..u32::read(&ends[1], self.cx) as usize;
            Self {
                points: &self.points[range],
                ..*self
            }
            .points()
            .collect()
        };
        let shape = match self.shape {
            POINT => Shape::Point(self.points().next().unwrap_or_default()),
            LINE_STRING => Shape::LineString(self.points().collect()),
            _ => Shape::Polygon(self.boundaries.windows(2).map(ring).collect()),
        };
        Geography {
            srid: self.srid,
            shape,
        }
    }

    pub(crate) fn owned_size(&self) -> usize {
        size_of::<Geography>()
            + size_of_val(self.points)
            + self.boundaries.len() * size_of::<Vec<Point>>()
    }
}
