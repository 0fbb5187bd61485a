//! axum's routers, and the attributes of Actix Web and Rocket.

use super::verb;
use crate::http::Methods;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::Call;
use crate::index::conventions::scan::{Mounted, Route, Scan, Vocabulary};
use crate::index::facts::Router;
use crate::index::syntax::Node;

pub static AXUM: Convention = Convention {
    families: &["rust"],
    packages: &["axum", "actix", "rocket"],
    on_call: Some(call),
    on_annotation: Some(attribute),
    ..Convention::NONE
};

static ROUTERS: Vocabulary = Vocabulary {
    makes: |call| call.name == "new" && call.receiver.text().contains("Router"),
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
        )
    },
    is_declared: |declaration| declaration.contains("Router"),
};

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let first = call.argument(0);
    match call.name {
        "route" => {
            let Some(served) = Call::of(call.argument(1)) else {
                return;
            };
            let place = scan.router(call.receiver, &ROUTERS).below(scan.text(first));
            for step in served.chain() {
                if let Some(methods) = verb(step.name).filter(|_| step.argument(0).exists()) {
                    scan.route_to(step, methods, place.clone(), step.argument(0), &[]);
                }
            }
        }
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

fn attribute<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, function: Node<'t>) {
    let Some(methods) = Methods::named(call.name) else {
        return;
    };
    let path = scan.string(call.argument(0)).unwrap_or_default();
    // Rocket writes the query's parameters after the path.
    let place = Mounted::at(Router::Root).below(path.split('?').next().unwrap_or_default());
    let handlers = vec![scan.definition(function)];
    scan.route(call.line(), Route::new(methods, place, handlers));
}
