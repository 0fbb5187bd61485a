//! Calls that read or write a model's table through an ORM.
//!
//! Such a call is known by the verb that its name starts with. Its key is the type of whatever it is about: the
//! receiver, or an argument. It gets an edge only if that type is a model or a repository. Where types are seldom
//! known, the name of a relation or of a variable may stand in for one.

use heck::ToSnakeCase;

use super::models::model_named;
use super::relations::relation_named;
use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, ancestors, bare, class_around, is_function, is_name, last_name, member, unquoted,
};
use crate::index::conventions::scan::{Scan, returned};
use crate::index::facts::{Claim, Evidence, ExprId, Key, Space, Target, Text};
use crate::index::syntax::Node;

pub static QUERIES: Convention = Convention {
    families: &["jvm", "python", "javascript", "go", "ruby", "php", "csharp"],
    on_call: Some(call),
    ..Convention::NONE
};

const WRITING: [&str; 18] = [
    "save",
    "del",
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

/// The methods that give a query or a row of the same model as their receiver's.
const NARROWING: [&str; 18] = [
    "where",
    "Where",
    "whereIn",
    "whereNull",
    "filter",
    "exclude",
    "all",
    "query",
    "order",
    "order_by",
    "orderBy",
    "limit",
    "first",
    "find",
    "find_by",
    "findOrFail",
    "select_for_update",
    "Model",
];
/// The methods that only a query has. A list, a dictionary or a string may have the name of a relation too.
const OF_QUERIES_ONLY: [&str; 22] = [
    "where",
    "filter",
    "exclude",
    "all",
    "order",
    "order_by",
    "pluck",
    "exists",
    "exists?",
    "find_by",
    "find_by!",
    "find_each",
    "create",
    "create!",
    "bulk_create",
    "get_or_create",
    "update_or_create",
    "find_or_create_by",
    "find_or_create_by!",
    "update_all",
    "delete_all",
    "destroy_all",
];
/// How many calls of a chain are looked at.
const MAX_CHAIN: usize = 20;

/// Whether a method of this name reads or writes.
fn access(name: &str) -> Option<EdgeLabel> {
    let mut plain = ["ValidateAnd", "force"]
        .iter()
        .filter_map(|start| name.strip_prefix(start));
    let name = plain.next().unwrap_or(name);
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
    if call.name == "from" && !scan.is_test && call.receiver.text().contains("select") {
        // Drizzle's `db.select().from(users)`.
        let table = scan.type_key(call.argument(0));
        return scan.uses(call.site, EdgeLabel::READS_TABLE, Space::Table, table);
    }
    let Some(label) = access(call.name).filter(|_| !scan.is_test) else {
        return;
    };
    // Active Record's `merge` joins two queries.
    if call.name == "merge" && scan.reader.family() == "ruby" {
        return;
    }
    field_lookups(scan, call);
    // In a chain, a write speaks for the conditions around it, and the first read for the later ones.
    let mut earlier = call.chain().skip(1).take(MAX_CHAIN);
    if label == EdgeLabel::READS_TABLE
        && earlier.any(|step| access(step.name).is_some())
        && scan.reader.family() != "go"
    {
        return;
    }
    let mut later = std::iter::successors(call.next(), Call::next).take(MAX_CHAIN);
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
            name: name.clone(),
            evidence: Evidence::Statement,
        };
        scan.claims.add(call.line(), claim);
        return scan.uses(call.site, label, Space::Table, name);
    }
    let steps = steps(scan, call, label);
    let mut keys = relations(scan, &steps);
    for subject in subjects(scan, &steps) {
        if subject != ExprId::UNKNOWN {
            keys.push(Key::Definition(Target::TypeOf(subject)));
        }
    }
    keys.extend(repository(scan, steps[steps.len() - 1].receiver));
    keys.extend(generic_method(scan, steps[steps.len() - 1]));
    keys.extend(by_name(scan, &steps));
    if !keys.is_empty() {
        scan.uses(call.site, label, Space::Table, Key::Several(keys));
    }
}

/// `call` and those before it in its chain. A write is also followed back to a query that a variable holds or that a
/// function returns. A read is not, since that query counts as one itself.
fn steps<'t>(scan: &Scan<'_, '_, 't>, call: Call<'t>, label: EdgeLabel) -> Vec<Call<'t>> {
    let mut steps: Vec<_> = call.chain().take(MAX_CHAIN).collect();
    let is_narrowing = |step: &Call<'t>| NARROWING.contains(&step.name);
    while label == EdgeLabel::WRITES_TABLE && steps.len() < MAX_CHAIN {
        let start = steps[steps.len() - 1];
        let (held, between) = match start.receiver.text() {
            "$this" | "self" if steps.len() > 1 && is_function(scan.follow(start.site)) => (
                returned(scan.follow(start.site)),
                &steps[1..steps.len() - 1],
            ),
            _ => (scan.follow(start.receiver), &steps[1..]),
        };
        let Some(query) = Call::of(held).filter(is_narrowing) else {
            break;
        };
        if !between.iter().all(is_narrowing) {
            break;
        }
        steps.extend(query.chain().take(MAX_CHAIN));
    }
    steps
}

