use dsh_graphs_tests::{McpClient, ToolResult};
use nebula_client::testing::{Answer, FakeServer, ResultBuilder, ServerOptions, movies};
use serde_json::json;

use crate::cli::SCHEMA;
use crate::{Site, connect, until};

fn execute(client: &mut McpClient, id: &str, gql: &str) -> ToolResult {
    client.call("nebula_execute", json!({"connectionId": id, "gql": gql}))
}

#[test]
fn the_typical_flow() {
    let site = Site::movies("");
    let mut client = site.serve();
    assert_eq!(
        client.tool_names(),
        [
            "nebula_connect",
            "nebula_execute",
            "nebula_schema",
            "nebula_disconnect"
        ]
    );
    let connected = client.call(
        "nebula_connect",
        json!({"host": "localhost", "user": "ada", "tls": "auto"}),
    );
    let id = connected.structured["connectionId"].as_str().unwrap();
    assert_eq!(connected.structured["tlsFallback"], true);
    assert_eq!(
        connected.text,
        format!(
            "Connected to {}: NebulaGraph 5.3.0-fake as ada, without TLS.\nconnectionId: {id}\n\
             Warning (tlsFallback): the server has no TLS, so this connection is not encrypted.",
            site.server.address()
        )
    );

    let schema = client.call("nebula_schema", json!({"connectionId": id}));
    assert_eq!(schema.text, SCHEMA.trim_end());
    let facts = &schema.structured;
    assert_eq!(
        (
            &facts["graph"]["graphType"],
            &facts["nodes"][0]["primaryKey"]
        ),
        (&json!("movie_type"), &json!(["id"]))
    );
    assert_eq!(
        (&facts["edges"][0]["target"], &facts["graphPayload"]["kind"]),
        (&json!("Movie"), &json!("schema"))
    );

    assert_eq!(
        execute(&mut client, id, "SESSION SET graph movie").text,
        "OK\nWorking graph: movie"
    );
    let one = client.call(
        "nebula_execute",
        json!({"connectionId": id, "gql": "LET a = $a RETURN 1;", "parameters": {"a": "' DELETE n", "unused": 1}}),
    );
    assert_eq!(one.text, "+---+\n| 1 |\n+---+\n| 1 |\n+---+\n1 row");
    assert_eq!(
        (&one.structured["rows"], one.structured.get("graphPayload")),
        (&json!([[1]]), None)
    );

    let paths = execute(&mut client, id, "MATCH p = ()-[]-() RETURN p");
    assert!(
        paths.text.ends_with("5 rows\nGraph: 5 nodes, 5 edges"),
        "{}",
        paths.text
    );
    let graph = &paths.structured["graphPayload"];
    assert_eq!(
        (&graph["nodes"][1]["label"], &graph["edges"][0]["label"]),
        (&json!("Low Tide:2004"), &json!("Act (role=lead)"))
    );

    client
        .call("nebula_disconnect", json!({"connectionId": id}))
        .success();
    assert!(
        execute(&mut client, id, "RETURN 1")
            .failure()
            .contains("Call nebula_connect")
    );
    let sent = [
        "SHOW GRAPHS",
        "DESC GRAPH TYPE `movie_type`",
        "DESCRIBE NODE TYPE `Actor` OF `movie_type`",
        "DESCRIBE NODE TYPE `Movie` OF `movie_type`",
        "DESCRIBE EDGE TYPE `Act` OF `movie_type`",
        "SESSION SET graph movie",
        "PARAMETERS $a = \"' DELETE n\" LET a = $a RETURN 1",
        "MATCH p = ()-[]-() RETURN p",
        "SESSION CLOSE",
    ];
    assert_eq!(site.server.statements(), sent);
}

