//! The sheet of a definition or a file: who uses it, what it uses, what it holds and its source.

use std::collections::BTreeMap;

use graphify_core::{
    Callers, Confidence, Edge, Gap, Kind, Mention, Neighbour, NodeId, Reached, Relation,
};
use rustc_hash::FxHashMap;

use super::place::{file_node, overloads, split_symbol};
use super::sheet::{Detail, ItemKind, List, Note, Row, Sheet};
use super::writer::{Writer, excerpt};

/// The sheet of `path::name`, with its source around the line `focus`.
pub fn symbol(writer: &mut Writer<'_>, symbol: &str, focus: u32) -> Sheet {
    let graph = writer.graph;
    let (path, name) = split_symbol(graph, symbol);
    let nodes = overloads(graph, path, name);
    if !nodes.is_empty() {
        return definition(writer, &nodes, focus);
    }
    let kind = ItemKind::Node(Kind::Other);
    let mut sheet = Sheet::of(writer.catalog.other(kind, name, path, false));
    sheet.notes.push(Note::Gone);
    sheet.notes.extend(problem(writer, path));
    let mut namesakes = graph.resolve(name);
    if namesakes.is_empty() {
        namesakes = graph.resolve(name.rsplit('.').next().unwrap_or(name));
    }
    sheet.add(writer.nodes("namesakes", namesakes));
    sheet
}

/// The sheet of any file of the project, also of one that the graph does not hold.
pub fn file(writer: &mut Writer<'_>, path: &str, focus: u32) -> Sheet {
    if let Some(node) = file_node(writer.graph, path) {
        return definition(writer, &[node], focus);
    }
    let mut sheet = Sheet::of(writer.file(path));
    let source = writer.text().and_then(|text| text.file_source(path));
    let usual = match source {
        Some(_) => Note::OnlyText,
        None => Note::Gone,
    };
    sheet.notes.push(problem(writer, path).unwrap_or(usual));
    sheet.sources.extend(source.map(|all| excerpt(all, focus)));
    sheet
}

fn problem(writer: &Writer<'_>, path: &str) -> Option<Note> {
    let problem = writer.graph.problems().get(path)?;
    Some(Note::Problem(problem.to_string()))
}

/// The sheet of a file's node, or of a definition with its overloads.
pub fn definition(writer: &mut Writer<'_>, nodes: &[NodeId], focus: u32) -> Sheet {
    let graph = writer.graph;
    let node = &graph[nodes[0]];
    let mut sheet = Sheet::of(writer.node(nodes[0]));
    sheet.notes.extend(problem(writer, graph.path(node.file)));
    if nodes.len() > 1 {
        let lines = nodes.iter().map(|&overload| graph[overload].lines.name);
        sheet.notes.push(Note::Overloads(lines.collect()));
    }
    if let Some(text) = writer.text() {
        sheet.signature = node.signature.to_string();
        sheet.doc = node.doc.to_string();
        let sources = nodes.iter().filter_map(|&overload| text.source(overload));
        sheet.sources = sources.map(|source| excerpt(source, focus)).collect();
        if sheet.sources.is_empty() && node.file.is_some() {
            sheet.notes.push(Note::NoSource);
        }
    }

    if node.kind == Kind::File {
        add_file_outline(writer, &mut sheet, nodes[0]);
    }
    let is_unused = add_users(writer, &mut sheet, nodes);
    if node.kind.is_code() || node.kind == Kind::File {
        add_mentions(writer, &mut sheet, nodes, is_unused);
    }
    add_used(writer, &mut sheet, nodes);
    if !node.kind.is_callable() && node.kind != Kind::File {
        let members = graph.outline(nodes[0]);
        sheet.add(outline(writer, "members", &members));
    }
    sheet
}

fn outline(writer: &mut Writer<'_>, kind: &'static str, members: &[(NodeId, usize)]) -> List {
    writer.list(kind, members, |writer, &(member, depth)| {
        Row::of(writer.node(member)).with((depth > 0).then_some(Detail::Depth(depth)))
    })
}