/// The names in a chain that may be relations, the last first.
fn relations<'t>(scan: &Scan<'_, '_, 't>, steps: &[Call<'t>]) -> Vec<Key> {
    let family = scan.reader.family();
    let mut keys = Vec::new();
    for (position, step) in steps.iter().enumerate() {
        let name = step.receiver_name();
        let is_queried = steps[..=position]
            .iter()
            .any(|later| OF_QUERIES_ONLY.contains(&later.name));
        let may_be_relation = match family {
            "php" => step.receiver.kind() == "member_call_expression",
            "python" => member(step.receiver).is_some() && (is_queried || name.ends_with("_set")),
            "ruby" => {
                is_queried && (!is_name(step.receiver) || scan.bound(step.receiver).is_none())
            }
            _ => false,
        };
        if may_be_relation && access(name).is_none() && name != "objects" {
            keys.push(relation_named(name));
        }
    }
    keys
}

/// The keys of a call on what is named like a repository: its type, and the model that that is generic over.
fn repository<'t>(scan: &Scan<'_, '_, 't>, receiver: Node<'t>) -> Vec<Key> {
    let name = last_name(receiver).to_lowercase();
    let holder = member(receiver).map_or("", |(holder, _)| last_name(holder));
    let is_repository = ["repo", "repository", "dao"]
        .iter()
        .any(|end| name.ends_with(end))
        || matches!(holder, "repos" | "repositories");
    if !is_repository {
        return Vec::new();
    }
    vec![
        scan.type_key(receiver),
        Key::TypeArguments(scan.value(receiver)),
    ]
}

/// The model of a mapper or a service whose generic base has the method, as in MyBatis-Plus. One of its own methods
/// leads to its tables by its statement or its body.
fn generic_method<'t>(scan: &Scan<'_, '_, 't>, call: Call<'t>) -> Vec<Key> {
    let name = call.receiver_name().to_lowercase();
    let is_layer = name.ends_with("mapper") || name.ends_with("service");
    if scan.reader.family() != "jvm" || !is_layer {
        return Vec::new();
    }
    let model = Key::TypeArguments(scan.value(call.receiver));
    let keys = [scan.type_key(call.receiver), model];
    keys.map(|key| scan.if_inherited(call, key)).into()
}

/// The model that a call's receiver is named after.
fn by_name<'t>(scan: &Scan<'_, '_, 't>, steps: &[Call<'t>]) -> Option<Key> {
    let call = steps[0];
    let receiver = scan.follow(steps[steps.len() - 1].receiver);
    let (holder, name) = member(receiver).unwrap_or((receiver.absent(), receiver));
    let model = match scan.reader.family() {
        // Prisma's `prisma.user` and Drizzle's `db.query.users`.
        "javascript" if is_prisma(holder, call) => name.text(),
        "javascript" if last_name(holder) == "query" && call.name.starts_with("find") => {
            name.text()
        }
        // What GORM generates: `query.User`.
        "go" if matches!(last_name(holder), "query" | "dao" | "q" | "Q") => name.text(),
        "python" | "ruby" | "php" if is_saving_row(scan, call) => call.receiver_name(),
        _ => return None,
    };
    Some(model_named(model))
}

/// Whether a call is like `story.save`. A dictionary has `update` and `delete` too, but they take arguments.
fn is_saving_row(scan: &Scan<'_, '_, '_>, call: Call<'_>) -> bool {
    SAVING.contains(&call.name)
        && (!call.argument(0).exists() && call.keywords().next().is_none()
            || call.name.contains("save")
            || call.name != "delete" && scan.reader.family() != "python")
}

/// A transaction's client has any name, but Prisma's calls take `where` or `data`.
fn is_prisma(client: Node<'_>, call: Call<'_>) -> bool {
    client.text().to_lowercase().contains("prisma")
        || client.exists()
            && (call.name.ends_with("Many")
                || call.option("where").or(call.option("data")).exists())
}

/// Django names fields in keywords: `Order.objects.filter(total__gt=0).update(paid=True)`.
fn field_lookups<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    if scan.reader.family() != "python" {
        return;
    }
    let start = call.chain().take(MAX_CHAIN).last().unwrap_or(call);
    if start.receiver_name() != "objects" {
        return;
    }
    let label = match call.name {
        "update" | "create" => EdgeLabel::WRITES_FIELD,
        _ => EdgeLabel::READS_FIELD,
    };
    let model = scan.reader.instance(scan.value(start.receiver.first()));
    for (keyword, _) in call.keywords() {
        let name = keyword.text().split("__").next().unwrap_or_default();
        let field = Target::Value(scan.reader.member_named(model, name));
        scan.links(keyword, label, field);
    }
}