#[test]
fn the_working_graph_picks_among_several_and_survives_a_lost_session() {
    let site = Site::new(ServerOptions::default(), "", |statement| match statement {
        "SHOW GRAPHS" => movies::show_graphs(&["movie", "sequel"]).encode().into(),
        _ => movies::answer(statement),
    });
    let mut client = site.serve();
    let id = connect(&mut client);
    let listing = client
        .call("nebula_schema", json!({"connectionId": id}))
        .success();
    assert!(
        listing.contains("| sequel |")
            && listing.ends_with("Name one of these graphs to see its types.")
    );
    execute(&mut client, &id, "SESSION SET GRAPH `sequel`").success();
    site.server.expire_sessions();
    assert!(
        client
            .call("nebula_schema", json!({"connectionId": id}))
            .success()
            .starts_with("Graph sequel")
    );
    assert_eq!(
        site.server.statements()[2..4],
        ["SESSION SET GRAPH `sequel`", "DESC GRAPH TYPE `movie_type`"]
    );
}

#[test]
fn writes_need_the_config_line() {
    let site = Site::movies("");
    let mut client = site.serve();
    let id = connect(&mut client);
    for write in [
        "INSERT (n)",
        "USE g MATCH (n) /* x */ DELETE n",
        "RETURN 1; DROP GRAPH g",
        "CALL kill_session(1) FINISH",
    ] {
        assert!(
            execute(&mut client, &id, write)
                .failure()
                .ends_with("`allowWrites: true`"),
            "{write}"
        );
    }
    assert!(execute(&mut client, &id, "SESSION SET GRAPH g; RETURN 1").is_error);
    assert_eq!(site.server.statements(), [""; 0]);

    let site = Site::movies("allowWrites: true");
    let mut client = site.serve();
    let id = connect(&mut client);
    assert_eq!(
        execute(&mut client, &id, "INSERT (n)").success(),
        "OK\nAffected nodes: 1"
    );
}

#[test]
fn answers_keep_to_their_budget() {
    let site = Site::new(ServerOptions::default(), "", |statement| {
        let result = ResultBuilder::new();
        let result = match statement {
            "RETURN many" => result.column("n", 0..5000),
            "RETURN long" => result.column("s", vec!["长".repeat(30_000); 60]),
            "RETURN wide" => (0..3000).fold(result, |result, column| {
                result.column(&format!("column {column}"), [1])
            }),
            _ => ResultBuilder::failure("42001", &"x".repeat(100_000)),
        };
        result.encode().into()
    });
    let mut client = site.serve();
    let id = connect(&mut client);
    let many = execute(&mut client, &id, "RETURN many");
    assert!(
        many.text
            .contains("Showing 100 of 5000 rows. For more, raise maxRows")
    );
    assert_eq!(
        (
            many.structured["rows"].as_array().unwrap().len(),
            &many.structured["truncated"]
        ),
        (100, &json!(true))
    );
    for gql in ["RETURN many", "RETURN long", "RETURN wide", "RETURN error"] {
        let result = client.call(
            "nebula_execute",
            json!({"connectionId": id, "gql": gql, "maxRows": 1_000_000}),
        );
        assert!(
            result.text.len() < 24_000 && result.structured.to_string().len() < 3 << 20,
            "{gql}"
        );
        assert!(
            result.text.contains("all that fits") || result.text.contains('…'),
            "{}",
            result.text
        );
    }
}

#[test]
fn floats_keep_their_digits_both_ways() {
    const WIDE: f64 = 0.20956584262398778;
    let site = Site::new(ServerOptions::default(), "", |_| {
        ResultBuilder::new()
            .column("narrow", [0.1f32])
            .column("wide", [WIDE])
            .encode()
            .into()
    });
    let mut client = site.serve();
    let arguments = json!({"connectionId": connect(&mut client), "gql": "RETURN $x", "parameters": {"x": WIDE}});
    let rows = client.call("nebula_execute", arguments).structured["rows"].to_string();
    assert_eq!(rows, "[[0.1,0.20956584262398778]]");
    assert_eq!(
        site.server.statements(),
        ["PARAMETERS $x = 0.20956584262398778d RETURN $x"]
    );
}

