//! Finds the peers that `.ci/peers` installs. A missing one fails the test.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

/// The inspector's names for the two protocol eras.
pub const ERAS: [&str; 2] = ["legacy", "modern"];

#[track_caller]
fn below(variable: &str, relative: &str) -> PathBuf {
    let folder =
        std::env::var_os(variable).unwrap_or_else(|| panic!("set {variable}, as .ci/run does"));
    let path = Path::new(&folder).join(relative);
    assert!(path.exists(), "{} is missing; see .ci/run", path.display());
    path
}

/// A path below `DSH_GRAPHS_PEERS`.
#[track_caller]
pub fn peer(relative: &str) -> PathBuf {
    below("DSH_GRAPHS_PEERS", relative)
}

/// A path below `DSH_GRAPHS_SHARED`, the folder of third-party test data.
#[track_caller]
pub fn shared(relative: &str) -> PathBuf {
    below("DSH_GRAPHS_SHARED", relative)
}

/// The pinned Node, with a scratch home.
pub fn node(home: &Path) -> Command {
    let mut node = Command::new(peer("node/node_modules/node/bin/node"));
    node.env("HOME", home).env("DO_NOT_TRACK", "1");
    node
}

/// Has the official MCP inspector start `server` and make one request, and returns the result.
///
/// `request` is the inspector's own arguments, such as `["--method", "tools/list"]`.
#[track_caller]
pub fn inspect(server: &Command, era: &str, request: &[&str]) -> Value {
    let home = tempfile::tempdir().expect("a scratch home");
    let text = |value: &std::ffi::OsStr| value.to_string_lossy().into_owned();
    let env: serde_json::Map<_, _> = server
        .get_envs()
        .filter_map(|(key, value)| Some((text(key), text(value?).into())))
        .collect();
    let entry = json!({
        "command": text(server.get_program()),
        "args": server.get_args().map(text).collect::<Vec<_>>(),
        "cwd": server.get_current_dir().unwrap_or(home.path()),
        "env": env,
    });
    let config = home.path().join("servers.json");
    std::fs::write(
        &config,
        json!({"mcpServers": {"tested": entry}}).to_string(),
    )
    .expect("a writable home");

    let mut inspector = node(home.path());
    inspector
        .arg(peer("inspector/node_modules/.bin/mcp-inspector"))
        .args(["--cli", "--config"])
        .arg(config);
    inspector
        .args([
            "--server",
            "tested",
            "--protocol-era",
            era,
            "--format",
            "json",
        ])
        .args(request);
    crate::run(&mut inspector).json()["result"].take()
}
