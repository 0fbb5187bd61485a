//! Failover and the pool, against servers that die.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use nebula_client::testing::{Answer, FakeServer, PASSWORD, ResultBuilder, ServerOptions, movies};
use nebula_client::{ConnectOptions, Error, Pool, PoolOptions, Session};
use tokio::net::TcpSocket;

use crate::session::until;

/// A port that stays ours while no server listens on it.
pub struct Port(TcpSocket);

impl Port {
    pub fn new() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_reuseaddr(true).unwrap();
        socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        Self(socket)
    }

    pub fn address(&self) -> SocketAddr {
        self.0.local_addr().unwrap()
    }

    pub fn options(&self) -> ServerOptions {
        ServerOptions {
            address: self.address(),
            ..ServerOptions::default()
        }
    }
}

pub fn cluster(ports: &[Port]) -> ConnectOptions {
    let hosts: Vec<_> = ports
        .iter()
        .map(|port| port.address().to_string())
        .collect();
    ConnectOptions {
        host: hosts.join(","),
        pause: Duration::from_hours(1),
        timeout: Duration::from_mins(5),
        ..ConnectOptions::default()
    }
}

#[tokio::test]
async fn a_session_moves_with_its_settings_when_its_server_dies() {
    let ports = [Port::new(), Port::new(), Port::new()];
    let first = FakeServer::start(ports[1].options(), movies::answer);
    let options = ConnectOptions {
        graph: Some("movie".into()),
        ..cluster(&ports)
    };
    let session = Session::connect(options, PASSWORD).await.unwrap();
    session.execute("SESSION SET VALUE $a = 1").await.unwrap();

    let second = FakeServer::start(ports[2].options(), movies::answer);
    drop(first);
    session.execute("RETURN 1").await.unwrap();
    assert_eq!(
        second.statements(),
        [
            "SESSION SET GRAPH `movie`",
            "SESSION SET VALUE $a = 1",
            "RETURN 1"
        ]
    );
    assert_eq!(session.address().port, second.address().port());

    drop(second);
    let error = session.execute("RETURN 1").await.unwrap_err().to_string();
    assert!(
        ports
            .iter()
            .all(|port| error.contains(&port.address().to_string())),
        "{error}"
    );

    // A paused server is still tried when no other is left.
    let _third = FakeServer::start(ports[0].options(), movies::answer);
    session.execute("INSERT (n)").await.unwrap();
}

#[tokio::test]
async fn a_write_that_got_no_answer_goes_to_no_other_server() {
    let ports = [Port::new(), Port::new()];
    let dying = FakeServer::start(ports[0].options(), |_| Answer::HangUp);
    let sound = FakeServer::start(ports[1].options(), movies::answer);
    let session = Session::connect(cluster(&ports), PASSWORD).await.unwrap();
    assert!(
        session
            .execute("INSERT (first)")
            .await
            .unwrap_err()
            .is_in_doubt()
    );
    session.execute("INSERT (second)").await.unwrap();
    assert_eq!(dying.statements()[0], "INSERT (first)");
    assert_eq!(sound.statements(), ["INSERT (second)"]);
}

#[tokio::test]
async fn a_wrong_password_is_tried_once() {
    let ports = [Port::new(), Port::new()];
    let servers = ports
        .each_ref()
        .map(|port| FakeServer::start(port.options(), movies::answer));
    assert!(
        Pool::connect(cluster(&ports), "wrong")
            .await
            .unwrap_err()
            .status()
            .is_some()
    );
    assert_eq!(servers.each_ref().map(FakeServer::logins), [1, 0]);
}

#[tokio::test]
async fn logins_go_to_each_server_in_turn_but_a_paused_one() {
    let ports = [Port::new(), Port::new(), Port::new()];
    let sound = [1, 2].map(|index| FakeServer::start(ports[index].options(), movies::answer));
    let pool = Pool::connect(cluster(&ports), PASSWORD).await.unwrap();
    let revived = FakeServer::start(ports[0].options(), movies::answer);
    let mut held = Vec::new();
    for _ in 0..7 {
        held.push(pool.get().await.unwrap());
    }
    assert!(sound.iter().all(|server| server.open_sessions() >= 3));
    assert_eq!(revived.logins(), 0);
    drop(held);
    pool.close().await;
    until(|| sound.iter().all(|server| server.open_sessions() == 0)).await;
    assert!(matches!(pool.get().await, Err(Error::Closed)));
}

#[tokio::test]
async fn a_full_pool_makes_callers_wait() {
    let server = FakeServer::start(ServerOptions::default(), movies::answer);
    let size = PoolOptions::default()
        .max_sessions(1)
        .wait_timeout(Duration::from_millis(50));
    let pool = Pool::connect_with(server.connect_options(), PASSWORD, size)
        .await
        .unwrap();
    let mut held = pool.get().await;
    while held.is_err() {
        held = pool.get().await;
    }
    assert!(matches!(
        pool.execute("RETURN 1").await,
        Err(Error::PoolExhausted(_))
    ));
}

/// What the servers of a cluster have run, and what each session has been left with.
#[derive(Default)]
struct Books {
    writes: HashMap<String, usize>,
    sessions: HashMap<i64, Vec<String>>,
}