#[test]
fn oversized_statements_and_facts_are_refused() {
    let site = Site::new(ServerOptions::default(), "", |_| {
        ResultBuilder::new()
            .column(&"x".repeat(9 << 20), [1])
            .encode()
            .into()
    });
    let mut client = site.serve();
    let id = connect(&mut client);
    let long = "x".repeat(4 << 20);
    for (gql, value) in [
        (format!("RETURN '{long}'"), ""),
        ("RETURN $a".into(), &long),
    ] {
        let arguments = json!({"connectionId": id, "gql": gql, "parameters": {"a": value}});
        assert!(
            client
                .call("nebula_execute", arguments)
                .failure()
                .contains("at most 4 MiB")
        );
    }
    assert_eq!(site.server.statements(), [""; 0]);

    let result = execute(&mut client, &id, "RETURN 1");
    assert!(
        result
            .text
            .ends_with("lacks `columns`, which is too large."),
        "{}",
        result.text
    );
    assert_eq!(
        (result.structured.get("columns"), &result.structured["rows"]),
        (None, &json!([[1]]))
    );
}

#[test]
fn a_slow_statement_blocks_no_other_connection() {
    let site = Site::new(ServerOptions::default(), "", |statement| match statement {
        "RETURN slow" => Answer::Held(ResultBuilder::new().encode()),
        _ => movies::answer(statement),
    });
    let mut client = site.serve();
    let (slow, quick) = (connect(&mut client), connect(&mut client));
    let pending = client.send(
        "tools/call",
        json!({"name": "nebula_execute", "arguments": {"connectionId": slow, "gql": "RETURN slow"}}),
    );
    until(|| !site.server.statements().is_empty());
    execute(&mut client, &quick, "RETURN 1").success();
    let hurried = client.call(
        "nebula_execute",
        json!({"connectionId": slow, "gql": "RETURN 1", "timeoutMs": 20}),
    );
    assert!(hurried.failure().starts_with("no answer within 20 ms"));

    client.notify("notifications/cancelled", json!({"requestId": pending}));
    site.server.release();
    execute(&mut client, &slow, "RETURN 1").success();
}

#[test]
fn connections_are_limited_and_all_closed_on_shutdown() {
    let site = Site::movies("maxConnections: 2");
    let mut client = site.serve();
    let ids = [connect(&mut client), connect(&mut client)];
    let full = client.call("nebula_connect", json!({})).failure();
    assert!(
        full.contains(&ids[0]) && full.ends_with("`maxConnections: 3`"),
        "{full}"
    );
    client
        .call("nebula_disconnect", json!({"connectionId": ids[0]}))
        .success();
    connect(&mut client);
    assert_eq!(site.server.open_sessions(), 2);
    assert!(client.close().success());
    assert_eq!(site.server.open_sessions(), 0);
}

#[cfg(unix)]
#[test]
fn sigterm_closes_sessions_too() {
    let site = Site::movies("");
    let mut client = site.serve();
    connect(&mut client);
    dsh_graphs_tests::run(
        std::process::Command::new("sh").args(["-c", &format!("kill {}", client.pid())]),
    )
    .success();
    until(|| site.server.open_sessions() == 0);
}

#[test]
fn the_skill_is_served_even_with_a_bad_config() {
    let site = Site::movies("tls: maybe");
    let mut client = site.serve();
    assert!(
        client
            .call("nebula_connect", json!({}))
            .failure()
            .contains("tls: unknown variant `maybe`")
    );
    let listed = client.request("resources/list", json!({}));
    let resources = listed["result"]["resources"].as_array().unwrap();
    assert_eq!(resources[0]["uri"], "skill://gql-query-generator/SKILL.md");
    for resource in resources {
        let read = client.request("resources/read", json!({"uri": resource["uri"]}));
        assert!(
            read["result"]["contents"][0]["text"]
                .as_str()
                .unwrap()
                .contains("# ")
        );
    }
}

