//! The requests that a server has been sent and has not answered. No I/O.

use std::collections::{BTreeMap, BTreeSet};

use tokio::sync::oneshot;
use tokio::time::Instant;

use super::request::OnProgress;
use crate::{Error, Json};

/// How many calls that someone waits for are at the server at once.
const MAX_OPEN: usize = 4;
/// The same, counting cancelled calls. With nine queued, codebase-memory-mcp stops reading its stdin
/// and so no longer sees a cancellation.
const MAX_OUTSTANDING: usize = 8;

pub(super) struct Entry {
    /// The tool, or else the method.
    pub name: String,
    pub is_long: bool,
    pub sent: Instant,
    /// When the call's timeout began to run.
    pub quiet_since: Instant,
    pub progress: Option<(Json, OnProgress)>,
    pub reply: oneshot::Sender<Result<Json, Error>>,
}

#[derive(Default)]
pub(super) struct Ledger {
    last_id: u32,
    pub open: BTreeMap<u32, Entry>,
    /// Cancelled calls that may still be in the server's queue. Some servers answer them, most do not.
    cancelled: BTreeSet<u32>,
}

impl Ledger {
    pub fn has_room(&self) -> bool {
        self.open.len() < MAX_OPEN && self.open.len() + self.cancelled.len() < MAX_OUTSTANDING
    }

    /// codebase-memory-mcp cuts ids to 32 signed bits, and answers junk with id 0.
    pub fn next_id(&mut self) -> u32 {
        self.last_id = self.last_id % i32::MAX.unsigned_abs() + 1;
        self.last_id
    }

    pub fn answer(&mut self, id: u32) -> Option<Entry> {
        if self.cancelled.contains(&id) || self.open.contains_key(&id) {
            // Whether it works in order or not, the server is past what was cancelled before this.
            self.cancelled.retain(|cancelled| *cancelled > id);
        }
        let entry = self.open.remove(&id)?;
        self.restart_timeouts_after(id);
        Some(entry)
    }

    pub fn cancel(&mut self, id: u32) -> Option<Entry> {
        let entry = self.open.remove(&id)?;
        if entry.is_long {
            self.restart_timeouts_after(id);
        }
        self.cancelled.insert(id);
        Some(entry)
    }

    /// Gives up on late replies, unless an open call may be what holds them up.
    pub fn forget_cancelled(&mut self) {
        if self.open.is_empty() {
            self.cancelled.clear();
        }
    }

    /// When the timeout of call `id` began to run; `None` while it is or may be behind a long call.
    pub fn quiet_since(&self, id: u32) -> Option<Instant> {
        let excused = self.open.range(..=id).any(|(_, entry)| entry.is_long);
        self.open
            .get(&id)
            .filter(|_| !excused)
            .map(|entry| entry.quiet_since)
    }

    /// A server that works in order only now gets to the calls that were sent after this one.
    fn restart_timeouts_after(&mut self, id: u32) {
        let now = Instant::now();
        self.open
            .range_mut(id..)
            .for_each(|(_, later)| later.quiet_since = now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn send(ledger: &mut Ledger, is_long: bool) -> u32 {
        let (id, now) = (ledger.next_id(), Instant::now());
        let reply = oneshot::channel().0;
        let entry = Entry {
            name: String::new(),
            is_long,
            sent: now,
            quiet_since: now,
            progress: None,
            reply,
        };
        ledger.open.insert(id, entry);
        id
    }

    #[test]
    fn ids_stay_within_positive_32_bit_integers() {
        let mut ledger = Ledger {
            last_id: 2_147_483_646,
            ..Ledger::default()
        };
        assert_eq!([ledger.next_id(), ledger.next_id()], [2_147_483_647, 1]);
        assert_eq!(Ledger::default().next_id(), 1);
    }

    #[test]
    fn calls_cancelled_behind_an_index_keep_their_place_until_the_server_moves_on() {
        let mut ledger = Ledger::default();
        let index = send(&mut ledger, true);
        for _ in 1..MAX_OUTSTANDING {
            assert!(ledger.has_room());
            let query = send(&mut ledger, false);
            assert_eq!(ledger.quiet_since(query), None);
            ledger.cancel(query);
        }
        ledger.forget_cancelled();
        assert!(!ledger.has_room());

        ledger.answer(index);
        let query = send(&mut ledger, false);
        assert!(ledger.quiet_since(query).is_some());
        ledger.answer(query);
        assert!(ledger.cancelled.is_empty());
    }
}