/// The table of a query builder's `DB::table("users")` or `knex("users")`.
fn table_by_name<'t>(scan: &Scan<'_, '_, 't>, call: Call<'t>) -> Option<Text> {
    let names_table = |step: &Call<'t>| match step.name {
        "table" => step.receiver.text() == "DB",
        "Table" => step.receiver.exists() && scan.path.ends_with(".go"),
        "knex" | "trx" | "selectFrom" | "insertInto" | "updateTable" | "deleteFrom" => true,
        // A connection or a transaction of Knex's may have any name.
        _ => {
            scan.reader.family() == "javascript"
                && step.node != call.node
                && !step.argument(1).exists()
                && step.argument(0).text().to_lowercase().contains("table")
                && step.argument(0).text().starts_with(char::is_uppercase)
                && matches!(step.receiver.text(), "" | "this")
        }
    };
    let builder = call.chain().take(MAX_CHAIN).find(names_table)?;
    let text = scan.text(builder.argument(0));
    let Some(given) = text.literal() else {
        return Some(text);
    };
    let name = given.split_whitespace().next()?;
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    // Kysely writes a table in camel case.
    (is_plain && !is_defined_by_with(builder, name)).then(|| name.to_snake_case().into())
}

/// Whether the statement around a builder says `.with("name", ..)`.
fn is_defined_by_with(builder: Call<'_>, name: &str) -> bool {
    let around = ancestors(builder.node).take(60).filter_map(Call::of);
    let mut steps = around
        .chain([builder])
        .flat_map(|call| call.chain().take(MAX_CHAIN));
    steps.any(|step| step.name.starts_with("with") && unquoted(step.argument(0)) == name)
}

/// The values whose type may be the model that a call is about.
fn subjects<'t>(scan: &mut Scan<'_, '_, 't>, steps: &[Call<'t>]) -> Vec<ExprId> {
    let call = steps[0];
    let start = steps[steps.len() - 1];
    let handle = last_name(start.receiver).to_lowercase();
    let is_session = ["session", "db", "manager", "tx", "context"]
        .iter()
        .any(|end| handle.ends_with(end))
        || handle == "em";
    let arguments_of = |names: &[&str]| {
        steps
            .iter()
            .filter(|step| names.contains(&step.name))
            .map(|step| model_in(scan, step.argument(0)))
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
                | "Insert"
                | "InsertOne"
                | "Destroy"
                | "ValidateAndCreate"
                | "ValidateAndUpdate"
                | "ValidateAndSave"
                | "All"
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
        "python" | "ruby" | "php"
            if SAVING.contains(&call.name)
                && !is_session
                && call.chain().nth(1).is_none()
                && !start.receiver.text().starts_with(char::is_uppercase)
                && start.receiver.exists() =>
        {
            vec![call.receiver]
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
        "ruby" | "php" if start.receiver.text().starts_with(char::is_uppercase) => {
            vec![start.receiver]
        }
        "jvm" if matches!(start.receiver.text(), "" | "this" | "super" | "baseMapper") => {
            // MyBatis-Plus's services and mappers inherit their queries.
            let class = class_around(call.node);
            let is_service = class.field("superclass").text().contains("ServiceImpl<")
                || class.child("extends_interfaces").text().contains("Mapper");
            let is_inherited = start.receiver.text() == "baseMapper"
                || scan.bound(call.site).is_none() && start.node == call.node;
            return if is_service && is_inherited {
                vec![scan.class_value(class)]
            } else {
                Vec::new()
            };
        }
        "jvm" if handle.ends_with("mapper") => Vec::new(),
        "jvm" | "javascript" | "csharp"
            if ["mapper", "model"].iter().any(|end| handle.ends_with(end)) =>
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

/// The model of `Model`, of `Model.column`, or of a variable that holds a row of `session.query(Model)`,
/// `session.get(Model, id)` or `Model.model_validate(..)`.
fn model_in<'t>(scan: &Scan<'_, '_, 't>, argument: Node<'t>) -> Node<'t> {
    let is_class = |node: Node<'_>| is_name(node) && node.text().starts_with(char::is_uppercase);
    let made = Call::of(scan.follow(argument)).and_then(|made| made.chain().take(MAX_CHAIN).last());
    let argument = match made.filter(|_| scan.reader.family() == "python") {
        Some(start) if start.name == "query" => start.argument(0),
        Some(start) if start.name == "get" && is_class(start.argument(0)) => start.argument(0),
        Some(start) if is_class(start.receiver) => start.receiver,
        _ => argument,
    };
    match member(argument) {
        Some((model, _)) if argument.kind() == "attribute" && is_class(model) => model,
        _ => argument,
    }
}
