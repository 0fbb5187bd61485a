//! ES modules and CommonJS.

use rustc_hash::FxHashMap;

use super::classes::class;
use super::functions::function;
use super::objects::entries;
use super::paths::package_of;
use super::syntax::{bare, is_function, is_require};
use super::values::exports;
use super::{options, paths, wrappers};
use crate::graph::Kind;
use crate::index::facts::{DefKind, Expr, ExprId, Visibility};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

fn module(reader: &mut Reader<'_>, source: Node<'_>) -> ExprId {
    let specifier = source.first().text();
    let module = reader.module(specifier);
    reader.import(module, package_of(specifier), source);
    module
}

fn import_member(reader: &mut Reader<'_>, module: ExprId, name: &str, alias: Node<'_>) {
    let target = reader.member_named(module, name);
    reader.import(target, "", alias);
    reader.alias(alias.text(), target);
}

pub fn import(reader: &mut Reader<'_>, node: Node<'_>) {
    let required = node.child("import_require_clause");
    let module = module(reader, required.or(node).field("source"));
    for imported in node.child("import_clause").children().chain([required]) {
        match imported.kind() {
            "identifier" => import_member(reader, module, "default", imported),
            "named_imports" => specifiers(reader, module, imported),
            "" => {}
            _ => reader.alias(imported.first().text(), module),
        }
    }
}

fn specifiers(reader: &mut Reader<'_>, module: ExprId, list: Node<'_>) {
    for specifier in list.children() {
        let name = specifier.field("name");
        import_member(
            reader,
            module,
            name.text(),
            specifier.field("alias").or(name),
        );
    }
}

pub fn export(reader: &mut Reader<'_>, node: Node<'_>) {
    let clause = node.child("export_clause");
    let declaration = node.field("declaration");
    if declaration.exists() && !node.has("default") {
        reader.with_visibility(Visibility::Everywhere, |reader| reader.read(declaration));
    } else if declaration.exists() {
        let declared = reader.read(declaration);
        export_as(reader, "default", declared);
    } else if node.field("source").exists() {
        let module = module(reader, node.field("source"));
        reader.with_visibility(Visibility::ExportOnly, |reader| {
            match node.child("namespace_export") {
                name if name.exists() => reader.alias(name.last().text(), module),
                _ if clause.exists() => specifiers(reader, module, clause),
                _ => reader.wildcard(module),
            }
        });
    } else if clause.exists() {
        for specifier in clause.children() {
            let local = reader.lookup(specifier.field("name").text());
            export_as(
                reader,
                specifier.field("alias").or(specifier.field("name")).text(),
                local,
            );
        }
    } else {
        export_default(reader, node, node.last());
    }
}

pub fn export_as(reader: &mut Reader<'_>, name: &str, value: ExprId) {
    reader.with_visibility(Visibility::ExportOnly, |reader| reader.alias(name, value));
}

fn export_default(reader: &mut Reader<'_>, whole: Node<'_>, value: Node<'_>) -> ExprId {
    let exported = match bare(value) {
        described if options::describes_object(described) => {
            options::define_object(reader, whole.absent(), whole, described)
        }
        _ if let wrapped = wrappers::function_in(value, wrappers::ANY_COMPONENT)
            && wrapped.exists() =>
        {
            wrappers::define_function(reader, wrapped.field("name"), whole, value)
        }
        literal if literal.kind() == "object" => {
            let module = reader.own_module();
            reader.with_visibility(Visibility::ExportOnly, |reader| {
                entries(reader, literal, module, ExprId::UNKNOWN)
            });
            return ExprId::UNKNOWN;
        }
        defined if is_function(defined) => function(reader, defined.field("name"), whole, defined),
        defined if defined.kind() == "class" => {
            class(reader, Kind::Class, defined.field("name"), defined)
        }
        _ => reader.read(value),
    };
    export_as(reader, "default", exported);
    exported
}

