//! The text that people and models read.

use nebula_client::render::{Format, Printer, brief, brief_schema};
use nebula_client::testing::{ResultBuilder, movies};
use nebula_client::{Response, Value};

use crate::session::connect;

fn print(result: &ResultBuilder, printer: Printer) -> String {
    let mut bytes = Vec::new();
    printer
        .print(&Response::decode(result.encode()).unwrap(), &mut bytes)
        .unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn csv_runs_nothing_in_a_spreadsheet() {
    let texts = [
        Some("=HYPERLINK(\"x\")"),
        Some(" @SUM(1)"),
        Some("'+86"),
        Some("a;b\nc"),
        Some(""),
        None,
    ];
    let result = ResultBuilder::new()
        .column("=name", texts)
        .column("number", [-1.5, f64::NEG_INFINITY, 0.0, 1e21, 2.0, 3.0])
        .const_column("tags", vec!["a\"b"], 6);
    insta::assert_snapshot!(print(&result, Printer::new(Format::Csv)));
}

#[test]
fn a_vertical_view_has_a_line_for_each_value() {
    let result = ResultBuilder::new()
        .column("名字", ["Ada", "two\nlines\x1b[2J"])
        .column("n", movies::nodes().into_iter().take(2));
    insta::assert_snapshot!(print(&result, Printer::new(Format::Vertical)));
}

#[cfg(feature = "parallel")]
#[test]
fn threads_print_the_same_text() {
    let result = ResultBuilder::new()
        .batch_size(7)
        .column("n", 0..20_000)
        .const_column("c", "x", 20_000);
    for printer in [Format::Table, Format::Json, Format::JsonLines, Format::Csv].map(Printer::new) {
        assert_eq!(print(&result, printer.parallel()), print(&result, printer));
    }
}

#[test]
fn a_brief_answer_says_what_is_missing() {
    let brief = |result: ResultBuilder, max_rows| {
        brief(&Response::decode(result.encode()).unwrap(), max_rows, 1200).unwrap()
    };
    let answers = [
        brief(ResultBuilder::new().affected(2, 1), 100),
        brief(ResultBuilder::new().column("n", [Value::Null; 0]), 100),
        brief(ResultBuilder::new().column("n", 0..50).cursor("next"), 2),
        brief(
            ResultBuilder::new().column("text", vec!["word ".repeat(8); 50]),
            100,
        ),
        brief(
            ResultBuilder::new().column("text", ["word ".repeat(500)]),
            100,
        ),
    ];
    assert!(answers.iter().all(|answer| answer.len() <= 1200));
    insta::assert_snapshot!(answers.join("\n"));
}

#[tokio::test]
async fn a_schema_has_its_types_or_says_why_not() {
    let (_server, session) = connect(|statement| match statement {
        "SHOW GRAPHS" => movies::show_graphs(&["movie", "sequel"]).encode().into(),
        _ if statement.starts_with("DESCRIBE EDGE") => {
            ResultBuilder::failure("NB101", "Permission denied")
                .encode()
                .into()
        }
        _ => movies::answer(statement),
    })
    .await;
    let listing = session.schema_report(None).await.unwrap();
    let types = session.schema_report(Some("movie")).await.unwrap();
    insta::assert_snapshot!(format!("{listing}\n{types}\n{}", brief_schema(&types, 800)));
}
