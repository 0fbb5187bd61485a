//! JSON, CSV, the table and the subgraph show the values of the rows.

use std::collections::{HashMap, HashSet};

use nebula_client::render::{Format, Printer};
use nebula_client::{PathElement, Record, Response, Rows, Subgraph, Table, TextTable, Value};
use serde_json::Value as Json;

pub fn check_rows(rows: &Rows) {
    for value in rows.iter().flat_map(|row| row.values()) {
        match serde_json::from_str(&serde_json::to_string(value).unwrap()) {
            Ok(json) => check_json(&json, value),
            Err(error) => assert!(error.to_string().starts_with("recursion limit"), "{error}"),
        }
    }
    check_table(rows);
    check_subgraph(rows);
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

fn check_subgraph(rows: &Rows) {
    let subgraph = Subgraph::new(rows);
    let nodes = subgraph.nodes();
    let ids: HashSet<_> = nodes.iter().map(|node| (node.graph, node.id)).collect();
    assert_eq!(ids.len(), nodes.len());
    for (edge, ends) in subgraph.edges() {
        let ids = ends.map(|end| nodes[end].id);
        assert!(
            ids == [edge.source, edge.target]
                || !edge.directed && ids == [edge.target, edge.source]
        );
    }
}

/// The printer reads the received bytes, and must write what the owned rows give.
pub fn check_printer(table: &Table, rows: &Rows) {
    // Only a status of success.
    let mut response = Response::decode(&b"\n\x07\n\x0500000"[..]).unwrap();
    response
        .table
        .insert(table.clone())
        .set_output_budget(usize::MAX);
    let print = |format| {
        let mut bytes = Vec::new();
        Printer::new(format).print(&response, &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    };
    let lines: String = rows
        .iter()
        .map(|row| serde_json::to_string(&row).unwrap() + "\n")
        .collect();
    assert_eq!(print(Format::JsonLines), lines);
    assert!(print(Format::Json).ends_with(&format!(
        "\"rows\":{}}}\n",
        serde_json::to_string(rows).unwrap()
    )));
    assert_eq!(print(Format::Table), rows.to_string());

    // A line before the header keeps the reader from taking a name's first character for a byte order mark.
    let csv = format!("-\n{}", print(Format::Csv));
    let mut reader = csv::ReaderBuilder::new()
        .flexible(true)
        .from_reader(csv.as_bytes());
    let records: Vec<_> = reader.records().skip(1).map(Result::unwrap).collect();
    assert_eq!(records.len(), rows.len());
    for (record, row) in records.iter().zip(rows) {
        assert_eq!(record.len(), row.values().len());
        for (cell, value) in record.iter().zip(row.values()) {
            let json = serde_json::to_string(value).unwrap();
            let text = if value.is_null() {
                String::new()
            } else {
                serde_json::from_str(&json).unwrap_or(json)
            };
            assert!(
                cell == text || cell.strip_prefix('\'') == Some(&text),
                "{cell:?} is not {text:?}"
            );
            let is_number = !matches!(value, Value::String(_))
                && cell.starts_with('-')
                && cell[1..].starts_with(|first: char| first.is_ascii_digit());
            assert!(
                is_number || !cell.starts_with(['=', '+', '-', '@', '\t', '\r']),
                "{cell:?}"
            );
        }
    }
}
