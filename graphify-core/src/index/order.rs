//! Ids for the files that are being linked, which compare as their paths do and outlast other files.
//!
//! The resolver prefers definitions by the order of their files, so ids must keep that order. It also keeps ids
//! from one update to the next, so a new file must not renumber the others. Ids are therefore spaced out, and a
//! new file takes one from the gap between its neighbours.

use crate::graph::FileId;

/// About six files can be added one after another at the same place before a gap is used up.
const SPACING: u32 = 64;
const ABSENT: u32 = u32::MAX;

#[derive(Default, Clone)]
pub struct FileOrder {
    ids: Vec<FileId>,
    /// By id.
    positions: Vec<u32>,
}

impl FileOrder {
    /// Each file's id is its position. It is for files that will not be added to.
    pub fn dense(count: usize) -> Self {
        Self::of((0..count as u32).map(FileId).collect())
    }

    pub fn spaced(count: usize) -> Self {
        Self::of(
            (1..=count as u32)
                .map(|rank| FileId(rank * SPACING))
                .collect(),
        )
    }

    /// An order in which the files that have ids keep them, or `None` if a gap is too small for those that have none.
    pub fn filled(kept: &[Option<FileId>]) -> Option<Self> {
        let mut ids: Vec<FileId> = Vec::with_capacity(kept.len());
        while ids.len() < kept.len() {
            let rest = &kept[ids.len()..];
            let new_count = rest.iter().take_while(|id| id.is_none()).count() as u32;
            let next = rest.get(new_count as usize).copied().flatten();
            let low = ids.last().map_or(0, |id| id.0);
            let step = next.map_or(SPACING, |high| (high.0 - low) / (new_count + 1));
            if step == 0 {
                return None;
            }
            ids.extend((1..=new_count).map(|rank| FileId(low + rank * step)));
            ids.extend(next);
        }
        Some(Self::of(ids))
    }

    fn of(ids: Vec<FileId>) -> Self {
        let mut positions = vec![ABSENT; ids.last().map_or(0, |last| last.0 as usize + 1)];
        for (id, position) in ids.iter().zip(0..) {
            positions[id.0 as usize] = position;
        }
        Self { ids, positions }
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
