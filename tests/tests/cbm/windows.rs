//! Launchers and the end of a server, which work in their own way on Windows.

use std::fs;

use serde_json::json;

use crate::rig::*;

#[test]
fn a_killed_bridge_leaves_no_server() {
    let rig = Rig::new(json!({"lingerMs": 300_000}));
    let program = rig.install_server("server");
    rig.configure(json!({ "exePath": program }));
    let mut client = rig.serve();
    client.call("act", json!({})).success();
    // A program cannot be written to while it runs.
    let is_running = || fs::File::options().write(true).open(&program).is_err();
    assert!(is_running());
    drop(client);
    eventually(|| !is_running());
}

#[test]
fn a_batch_file_as_npm_installs_it_is_found_by_its_bare_name() {
    let rig = Rig::new(json!({}));
    let program = rig.install_server("server");
    let launcher = rig.folder(r"AppData\Roaming\npm").join("from-npm.cmd");
    let script = r#""{\"journal\":\"journal\"}""#;
    fs::write(launcher, format!("@\"{}\" {script}\r\n", program.display())).unwrap();
    rig.configure(json!({"exePath": "from-npm", "extraArgs": []}));
    rig.serve().call("act", json!({})).success();
}
