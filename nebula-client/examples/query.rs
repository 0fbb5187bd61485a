//! Lists the graphs of a server, then draws the first rows of one query.
//!
//! `NEBULA_PASSWORD=... cargo run --example query -- 'USE movie MATCH (n) RETURN n LIMIT $limit'`
//!
//! `NEBULA_HOST` and `NEBULA_PORT` name a server other than `127.0.0.1:9669`.
#![allow(clippy::print_stdout)]

use nebula_client::{ConnectOptions, Session};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let statement = std::env::args()
        .nth(1)
        .unwrap_or("RETURN $limit AS answer".into());
    let defaults = ConnectOptions::default();
    let options = ConnectOptions {
        host: std::env::var("NEBULA_HOST").unwrap_or(defaults.host),
        port: std::env::var("NEBULA_PORT").map_or(Ok(defaults.port), |port| port.parse())?,
        ..defaults
    };
    let session = Session::connect(options, std::env::var("NEBULA_PASSWORD")?).await?;

    for graph in session.graphs().await? {
        println!("{} has the type {}", graph.name, graph.graph_type);
    }
    let response = session
        .execute_with(&statement, [("limit", 5.into())])
        .await?;
    print!("{}", response.rows()?);

    session.close().await;
    Ok(())
}
