//! Laravel's routes, and Symfony's attributes.

use super::{methods_listed, verb};
use crate::graph::EdgeLabel;
use crate::http::Methods;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, ancestors, annotation, class_around, is_function, is_lambda, items, unquoted,
};
use crate::index::conventions::scan::{Mounted, Route, Scan};
use crate::index::conventions::wiring::callables::{callable, method_of};
use crate::index::conventions::words::singular;
use crate::index::facts::{Claim, Router, Target};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub static LARAVEL: Convention = Convention {
    families: &["php"],
    on_file: Some(file),
    on_call: Some(call),
    on_annotation: Some(attribute),
    ..Convention::NONE
};

/// Each action of a resource, with its methods and the end of its path. `{}` is the parameter.
const ACTIONS: [(&str, &[&str], &str); 7] = [
    ("index", &["GET"], ""),
    ("create", &["GET"], "create"),
    ("store", &["POST"], ""),
    ("show", &["GET"], "{}"),
    ("edit", &["GET"], "{}/edit"),
    ("update", &["PUT", "PATCH"], "{}"),
    ("destroy", &["DELETE"], "{}"),
];

/// What the groups around a route give it.
struct Group<'t> {
    place: Mounted,
    name: String,
    controller: Option<Node<'t>>,
}

/// Whether `call` is in a chain that starts at `Route::`.
pub fn is_on_router(call: Call<'_>) -> bool {
    let start = call.chain().last().unwrap_or(call).receiver.text();
    matches!(start.trim_start_matches('\\'), "Route" | "$router")
}

/// The routes of the file at `path`, which a provider knows by its path from `routes/` on.
fn router_of(path: &str) -> Router {
    match path.rsplit_once("routes/") {
        Some((_, name)) => Router::Application(Symbol::of(&format!("laravel {name}"))),
        None => Router::Root,
    }
}

fn file(scan: &mut Scan<'_, '_, '_>) {
    if scan.path.ends_with("routes/api.php") {
        scan.prefix(1, router_of(scan.path), "api".into());
    }
}

/// `Route::prefix('admin')->group(base_path('routes/admin.php'))`, or a `require` of that in a group.
fn include<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let path = scan.string(call.argument(0)).unwrap_or_default();
    if !path.contains("routes/") {
        return;
    }
    let given = Call::given(call.node).filter(|given| given.name == "group");
    let mut prefix = group(scan, given.unwrap_or(call)).place.prefix;
    if let Some(given) = given.filter(|given| given.option("prefix").exists()) {
        prefix = prefix.then("/").then(scan.text(given.option("prefix")));
    }
    if !prefix.0.is_empty() {
        let claim = Claim::Mounts {
            child: router_of(&path),
            parent: router_of(scan.path),
            prefix,
            replaces: true,
        };
        scan.claims.add(call.line(), claim);
    }
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let first = call.argument(0);
    match call.name {
        "route" | "to_route" | "redirectToRoute" | "generateUrl" | "assertRedirectToRoute" => {
            if let Some(name) = scan.string(first) {
                scan.names_route(call.site, name);
            }
        }
        "base_path" => include(scan, call),
        "resource" | "apiResource" if is_on_router(call) => resource(scan, call),
        "match" if is_on_router(call) => route(scan, call, methods_listed(first), 1),
        name if let Some(methods) = verb(name)
            && is_on_router(call) =>
        {
            route(scan, call, methods, 0)
        }
        _ => {}
    }
}

fn group<'t>(scan: &Scan<'_, '_, 't>, route: Call<'t>) -> Group<'t> {
    let mut group = Group {
        place: Mounted::at(router_of(scan.path)),
        name: String::new(),
        controller: None,
    };
    let around = ancestors(route.node)
        .filter(|outer| is_lambda(*outer))
        .filter_map(Call::given);
    let mut steps: Vec<_> = route
        .chain()
        .skip(1)
        .chain(around.flat_map(Call::chain))
        .collect();
    steps.reverse();
    for step in steps {
        let given = |name: &str| {
            if step.name == name {
                step.argument(0)
            } else {
                step.option(name)
            }
        };
        group.place = group.place.below(scan.text(given("prefix")));
        group.name += &scan
            .string(given("name").or(given("as")))
            .unwrap_or_default();
        if given("controller").exists() {
            group.controller = Some(given("controller"));
        }
    }
    group
}

