//! Django's URL patterns, and the routers of its REST framework.

use super::methods_listed;
use crate::http::Methods;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, ancestors, bases, class_around, name_of, pair, unquoted,
};
use crate::index::conventions::scan::{Mounted, Route, Scan, Vocabulary, assignment};
use crate::index::facts::{Router, Target};
use crate::index::syntax::Node;

pub static DJANGO: Convention = Convention {
    families: &["python"],
    packages: &["django", "Django", "rest_framework"],
    on_call: Some(call),
    on_annotation: Some(action),
    on_class: Some(inherited_actions),
    ..Convention::NONE
};

static ROUTERS: Vocabulary = Vocabulary {
    makes: |call| call.name.ends_with("Router"),
    groups: &[],
    chains: |_| false,
    is_declared: |_| false,
};

/// The methods of a view's class that the framework calls.
const HOOKS: [&str; 17] = [
    "dispatch",
    "get",
    "post",
    "put",
    "patch",
    "delete",
    "get_queryset",
    "get_object",
    "get_context_data",
    "form_valid",
    "list",
    "create",
    "retrieve",
    "update",
    "destroy",
    "perform_create",
    "perform_update",
];

/// Each action of a view set: its method, whether it is about one object, and the methods that it runs.
const ACTIONS: [(&str, bool, &[&str]); 6] = [
    ("GET", false, &["list", "get_queryset"]),
    ("POST", false, &["create", "perform_create"]),
    ("GET", true, &["retrieve", "get_object", "get_queryset"]),
    ("PUT", true, &["update", "perform_update"]),
    (
        "PATCH",
        true,
        &["partial_update", "update", "perform_update"],
    ),
    ("DELETE", true, &["destroy", "perform_destroy"]),
];

fn is_pattern(call: &Call<'_>) -> bool {
    matches!(call.name, "path" | "re_path" | "url")
        && call.argument(1).or(call.option("view")).exists()
        && !call.receiver.exists()
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    match call.name {
        _ if is_pattern(&call) => pattern(scan, call),
        "register"
            if call.argument(1).exists()
                && call.receiver_name().to_lowercase().contains("router") =>
        {
            view_set(scan, call)
        }
        "reverse" | "reverse_lazy" | "redirect" | "resolve_url" => {
            if let Some(name) = scan
                .string(call.argument(0).or(call.option("viewname")))
                .filter(|name| !name.contains('/'))
            {
                scan.names_route(call.site, name);
            }
        }
        _ => {}
    }
}

fn pattern<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    // Patterns that are written inside another belong to it.
    let outer = ancestors(call.node).filter_map(Call::of).find(is_pattern);
    let router = match outer {
        Some(outer) => inner_router(scan, outer),
        None => Router::Definition(scan.definition(call.node)),
    };
    let place = Mounted::at(router).below(scan.text(call.argument(0)));
    let view = call.argument(1).or(call.option("view"));
    let made = Call::of(view);
    if let Some(include) = made.filter(|made| made.name == "include") {
        let child = included(scan, call, include.argument(0));
        return scan.mount(call.line(), child, place);
    }
    if view.field("attribute").text() == "urls" {
        let child = included(scan, call, view);
        return scan.mount(call.line(), child, place);
    }
    let mut wrapped = std::iter::successors(made, |wrapper| Call::of(wrapper.last_argument()));
    let handlers = match wrapped.find(|made| made.name == "as_view") {
        Some(made) => {
            let class = scan.value(made.receiver);
            let actions = made
                .argument(0)
                .children()
                .filter_map(pair)
                .map(|(_, action)| unquoted(action));
            let mut names: Vec<_> = actions.collect();
            if names.is_empty() {
                names.extend(HOOKS);
            }
            let methods = names.into_iter().map(|name| scan.method(class, name));
            std::iter::once(Target::Value(class))
                .chain(methods)
                .collect()
        }
        None => scan.handlers(view, "view"),
    };
    let name = scan.string(call.option("name"));
    let route = Route {
        names: name.map(|name| names(scan, &name)).unwrap_or_default(),
        ..Route::new(Methods::ANY, place, handlers)
    };
    scan.route(call.line(), route);
}

fn inner_router<'t>(scan: &Scan<'_, '_, 't>, pattern: Call<'t>) -> Router {
    Router::Local {
        within: scan.enclosing(pattern.node),
        offset: pattern.node.start(),
    }
}

