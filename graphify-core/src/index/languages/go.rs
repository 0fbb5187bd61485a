//! Go.

use std::sync::LazyLock;

use crate::graph::Kind;
use crate::index::facts::{DefId, Expr, ExprId, Form, Part, Role};
use crate::index::language::{Effect, FileScope, Language, Meaning, Rules};
use crate::index::link::{Layout, Target, folder_of, join};
use crate::index::manifest::Ecosystem;
use crate::index::reader::{Doc, Reader};
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static GO: Language = Language {
    extensions: &["go"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "go",
        find_module,
        file_scope: FileScope::Global,
        structural_interfaces: true,
        library: &[
            (Meaning::Untyped, "any"),
            (Meaning::Function(Effect::Same), "append Clone"),
            (Meaning::Function(Effect::Opaque), "Sprintf Errorf len string"),
            (Meaning::Method(Effect::Stored), "Load"),
        ],
        ..Rules::PLAIN
    },
};

/// The build tags of an ordinary build, which decide between rival definitions.
const DEFAULT_TAGS: [&str; 5] = ["linux", "unix", "amd64", "gc", "cgo"];
const OTHER_PLATFORMS: &str = "aix android darwin dragonfly freebsd illumos ios js netbsd openbsd plan9 solaris \
    wasip1 windows zos 386 arm arm64 loong64 mips mips64 ppc64 ppc64le riscv64 s390x wasm";

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "identifier" | "type_identifier" | "package_identifier" => return x.name(n),
        "selector_expression" => return x.access(n, "operand", "field"),
        "qualified_type" => return x.access(n, "package", "name"),
        "call_expression" => return call(x, n.field("function"), n.field("arguments")),
        "type_conversion_expression" if n.field("type").kind() == "generic_type" => {
            // `f[T](x)` looks like a conversion.
            let callee = x.type_name(n.field("type").field("type"));
            return x.invoke(callee, n.field("type"), n.fields("operand"));
        }
        "type_assertion_expression" | "type_conversion_expression" | "composite_literal" => {
            x.read(n.field("operand").or(n.field("body")));
            return x.ty(n.field("type"));
        }
        "keyed_element" if n.first().first().kind() == "identifier" => _ = x.read(n.last()),
        "index_expression" => return x.index(n, n.field("operand")),
        "slice_expression" => {
            x.other_children(n, &[n.field("operand")]);
            return x.read(n.field("operand"));
        }
        "unary_expression" if n.has("<-") => return x.part_of(n.first(), Part::Item),
        "unary_expression" | "parenthesized_expression" => return x.last_child(n),
        "pointer_type" | "parenthesized_type" | "type_elem" | "type_constraint" => {
            return x.any_of(n.children());
        }
        "generic_type" => return x.generic(n.field("type"), n.field("type_arguments").children()),
        "slice_type" | "array_type" | "implicit_length_array_type" | "channel_type" => {
            return x.array_of(n.last());
        }
        "map_type" => {
            let parts = x.types(n.children());
            return x.builtin(Symbol::MAP, &parts);
        }
        "struct_type" | "interface_type" => {
            let def = x.hidden(Form::Type, "");
            x.within(def, n, |x| members(x, n));
            return x.intern(Expr::Def(def));
        }
        "interpreted_string_literal" | "raw_string_literal" => return x.literal("string"),
        "func_literal" | "function_type" => {
            return x.lambda(n, |x| {
                signature(x, n);
                x.read(n.field("body"));
            });
        }
        "block"
        | "if_statement"
        | "for_statement"
        | "expression_switch_statement"
        | "expression_case"
        | "default_case"
        | "communication_case" => _ = x.block(|x| x.children(n)),
        "type_switch_statement" => x.block(|x| type_switch(x, n)),
        "range_clause" => {
            let ranged = x.read(n.field("right"));
            let (key, stored) = (x.part(ranged, Part::Key), x.part(ranged, Part::Stored));
            // A single variable is the key, except of a channel or an iterator.
            let first = x.either(key, stored);
            for (name, value) in n.field("left").children().zip([first, stored]) {
                x.local(name.text(), ExprId::UNKNOWN, value);
            }
        }
        "short_var_declaration" | "receive_statement" if n.has(":=") => {
            declare(x, Kind::Variable, n, n.field("left").children(), n.field("right"));
        }
        "var_spec" => declare(x, Kind::Variable, n, n.fields("name"), n.field("value")),
        "const_declaration" => constants(x, n),
        "function_declaration" => _ = x.function(Kind::Function, n, |x| signature(x, n)),
        "method_declaration" => method(x, n),
        "type_spec" | "type_alias" => type_spec(x, n),
        "package_clause" => package(x, n),
        "import_spec" => import(x, n),
        _ => _ = x.children(n),
    }
    ExprId::UNKNOWN
}

