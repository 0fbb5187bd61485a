use std::process::Stdio;

use dsh_graphs_tests::run;
use nebula_client::testing::{Certificates, ResultBuilder, ServerOptions, movies};
use serde_json::{Value, json};

use crate::{Site, vector};

pub const SCHEMA: &str = "\
Graph movie of type movie_type
2 node types:
  (@Actor)  labels: Person; key: id; properties: id INT64, name STRING NOT NULL, born DATE
  (@Movie)  labels: Movie; key: title, year; properties: title STRING, year INT32
2 edge types:
  (@Actor)-[@Act]->(@Movie)  labels: Act; key: role; properties: role STRING
  (@Actor)~[@Knows]~(@Actor)  labels: Knows; key: (Unique)
";

#[test]
fn query_prints_the_table_and_closes_its_session() {
    let site = Site::movies("");
    let ran = run(&mut site.command(&["query", "MATCH (n) RETURN n;", "--graph", "movie"]));
    assert!(
        ran.stderr.contains("not encrypted") && ran.stderr.contains("5 rows in"),
        "{ran:?}"
    );
    let printed = ran.success();
    assert!(
        printed.contains(
            r#"| (288230376151711745@Actor:Person{born:1970-03-09,id:1,name:"Ada Quill"})  |"#
        ),
        "{printed}"
    );
    assert!(
        printed.contains(
            "| (288230376151711746@Actor:Person{born:null,id:2,name:林小满})             |"
        ),
        "{printed}"
    );
    assert_eq!(
        site.server.statements(),
        [
            "SESSION SET GRAPH `movie`",
            "MATCH (n) RETURN n",
            "SESSION CLOSE"
        ]
    );
}

#[test]
fn query_prints_json_and_json_lines() {
    let site = Site::movies("");
    let document = run(&mut site.command(&["query", "RETURN n", "--json"])).json();
    assert_eq!(
        (&document["columns"], &document["rowCount"]),
        (&json!([{"name": "n", "type": "NODE"}]), &json!(5))
    );
    assert_eq!(document["rows"][0][0]["id"], "288230376151711745");
    let lines = run(&mut site.command(&["query", "RETURN n", "--format", "jsonl"])).success();
    let rows: Vec<Value> = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!((rows.len(), &rows[4]["n"]), (5, &document["rows"][4][0]));
}

#[test]
fn every_format_keeps_the_order_of_many_batches() {
    let site = Site::new(ServerOptions::default(), "", |statement| {
        let rows = if statement == "RETURN none" { 0 } else { 5000 };
        ResultBuilder::new()
            .batch_size(7)
            .column("n", 0..rows)
            .encode()
            .into()
    });
    let query = |gql, format| run(&mut site.command(&["query", gql, "--format", format]));
    assert_eq!(
        query("RETURN n", "json").json()["rows"],
        (0..5000).map(|n| json!([n])).collect::<Value>()
    );
    let csv: String = (0..5000).map(|n| format!("{n}\n")).collect();
    assert_eq!(query("RETURN n", "csv").success(), format!("n\n{csv}"));
    assert_eq!(
        query("RETURN n", "excel").success(),
        format!("\u{FEFF}n\n{csv}")
    );
    assert_eq!(query("RETURN none", "json").json()["rows"], json!([]));
    assert_eq!(
        query("RETURN n", "jsonl").success(),
        (0..5000)
            .map(|n| format!("{{\"n\":{n}}}\n"))
            .collect::<String>()
    );
    assert!(
        query("RETURN n", "table").success().contains(
            &(0..5000)
                .map(|n| format!("| {n:<4} |\n"))
                .collect::<String>()
        )
    );
}

