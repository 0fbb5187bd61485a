//! A small invented graph named `movie`, and canned answers about it for a [`FakeServer`](super::FakeServer).

use super::{Answer, ResultBuilder, edge, element_type, node};
use crate::{Date, Edge, Node, PathElement, Value};

/// Three actors, whose key is `id`, and two movies, whose key is `title` and `year`.
pub fn nodes() -> [Node; 5] {
    let actor = element_type("movie", "Actor", &["Person"]);
    let movie = element_type("movie", "Movie", &["Movie"]);
    let actor = |id: u32, name: &str, year: Option<i32>| {
        let born = year.map(|year| Date {
            year,
            month: 3,
            day: 9,
        });
        node(
            &actor,
            1024,
            id,
            [
                ("id", i64::from(id).into()),
                ("name", name.into()),
                ("born", born.into()),
            ],
        )
    };
    let movie = |id, title: &str, year: i32| {
        node(
            &movie,
            1025,
            id,
            [("title", title.into()), ("year", year.into())],
        )
    };
    [
        actor(1, "Ada Quill", Some(1970)),
        actor(2, "林小满", None),
        actor(3, "Tomas Reed", Some(1988)),
        movie(1, "Low Tide", 2004),
        movie(2, "Up North", 2019),
    ]
}

/// Four `Act` edges, whose multiedge key is `role`, and an undirected `Knows` edge, which is `Unique`.
pub fn edges() -> [Edge; 5] {
    let act = element_type("movie", "Act", &["Act"]);
    let knows = element_type("movie", "Knows", &["Knows"]);
    let [ada, lin, tomas, tide, north] = &nodes();
    let act = |actor, movie, role: &str| edge(&act, actor, movie, [("role", role.into())]);
    let knows = Edge {
        directed: false,
        ..edge(&knows, ada, lin, [])
    };
    [
        act(ada, tide, "lead"),
        act(lin, tide, "pilot"),
        act(lin, north, "lead"),
        act(tomas, north, "cook"),
        knows,
    ]
}

fn paths() -> impl Iterator<Item = Value> {
    let end = |id| {
        nodes()
            .into_iter()
            .find(|node| node.id == id)
            .map(PathElement::Node)
    };
    let path = move |edge: Edge| {
        [
            end(edge.source),
            Some(PathElement::Edge(edge.clone())),
            end(edge.target),
        ]
    };
    edges()
        .into_iter()
        .map(move |edge| Value::Path(path(edge).into_iter().flatten().collect()))
}

/// The result of `SHOW GRAPHS`, for graphs that all have the type `movie_type`.
pub fn show_graphs(names: &[&str]) -> ResultBuilder {
    let same = [
        ("graph_type", "movie_type"),
        ("schema", "/default_schema"),
        ("owner", "root"),
        ("extra", ""),
    ];
    let named = ResultBuilder::new().column("name", names.iter().copied());
    same.into_iter().fold(named, |result, (column, value)| {
        result.column(column, names.iter().map(|_| value))
    })
}

fn describe() -> ResultBuilder {
    let keys: [Value; 4] = [
        vec!["id"].into(),
        vec!["title", "year"].into(),
        vec!["role"].into(),
        "Unique".into(),
    ];
    ResultBuilder::new()
        .column("entity_type", ["Node", "Node", "Edge", "Edge"])
        .column("type_name", ["Actor", "Movie", "Act", "Knows"])
        .column(
            "type_pattern",
            [
                "(Actor)",
                "(Movie)",
                "(Actor)-[Act]->(Movie)",
                "(Actor)~[Knows]~(Actor)",
            ],
        )
        .column(
            "labels",
            ["Person", "Movie", "Act", "Knows"].map(|label| vec![label]),
        )
        .column("primary_key/multiedge_key", keys)
        .column(
            "properties",
            [
                vec!["id", "name", "born"],
                vec!["title", "year"],
                vec!["role"],
                vec![],
            ],
        )
}

/// The result of describing a node or edge type. Each property is a name, a type and whether it may be null.
pub fn describe_type(properties: &[(&str, &str, bool)]) -> ResultBuilder {
    ResultBuilder::new()
        .column(
            "property_name",
            properties.iter().map(|property| property.0),
        )
        .column("data_type", properties.iter().map(|property| property.1))
        .column("nullable", properties.iter().map(|property| property.2))
        .column("default", properties.iter().map(|_| ""))
}

fn describe_properties(statement: &str) -> ResultBuilder {
    match statement.split('`').nth(1) {
        Some("Actor") => describe_type(&[
            ("id", "INT64", false),
            ("name", "STRING", false),
            ("born", "DATE", true),
        ]),
        Some("Movie") => describe_type(&[("title", "STRING", false), ("year", "INT32", false)]),
        Some("Act") => describe_type(&[("role", "STRING", false)]),
        Some("Knows") => describe_type(&[]),
        _ => ResultBuilder::failure("NC003", "Node type not found"),
    }
}

/// Answers by the look of a statement.
///
/// | Statement | Answer |
/// |---|---|
/// | `SHOW GRAPHS`, `DESC GRAPH TYPE ...`, `DESCRIBE NODE TYPE ...`, `DESCRIBE EDGE TYPE ...` | the catalog |
/// | `... RETURN n`, `... RETURN e`, `... RETURN p` | the nodes, the edges, or a path for each edge |
/// | `... RETURN 1` | 1 |
/// | `SESSION ...`, `START TRANSACTION`, `COMMIT`, `ROLLBACK` | success |
/// | `... INSERT ...` | one affected node |
/// | anything else | a syntax error |
pub fn answer(statement: &str) -> Answer {
    let result = ResultBuilder::new();
    let result = match statement {
        "SHOW GRAPHS" => show_graphs(&["movie"]),
        _ if statement.starts_with("DESC GRAPH TYPE") => describe(),
        _ if statement.starts_with("DESCRIBE ") => describe_properties(statement),
        "START TRANSACTION" | "START TRANSACTION READ ONLY" | "COMMIT" | "ROLLBACK" => result,
        _ if statement.starts_with("SESSION") => result,
        _ if statement.contains("INSERT") => result.affected(1, 0),
        _ if statement.ends_with("RETURN n") => result.column("n", nodes()),
        _ if statement.ends_with("RETURN e") => result.column("e", edges()),
        _ if statement.ends_with("RETURN p") => result.column("p", paths()),
        _ if statement.ends_with("RETURN 1") => result.const_column("1", 1, 1),
        _ => ResultBuilder::failure("42001", "syntax error"),
    };
    result.encode().into()
}
