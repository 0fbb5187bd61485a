//! Where passwords come from, and that they go nowhere else.

use dsh_graphs_tests::{McpClient, run};
use nebula_client::testing::{FakeServer, PASSWORD, ServerOptions, movies};
use serde_json::json;

use crate::Site;

#[test]
fn the_credentials_file_is_read_in_both_formats() {
    let site = Site::new(
        ServerOptions {
            password: "0123".into(),
            ..ServerOptions::default()
        },
        "",
        movies::answer,
    );
    let query = || {
        run(site
            .command(&["query", "RETURN 1"])
            .env("NEBULA_PASSWORD", ""))
    };
    assert!(query().failure().contains("NEBULA_PASSWORD is not set"));
    for file in [
        "OTHER: x\nNEBULA_PASSWORD: 0123\n",
        "\u{FEFF}NEBULA_PASSWORD: '0123'\r\nEMPTY:\r\n",
        "version: 1\nrefs:\n  NEBULA_PASSWORD: 0123\nrecords:\n  a: {b: [c]}\n",
    ] {
        site.write(".dsh/.credentials.yaml", file);
        query().success();
    }
    // The environment comes first.
    assert!(
        run(&mut site.command(&["query", "RETURN 1"]))
            .failure()
            .contains("[NH007]")
    );

    site.write("elsewhere/.credentials.yaml", "NEBULA_B: 0123");
    run(site
        .command(&["query", "RETURN 1", "--password-ref", "NEBULA_B"])
        .env("DSH_HOME", "elsewhere"))
    .success();

    for broken in [
        "s3cr3t",
        "refs: s3cr3t",
        "NEBULA_PASSWORD: [s3cr3t",
        "NEBULA_PASSWORD: !s3cr3t",
        "NEBULA_PASSWORD: &s3cr3t",
        "NEBULA_PASSWORD: #s3cr3t",
        "version: 2\nrefs: {NEBULA_PASSWORD: s3cr3t}",
    ] {
        site.write(".dsh/.credentials.yaml", broken);
        let error = query().failure();
        assert!(
            error.contains(".credentials.yaml") && !error.contains("s3cr3t"),
            "{error}"
        );
    }
}

#[test]
fn no_log_or_error_shows_the_password() {
    let site = Site::movies("");
    for password in [PASSWORD, "wrong-s3cr3t"] {
        for arguments in [&["query", "RETURN 1"][..], &["status", "--json"]] {
            let ran = run(site
                .command(arguments)
                .env("DSH_LOG", "trace")
                .env("NEBULA_PASSWORD", password));
            assert!(!format!("{ran:?}").contains("s3cr3t"), "{ran:?}");
        }
        let mut client =
            McpClient::start(site.command(&["serve"]).env("NEBULA_PASSWORD", password));
        let result = client.call("nebula_connect", json!({}));
        assert!(
            result.is_error == (password != PASSWORD) && !format!("{result:?}").contains("s3cr3t"),
            "{result:?}"
        );
    }
}

#[test]
fn a_password_typed_into_the_config_is_never_repeated() {
    for (line, password, advice) in [
        (
            "passwordRef: hunter2!x",
            "hunter2",
            "passwordRef: expected the name of a variable",
        ),
        (
            "passwordRef: 987654321",
            "987654321",
            "passwordRef: expected the name of a variable",
        ),
        (
            "passwordRef: hunter2",
            "hunter2",
            "the variable that it names is not set",
        ),
        (
            "passwordRef: HUNTER2",
            "HUNTER2",
            "the variable that it names is not set",
        ),
        (
            "password: hunter2",
            "hunter2",
            "the config holds no secrets",
        ),
    ] {
        let site = Site::movies(line);
        let mut client = site.serve();
        let said = format!(
            "{:?}",
            (
                client.request("tools/list", json!({})),
                client.call("nebula_connect", json!({})),
                client.call("nebula_connect", json!({"passwordRef": "OTHER_NAME"})),
                run(&mut site.command(&["status"])),
                run(&mut site.command(&["status", "--json"])),
            )
        );
        assert!(
            said.contains(advice) && !said.contains(password) && !said.contains("nearest"),
            "{said}"
        );
    }
    let site = Site::movies("");
    site.write("config/nebula.yaml", "password:hunter2");
    let error = run(&mut site.command(&["status"])).failure();
    assert!(
        error.contains("`key: value`") && !error.contains("hunter2"),
        "{error}"
    );
    run(Site::movies("passwordRef: graph_pw")
        .command(&["status"])
        .env("graph_pw", PASSWORD))
    .success();
}

#[test]
fn arguments_cannot_send_a_secret_somewhere_new() {
    let other = FakeServer::start(ServerOptions::default(), movies::answer);
    let (site, elsewhere) = (Site::movies(""), json!({"port": other.address().port()}));
    let mut client = McpClient::start(site.command(&["serve"]).env("DEEPSEEK_API_KEY", PASSWORD));
    let mut line = |arguments| {
        client
            .call("nebula_connect", arguments)
            .failure()
            .rsplit('`')
            .nth(1)
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        line(json!({"passwordRef": "DEEPSEEK_API_KEY"})),
        "passwordRef: DEEPSEEK_API_KEY"
    );
    let allowing = line(elsewhere.clone());
    assert_eq!((site.server.logins(), other.logins()), (0, 0));

    // The line that the refusal shows is one that works.
    Site::movies(&allowing)
        .serve()
        .call("nebula_connect", elsewhere)
        .success();
    assert_eq!(other.logins(), 1);
}
