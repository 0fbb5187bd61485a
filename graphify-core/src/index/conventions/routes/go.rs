//! Go's routers: Gin, Echo, chi, Fiber, gorilla/mux and net/http.

use super::{method_named, methods_listed, verb};
use crate::http::Methods;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{Call, is_lambda, is_name, member};
use crate::index::conventions::scan::{Scan, Vocabulary};
use crate::index::facts::{Piece, Text};
use crate::index::syntax::Node;

pub static GO_ROUTERS: Convention = Convention {
    families: &["go"],
    packages: &[
        "net/http",
        "github.com/gin-gonic/gin",
        "github.com/labstack/echo",
        "github.com/go-chi/chi",
        "github.com/gofiber/fiber",
        "github.com/gorilla/mux",
        "github.com/julienschmidt/httprouter",
        "github.com/cloudwego/hertz",
    ],
    on_call: Some(call),
    ..Convention::NONE
};

static ROUTERS: Vocabulary = Vocabulary {
    makes: |call| {
        matches!(call.name, "NewRouter" | "NewServeMux" | "NewMux")
            || matches!(call.name, "New" | "Default")
                && matches!(
                    call.receiver.text(),
                    "gin" | "echo" | "fiber" | "httprouter"
                )
    },
    groups: &["Group", "Route", "PathPrefix", "Path"],
    chains: |name| {
        verb(name).is_some() || matches!(name, "Use" | "With" | "Subrouter" | "Methods" | "Name")
    },
    is_declared: |declaration| {
        [
            "Router",
            "IRoutes",
            "gin.Engine",
            "echo.Echo",
            "echo.Group",
            "Mux",
            "fiber.App",
        ]
        .iter()
        .any(|ty| {
            declaration
                .rsplit(' ')
                .next()
                .is_some_and(|declared| declared.contains(ty))
        })
    },
};

/// Whether `call` adds a route, and is no request such as `client.Post(url, kind, body)`.
pub fn is_route<'t>(scan: &Scan<'_, '_, 't>, call: Call<'t>) -> bool {
    let last = call.last_argument();
    let may_be_handler =
        is_lambda(last) || is_name(last) || member(last).is_some() || Call::of(last).is_some();
    let is_client =
        call.receiver.text() == "http" || call.receiver_name().to_lowercase().ends_with("client");
    if !call.argument(1).exists() || !may_be_handler || is_client || !call.receiver.exists() {
        return false;
    }
    !call.name.contains(char::is_lowercase) && !scan.is_test
        || scan.router(call.receiver, &ROUTERS).is_certain
        || !scan.is_test && scan.text(call.argument(0)).starts_with("/")
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let first = call.argument(0);
    let has_three = call.argument(2).exists();
    match call.name {
        "Mount" if call.argument(1).exists() => {
            let child = scan.router(call.argument(1), &ROUTERS).router;
            let place = scan.router(call.receiver, &ROUTERS).below(scan.text(first));
            scan.mount(call.line(), child, place);
        }
        // chi's `r.Route("/x", routes)`.
        "Route" if call.argument(1).exists() && !is_lambda(call.last_argument()) => {
            let child = scan.router(call.last_argument(), &ROUTERS).router;
            scan.mount(call.line(), child, scan.router(call.node, &ROUTERS));
        }
        "Handle" | "HandlerFunc" | "Method" | "MethodFunc" | "Add" | "Match" if has_three => {
            let methods = methods_listed(first);
            if methods != Methods::ANY {
                add(scan, call, methods, scan.text(call.argument(1)), 2);
            }
        }
        "Handle" | "HandleFunc" if call.argument(1).exists() => pattern(scan, call),
        // gorilla's `r.Path("/x").HandlerFunc(show)`.
        "Handler" | "HandlerFunc"
            if first.exists() && call.chain().any(|step| step.name == "Path") =>
        {
            add(scan, call, chained_methods(call), Text::default(), 0)
        }
        name if let Some(methods) = verb(name)
            && is_route(scan, call) =>
        {
            add(scan, call, methods, scan.text(first), 1)
        }
        _ if scan.is_imported && call.arguments().any(may_be_router) => {
            scan.pass_routers(call, &ROUTERS)
        }
        _ => {}
    }
}

fn may_be_router(argument: Node<'_>) -> bool {
    is_name(argument)
        || Call::of(argument)
            .is_some_and(|call| ROUTERS.groups.contains(&call.name) || call.name == "Use")
}

/// What gorilla's `.Methods(..)` lists, anywhere in the chain of `call`.
fn chained_methods(call: Call<'_>) -> Methods {
    let later = std::iter::successors(call.next(), Call::next);
    let lists = call
        .chain()
        .chain(later)
        .filter(|step| step.name == "Methods");
    let listed = lists.flat_map(|list| list.arguments());
    listed.filter_map(method_named).collect()
}

/// net/http's `"POST /orders/{id}"`, or gorilla's path with its methods after it.
fn pattern<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let mut path = scan.text(call.argument(0));
    let mut methods = chained_methods(call);
    if let Some(Piece::Literal(start)) = path.0.first_mut()
        && let Some((method, rest)) = start.split_once(' ')
    {
        methods = Methods::named(method).unwrap_or_default();
        *start = rest.trim_start().into();
    }
    let handler = call.argument(1);
    let stripping = Call::of(handler).filter(|wrapper| wrapper.name == "StripPrefix");
    if let Some(stripping) = stripping {
        let child = scan.router(stripping.argument(1), &ROUTERS).router;
        let place = scan
            .router(call.receiver, &ROUTERS)
            .below(scan.text(stripping.argument(0)));
        scan.mount(call.line(), child, place);
    } else if path.literals().any(|part| part.contains('/'))
        && !scan.router(handler, &ROUTERS).is_certain
    {
        add(scan, call, methods, path, 1);
    }
}

/// The functions start at the argument `first`.
fn add<'t>(
    scan: &mut Scan<'_, '_, 't>,
    call: Call<'t>,
    methods: Methods,
    path: Text,
    first: usize,
) {
    let mut steps: Vec<_> = call.arguments().skip(first).collect();
    let is_echo = scan.is_imported_from("github.com/labstack/echo");
    // Echo alone takes the handler before the middleware.
    let handler = steps.remove(if is_echo { 0 } else { steps.len() - 1 });
    let place = scan.router(call.receiver, &ROUTERS).below(path);
    scan.route_to(call, methods, place, handler, &steps);
}
