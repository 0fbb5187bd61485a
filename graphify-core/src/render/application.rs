//! The words for routes, tables and events.

use super::answer::{Answer, Section};
use super::budget::Budget;
use super::calls::{self, Access};
use super::routes::requests;
use super::row::{Row, Symbol, counted, labels, printable};
use super::{mentions, node, search};
use crate::graph::{Direction, EdgeLabel, Graph, Kind, NodeId, Relation};
use crate::query::application::Asked;
use crate::query::attributes::Attribute;
use crate::query::edges::{edges_of, group};
use crate::query::events::Event;
use crate::query::reach::{Found, Reach};
use crate::query::routes::handlers;
use crate::query::tables::Question;
use crate::query::{Codebase, Neighbour, Walk};

/// How many callers a statement's row names.
const MAX_NAMED: usize = 3;

pub fn answer(codebase: Codebase<'_>, asked: &Asked, budget: Budget) -> Answer {
    let graph = codebase.graph;
    let mut sections = Vec::new();
    match asked {
        Asked::RouteList(routes) => {
            let title = format!("{}, each with its handler:", counted(routes.len(), "route"));
            let list = Section::new("routes", title)
                .listing(routes, budget, |&route| route_row(graph, route));
            sections.push(list.with_note(
                "Ask \"routes under /path\" for a part of them, or \"GET /path\" for one.",
            ));
        }
        Asked::OtherMethods(routes) => {
            let list = Section::new("routes", "No route has that method. These have the path:");
            sections.push(list.listing(routes, budget, |&route| route_row(graph, route)));
        }
        Asked::NoRoute(request) => {
            let title = format!("No known route serves {}.", printable(request));
            sections.push(Section::new("routes", title).with_note(
                "One that a library or a loop adds is not seen. Ask \"routes\" for the known ones.",
            ));
            sections.extend(search::search(codebase, request, &Walk::default(), budget).sections);
        }
        Asked::Routes(routes) => {
            let title = format!("{} for it:", counted(routes.len(), "route"));
            sections.push(
                Section::new("routes", title)
                    .listing(routes, budget, |&route| route_row(graph, route))
                    .with_share(6),
            );
            sections.extend(requests(graph, routes, budget));
            if let [route] = routes[..]
                && let Some(&handler) = handlers(graph, route).first()
            {
                sections.extend(node::description(codebase, &[handler], budget));
            }
        }
        Asked::Table(Question::Unknown(name)) => {
            let title = format!(
                "No table named {name} is known: its name may be computed, or its ORM is not read."
            );
            sections.push(Section::new("table", title));
            sections.extend(mentions::of_word(codebase, name, budget));
        }
        Asked::Table(Question::Users(tables, access)) => {
            let users = table_users(graph, tables, *access, budget);
            let has_none = users.total == 0;
            sections.push(users);
            if access.is_some() {
                sections.extend(model_sections(graph, tables, has_none, budget));
            }
        }
        Asked::Event(event) => sections = event_sections(graph, event, budget),
        Asked::Reach(reach) => return reach_answer(codebase, reach, budget),
        Asked::Attribute(attribute) => sections = attribute_sections(graph, attribute, budget),
    }
    Answer::new(sections, budget)
}

fn event_sections(graph: &Graph, event: &Event, budget: Budget) -> Vec<Section> {
    let name = &event.name;
    let (noun, verb) = match event.is_job {
        true => ("worker", "Enqueue"),
        false => ("listener", "Publish"),
    };
    let title = format!("{} of {name}:", counted(event.listeners.len(), noun));
    let listeners =
        Section::new("listeners", title).listing(&event.listeners, budget, |&listener| {
            Row::of(graph, listener)
        });
    let publishers = group(graph, event.publishers.iter().copied());
    let publishers = Section::new("publishers", format!("{verb} {name}:")).listing(
        &publishers,
        budget,
        |publisher| Row::sites(graph, publisher),
    );
    let sections = [Some(listeners.with_share(3)), publishers.unless_empty()];
    sections.into_iter().flatten().collect()
}

fn reach_answer(codebase: Codebase<'_>, reach: &Reach, budget: Budget) -> Answer {
    let graph = codebase.graph;
    let symbol = Symbol::of(graph, reach.subjects[0]);
    let subject = match reach.subjects.len() - 1 {
        0 => symbol.to_string(),
        more => format!("{symbol}, or {more} more of that name"),
    };
    let count = counted(reach.found.len(), &reach.kind.to_string());
    let title = match (reach.direction, reach.access) {
        (Direction::Incoming, None) => format!("{count} found to lead to {subject}:"),
        (Direction::Incoming, access) => format!("{count} found to {} {subject}:", verb(access)),
        (Direction::Outgoing, access) => {
            format!("{subject} is found to {} {count}:", verb(access))
        }
    };
    let row = |found: &Found| {
        let via = &graph[found.via].qualified_name;
        let how = match reach.kind {
            Kind::Table if found.is_written => "written by",
            Kind::Table => "read by",
            _ if reach.direction == Direction::Outgoing => "from",
            _ => "through",
        };
        Row::of(graph, found.node).detailed(format!("{how} {via}"))
    };
    let section = Section::new("reach", title)
        .about(symbol)
        .listing(&reach.found, budget, row)
        .with_note("A way through a call that was not resolved is not seen.");
    let mut sections = vec![section.with_share(4)];
    match (reach.kind, &reach.found[..]) {
        (Kind::Statement, [only]) => {
            sections.extend(node::description(codebase, &[only.node], budget))
        }
        // The direct users may be what was meant, and show where the way ends.
        (_, []) if reach.direction == Direction::Incoming => {
            let users = calls::callers(codebase, &reach.subjects, Access::Write, budget);
            sections.extend(users.sections);
        }
        (_, []) => sections.extend(calls::callees(graph, &reach.subjects, budget).sections),
        _ => {}
    }
    Answer::new(sections, budget)
}

