//! Calls that read or write a model's table through an ORM.
//!
//! Such a call is known by the verb that its name starts with. Its key is the type of whatever it is about: the
//! receiver, or an argument. It gets an edge only if that type is a model or a repository.

use heck::ToSnakeCase;

use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::Scan;
use crate::index::conventions::scan::syntax::{
    Call, ancestors, bare, class_around, last_name, member, unquoted,
};
use crate::index::facts::{Claim, Evidence, ExprId, Key, Space, Target};
use crate::index::syntax::Node;

pub static QUERIES: Convention = Convention {
    families: &["jvm", "python", "javascript", "go", "ruby", "php", "csharp"],
    on_call: Some(call),
    ..Convention::NONE
};

const WRITING: [&str; 17] = [
    "save",
    "insert",
    "create",
    "update",
    "upsert",
    "delete",
    "remove",
    "destroy",
    "bulk",
    "persist",
    "merge",
    "add",
    "increment",
    "decrement",
    "soft",
    "truncate",
    "updates",
];
const READING: [&str; 19] = [
    "find",
    "select",
    "get",
    "list",
    "count",
    "exists",
    "query",
    "filter",
    "where",
    "all",
    "first",
    "page",
    "exclude",
    "values",
    "order",
    "take",
    "last",
    "pluck",
    "aggregate",
];
/// The methods of a model's own instances that write its row.
const SAVING: [&str; 12] = [
    "save",
    "save!",
    "asave",
    "delete",
    "adelete",
    "update",
    "update!",
    "update_column",
    "update_columns",
    "destroy",
    "destroy!",
    "forceDelete",
];

/// Whether a method of this name reads or writes.
fn access(name: &str) -> Option<EdgeLabel> {
    let end = name
        .char_indices()
        .skip(1)
        .find(|(_, c)| !c.is_ascii_lowercase());
    let verb = &name[..end.map_or(name.len(), |(offset, _)| offset)];
    let is_among = |verbs: &[&str]| verbs.iter().any(|known| known.eq_ignore_ascii_case(verb));
    if is_among(&WRITING) || name.contains("or_create") || name.contains("OrCreate") {
        Some(EdgeLabel::WRITES_TABLE)
    } else {
        is_among(&READING).then_some(EdgeLabel::READS_TABLE)
    }
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let Some(label) = access(call.name).filter(|_| !scan.is_test) else {
        return;
    };
    // In a chain, a write speaks for the conditions around it, and the first read for the later ones.
    let mut earlier = call.chain().skip(1).take(20);
    if label == EdgeLabel::READS_TABLE
        && earlier.any(|step| access(step.name).is_some())
        && scan.reader.family() != "go"
    {
        return;
    }
    let mut later = std::iter::successors(call.next(), Call::next).take(20);
    if label == EdgeLabel::READS_TABLE
        && later.any(|next| access(next.name) == Some(EdgeLabel::WRITES_TABLE))
    {
        return;
    }
    // TypeORM's `create` only makes the object.
    if call.name == "create"
        && call.receiver_name().to_lowercase().ends_with("repository")
        && scan.reader.family() == "javascript"
    {
        return;
    }
    if let Some(name) = table_by_name(scan, call) {
        let claim = Claim::Table {
            def: scan.reader.placeholder(),
            name: name.as_str().into(),
            evidence: Evidence::Statement,
        };
        scan.claims.add(call.line(), claim);
        return scan.uses(call.site, label, Space::Table, name);
    }
    for subject in subjects(scan, call) {
        if subject != ExprId::UNKNOWN {
            scan.uses(
                call.site,
                label,
                Space::Table,
                Key::Definition(Target::TypeOf(subject)),
            );
        }
    }
}

/// The table of a query builder's `DB::table("users")`, `knex("users")` or `prisma.user`.
fn table_by_name<'t>(scan: &Scan<'_, '_, 't>, call: Call<'t>) -> Option<String> {
    let names_table = |step: &Call<'t>| match step.name {
        "table" => step.receiver.text() == "DB",
        "Table" => step.receiver.exists() && scan.path.ends_with(".go"),
        name => matches!(
            name,
            "knex" | "selectFrom" | "insertInto" | "updateTable" | "deleteFrom"
        ),
    };
    if let Some(builder) = call.chain().take(20).find(names_table) {
        let given = scan.string(builder.argument(0))?;
        let name = given.split_whitespace().next()?;
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '_');
        // Kysely writes a table in camel case.
        return (is_plain && !is_defined_by_with(builder, name)).then(|| name.to_snake_case());
    }
    let (client, model) = member(call.receiver)?;
    let is_prisma = client.text().to_lowercase().contains("prisma")
        && !model.text().starts_with('$')
        && model.text() != "client";
    is_prisma.then(|| model.text().to_snake_case())
}

