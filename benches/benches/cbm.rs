//! The supervisor as a library, beside plain pipes to the same server: `cargo bench --bench cbm`.
//!
//! It needs `python3`. Each line of output is a feature with its median seconds at three sizes, as JSON.

#![expect(clippy::print_stdout, reason = "the rows are the result")]

use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use cbm_bridge::{Settings, Supervisor};
use serde_json::{Value, json};

const CHILD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/compare/cbm_sweep_child.py");
const RUNS: usize = 15;

/// The size of a reply, and the length of the server's lists.
const SIZES: [(usize, usize); 3] = [(100, 15), (900_000, 2_000), (9_000_000, 20_000)];

fn median(mut action: impl FnMut()) -> f64 {
    let time = |_| {
        let started = Instant::now();
        action();
        started.elapsed().as_secs_f64()
    };
    let mut times: Vec<f64> = (0..RUNS).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[RUNS / 2]
}

/// Makes the requests one by one and only reads the replies.
fn floor(items: usize, method: &str, requests: &[Value]) -> f64 {
    let mut command = Command::new("python3");
    command
        .args([CHILD, &items.to_string()])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut stdout, mut line) = (
        BufReader::with_capacity(1 << 16, child.stdout.take().unwrap()),
        Vec::new(),
    );
    let seconds = median(|| {
        for params in requests {
            let request = format!("{}\n", json!({"id": 1, "method": method, "params": params}));
            child
                .stdin
                .as_ref()
                .unwrap()
                .write_all(request.as_bytes())
                .unwrap();
            line.clear();
            assert!(stdout.read_until(b'\n', &mut line).unwrap() > 0);
        }
    });
    child.wait().unwrap();
    seconds
}

fn main() {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let _entered = runtime.enter();
    let measured = SIZES.map(|(bytes, items)| {
        let server = Supervisor::new(Settings::command("python3", [CHILD, &items.to_string()]));
        let call = json!({"name": "item_0", "arguments": {"bytes": bytes}});
        let pages: Vec<_> = (0..items)
            .step_by(100)
            .map(|start| json!({"cursor": start.to_string()}))
            .collect();
        let ours = [
            median(|| {
                drop(black_box(
                    runtime
                        .block_on(server.request("tools/call", call.clone()))
                        .unwrap(),
                ))
            }),
            median(|| {
                let result =
                    runtime.block_on(server.call_tool("item_0", call["arguments"].clone()));
                black_box(result.unwrap().text());
            }),
            median(|| assert_eq!(runtime.block_on(server.tools()).unwrap().len(), items)),
            median(|| assert_eq!(runtime.block_on(server.resources()).unwrap().len(), items)),
        ];
        runtime.block_on(server.stop());
        let reply = floor(items, "tools/call", &[call]);
        (
            ours,
            [
                reply,
                reply,
                floor(items, "tools/list", &[json!({})]),
                floor(items, "resources/list", &pages),
            ],
        )
    });
    for (at, feature) in [
        "Raw reply",
        "Decoded reply",
        "Decoded tools",
        "Decoded resources",
    ]
    .iter()
    .enumerate()
    {
        let (ours, floor) = (
            measured.map(|(ours, _)| ours[at]),
            measured.map(|(_, floor)| floor[at]),
        );
        println!(
            "{}",
            json!({"feature": feature, "ours": ours, "floor": floor})
        );
    }
}
