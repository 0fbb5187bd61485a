//! Ids for the files that are being linked, which compare as their paths do and outlast other files.
//!
//! The resolver prefers definitions by the order of their files, so ids must keep that order. It also keeps ids
//! from one update to the next, so a new file must not renumber the others. Ids are therefore spaced out, and a
//! new file takes one from the gap between its neighbours. Where that is used up, the next few files move on.

use std::sync::Arc;

use crate::graph::FileId;

/// About six files can be added one after another at the same place before a gap is used up.
const SPACING: u32 = 64;
/// Files that have to move are left at least this far apart.
const MIN_NEW_SPACING: u32 = 16;
const ABSENT: u32 = u32::MAX;

#[derive(Default, Clone)]
pub struct FileOrder {
    ids: Arc<[FileId]>,
    /// By id.
    positions: Arc<[u32]>,
}

impl FileOrder {
    /// An order in which the files that have ids keep them, but for those that must make room for the others.
    pub fn filled(kept: &[Option<FileId>]) -> Self {
        let mut ids: Vec<FileId> = Vec::with_capacity(kept.len());
        while ids.len() < kept.len() {
            let rest = &kept[ids.len()..];
            let low = ids.last().map_or(0, |id| id.0);
            // How far apart the next `count` files would be, if the one after them keeps its id.
            let step = |count: usize| match rest.get(count) {
                Some(Some(high)) => (high.0 - low) / (count as u32 + 1),
                Some(None) => 0,
                None => SPACING,
            };
            let mut count = rest.iter().take_while(|id| id.is_none()).count();
            if step(count) == 0 {
                while step(count) < MIN_NEW_SPACING {
                    count += 1;
                }
            }
            ids.extend((1..=count as u32).map(|rank| FileId(low + rank * step(count))));
            ids.extend(rest.get(count).copied().flatten());
        }
        Self::of(ids)
    }

    /// `ids` are in order.
    pub fn of(ids: Vec<FileId>) -> Self {
        let mut positions = vec![ABSENT; ids.last().map_or(0, |last| last.0 as usize + 1)];
        for (id, position) in ids.iter().zip(0..) {
            positions[id.0 as usize] = position;
        }
        Self {
            ids: ids.into(),
            positions: positions.into(),
        }
    }

    /// In the order of the paths.
    pub fn ids(&self) -> &[FileId] {
        &self.ids
    }

    pub fn position(&self, file: FileId) -> usize {
        self.positions[file.0 as usize] as usize
    }

    pub fn contains(&self, file: FileId) -> bool {
        self.positions
            .get(file.0 as usize)
            .is_some_and(|&position| position != ABSENT)
    }
}
