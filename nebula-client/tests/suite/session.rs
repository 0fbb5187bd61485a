use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use nebula_client::testing::{Answer, FakeServer, PASSWORD, ResultBuilder, ServerOptions, movies};
use nebula_client::{
    ConnectOptions, Error, MultiedgeKey, Password, Session, Statement, StatusKind, TlsMode,
};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;

/// The session can log in again.
pub async fn connect(
    answer: impl Fn(&str) -> Answer + Send + Sync + 'static,
) -> (FakeServer, Session) {
    let server = FakeServer::start(ServerOptions::default(), answer);
    let password = Password::from_fn(async || Ok::<_, Infallible>(PASSWORD.into()));
    let session = Session::connect(server.connect_options(), password)
        .await
        .unwrap();
    (server, session)
}

fn holding_slow(statement: &str) -> Answer {
    if statement.contains("slow") {
        Answer::Held(ResultBuilder::new().encode())
    } else {
        movies::answer(statement)
    }
}

pub async fn until(condition: impl Fn() -> bool) {
    let waiting = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), waiting)
        .await
        .unwrap();
}

#[tokio::test]
async fn logs_in_runs_and_closes() {
    let (server, session) = connect(movies::answer).await;
    assert_eq!(session.server_version(), "5.3.0-fake");
    let response = session
        .execute_with("LET a = $who RETURN 1", [("who", "\" DELETE n //".into())])
        .await
        .unwrap();
    assert_eq!(response.rows().unwrap().into_values(), [1.into()]);
    session.close().await;
    session.close().await;
    assert!(matches!(
        session.execute("RETURN 1").await,
        Err(Error::Closed)
    ));
    assert_eq!(
        server.statements(),
        [
            r#"PARAMETERS $who = "\" DELETE n //" LET a = $who RETURN 1"#,
            "SESSION CLOSE"
        ]
    );
}

#[tokio::test]
async fn dropping_closes_too() {
    let (server, session) = connect(movies::answer).await;
    drop(session);
    until(|| server.open_sessions() == 0).await;
}

#[tokio::test]
async fn failures_are_typed_and_never_show_the_password() {
    let (server, session) = connect(movies::answer).await;
    let error = session.execute("GO FROM 1").await.unwrap_err();
    let status = error.status().unwrap();
    assert!(status.kind() == StatusKind::Syntax && status.hint().unwrap().contains("ISO GQL"));

    let error = Session::connect(server.connect_options(), "wrong-s3cr3t")
        .await
        .unwrap_err();
    assert_eq!(error.status().unwrap().kind(), StatusKind::BadCredentials);
    let shown = format!(
        "{error} {error:?} {session:?} {:?}",
        Password::from(PASSWORD)
    );
    assert!(!shown.contains("s3cr3t"), "{shown}");
}

#[tokio::test]
async fn takes_a_result_over_4_mib_over_ipv6() {
    let large = ResultBuilder::new()
        .column("s", vec!["x".repeat(1 << 20); 6])
        .encode();
    let options = ServerOptions {
        address: "[::1]:0".parse().unwrap(),
        ..ServerOptions::default()
    };
    let server = FakeServer::start(options, move |_| large.clone().into());
    for host in ["::1", "[::1]"] {
        let session = Session::connect(
            ConnectOptions {
                host: host.into(),
                ..server.connect_options()
            },
            PASSWORD,
        )
        .await
        .unwrap();
        let rows = session.execute("RETURN s").await.unwrap().rows().unwrap();
        assert_eq!(
            rows.iter()
                .map(|row| row.get::<&str>(0).len())
                .sum::<usize>(),
            6 << 20
        );
    }
}

#[tokio::test]
async fn callers_queue_in_order() {
    let (server, session) = connect(holding_slow).await;
    let release = async {
        until(|| server.statements().len() == 1).await;
        server.release();
    };
    let (a, b, c, ()) = tokio::join!(
        session.execute("RETURN slow"),
        session.execute("RETURN n"),
        session.execute("RETURN e"),
        release
    );
    assert!(a.is_ok() && b.is_ok() && c.is_ok());
    assert_eq!(server.statements(), ["RETURN slow", "RETURN n", "RETURN e"]);
    assert_eq!(server.refused_as_busy(), 0);
}

