//! Answers as a recorded server did.

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::send;

/// The recorded requests that have been made again, so that a repeat gets the next answer.
static USED: Mutex<Vec<Value>> = Mutex::new(Vec::new());

pub fn answer(transcript: &str, request: &Value) {
    // The bridge's own requests are not in the recording.
    let arguments = &request["params"]["arguments"];
    let is_own_listing = request["params"]["name"] == "list_projects" && arguments["limit"] == 100;
    if is_own_listing || request["method"] == "ping" {
        let result = json!({"content": [{"type": "text", "text": r#"{"projects": []}"#}]});
        return send(&json!({"jsonrpc": "2.0", "id": request["id"], "result": result}));
    }
    let text = std::fs::read_to_string(transcript).unwrap();
    let lines: Vec<Value> = text
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let going = |direction: &'static str| {
        lines
            .iter()
            .filter(move |line| line["dir"] == direction)
            .map(|line| &line["msg"])
    };

    let mut used = USED.lock().unwrap();
    let same = |recorded: &&Value| {
        recorded["method"] == request["method"]
            && (request["method"] == "initialize" || recorded["params"] == request["params"])
            && !used.contains(&recorded["id"])
    };
    let recorded = going("send")
        .find(same)
        .unwrap_or_else(|| std::process::exit(70));
    used.push(recorded["id"].clone());
    let mut reply = going("recv")
        .find(|reply| reply["id"] == recorded["id"])
        .unwrap()
        .clone();
    reply["id"] = request["id"].clone();
    send(&reply);
}
