//! Mixed calls on several connections, while the database is killed and comes back.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use dsh_graphs_tests::{McpClient, ToolResult, Workload, command, sustain_load};
use nebula_client::testing::{FakeServer, PASSWORD, ResultBuilder, ServerOptions, movies};
use serde_json::{Value, json};

use crate::cli::SCHEMA;
use crate::{connect, until};

const CONNECTIONS: usize = 4;
const GRAPHS: [&str; 3] = ["movie", "sequel", "remake"];
/// The server is killed this often, and stays away for this many calls.
const CALLS_PER_LIFE: usize = 900;
const CALLS_WHILE_DOWN: usize = 60;
/// Longer than the client takes to give up on a hang, so that no call fails on a busy machine.
const TIMEOUT_MS: u32 = 600_000;

/// How often each write has run, in all lives of the server.
type Writes = Arc<Mutex<HashMap<String, usize>>>;

/// Each session has a working graph and a `$connection`, which the answer to a probe repeats.
fn start_server(address: SocketAddr, writes: Writes) -> FakeServer {
    let sessions = Mutex::new(HashMap::<i64, [Option<String>; 2]>::new());
    let [paths, graphs] = [
        movies::answer("RETURN p"),
        movies::show_graphs(&GRAPHS).encode().into(),
    ];
    FakeServer::start_by_session(
        ServerOptions {
            address,
            ..ServerOptions::default()
        },
        move |id, statement| {
            let mut sessions = sessions.lock().unwrap();
            let [graph, connection] = sessions.entry(id).or_default();
            let mut result = ResultBuilder::new();
            match statement.split(' ').collect::<Vec<_>>()[..] {
                ["SESSION", "SET", "GRAPH", name] => *graph = Some(name.into()),
                ["SESSION", "SET", "VALUE", "$connection", "=", value] => {
                    *connection = Some(value.into())
                }
                ["PARAMETERS", "$call", "=", call, "RETURN", "$call"] => {
                    let call: i32 = call.parse().unwrap();
                    result = result
                        .column("call", call..call + 3)
                        .const_column("connection", connection.clone(), 3)
                        .const_column("graph", graph.clone(), 3);
                }
                ["INSERT", _] => {
                    *writes.lock().unwrap().entry(statement.into()).or_default() += 1;
                    result = result.affected(1, 0);
                }
                ["RETURN", "p"] => return paths.clone(),
                ["SHOW", "GRAPHS"] => return graphs.clone(),
                _ => return movies::answer(statement),
            }
            result.encode().into()
        },
    )
}

enum Kind {
    Probe { connection: usize },
    Setting { graph: Option<&'static str> },
    Write,
    Paths,
    Schema,
    SyntaxError,
}

struct Database {
    address: SocketAddr,
    server: Option<FakeServer>,
    writes: Writes,
    connections: Vec<String>,
    /// The number of the last call that was sent while the server was away.
    last_outage: Option<usize>,
    right_answers: usize,
}

impl Workload for Database {
    type Expectation = (usize, Kind);

    fn next_call(&mut self, number: usize, random: &mut fastrand::Rng) -> (Value, (usize, Kind)) {
        if number % CALLS_PER_LIFE >= CALLS_PER_LIFE - CALLS_WHILE_DOWN {
            (self.server, self.last_outage) = (None, Some(number));
        } else if self.server.is_none() {
            self.server = Some(start_server(self.address, self.writes.clone()));
        }
        let (connection, graph) = (
            random.usize(..CONNECTIONS),
            GRAPHS[random.usize(..GRAPHS.len())],
        );
        let (kind, gql) = match random.u8(..20) {
            0..=8 => (Kind::Probe { connection }, "RETURN $call".into()),
            9..=11 => (
                Kind::Setting { graph: Some(graph) },
                format!("SESSION SET GRAPH {graph}"),
            ),
            12 => (
                Kind::Setting { graph: None },
                format!("SESSION SET VALUE $connection = {connection}"),
            ),
            13..=15 => (Kind::Write, format!("INSERT (n{number})")),
            16 | 17 => (Kind::Paths, "RETURN p".into()),
            18 => (Kind::SyntaxError, "RETURN".into()),
            _ => (Kind::Schema, String::new()),
        };
        let id = &self.connections[connection];
        let call = match kind {
            Kind::Schema => {
                json!({"name": "nebula_schema", "arguments": {"connectionId": id, "graph": "movie"}})
            }
            _ => json!({
                "name": "nebula_execute",
                "arguments": {"connectionId": id, "gql": gql, "parameters": {"call": number}},
            }),
        };
        (call, (number, kind))
    }

