//! Carries out the script in a tool call's arguments, in the order below.

use std::process::exit;
use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use crate::{ADDED_TOOLS, complain, send, wait_for, write};

pub fn act(request: &Value) {
    let script = &request["params"]["arguments"];
    let number = |key: &str| script[key].as_u64().unwrap_or(0);

    let complaint = script["stderr"].as_str().unwrap_or_default();
    complain(&(format!("{:063}\n", 0).repeat(number("stderrBytes") as usize / 64) + complaint));
    for step in 1..=number("progress") {
        let token = &request["params"]["_meta"]["progressToken"];
        let params = json!({"progressToken": token, "progress": step, "x-new": true});
        send(&json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": params}));
    }
    if script["addTool"] == true {
        ADDED_TOOLS.fetch_add(1, Ordering::SeqCst);
        send(&json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}));
    }
    script["send"]
        .as_array()
        .into_iter()
        .flatten()
        .for_each(send);
    wait_for(&script["waitFor"]);
    if let Some(code) = script["exit"].as_i64() {
        exit(code as i32);
    }
    if script["silent"] == true {
        return;
    }

    let text = match number("textBytes") {
        0 => script["text"].as_str().unwrap_or("done").to_owned(),
        bytes => "x".repeat(bytes as usize),
    };
    let (cwd, pid) = (std::env::current_dir().unwrap(), std::process::id());
    let result = json!({"content": [{"type": "text", "text": text}], "cwd": cwd, "pid": pid});
    let result = script["result"]
        .as_str()
        .map_or_else(|| result.to_string(), str::to_owned);
    let junk = script["junk"].as_str().unwrap_or_default();
    let reply = format!(
        "{junk}{{\"jsonrpc\":\"2.0\",\"id\":{},\"result\":{result}}}\n",
        request["id"]
    );
    let reply = &reply[..reply.len() - number("cutBytes") as usize];
    // A tilde stands for a byte that is not UTF-8.
    write(
        &reply
            .bytes()
            .map(|byte| if byte == b'~' { 0xff } else { byte })
            .collect::<Vec<_>>(),
    );
    if let Some(code) = script["exitAfter"].as_i64() {
        exit(code as i32);
    }
}
