//! Graph payloads.

use nebula_client::testing::{ResultBuilder, edge, element_type, movies, node};
use nebula_client::{GraphPayload, Node, Subgraph, Value};
use serde_json::json;

use crate::session::connect;
use crate::table;

fn labels(payload: &GraphPayload) -> (Vec<&str>, Vec<&str>) {
    (
        payload.nodes.iter().map(|node| &*node.label).collect(),
        payload.edges.iter().map(|edge| &*edge.label).collect(),
    )
}

fn without_schema(result: ResultBuilder) -> GraphPayload {
    Subgraph::new(&table(&result).rows().unwrap()).to_payload(&[])
}

#[tokio::test]
async fn labels_are_keys_and_the_schema_is_fetched_once() {
    let (server, session) = connect(movies::answer).await;
    let rows = session
        .execute("MATCH p = ()-[]-() RETURN p")
        .await
        .unwrap()
        .rows()
        .unwrap();
    let payload = session.graph_payload(&rows).await.unwrap();
    let nodes = vec!["1", "Low Tide:2004", "2", "Up North:2019", "3"];
    assert_eq!(
        labels(&payload),
        (
            nodes,
            vec![
                "Act (role=lead)",
                "Act (role=pilot)",
                "Act (role=lead)",
                "Act (role=cook)",
                "Knows"
            ]
        )
    );
    assert_eq!(
        json!(payload.edges[0]),
        json!({
            "id": "e0", "source": "movie/288230376151711745", "target": "movie/288511851128422401", "directed": true,
            "label": "Act (role=lead)", "type": "Act", "labels": ["Act"], "key": ["role"],
            "properties": [{"name": "role", "value": "lead"}], "moreProperties": 0,
        })
    );
    assert_eq!(session.graph_payload(&rows).await, Some(payload));
    assert_eq!(
        server.statements()[1..],
        ["SHOW GRAPHS", "DESC GRAPH TYPE `movie_type`"]
    );

    let scalars = session.execute("RETURN 1").await.unwrap().rows().unwrap();
    assert_eq!(session.graph_payload(&scalars).await, None);
}

#[tokio::test]
async fn a_schema_draws_as_cards_and_arcs() {
    let (_server, session) = connect(movies::answer).await;
    let payload = session.schema("movie").await.unwrap().to_payload();
    assert_eq!(
        labels(&payload),
        (vec!["Actor", "Movie"], vec!["Act (role)", "Knows"])
    );
    assert_eq!(payload.nodes[1].details.key, ["title", "year"]);
    let arcs: Vec<_> = payload
        .edges
        .iter()
        .map(|edge| (&*edge.source, &*edge.target, edge.directed))
        .collect();
    assert_eq!(arcs, [("Actor", "Movie", true), ("Actor", "Actor", false)]);
}

#[test]
fn edges_alone_get_placeholder_ends_and_count_once() {
    let knows = movies::edges()[4].clone();
    let reversed = nebula_client::Edge {
        source: knows.target,
        target: knows.source,
        ..knows.clone()
    };
    let payload = without_schema(
        ResultBuilder::new().column("e", [vec![knows.clone(), reversed], vec![knows]]),
    );
    assert_eq!(
        labels(&payload),
        (
            vec!["288230376151711745", "288230376151711746"],
            vec!["Knows"]
        )
    );
    assert!(payload.nodes.iter().all(|node| node.placeholder));
}

#[test]
fn large_graphs_are_capped_and_long_tooltips_cut() {
    let (person, knows) = (
        element_type("g", "Person", &[]),
        element_type("g", "Knows", &[]),
    );
    let draw = |node_count: usize, edge_count: usize| {
        let nodes: Vec<_> = (0..node_count)
            .map(|number| node(&person, 1, number as u32, []))
            .collect();
        let edges = (0..edge_count).map(|number| {
            edge(
                &knows,
                &nodes[number % node_count],
                &nodes[number / node_count],
                [],
            )
        });
        let payload = without_schema(
            ResultBuilder::new()
                .column("n", [nodes.clone()])
                .column("e", [edges.collect::<Vec<_>>()]),
        );
        assert_eq!(
            (payload.total_nodes, payload.total_edges),
            (node_count, edge_count)
        );
        assert!(
            payload
                .edges
                .iter()
                .all(|edge| payload.nodes.iter().any(|node| node.id == edge.source))
        );
        (
            payload.nodes.len(),
            payload.edges.len(),
            payload.lite,
            payload.truncated,
        )
    };
    assert_eq!(draw(300, 600), (300, 600, false, false));
    assert_eq!(draw(301, 0), (301, 0, true, false));
    assert_eq!(draw(100, 601), (100, 601, true, false));
    assert_eq!(draw(701, 3000), (700, 1400, true, true));

    let properties = (0..12)
        .map(|number| (format!("p{number}"), Value::from("长".repeat(80 + number))))
        .collect();
    let payload = without_schema(ResultBuilder::new().column(
        "n",
        [Node {
            properties,
            ..node(&person, 1, 1, [])
        }],
    ));
    let details = &payload.nodes[0].details;
    assert_eq!((details.properties.len(), details.more_properties), (10, 2));
    assert_eq!(details.properties[0].value, Some("长".repeat(80)));
    assert_eq!(details.properties[1].value, Some("长".repeat(80) + "…"));
}
