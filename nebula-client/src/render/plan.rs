//! A plan as a table.

use super::table::TextTable;
use crate::decode::response::{ExplainType, Plan, Summary};

impl Summary {
    /// The plan as a table whose first column draws the tree. After `PROFILE` it has the measurements too.
    pub fn plan_table(&self) -> Option<TextTable> {
        const HEADERS: [&str; 6] = [
            "plan",
            "details",
            "time(ms)",
            "rows",
            "memory(KiB)",
            "blocked(ms)",
        ];
        let columns = match self.explain_type {
            Some(ExplainType::Profile | ExplainType::ProfileVerbose) => HEADERS.len(),
            _ => 2,
        };
        let mut table = TextTable::with_headers(HEADERS.into_iter().take(columns));
        push_operator(&mut table, self.plan.as_ref()?, "", "");
        Some(table)
    }
}

/// `branch` goes before this operator, and `stem` before the branches of those below it.
fn push_operator(table: &mut TextTable, plan: &Plan, branch: &str, stem: &str) {
    table.push_text([
        format!("{branch}{}", plan.name),
        plan.details.clone(),
        plan.time_ms.to_string(),
        plan.rows.to_string(),
        plan.memory_kib.to_string(),
        plan.blocked_ms.to_string(),
    ]);
    for (index, child) in plan.children.iter().enumerate() {
        let (fork, below) = if index + 1 == plan.children.len() {
            ("└─", "  ")
        } else {
            ("├─", "│ ")
        };
        push_operator(
            table,
            child,
            &format!("{stem}{fork}"),
            &format!("{stem}{below}"),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_the_tree() {
        let operator = |name: &str, children| Plan {
            name: name.into(),
            details: "d".into(),
            children,
            ..Plan::default()
        };
        let plan = operator(
            "Join",
            vec![
                operator("Filter", vec![operator("Scan", vec![])]),
                operator("Seek", vec![]),
            ],
        );
        let summary = Summary {
            explain_type: Some(ExplainType::Explain),
            plan: Some(plan),
            ..Summary::default()
        };
        let expected = "\
+----------+---------+
| plan     | details |
+----------+---------+
| Join     | d       |
| ├─Filter | d       |
| │ └─Scan | d       |
| └─Seek   | d       |
+----------+---------+
";
        assert_eq!(summary.plan_table().unwrap().to_string(), expected);
    }
}
