//! The words for who uses a route or a template.

use super::answer::Section;
use super::budget::Budget;
use super::row::{Priority, Row};
use crate::graph::{Direction, Graph, Kind, NodeId, Relation};
use crate::query::Neighbour;
use crate::query::edges::{edges_of, group, is_guess};
use crate::query::routes::is_template;

/// How many routes a title names, and how many requests are kept whatever else is cut.
const MAX_NAMED: usize = 3;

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
