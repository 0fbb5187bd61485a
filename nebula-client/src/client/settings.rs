//! The `SESSION SET` and `SESSION RESET` statements that bring a new session to the state of a lost one.

use crate::gql::session::{Slot, constant_slot};

const MAX_SETTINGS: usize = 1000;

pub(super) struct Settings {
    /// `None` once there were too many to keep.
    kept: Option<Vec<(String, Option<Slot>)>>,
    /// How many of them the server's current session has had.
    applied: usize,
}

impl Settings {
    pub fn new() -> Self {
        Self {
            kept: Some(Vec::new()),
            applied: 0,
        }
    }

    pub fn are_complete(&self) -> bool {
        self.kept.is_some()
    }

    /// Notes a setting that has succeeded.
    pub fn record(&mut self, statement: &str) {
        let Some(kept) = &mut self.kept else { return };
        let slot = constant_slot(statement);
        // What it replaces is dropped unless a later setting may have read it: its graph may be gone by the
        // next login.
        let unread = kept
            .iter()
            .rev()
            .take_while(|(_, earlier)| earlier.is_some())
            .count();
        let mut candidates = kept.len() - unread..kept.len();
        if let Some(replaced) = candidates.rfind(|&index| kept[index].1 == slot) {
            kept.remove(replaced);
        }
        kept.push((statement.into(), slot));
        self.applied = kept.len();
        self.kept.take_if(|kept| kept.len() > MAX_SETTINGS);
    }

    pub fn start_over(&mut self) {
        self.applied = 0;
    }

    pub fn first_unapplied(&self) -> Option<&str> {
        Some(&self.kept.as_ref()?.get(self.applied)?.0)
    }

    pub fn note_applied(&mut self) {
        self.applied += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(settings: &[&str]) -> Vec<String> {
        let mut all = Settings::new();
        settings
            .iter()
            .for_each(|setting| all.record(&format!("SESSION {setting}")));
        all.kept
            .unwrap()
            .into_iter()
            .map(|(setting, _)| setting.replace("SESSION ", ""))
            .collect()
    }

    #[test]
    fn a_setting_replaces_one_that_nothing_has_read() {
        let round = [
            "SET GRAPH g",
            "SET VALUE $a = [1, 'x', NULL]",
            "SET VALUE $b = 2",
            "SET TIME ZONE 'UTC'",
        ];
        assert_eq!(kept(&round.repeat(2000)), round);
        assert_eq!(
            kept(&["SET GRAPH g", "SET VALUE $a = 1", "RESET GRAPH"]),
            ["SET VALUE $a = 1", "RESET GRAPH"]
        );
    }

    #[test]
    fn a_setting_that_may_have_been_read_stays() {
        for settings in [
            &["SET VALUE $a = 1", "SET VALUE $a = $a + 1"][..],
            &["SET VALUE $a = 1", "SET VALUE $b = $a", "SET VALUE $a = 2"],
            &["SET VALUE $a = 1", "SET VALUE IF NOT EXISTS $a = 2"],
            &[
                "SET GRAPH g",
                "SET VALUE $n = VALUE { MATCH (n) RETURN count(n) }",
                "SET GRAPH h",
            ],
            &["SET GRAPH g", "SET GRAPH CURRENT_GRAPH"],
        ] {
            assert_eq!(kept(settings), settings);
        }
    }
}
