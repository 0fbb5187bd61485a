//! gRPC: a client's call leads to the `rpc` in a `.proto` file, and that to the method that serves it.
//!
//! Generated code is often not in the project, so both ends are known by the names that the generators
//! give to a service's types, such as `NewCartClient`, `CartStub` and `CartImplBase`.

use rustc_hash::FxHashMap;

use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, bare, bases, class_around, is_class, last_name, methods, name_of, pair, unquoted,
};
use crate::index::conventions::scan::{Scan, assignment};
use crate::index::facts::Space;
use crate::index::syntax::Node;

pub static GRPC: Convention = Convention {
    families: &[
        "protobuf",
        "csharp",
        "go",
        "javascript",
        "jvm",
        "python",
        "rust",
    ],
    on_file: Some(file),
    on_call: Some(add_service),
    on_annotation: Some(nest_method),
    on_class: Some(server_class),
    ..Convention::NONE
};

/// How the names of a service's client types end, the longest first.
const CLIENTS: [&str; 5] = [
    "BlockingStub",
    "FutureStub",
    "CoroutineStub",
    "Stub",
    "Client",
];
const SERVERS: [&str; 3] = ["CoroutineImplBase", "ImplBase", "Servicer"];

/// Each language has its own letter case for `GetCart`.
fn key(service: &str, method: &str) -> String {
    format!("{service}/{method}")
        .replace('_', "")
        .to_lowercase()
}

/// The key of a Go method whose service is named in another file.
fn key_by_request(method: &str, request: &str) -> String {
    format!("{method}({})", last_word(request))
}

/// `Cart` of `*pb.Cart` or `pb::Cart<Channel>`.
fn last_word(ty: &str) -> &str {
    let plain = ty.split(['<', '(']).next().unwrap_or(ty).trim_end();
    let mut words = plain.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.next().unwrap_or(plain)
}

fn without_ending<'n>(name: &'n str, endings: &[&str]) -> Option<&'n str> {
    let service = endings
        .iter()
        .find_map(|ending| name.strip_suffix(ending))?;
    service.starts_with(char::is_uppercase).then_some(service)
}

fn is_generated(path: &str) -> bool {
    let marks = [".pb.", "_pb.", "_pb2", ".connect.", "Grpc.java", "Grpc.cs"];
    marks.iter().any(|mark| path.contains(mark))
}

fn file(scan: &mut Scan<'_, '_, '_>) {
    if scan.path.ends_with(".proto") {
        return services(scan);
    }
    if is_generated(scan.path) {
        return;
    }
    match scan.reader.family() {
        "go" => go_servers(scan),
        "rust" if scan.is_imported_from("tonic") => tonic_servers(scan),
        _ => {}
    }
    let source = scan.root.text();
    if source.contains("Client") || source.contains("Stub") {
        clients(scan);
    }
}

fn services(scan: &mut Scan<'_, '_, '_>) {
    for service in scan.root.children().filter(|item| item.kind() == "service") {
        for rpc in service.children().filter(|item| item.kind() == "rpc") {
            let method = rpc.first().text();
            let key = key(service.first().text(), method);
            scan.provides(rpc, Space::Rpc, key.clone());
            for key in [key, key_by_request(method, rpc.nth(1).text())] {
                scan.uses(rpc, EdgeLabel::SERVED_BY, Space::RpcHandler, key);
            }
        }
    }
}

/// The service whose client `value` makes.
fn made_client(value: Node<'_>) -> Option<&str> {
    Call::of(bare(value))?.chain().find_map(|call| {
        let receiver = call.receiver_name();
        match call.name {
            "connect" | "new" | "with_interceptor" => without_ending(receiver, &CLIENTS),
            name if name.starts_with("new") && name.ends_with("Stub") => {
                receiver.strip_suffix("Grpc")
            }
            // Node's loader names the client after its service: `new shop.Cart(address, credentials)`.
            name if call.argument(1).text().contains("redentials.create") => {
                without_ending(name, &["Client", ""])
            }
            name => without_ending(last_word(name).trim_start_matches("New"), &CLIENTS),
        }
    })
}

