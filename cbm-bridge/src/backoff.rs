//! When to start a failed server again. No I/O.

use std::time::Duration;

const FIRST_DELAY: Duration = Duration::from_millis(250);
const LONGEST_DELAY: Duration = Duration::from_secs(30);
/// A run this long was no part of a crash loop.
const STABLE_RUN: Duration = Duration::from_secs(30);
/// Callers are kept waiting only for what takes less than this.
const SHORT: Duration = Duration::from_secs(5);
/// Callers wait through this many failed starts, which is enough to outlast a start-up race.
const FORGIVEN_STARTS: u32 = 2;

/// How far a run got before it failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reached {
    Nothing,
    Ready,
    Serving,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Retry {
    pub delay: Duration,
    pub worth_waiting_for: bool,
}

#[derive(Default)]
pub(crate) struct Backoff {
    failures: u32,
}

impl Backoff {
    pub fn after_failure(&mut self, reached: Reached, lived: Duration) -> Retry {
        if reached == Reached::Serving || (reached == Reached::Ready && lived >= STABLE_RUN) {
            self.failures = 0;
        }
        let delay = FIRST_DELAY
            .saturating_mul(2u32.saturating_pow(self.failures))
            .min(LONGEST_DELAY);
        self.failures = self.failures.saturating_add(1);
        let worth_waiting_for = match reached {
            Reached::Nothing => self.failures <= FORGIVEN_STARTS && lived < SHORT,
            Reached::Ready | Reached::Serving => delay < SHORT,
        };
        Retry {
            delay,
            worth_waiting_for,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_double_up_to_a_cap_and_callers_stop_waiting() {
        let mut backoff = Backoff::default();
        let retries: Vec<Retry> = (0..100)
            .map(|_| backoff.after_failure(Reached::Nothing, Duration::ZERO))
            .collect();
        let delays: Vec<u128> = retries
            .iter()
            .map(|retry| retry.delay.as_millis())
            .collect();
        assert_eq!(
            delays[..9],
            [250, 500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]
        );
        assert_eq!(delays[99], 30_000);
        assert_eq!(
            retries
                .iter()
                .filter(|retry| retry.worth_waiting_for)
                .count(),
            2
        );
    }

    #[test]
    fn only_a_useful_or_long_run_resets_the_delay() {
        let second_delay = |reached, seconds| {
            let mut backoff = Backoff { failures: 1 };
            backoff
                .after_failure(reached, Duration::from_secs(seconds))
                .delay
                .as_millis()
        };
        assert_eq!(second_delay(Reached::Ready, 1), 500);
        assert_eq!(second_delay(Reached::Nothing, 31), 500);
        assert_eq!(second_delay(Reached::Ready, 31), 250);
        assert_eq!(second_delay(Reached::Serving, 1), 250);
    }

    #[test]
    fn nobody_waits_for_a_second_slow_failure() {
        assert!(
            !Backoff::default()
                .after_failure(Reached::Nothing, Duration::from_secs(30))
                .worth_waiting_for
        );
    }
}
