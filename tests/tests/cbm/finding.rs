//! Finding the executable, and the arguments and environment that it gets.

use dsh_graphs_tests::{McpClient, run};
use serde_json::json;

use crate::rig::*;

#[test]
fn a_binary_that_is_installed_later_is_found_and_announced() {
    let rig = Rig::with(json!({}), json!({"exePath": "late-server"}));
    let mut client = rig.serve();
    assert_eq!(client.tool_names(), [STATUS, RESTART]);
    assert_contains(
        client.call("act", json!({})).failure(),
        &["`late-server` was not found", "exePath"],
    );
    assert_eq!(status(&mut client)["state"], "error");

    rig.install_server(".local/bin/late-server");
    notification(&mut client, "notifications/tools/list_changed");
    assert_eq!(client.tool_names().len(), 4);
}

#[test]
fn a_call_straight_after_the_install_works() {
    let rig = Rig::with(json!({}), json!({"exePath": "~/tools/server"}));
    let mut client = rig.serve();
    assert_contains(
        client.call("act", json!({})).failure(),
        &["tools", "server does not exist"],
    );
    rig.install_server("tools/server");
    client.call("act", json!({})).success();
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_short_path_still_finds_the_server_its_interpreter_and_the_system_tools() {
    let rig = Rig::with(json!({}), json!({"exePath": "gui-server"}));
    rig.install(".npm-global/bin/gui-server", "#!/usr/bin/env fake-node\n");
    rig.install(
        ".nvm/versions/node/v9.0.0/bin/fake-node",
        "#!/bin/sh\nexit 9\n",
    );
    rig.install(
        ".nvm/versions/node/v22.1.0/bin/fake-node",
        &format!("#!/bin/sh\nsort /dev/null && exec '{FAKE}' \"$2\"\n"),
    );
    assert_eq!(
        run(rig.command("status").arg("--json").env("PATH", "/nowhere")).json()["state"],
        "ready"
    );
}

#[test]
fn path_comes_first_and_a_workspace_cannot_supply_the_server() {
    let rig = Rig::with(json!({}), json!({"exePath": "twin"}));
    let [wanted, ..] =
        ["on-path/twin", ".local/bin/twin", "twin"].map(|name| rig.install_server(name));
    let path = std::env::join_paths([".".into(), "".into(), rig.path("on-path")]).unwrap();
    assert_eq!(
        run(rig.command("status").arg("--json").env("PATH", path)).json()["executable"],
        json!(wanted)
    );
    assert!(
        std::env::split_paths(rig.starts()[0]["env"]["PATH"].as_str().unwrap())
            .all(|folder| folder.is_absolute())
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn each_kind_of_bad_binary_is_named() {
    let rig = Rig::new(json!({}));
    rig.open("plain-file");
    rig.install("orphan-script", "#!/no/such/interpreter\n");
    rig.install(
        "no-server",
        "#!/bin/sh\necho 'usage: no-server FILE'\nexit 2\n",
    );
    for (settings, expected) in [
        (
            json!({"exePath": "./plain-file"}),
            "is not an executable file",
        ),
        (json!({"exePath": rig.home}), "is not an executable file"),
        (json!({"exePath": "./orphan-script"}), "interpreter"),
        (
            json!({"exePath": "./no-server"}),
            "[stdout] usage: no-server FILE",
        ),
        (json!({"cwd": "gone"}), "gone is not a folder"),
    ] {
        rig.configure(settings);
        let outcome = run(&mut rig.command("status"));
        assert_contains(&outcome.stdout, &["state: error", expected]);
        outcome.failure();
    }
}

#[test]
fn spaces_and_backslashes_reach_the_server() {
    let rig = Rig::new(json!({}));
    rig.install_server("My Tools/server");
    rig.save(format!(
        "exePath: My Tools/server\nextraArgs: >\n  '{}' --root=\"C:\\a b\\c\" D:\\x\n",
        rig.script
    ));
    run(rig.command("status").current_dir("/")).success();
    assert_eq!(
        rig.starts()[0]["args"],
        json!([r"--root=C:\a b\c", r"D:\x"])
    );
}

#[test]
fn the_environment_is_scrubbed_and_env_is_merged_over_it() {
    let rig = Rig::with(
        json!({}),
        json!({"env": {"GITHUB_TOKEN": "given", "CBM_WORKERS": 2}}),
    );
    let inherited = [
        ("OPENAI_API_KEY", "leak"),
        ("DSH_HOME", "leak"),
        ("GITHUB_TOKEN", "leak"),
        ("CBM_WORKERS", "8"),
        ("CBM_CACHE_DIR", "/cache"),
    ];
    let mut client = McpClient::start(rig.command("serve").envs(inherited));
    client.tool_names();

    let env = &rig.starts()[0]["env"];
    assert!(
        env.as_object()
            .unwrap()
            .values()
            .all(|value| value != "leak")
    );
    assert_eq!(
        json!([
            env["GITHUB_TOKEN"],
            env["CBM_WORKERS"],
            env["CBM_CACHE_DIR"],
            env["HOME"]
        ]),
        json!(["given", "2", "/cache", rig.home])
    );
    let status = client.call(STATUS, json!({}));
    assert_contains(&status.text, &["GITHUB_TOKEN=[hidden]"]);
    assert!(!format!("{status:?}").contains("given"));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_replaced_executable_relaunches_every_server_once_its_calls_have_ended() {
    let rig = Rig::new(json!({"noteRivals": true}));
    let build = |name| format!("#!/bin/sh\nexec '{FAKE}' \"$@\" {name}\n");
    rig.configure(json!({"exePath": rig.install("server", &build("old"))}));
    let mut client = rig.serve();
    let slow = begin(&mut client, json!({"waitFor": rig.path("go")}));
    eventually(|| rig.read("tools/call").len() == 1);

    rig.install("server", &build("newer"));
    let meta = json!({"dsh/cwd": rig.folder("other")});
    let next = client.send("tools/call", json!({"name": "act", "_meta": meta}));
    assert_contains(&status(&mut client)["nextStep"], &["has been replaced"]);
    assert_eq!(rig.starts().len(), 1);

    rig.open("go");
    for id in [slow, next] {
        assert_eq!(client.response(id)["result"]["content"][0]["text"], "done");
    }
    eventually(|| rig.starts().len() == 3);
    for start in &rig.starts()[1..] {
        assert_eq!(start["args"], json!(["newer"]));
        assert!(!start["rivals"].to_string().contains("old"), "{start}");
    }
}
