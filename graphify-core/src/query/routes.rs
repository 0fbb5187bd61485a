//! Finds routes by a request, templates by what code calls them, and tables by a question about them.

use super::codebase::Codebase;
use super::events::{self, Event};
use crate::graph::{EdgeLabel, Graph, Kind, NodeId};
use crate::http::{self, Methods, Pattern};

/// A longer question describes something, whatever paths it quotes.
const MAX_WORDS: usize = 12;

/// A question about an application's routes, tables or events.
pub enum Asked {
    /// The routes that a request fits best.
    Routes(Vec<NodeId>),
    /// All routes, or those below a path.
    RouteList(Vec<NodeId>),
    /// Who uses these tables, or who does so by this relation.
    Tables(Vec<NodeId>, Option<&'static str>),
    /// The question says that this is a table, but the graph has none of that name.
    UnknownTable(String),
    Event(Event),
}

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
    let mut handlers: Vec<_> = served.map(|(handler, _)| handler).collect();
    handlers.sort_by_key(|&handler| (!graph[handler].kind.is_callable(), graph.use_count(handler)));
    handlers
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

pub fn asked(codebase: Codebase<'_>, question: &str) -> Option<Asked> {
    let graph = codebase.graph;
    let is_punctuation = |c: char| "`\"'?,，？。".contains(c);
    let words: Vec<_> = question
        .split_whitespace()
        .map(|word| word.trim_matches(is_punctuation))
        .collect();
    if words.len() > MAX_WORDS {
        return None;
    }
    list(graph, &words)
        .or_else(|| request(graph, &words))
        .or_else(|| tables(graph, question))
        .or_else(|| events::asked(codebase, &words).map(Asked::Event))
}

/// "routes", "list all API endpoints", "routes under /admin".
fn list(graph: &Graph, words: &[&str]) -> Option<Asked> {
    const NOUNS: [&str; 7] = [
        "routes",
        "endpoints",
        "urls",
        "路由",
        "所有路由",
        "接口列表",
        "所有接口",
    ];
    const FRAMING: &str = "list show all the what which are there http api rest of this app project under below in me exist";

    let is_noun = |word: &&str| NOUNS.iter().any(|noun| noun.eq_ignore_ascii_case(word));
    let is_framing = |word: &&str| {
        word.starts_with('/')
            || FRAMING
                .split(' ')
                .any(|usual| usual.eq_ignore_ascii_case(word))
    };
    if !words.iter().any(is_noun) || !words.iter().all(|word| is_noun(word) || is_framing(word)) {
        return None;
    }
    let below = words.iter().find(|word| word.starts_with('/')).copied();
    let mut routes = all(graph);
    routes.retain(|&route| graph[route].signature.contains(below.unwrap_or_default()));
    (!routes.is_empty()).then_some(Asked::RouteList(routes))
}

fn request(graph: &Graph, words: &[&str]) -> Option<Asked> {
    let position = words
        .iter()
        .position(|word| word.starts_with('/') || word.contains("://"))?;
    let method = words[..position]
        .last()
        .filter(|word| Methods::named(word).is_some());
    let routes = serving(
        graph,
        &format!("{} {}", method.unwrap_or(&"ANY"), words[position]),
    );
    (!routes.is_empty()).then_some(Asked::Routes(routes))
}

/// "who writes to table orders", "what reads sys_user", "谁写入 sys_user 表".
fn tables(graph: &Graph, question: &str) -> Option<Asked> {
    let lowered = question.to_lowercase();
    let words: Vec<_> = lowered
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .collect();
    let has = |starts: &[&str]| {
        starts.iter().any(|start| match start.is_ascii() {
            true => words.iter().any(|word| {
                word.strip_prefix(start)
                    .is_some_and(|end| end.len() <= 3 && !end.contains('_'))
            }),
            false => lowered.contains(start),
        })
    };
    let relation = if has(&[
        "writ", "insert", "updat", "delet", "modif", "写", "修改", "更新", "插入", "删除",
    ]) {
        Some("writes")
    } else {
        has(&["read", "select", "quer", "读", "查"]).then_some("reads")
    };
    let says_table = has(&["table", "表"]);
    let asks_who = matches!(words.first(), Some(&("who" | "what" | "which" | "where")))
        || lowered.contains(['谁', '哪']);
    if !says_table && (relation.is_none() || !asks_who) {
        return None;
    }
    for (position, word) in words.iter().enumerate().rev() {
        let nodes: Vec<_> = graph.named(word).collect();
        let is_beside_table = [position.wrapping_sub(1), position + 1]
            .iter()
            .any(|&other| words.get(other) == Some(&"table"));
        // Without the word "table", the name may be a field's.
        let is_meant =
            is_beside_table || lowered.contains('表') || word.contains('_') && nodes.len() == 1;
        let tables: Vec<_> = nodes
            .into_iter()
            .filter(|&node| graph[node].kind == Kind::Table)
            .collect();
        if is_meant && !tables.is_empty() {
            return Some(Asked::Tables(tables, relation));
        }
    }
    // Any other definition of that name would be mistaken for the table.
    match words[..]
        .rsplit(|word| word.is_empty())
        .find(|run| !run.is_empty())?
    {
        [
            ..,
            "to" | "from" | "reads" | "writes" | "into",
            "table",
            name,
        ] if asks_who && relation.is_some() => Some(Asked::UnknownTable((*name).into())),
        _ => None,
    }
}