/// A file's picture is its definitions, and the edges between them.
fn add_file_outline(writer: &mut Writer<'_>, sheet: &mut Sheet, file: NodeId) {
    let graph = writer.graph;
    let mut members = graph.outline(file);
    members.retain(|&(member, _)| writer.may_name(member));
    let list = outline(writer, "outline", &members);
    let listed = members.iter().zip(&list.rows);
    let items: FxHashMap<_, _> = listed
        .clone()
        .map(|((member, _), row)| (*member, row.item))
        .collect();
    for (&(member, _), row) in listed {
        let edges = graph.outgoing(member);
        let sure = edges.filter(|(_, edge)| edge.confidence != Confidence::Ambiguous);
        let mut targets: Vec<_> = sure.map(|(target, _)| target).collect();
        targets.sort_unstable();
        targets.dedup();
        let inside = targets.iter().filter_map(|target| items.get(target));
        sheet.ties.extend(inside.map(|&target| [row.item, target]));
    }
    sheet.add(list);
}

/// Adds the lists of what leads to `nodes`, and says whether the graph knows of nothing that could.
pub fn add_users(writer: &mut Writer<'_>, sheet: &mut Sheet, nodes: &[NodeId]) -> bool {
    let graph = writer.graph;
    let kind = graph[nodes[0]].kind;
    let mut callers = writer.text().unwrap_or(graph.into()).callers(nodes);
    if kind == Kind::File {
        callers.importers = graph.importers(nodes);
    }
    let is_unused = callers.is_empty();
    let is_data = matches!(
        kind,
        Kind::Field | Kind::Variable | Kind::Constant | Kind::Table
    );
    let is_accessed = is_data && callers.direct.is_empty();

    // The first list is there even if it is empty, so that the page says so.
    let mut first = if is_accessed {
        accesses(writer, "writers", &callers)
    } else if kind == Kind::Route {
        writer.users("requests", &callers.direct)
    } else if kind.is_code() {
        writer.users("callers", &callers.direct)
    } else {
        writer.users("importers", &std::mem::take(&mut callers.importers))
    };
    match callers.unresolved {
        None if kind.is_code() => first.about.notes.push(Note::Uncounted),
        Some(count @ 1..) => first.about.notes.push(Note::Unresolved(count)),
        _ => {}
    }
    if kind == Kind::Table {
        first.about.notes.push(Note::UnseenQueries);
    }
    sheet.lists.push(first);
    if is_accessed {
        sheet.lists.push(accesses(writer, "readers", &callers));
    } else if !kind.is_code() {
        sheet.add(writer.users("callers", &callers.direct));
    }

    for (base, users) in &callers.via_override {
        let mut list = writer.users("dispatch", users);
        list.about.base = Some(writer.node(*base));
        sheet.add(list);
    }
    sheet.add(writer.users("possibleCallers", &callers.ambiguous));
    let mut routes: Vec<_> = callers.direct.iter().map(|caller| caller.node).collect();
    routes.retain(|&caller| graph[caller].kind == Kind::Route);
    if !routes.is_empty() {
        sheet.add(writer.users("routeRequests", &graph.callers(routes).direct));
    }
    if !is_accessed {
        // Subtypes and overrides have lists of their own.
        let is_heir =
            |edge: &Edge| matches!(edge.relation, Relation::Inherits | Relation::Overrides);
        callers
            .other_uses
            .retain(|user| !user.edges.iter().all(is_heir));
        sheet.add(writer.users("references", &callers.other_uses));
    }
    if !kind.is_callable() {
        sheet.add(lineage(writer, "subtypes", nodes, graph.subtypes(nodes)));
    }
    sheet.add(writer.users("importers", &callers.importers));
    is_unused
}

/// The `writers` or the `readers` of a field, a variable or a table.
fn accesses(writer: &mut Writer<'_>, kind: &'static str, callers: &Callers<'_>) -> List {
    let graph = writer.graph;
    let is_wanted = |edge: &Edge| (graph.words(edge).0 == "writes") == (kind == "writers");
    let mut users = callers.other_uses.clone();
    for user in &mut users {
        user.edges.retain(is_wanted);
    }
    writer.users(kind, &users)
}

fn lineage(
    writer: &mut Writer<'_>,
    kind: &'static str,
    nodes: &[NodeId],
    mut related: Vec<Reached>,
) -> List {
    related.sort_by_key(|reached| writer.graph[reached.node].is_test);
    writer.list(kind, related, |writer, Reached { node, via, .. }| {
        let between = (!nodes.contains(&via)).then(|| Detail::Via(writer.node(via)));
        Row::of(writer.node(node)).with(between)
    })
}