/// The router that `pattern` includes: a module by its dotted name, a list of patterns, or a router's `urls`.
fn included<'t>(scan: &mut Scan<'_, '_, 't>, pattern: Call<'t>, given: Node<'t>) -> Router {
    let given = if given.kind() == "tuple" {
        given.first()
    } else {
        given
    };
    if let Some(module) = scan.string(given) {
        return Router::Definition(Target::Value(scan.reader.module(&module)));
    }
    match given.kind() {
        "list" => {
            // `include([.., *router.urls])`
            let inner = inner_router(scan, pattern);
            for spread in given.children().filter(|item| item.kind() == "list_splat") {
                let child = included(scan, pattern, spread.first());
                scan.mount(spread.line(), child, Mounted::at(inner.clone()));
            }
            inner
        }

        _ if given.field("attribute").text() == "urls"
            && (scan.bound(given.first()).is_some() || given.first().text().contains("router")) =>
        {
            scan.router(given.first(), &ROUTERS).router
        }
        _ => Router::Definition(Target::Value(scan.value(given))),
    }
}

/// A route's name, and the same with the file's `app_name` before it.
fn names(scan: &Scan<'_, '_, '_>, name: &str) -> Vec<String> {
    let statements = scan
        .root
        .children()
        .filter_map(|statement| assignment(statement.first()));
    let mut namespaces = statements.filter(|(target, _)| target.text() == "app_name");
    let qualified = namespaces
        .next()
        .map(|(_, namespace)| format!("{}:{name}", unquoted(namespace)));
    qualified.into_iter().chain([name.to_owned()]).collect()
}

fn view_set<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let place = scan
        .router(call.receiver, &ROUTERS)
        .below(scan.text(call.argument(0)));
    let class = scan.value(call.argument(1));
    let base_name = scan.string(call.argument(2).or(call.option("basename")));
    // Without one the name is the model's, which the class is usually named after.
    let class_name = call
        .argument(1)
        .text()
        .rsplit('.')
        .next()
        .unwrap_or_default();
    let base_name =
        base_name.unwrap_or_else(|| class_name.trim_end_matches("ViewSet").to_lowercase());
    scan.mount(
        call.line(),
        Router::Definition(Target::Value(class)),
        place.clone(),
    );
    for (method, is_detail, hooks) in ACTIONS {
        let mut handlers = vec![Target::Value(class)];
        handlers.extend(hooks.iter().map(|hook| scan.method(class, hook)));
        let (path, suffix) = if is_detail {
            ("{pk}/", "detail")
        } else {
            ("/", "list")
        };
        let route = Route {
            names: names(scan, &format!("{base_name}-{suffix}")),
            needs_handler: true,
            ..Route::new(
                Methods::named(method).unwrap_or_default(),
                place.clone().below(path),
                handlers,
            )
        };
        scan.route(call.line(), route);
    }
}

/// The actions of a view set are also served wherever its subclasses are.
fn inherited_actions<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>) {
    if !name_of(class).ends_with("ViewSet") {
        return;
    }
    let place = Mounted::at(Router::Definition(scan.definition(class)));
    for base in bases(class).map(|base| base.field("value").or(base)) {
        let base = Router::Definition(Target::Callable(scan.value(base)));
        scan.mount(class.line(), base, place.clone());
    }
}

fn action<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, method: Node<'t>) {
    if call.name != "action" || !call.option("detail").exists() {
        return;
    }
    let class = class_around(method);
    let mut place = Mounted::at(Router::Definition(scan.definition(class)));
    if call.option("detail").text() == "True" {
        place = place.below("{pk}");
    }
    let path = scan
        .string(call.option("url_path"))
        .unwrap_or_else(|| name_of(method).into());
    let methods = match methods_listed(call.option("methods")) {
        Methods::ANY => Methods::GET,
        listed => listed,
    };
    let name = scan
        .string(call.option("url_name"))
        .unwrap_or_else(|| name_of(method).replace('_', "-"));
    let base_name = name_of(class).trim_end_matches("ViewSet").to_lowercase();
    let route = Route {
        names: vec![format!("{base_name}-{name}")],
        ..Route::new(
            methods,
            place.below(path + "/"),
            vec![scan.definition(method)],
        )
    };
    scan.route(call.line(), route);
}