    fn check(&mut self, (number, kind): (usize, Kind), response: &Value) {
        let ToolResult {
            text,
            structured,
            is_error,
        } = ToolResult::from_response(response);
        // A call that is sent just after a restart can still wait behind a dial that was refused.
        let met_outage = self
            .last_outage
            .is_some_and(|last| number <= last + CALLS_WHILE_DOWN);
        let has_written = || {
            self.writes
                .lock()
                .unwrap()
                .contains_key(&format!("INSERT (n{number})"))
        };
        match kind {
            _ if is_error && text.starts_with("the connection to") => {
                return assert!(met_outage, "{text}");
            }
            _ if is_error && text.starts_with("cannot reach") => {
                return assert!(met_outage && !has_written(), "{text}");
            }
            _ if is_error && text.starts_with("the server lost the session, with") => {
                return assert!(
                    matches!(kind, Kind::Write) && self.last_outage.is_some() && !has_written()
                );
            }
            Kind::SyntaxError => assert!(is_error && text.starts_with("[42001]"), "{text}"),
            _ if is_error => panic!("call {number}: {text}"),
            Kind::Probe { connection } => {
                let row = |offset| {
                    json!([
                        number + offset,
                        connection.to_string(),
                        structured["workingGraph"]
                    ])
                };
                assert_eq!(
                    structured["rows"],
                    json!([0, 1, 2].map(row)),
                    "call {number}"
                );
            }
            Kind::Setting { graph } => {
                assert!(graph.is_none_or(|graph| structured["workingGraph"] == graph))
            }
            Kind::Write => {
                assert!(
                    structured["affectedNodes"] == 1 && has_written(),
                    "call {number}: {text}"
                )
            }
            Kind::Paths => {
                assert!(text.ends_with("5 rows\nGraph: 5 nodes, 5 edges"), "{text}");
                let label = &structured["graphPayload"]["nodes"][1]["label"];
                assert!(
                    label == "Low Tide:2004" || met_outage,
                    "call {number}: {label}"
                );
            }
            Kind::Schema => assert_eq!(text, format!("{SCHEMA}Other graphs: sequel, remake")),
        }
        self.right_answers += 1;
    }
}

#[test]
#[ignore = "takes a while"]
fn answers_stay_right_while_the_database_restarts() {
    // Bound but not listening, so that no other program gets the port while the server is away.
    let reservation = tokio::net::TcpSocket::new_v4().unwrap();
    reservation.set_reuseaddr(true).unwrap();
    reservation.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let (address, writes) = (reservation.local_addr().unwrap(), Writes::default());
    let server = Some(start_server(address, writes.clone()));

    let home = tempfile::tempdir().unwrap();
    let config = format!(
        "{{host: 127.0.0.1, port: {}, timeoutMs: {TIMEOUT_MS}, allowWrites: true, structuredContent: true}}",
        address.port()
    );
    std::fs::write(home.path().join("nebula.yaml"), config).unwrap();
    let mut serve = command("dsh-nebula", home.path());
    let mut client = McpClient::start(
        serve
            .args(["serve", "--config", "nebula.yaml"])
            .env("NEBULA_PASSWORD", PASSWORD),
    );
    let connections: Vec<_> = (0..CONNECTIONS).map(|_| connect(&mut client)).collect();
    for (number, id) in connections.iter().enumerate() {
        let gql = format!("SESSION SET VALUE $connection = {number}");
        client
            .call("nebula_execute", json!({"connectionId": id, "gql": gql}))
            .success();
    }

    let mut database = Database {
        address,
        server,
        writes,
        connections,
        last_outage: None,
        right_answers: 0,
    };
    sustain_load(&mut client, &mut database);
    assert!(
        database.right_answers > 7000,
        "only {} calls were answered",
        database.right_answers
    );
    assert!(
        database
            .writes
            .lock()
            .unwrap()
            .values()
            .all(|&runs| runs == 1)
    );

    let server = database.server.expect("the run ends while it is up");
    until(|| server.open_sessions() <= CONNECTIONS);
    assert!(client.close().success());
}
