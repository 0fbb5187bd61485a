//! Keeps a server busy with mixed calls, some of them cancelled, and watches its memory. Linux only.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::McpClient;

const CALLS: usize = 10_000;
const IN_FLIGHT: usize = 32;
const CANCELLED_ONE_IN: u32 = 10;
const CALLS_PER_SAMPLE: usize = 100;

/// What an allocator may keep without a leak: a leak of 2 kB a call exceeds it.
const SLACK_KILOBYTES: u64 = 8 * 1024;

/// The calls of one product, and what happens around them.
pub trait Workload {
    /// What the answer to a call has to agree with.
    type Expectation;

    /// The parameters of the next `tools/call`. This is also the place to change a file or kill a peer.
    fn next_call(
        &mut self,
        number: usize,
        random: &mut fastrand::Rng,
    ) -> (Value, Self::Expectation);

    /// Panics if the whole JSON-RPC response is wrong.
    fn check(&mut self, expectation: Self::Expectation, response: &Value);
}

/// Sends 10,000 calls, 32 at a time, and cancels a tenth. Panics on a wrong, missing or repeated answer,
/// and if memory grows from the second quarter of the run to the last.
pub fn sustain_load<W: Workload>(client: &mut McpClient, workload: &mut W) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut waiting = HashMap::new();
    let mut cancelled = HashMap::new();
    let mut kilobytes = Vec::new();
    for number in 0..CALLS {
        let (params, expectation) = workload.next_call(number, &mut random);
        waiting.insert(client.send("tools/call", params), expectation);
        if random.u32(..CANCELLED_ONE_IN) == 0 {
            // Any call in flight, so that cancellations meet calls that are queued, running and done.
            let mut ids: Vec<u64> = waiting.keys().copied().collect();
            ids.sort_unstable();
            let id = random.choice(ids).expect("a call is in flight");
            client.notify("notifications/cancelled", json!({"requestId": id}));
            cancelled.extend(waiting.remove_entry(&id));
        }
        let allowed = if number + 1 == CALLS {
            0
        } else {
            IN_FLIGHT - 1
        };
        while waiting.len() > allowed {
            take_answer(client, workload, &mut waiting, &mut cancelled);
        }
        if number % CALLS_PER_SAMPLE == 0 {
            kilobytes.push(resident_kilobytes(client.pid()));
        }
    }
    assert_flat(&kilobytes);
}

fn take_answer<W: Workload>(
    client: &mut McpClient,
    workload: &mut W,
    waiting: &mut HashMap<u64, W::Expectation>,
    cancelled: &mut HashMap<u64, W::Expectation>,
) {
    let message = client.receive(|_| true);
    if message.get("method").is_some() {
        return;
    }
    let id = message["id"]
        .as_u64()
        .unwrap_or_else(|| panic!("an answer to no call: {message}"));
    if let Some(expectation) = waiting.remove(&id) {
        return workload.check(expectation, &message);
    }
    let expectation = cancelled
        .remove(&id)
        .unwrap_or_else(|| panic!("a second answer: {message}"));
    // A cancelled call may fail or stay silent, but not be wrong.
    if message
        .get("result")
        .is_some_and(|result| result["isError"] != true)
    {
        workload.check(expectation, &message);
    }
}

fn resident_kilobytes(pid: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).expect("the server runs");
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))
        .expect("the server runs");
    line.trim_end_matches("kB")
        .trim()
        .parse()
        .expect("a number of kilobytes")
}

#[expect(clippy::print_stderr, reason = "the figures are read with --nocapture")]
fn assert_flat(kilobytes: &[u64]) {
    let median = |quarter: usize| {
        let mut samples = kilobytes
            .chunks(kilobytes.len() / 4)
            .nth(quarter)
            .expect("four quarters")
            .to_vec();
        samples.sort_unstable();
        samples[samples.len() / 2]
    };
    let early = median(1);
    let late = median(3);
    eprintln!("resident memory: {early} kB in the second quarter, {late} kB in the last");
    assert!(
        late <= early + SLACK_KILOBYTES,
        "memory grew: {kilobytes:?} kB"
    );
}
