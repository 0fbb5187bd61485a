//! Conformance vectors: pairs of a serialized response and the JSON that it must decode to.
//!
//! `NEBULA_VECTORS` names another folder of such pairs.

use std::path::{Path, PathBuf};

use nebula_client::{
    Date, DateTime, Edge, Interval, Node, PathElement, Plan, Point, Record, Response, Shape, Time,
    Value,
};
use serde_json::{Value as Json, json};

/// Floats are compared by their bits, with all NaNs equal.
fn float(number: f64) -> Json {
    format!("{number:?}").into()
}

/// Respells the floats of an expected value as [`float`] does.
fn normalize(expected: &Json) -> Json {
    fn floats(json: &Json, narrow: bool) -> Json {
        match json {
            Json::String(text) if narrow => float(text.parse::<f32>().unwrap().into()),
            Json::String(text) => float(text.parse().unwrap()),
            _ => json
                .as_array()
                .unwrap()
                .iter()
                .map(|item| floats(item, narrow))
                .collect(),
        }
    }
    let fields = |json: &Json| -> Json {
        json.as_object()
            .unwrap()
            .iter()
            .map(|(name, value)| (name, normalize(value)))
            .collect()
    };
    match expected {
        Json::Array(items) => items.iter().map(normalize).collect(),
        Json::Object(tagged) => {
            let (tag, body) = tagged.iter().next().unwrap();
            let body = match tag.as_str() {
                "float32" | "vector" => floats(body, true),
                "float64" | "point" | "linestring" | "polygon" => floats(body, false),
                "record" => fields(body),
                "node" | "edge" => {
                    let mut element = body.clone();
                    element["properties"] = fields(&body["properties"]);
                    element
                }
                _ => normalize(body),
            };
            json!({tag: body})
        }
        _ => expected.clone(),
    }
}

fn date(date: Date) -> Vec<i64> {
    vec![date.year.into(), date.month.into(), date.day.into()]
}

fn time(time: Time) -> Vec<i64> {
    vec![
        time.hour.into(),
        time.minute.into(),
        time.second.into(),
        time.microsecond.into(),
    ]
}

fn datetime(datetime: DateTime) -> Vec<i64> {
    [date(datetime.date), time(datetime.time)].concat()
}

fn fields(record: &Record) -> Json {
    record
        .iter()
        .map(|(name, value)| (name, tagged(value)))
        .collect()
}

fn node(node: &Node) -> Json {
    let kind = &node.element_type;
    json!({"node": {
        "id": node.id.to_string(), "graph": &*kind.graph, "type": kind.name, "labels": kind.labels,
        "properties": fields(&node.properties),
    }})
}

fn edge(edge: &Edge) -> Json {
    let kind = &edge.element_type;
    json!({"edge": {
        "src": edge.source.to_string(), "dst": edge.target.to_string(), "rank": edge.rank.to_string(),
        "directed": edge.directed, "graph": &*kind.graph, "type": kind.name, "labels": kind.labels,
        "properties": fields(&edge.properties),
    }})
}

fn tagged(value: &Value) -> Json {
    let all = |items: &[Value]| items.iter().map(tagged).collect::<Json>();
    let point = |point: &Point| json!([float(point.longitude), float(point.latitude)]);
    let points = |points: &Vec<Point>| points.iter().map(point).collect::<Json>();
    match value {
        Value::Null => Json::Null,
        Value::Bool(flag) => json!({"bool": flag}),
        Value::Int8(number) => json!({"int8": number}),
        Value::Int16(number) => json!({"int16": number}),
        Value::Int32(number) => json!({"int32": number}),
        Value::Int64(number) => json!({"int64": number.to_string()}),
        Value::UInt8(number) => json!({"uint8": number}),
        Value::UInt16(number) => json!({"uint16": number}),
        Value::UInt32(number) => json!({"uint32": number}),
        Value::UInt64(number) => json!({"uint64": number.to_string()}),
        Value::Float32(number) => json!({"float32": float((*number).into())}),
        Value::Float64(number) => json!({"float64": float(*number)}),
        Value::String(text) => json!({"string": text.as_str()}),
        Value::Bytes(bytes) => json!({"string": String::from_utf8_lossy(bytes)}),
        Value::Decimal(text) => json!({"decimal": text}),
        Value::Date(day) => json!({"date": date(*day)}),
        Value::LocalTime(clock) => json!({"local_time": time(*clock)}),
        Value::LocalDateTime(moment) => json!({"local_datetime": datetime(*moment)}),
        Value::ZonedTime(zoned) => {
            json!({"zoned_time": ([time(zoned.time), vec![zoned.offset_minutes.into()]].concat())})
        }
        Value::ZonedDateTime(zoned) => {
            json!({"zoned_datetime": ([datetime(zoned.datetime), vec![zoned.offset_minutes.into()]].concat())})
        }
        Value::Duration(Interval::Months(months)) => json!({"duration_months": months.to_string()}),
        Value::Duration(Interval::Microseconds(micros)) => {
            json!({"duration_micros": micros.to_string()})
        }
        Value::List(items) => json!({"list": all(items)}),
        Value::Set(items) => json!({"set": all(items)}),
        Value::Map(entries) => {
            json!({"map": entries.iter().map(|(key, value)| json!([tagged(key), tagged(value)])).collect::<Json>()})
        }
        Value::Record(record) => json!({"record": fields(record)}),
        Value::Node(inner) => node(inner),
        Value::Edge(inner) => edge(inner),
        Value::Path(path) => {
            let elements = path.iter().map(|element| match element {
                PathElement::Node(inner) => node(inner),
                PathElement::Edge(inner) => edge(inner),
            });
            json!({"path": elements.collect::<Json>()})
        }
        Value::Vector(vector) => {
            json!({"vector": vector.iter().map(|&number| float(number.into())).collect::<Json>()})
        }
        Value::Geography(geography) => match &geography.shape {
            Shape::Point(only) => json!({"point": point(only)}),
            Shape::LineString(line) => json!({"linestring": points(line)}),
            Shape::Polygon(rings) => json!({"polygon": rings.iter().map(points).collect::<Json>()}),
        },
    }
}