fn keep_books(port: &Port, books: &Arc<Mutex<Books>>) -> FakeServer {
    let books = books.clone();
    FakeServer::start_by_session(port.options(), move |session, statement| {
        let mut books = books.lock().unwrap();
        let result = ResultBuilder::new();
        if statement.starts_with("INSERT") {
            *books.writes.entry(statement.into()).or_default() += 1;
            // It has run, and nobody hears of it.
            return if statement.ends_with("77)") {
                Answer::HangUp
            } else {
                result.encode().into()
            };
        }
        let state = books.sessions.entry(session).or_default();
        match statement {
            "RETURN state" => return result.column("state", [state.join("; ")]).encode().into(),
            "RETURN 1" => {}
            "COMMIT" | "ROLLBACK" => state.retain(|known| known != "START TRANSACTION"),
            _ => state.push(statement.into()),
        }
        result.encode().into()
    })
}

/// Checks that the session is as new, then leaves something in it.
async fn use_session(pool: &Pool, number: usize) -> Result<(), Error> {
    let session = pool.get().await?;
    let state = session.execute("RETURN state").await?.rows()?.into_values();
    assert_eq!(state, ["SESSION SET GRAPH `movie`".into()], "call {number}");
    let write = format!("INSERT (n{number})");
    match number % 20 {
        0 => drop(session.execute("SESSION SET GRAPH other").await?),
        1 => drop(session.execute("SESSION SET VALUE $a = 1").await?),
        2 => drop(
            session
                .execute("RETURN 1; SESSION SET TIME ZONE 'UTC'")
                .await?,
        ),
        3 => drop(session.execute("START TRANSACTION").await?),
        4 => drop(session.transaction().await?.execute(&write).await?),
        5 => session.transaction().await?.commit().await?,
        _ => drop(session.execute(&write).await?),
    }
    Ok(())
}

#[tokio::test]
async fn a_session_comes_back_as_new_and_a_clean_one_is_used_again() {
    let (port, books) = (Port::new(), Arc::default());
    let server = keep_books(&port, &books);
    let url = format!("nebula://root@{}/movie", port.address());
    let pool = Pool::connect(&*url, PASSWORD).await.unwrap();
    for number in 0..20 {
        use_session(&pool, number).await.unwrap();
    }
    assert_eq!(server.logins(), 6);
    until(|| server.open_sessions() == 1).await;
    let is_open = |state: &Vec<String>| state.iter().any(|known| known == "START TRANSACTION");
    assert!(!books.lock().unwrap().sessions.values().any(is_open));
}

#[tokio::test]
async fn an_idle_session_that_the_server_has_lost_is_not_lent() {
    let server = FakeServer::start(ServerOptions::default(), movies::answer);
    let pool = Pool::connect(server.connect_options(), PASSWORD)
        .await
        .unwrap();
    server.expire_sessions();
    tokio::time::sleep(Duration::from_millis(1100)).await;
    pool.execute("INSERT (n)").await.unwrap();
}

#[tokio::test]
async fn no_write_runs_twice_while_servers_die_under_load() {
    const CALLS: usize = 1500;
    let (ports, books) = ([Port::new(), Port::new(), Port::new()], Arc::default());
    let mut servers = ports.each_ref().map(|port| Some(keep_books(port, &books)));
    let options = ConnectOptions {
        graph: Some("movie".into()),
        pause: Duration::from_millis(20),
        ..cluster(&ports)
    };
    let pool = Pool::connect_with(options, PASSWORD, PoolOptions::default().max_sessions(6))
        .await
        .unwrap();
    let next = Arc::new(AtomicUsize::new(0));
    let mut callers = tokio::task::JoinSet::new();
    for _ in 0..12 {
        let (pool, next) = (pool.clone(), next.clone());
        callers.spawn(async move {
            let mut outcomes = Vec::new();
            while let number @ ..CALLS = next.fetch_add(1, Ordering::SeqCst) {
                outcomes.push((number, use_session(&pool, number).await));
            }
            outcomes
        });
    }
    for round in 1..CALLS / 150 {
        until(|| next.load(Ordering::SeqCst) >= round * 150).await;
        servers[(round + 2) % 3].get_or_insert_with(|| keep_books(&ports[(round + 2) % 3], &books));
        servers[round % 3] = None;
    }

    let outcomes: Vec<_> = callers.join_all().await.into_iter().flatten().collect();
    let writes = &books.lock().unwrap().writes;
    assert!(writes.values().all(|&runs| runs == 1));
    for (number, outcome) in outcomes.iter().filter(|(number, _)| number % 20 > 5) {
        let has_run = writes.contains_key(&format!("INSERT (n{number})"));
        match outcome {
            Ok(()) => assert!(has_run),
            Err(error) => assert!(error.is_in_doubt() || !has_run, "{error}"),
        }
    }
    let succeeded = outcomes
        .iter()
        .filter(|(_, outcome)| outcome.is_ok())
        .count();
    assert!(
        succeeded > CALLS * 8 / 10 && succeeded < CALLS,
        "{succeeded}"
    );
}
