//! Poses as codebase-memory-mcp. The script's `daemon` is a folder, whose files are the daemon's state.

use std::fs;
use std::path::Path;
use std::process::exit;

use serde_json::{Value, json};

use crate::{SCRIPT, calls, send, wait_for};

pub fn answer(daemon: &Path, request: &Value) {
    // The real one notices the death of its daemon only now.
    if fs::remove_file(daemon.join(format!("dead-for-{}", std::process::id()))).is_ok() {
        exit(1);
    }
    let read = |name: &str| fs::read_to_string(daemon.join(name));
    let arguments = &request["params"]["arguments"];
    let (text, is_error) = match request["params"]["name"].as_str() {
        Some("list_projects") => {
            let all: Vec<Value> = serde_json::from_str(&read("projects").unwrap()).unwrap();
            let offset = arguments["offset"].as_u64().unwrap_or(0) as usize;
            let page: Vec<_> = all.iter().skip(offset).take(100).collect();
            let has_more = offset + 100 < all.len();
            (
                json!({"projects": page, "has_more": has_more}).to_string(),
                false,
            )
        }
        Some("index_repository") if arguments["repo_path"].is_string() => {
            wait_for(&SCRIPT["indexAfter"]);
            match read("failure") {
                Ok(failure) => (failure, true),
                Err(_) => {
                    let source = Path::new(arguments["repo_path"].as_str().unwrap()).join("source");
                    fs::copy(source, daemon.join("graph")).unwrap();
                    ("indexed".to_owned(), false)
                }
            }
        }
        Some("search_graph") if arguments["exit"].is_null() => (read("graph").unwrap(), false),
        _ => return calls::act(request),
    };
    let result = json!({
        "content": [{"type": "text", "text": text}],
        "isError": is_error,
        "cwd": std::env::current_dir().unwrap(),
    });
    send(&json!({"jsonrpc": "2.0", "id": request["id"], "result": result}));
}