/// Whether the statement around a builder says `.with("name", ..)`.
fn is_defined_by_with(builder: Call<'_>, name: &str) -> bool {
    let around = ancestors(builder.node).take(60).filter_map(Call::of);
    let mut steps = around
        .chain([builder])
        .flat_map(|call| call.chain().take(20));
    steps.any(|step| step.name.starts_with("with") && unquoted(step.argument(0)) == name)
}

/// The values whose type may be the model that a call is about.
fn subjects<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) -> Vec<ExprId> {
    let start = call.chain().take(20).last().unwrap_or(call);
    let handle = last_name(start.receiver).to_lowercase();
    let is_session = ["session", "db", "manager", "tx", "context"]
        .iter()
        .any(|end| handle.ends_with(end))
        || handle == "em";
    let arguments_of = |names: &[&str]| {
        let steps = call
            .chain()
            .take(20)
            .filter(|step| names.contains(&step.name));
        steps
            .map(|step| model_in(step.argument(0)))
            .collect::<Vec<_>>()
    };
    let nodes = match scan.reader.family() {
        "go" if matches!(
            call.name,
            "Create"
                | "Save"
                | "Update"
                | "Updates"
                | "UpdateColumn"
                | "Delete"
                | "Find"
                | "First"
                | "Last"
                | "Take"
                | "Count"
                | "FirstOrCreate"
                | "CreateInBatches"
                | "Pluck"
        ) =>
        {
            let named = arguments_of(&["Model"]);
            if named.is_empty() {
                vec![call.argument(0)]
            } else {
                named
            }
        }
        "go" => Vec::new(),
        // Django's `Model.objects` and Flask-SQLAlchemy's `Model.query`.
        "python" if matches!(handle.as_str(), "objects" | "query" | "_default_manager") => {
            vec![start.receiver.first()]
        }
        "python" if !start.receiver.exists() => {
            arguments_of(&["select", "insert", "update", "delete"])
        }
        _ if is_session && call.argument(0).exists() | call.chain().nth(1).is_some() => {
            arguments_of(&[
                "query", "get", "add", "merge", "delete", "persist", "remove", "find", "save",
                "insert", "update", "Add", "AddAsync", "Update", "Remove",
            ])
        }
        "python" | "ruby" | "php" if SAVING.contains(&call.name) && start.node == call.node => {
            vec![call.receiver]
        }
        "ruby" | "php" if start.receiver.text().starts_with(char::is_uppercase) => {
            vec![start.receiver]
        }
        "jvm" if matches!(start.receiver.text(), "" | "this" | "super" | "baseMapper") => {
            // MyBatis-Plus's services inherit their queries.
            let class = class_around(call.node);
            let is_service = class.field("superclass").text().contains("ServiceImpl<");
            let is_inherited = start.receiver.text() == "baseMapper"
                || scan.bound(call.site).is_none() && start.node == call.node;
            return if is_service && is_inherited {
                vec![scan.class_value(class)]
            } else {
                Vec::new()
            };
        }
        "jvm" | "javascript" | "csharp"
            if ["repository", "repo", "mapper", "dao", "model"]
                .iter()
                .any(|end| handle.ends_with(end)) =>
        {
            vec![start.receiver]
        }
        "csharp"
            if member(start.receiver)
                .is_some_and(|(context, _)| context.text().to_lowercase().ends_with("context")) =>
        {
            vec![start.receiver]
        }
        _ => Vec::new(),
    };
    nodes
        .into_iter()
        .map(|node| scan.value(bare(node)))
        .collect()
}

/// The model of `Model` or of `Model.column`.
fn model_in(argument: Node<'_>) -> Node<'_> {
    match member(argument) {
        Some((model, _))
            if argument.kind() == "attribute" && model.text().starts_with(char::is_uppercase) =>
        {
            model
        }
        _ => argument,
    }
}