fn verb(access: Option<EdgeLabel>) -> &'static str {
    match access {
        Some(EdgeLabel::WRITES_TABLE) => "write",
        Some(_) => "read",
        None => "use",
    }
}

fn attribute_sections(graph: &Graph, attribute: &Attribute, budget: Budget) -> Vec<Section> {
    let class = Symbol::of(graph, attribute.class);
    let title = format!(
        "{class} does not declare {}, so these lines are found by that name alone, on any object.",
        attribute.name
    );
    let mut lists = [
        ("writers", "writing it", &attribute.writes),
        ("readers", "not plainly writing it", &attribute.others),
    ];
    if !attribute.asks_for_writes {
        lists.reverse();
    }
    let lists = lists.into_iter().filter_map(|(kind, what, all)| {
        let all: Vec<_> = all.iter().collect();
        mentions::section(graph, kind, what, &all, budget)
    });
    let heading = Section::new("attribute", title);
    [heading].into_iter().chain(lists).collect()
}

fn route_row(graph: &Graph, route: NodeId) -> Row {
    let row = Row::of(graph, route);
    let Some(&handler) = handlers(graph, route).first() else {
        return row.detailed("no handler in the project was found");
    };
    let handler = Symbol::of(graph, handler);
    if handler.file == row.symbol.file {
        return row.detailed(handler.name);
    }
    row.detailed(format!("{} {}", handler.name, handler.place()))
}

fn table_users(
    graph: &Graph,
    tables: &[NodeId],
    access: Option<EdgeLabel>,
    budget: Budget,
) -> Section {
    let mut edges = edges_of(graph, tables, Direction::Incoming);
    edges.retain(|(_, edge)| edge.relation != Relation::Contains);
    edges.retain(|(_, edge)| access.is_none_or(|asked| edge.label == asked));
    let users = group(graph, edges);
    let symbol = Symbol::of(graph, tables[0]);
    let verb = verb(access);
    let title = format!(
        "{} found to {verb} {symbol}:",
        counted(users.len(), "place")
    );
    let row = |user: &Neighbour<'_>| {
        let how = if access.is_some() {
            String::new()
        } else {
            labels(graph, &user.edges, &[])
        };
        let remarks = [how, statement_callers(graph, user.node)];
        let remarks: Vec<_> = remarks
            .into_iter()
            .filter(|remark| !remark.is_empty())
            .collect();
        Row::sites(graph, user).detailed(remarks.join("; "))
    };
    Section::new("table", title)
        .about(symbol)
        .listing(&users, budget, row)
        .with_note("A query whose table is computed, or whose model is not known, is not seen.")
}

/// The models of a table. Their users are the next place to look, since a generic repository is given a model.
fn model_sections(
    graph: &Graph,
    tables: &[NodeId],
    with_users: bool,
    budget: Budget,
) -> impl Iterator<Item = Section> {
    let mut mappings = edges_of(graph, tables, Direction::Incoming);
    mappings.retain(|(_, edge)| edge.label == EdgeLabel::MAPS_TABLE);
    let models: Vec<_> = mappings.iter().map(|&(model, _)| model).collect();
    let mut uses = edges_of(graph, &models, Direction::Incoming);
    uses.retain(|(user, edge)| {
        let user = &graph[*user];
        with_users && edge.is_use() && user.kind.is_callable() && !user.is_test
    });
    let lists = [
        (
            "models",
            "Stand for it in code, so their callers may use it too:",
            mappings,
        ),
        ("references", "Use those in another way:", uses),
    ];
    lists.into_iter().filter_map(move |(kind, title, edges)| {
        let row = |user: &Neighbour<'_>| Row::sites(graph, user);
        let list = Section::new(kind, title).listing(&group(graph, edges), budget, row);
        list.unless_empty()
    })
}

/// A statement is run by whoever uses the mapper's method or the variable that stands for it.
fn statement_callers(graph: &Graph, node: NodeId) -> String {
    if graph[node].kind != Kind::Statement {
        return String::new();
    }
    let callers_of = |nodes: &[NodeId]| -> Vec<NodeId> {
        let calls = edges_of(graph, nodes, Direction::Incoming).into_iter();
        let callers = group(graph, calls.filter(|(_, edge)| edge.is_use()));
        callers.into_iter().map(|caller| caller.node).collect()
    };
    let mut callers = Vec::new();
    for runner in callers_of(&[node]) {
        // A statement for an inherited method is run by its callers themselves.
        let is_mapper = graph[node].name().rsplit('#').next() == Some(graph[runner].name());
        match is_mapper || !graph[runner].kind.is_callable() {
            true => callers.extend(callers_of(&[runner])),
            false => callers.push(runner),
        }
    }
    let named: Vec<_> = callers
        .iter()
        .take(MAX_NAMED)
        .map(|&caller| &*graph[caller].qualified_name)
        .collect();
    match callers.len() - named.len() {
        _ if named.is_empty() => String::new(),
        0 => format!("run by {}", named.join(", ")),
        more => format!("run by {} and {more} more", named.join(", ")),
    }
}
