//! Runs one statement many times over a pool, from eight tasks, and counts the rows.
//!
//! `NEBULA_PASSWORD=... cargo run --example pool -- nebula://root@a:9669,b:9669/movie 'RETURN 1' 1000`
#![allow(clippy::print_stdout)]

use nebula_client::{Error, Pool};
use tokio::task::JoinSet;

const TASKS: usize = 8;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [url, statement, times] = &arguments[..] else {
        return Err("give a URL, a statement and a count".into());
    };
    let times: usize = times.parse()?;
    let pool = Pool::connect(url.as_str(), std::env::var("NEBULA_PASSWORD")?).await?;

    let mut tasks = JoinSet::new();
    for first in 0..TASKS {
        let pool = pool.clone();
        let statement = statement.clone();
        tasks.spawn(async move {
            let mut rows = 0;
            for _ in (first..times).step_by(TASKS) {
                rows += pool.execute(&statement).await?.rows()?.len();
            }
            Ok::<_, Error>(rows)
        });
    }
    let rows: Result<usize, Error> = tasks.join_all().await.into_iter().sum();
    pool.close().await;
    println!("{} rows", rows?);
    Ok(())
}
