//! ES modules and CommonJS.

use super::declarations::{bare, class, function, is_function};
use super::objects::entries;
use super::paths::package_of;
use crate::graph::Kind;
use crate::index::facts::{ExprId, Reach};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

fn module(x: &mut Reader<'_>, source: Node<'_>) -> ExprId {
    let specifier = source.first().text();
    let module = x.module(specifier);
    x.import(module, package_of(specifier), source);
    module
}

fn import_member(x: &mut Reader<'_>, module: ExprId, name: &str, alias: Node<'_>) {
    let target = x.member_named(module, name);
    x.import(target, "", alias);
    x.alias(alias.text(), target);
}

pub fn import(x: &mut Reader<'_>, n: Node<'_>) {
    let required = n.child("import_require_clause");
    let module = module(x, required.or(n).field("source"));
    for imported in n.child("import_clause").children().chain([required]) {
        match imported.kind() {
            "identifier" => import_member(x, module, "default", imported),
            "named_imports" => specifiers(x, module, imported),
            "" => {}
            _ => x.alias(imported.first().text(), module),
        }
    }
}

fn specifiers(x: &mut Reader<'_>, module: ExprId, list: Node<'_>) {
    for specifier in list.children() {
        let name = specifier.field("name");
        import_member(x, module, name.text(), specifier.field("alias").or(name));
    }
}

pub fn export(x: &mut Reader<'_>, n: Node<'_>) {
    let (clause, declaration) = (n.child("export_clause"), n.field("declaration"));
    if declaration.exists() && !n.has("default") {
        x.reaching(Reach::Anywhere, |x| x.read(declaration));
    } else if declaration.exists() {
        let declared = x.read(declaration);
        export_as(x, "default", declared);
    } else if n.field("source").exists() {
        let module = module(x, n.field("source"));
        x.reaching(Reach::Outside, |x| match n.child("namespace_export") {
            name if name.exists() => x.alias(name.last().text(), module),
            _ if clause.exists() => specifiers(x, module, clause),
            _ => x.wildcard(module),
        });
    } else if clause.exists() {
        for specifier in clause.children() {
            let local = x.lookup(specifier.field("name").text());
            export_as(
                x,
                specifier.field("alias").or(specifier.field("name")).text(),
                local,
            );
        }
    } else {
        export_default(x, n, n.last());
    }
}

fn export_as(x: &mut Reader<'_>, name: &str, value: ExprId) {
    x.reaching(Reach::Outside, |x| x.alias(name, value));
}

fn export_default(x: &mut Reader<'_>, whole: Node<'_>, value: Node<'_>) -> ExprId {
    let exported = match bare(value) {
        literal if literal.kind() == "object" => {
            let module = x.own_module();
            x.reaching(Reach::Outside, |x| {
                entries(x, literal, module, ExprId::UNKNOWN)
            });
            return ExprId::UNKNOWN;
        }
        defined if is_function(defined) => function(x, defined.field("name"), whole, defined),
        defined if defined.kind() == "class" => {
            class(x, Kind::Class, defined.field("name"), defined)
        }
        _ => x.read(value),
    };
    export_as(x, "default", exported);
    exported
}

fn is_exports(n: Node<'_>) -> bool {
    matches!(n.text(), "exports" | "module.exports")
}

/// The value of a declarator. In `var app = module.exports = {}` the variable is what the module stands for.
pub fn exported_value<'t>(x: &mut Reader<'_>, declarator: Node<'t>) -> Node<'t> {
    let mut value = declarator.field("value");
    while value.kind() == "assignment_expression" && is_exports(value.field("left")) && !x.in_code()
    {
        let variable = x.lookup(declarator.field("name").text());
        export_as(x, "default", variable);
        value = value.field("right");
    }
    value
}

/// Reads `module.exports = ...` or `exports.name = ...`, if that is what `n` is.
pub fn assign_export(x: &mut Reader<'_>, n: Node<'_>) -> Option<ExprId> {
    let (target, value) = (n.field("left"), n.field("right"));
    let name = target.field("property");
    if x.in_code() {
        None
    } else if target.text() == "module.exports" {
        Some(export_default(x, n, value))
    } else if !is_exports(target.field("object")) {
        None
    } else if is_function(value) {
        // `exports.walk = function walk` can call itself by that name.
        let reach = if value.field("name").text() == name.text() {
            Reach::Anywhere
        } else {
            Reach::Outside
        };
        Some(x.reaching(reach, |x| function(x, name, n, value)))
    } else if value.kind() == "class" {
        Some(x.reaching(Reach::Anywhere, |x| class(x, Kind::Class, name, value)))
    } else if matches!(
        value.kind(),
        "identifier" | "member_expression" | "assignment_expression"
    ) || is_require(value)
    {
        let value = x.read(value);
        export_as(x, name.text(), value);
        Some(value)
    } else {
        if value.text() != "void 0" {
            x.reaching(Reach::Outside, |x| {
                x.variable(Kind::Variable, name, n, n.absent(), value)
            });
        }
        Some(ExprId::UNKNOWN)
    }
}

fn is_require(n: Node<'_>) -> bool {
    matches!(n.field("function").text(), "require" | "import")
        && n.field("arguments").first().kind() == "string"
}

/// The module of `require("m")` or `import("m")`, if that is what `n` is.
pub fn required(x: &mut Reader<'_>, n: Node<'_>) -> Option<ExprId> {
    is_require(n).then(|| module(x, n.field("arguments").first()))
}

/// Reads `const name = require(...)` as the import that it is, and says whether it was one.
pub fn declare_required(x: &mut Reader<'_>, name: Node<'_>, value: Node<'_>) -> bool {
    let call = value.field("object").or(value);
    if !is_require(if call.kind() == "await_expression" {
        call.first()
    } else {
        call
    }) {
        return false;
    }
    let module = x.read(value);
    if name.kind() == "identifier" {
        x.alias(name.text(), module);
    }
    for entry in name.children() {
        import_member(
            x,
            module,
            entry.field("key").or(entry).text(),
            entry.field("value").or(entry),
        );
    }
    true
}
