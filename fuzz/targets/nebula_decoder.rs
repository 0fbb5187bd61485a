//! Any bytes as an `ExecuteResponse`: borrowed columns, rows, Arrow and the renderers agree, or name the column.
//!
//! Run it with ASan, since Arrow strings are built unchecked. `nebula-client/tests/vectors/*.bin` are its seeds.

#![no_main]

#[path = "../../nebula-client/tests/suite/agreement/mod.rs"]
mod agreement;

use nebula_client::{GraphInfo, GraphSchema, Response};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(response) = Response::decode(bytes.to_vec()) else {
        return;
    };
    let plan = response
        .summary
        .plan_table()
        .map(|plan| plan.to_string())
        .unwrap_or_default();
    assert!(
        !plan.contains(|part: char| part.is_control() && part != '\n'),
        "{plan:?}"
    );

    let Some(mut table) = response.table else {
        return;
    };
    table.set_output_budget(128 << 10);
    if agreement::check(&table).is_err() {
        return;
    }
    let rows = table.rows().expect("they were read before");
    if let Ok(graphs) = GraphInfo::from_rows(&rows) {
        assert_eq!(graphs.len(), rows.len());
    }
    if let Ok(schema) = GraphSchema::from_rows(GraphInfo::default(), &rows) {
        assert_eq!(schema.nodes.len() + schema.edges.len(), rows.len());
        assert!(
            !schema
                .to_string()
                .contains(|part: char| part.is_control() && part != '\n')
        );
    }
});