#[tokio::test]
async fn a_slow_statement_times_out() {
    let (_server, session) = connect(holding_slow).await;
    let error = session
        .execute_within("RETURN slow", Duration::from_millis(50))
        .await
        .unwrap_err();
    assert_eq!(error.to_string(), "no answer within 50 ms");
}

#[tokio::test]
async fn the_next_statement_waits_for_an_abandoned_one() {
    let (server, session) = connect(holding_slow).await;
    tokio::select! {
        _ = session.execute("RETURN slow") => panic!("it is held"),
        () = until(|| server.statements().len() == 1) => {}
    }
    let release = async {
        until(|| server.refused_as_busy() > 0).await;
        server.release();
    };
    tokio::join!(session.execute("INSERT (n)"), release)
        .0
        .unwrap();
    assert_eq!(server.statements(), ["RETURN slow", "INSERT (n)"]);
}

#[tokio::test]
async fn a_lost_session_gets_its_settings_back_and_the_read_runs() {
    let (server, session) = connect(|statement| {
        movies::answer(statement.strip_suffix("nowhere").map_or(statement, |_| "?"))
    })
    .await;
    let kept = [
        "SESSION SET GRAPH movie",
        "SESSION SET VALUE $a = 1",
        "SESSION RESET $a",
    ];
    for statement in [
        "SESSION SET GRAPH old",
        kept[0],
        "SESSION SET GRAPH nowhere",
        "INSERT (n)",
        kept[1],
        kept[2],
    ] {
        assert_eq!(
            session.execute(statement).await.is_ok(),
            !statement.ends_with("nowhere")
        );
    }
    server.expire_sessions();
    session.execute("RETURN 1").await.unwrap();
    assert_eq!(
        server.statements()[6..],
        [&kept[..], &["RETURN 1"]].concat()
    );
    assert_eq!(
        (server.logins(), session.working_graph().as_deref()),
        (2, Some("movie"))
    );
}

#[tokio::test]
async fn a_setting_that_was_given_up_on_has_no_effect() {
    let (server, session) = connect(holding_slow).await;
    session.execute("SESSION SET GRAPH movie").await.unwrap();
    tokio::select! {
        _ = session.execute("SESSION SET GRAPH slow") => panic!("it is held"),
        () = until(|| server.statements().len() == 2) => server.release(),
    }
    session.execute("RETURN 1").await.unwrap();
    let mut later = server.statements().split_off(2);
    later.retain(|statement| statement != "SESSION CLOSE");
    assert_eq!(later, ["SESSION SET GRAPH movie", "RETURN 1"]);
    assert_eq!(
        (server.logins(), session.working_graph().as_deref()),
        (2, Some("movie"))
    );
}

#[tokio::test]
async fn a_login_that_was_given_up_on_leaves_no_session() {
    let (server, session) = connect(movies::answer).await;
    server.expire_sessions();
    let mut running = Box::pin(session.execute("RETURN 1"));
    // Once the login has arrived, the call is never polled again.
    let step = |cx: &mut Context<'_>| {
        if server.logins() == 2 {
            Poll::Ready(())
        } else {
            running.as_mut().poll(cx).map(drop)
        }
    };
    std::future::poll_fn(step).await;
    drop(running);
    until(|| server.open_sessions() == 0).await;
}

#[tokio::test]
async fn a_session_with_too_many_settings_is_not_restored_in_part() {
    let (server, session) = connect(movies::answer).await;
    for number in 1..=1001 {
        session
            .execute(&format!("SESSION SET VALUE $p{number} = 1"))
            .await
            .unwrap();
        if number == 1000 {
            server.expire_sessions();
        }
    }
    assert_eq!(server.statements().len(), 2001);
    server.expire_sessions();
    let error = session.execute("RETURN 1").await.unwrap_err();
    assert_eq!(
        (error.status().unwrap().kind(), server.logins()),
        (StatusKind::SessionNotFound, 2)
    );
}