#[test]
fn a_refused_name_comes_with_a_remedy_that_works() {
    let site = Site::movies("");
    let mut client = site.serve();
    let id = &connect(&mut client);
    let error = execute(&mut client, id, "MATCH (n) LET import = 1 RETURN n").failure();
    assert!(
        error.contains("it contains IMPORT. If that is a name, put it in backquotes"),
        "{error}"
    );
    execute(&mut client, id, "MATCH (n) LET `import` = 1 RETURN n").success();
}

#[test]
fn a_chat_hears_only_of_its_own_connections() {
    let site = Site::movies("maxConnections: 2");
    let mut client = site.serve();
    let mut call = |chat: &str, name: &str, arguments| {
        let params = json!({"name": name, "arguments": arguments, "_meta": {"dsh/session": chat}});
        ToolResult::from_response(&client.request("tools/call", params))
    };
    let ids = ["one", "two"].map(|chat| {
        call(chat, "nebula_connect", json!({})).structured["connectionId"]
            .as_str()
            .unwrap()
            .to_owned()
    });
    for (chat, expected) in [
        ("one", [true, false]),
        ("two", [false, true]),
        ("three", [false, false]),
    ] {
        for (name, arguments) in [
            ("nebula_connect", json!({})),
            (
                "nebula_execute",
                json!({"connectionId": "c0", "gql": "RETURN 1"}),
            ),
            ("nebula_disconnect", json!({"connectionId": "c0"})),
        ] {
            let error = call(chat, name, arguments).failure();
            assert_eq!(
                ids.each_ref().map(|id| error.contains(id)),
                expected,
                "{error}"
            );
        }
    }
}

#[test]
fn what_the_model_reads() {
    let site = Site::movies("maxConnections: 1");
    let other = FakeServer::start(ServerOptions::default(), movies::answer);
    let mut client = site.serve();
    let mut transcript = Vec::new();
    for tool in client.request("tools/list", json!({}))["result"]["tools"]
        .as_array()
        .unwrap()
    {
        transcript.push(format!("{}: {}", tool["name"], tool["description"]));
    }
    let id = connect(&mut client);
    for (name, mut arguments) in [
        ("nebula_connect", json!({})),
        ("nebula_connect", json!({"port": other.address().port()})),
        ("nebula_connect", json!({"passwordRef": "DEEPSEEK_API_KEY"})),
        ("nebula_schema", json!({})),
        ("nebula_schema", json!({"graph": "film"})),
        ("nebula_execute", json!({"gql": "SESSION SET GRAPH movie"})),
        (
            "nebula_execute",
            json!({"gql": "START TRANSACTION READ ONLY"}),
        ),
        (
            "nebula_execute",
            json!({"gql": "MATCH (n) RETURN n", "maxRows": 2}),
        ),
        ("nebula_execute", json!({"gql": "COMMIT"})),
        (
            "nebula_execute",
            json!({"gql": "MATCH (n) WITH n RETURN n.id"}),
        ),
        ("nebula_execute", json!({"gql": "MATCH (n) DELETE n"})),
        ("nebula_execute", json!({"gql": "RETURN 1; RETURN 2"})),
        ("nebula_disconnect", json!({})),
        ("nebula_schema", json!({})),
    ] {
        let heading = format!("\n> {name} {arguments}");
        if name != "nebula_connect" {
            arguments["connectionId"] = json!(id);
        }
        transcript.extend([heading, client.call(name, arguments).text]);
    }
    let text = transcript
        .join("\n")
        .replace(&id, "ID")
        .replace(&site.server.address().to_string(), "ADDRESS")
        .replace(&other.address().port().to_string(), "OTHER");
    insta::assert_snapshot!(text);
}