fn plan(operator: &Plan) -> Json {
    json!({
        "id": operator.id, "name": operator.name, "details": operator.details, "rows": operator.rows,
        "time_ms": operator.time_ms, "children": operator.children.iter().map(plan).collect::<Json>(),
    })
}

fn check(path: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let same = |what: &str, actual: Json, expected: &Json| match actual == *expected {
        true => Ok(()),
        false => Err(format!(
            "{what} is {:.500}, not {:.500}",
            actual.to_string(),
            expected.to_string()
        )),
    };
    let expected: Json = serde_json::from_slice(&std::fs::read(path.with_extension("json"))?)?;
    let response = Response::decode(std::fs::read(path)?)?;
    same("the status", json!(response.status), &expected["status"])?;
    same("the cursor", json!(response.cursor), &expected["cursor"])?;
    same(
        "has_table",
        json!(response.table.is_some()),
        &expected["has_table"],
    )?;
    let summary = &response.summary;
    let actual = json!({
        "total_server_time_us": summary.server_time.as_micros(), "affected_nodes": summary.affected_nodes,
        "affected_edges": summary.affected_edges, "num_warnings": summary.warnings,
        "explain_type": summary.explain_type.map_or(json!(""), |kind| json!(kind)),
        "plan": summary.plan.as_ref().map(plan),
    });
    for (key, value) in expected["summary"].as_object().into_iter().flatten() {
        same(key, actual[key].clone(), value)?;
    }

    let rows = response.rows()?;
    let list = |key: &str| {
        expected[key]
            .as_array()
            .ok_or(format!("the JSON has no {key}"))
    };
    let names = list("columns")?
        .iter()
        .map(|column| column["name"].clone())
        .collect();
    same(
        "the column names",
        rows.columns().iter().map(|column| column.name()).collect(),
        &names,
    )?;
    same(
        "the row count",
        rows.len().into(),
        &list("rows")?.len().into(),
    )?;
    for (number, row) in rows.iter().enumerate() {
        for (position, (value, column)) in row.values().iter().zip(rows.columns()).enumerate() {
            let place = format!("row {number} of {:?}", column.name());
            same(
                &place,
                tagged(value),
                &normalize(&expected["rows"][number][position]),
            )?;
            if let text @ Json::String(_) = &expected["text"][number][position] {
                same(
                    &format!("the text in {place}"),
                    value.to_string().into(),
                    text,
                )?;
            }
        }
    }
    Ok(())
}

#[test]
fn vectors() {
    // Cargo runs a test in its package's folder, but a relative path is meant from where cargo was run.
    let folder = match std::env::var_os("NEBULA_VECTORS") {
        Some(folder) if Path::new(&folder).exists() => folder.into(),
        Some(folder) => PathBuf::from(std::env::var_os("PWD").unwrap_or_default()).join(folder),
        None => Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/vectors"),
    };
    let entries =
        std::fs::read_dir(&folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("bin".as_ref()))
        .collect();
    paths.sort();
    assert!(!paths.is_empty(), "{} has no vectors", folder.display());
    let failures: Vec<_> = paths
        .iter()
        .filter_map(|path| Some(format!("{}: {}", path.display(), check(path).err()?)))
        .collect();
    assert!(
        failures.is_empty(),
        "{} of {} vectors failed:\n{}",
        failures.len(),
        paths.len(),
        failures.join("\n")
    );
}
