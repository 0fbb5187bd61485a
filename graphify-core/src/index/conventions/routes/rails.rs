//! Rails' routes, the helpers that are named after them, and the actions that controller tests name.

use heck::ToUpperCamelCase;

use super::methods_listed;
use crate::graph::EdgeLabel;
use crate::http::Methods;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, ancestors, class_around, is_symbol, items, name_of, unquoted,
};
use crate::index::conventions::scan::{Mounted, Route, Scan};
use crate::index::conventions::words::{plural, singular};
use crate::index::facts::{Claim, Key, Router, Target};
use crate::index::syntax::Node;

pub static RAILS: Convention = Convention {
    families: &["ruby"],
    on_file: Some(file),
    on_call: Some(call),
    ..Convention::NONE
};

/// Each action of a resource: its methods, whether it is about one member, and the end of its path.
const ACTIONS: [(&str, &[&str], bool, &str); 7] = [
    ("index", &["GET"], false, ""),
    ("create", &["POST"], false, ""),
    ("new", &["GET"], false, "new"),
    ("show", &["GET"], true, ""),
    ("edit", &["GET"], true, "edit"),
    ("update", &["PUT", "PATCH"], true, ""),
    ("destroy", &["DELETE"], true, ""),
];

/// The routes of one path are declared within this many claims of each other.
const MAX_RECENT: usize = 60;

/// A path, and what the names of the routes below it end or start with.
#[derive(Clone, Default)]
struct Stem {
    path: String,
    name: String,
}

/// What the blocks around a route give it.
#[derive(Clone, Default)]
struct Scope {
    stem: Stem,
    /// The folders of its controllers, each with a slash after it.
    module: String,
    controller: String,
    /// Those of the resource around it.
    member: Stem,
    collection: Stem,
    /// In a `member` or `collection` block a route's own name comes first.
    is_action: bool,
}

fn is_routes(path: &str) -> bool {
    path.ends_with("config/routes.rb") || path.contains("config/routes/")
}

fn file(scan: &mut Scan<'_, '_, '_>) {
    if is_routes(scan.path) {
        read(scan, scan.root, &Scope::default());
    } else if scan.root.text().contains("_path") || scan.root.text().contains("_url") {
        for name in scan
            .root
            .descendants()
            .filter(|node| node.kind() == "identifier")
        {
            if let Some(route) = helper(name.text()).filter(|_| scan.bound(name).is_none()) {
                // The helper gives the path, and the call around it the method.
                let around = ancestors(name).take(4).filter_map(Call::of);
                let mut methods = around.filter_map(|call| Methods::named(call.name));
                let method = methods.next().unwrap_or(Methods::GET);
                scan.names_route(name, format!("{method}:{route}"));
            }
        }
    }
}

/// The route that a helper such as `edit_story_path` is named after.
pub fn helper(name: &str) -> Option<&str> {
    name.strip_suffix("_path").or(name.strip_suffix("_url"))
}

/// The routes of one path share a name. It stands for the first of them, and for each with its method before it.
fn names(scan: &Scan<'_, '_, '_>, methods: Methods, name: String) -> Vec<String> {
    let mut names: Vec<_> = methods
        .to_string()
        .split('|')
        .map(|method| format!("{method}:{name}"))
        .collect();
    let plain = Key::from(name.as_str());
    let mut recent = scan.claims.stated.iter().rev().take(MAX_RECENT);
    if !recent.any(|stated| matches!(&stated.claim, Claim::Provides { key, .. } if *key == plain)) {
        names.push(name);
    }
    names
}

fn joined(first: &str, second: &str) -> String {
    format!("{first}_{second}").trim_matches('_').to_owned()
}

