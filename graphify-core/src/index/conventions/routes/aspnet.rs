//! ASP.NET's controllers and minimal APIs.

use crate::http::Methods;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, annotation, annotations, bases, methods, name_of,
};
use crate::index::conventions::scan::{Mounted, Route, Scan, Vocabulary};
use crate::index::facts::{Router, Target};
use crate::index::syntax::Node;

pub static ASP_NET: Convention = Convention {
    families: &["csharp"],
    on_call: Some(minimal_api),
    on_class: Some(controller),
    ..Convention::NONE
};

static ROUTERS: Vocabulary = Vocabulary {
    makes: |call| call.name == "Build",
    groups: &["MapGroup"],
    chains: |name| {
        ["With", "Require", "Add", "Has", "Allow", "Produces"]
            .iter()
            .any(|start| name.starts_with(start))
    },
    is_declared: |declaration| {
        declaration.contains("RouteBuilder")
            || declaration.contains("RouteGroupBuilder")
            || declaration.contains("WebApplication")
    },
};

fn minimal_api<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let Some(mapped) = call
        .name
        .strip_prefix("Map")
        .filter(|_| call.receiver.exists())
    else {
        return;
    };
    let place = scan.router(call.receiver, &ROUTERS);
    match Methods::named(mapped) {
        Some(methods) if call.argument(1).exists() => {
            let place = place.below(scan.text(call.argument(0)));
            scan.route_to(call, methods, place, call.last_argument(), &[]);
        }
        // The project's own extension, as in `app.MapGroup("/orders").MapOrders()`.
        None if !place.prefix.0.is_empty() && mapped != "Group" => {
            let function = Target::Callable(scan.callee(call));
            scan.mount(call.line(), Router::Definition(function), place);
        }
        _ => {}
    }
}

/// A Razor page is served at its path below `Pages`, by its methods `OnGet`, `OnPost` and so on.
fn page<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>, stem: &str) {
    let Some((outer, path)) = stem.rsplit_once("Pages/") else {
        return;
    };
    let area = outer.rsplit_once("Areas/").map_or("", |(_, area)| area);
    let path = path.strip_suffix("Index").unwrap_or(path);
    for method in methods(class) {
        let handled = name_of(method).strip_prefix("On").unwrap_or_default();
        let verb = ["Get", "Post", "Put", "Delete"]
            .into_iter()
            .find(|verb| handled.starts_with(verb));
        if let Some(methods) = verb.and_then(Methods::named) {
            let place = Mounted::at(Router::Root).below(area).below(path);
            scan.route(
                method.line(),
                Route::new(methods, place, vec![scan.definition(method)]),
            );
        }
    }
}

fn controller<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>) {
    if let Some(stem) = scan.path.strip_suffix(".cshtml.cs") {
        return page(scan, class, stem);
    }
    let router = Router::Definition(scan.definition(class));
    let template = annotation(class, &["Route", "RoutePrefix"]);
    let is_controller = name_of(class).ends_with("Controller");
    let base = bases(class).next();
    match (template, base) {
        (Some(template), _) => scan.prefix(
            template.line(),
            router.clone(),
            scan.text(template.argument(0)),
        ),
        (None, Some(base)) if is_controller => {
            let base = Router::Definition(Target::TypeOf(scan.value(base)));
            scan.mount(class.line(), router.clone(), Mounted::at(base));
        }
        _ => {}
    }
    // A controller of views is reached as /Controller/Action unless an attribute says otherwise.
    let is_conventional =
        is_controller && template.is_none() && base.is_some_and(|base| base.text() == "Controller");
    for action in methods(class).filter(|method| method.kind() == "method_declaration") {
        let attributes = annotations(action);
        let verb = |attribute: &Call<'t>| Methods::named(attribute.name.strip_prefix("Http")?);
        let shared: Methods = attributes.iter().filter_map(verb).collect();
        let mut routes = Vec::new();
        for attribute in attributes
            .iter()
            .filter(|attribute| attribute.argument(0).exists())
        {
            let methods = verb(attribute).or((attribute.name == "Route").then_some(shared));
            routes.extend(methods.map(|methods| {
                (
                    methods,
                    scan.string(attribute.argument(0)).unwrap_or_default(),
                )
            }));
        }
        let is_public = action.children().any(|part| part.text() == "public");
        if routes.is_empty() && is_conventional && is_public {
            routes.push((shared, "/[controller]/[action]".into()));
        } else if routes.is_empty() && shared != Methods::ANY {
            routes.push((shared, String::new()));
        }
        let controller = name_of(class).trim_end_matches("Controller");
        let name = name_of(action).trim_end_matches("Async");
        for (methods, path) in routes {
            let is_absolute = path.starts_with(['/', '~']);
            let place = Mounted::at(if is_absolute {
                Router::Root
            } else {
                router.clone()
            });
            let route = Route {
                tokens: vec![
                    ("[controller]".into(), controller.into()),
                    ("[action]".into(), name.into()),
                ],
                names: vec![format!("{controller}.{name}")],
                ..Route::new(
                    methods,
                    place.below(path.trim_start_matches('~')),
                    vec![scan.definition(action)],
                )
            };
            scan.route(action.line(), route);
        }
    }
}