fn call(x: &mut Reader<'_>, callee: Node<'_>, arguments: Node<'_>) -> ExprId {
    if matches!(callee.text(), "make" | "new") && !x.is_local(callee.text()) {
        x.other_children(arguments, &[arguments.first()]);
        // A package may define its own function of that name.
        let own = x.call(callee, [].into_iter());
        let made = x.ty(arguments.first());
        return x.either(own, made);
    }
    x.call(callee, arguments.children())
}

fn declare<'t>(
    x: &mut Reader<'_>,
    kind: Kind,
    n: Node<'t>,
    names: impl Iterator<Item = Node<'t>>,
    values: Node<'t>,
) {
    let names: Vec<_> = names.collect();
    let first = if values.kind() == "expression_list" { values.first() } else { values };
    if names.len() > 1 && first.exists() && values.children().count() <= 1
        || values == first && first.exists()
    {
        let (ty, all) = (x.ty(n.field("type")), x.read(first));
        for (name, position) in names.into_iter().zip(0..u16::MAX) {
            // Anything but a call gives its value and then whether it had one.
            let value = match first.kind() {
                "call_expression" => x.part(all, Part::Nth(position)),
                _ if position == 0 => all,
                _ => ExprId::UNKNOWN,
            };
            x.bind(kind, name, ty, value);
        }
        return;
    }
    let (ty, mut values) = (n.field("type"), values.children());
    for name in names {
        x.variable(kind, name, n, ty, values.next().unwrap_or(n.absent()));
    }
}

/// A constant without a value repeats the one before it, type and all.
fn constants(x: &mut Reader<'_>, n: Node<'_>) {
    let mut repeated = n.absent();
    for spec in n.children() {
        if spec.field("value").exists() {
            let first = spec.field("value").first();
            repeated = spec.field("type").or(first.field("function"));
            declare(x, Kind::Constant, spec, spec.fields("name"), spec.field("value"));
        } else {
            spec.fields("name").for_each(|name| x.variable(Kind::Constant, name, spec, repeated, n.absent()));
        }
    }
}

fn type_switch(x: &mut Reader<'_>, n: Node<'_>) {
    x.read(n.field("initializer"));
    let subject = x.read(n.field("value"));
    for case in n.children().filter(|case| case.kind().ends_with("_case")) {
        x.block(|x| {
            let types = x.types(case.fields("type"));
            let value = if let [only] = *types { only } else { subject };
            x.local(n.field("alias").text(), ExprId::UNKNOWN, value);
            x.read(case.child("statement_list"));
        });
    }
}

fn type_parameters(x: &mut Reader<'_>, n: Node<'_>) {
    for declaration in n.field("type_parameters").children() {
        declaration.fields("name").for_each(|name| x.type_parameter(name, declaration.fields("type")));
    }
}

/// The names that a declaration gives one type, or one absent name.
fn names<'t>(declaration: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    [declaration.field("name")].into_iter().chain(declaration.fields("name").skip(1))
}