fn clients(scan: &mut Scan<'_, '_, '_>) {
    // The services of the variables and fields of each name, anywhere in the file.
    let mut variables: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    // A hand-written class may have the name that a generator would give.
    let mut wrapped = Vec::new();
    for node in scan.root.descendants() {
        if is_class(node) {
            wrapped.extend(name_of(node).strip_suffix("Client"));
        }
        let declared = without_ending(last_word(node.field("type").text()), &CLIENTS);
        let (variable, service) = match (declared, assignment(node)) {
            (Some(service), _) => {
                let declarator = node
                    .field("declarator")
                    .or(node.child("variable_declarator"));
                let name = declarator.or(node).field("name").or(node.field("pattern"));
                (name, service)
            }
            (None, Some((target, value))) if let Some(service) = made_client(value) => {
                (target, service)
            }
            _ => continue,
        };
        let services = variables.entry(last_name(variable)).or_default();
        if !services.contains(&service) {
            services.push(service);
        }
    }
    for call in scan.root.descendants().filter_map(Call::of) {
        if !call.receiver.exists() {
            continue;
        }
        let made = made_client(scan.follow(call.receiver));
        let services = match variables.get(call.receiver_name()) {
            Some(services) if made.is_none() => &services[..],
            _ => made.as_slice(),
        };
        let method = call.name.strip_suffix("Async").unwrap_or(call.name);
        let is_stub = call.receiver.text().contains("tub");
        for service in services
            .iter()
            .filter(|own| is_stub || !wrapped.contains(own))
        {
            scan.uses(call.site, EdgeLabel::RPC, Space::Rpc, key(service, method));
        }
    }
}

fn serve<'t>(scan: &mut Scan<'_, '_, 't>, service: &str, method: Node<'t>) {
    scan.provides(method, Space::RpcHandler, key(service, name_of(method)));
}

fn server_class<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>) {
    for base in bases(class) {
        let name = last_word(base.text());
        // C# nests `CartBase` in `Cart`.
        let nested = name
            .strip_suffix("Base")
            .filter(|service| base.text().ends_with(&format!("{service}.{name}")));
        if let Some(service) = without_ending(name, &SERVERS).or(nested)
            && !is_generated(scan.path)
        {
            methods(class).for_each(|method| serve(scan, service, method));
        }
    }
}

fn go_servers(scan: &mut Scan<'_, '_, '_>) {
    let mut embedded = Vec::new();
    for item in scan.root.children() {
        let ty = item.child("type_spec");
        for field in ty.field("type").first().children() {
            if let Some(server) = last_word(field.text()).strip_prefix("Unimplemented")
                && let Some(service) = without_ending(server, &["Server", "Handler"])
            {
                embedded.push((name_of(ty), service));
            }
        }
    }
    for method in scan.root.children() {
        if method.kind() != "method_declaration" || !name_of(method).starts_with(char::is_uppercase)
        {
            continue;
        }
        let receiver = last_word(method.field("receiver").first().field("type").text());
        let mut services = embedded.iter().filter(|(ty, _)| *ty == receiver).peekable();
        let parameters = method.field("parameters");
        let request = parameters.nth(1).field("type").text();
        let may_serve = receiver.ends_with("erver") || receiver.ends_with("ervice");
        if services.peek().is_some() {
            services.for_each(|(_, service)| serve(scan, service, method));
        } else if may_serve
            && request.starts_with('*')
            && request.contains('.')
            && !parameters.nth(2).exists()
        {
            let key = key_by_request(name_of(method), request);
            scan.provides(method, Space::RpcHandler, key);
        }
    }
}

/// `impl Cart for Shop`.
fn tonic_servers(scan: &mut Scan<'_, '_, '_>) {
    for item in scan.root.descendants() {
        if item.kind() == "impl_item" && item.previous().text().contains("async_trait") {
            let service = last_word(item.field("trait").text());
            methods(item).for_each(|method| serve(scan, service, method));
        }
    }
}

/// `server.addService(shop.Cart.service, { getCart })`.
fn add_service<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    if call.name != "addService" {
        return;
    }
    let definition = call.argument(0).text();
    let service = match definition.strip_suffix(".service") {
        Some(loaded) => last_word(loaded),
        None => last_word(definition).strip_suffix("Service").unwrap_or(""),
    };
    let handlers = scan.follow(call.argument(1));
    if handlers.kind() != "object" {
        return;
    }
    for entry in handlers.children() {
        let (name, value) = pair(entry).unwrap_or((entry.field("name").or(entry), entry));
        let method = unquoted(name);
        for handler in scan.handlers(value, method) {
            let key = key(service, method);
            scan.claims
                .provides(entry.line(), handler, Space::RpcHandler, key);
        }
    }
}

/// `@GrpcMethod("Cart", "GetCart")`, where either name may be left to the class and the method.
fn nest_method<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, method: Node<'t>) {
    if !matches!(call.name, "GrpcMethod" | "GrpcStreamMethod") {
        return;
    }
    let service = scan.string(call.argument(0));
    let service = service.as_deref().unwrap_or(name_of(class_around(method)));
    let name = scan.string(call.argument(1));
    let name = name.as_deref().unwrap_or(name_of(method));
    scan.provides(method, Space::RpcHandler, key(service, name));
}
