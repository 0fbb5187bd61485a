//! JSON, the table and the graph payload show the values of the rows.

use std::collections::{HashMap, HashSet};

use nebula_client::{PathElement, Record, Rows, Subgraph, TextTable, Value};
use serde_json::Value as Json;

pub fn check_rows(rows: &Rows) {
    for value in rows.iter().flat_map(|row| row.values()) {
        match serde_json::from_str(&serde_json::to_string(value).unwrap()) {
            Ok(json) => check_json(&json, value),
            Err(error) => assert!(error.to_string().starts_with("recursion limit"), "{error}"),
        }
    }
    check_table(rows);
    check_payload(rows);
}

fn check_items<T>(json: &Json, items: &[T], check: impl Fn(&Json, &T)) {
    assert_eq!(json.as_array().unwrap().len(), items.len());
    items
        .iter()
        .enumerate()
        .for_each(|(index, item)| check(&json[index], item));
}

fn check_fields(json: &Json, record: &Record) {
    // Of two fields with one name, a JSON reader keeps the last.
    let fields: HashMap<_, _> = record.iter().collect();
    assert_eq!(json.as_object().unwrap().len(), fields.len());
    fields
        .iter()
        .for_each(|(name, value)| check_json(&json[name], value));
}

fn check_json(json: &Json, value: &Value) {
    match (value, json) {
        (Value::List(items) | Value::Set(items), _) => check_items(json, items, check_json),
        (Value::Vector(vector), _) => {
            check_items(json, vector, |json, &x| check_json(json, &x.into()))
        }
        (Value::Map(entries), _) => check_items(json, entries, |pair, (key, value)| {
            check_items(pair, &[key, value], |json, value| check_json(json, value))
        }),
        (Value::Record(record), _) => check_fields(json, record),
        (Value::Node(node), _) => {
            assert_eq!(json["id"], node.id.to_string());
            check_fields(&json["properties"], &node.properties);
        }
        (Value::Edge(edge), _) => {
            let ends = [edge.source, edge.target].map(|id| id.to_string());
            assert!(json["source"] == ends[0] && json["target"] == ends[1]);
            check_fields(&json["properties"], &edge.properties);
        }
        (Value::Path(path), _) => check_items(json, path, |json, step| match step.clone() {
            PathElement::Node(node) => check_json(json, &node.into()),
            PathElement::Edge(edge) => check_json(json, &edge.into()),
        }),
        (_, Json::String(text)) => assert_eq!(*text, value.to_string()),
        (Value::Float32(_) | Value::Float64(_), _) => {
            assert_eq!(json.as_f64(), value.to_string().parse().ok())
        }
        _ => {
            assert_eq!(json.to_string(), value.to_string());
            assert!(
                json.as_f64()
                    .is_none_or(|number| number.abs() < 2f64.powi(53)),
                "{json}"
            );
        }
    }
}

fn check_table(rows: &Rows) {
    let printed = rows.to_string();
    assert!(
        !printed.contains(|part: char| part.is_control() && part != '\n'),
        "{printed:?}"
    );

    let mut rest = printed.as_str();
    for text in rows
        .iter()
        .flat_map(|row| row.values())
        .map(Value::to_console_string)
    {
        if !text.contains(char::is_control) {
            rest = rest
                .split_once(&format!("| {text} "))
                .unwrap_or_else(|| panic!("{text:?} in {printed}"))
                .1;
        }
    }
    let rule = printed.lines().next().unwrap_or_default().len();
    let mut plain = printed.lines().filter(|line| line.is_ascii());
    assert!(
        rule > 1000 || plain.all(|line| line.len() == rule),
        "{printed}"
    );

    const LIMIT: usize = 600;
    let mut limited = TextTable::new(rows.columns()).cut_cells_at(40);
    let kept = rows
        .iter()
        .take_while(|&row| limited.push_within(row, LIMIT))
        .count();
    assert!(kept == 0 || limited.to_string().len() <= LIMIT, "{limited}");
}

fn check_payload(rows: &Rows) {
    let payload = Subgraph::new(rows).to_payload(&[]);
    let ids: HashSet<_> = payload.nodes.iter().map(|node| &node.id).collect();
    assert_eq!(ids.len(), payload.nodes.len());
    assert!(
        payload
            .edges
            .iter()
            .all(|edge| ids.contains(&edge.source) && ids.contains(&edge.target))
    );
}