fn read<'t>(scan: &mut Scan<'_, '_, 't>, node: Node<'t>, scope: &Scope) {
    let Some(call) = Call::of(node) else {
        return node.children().for_each(|child| read(scan, child, scope));
    };
    let option = |name: &str| scan.string(call.option(name));
    let first = scan.string(call.argument(0)).unwrap_or_default();
    let mut inner = scope.clone();
    match call.name {
        "namespace" | "scope" => {
            let usual = if call.name == "namespace" {
                first.as_str()
            } else {
                ""
            };
            inner.stem.path += &format!("/{}", option("path").unwrap_or_else(|| first.clone()));
            inner.stem.name = joined(&scope.stem.name, option("as").as_deref().unwrap_or(usual));
            inner.module += &format!("{}/", option("module").as_deref().unwrap_or(usual));
            inner.controller = option("controller").unwrap_or(inner.controller);
        }
        "controller" => inner.controller = first,
        "member" | "collection" => inner = on(scope, call.name),
        "resources" | "resource" => {
            for name in call.arguments().filter(|name| is_symbol(*name)) {
                inner = resource(scan, call, unquoted(name), scope);
            }
        }
        "root" => {
            let target = option("to").unwrap_or(first);
            let name = joined(&scope.stem.name, "root");
            add(
                scan,
                call,
                scope,
                (Methods::GET, scope.stem.path.clone()),
                &target,
                name,
            );
        }
        "match" => single(scan, call, methods_listed(call.option("via")), scope),
        name if let Some(methods) = Methods::named(name) => single(scan, call, methods, scope),
        _ => {}
    }
    read(scan, node.field("block"), &inner);
}

fn on(scope: &Scope, part: &str) -> Scope {
    let stem = if part == "member" {
        &scope.member
    } else {
        &scope.collection
    };
    Scope {
        stem: stem.clone(),
        is_action: true,
        ..scope.clone()
    }
}

/// Adds a resource's routes, and returns the scope of its block.
fn resource<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, name: &str, outer: &Scope) -> Scope {
    let option = |name: &str| scan.string(call.option(name));
    let is_plural = call.name == "resources";
    let path = format!(
        "{}/{}",
        outer.stem.path,
        option("path").as_deref().unwrap_or(name)
    );
    let called = option("as").unwrap_or_else(|| name.into());
    let one = if is_plural {
        singular(&called)
    } else {
        called.clone()
    };
    let key = option("param").unwrap_or_else(|| "id".into());
    let stem = |parameter: String| Stem {
        path: if is_plural {
            format!("{path}/:{parameter}")
        } else {
            path.clone()
        },
        name: joined(&outer.stem.name, &one),
    };
    let scope = Scope {
        stem: stem(format!("{one}_{key}")),
        member: stem(key.clone()),
        collection: Stem {
            path: path.clone(),
            name: joined(&outer.stem.name, &called),
        },
        module: format!("{}{}/", outer.module, option("module").unwrap_or_default()),
        controller: option("controller")
            .unwrap_or_else(|| if is_plural { name.into() } else { plural(name) }),
        is_action: false,
    };
    let lists = |option: &str, action: &str| {
        items(call.option(option))
            .iter()
            .any(|one| unquoted(*one) == action)
    };
    for (action, methods, is_member, end) in ACTIONS {
        if call.option("only").exists() && !lists("only", action)
            || lists("except", action)
            || action == "index" && !is_plural
        {
            continue;
        }
        let stem = if is_member {
            &scope.member
        } else {
            &scope.collection
        };
        let name = joined(
            end,
            if end.is_empty() {
                &stem.name
            } else {
                &scope.member.name
            },
        );
        let methods = methods.iter().copied().filter_map(Methods::named).collect();
        let place = Mounted::at(Router::Root)
            .below(stem.path.as_str())
            .below(end);
        let route = Route {
            names: names(scan, methods, name),
            needs_handler: true,
            ..Route::new(methods, place, vec![action_of(scan, &scope, action)])
        };
        scan.route(call.line(), route);
    }
    scope
}

