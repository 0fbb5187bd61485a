use futures_util::TryStreamExt;
use nebula_client::testing::{Answer, ResultBuilder, movies};
use nebula_client::{Node, ScanOptions};

use crate::session::connect;

/// Partition 1 has two pages with an empty one between them, partition 2 has nothing, and partition 3 has one.
fn answer(statement: &str) -> Answer {
    let page = |actor: usize| ResultBuilder::new().column("node", [movies::nodes()[actor].clone()]);
    let result = match statement.split_once("], ").map(|(_, rest)| rest) {
        None if statement == "CALL show_partitions() RETURN partition_id" => {
            ResultBuilder::new().column("partition_id", 0..4)
        }
        None => return movies::answer(statement),
        Some(r#"1, "", 2) RETURN *"#) => page(0).cursor("a\"b"),
        Some(r#"1, "a\"b", 2) RETURN *"#) => ResultBuilder::new().cursor("c"),
        Some(r#"1, "c", 2) RETURN *"#) => page(1),
        Some(r#"2, "", 2) RETURN *"#) => ResultBuilder::new(),
        Some(r#"3, "", 2) RETURN *"#) => page(2),
        Some(_) => ResultBuilder::failure("NP102", "Invalid argument"),
    };
    result.encode().into()
}

#[tokio::test]
async fn it_reads_each_partition_a_page_at_a_time_and_outlives_its_session() {
    let (server, session) = connect(answer).await;
    let actors = ScanOptions::nodes("movie", "Actor").page_size(2);
    let mut pages = session.scan(actors.clone()).await.unwrap().into_rows();
    let mut found = Vec::new();
    while let Some(rows) = pages.try_next().await.unwrap() {
        found.extend(rows.iter().map(|row| row.get::<&Node>("node").clone()));
        if found.len() == 1 {
            let first = r#"CALL cursor_node_scan("movie", "Actor", ["id", "name", "born"], 1, "", 2) RETURN *"#;
            assert_eq!(server.statements().last().unwrap(), first);
            server.expire_sessions();
        }
    }
    assert_eq!(found, movies::nodes()[..3]);

    let batches: Vec<_> = session
        .scan(actors)
        .await
        .unwrap()
        .into_arrow()
        .try_collect()
        .await
        .unwrap();
    assert_eq!(
        batches.iter().map(|batch| batch.num_rows()).sum::<usize>(),
        3
    );
}

#[tokio::test]
async fn it_fails_where_the_server_does() {
    let (server, session) = connect(answer).await;
    let error = session
        .scan(ScanOptions::edges("movie", "Acts"))
        .await
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"there is no edge type "Acts"; the edge types are ["Act", "Knows"]"#
    );
    let mut scan = session
        .scan(ScanOptions::edges("movie", "Act").properties(["role"]))
        .await
        .unwrap();
    assert!(scan.next_page().await.unwrap_err().status().is_some());
    assert!(
        server
            .statements()
            .last()
            .unwrap()
            .starts_with(r#"CALL cursor_edge_scan("movie", "Act", ["role"], 1, "", 1024)"#)
    );
}
