//! An MCP server that misbehaves to order.
//!
//! Its first argument is a JSON script for the whole run. The arguments of a tool call are the script
//! for that call. It notes its start and every message that it reads in the script's `journal`.

mod calls;
mod projects;
mod replay;

use std::fs::OpenOptions;
use std::io::{BufRead, Write, stderr, stdin, stdout};
use std::path::Path;
use std::process::exit;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, mpsc};
use std::thread::{sleep, spawn};
use std::time::Duration;
use std::{env, fs};

use serde_json::{Value, json};

static SCRIPT: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(&env::args().nth(1).unwrap()).unwrap());
static ADDED_TOOLS: AtomicU64 = AtomicU64::new(0);

fn main() {
    let earlier = note_start();
    wait_for(&SCRIPT["startAfter"]);
    if SCRIPT["failStarts"]
        .as_u64()
        .is_some_and(|failures| earlier < failures)
    {
        send(
            &json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32001, "message": "no daemon"}}),
        );
        complain(&format!(
            "cannot reach the daemon: {}\n",
            env::var("LICENCE").unwrap_or_default()
        ));
        exit(1);
    }
    write(SCRIPT["banner"].as_str().unwrap_or_default().as_bytes());

    let (queue, queued) = mpsc::channel::<Value>();
    spawn(move || queued.iter().for_each(|request| answer(&request)));
    for line in stdin().lock().lines() {
        let message: Value = serde_json::from_str(&line.unwrap()).unwrap();
        note(json!({ "read": message }));
        if SCRIPT["logsToStdout"] == true {
            write(format!("received {message}\n").as_bytes());
        }
        if message.get("id").is_none() || message.get("method").is_none() {
            continue;
        }
        if SCRIPT["serial"] == true {
            queue.send(message).unwrap();
        } else {
            spawn(move || answer(&message));
        }
    }
    sleep(Duration::from_millis(
        SCRIPT["lingerMs"].as_u64().unwrap_or(0),
    ));
}

fn answer(request: &Value) {
    if let Some(transcript) = SCRIPT["replay"].as_str() {
        return replay::answer(transcript, request);
    }
    let daemon = SCRIPT["daemon"].as_str().map(Path::new);
    if let Some(daemon) = daemon
        && (request["method"] == "tools/call" || request["method"] == "ping")
    {
        return projects::answer(daemon, request);
    }
    let name = daemon.map_or("fake", |_| "codebase-memory-mcp");
    let params = &request["params"];
    let result = match request["method"].as_str().unwrap() {
        "initialize" if SCRIPT["refusal"].is_string() => {
            let error = json!({"code": -32603, "message": SCRIPT["refusal"]});
            return send(&json!({"jsonrpc": "2.0", "id": request["id"], "error": error}));
        }
        "initialize" => json!({
            "protocolVersion": "2025-06-18",
            "serverInfo": {"name": name, "version": "1.0"},
            "capabilities": {"tools": {}, "prompts": {}, "resources": {"subscribe": true}, "logging": {}},
            "instructions": "Search the graph first.",
        }),
        "tools/list" => {
            let count = SCRIPT["tools"].as_u64().unwrap_or(0) + ADDED_TOOLS.load(Ordering::SeqCst);
            let names = ["act".to_owned(), "index_repository".to_owned()].into_iter();
            let names = names.chain((0..count).map(|number| format!("tool_{number}")));
            let tool = |name| json!({"name": name, "inputSchema": {"type": "object"}, "x-new": {"a": [1]}});
            let odd = SCRIPT["oddTools"].as_array().cloned().unwrap_or_default();
            page("tools", names.map(tool).chain(odd).collect(), params)
        }
        "prompts/list" => page(
            "prompts",
            (0..3).map(|n| json!({"name": format!("p{n}")})).collect(),
            params,
        ),
        "resources/list" => page(
            "resources",
            (0..3)
                .map(|n| json!({"uri": format!("fake://{n}"), "name": "r"}))
                .collect(),
            params,
        ),
        "resources/read" => json!({"contents": [{"uri": params["uri"], "text": "content"}]}),
        "resources/subscribe" | "resources/unsubscribe" | "logging/setLevel" => json!({}),
        "tools/call" => return calls::act(request),
        _ => {
            let error =
                json!({"code": -32601, "message": "Method not found", "data": {"x-new": 1}});
            return send(&json!({"jsonrpc": "2.0", "id": request["id"], "error": error}));
        }
    };
    send(&json!({"jsonrpc": "2.0", "id": request["id"], "result": result}));
}

fn page(member: &str, items: Vec<Value>, params: &Value) -> Value {
    let size = SCRIPT["pageSize"]
        .as_u64()
        .map_or(items.len(), |size| size as usize);
    let start = params["cursor"]
        .as_str()
        .map_or(0, |cursor| cursor.parse().unwrap());
    let mut page =
        json!({ member: items.iter().skip(start).take(size).collect::<Vec<_>>(), "x-page": start });
    if let Some(cursor) = SCRIPT.get("stuckCursor") {
        page["nextCursor"] = cursor.clone();
    } else if start + size < items.len() {
        page["nextCursor"] = (start + size).to_string().into();
    }
    page
}

/// Returns how many starts came before this one.
fn note_start() -> u64 {
    let journal = fs::read_to_string(SCRIPT["journal"].as_str().unwrap()).unwrap_or_default();
    let starts = journal
        .lines()
        .filter(|line| line.starts_with(r#"{"start""#));
    let entries = starts.filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let earlier: Vec<Value> = entries
        .filter_map(|entry| entry.get("start").cloned())
        .collect();
    let is_alive =
        |start: &&Value| SCRIPT["noteRivals"] == true && dsh_graphs_tests::exists(&start["pid"]);
    note(json!({"start": {
        "pid": std::process::id(),
        "cwd": env::current_dir().unwrap(),
        "args": env::args().skip(2).collect::<Vec<_>>(),
        "env": env::vars().collect::<Value>(),
        "rivals": earlier.iter().filter(is_alive).map(|start| &start["args"]).collect::<Vec<_>>(),
    }}));
    earlier.len() as u64
}

fn note(entry: Value) {
    let mut journal = OpenOptions::new()
        .create(true)
        .append(true)
        .open(SCRIPT["journal"].as_str().unwrap())
        .unwrap();
    journal.write_all(format!("{entry}\n").as_bytes()).unwrap();
}

/// Blocks until the named file exists, so that a test decides how long something takes.
fn wait_for(file: &Value) {
    while file.as_str().is_some_and(|file| !Path::new(file).exists()) {
        sleep(Duration::from_millis(10));
    }
}

fn send(message: &Value) {
    write(format!("{message}\n").as_bytes());
}

fn write(bytes: &[u8]) {
    let mut stdout = stdout().lock();
    let _ = stdout.write_all(bytes).and_then(|()| stdout.flush());
}

fn complain(text: &str) {
    stderr().write_all(text.as_bytes()).unwrap();
}
