//! Other people's programs against ours.

use std::process::Command;

use dsh_graphs_tests::{ERAS, binary, inspect, peer, run};
use nebula_client::testing::{Certificates, PASSWORD, ResultBuilder, ServerOptions, movies};
use nebula_client::{Date, DateTime, Record, Time, Value};
use serde_json::json;

use crate::Site;

fn python(site: &Site, script: &str) -> Command {
    let mut python = Command::new(peer("nebula-python/bin/python"));
    python.arg(format!(
        "{}/tests/nebula/{script}",
        env!("CARGO_MANIFEST_DIR")
    ));
    python
        .env_clear()
        .env("HOME", site.home.path())
        .env("LANG", "C.UTF-8")
        .current_dir(site.home.path());
    python
}

fn assorted() -> ResultBuilder {
    let date = Date {
        year: 2024,
        month: 2,
        day: 29,
    };
    let datetime = DateTime {
        date,
        time: Time {
            hour: 1,
            minute: 2,
            second: 3,
            microsecond: 4,
        },
    };
    let record = |number: i32| [("a", number)].into_iter().collect::<Record>();
    ResultBuilder::new()
        .batch_size(2)
        .column("int", [Some(i64::MIN), None, Some(7)])
        .column("float", [0.5, -1.25, 1e21])
        .column("text", ["", "short", "林小满, beyond the slot"])
        .column("list", [vec![Some(1), None], vec![], vec![Some(3)]])
        .column("record", [1, 2, 3].map(record))
        .column("any", [Value::from(true), "x".into(), vec![1].into()])
        .column(
            "vector",
            [0.5, 1.0, 2.0].map(|x| Value::Vector([x, -x].into())),
        )
        .column("datetime", [datetime; 3])
        .const_column("date", date, 3)
}

#[test]
#[ignore = "needs nebula5-python"]
fn the_official_client_logs_in_to_the_fake_and_reads_it() {
    let row = |int: serde_json::Value, float: f64, text: &str, list, record: i32, any, x: f64| json!([int, float, text, list, {"a": record}, any, [x, -x], "2024-02-29 01:02:03.000004", "2024-02-29"]);
    let assorted_rows = json!([
        row(
            json!(i64::MIN),
            0.5,
            "",
            json!([1, null]),
            1,
            json!(true),
            0.5
        ),
        row(json!(null), -1.25, "short", json!([]), 2, json!("x"), 1.0),
        row(
            json!(7),
            1e21,
            "林小满, beyond the slot",
            json!([3]),
            3,
            json!([1]),
            2.0
        ),
    ]);
    for certificates in [None, Some(Certificates::new(&["127.0.0.1"]))] {
        let options = ServerOptions {
            certificates: certificates.clone(),
            require_client_certificate: true,
            ..ServerOptions::default()
        };
        let site = Site::new(options, "", |statement| match statement {
            "little" | "big" => assorted().big_endian(statement == "big").encode().into(),
            _ => movies::answer(statement),
        });
        certificates.map(|certificates| certificates.write_client_files(site.home.path()).unwrap());
        let statements = ["little", "big", "RETURN n", "RETURN e", "RETURN p"];
        let mut official = python(&site, "official_client.py");
        let read = run(official
            .args([&site.server.address().to_string(), PASSWORD])
            .args(statements))
        .json();
        assert_eq!((&read[0], &read[1]), (&assorted_rows, &assorted_rows));

        let (nodes, edges) = (json!(movies::nodes()), json!(movies::edges()));
        for row in 0..5 {
            assert_eq!(
                (&read[2][row][0], &read[3][row][0]),
                (&nodes[row], &edges[row])
            );
            let path = &read[4][row][0];
            assert_eq!(
                (&path[0]["id"], &path[1], &path[2]["id"]),
                (&edges[row]["source"], &edges[row], &edges[row]["target"])
            );
        }
        assert_eq!((site.server.logins(), site.server.open_sessions()), (1, 0));
    }
}

/// A real graphd is built on the same gRPC core, so this is how it answers a TLS handshake in plaintext.
#[test]
#[ignore = "needs nebula5-python"]
fn a_server_built_on_the_official_messages_takes_our_requests() {
    let site = Site::movies("");
    let mut official = python(&site, "official_server.py");
    let ran = run(official
        .arg(binary("dsh-nebula"))
        .arg(crate::vector("45_show_graphs")));
    assert!(ran.stderr.contains("the server has no TLS"), "{ran:?}");
    let seen = ran.json();
    assert_eq!(
        seen["requests"],
        json!([["ada", {"password": "密\"码"}, "5.0.0"], [-2, "SHOW GRAPHS"], [-2, "SESSION CLOSE"]])
    );
    assert!(
        seen["printed"]
            .as_str()
            .unwrap()
            .contains("| #movie | movie_type |")
    );
}

#[test]
#[ignore = "needs the MCP inspector"]
fn the_inspector_connects_in_both_eras() {
    let site = Site::movies("");
    for era in ERAS {
        let server = site.command(&["serve"]);
        assert_eq!(
            inspect(&server, era, &["--method", "tools/list", "--strict"])["tools"]
                .as_array()
                .unwrap()
                .len(),
            4
        );
        let connected = inspect(
            &server,
            era,
            &["--method", "tools/call", "--tool-name", "nebula_connect"],
        );
        assert_eq!(
            connected["structuredContent"]["serverVersion"],
            "5.3.0-fake"
        );
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs pexpect"]
fn the_console_works_at_a_terminal() {
    let signals = tempfile::tempdir().unwrap();
    let running = signals.path().join("running");
    let marker = running.clone();
    let site = Site::new(
        ServerOptions {
            password: "typed-s3cr3t".into(),
            ..ServerOptions::default()
        },
        "",
        move |statement| {
            if statement != "RETURN slow" {
                return movies::answer(statement);
            }
            std::fs::write(&marker, "").unwrap();
            nebula_client::testing::Answer::Held(Default::default())
        },
    );
    run(python(&site, "terminal.py")
        .arg(binary("dsh-nebula"))
        .arg(running))
    .success();
    let query = "MATCH (n)\nRETURN n";
    let sent = [
        "SESSION SET GRAPH movie",
        "CREATE USER u WITH PASSWORD 'x'",
        query,
        "SHOW GRAPHS",
        "DESC GRAPH TYPE `movie_type`",
        "match (n:Person)-[@Knows]-() WHERE n.born > 1 RETURN 1",
        "USE movie RETURN 1",
        "SESSION CLOSE",
        query,
        "RETURN slow",
    ];
    assert_eq!(site.server.statements(), sent);
    let history = std::fs::read_to_string(site.home.path().join(".dsh/nebula_history")).unwrap();
    assert!(
        history.contains("SESSION SET") && !history.contains("CREATE USER"),
        "{history}"
    );
}
