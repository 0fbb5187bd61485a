//! The requests that a server has been sent and has not answered. No I/O.

use std::collections::{BTreeMap, BTreeSet};

use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;
use tokio::time::Instant;

use crate::question::Question;
use crate::request::Progress;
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
    pub progress: Option<Progress>,
    pub questions: Option<UnboundedSender<Question>>,
    pub reply: oneshot::Sender<Result<Json, Error>>,
}

#[derive(Default)]
pub(super) struct Ledger {
    last_id: u32,
    pub open: BTreeMap<u32, Entry>,
    /// Cancelled calls that may still be in the server's queue. Some servers answer them, most do not.
    cancelled: BTreeSet<u32>,
    /// The server's own requests, by its id. A sender closes when its question has been answered.
    pub questions: Vec<(Json, oneshot::Sender<()>)>,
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

    /// When the timeout of call `id` began to run. There is none while the call is or may be behind a
    /// long one, or the server waits for an answer itself.
    pub fn quiet_since(&self, id: u32) -> Option<Instant> {
        let is_behind_long_call = self.open.range(..=id).any(|(_, entry)| entry.is_long);
        let is_asking = self
            .questions
            .iter()
            .any(|(_, pending)| !pending.is_closed());
        if is_behind_long_call || is_asking {
            return None;
        }
        Some(self.open.get(&id)?.quiet_since)
    }

    /// Forgets the questions that were answered. The server only now goes on with its calls.
    pub fn forget_answered_questions(&mut self) {
        let asked = self.questions.len();
        self.questions.retain(|(_, pending)| !pending.is_closed());
        if self.questions.len() < asked {
            self.restart_timeouts_after(0);
        }
    }

    /// A server that works in order only now gets to the calls that were sent after this one.
    fn restart_timeouts_after(&mut self, id: u32) {
        let now = Instant::now();
        for (_, later) in self.open.range_mut(id..) {
            later.quiet_since = now;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn send(ledger: &mut Ledger, is_long: bool) -> u32 {
        let id = ledger.next_id();
        let now = Instant::now();
        let reply = oneshot::channel().0;
        let entry = Entry {
            name: String::new(),
            is_long,
            sent: now,
            quiet_since: now,
            progress: None,
            questions: None,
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