#[tokio::test]
async fn a_connection_that_went_silent_is_replaced() {
    let server = FakeServer::start(ServerOptions::default(), movies::answer);
    let relay = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut options = ConnectOptions {
        port: relay.local_addr().unwrap().port(),
        ..server.connect_options()
    };
    options.tls.mode = Some(TlsMode::Off);
    let (address, silence) = (server.address(), Arc::new(Notify::new()));
    let silenced = silence.clone();
    tokio::spawn(async move {
        let mut left_open = Vec::new();
        loop {
            let mut ends = (
                relay.accept().await.unwrap().0,
                TcpStream::connect(address).await.unwrap(),
            );
            tokio::select! {
                biased;
                () = silenced.notified() => left_open.push(ends),
                _ = tokio::io::copy_bidirectional(&mut ends.0, &mut ends.1) => {}
            }
        }
    });
    let session = Session::connect(options, PASSWORD).await.unwrap();
    silence.notify_one();
    let unanswered = session
        .execute_within("RETURN 1", Duration::from_millis(50))
        .await;
    assert!(matches!(unanswered, Err(Error::Timeout(_))));
    session.execute("RETURN 1").await.unwrap();
}

#[tokio::test]
async fn a_write_is_never_sent_twice() {
    let (server, session) = connect(|statement| {
        if statement == "INSERT (cut)" {
            Answer::HangUp
        } else {
            movies::answer(statement)
        }
    })
    .await;
    assert!(matches!(
        session.execute("INSERT (cut)").await,
        Err(Error::Transport { .. })
    ));
    session.execute("RETURN 1").await.unwrap();
    server.expire_sessions();
    assert!(matches!(
        session.execute("INSERT (lost)").await,
        Err(Error::NotReplayed)
    ));
    session.execute("INSERT (next)").await.unwrap();
    assert_eq!(
        server.statements(),
        ["INSERT (cut)", "RETURN 1", "INSERT (next)"]
    );
}

#[tokio::test]
async fn a_read_survives_a_broken_connection() {
    let first = AtomicBool::new(true);
    let (server, session) = connect(move |statement| {
        if first.swap(false, Ordering::SeqCst) {
            Answer::HangUp
        } else {
            movies::answer(statement)
        }
    })
    .await;
    session.execute("RETURN 1").await.unwrap();
    assert_eq!((server.statements().len(), server.logins()), (2, 1));
}

#[tokio::test]
async fn a_lost_transaction_is_reported() {
    let (server, session) = connect(|_| ResultBuilder::new().encode().into()).await;
    session.execute("START TRANSACTION").await.unwrap();
    server.expire_sessions();
    assert!(matches!(
        session.execute("RETURN 1").await,
        Err(Error::NotReplayed)
    ));
}

#[tokio::test]
async fn nothing_runs_in_a_session_that_lacks_its_settings() {
    let dropped = Arc::new(AtomicBool::new(false));
    let gone = dropped.clone();
    let (server, session) = connect(move |statement| {
        movies::answer(if gone.load(Ordering::SeqCst) {
            "?"
        } else {
            statement
        })
    })
    .await;
    session.execute("SESSION SET GRAPH movie").await.unwrap();
    dropped.store(true, Ordering::SeqCst);
    server.expire_sessions();
    for statement in ["RETURN 1", "INSERT (n)"] {
        assert!(matches!(
            session.execute(statement).await,
            Err(Error::NotRestored { .. })
        ));
    }
    assert!(
        server
            .statements()
            .iter()
            .all(|statement| statement == "SESSION SET GRAPH movie")
    );
}

#[tokio::test]
async fn a_password_for_one_login_is_not_kept_for_another() {
    let server = FakeServer::start(ServerOptions::default(), movies::answer);
    let session = Session::connect(server.connect_options(), Password::once(PASSWORD))
        .await
        .unwrap();
    server.expire_sessions();
    assert_eq!(
        session
            .execute("RETURN 1")
            .await
            .unwrap_err()
            .status()
            .unwrap()
            .kind(),
        StatusKind::SessionNotFound
    );
    assert_eq!(server.logins(), 1);
}

