//! Express, and the routers that are written like it: Koa's, Fastify's and Hono's.

use super::{methods_listed, verb};
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, entry, is_lambda, is_name, items, last_name, member,
};
use crate::index::conventions::scan::{Mounted, Scan, Vocabulary, is_stringy};
use crate::index::facts::{ExprId, Router, Target, Text};
use crate::index::syntax::Node;

pub static EXPRESS: Convention = Convention {
    families: &["javascript"],
    packages: &[
        "express",
        "koa",
        "@koa/router",
        "fastify",
        "hono",
        "restify",
        "elysia",
        "polka",
        "egg",
    ],
    on_call: Some(call),
    ..Convention::NONE
};

static ROUTERS: Vocabulary = Vocabulary {
    makes: |call| {
        call.name.ends_with("Router") && call.name != "useRouter" && call.name != "createRouter"
            || matches!(
                call.name,
                "express" | "Koa" | "fastify" | "Fastify" | "Hono" | "Elysia"
            )
    },
    groups: &["route", "basePath"],
    chains: |name| {
        verb(name).is_some()
            || matches!(
                name,
                "use" | "routes" | "allowedMethods" | "withTypeProvider"
            )
    },
    is_declared: |declaration| {
        ["Router", "Express", "Application", "FastifyInstance"]
            .iter()
            .any(|ty| declaration.contains(ty))
    },
};

/// Whether `call` adds a route. A request looks much the same: `api.get("/users", options)`.
pub fn is_route<'t>(scan: &Scan<'_, '_, 't>, call: Call<'t>) -> bool {
    let last = call.last_argument();
    let is_handler = last.exists() && last.kind() != "object" && !is_stringy(last)
        || entry(last, "handler").exists();
    if !is_handler || !call.receiver.exists() || !call.argument(1).exists() && !follows_route(call)
    {
        return false;
    }
    is_named_as_router(call) || scan.router(call.receiver, &ROUTERS).is_certain
}

fn is_named_as_router(call: Call<'_>) -> bool {
    let name = call
        .chain()
        .last()
        .unwrap_or(call)
        .receiver_name()
        .to_lowercase();
    ["app", "router", "routes", "route", "server", "fastify"]
        .iter()
        .any(|usual| name.ends_with(usual))
}

/// Whether the path has been given already, as in `router.route("/x").get(handler)`.
fn follows_route(call: Call<'_>) -> bool {
    call.chain()
        .skip(1)
        .any(|earlier| earlier.name == "route" && !earlier.argument(1).exists())
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let first = call.argument(0);
    match call.name {
        "use" if call.receiver.exists() => mount(scan, call),
        "route" if call.argument(1).exists() => mount(scan, call),
        "route" if call.option("handler").exists() => {
            let place = scan
                .router(call.receiver, &ROUTERS)
                .below(scan.text(call.option("url").or(call.option("path"))));
            scan.route_to(
                call,
                methods_listed(call.option("method")),
                place,
                call.option("handler"),
                &[],
            );
        }
        "register" if call.option("prefix").exists() => {
            let place = scan
                .router(call.receiver, &ROUTERS)
                .below(scan.text(call.option("prefix")));
            if let Some(plugin) = scan.handlers(first, "plugin").pop() {
                scan.mount(call.line(), Router::Definition(plugin), place);
            }
        }
        "prefix" if is_named_as_router(call) => {
            let router = scan.router(call.receiver, &ROUTERS).router;
            scan.prefix(call.line(), router, scan.text(first));
        }
        _ if call.option("prefix").exists() && (ROUTERS.makes)(call) => {
            scan.prefix(
                call.line(),
                scan.made_at(call.node),
                scan.text(call.option("prefix")),
            );
        }
        name if let Some(methods) = verb(name) => {
            if !is_route(scan, call) {
                return;
            }
            let has_path = !follows_route(call);
            // Koa takes a route's name before its path.
            let has_name = is_stringy(first) && is_stringy(call.argument(1));
            let first = call.argument(usize::from(has_name));
            let mut steps: Vec<_> = call
                .arguments()
                .skip(usize::from(has_path) + usize::from(has_name))
                .flat_map(items)
                .collect();
            let Some(last) = steps.pop() else { return };
            // Fastify also takes the handler among a route's options.
            let handler = entry(last, "handler").or(last);
            let paths = if has_path {
                items(first)
            } else {
                vec![first.absent()]
            };
            for path in paths {
                let path = scan.text(path);
                let mut place = scan.router(call.receiver, &ROUTERS);
                place.is_certain |= path.starts_with("/");
                if place.is_certain || !has_path {
                    scan.route_to(call, methods, place.below(path), handler, &steps);
                }
            }
        }
        _ if scan.is_imported
            && is_name(first)
            && first.text().to_lowercase().ends_with("router") =>
        {
            scan.pass_routers(call, &ROUTERS)
        }
        _ => {}
    }
}

fn mount<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let first = call.argument(0);
    let last = call.last_argument();
    if is_lambda(last) {
        return;
    }
    let parent = scan.router(call.receiver, &ROUTERS);
    if !parent.is_certain && !is_named_as_router(call) {
        return;
    }
    // A loop over a table of routers: `router.use(entry.path, entry.router)`.
    if let (Some((row, path)), Some((same, router))) = (member(first), member(last))
        && first != last
        && row.text() == same.text()
    {
        for row in scan
            .root
            .descendants()
            .filter(|node| node.kind() == "object")
        {
            let path = entry(row, path.text());
            let router = entry(row, router.text());
            if path.exists() && router.exists() {
                mount_one(scan, router, parent.clone().below(scan.text(path)));
            }
        }
        return;
    }
    let prefix = scan.text(first);
    let has_prefix = first != last
        && (prefix.literals().next().is_some()
            || Call::of(first).is_none() && !last_name(first).to_lowercase().contains("auth"));
    mount_one(
        scan,
        last,
        parent.below(if has_prefix { prefix } else { Text::default() }),
    );
}

fn mount_one<'t>(scan: &mut Scan<'_, '_, 't>, child: Node<'t>, place: Mounted) {
    let router = scan.router(child, &ROUTERS).router;
    if router != Router::Definition(Target::Value(ExprId::UNKNOWN)) {
        scan.mount(child.line(), router, place);
    }
}
