//! The routers of axum and Actix Web, and the attributes of Actix Web and Rocket.

use super::verb;
use crate::http::Methods;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::Call;
use crate::index::conventions::scan::{Mounted, Route, Scan, Vocabulary};
use crate::index::facts::{Expr, Router, Target};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub static AXUM: Convention = Convention {
    families: &["rust"],
    packages: &["axum", "actix", "rocket"],
    on_call: Some(call),
    on_annotation: Some(attribute),
    ..Convention::NONE
};

static ROUTERS: Vocabulary = Vocabulary {
    makes: |call| {
        let made = call.receiver.text();
        call.name == "new" && (made.contains("Router") || made == "App") || is_scope(call)
    },
    groups: &[],
    chains: |name| {
        matches!(
            name,
            "route"
                | "nest"
                | "merge"
                | "layer"
                | "route_layer"
                | "with_state"
                | "fallback"
                | "fallback_service"
                | "nest_service"
                | "clone"
                | "service"
                | "configure"
                | "wrap"
                | "app_data"
        )
    },
    is_declared: |declaration| {
        declaration.contains("Router") || declaration.contains("ServiceConfig")
    },
};

/// Whether it makes one of Actix's routers that have a prefix.
fn is_scope(call: Call<'_>) -> bool {
    matches!(call.name, "scope" | "resource") && call.receiver.text().ends_with("web")
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let first = call.argument(0);
    match call.name {
        _ if is_scope(call) => scan.prefix(call.line(), scan.made_at(call.node), scan.text(first)),
        "route" => {
            let Some(served) = Call::of(call.last_argument()) else {
                return;
            };
            let mut place = scan.router(call.receiver, &ROUTERS);
            if served.node != first {
                place = place.below(scan.text(first));
            }
            for step in served.chain() {
                // Actix writes `web::get().to(handler)` for axum's `get(handler)`.
                let given = step.next().filter(|next| next.name == "to");
                let handler = given.unwrap_or(step).argument(0);
                if let Some(methods) = verb(step.name).filter(|_| handler.exists()) {
                    scan.route_to(step, methods, place.clone(), handler, &[]);
                }
            }
        }
        "service" | "configure" if scan.router(call.receiver, &ROUTERS).is_certain => {
            let child = scan.router(first, &ROUTERS).router;
            scan.mount(call.line(), child, scan.router(call.receiver, &ROUTERS));
        }
        "mount" if call.argument(1).exists() => rocket_mount(scan, call),
        "nest" | "merge" => {
            let mut place = scan.router(call.receiver, &ROUTERS);
            if call.name == "nest" {
                place = place.below(scan.text(first));
            } else if !place.is_certain && !scan.is_imported {
                return;
            }
            let child = scan.router(call.last_argument(), &ROUTERS).router;
            scan.mount(call.line(), child, place);
        }
        _ => {}
    }
}

/// `mount("/api", routes![index, users::list])`, or a function that returns such a list.
fn rocket_mount<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let place = Mounted::at(Router::Root).below(scan.text(call.argument(0)));
    let Some(list) = call.argument(1).text().strip_prefix("routes!") else {
        // The handlers of a module's `routes()` are beside it.
        if let Some(listing) = Call::of(call.argument(1)).filter(|made| made.receiver.exists()) {
            let module = named(scan, call, listing.receiver.text());
            scan.mount(call.line(), module, place);
        }
        return;
    };
    for path in list.trim_matches(['[', ']']).split(',') {
        let handler = named(scan, call, path.trim());
        scan.mount(call.line(), handler, place.clone());
    }
}

/// The routes in the definition that `path` names where `call` is.
fn named<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, path: &str) -> Router {
    let mut names = path.split("::");
    let mut value = scan.reader.intern(Expr::Name {
        name: Symbol::of(names.next().unwrap_or_default()),
        scope: scan.enclosing(call.node),
    });
    for name in names {
        value = scan.reader.path_named(value, name);
    }
    Router::Definition(Target::Value(value))
}

fn attribute<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, function: Node<'t>) {
    let Some(methods) = Methods::named(call.name) else {
        return;
    };
    let path = scan.string(call.argument(0)).unwrap_or_default();
    // Rocket writes the query's parameters after the path.
    let path = path.split('?').next().unwrap_or_default();
    let place = Mounted::at(Router::Definition(scan.definition(function))).below(path);
    let handlers = vec![scan.definition(function)];
    scan.route(call.line(), Route::new(methods, place, handlers));
}