/// `get "path", to: "controller#action"`, `get "path" => "controller#action"` or `get :action`.
fn single<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, methods: Methods, scope: &Scope) {
    let scope = match scan.string(call.option("on")) {
        Some(part) => on(scope, &part),
        None => scope.clone(),
    };
    let (path, target) = match call.keywords().next() {
        Some(pair) if !call.argument(0).exists() => pair,
        _ => (
            call.argument(0),
            call.option("to").or(call.option("action")),
        ),
    };
    let Some(path) = scan.string(path) else {
        return;
    };
    let plain = path.trim_matches('/');
    let target = match scan.string(target) {
        Some(target) => target,
        None if target.exists() => String::new(),
        None => plain
            .rsplit_once('/')
            .map_or(plain.into(), |(controller, action)| {
                format!("{controller}#{action}")
            }),
    };
    let own = scan.string(call.option("as"));
    let own =
        own.or_else(|| (!plain.contains([':', '*', '('])).then(|| plain.replace(['/', '-'], "_")));
    let name = match own {
        Some(own) if scope.is_action => joined(&own, &scope.stem.name),
        Some(own) => joined(&scope.stem.name, &own),
        None => String::new(),
    };
    let mut scope = scope;
    scope.controller = scan
        .string(call.option("controller"))
        .unwrap_or(scope.controller);
    let path = format!("{}/{path}", scope.stem.path);
    add(scan, call, &scope, (methods, path), &target, name);
}

fn add<'t>(
    scan: &mut Scan<'_, '_, 't>,
    call: Call<'t>,
    scope: &Scope,
    (methods, path): (Methods, String),
    target: &str,
    name: String,
) {
    let route = Route {
        names: names(scan, methods, name),
        ..Route::new(
            methods,
            Mounted::at(Router::Root).below(optional_in_braces(&path)),
            vec![action_of(scan, scope, target)],
        )
    };
    scan.route(call.line(), route);
}

/// `/top(/:length)` is `/top/{length?}`. An optional format says nothing.
fn optional_in_braces(path: &str) -> String {
    let path = path.replace("(.:format)", "");
    let Some((required, optional)) = path.split_once('(') else {
        return path;
    };
    let segments = optional
        .split(['/', '(', ')'])
        .filter(|segment| !segment.is_empty());
    let (before, after) = optional.rsplit_once(')').unwrap_or((optional, ""));
    let count = before
        .split(['/', '(', ')'])
        .filter(|segment| !segment.is_empty())
        .count();
    let optional: String = segments
        .take(count)
        .map(|segment| format!("/{{{}?}}", segment.trim_start_matches([':', '.', '*'])))
        .collect();
    format!("{required}{optional}{after}")
}

/// The method of `controller#action`, or of `action` in the scope's controller.
fn action_of(scan: &mut Scan<'_, '_, '_>, scope: &Scope, target: &str) -> Target {
    let (controller, action) = target
        .split_once('#')
        .unwrap_or((&scope.controller, target));
    let module = if controller.starts_with('/') {
        ""
    } else {
        &scope.module
    };
    let path = format!("{module}{controller}_controller");
    let names: Vec<_> = path
        .split('/')
        .filter(|name| !name.is_empty())
        .map(str::to_upper_camel_case)
        .collect();
    let class = scan.reader.absolute(names.iter().map(String::as_str));
    scan.method(class, action)
}

/// A controller's test says `post :create`.
fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    if !scan.is_test
        || Methods::named(call.name).is_none()
        || !is_symbol(call.argument(0))
        || call.receiver.exists()
    {
        return;
    }
    let described = ancestors(call.node)
        .filter_map(Call::of)
        .filter(|outer| outer.name == "describe")
        .last();
    let class = match described {
        Some(described) => described.argument(0).text(),
        None => name_of(class_around(call.node)).trim_end_matches("Test"),
    };
    let class = scan.reader.absolute(class.split("::"));
    let action = scan.method(class, unquoted(call.argument(0)));
    scan.links(call.site, EdgeLabel::REQUESTS_BY_NAME, action);
}