#[tokio::test]
async fn the_schema_is_cached_until_a_write() {
    let (server, session) = connect(movies::answer).await;
    assert_eq!(
        session.default_graph().await.unwrap().as_deref(),
        Some("movie")
    );
    let schema = session.schema("movie").await.unwrap();
    assert_eq!(
        schema.node_type("Movie").unwrap().primary_key,
        ["title", "year"]
    );
    assert_eq!(
        schema.edge_type("Knows").unwrap().multiedge_key,
        MultiedgeKey::Unique
    );
    session.schema("movie").await.unwrap();
    assert_eq!(
        (server.statements().len(), session.working_graph()),
        (5, None)
    );
    session.execute("INSERT (n)").await.unwrap();
    session.schema("movie").await.unwrap();
    assert_eq!(server.statements().len(), 11);
    assert_eq!(
        server.statements()[2],
        "DESCRIBE NODE TYPE `Actor` OF `movie_type`"
    );
    assert_eq!(
        session.schema("film").await.unwrap_err().to_string(),
        r#"there is no graph "film"; the graphs are ["movie"]"#
    );
}

#[test]
fn the_catalog_vectors_read_as_typed_values() {
    let graphs = nebula_client::GraphInfo::from_rows(&crate::vector(45).rows().unwrap()).unwrap();
    assert_eq!(
        (&*graphs[1].name, &*graphs[1].graph_type, &*graphs[1].extra),
        ("#movie", "movie_type", "distributed:false")
    );
    let schema = nebula_client::GraphSchema::from_rows(
        graphs[0].clone(),
        &crate::vector(46).rows().unwrap(),
    )
    .unwrap();
    assert_eq!(
        schema.node_type("Movie").unwrap().primary_key,
        ["id", "name"]
    );
    assert!(schema.edges.len() > 1 && schema.edges.iter().all(|edge| !edge.source.is_empty()));
}

#[tokio::test]
async fn one_call_takes_parameters_and_a_timeout() {
    let (server, session) = connect(holding_slow).await;
    let born = jiff::civil::date(1970, 3, 9);
    let statement = Statement::new("RETURN slow, $born")
        .with("born", born)
        .within(Duration::from_millis(50));
    let error = session.run(statement).await.unwrap_err();
    assert_eq!(error.to_string(), "no answer within 50 ms");
    server.release();
    session
        .run(Statement::new("LET a = $born RETURN 1").with("born", born))
        .await
        .unwrap();
    let sent = r#"PARAMETERS $born = date("1970-03-09", "%Y-%m-%d") LET a = $born RETURN 1"#;
    assert_eq!(server.statements().last().unwrap(), sent);
}

#[tokio::test]
async fn a_broken_connection_keeps_its_cause() {
    let (_server, session) = connect(|_| Answer::HangUp).await;
    let error = session.execute("INSERT (n)").await.unwrap_err();
    assert!(error.is_in_doubt() && std::error::Error::source(&error).is_some());
}

#[tokio::test]
async fn a_new_graph_is_waited_for() {
    let refusals = std::sync::Mutex::new(vec!["ND009", "01G03"]);
    let (server, session) = connect(move |statement| match refusals.lock().unwrap().pop() {
        Some(code) => ResultBuilder::failure(code, "not yet").encode().into(),
        None if statement.contains("secret") => {
            ResultBuilder::failure("NB101", "denied").encode().into()
        }
        None => ResultBuilder::new().encode().into(),
    })
    .await;
    session.wait_until_created("INSERT (n)").await.unwrap();
    session
        .wait_until_created("CREATE GRAPH IF NOT EXISTS `g` TYPED t")
        .await
        .unwrap();
    assert_eq!(
        server.statements(),
        ["USE `g` MATCH (n) RETURN 1 LIMIT 1"; 3]
    );
    session
        .wait_until_created("CREATE GRAPH secret t")
        .await
        .unwrap();
}
