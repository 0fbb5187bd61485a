//! The graph that comes with a result, from the server's bytes to the tool's reply.

use nebula_client::testing::{ResultBuilder, ServerOptions, edge, element_type, movies, node};
use nebula_client::{Edge, Node, Value};
use serde_json::{Value as Json, json};

use crate::{Site, connect};

/// The text and the payload for `result`, or for the movies' paths.
fn draw(result: Option<ResultBuilder>) -> (String, Json) {
    let gql = if result.is_some() {
        "RETURN given"
    } else {
        "RETURN p"
    };
    let bytes = result.unwrap_or_default().encode();
    let site = Site::new(
        ServerOptions::default(),
        "",
        move |statement| match statement {
            "RETURN given" => bytes.clone().into(),
            _ => movies::answer(statement),
        },
    );
    let mut client = site.serve();
    let arguments = json!({"connectionId": connect(&mut client), "gql": gql});
    let mut reply = client.call("nebula_execute", arguments);
    (reply.text, reply.structured["graphPayload"].take())
}

fn each<'a>(elements: &'a Json, key: &str) -> Vec<&'a Json> {
    elements
        .as_array()
        .unwrap()
        .iter()
        .map(|element| &element[key])
        .collect()
}

#[test]
fn labels_are_keys() {
    let payload = draw(None).1;
    assert_eq!(
        each(&payload["nodes"], "label"),
        ["1", "Low Tide:2004", "2", "Up North:2019", "3"]
    );
    assert_eq!(
        each(&payload["edges"], "label"),
        [
            "Act (role=lead)",
            "Act (role=pilot)",
            "Act (role=lead)",
            "Act (role=cook)",
            "Knows"
        ]
    );
    let first = json!({
        "id": "e0", "source": "movie/288230376151711745", "target": "movie/288511851128422401", "directed": true,
        "label": "Act (role=lead)", "type": "Act", "labels": ["Act"], "key": ["role"],
        "properties": [{"name": "role", "value": "lead"}], "moreProperties": 0,
    });
    assert_eq!(payload["edges"][0], first);
}

#[test]
fn a_schema_draws_as_cards_and_arcs() {
    let site = Site::movies("");
    let mut client = site.serve();
    let arguments = json!({"connectionId": connect(&mut client)});
    let payload = &client.call("nebula_schema", arguments).structured["graphPayload"];
    assert_eq!(each(&payload["nodes"], "label"), ["Actor", "Movie"]);
    assert_eq!(each(&payload["edges"], "label"), ["Act (role)", "Knows"]);
    assert_eq!(each(&payload["edges"], "target"), ["Movie", "Actor"]);
    assert_eq!(each(&payload["edges"], "directed"), [true, false]);
    assert_eq!(payload["nodes"][1]["key"], json!(["title", "year"]));
    assert_eq!(
        payload["nodes"][1]["properties"][1],
        json!({"name": "year", "value": "INT32"})
    );
}

#[test]
fn edges_alone_get_placeholder_ends_and_count_once() {
    let knows = movies::edges()[4].clone();
    let reversed = Edge {
        source: knows.target,
        target: knows.source,
        ..knows.clone()
    };
    let payload = draw(Some(
        ResultBuilder::new().column("e", [vec![knows.clone(), reversed], vec![knows]]),
    ))
    .1;
    assert_eq!(
        each(&payload["nodes"], "label"),
        ["288230376151711745", "288230376151711746"]
    );
    assert_eq!(each(&payload["nodes"], "placeholder"), [true, true]);
    assert_eq!(each(&payload["edges"], "label"), ["Knows"]);
}

#[test]
fn large_graphs_are_capped() {
    let (person, knows) = (
        element_type("g", "Person", &[]),
        element_type("g", "Knows", &[]),
    );
    let sizes = |node_count: usize, edge_count: usize| {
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
        let (text, payload) = draw(Some(
            ResultBuilder::new()
                .column("n", [nodes.clone()])
                .column("e", [edges.collect::<Vec<_>>()]),
        ));
        assert_eq!(
            (&payload["totalNodes"], &payload["totalEdges"]),
            (&json!(node_count), &json!(edge_count))
        );
        assert_eq!(
            payload["truncated"],
            text.ends_with("(a part of the result)")
        );
        let (ids, sources) = (
            each(&payload["nodes"], "id"),
            each(&payload["edges"], "source"),
        );
        assert!(sources.iter().all(|source| ids.contains(source)));
        (
            ids.len(),
            sources.len(),
            payload["lite"] == true,
            payload["truncated"] == true,
        )
    };
    assert_eq!(sizes(300, 600), (300, 600, false, false));
    assert_eq!(sizes(301, 0), (301, 0, true, false));
    assert_eq!(sizes(100, 601), (100, 601, true, false));
    assert_eq!(sizes(701, 3000), (700, 1400, true, true));

    let payload = draw(Some(ResultBuilder::new().const_column(
        "n",
        node(&person, 1, 1, []),
        10_001,
    )))
    .1;
    assert_eq!(
        (&payload["firstRows"], &payload["truncated"]),
        (&json!([10_000, 10_001]), &json!(true))
    );
}

#[test]
fn a_tooltip_is_cut_and_the_panel_has_every_value_while_there_is_room() {
    let person = element_type("g", "Person", &[]);
    let nodes = (0..700).map(|id| Node {
        properties: (0..12)
            .map(|number| {
                (
                    format!("p{number}"),
                    Value::from("长".repeat(80 + 10 * number)),
                )
            })
            .collect(),
        ..node(&person, 1, id, [])
    });
    let payload = draw(Some(ResultBuilder::new().column("n", nodes))).1;
    let (first, last) = (&payload["nodes"][0], &payload["nodes"][699]);
    let tooltip = each(&first["properties"], "value");
    assert_eq!((tooltip.len(), &first["moreProperties"]), (10, &json!(2)));
    assert_eq!(
        (tooltip[0], tooltip[1]),
        (&json!("长".repeat(80)), &json!("长".repeat(80) + "…"))
    );
    assert_eq!(first["wholeProperties"][11]["value"], "长".repeat(190));
    assert_eq!(
        (&last["shortened"], last.get("wholeProperties")),
        (&json!(true), None)
    );
}