/// The calls that are chained after `call`.
fn later(call: Call<'_>) -> impl Iterator<Item = Call<'_>> {
    std::iter::successors(call.next(), Call::next)
}

/// The path is the argument at `position`.
fn route<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, methods: Methods, position: usize) {
    let group = group(scan, call);
    let path = scan.text(call.argument(position));
    let action = call.option("uses").or(call.argument(position + 1));
    let handlers = if is_lambda(action) {
        scan.handlers(
            action,
            &format!(
                "handler of {methods} {}",
                path.literal().unwrap_or_default()
            ),
        )
    } else if let Some(controller) = group.controller.filter(|_| scan.string(action).is_some()) {
        vec![method_of(scan, controller, unquoted(action))]
    } else {
        vec![callable(scan, action).unwrap_or_else(|| method_of(scan, action, "__invoke"))]
    };
    let name = later(call)
        .find(|next| next.name == "name")
        .map(|named| named.argument(0));
    let name = scan.string(name.unwrap_or(call.option("as")));
    let route = Route {
        names: name.map(|name| group.name + &name).into_iter().collect(),
        ..Route::new(methods, group.place.below(path), handlers)
    };
    let def = scan.route(call.line(), route);
    for middleware in later(call).filter(|next| next.name == "middleware") {
        for class in items(middleware.argument(0))
            .into_iter()
            .filter(|one| one.text().ends_with("::class"))
        {
            let handle: Target = method_of(scan, class, "handle");
            scan.claims
                .links(call.line(), def, EdgeLabel::MIDDLEWARE, handle);
        }
    }
}

fn resource<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let Some(name) = scan.string(call.argument(0)) else {
        return;
    };
    let group = group(scan, call);
    // `photos.comments` is photos/{photo}/comments.
    let mut segments: Vec<_> = name.split('.').collect();
    let last = segments.pop().unwrap_or_default();
    let mut place = group.place;
    for outer in segments {
        place = place.below(format!("{outer}/{{{}}}", singular(outer)));
    }
    let lists = |option: &str, action: &str| {
        let listed = later(call).find(|next| next.name == option)?;
        Some(
            listed
                .arguments()
                .flat_map(items)
                .any(|one| unquoted(one) == action),
        )
    };
    for (action, methods, end) in ACTIONS {
        let is_form = matches!(action, "create" | "edit");
        if is_form && call.name == "apiResource"
            || lists("only", action) == Some(false)
            || lists("except", action) == Some(true)
        {
            continue;
        }
        let parameter = format!("{{{}}}", singular(last.rsplit('/').next().unwrap_or(last)));
        let place = place
            .clone()
            .below(last)
            .below(end.replace("{}", &parameter));
        let methods = methods.iter().copied().filter_map(Methods::named).collect();
        let route = Route {
            names: vec![format!(
                "{}{}.{action}",
                group.name,
                name.trim_start_matches('/')
            )],
            needs_handler: true,
            ..Route::new(
                methods,
                place,
                vec![method_of(scan, call.argument(1), action)],
            )
        };
        scan.route(call.line(), route);
    }
}

fn attribute<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, method: Node<'t>) {
    if call.name != "Route" || !is_function(method) {
        return;
    }
    let mut place = Mounted::at(Router::Root);
    let mut name = String::new();
    for part in annotation(class_around(method), &["Route"])
        .into_iter()
        .chain([call])
    {
        place = place.below(scan.text(part.argument(0).or(part.option("path"))));
        name += &scan.string(part.option("name")).unwrap_or_default();
    }
    let route = Route {
        names: vec![name],
        ..Route::new(
            methods_listed(call.option("methods")),
            place,
            vec![scan.definition(method)],
        )
    };
    scan.route(call.line(), route);
}