/// An import of `./haptics` resolves to one file, but may run `haptics.android.ts`. So each export of
/// such a file overrides that one's.
pub fn override_other_platforms(reader: &mut Reader<'_>) {
    let Some(specifier) = paths::for_all_platforms(reader.path) else {
        return;
    };
    let object = reader.module(&specifier);
    let nodes = reader.top_level().filter(|(_, def)| def.is_node());
    let nodes: FxHashMap<_, _> = nodes.map(|(id, def)| (def.name, id)).collect();
    for (mut def, name) in exports(reader) {
        // An alias, as `export default` makes, stands for a definition of this file.
        if reader.def(def).kind == DefKind::Alias {
            let aliased = reader.def(def).value;
            let named = match *reader.expr(aliased) {
                Expr::Def(own) => Some(own),
                Expr::Name { name, .. } => nodes.get(&name).copied(),
                _ => None,
            };
            def = named.unwrap_or(def);
        }
        let general = reader.intern(Expr::Member { object, name });
        reader.stand_in(def, general);
    }
}

fn is_exports(node: Node<'_>) -> bool {
    matches!(node.text(), "exports" | "module.exports")
}

/// The value of a declarator. In `var app = module.exports = {}` the variable is what the module stands for.
pub fn exported_value<'t>(reader: &mut Reader<'_>, declarator: Node<'t>) -> Node<'t> {
    let mut value = declarator.field("value");
    while value.kind() == "assignment_expression"
        && is_exports(value.field("left"))
        && !reader.in_code()
    {
        let variable = reader.lookup(declarator.field("name").text());
        export_as(reader, "default", variable);
        value = value.field("right");
    }
    value
}

/// Reads `module.exports = ...` or `exports.name = ...`, if that is what `node` is.
pub fn assign_export(reader: &mut Reader<'_>, node: Node<'_>) -> Option<ExprId> {
    let target = node.field("left");
    let value = node.field("right");
    let name = target.field("property");
    if reader.in_code() {
        None
    } else if target.text() == "module.exports" {
        Some(export_default(reader, node, value))
    } else if !is_exports(target.field("object")) {
        None
    } else if is_function(value) {
        // `exports.walk = function walk` can call itself by that name.
        let visibility = if value.field("name").text() == name.text() {
            Visibility::Everywhere
        } else {
            Visibility::ExportOnly
        };
        Some(reader.with_visibility(visibility, |reader| function(reader, name, node, value)))
    } else if value.kind() == "class" {
        Some(reader.with_visibility(Visibility::Everywhere, |reader| {
            class(reader, Kind::Class, name, value)
        }))
    } else if matches!(
        value.kind(),
        "identifier" | "member_expression" | "assignment_expression"
    ) || is_require(value)
    {
        let value = reader.read(value);
        export_as(reader, name.text(), value);
        Some(value)
    } else {
        if value.text() != "void 0" {
            reader.with_visibility(Visibility::ExportOnly, |reader| {
                reader.variable(Kind::Variable, name, node, node.absent(), value)
            });
        }
        Some(ExprId::UNKNOWN)
    }
}

/// The module of `require("m")` or `import("m")`, if that is what `node` is.
pub fn required(reader: &mut Reader<'_>, node: Node<'_>) -> Option<ExprId> {
    if !is_require(node) {
        return None;
    }
    let module = module(reader, node.field("arguments").first());
    // A router or a bundler calls `() => import("m")` for the module's default export.
    if node.parent().kind() == "arrow_function" {
        let exported = reader.member_named(module, "default");
        reader.import(exported, "", node);
    }
    Some(module)
}

/// Reads `const name = require(...)` as the import that it is, and says whether it was one.
pub fn declare_required(reader: &mut Reader<'_>, name: Node<'_>, value: Node<'_>) -> bool {
    let mut call = value.field("object").or(value);
    if call.kind() == "await_expression" {
        call = call.first();
    }
    if !is_require(call) {
        return false;
    }
    let module = reader.read(value);
    if name.kind() == "identifier" {
        reader.alias(name.text(), module);
    }
    for entry in name.children() {
        import_member(
            reader,
            module,
            entry.field("key").or(entry).text(),
            entry.field("value").or(entry),
        );
    }
    true
}
