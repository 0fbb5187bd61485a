//! Records by path, with an inverted index over them, in files that are never changed once written.
//!
//! A *segment* is one such file. [`Layers`] are a stack of segments, in which a newer record hides an older
//! one of the same path. A commit writes one segment with the changed records alone, and gives new layers
//! that share the others. So a write costs what it changed, and whoever holds the old layers keeps them.
//!
//! ```text
//! newest   b.py'  c.py (removed)          the layers hold a.py, b.py' and d.py
//! oldest   a.py   b.py   c.py   d.py
//! ```
//!
//! A segment is merged with the one below once it is half as large. That keeps the stack logarithmic, and
//! rewrites each record a logarithmic number of times.
//!
//! Opening reads only each segment's directory. Records and pages of the index are read when asked for.

#![cfg_attr(not(feature = "indexer"), allow(dead_code, unused_imports))]

mod codec;
mod layers;
mod segment;

pub(crate) use codec::{compress, damaged, encode, pack, spread, unpack};
pub(crate) use layers::Layers;
pub(crate) use segment::{EXTENSION, Record, SegmentFile, page_of};
