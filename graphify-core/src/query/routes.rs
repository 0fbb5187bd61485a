//! Finds routes by a request, and templates by what code calls them.

use super::edges::owner;
use crate::graph::{EdgeLabel, Graph, Kind, NodeId, Relation};
use crate::http::{self, Methods, Pattern};

struct AllRoutes(Vec<NodeId>);

/// In the order of their paths, those of the product first.
pub fn all(graph: &Graph) -> Vec<NodeId> {
    let routes = graph.derived(|| {
        let routes = graph.nodes().filter(|(_, node)| node.kind == Kind::Route);
        let mut routes: Vec<_> = routes.map(|(id, _)| id).collect();
        routes.sort_by_key(|&id| (graph[id].is_test, path_of(graph[id].name()), id));
        AllRoutes(routes)
    });
    routes.0.clone()
}

/// A route's functions, before the classes and wrappers that they are in.
pub fn handlers(graph: &Graph, route: NodeId) -> Vec<NodeId> {
    let served = graph
        .outgoing(route)
        .filter(|(_, edge)| edge.label == EdgeLabel::ROUTES_TO);
    let served = served.map(|(handler, _)| implementation(graph, handler).unwrap_or(handler));
    let mut handlers: Vec<_> = served.collect();
    handlers.sort_by_key(|&handler| (!graph[handler].kind.is_callable(), graph.use_count(handler)));
    handlers
}

/// The code behind a method of an interface: the product's only one, or else the only one in the interface's file.
fn implementation(graph: &Graph, method: NodeId) -> Option<NodeId> {
    owner(graph, method).filter(|&outer| graph[outer].kind == Kind::Interface)?;
    let overrides = graph.incoming(method);
    let overrides = overrides.filter(|(_, edge)| edge.relation == Relation::Overrides);
    let mut found: Vec<_> = overrides.map(|(node, _)| node).collect();
    found.retain(|&node| !graph[node].is_test);
    if found.len() > 1 {
        found.retain(|&node| graph[node].file == graph[method].file);
    }
    found.pop().filter(|_| found.is_empty())
}

fn path_of(route: &str) -> &str {
    route.split_once(' ').map_or(route, |(_, path)| path)
}

fn methods_of(written: &str) -> Methods {
    written.split('|').filter_map(Methods::named).collect()
}

/// The routes that serve `POST /orders/7/refund`, or a path or a URL alone.
pub fn serving(graph: &Graph, request: &str) -> Vec<NodeId> {
    let (method, url) = request.split_once(' ').unwrap_or(("", request));
    let methods = methods_of(method);
    let path = match url.trim().split_once("://") {
        Some((_, address)) => address.find('/').map_or("", |start| &address[start..]),
        None => url.trim(),
    };
    if !path.starts_with('/') || methods == Methods::ANY && !matches!(method, "" | "ANY") {
        return Vec::new();
    }
    let path = path.split('?').next().unwrap_or(path);
    let request = Pattern::parse(&http::with_braces(path));
    let mut fitting = Vec::new();
    for route in all(graph) {
        let node = &graph[route];
        // A route that is mounted several times has all of its paths in its signature.
        for (allowed, path) in node
            .signature
            .split(", ")
            .filter_map(|one| one.split_once(' '))
        {
            if methods_of(allowed).admits(methods)
                && let Some(fit) = Pattern::parse(path).fit(&request)
                && fit.is_sure
            {
                fitting.push(((!node.is_test, fit), route));
            }
        }
    }
    let best = fitting.iter().map(|&(rank, _)| rank).max();
    fitting.retain(|&(rank, _)| Some(rank) == best);
    fitting.dedup();
    fitting.into_iter().map(|(_, route)| route).collect()
}

const TEMPLATE_EXTENSIONS: [&str; 15] = [
    "razor",
    "cshtml",
    "blade.php",
    "html.erb",
    "html.haml",
    "html.slim",
    "html.twig",
    "html",
    "ftl",
    "ejs",
    "pug",
    "hbs",
    "njk",
    "jinja",
    "tmpl",
];

pub fn is_template(file_name: &str) -> bool {
    let extension = file_name
        .split_once('.')
        .map_or("", |(_, extension)| extension);
    TEMPLATE_EXTENSIONS.contains(&extension)
}

/// The ends of the paths that a template may have if code calls it `name`, as `Spinner`, `shop.cart` or `polls/row`.
pub fn template_paths(name: &str) -> impl Iterator<Item = String> {
    let path = name.replace('.', "/");
    let (folder, stem) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let stems = [format!("{folder}{stem}"), format!("{folder}_{stem}")];
    stems
        .into_iter()
        .flat_map(|stem| TEMPLATE_EXTENSIONS.map(|extension| format!("{stem}.{extension}")))
}
