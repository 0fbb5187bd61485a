//! Requests: `fetch`, axios, the test clients of the frameworks, and a project's own wrappers of them.
//!
//! There are too many clients to list, so a request is known by its shape: a function that is named after a method or
//! after requesting, and is given something that looks like a path. It gets an edge only if a route fits that path.

use heck::ToSnakeCase;

use super::{express, go, laravel, method_named};
use crate::http::Methods;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, ancestors, entry, is_function, is_lambda, is_name, items, member,
};
use crate::index::conventions::scan::{Scan, is_stringy, makes_url, names_url};
use crate::index::facts::{Claim, DefKind, Piece, Target, Text, Wrapper};
use crate::index::syntax::Node;

pub static CLIENTS: Convention = Convention {
    families: &[
        "javascript",
        "python",
        "go",
        "jvm",
        "ruby",
        "php",
        "csharp",
        "rust",
    ],
    on_call: Some(call),
    ..Convention::NONE
};

/// A function with one of these words in its name makes a request.
const REQUESTING: [&str; 11] = [
    "fetch", "request", "axios", "ajax", "api", "http", "download", "upload", "swr", "visit",
    "exchange",
];
/// An object with one of these in its name makes requests.
const CLIENT_NAMES: [&str; 10] = [
    "client", "http", "api", "request", "axios", "agent", "session", "template", "fetch", "service",
];

/// What a call's name says.
struct Named {
    methods: Option<Methods>,
    is_request: bool,
}

impl Named {
    fn of(name: &str) -> Self {
        let words = name.to_snake_case();
        let mut words = words.split('_');
        let method = |word| {
            if word == "del" {
                Methods::named("delete")
            } else {
                Methods::named(word)
            }
        };
        // `getUrl("/edit")` only makes one.
        let is_getter = matches!(
            name,
            "getUrl" | "getURL" | "get_url" | "getPath" | "get_path"
        );
        let methods = words.clone().find_map(method).filter(|_| !is_getter);
        let is_other = matches!(
            name,
            "json" | "call" | "open" | "uri" | "inject" | "send" | "EventSource" | "WebSocket"
        );
        Self {
            methods,
            is_request: methods.is_some()
                || is_other
                || words.any(|word| REQUESTING.contains(&word)),
        }
    }
}

fn is_client(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    CLIENT_NAMES.iter().any(|client| name.contains(client))
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let first = call.argument(0);
    if call.name.starts_with("create") || call.name == "extend" {
        return client_with_base(scan, call);
    }
    // The URL comes first, or after a method, a context or a test.
    let mut leading = call
        .arguments()
        .take(4)
        .take_while(|_| !is_written_as_path(first))
        .skip_while(|argument| method_named(*argument).is_none());
    let method_before = leading.next().and_then(method_named);
    let after_method = leading.next();
    let option = |name| {
        if first.kind() == "object" || !first.exists() {
            call.option(name)
        } else {
            first.absent()
        }
    };
    let in_options = option("url").or(option("uri"));
    let in_options = if in_options.exists() || !call.option("method").exists() {
        in_options
    } else {
        option("path")
    };
    let given = after_method.unwrap_or(in_options.or(first));
    if !is_written_as_path(given) && !may_name_path(scan, call, given) {
        return;
    }
    let named = Named::of(call.name);
    // A front end's own `visit` goes to a page of its router.
    if call.name == "visit" && scan.reader.family() == "javascript" && call.receiver.text() != "cy"
    {
        return;
    }
    if declares_route(scan, call) {
        return;
    }
    let options = call.arguments().map(|argument| scan.follow(argument));
    let stated = options
        .map(|options| entry(options, "method").or(entry(options, "type")))
        .find(|method| method.exists());
    let stated = stated.unwrap_or(call.option("method"));
    let method_after = method_named(call.argument(1));
    let is_plain_fetch = matches!(call.name, "fetch" | "$fetch" | "useFetch" | "axios")
        && !call.argument(1).exists();
    let methods = match method_named(scan.follow(stated))
        .or(method_before)
        .or(named.methods)
        .or(method_after)
    {
        Some(methods) => methods,
        None if !stated.exists()
            && (is_plain_fetch
                || in_options.exists()
                || matches!(call.name, "visit" | "useSWR")) =>
        {
            Methods::GET
        }
        None => chained_method(call),
    };
    let is_on_client =
        is_client(call.receiver_name()) || !call.receiver.exists() && is_client(call.name);
    let is_certain = named.is_request
        || after_method.is_some()
        || in_options.exists() && (stated.exists() || is_on_client);
    // `users/7` is a path only where a client is plainly at work.
    let allows_relative = is_certain
        && (in_options.exists()
            || after_method.is_some()
            || is_on_client
            || is_client(call.name)
            || scan.is_test && call.receiver.text() == "$this" && given.text().contains('/'));
    let callee = scan.callee(call);
    let through = match call.receiver.exists()
        && Methods::named(call.name).is_some()
        && is_name(call.receiver)
    {
        true => scan.value(call.receiver),
        false => callee,
    };
    for url in items(given) {
        let url = scan.text(url);
        if is_certain {
            note_wrapper(scan, call, methods, &url);
        }
        // Go's tests of one handler make a request for `/` whatever its route is.
        let is_dummy = url.literal() == Some("/") && scan.reader.family() == "go";
        if is_path(&url, allows_relative) && !is_dummy {
            let claim = Claim::Requests {
                from: scan.enclosing(call.node),
                methods,
                url,
                base: Text::default(),
                through: Some(Target::Value(through)),
                is_certain,
            };
            scan.claims.add(call.line(), claim);
        }
    }
}

