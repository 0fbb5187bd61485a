//! The words for routes, tables and events.

use super::answer::{Answer, Section};
use super::budget::Budget;
use super::row::{Priority, Row, Symbol, counted, labels};
use super::{mentions, node};
use crate::graph::{Direction, EdgeLabel, Graph, Kind, NodeId, Relation};
use crate::query::edges::{edges_of, group, is_guess};
use crate::query::routes::{Asked, handlers, is_template};
use crate::query::{Codebase, Neighbour};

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
        Asked::UnknownTable(name) => {
            let title = format!(
                "No table named {name} is known: its name may be computed, or its ORM is not read."
            );
            sections.push(Section::new("table", title));
            sections.extend(mentions::of_word(codebase, name, budget));
        }
        Asked::Event(event) => {
            let name = &event.name;
            let title = format!("{} of {name}:", counted(event.listeners.len(), "listener"));
            let listeners =
                Section::new("listeners", title).listing(&event.listeners, budget, |&listener| {
                    Row::of(graph, listener)
                });
            sections.push(listeners.with_share(3));
            let publishers = group(graph, event.publishers.iter().copied());
            let publishers = Section::new("publishers", format!("Publish {name}:")).listing(
                &publishers,
                budget,
                |publisher| Row::sites(graph, publisher),
            );
            sections.extend(publishers.unless_empty());
        }
        Asked::Tables(tables, relation) => {
            sections.push(table_users(graph, tables, *relation, budget));
            sections.extend(models(graph, tables, budget).filter(|_| relation.is_some()));
        }
    }
    Answer::new(sections, budget)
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

/// Who requests `nodes` if they are routes, or else the routes that lead to them.
pub fn requests(graph: &Graph, nodes: &[NodeId], budget: Budget) -> Option<Section> {
    let mut users = edges_of(graph, nodes, Direction::Incoming);
    users.retain(|(_, edge)| edge.relation != Relation::Contains);
    let users = group(graph, users);
    let names: Vec<_> = nodes
        .iter()
        .take(MAX_NAMED)
        .map(|&route| graph[route].name())
        .collect();
    let title = format!("Request or link to {}:", names.join(", "));
    let row = |user: &Neighbour<'_>| {
        let doubt = if user.edges.iter().all(is_guess) {
            "may mean another route"
        } else {
            ""
        };
        Row::sites(graph, user).detailed(doubt)
    };
    let mut section = Section::new("requests", title).listing(&users, budget, row);
    // The handler's source would otherwise leave no room for any test.
    for row in section.rows.iter_mut().take(MAX_NAMED) {
        row.priority = Priority::Product;
    }
    section.with_share(3).unless_empty()
}

/// Which uses of a route or a template the graph cannot see. Code does not write their whole names, so it says
/// nothing that the text has no mention of them.
pub fn unseen_uses(graph: &Graph, node: NodeId) -> Option<String> {
    let name = graph[node].name();
    let (what, word) = match graph[node].kind {
        Kind::Route => {
            let segments = name.split('/').skip(1);
            let literal = segments.filter(|one| !one.is_empty() && !one.contains('{'));
            ("A request whose URL", literal.last()?)
        }
        Kind::File if is_template(name) => {
            let stem = name.split('.').next()?;
            ("A use whose name", stem.trim_start_matches('_'))
        }
        _ => return None,
    };
    Some(format!(
        "{what} is computed has no edge; search for \"{word}\" to be sure."
    ))
}

fn table_users(
    graph: &Graph,
    tables: &[NodeId],
    relation: Option<&str>,
    budget: Budget,
) -> Section {
    let mut edges = edges_of(graph, tables, Direction::Incoming);
    edges.retain(|(_, edge)| edge.relation != Relation::Contains);
    edges.retain(|(_, edge)| relation.is_none_or(|relation| graph.words(edge).0 == relation));
    let users = group(graph, edges);
    let symbol = Symbol::of(graph, tables[0]);
    let verb = relation.map_or("use", |relation| relation.trim_end_matches('s'));
    let title = format!(
        "{} found to {verb} {symbol}:",
        counted(users.len(), "place")
    );
    let row = |user: &Neighbour<'_>| {
        let how = if relation.is_some() {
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

fn models(graph: &Graph, tables: &[NodeId], budget: Budget) -> Option<Section> {
    let mut edges = edges_of(graph, tables, Direction::Incoming);
    edges.retain(|(_, edge)| edge.label == EdgeLabel::MAPS_TABLE);
    let title = "Stand for it in code, so their callers may use it too:";
    Section::new("models", title)
        .listing(&group(graph, edges), budget, |model| {
            Row::sites(graph, model)
        })
        .unless_empty()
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
    let callers = callers_of(&callers_of(&[node]));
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
