//! Protocol Buffers: code that names a generated type is linked to its message or enum.
//!
//! Generated code is often not in the project, so a type is known by its *home*, which is where each
//! generator puts it. `message Item` in `shop.proto`, with `package farm`, is `shop_pb2.Item` in Python,
//! `Item` of `shop_pb` in JavaScript, `farm.Item` in Go, `farm.Shop.Item` in Java and `Farm.Item` in C#.

use heck::ToUpperCamelCase;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::Scan;
use crate::index::conventions::scan::syntax::{Call, is_class, name_of, unquoted};
use crate::index::facts::{Claim, Space};
use crate::index::paths::{folder_of, name_of as file_name};
use crate::index::syntax::Node;

pub static MESSAGES: Convention = Convention {
    families: &["protobuf", "csharp", "go", "javascript", "jvm", "python"],
    on_file: Some(file),
    ..Convention::NONE
};

/// A generator names its source within this many bytes, after the licence.
const MAX_PREAMBLE: usize = 3000;
/// Types are followed into this many others.
const MAX_NESTING: usize = 4;
/// Of more namespaces that a file opens, the later ones are not tried.
const MAX_OPEN_HOMES: usize = 8;
/// Where imports name packages, nothing in them says what is generated. A file that uses messages has one of these.
const SIGNS: [&str; 7] = [
    "grpc",
    "Grpc",
    ".proto",
    "Protobuf",
    ".newBuilder(",
    "arseFrom(",
    "StreamObserver",
];
/// How the names of packages start that have none of a project's messages.
const LIBRARIES: [&str; 9] = [
    "java",
    "kotlin",
    "io.grpc",
    "com.google.protobuf",
    "org.springframework",
    "System",
    "Microsoft",
    "Google.Protobuf",
    "Grpc.",
];

/// Generators write a nested type as `Order.Item` or as `Order_Item`, and each has its own letter case.
fn key(home: &str, name: &str) -> String {
    normalized(&format!("{home}.{name}"))
}

fn normalized(path: &str) -> String {
    path.replace(['_', '-', '/'], ".").to_lowercase()
}

/// `shop` of `protos/shop.proto`, `shop_pb2` or `./gen/shop_pb.js`.
fn stem(path: &str) -> &str {
    let name = file_name(path);
    let name = name.split('.').next().unwrap_or(name);
    let without_mark = name.strip_suffix("_pb2").or(name.strip_suffix("_pb"));
    without_mark.unwrap_or(name)
}

/// The last folder of a Go package, with the one before it if it is only a version.
fn go_home(path: &str) -> String {
    let last = file_name(path);
    let is_version = last
        .strip_prefix('v')
        .is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
    if is_version {
        format!("{}/{last}", file_name(folder_of(path)))
    } else {
        last.into()
    }
}

/// Whether the path of an import has a word that projects give to generated code.
fn looks_generated(path: &str) -> bool {
    let mut words = path.split(['/', '.', '_', '-', '@']);
    let is_mark = |word: &str| {
        word.ends_with("pb")
            || word.trim_end_matches('s').ends_with("proto")
            || matches!(word, "gen" | "generated" | "grpc" | "protobuf" | "rpc")
    };
    words.any(is_mark)
}

fn file(scan: &mut Scan<'_, '_, '_>) {
    if scan.reader.family() == "protobuf" {
        let homes = homes(scan);
        return provide(scan, scan.root, &homes, "", 0);
    }
    if let Some(source) = generator_source(scan.root.text()) {
        return generated_types(scan, stem(source));
    }
    // A service's generated stubs name every message, and are no users.
    if scan.path.contains("_pb2_grpc.") || scan.path.contains("_grpc_pb.") {
        return;
    }
    let mut imports = Imports::default();
    match scan.reader.family() {
        "go" => imports.add_go(scan.root),
        "python" => imports.add_python(scan.root),
        "javascript" => imports.add_javascript(scan.root),
        _ => imports.add_packages(scan.root),
    }
    if !imports.named.is_empty() || !imports.open.is_empty() {
        uses(scan, &imports);
    }
}