/// A quick look, which keeps most calls from costing anything.
fn is_written_as_path(given: Node<'_>) -> bool {
    let may_be_text = is_stringy(given)
        || given.kind() == "ternary_expression"
        || given.kind() == "binary_operator"
        || Call::of(given).is_some_and(|call| {
            call.name.ends_with("ormat") || call.name.ends_with("printf") || makes_url(call)
        });
    may_be_text && given.text().len() < 400 && given.text().contains('/')
}

/// Whether a call that is plainly a request is given its URL in a variable, a constant, or a single word.
fn may_name_path<'t>(scan: &Scan<'_, '_, 't>, call: Call<'t>, given: Node<'t>) -> bool {
    if !(is_name(given)
        || member(given).is_some()
        || is_stringy(given)
        || Call::of(given).is_some())
    {
        return false;
    }
    let verb = call.name.trim_end_matches("Async").trim_end_matches("Json");
    let verb = verb.trim_end_matches("As").trim_end_matches("From");
    let is_verb = Methods::named(verb.trim_start_matches("Http")).is_some();
    let is_own_client = scan.is_test && matches!(call.receiver.text(), "" | "$this");
    is_verb && (is_own_client || is_client(call.receiver_name()))
        || matches!(
            call.name,
            "fetch"
                | "$fetch"
                | "useFetch"
                | "axios"
                | "request"
                | "NewRequest"
                | "NewRequestWithContext"
        )
        || verb
            .strip_suffix("Request")
            .is_some_and(|verb| Methods::named(verb).is_some())
        || given.parent().kind() == "pair"
}

fn is_path(url: &Text, allows_relative: bool) -> bool {
    let path = url.literals().collect::<Vec<_>>().concat();
    let path = path.split('?').next().unwrap_or_default();
    match url.0.first() {
        _ if path.contains(char::is_whitespace) => false,
        Some(Piece::Literal(start)) => {
            start.starts_with(['/', '%', '{']) || start.contains("://") || allows_relative
        }
        Some(Piece::Value(_) | Piece::Own { .. }) => path.contains('/') || allows_relative,
        _ => path.contains('/'),
    }
}

/// Whether a server or a mock of one is being told about the path, or a request is only made up for a test.
fn declares_route<'t>(scan: &Scan<'_, '_, 't>, call: Call<'t>) -> bool {
    let start = call.chain().last().unwrap_or(call);
    let mentions_mock = [start.name, start.receiver_name(), call.name]
        .iter()
        .any(|name| {
            let name = name.to_ascii_lowercase();
            name == "nock"
                || name == "rf"
                || name == "responses"
                || name.contains("mock") && !name.contains("mvc")
                || name.contains("stub")
                || name.contains("factory")
        });
    mentions_mock
        || call.name.contains("Matcher")
        || call.node.parent().kind() == "decorator"
        || match scan.reader.family() {
            "javascript" => {
                express::is_route(scan, call)
                    || scan.is_test
                        && matches!(call.receiver.text(), "http" | "rest")
                        && is_lambda(call.argument(1))
                    || call.option("handler").exists()
            }
            "go" => {
                Methods::named(call.name).is_some() && go::is_route(scan, call)
                    || matches!(call.name, "Handle" | "Match" | "Add" | "Method")
            }
            "php" => laravel::is_on_router(call),
            "ruby" => scan.path.contains("config/routes") || call.node.field("block").exists(),
            "csharp" => call.name.starts_with("Map"),
            "python" => call.name.starts_with("add_"),
            _ => false,
        }
}

/// The method of `client.post().uri("/x")`, or of `builder.uri("/x").method(POST)`.
fn chained_method(call: Call<'_>) -> Methods {
    let later = std::iter::successors(call.next(), Call::next);
    let mut steps = call.chain().skip(1).chain(later).take(12);
    let method = steps.find_map(|step| match step.name {
        "method" => method_named(step.argument(0)),
        name if !step.argument(0).exists() => Methods::named(name),
        _ => None,
    });
    method.unwrap_or_default()
}

/// A function that requests its first parameter makes a request of each call to it. So does a method whose URL
/// depends on the object that it is called on.
fn note_wrapper<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, methods: Methods, url: &Text) {
    let function = ancestors(call.node).find(|outer| is_function(*outer));
    let parameter = function.map_or("", |function| function.field("parameters").first().text());
    let mut url = url.clone();
    if !url.0.contains(&Piece::Parameter(0)) || !names_url(parameter) {
        if !url.0.iter().any(|piece| matches!(piece, Piece::Own { .. })) {
            return;
        }
        for piece in url.0.iter_mut().filter(|one| **one == Piece::Parameter(0)) {
            *piece = Piece::Unknown;
        }
    }
    let def = scan.enclosing(call.node);
    scan.claims.wrappers.push(Wrapper { def, methods, url });
}

/// `const api = axios.create({ baseURL })`.
fn client_with_base<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let base = call
        .option("baseURL")
        .or(call.option("baseUrl"))
        .or(call.option("prefixUrl"));
    if !base.exists() {
        return;
    }
    let def = scan.enclosing(call.node);
    if scan.reader.kind_of(def) == DefKind::Variable {
        let wrapper = Wrapper {
            def,
            methods: Methods::ANY,
            url: scan.text(base).then(Text(vec![Piece::Parameter(0)])),
        };
        scan.claims.wrappers.push(wrapper);
    }
}
