//! FastAPI and Flask, with Flask's resource classes: routes in decorators, on routers that are included in others.

use super::methods_listed;
use crate::http::Methods;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{Call, is_class, name_of};
use crate::index::conventions::scan::{Mounted, Route, Scan, Vocabulary};
use crate::index::facts::{Claim, ExprId, Router, Target};
use crate::index::syntax::Node;

pub static FASTAPI_AND_FLASK: Convention = Convention {
    families: &["python"],
    packages: &[
        "fastapi",
        "flask",
        "Flask",
        "starlette",
        "quart",
        "sanic",
        "ninja",
        "bottle",
        "aiohttp",
    ],
    on_call: Some(call),
    on_annotation: Some(decorator),
    ..Convention::NONE
};

static ROUTERS: Vocabulary = Vocabulary {
    makes: |call| {
        call.name.ends_with("Router")
            || call.name.ends_with("Blueprint")
            || matches!(
                call.name,
                "FastAPI" | "Flask" | "Namespace" | "Api" | "NinjaAPI"
            )
    },
    groups: &[],
    chains: |_| false,
    is_declared: |_| false,
};

fn decorator<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, target: Node<'t>) {
    let methods = match call.name {
        "route" | "api_route" if call.option("methods").exists() => {
            methods_listed(scan.follow(call.option("methods")))
        }
        "route" | "api_route" | "websocket" => Methods::GET,
        name if let Some(methods) = Methods::named(name) => methods,
        _ => return,
    };
    let given = call
        .argument(0)
        .or(call.option("path"))
        .or(call.option("rule"));
    let path = scan.text(given);
    // `@mock.patch("a.b")` has the same shape.
    if !call.receiver.exists()
        || !given.exists()
        || call.receiver_name() == "mock"
        || path
            .literal()
            .is_some_and(|path| !path.is_empty() && !path.starts_with('/'))
    {
        return;
    }
    let place = scan.router(call.receiver, &ROUTERS).below(path);
    if is_class(target) {
        let class = scan.class_value(target);
        return resource(scan, call, &place, class);
    }
    let name = scan.string(call.option("endpoint").or(call.option("name")));
    let route = Route {
        names: names(scan, call, &name.unwrap_or_else(|| name_of(target).into())),
        ..Route::new(methods, place, vec![scan.definition(target)])
    };
    scan.route(call.line(), route);
}

/// What `url_for` calls a route. A blueprint's name comes first, if this file says it.
fn names<'t>(scan: &Scan<'_, '_, 't>, call: Call<'t>, endpoint: &str) -> Vec<String> {
    let blueprint =
        Call::of(scan.follow(call.receiver)).filter(|made| made.name.ends_with("Blueprint"));
    match blueprint.and_then(|made| scan.string(made.argument(0))) {
        Some(blueprint) => vec![format!("{blueprint}:{endpoint}"), endpoint.into()],
        None => vec![endpoint.into()],
    }
}

/// A class has a route for each method that is named after one of HTTP's.
fn resource<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, place: &Mounted, class: ExprId) {
    for name in ["get", "post", "put", "patch", "delete"] {
        let methods = Methods::named(name).unwrap_or_default();
        let route = Route {
            needs_handler: true,
            ..Route::new(methods, place.clone(), vec![scan.method(class, name)])
        };
        scan.route(call.line(), route);
    }
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let first = call.argument(0);
    match call.name {
        "include_router" | "register_blueprint" | "add_namespace" | "mount" | "add_router" => {
            let (child, prefix) = match call.name {
                "mount" | "add_router" => (call.argument(1), first),
                _ => (
                    first,
                    call.argument(1)
                        .or(call.option("prefix"))
                        .or(call.option("url_prefix"))
                        .or(call.option("path")),
                ),
            };
            let claim = Claim::Mounts {
                child: scan.router(child, &ROUTERS).router,
                parent: scan.router(call.receiver, &ROUTERS).router,
                prefix: scan.text(prefix),
                replaces: prefix.exists()
                    && matches!(call.name, "register_blueprint" | "add_namespace"),
            };
            scan.claims.add(call.line(), claim);
        }
        "add_resource" => {
            for path in call.arguments().skip(1) {
                let place = scan.router(call.receiver, &ROUTERS).below(scan.text(path));
                resource(scan, call, &place, scan.value(first));
            }
        }
        "add_url_rule" | "add_api_route" | "add_route" => added(scan, call),
        "url_for" | "url_path_for" => {
            if let Some(name) = scan.string(first) {
                scan.names_route(call.site, name.replace('.', ":"));
            }
        }
        _ if call.name.starts_with(char::is_uppercase) && (ROUTERS.makes)(call) => made(scan, call),
        _ => {}
    }
}

fn made<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let router = scan.made_at(call.node);
    let mut prefix = scan.text(
        call.option("prefix")
            .or(call.option("url_prefix"))
            .or(call.option("path")),
    );
    if call.name == "Namespace" && prefix.0.is_empty() {
        prefix = scan.text(call.argument(0));
    }
    if !prefix.0.is_empty() {
        scan.prefix(call.line(), router.clone(), prefix);
    }
    if call.name == "Api" && call.argument(0).exists() {
        let parent: Router = scan.router(call.argument(0), &ROUTERS).router;
        scan.mount(call.line(), router, Mounted::at(parent));
    }
}

fn added<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let place = scan
        .router(call.receiver, &ROUTERS)
        .below(scan.text(call.argument(0)));
    let view = call
        .option("view_func")
        .or(call.option("endpoint"))
        .or(call.last_argument());
    match Call::of(scan.follow(view)) {
        Some(made) if made.name == "as_view" => {
            resource(scan, call, &place, scan.value(made.receiver))
        }
        _ => {
            let handlers = vec![Target::Callable(scan.value(view))];
            let route = Route {
                needs_handler: true,
                ..Route::new(methods_listed(call.option("methods")), place, handlers)
            };
            scan.route(call.line(), route);
        }
    }
}
