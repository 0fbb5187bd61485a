//! The text that a model reads from the bridge itself.

use serde_json::json;

use crate::rig::*;

#[test]
fn the_bridges_own_texts_read_as_they_should() {
    let rig = Rig::new(json!({}));
    let server = rig.install(
        "server",
        &format!("#!/bin/sh\nexec '{FAKE}' '{}'\n", rig.script),
    );
    rig.save(json!({"exePath": server, "env": {"CBM_WORKERS": 2}}).to_string());
    let mut client = rig.serve();

    let mut texts = Vec::new();
    let listed = client.request("tools/list", json!({}));
    for tool in &listed["result"]["tools"].as_array().unwrap()[2..] {
        texts.push(format!("{}: {}", tool["name"], tool["description"]));
    }
    let pid = format!("pid: {}", rig.starts()[0]["pid"]);
    texts.push(
        client
            .call(STATUS, json!({}))
            .text
            .replace(&pid, "pid: PID"),
    );
    texts.push(
        client
            .call("act", json!({"stderr": "out of memory", "exit": 3}))
            .text,
    );
    texts.push(client.call("act", json!({"result": "{broken"})).text);

    for config in ["exePath: ./missing", "enabled: false", "maxChildren: many"] {
        rig.save(config);
        let mut client = rig.serve();
        texts.push(client.call("act", json!({})).text);
        texts.push(client.call(STATUS, json!({})).text);
    }
    let texts = texts
        .join("\n\n")
        .replace(rig.home.to_str().unwrap(), "HOME");
    insta::assert_snapshot!(texts);
}