#[test]
fn a_script_may_write_and_stops_at_the_first_failure() {
    let site = Site::movies("");
    let script = "\u{FEFF}SESSION SET VALUE $size = 1;\r\nINSERT (@A{s: $s, n: $n});\r\nnonsense;\r\nINSERT (@B);\r\n";
    site.write(
        "script.gql",
        script
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    let ran = run(&mut site.command(&[
        "query",
        "--file",
        "script.gql",
        "--param",
        "s=a;\"b",
        "--param",
        "n=[1]",
    ]));
    assert_eq!(ran.stdout, "Affected nodes: 1\n");
    assert!(ran.failure().contains(
        "error: stopped at statement 3 of 4, on line 3: [42001] syntax error\nThe server takes ISO GQL"
    ));
    let insert = r#"PARAMETERS $s = "a;\"b", $n = [1] INSERT (@A{s: $s, n: $n})"#;
    assert_eq!(
        site.server.statements(),
        [
            "SESSION SET VALUE $size = 1",
            insert,
            "nonsense",
            "SESSION CLOSE"
        ]
    );
}

#[test]
fn the_console_reads_statements_from_a_pipe() {
    let site = Site::movies("");
    site.write(
        "input",
        "\u{FEFF}:format jsonl\r\nMATCH (x {s: ';'})\n\n  RETURN 1;\n// a comment\n:format table\n:schema\nINSERT (n)",
    );
    let input = std::fs::File::open(site.home.path().join("input")).unwrap();
    assert_eq!(
        run(site.command(&["console"]).stdin(input)).success(),
        format!("{{\"1\":1}}\n{SCHEMA}Affected nodes: 1\n")
    );
    assert_eq!(
        site.server.statements()[0],
        "MATCH (x {s: ';'})\n\n  RETURN 1"
    );
    assert!(site.server.open_sessions() == 0 && !site.home.path().join(".dsh").exists());
}

#[test]
fn schema_describes_the_only_graph() {
    let site = Site::movies("");
    assert_eq!(run(&mut site.command(&["schema"])).success(), SCHEMA);
    assert_eq!(
        run(&mut site.command(&["schema", "movie", "--json"])).json()["edges"][0]["multiedgeKey"],
        json!(["role"])
    );
    assert!(
        run(&mut site.command(&["schema", "film"]))
            .failure()
            .contains(r#"the graphs are ["movie"]"#)
    );
}

#[test]
fn decode_needs_no_server() {
    let site = Site::movies("");
    let decode = |path: &str| run(&mut site.command(&["decode", path]));
    assert_eq!(
        decode(&vector("42_no_table")).success(),
        "Affected nodes: 2\nAffected edges: 1\n"
    );
    assert!(
        decode(&vector("43_error_status"))
            .failure()
            .contains("[NS003]")
    );
    let profile = decode(&vector("44_profile_cursor")).success();
    assert!(
        profile.contains("| 1  |")
            && profile.contains("Cursor: \"next-page-1\"")
            && profile.contains("└─NodesScan")
    );

    let bytes = std::fs::read(vector("44_profile_cursor")).unwrap();
    site.write(
        "framed",
        [&[0][..], &(bytes.len() as u32).to_be_bytes(), &bytes].concat(),
    );
    assert_eq!(decode("framed").success(), profile);
    for junk in [&bytes[..60], b"", b"hello"] {
        site.write("junk", junk);
        assert!(
            decode("junk")
                .failure()
                .contains("cannot decode junk: not a NebulaGraph v5 ExecuteResponse")
        );
    }
    assert_eq!(site.server.logins(), 0);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let large = ResultBuilder::new().column("n", 0..50_000).encode();
    let site = Site::new(ServerOptions::default(), "", move |_| large.clone().into());
    for format in ["table", "json", "jsonl", "csv", "vertical"] {
        let mut command = site.command(&["query", "RETURN n; RETURN n", "--format", format]);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        drop(child.stdout.take());
        assert!(child.wait().unwrap().success(), "{format}");
    }
    assert_eq!(site.server.open_sessions(), 0);
}

#[test]
fn tls_files_are_relative_to_the_config() {
    let certificates = Certificates::new(&["graphd.test"]);
    let options = ServerOptions {
        certificates: Some(certificates.clone()),
        require_client_certificate: true,
        ..ServerOptions::default()
    };
    let site = Site::new(
        options,
        "tls: on\ncaFile: ca.pem\ncertFile: client.pem\nkeyFile: client.key",
        movies::answer,
    );
    certificates
        .write_client_files(&site.home.path().join("config"))
        .unwrap();
    assert!(
        run(&mut site.command(&["query", "RETURN 1"]))
            .failure()
            .contains("set `serverName`")
    );
    let status = run(&mut site.command(&["status", "--server-name", "graphd.test"])).success();
    assert!(
        status.contains("Login:    NebulaGraph 5.3.0-fake as root, with TLS"),
        "{status}"
    );
}

#[test]
fn status_says_what_is_wrong() {
    let site = Site::movies("alowWrites: true");
    let ran = run(site
        .command(&["status", "--json"])
        .env_remove("NEBULA_PASSWORD"));
    let status: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(ran.code, Some(1));
    assert!(
        status["problem"]
            .as_str()
            .unwrap()
            .starts_with("NEBULA_PASSWORD is not set")
    );
    assert!(
        status["warnings"][0]
            .as_str()
            .unwrap()
            .ends_with("`allowWrites`")
    );
    assert_eq!(run(&mut site.command(&["query"])).code, Some(2));
}

#[test]
fn the_console_has_parameters_a_vertical_view_and_the_line_of_a_failure() {
    let site = Site::movies("");
    let script = ":param who => 'Ada Q'\n:param gone=1\n:unset gone\n:params\nLET a = [$who, $n, $gone]\nRETURN 1\\G\n\n// Wrong.\nnonsense;\n";
    site.write("input", script);
    let input = std::fs::File::open(site.home.path().join("input")).unwrap();
    let ran = run(site.command(&["console", "--param", "n=2"]).stdin(input));
    assert_eq!(ran.stdout, "$n = 2\n$who = \"Ada Q\"\n-[ row 1 ]-\n1 | 1\n");
    assert!(ran.failure().contains("error: stopped on line 9: [42001]"));
    assert_eq!(
        site.server.statements()[0],
        "PARAMETERS $n = 2, $who = \"Ada Q\" LET a = [$who, $n, $gone]\nRETURN 1"
    );
}

#[test]
fn a_page_leaves_out_the_values_of_parameters() {
    let site = Site::movies("");
    let gql = "PARAMETERS $b = 'typed-s3cr3t' MATCH (n {a: $a, b: $b}) RETURN n";
    run(&mut site.command(&[
        "query",
        gql,
        "--param",
        "a=given-s3cr3t",
        "--html",
        "page.html",
    ]))
    .success();
    let page = std::fs::read_to_string(site.home.path().join("page.html")).unwrap();
    assert!(page.contains("MATCH (n {a: $a, b: $b})") && !page.contains("s3cr3t"));
}

#[test]
fn a_script_waits_until_its_new_graph_is_ready() {
    let refusals = std::sync::Mutex::new(vec!["ND009", "01G03"]);
    let site = Site::new(ServerOptions::default(), "", move |statement| {
        let refusal = statement
            .starts_with("USE")
            .then(|| refusals.lock().unwrap().pop())
            .flatten();
        refusal
            .map_or(ResultBuilder::new(), |code| {
                ResultBuilder::failure(code, "not yet")
            })
            .encode()
            .into()
    });
    let script = "CREATE GRAPH TYPE IF NOT EXISTS `t` AS {}; CREATE GRAPH IF NOT EXISTS `g` TYPED `t`; USE `g` INSERT (n)";
    run(&mut site.command(&["query", script])).success();
    let statements = site.server.statements();
    assert_eq!(
        statements
            .iter()
            .filter(|sent| sent.contains("INSERT"))
            .count(),
        1
    );
    assert_eq!(statements[1], "DESC GRAPH TYPE `t`");
}

#[test]
fn a_cluster_is_a_flag_or_a_list_in_the_config() {
    // Bound, so that it is ours, but not listening.
    let dead = tokio::net::TcpSocket::new_v4().unwrap();
    dead.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let dead = dead.local_addr().unwrap();
    let site = Site::movies(&format!("host: [{dead}, 127.0.0.1]"));
    run(&mut site.command(&["query", "RETURN 1"])).success();
    let connected = site.serve().call("nebula_connect", json!({})).success();
    assert!(
        connected.starts_with(&format!("Connected to {}", site.server.address())),
        "{connected}"
    );
    run(&mut site.command(&[
        "status",
        "--host",
        &format!("{dead},{}", site.server.address()),
    ]))
    .success();
    let error = run(&mut site.command(&["query", "RETURN 1", "--host", &format!("{dead},{dead}")]))
        .failure();
    assert!(
        error.contains("no server of the cluster took the login: cannot reach")
            && error.contains("graphd is running"),
        "{error}"
    );
}