/// Adds the lists of what `nodes` lead to.
pub fn add_used(writer: &mut Writer<'_>, sheet: &mut Sheet, nodes: &[NodeId]) {
    let graph = writer.graph;
    let kind = graph[nodes[0]].kind;
    // For the tools, a file calls all that its definitions call. Here those have sheets of their own.
    let has_callees = kind.is_code();
    if has_callees {
        let callees = graph.callees(nodes);
        let resolved = writer.targets("callees", nodes[0], ends(&callees.resolved));
        if kind.is_callable() || kind == Kind::Route || !resolved.rows.is_empty() {
            sheet.lists.push(resolved);
        }
        sheet.add(writer.targets("possibleCallees", nodes[0], ends(&callees.ambiguous)));
    }
    if kind.is_callable() {
        sheet.add(lineage(writer, "overrides", nodes, graph.subtypes(nodes)));
        sheet.add(lineage(writer, "bases", nodes, graph.supertypes(nodes)));
    } else {
        sheet.add(lineage(
            writer,
            "supertypes",
            nodes,
            graph.supertypes(nodes),
        ));
    }

    let mut lists = BTreeMap::<_, BTreeMap<NodeId, Vec<Edge>>>::new();
    for (target, edge) in nodes.iter().flat_map(|&node| graph.outgoing(node)) {
        let is_guess = edge.confidence == Confidence::Ambiguous;
        let list = match edge.relation {
            Relation::Contains | Relation::Inherits | Relation::Overrides => continue,
            Relation::Calls | Relation::CallsIndirectly if has_callees => continue,
            Relation::Calls | Relation::CallsIndirectly if is_guess => "possibleCallees",
            Relation::Calls | Relation::CallsIndirectly => "callees",
            _ if is_guess => "possibleUses",
            Relation::Imports => "imports",
            _ if graph[target].kind == Kind::Table => "tables",
            _ => "uses",
        };
        let edges = lists.entry(list).or_default().entry(target).or_default();
        edges.push(*edge);
    }
    for (list, targets) in lists {
        let mut targets: Vec<_> = targets.into_iter().collect();
        for (_, edges) in &mut targets {
            edges.sort_by_key(|edge| edge.line);
        }
        targets.sort_by_key(|(_, edges)| edges[0].line);
        let edges = targets.iter().map(|(target, edges)| (*target, &**edges));
        sheet.add(writer.targets(list, nodes[0], edges));
    }
}

fn ends<'n>(neighbours: &'n [Neighbour<'_>]) -> impl Iterator<Item = (NodeId, &'n [Edge])> {
    neighbours.iter().map(|other| (other.node, &*other.edges))
}

/// The lines that have the name and no edge. "Nothing uses this" is said only after all the text was searched.
fn add_mentions(writer: &mut Writer<'_>, sheet: &mut Sheet, nodes: &[NodeId], is_unused: bool) {
    let graph = writer.graph;
    let Some(text) = writer.text() else {
        return;
    };
    let (found, doubt) = match text.mentions(nodes) {
        Ok(found) => (found, None),
        Err(error) => {
            let why = format!("{:#}", anyhow::Error::from(error));
            (Default::default(), Some(Note::SearchFailed(why)))
        }
    };
    let is_clear = doubt.is_none() && found.all.is_empty() && found.gaps.is_empty();
    let mut mentions = writer.list("mentions", found.all, mention_row);
    mentions.about.notes.extend(doubt);
    if is_clear {
        mentions.about.notes.push(Note::NoMention);
    }
    if is_clear && is_unused {
        sheet.notes.push(if graph.is_claimed(nodes[0]) {
            Note::Claimed
        } else {
            Note::Unused
        });
    }
    sheet.lists.push(mentions);
    sheet.add(writer.list("gaps", found.gaps, |writer, (path, gap)| {
        let why = match gap {
            Gap::Problem(problem) => problem.to_string(),
            Gap::Language(language) => format!("{language} is not read"),
            _ => "could not be searched".into(),
        };
        Row::of(writer.file(&path)).with([Detail::Remark(why)])
    }));
}

fn mention_row(writer: &mut Writer<'_>, mention: Mention) -> Row {
    let holder = match mention.node {
        Some(node) => writer.node(node),
        None => writer.file(&mention.file),
    };
    Row {
        item: holder,
        sites: vec![mention.line],
        details: vec![Detail::Code(mention.text)],
    }
}