fn signature(x: &mut Reader<'_>, n: Node<'_>) {
    type_parameters(x, n);
    for declaration in n.field("parameters").children() {
        let ty = declaration.field("type");
        if declaration.kind() == "variadic_parameter_declaration" {
            let element = x.ty_as(Role::ParameterType, ty);
            x.rest_parameter(declaration.field("name"), element);
        } else {
            names(declaration).for_each(|name| _ = x.named_parameter(name, ty, false));
        }
    }
    let result = n.field("result");
    if result.kind() != "parameter_list" {
        return x.result(result);
    }
    let mut results = Vec::new();
    for declaration in result.children() {
        let ty = x.ty_as(Role::ReturnType, declaration.field("type"));
        for name in names(declaration) {
            x.local(name.text(), ty, ty);
            results.push(ty);
        }
    }
    let all = if let [only] = *results { only } else { x.builtin(Symbol::TUPLE, &results) };
    x.result_of(all);
}

/// `T` of `*p.T[A]`.
fn type_name(mut ty: Node<'_>) -> Node<'_> {
    while matches!(ty.kind(), "pointer_type" | "generic_type" | "parenthesized_type" | "type_elem") {
        ty = ty.first();
    }
    ty.field("name").or(ty)
}

fn method(x: &mut Reader<'_>, n: Node<'_>) {
    let receiver = n.field("receiver").first();
    let ty = receiver.field("type");
    let def = x.extension(type_name(ty).text());
    x.within(def, n.absent(), |x| {
        for parameter in type_name(ty).parent().field("type_arguments").children() {
            x.type_parameter(parameter, [].into_iter());
        }
        let this = x.ty(ty);
        x.extend(this);
        x.function(Kind::Method, n, |x| {
            x.local(receiver.field("name").text(), this, this);
            signature(x, n);
        });
    });
}

fn type_spec(x: &mut Reader<'_>, n: Node<'_>) {
    let ty = n.field("type");
    let (kind, body) = match ty.kind() {
        "struct_type" => (Kind::Struct, ty.first()),
        "interface_type" => (Kind::Interface, ty.child("{")),
        _ => (Kind::Type, n.absent()),
    };
    let def = x.define(kind, n.field("name"), n, body);
    if n.kind() == "type_spec" {
        x.def(def).form = Form::Type;
    }
    x.within(def, n, |x| {
        type_parameters(x, n);
        if kind != Kind::Type {
            return members(x, ty);
        }
        // A new type can be indexed, ranged over or called as its underlying one can.
        let underlying = x.ty(ty);
        x.def(def).value = underlying;
        x.def(def).operands.push(underlying);
    });
}

fn members(x: &mut Reader<'_>, n: Node<'_>) {
    for member in n.child("field_declaration_list").or(n).children() {
        let ty = member.field("type");
        if member.kind() == "method_elem" {
            x.function(Kind::Method, member, |x| signature(x, member));
        } else if member.field("name").exists() {
            member.fields("name").for_each(|name| x.variable(Kind::Variable, name, member, ty, n.absent()));
        } else {
            x.base(ty.or(member));
            let owner = x.scope();
            let embedded = x.def(owner).operands.last().copied().unwrap_or(ExprId::UNKNOWN);
            x.store(owner, type_name(ty).text(), embedded, embedded);
        }
    }
}

fn package(x: &mut Reader<'_>, n: Node<'_>) {
    let header = || n.parent().all_children().take_while(|comment| comment.is_comment()).map(Node::text);
    let is_built = match header().find_map(|comment| comment.strip_prefix("//go:build ")) {
        Some(constraint) => holds(constraint),
        None => header()
            .filter_map(|comment| comment.strip_prefix("// +build "))
            .all(|line| line.split_whitespace().any(|option| holds(&option.replace(',', " && ")))),
    };
    let mut suffixes = x.path.trim_end_matches(".go").trim_end_matches("_test").rsplit('_').take(2);
    let is_elsewhere =
        suffixes.any(|suffix| OTHER_PLATFORMS.split_whitespace().any(|platform| platform == suffix));
    if is_elsewhere || !is_built {
        x.mark_conditional();
    }
    x.document(DefId::FILE, &Doc::above(n, None).0);
    let name = namespace(folder_of(x.path)) + if n.first().text().ends_with("_test") { " test" } else { "" };
    let declared = n.first().text();
    if declared != "main"
        && !declared.ends_with("_test")
        && folder_of(x.path).rsplit('/').next() != Some(declared)
    {
        // Importers use this name, and nothing in their import paths says so.
        let (def, package) = (x.hidden(Form::Alias, declared), x.absolute([&*name]));
        x.def(def).value = package;
        x.def(def).is_global = true;
    }
    x.enter_namespace([&*name], Form::Qualifier);
}

/// A package goes by its folder, in a form that no identifier has.
fn namespace(folder: &str) -> String {
    format!("/{folder}")
}

/// Evaluates a build constraint for an ordinary build.
fn holds(constraint: &str) -> bool {
    // One entry per open parenthesis: an earlier alternative held, this one holds so far, it is negated.
    let mut groups = vec![(false, true, false)];
    let mut is_negated = false;
    let spaced = constraint.replace('(', " ( ").replace(')', " ) ").replace('!', " ! ");
    for token in spaced.split_whitespace() {
        let value = match token {
            "!" => {
                is_negated = !is_negated;
                continue;
            }
            "(" => {
                groups.push((false, true, std::mem::take(&mut is_negated)));
                continue;
            }
            ")" => groups.pop().is_some_and(|(earlier, current, negated)| (earlier || current) != negated),
            "&&" | "||" => true,
            tag => {
                (DEFAULT_TAGS.contains(&tag) || tag.starts_with("go1.")) != std::mem::take(&mut is_negated)
            }
        };
        match groups.last_mut() {
            Some(group) if token == "||" => *group = (group.0 || group.1, true, group.2),
            Some(group) => group.1 &= value,
            None => break,
        }
    }
    groups.first().is_none_or(|&(earlier, current, _)| earlier || current)
}

fn import(x: &mut Reader<'_>, n: Node<'_>) {
    let path = n.field("path").first().text();
    let module = x.module(path);
    x.import(module, path, n);
    let is_version =
        |segment: &&str| segment.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|segment| !is_version(segment)).unwrap_or(path);
    let implied = last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last);
    match n.field("name").text() {
        "." => x.wildcard(module),
        "" => {
            x.alias(implied, module);
            // In `k8s.io/api/core/v1` the version is the package's name.
            path.rsplit('/')
                .next()
                .filter(is_version)
                .into_iter()
                .for_each(|version| x.alias(version, module));
        }
        name => x.alias(name, module),
    }
}

fn find_module(layout: &Layout<'_>, _importer: u32, path: &str) -> Option<Target> {
    let within = layout.manifests(Ecosystem::Go).filter_map(|(folder, module)| {
        let rest = path.strip_prefix(&module.name).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        Some((rest.len(), join(folder, rest.trim_start_matches('/'))?))
    });
    // Without a go.mod, or in a vendor folder, a package is at the end of its import path.
    let is_remote = path.split('/').next().is_some_and(|host| host.contains('.'));
    let has_no_module = layout.manifests(Ecosystem::Go).next().is_none();
    let tails = path.match_indices('/').map(|(slash, _)| path[slash + 1..].to_owned());
    let guesses = [format!("vendor/{path}")].into_iter().chain(tails.filter(|_| is_remote && has_no_module));
    let mut folders = within.min().map(|(_, folder)| folder).into_iter().chain(guesses);
    folders
        .find(|folder| layout.has_folder(folder))
        .map(|folder| Target::namespace(GO.rules, [&*namespace(&folder)]))
}
