//! The tables of a Prisma schema. Code knows each by its model's name, as in `prisma.orderLine`.

use super::models::model_named;
use crate::index::conventions::lines::LineIndex;
use crate::index::facts::{Claim, Evidence, Facts, Space};

pub fn read(path: &str, source: &str) -> Facts {
    let mut facts = Facts::of_file(path, LineIndex::new(source).last());
    let mut lines = source.lines().map(str::trim).zip(1..);
    while let Some((header, line)) = lines.next() {
        let ["model", model, "{"] = header.split_whitespace().collect::<Vec<_>>()[..] else {
            continue;
        };
        let body = lines.by_ref().take_while(|(text, _)| *text != "}");
        let mapped = body.filter_map(|(text, _)| text.strip_prefix("@@map(")?.split('"').nth(1));
        let table = mapped.last().unwrap_or(model);
        let node = Claim::Table {
            def: facts.placeholder(),
            name: table.into(),
            // Migrations show what a table once was, and the schema what it is.
            evidence: Evidence::WholeSchema,
        };
        facts.claims.add(line, node);
        let meaning = Claim::Means {
            space: Space::Table,
            key: model_named(model),
            other: table.into(),
        };
        facts.claims.add(line, meaning);
    }
    facts
}
