//! A check against a real server, which only a user can supply. It only reads.
//!
//! `NEBULA_HOST=... NEBULA_PASSWORD=... cargo test -p dsh-nebula-client --all-features -- --ignored live_`
//!
//! `NEBULA_PORT`, `NEBULA_USER`, `NEBULA_TLS` and `NEBULA_CA_FILE` are optional.

use nebula_client::{ConnectOptions, Date, Record, Session, TlsOptions, Value};

async fn one(session: &Session, statement: &str, parameter: Value) -> Value {
    let response = session.execute_with(statement, [("x", parameter)]).await;
    response
        .unwrap_or_else(|error| panic!("{statement}: {error}"))
        .rows()
        .unwrap()
        .into_values()
        .remove(0)
}

#[tokio::test]
#[ignore = "needs a NebulaGraph v5 server"]
async fn live_server_agrees() {
    let variable = |name| std::env::var(format!("NEBULA_{name}")).ok();
    let defaults = ConnectOptions::default();
    let options = ConnectOptions {
        host: variable("HOST").expect("set NEBULA_HOST"),
        port: variable("PORT").map_or(defaults.port, |port| port.parse().unwrap()),
        user: variable("USER").unwrap_or(defaults.user),
        tls: TlsOptions {
            mode: variable("TLS").map(|mode| serde_json::from_value(mode.into()).unwrap()),
            ca_file: variable("CA_FILE").map(Into::into),
            ..defaults.tls
        },
        ..defaults
    };
    let session = Session::connect(options, variable("PASSWORD").expect("set NEBULA_PASSWORD"))
        .await
        .unwrap();

    let parameters: [Value; 7] = [
        "a \"quoted\" \\ line\n林\u{1}".into(),
        i64::MIN.into(),
        0.1.into(),
        vec![Some(1), None].into(),
        [("a b", true)].into_iter().collect::<Record>().into(),
        Value::Vector([1.0, 0.5].into()),
        Date {
            year: 2024,
            month: 2,
            day: 29,
        }
        .into(),
    ];
    for parameter in parameters {
        assert_eq!(
            one(&session, "RETURN $x AS x", parameter.clone())
                .await
                .to_string(),
            parameter.to_string()
        );
    }

    // The official clients disagree on whether zoned values travel in UTC.
    session
        .execute("SESSION SET TIME ZONE \"Asia/Shanghai\"")
        .await
        .unwrap();
    let zoned = one(
        &session,
        "RETURN zoned_datetime($x, \"%Y-%m-%dT%H:%M:%S %z\") AS x",
        "2025-01-08T10:00:00 +0800".into(),
    )
    .await;
    assert_eq!(zoned.to_string(), "2025-01-08T10:00:00.000000+08:00");

    let flat = session
        .execute("FOR i IN range(1, 5000) RETURN i, CAST(i AS STRING) AS s")
        .await
        .unwrap()
        .rows()
        .unwrap();
    assert!(
        flat.len() == 5000
            && flat
                .iter()
                .all(|row| row.get::<i64>("i").to_string() == row.get::<&str>("s"))
    );

    for graph in session
        .graphs()
        .await
        .unwrap()
        .iter()
        .filter(|graph| !graph.name.starts_with('#'))
        .take(3)
    {
        let schema = session.schema(&graph.name).await.unwrap();
        assert!(
            schema
                .edges
                .iter()
                .all(|edge| schema.node_type(&edge.source).is_some())
        );
        let statement = format!(
            "USE {} MATCH p = ()-[]->() RETURN p LIMIT 100",
            nebula_client::gql::quote_name(&graph.name)
        );
        session.execute(&statement).await.unwrap().rows().unwrap();
    }
    session.close().await;
}