/// Where the generators put the types of a `.proto` file.
fn homes(scan: &Scan<'_, '_, '_>) -> Vec<String> {
    let option = |name: &str| {
        let mut options = scan.root.children().filter(|own| own.kind() == "option");
        let found = options.find(|option| option.first().text() == name)?;
        Some(found.last().text().trim_matches(['"', '\'']))
    };
    let stem = stem(scan.path);
    let package = scan.root.child("package").first().text();
    let java = option("java_package").unwrap_or(package);
    let mut homes = vec![stem.to_owned()];
    if option("java_multiple_files") == Some("true") {
        homes.push(java.into());
    } else if let Some(outer) = option("java_outer_classname") {
        homes.push(format!("{java}.{outer}"));
    } else {
        let outer = stem.to_upper_camel_case();
        homes.push(format!("{java}.{outer}"));
        homes.push(format!("{java}.{outer}OuterClass"));
    }
    let capitalized: Vec<_> = package.split('.').map(str::to_upper_camel_case).collect();
    homes.push(option("csharp_namespace").map_or(capitalized.join("."), str::to_owned));
    let go_path = option("go_package").and_then(|go| go.split(';').next());
    homes.push(go_home(go_path.unwrap_or(folder_of(scan.path))));
    homes
}

fn provide<'t>(
    scan: &mut Scan<'_, '_, 't>,
    body: Node<'t>,
    homes: &[String],
    outer: &str,
    nesting: usize,
) {
    for ty in body.children() {
        if !matches!(ty.kind(), "message" | "enum") {
            continue;
        }
        let name = format!("{outer}{}", ty.first().text());
        let mut keys: Vec<_> = homes.iter().map(|home| key(home, &name)).collect();
        keys.sort();
        keys.dedup();
        for key in keys {
            scan.provides(ty, Space::Message, key);
        }
        if nesting < MAX_NESTING {
            let inner = ty.child("message_body");
            provide(scan, inner, homes, &format!("{name}."), nesting + 1);
        }
    }
}

/// The `.proto` file that a comment at the top says this one is made from.
fn generator_source(text: &str) -> Option<&str> {
    let preamble = &text[..text.floor_char_boundary(MAX_PREAMBLE)];
    let (before, _) = preamble.split_once(".proto")?;
    let (lead, path) = before.rsplit_once(' ')?;
    (lead.ends_with("source:") || lead.ends_with("@generated from file")).then_some(path)
}

/// Links the types of a generated file to their messages.
fn generated_types(scan: &mut Scan<'_, '_, '_>, source: &str) {
    for ty in scan.root.descendants() {
        let is_type = matches!(ty.kind(), "type_spec" | "interface_declaration");
        if !is_type && !is_class(ty) {
            continue;
        }
        let message = key(source, name_of(ty));
        // Go's generator may be told to write to another folder than `go_package` names.
        if ty.kind() == "type_spec" {
            let claim = Claim::Means {
                space: Space::Message,
                key: key(&go_home(folder_of(scan.path)), name_of(ty)).into(),
                other: message.clone().into(),
            };
            scan.claims.add(ty.line(), claim);
        }
        scan.uses(ty, EdgeLabel::TYPE, Space::Message, message);
    }
}

/// What a file's imports may bring of generated code.
#[derive(Default)]
struct Imports<'t> {
    /// Each name, with the home or the type that it stands for.
    named: FxHashMap<&'t str, String>,
    /// The homes whose types need no qualifier.
    open: Vec<&'t str>,
}

impl<'t> Imports<'t> {
    fn add_go(&mut self, root: Node<'t>) {
        let declarations = root.children().filter(|own| is_import(*own));
        for import in declarations.flat_map(Node::descendants) {
            let path = unquoted(import.field("path"));
            let alias = import.field("name").text();
            if looks_generated(path) || alias.ends_with("pb") {
                let name = if alias.is_empty() {
                    file_name(path)
                } else {
                    alias
                };
                self.named.insert(name, go_home(path));
            }
        }
    }

    fn add_python(&mut self, root: Node<'t>) {
        if !root.text().contains("_pb2") {
            return;
        }
        for import in root.descendants().filter(|own| is_import(*own)) {
            let module = import.field("module_name").text();
            if module.starts_with("google.protobuf") {
                continue;
            }
            let module = module.rsplit('.').next().unwrap_or(module);
            for imported in import.fields("name") {
                let name = imported.field("name").or(imported).last();
                let alias = imported.field("alias").or(name).text();
                if name.text().ends_with("_pb2") {
                    self.named.insert(alias, stem(name.text()).into());
                } else if module.ends_with("_pb2") {
                    self.named.insert(alias, key(stem(module), name.text()));
                }
            }
        }
    }

