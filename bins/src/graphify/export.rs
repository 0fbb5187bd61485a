//! A graph as a GQL script for NebulaGraph v5. Running it again replaces that repository and no other.

use std::io::{self, Write};

use graphify_core::Graph;
use nebula_client::gql::{quote_name, quote_string};

const BATCH: usize = 500;

const SYMBOL_COLUMNS: [(&str, &str); 10] = [
    ("uid", "STRING PRIMARY KEY"),
    ("repository", "STRING"),
    ("name", "STRING"),
    ("kind", "STRING"),
    ("source_file", "STRING"),
    ("start_line", "INT64"),
    ("end_line", "INT64"),
    ("signature", "STRING"),
    ("doc", "STRING"),
    ("community", "INT64"),
];
const RELATION_COLUMNS: [(&str, &str); 5] = [
    ("relation", "STRING NOT NULL"),
    ("context", "STRING NOT NULL"),
    ("confidence", "STRING"),
    ("source_file", "STRING"),
    ("source_line", "INT64 NOT NULL"),
];

/// Each column, with its name in backquotes, as `each` writes it.
fn listed(columns: &[(&str, &str)], each: impl Fn(String, &str) -> String) -> String {
    columns
        .iter()
        .map(|(name, ty)| each(quote_name(name), ty))
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn gql(graph: &Graph, repository: &str, target: &str, out: &mut dyn Write) -> io::Result<()> {
    let name = quote_name(target);
    let graph_type = quote_name(&format!("{target}_type"));
    let quoted = quote_string(repository);
    let [symbol_type, relation_type] = [&SYMBOL_COLUMNS[..], &RELATION_COLUMNS]
        .map(|columns| listed(columns, |name, ty| format!("{name} {ty}")));
    writeln!(
        out,
        "CREATE GRAPH TYPE IF NOT EXISTS {graph_type} AS {{\n  NODE TYPE CodeSymbol (LABEL CodeSymbol {{{symbol_type}}}),\n  \
         EDGE TYPE CodeRelation (CodeSymbol)-[LABEL CodeRelation {{{relation_type}, \
         MULTIEDGE KEY(`relation`, `context`, `source_line`)}}]->(CodeSymbol)\n}};\n\
         CREATE GRAPH IF NOT EXISTS {name} TYPED {graph_type};\n\
         USE {name} MATCH (s@CodeSymbol) WHERE s.`repository` = {quoted} DETACH DELETE s;"
    )?;
    // The length keeps `a` + `b/c` apart from `a/b` + `c`.
    let uid = |node| {
        quote_string(&format!(
            "{}:{repository}/{}",
            repository.len(),
            graph[node].id
        ))
    };
    let assigned = |columns| listed(columns, |name, _| format!("{name}: r.{name}"));

    let symbols = graph.nodes().map(|(id, node)| {
        let [name, kind, file, signature, doc] = [
            &*node.qualified_name,
            &node.kind.to_string(),
            graph.path(node.file),
            &node.signature,
            &node.doc,
        ]
        .map(quote_string);
        let start = node.lines.name.to_string();
        let end = node.lines.last.to_string();
        let community = node.community.map_or(-1, i64::from);
        vec![
            uid(id),
            quoted.clone(),
            name,
            kind,
            file,
            start,
            end,
            signature,
            doc,
            community.to_string(),
        ]
    });
    let insert = format!(
        "USE {name} FOR r IN t INSERT OR REPLACE (@CodeSymbol{{{}}})",
        assigned(&SYMBOL_COLUMNS)
    );
    batches(&SYMBOL_COLUMNS, symbols, &insert, out)?;

    let relations = graph.edges().map(|(source, target, edge)| {
        let (relation, context) = graph.words(edge);
        let words = [
            relation,
            context,
            &edge.confidence.to_string(),
            graph.path(edge.file),
        ]
        .map(quote_string);
        words
            .into_iter()
            .chain([edge.line.to_string(), uid(source), uid(target)])
            .collect()
    });
    let insert = format!(
        "USE {name} FOR r IN t MATCH (a@CodeSymbol{{`uid`: r.`src`}}) MATCH (b@CodeSymbol{{`uid`: r.`dst`}}) \
         INSERT OR REPLACE (a)-[@CodeRelation{{{}}}]->(b)",
        assigned(&RELATION_COLUMNS)
    );
    batches(
        &[&RELATION_COLUMNS[..], &[("src", ""), ("dst", "")]].concat(),
        relations,
        &insert,
        out,
    )
}

fn batches(
    columns: &[(&str, &str)],
    rows: impl Iterator<Item = Vec<String>>,
    insert: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let names: Vec<_> = columns.iter().map(|(name, _)| quote_name(name)).collect();
    let mut rows = rows.peekable();
    while rows.peek().is_some() {
        write!(out, "TABLE t {{{}}} =", names.join(", "))?;
        for (position, row) in rows.by_ref().take(BATCH).enumerate() {
            out.write_all(if position == 0 { b"\n  {" } else { b",\n  {" })?;
            for (column, (name, value)) in names.iter().zip(row).enumerate() {
                write!(
                    out,
                    "{}{name}: {value}",
                    if column == 0 { "" } else { ", " }
                )?;
            }
            out.write_all(b"}")?;
        }
        writeln!(out, "\n{insert};")?;
    }
    Ok(())
}