    fn add_javascript(&mut self, root: Node<'t>) {
        for statement in root.children() {
            let declarator = statement.child("variable_declarator");
            let (source, names) = match Call::of(declarator.field("value")) {
                Some(call) if call.name == "require" => {
                    (call.argument(0), declarator.field("name"))
                }
                _ => (statement.field("source"), statement.child("import_clause")),
            };
            let path = unquoted(source);
            if !looks_generated(path) {
                continue;
            }
            let home = stem(path);
            for name in std::iter::once(names).chain(names.descendants()) {
                match name.kind() {
                    "import_specifier" | "shorthand_property_identifier_pattern" => {
                        let ty = name.field("name").or(name);
                        let alias = name.field("alias").or(ty);
                        self.named.insert(alias.text(), key(home, ty.text()));
                    }
                    "identifier" if name.parent().kind() != "import_specifier" => {
                        self.named.insert(name.text(), home.into());
                    }
                    _ => {}
                }
            }
        }
    }

    /// Reads the package and the imports of Java, Kotlin, Scala or C#.
    fn add_packages(&mut self, root: Node<'t>) {
        if !SIGNS.iter().any(|sign| root.text().contains(sign)) {
            return;
        }
        for item in root.children() {
            let is_own = item.kind().starts_with("package") || item.kind().contains("namespace");
            if !is_own && !is_import(item) {
                continue;
            }
            let header = item.field("name").or(item).text();
            let keywords = ["global", "import", "package", "static", "using", "="];
            let mut words = header.split([' ', ';', '\n']);
            let path = words
                .find(|word| !word.is_empty() && !keywords.contains(word))
                .unwrap_or_default();
            if LIBRARIES.iter().any(|start| path.starts_with(start)) {
                continue;
            }
            let (home, name) = path.rsplit_once('.').unwrap_or(("", path));
            if matches!(name, "*" | "_") {
                self.open.push(home);
            } else if is_own || item.kind() == "using_directive" {
                self.open.push(path);
            } else {
                self.named.insert(name, path.into());
            }
        }
        self.open.truncate(MAX_OPEN_HOMES);
    }
}

fn is_import(node: Node<'_>) -> bool {
    node.kind().starts_with("import") || node.kind() == "using_directive"
}

/// The names with a capital after `name`, as in `pb.Order.Item`.
fn inner_types<'t>(root: Node<'t>, name: Node<'t>) -> impl Iterator<Item = &'t str> {
    let after = root.text().get((name.end() - root.start()) as usize..);
    let mut rest = after.unwrap_or_default();
    std::iter::from_fn(move || {
        rest = rest.strip_prefix('.')?;
        let end = rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let word;
        (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        word.starts_with(char::is_uppercase).then_some(word)
    })
}

fn uses<'t>(scan: &mut Scan<'_, '_, 't>, imports: &Imports<'t>) {
    let mut seen = FxHashSet::default();
    let code = scan.root.children().filter(|item| !is_import(*item));
    for name in code.flat_map(Node::descendants) {
        // A name that is declared, or that is a member of something else, is no type of these.
        let is_declared = name.field_name() == "name" && name.parent().kind() != "generic_type";
        if !name.kind().ends_with("identifier") || name.first().exists() || is_declared {
            continue;
        }
        let starts = match imports.named.get(name.text()) {
            Some(named) => vec![named.clone()],
            None if name.text().starts_with(char::is_uppercase)
                && name.previous().kind() != "." =>
            {
                let homes = imports.open.iter();
                homes.map(|home| key(home, name.text())).collect()
            }
            None => continue,
        };
        let from = scan.enclosing(name);
        for start in starts {
            let mut paths = vec![normalized(&start)];
            for inner in inner_types(scan.root, name).take(MAX_NESTING) {
                paths.push(key(&paths[paths.len() - 1], inner));
            }
            for path in paths {
                if seen.insert((from, path.clone())) {
                    let claims = &mut scan.claims;
                    claims.uses(name.line(), from, EdgeLabel::TYPE, Space::Message, path);
                }
            }
        }
    }
}
