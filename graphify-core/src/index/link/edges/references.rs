//! Links each place that names something, by the role that the name has there.

use super::calls;
use super::linker::{End, Linker, Site, confidence};
use crate::graph::{Confidence, Wording};
use crate::index::facts::{DefId, DefKind, DefRef, Expr, ExprId, Reference, Role};
use crate::index::link::infer::Value;
use crate::index::link::lookup::Usage;

pub fn link(linker: &mut Linker<'_, '_>, reference: &Reference) {
    let written_in = DefRef::file(linker.file).sibling(reference.from);
    let site = Site {
        from: linker.enclosing_node(written_in),
        line: reference.line,
    };
    let (wording, usage) = match reference.role {
        Role::Call | Role::IndirectCall => return calls::link(linker, site, reference),
        Role::Inherit => return supertype(linker, site, written_in, reference.expr),
        Role::Import => return import(linker, site, reference.expr),
        Role::Value => (Wording::USES, Usage::Value),
        Role::Write => (Wording::ASSIGNS, Usage::Value),
        Role::Override => (Wording::OVERRIDES, Usage::Any),
        Role::Type => (Wording::TYPE, Usage::Type),
        Role::ParameterType => (Wording::PARAMETER_TYPE, Usage::Type),
        Role::ReturnType => (Wording::RETURN_TYPE, Usage::Type),
        Role::FieldType => (Wording::FIELD_TYPE, Usage::Type),
        Role::Link => (Wording::DOCUMENTS, Usage::Any),
    };
    let Value::Named(named) = linker
        .inference
        .evaluate(linker.file, reference.expr, usage)
    else {
        return;
    };
    // Code names a module only on the way to one of its members.
    let is_module = linker.table.def(named.best()).kind == DefKind::Module;
    if !is_module || reference.role == Role::Link {
        linker.add(site, named.best(), wording, confidence(&named));
    }
}

fn supertype(linker: &mut Linker<'_, '_>, site: Site, subtype: DefRef, base: ExprId) {
    let table = linker.table;
    let base = linker.inference.value(linker.file, base);
    let Some(base) = base.alternatives()[0].instance_def() else {
        return;
    };
    // A subtype has no node if it is anonymous, or from outside the project.
    let has_node = site.from == subtype || table.extended(subtype) == Some(site.from);
    let wording = if !has_node {
        Wording::TYPE
    } else if table.def(base).is_abstract && !table.def(site.from).is_abstract {
        Wording::IMPLEMENTS
    } else {
        Wording::INHERITS
    };
    linker.add(site, base, wording, Confidence::Extracted);
}

/// Links to what is imported, and to the file that it is imported from.
fn import(linker: &mut Linker<'_, '_>, site: Site, expr: ExprId) {
    let file = linker.file;
    let source = match *linker.table.expr(file, expr) {
        Expr::Member { object, .. } | Expr::Path { object, .. } => {
            linker.inference.evaluate(file, object, Usage::Type).best()
        }
        _ => None,
    };
    if let Some(source) = source
        && source.id == DefId::FILE
    {
        linker.add(site, source, Wording::IMPORTS_FILE, Confidence::Extracted);
    }
    match linker.inference.evaluate(file, expr, Usage::Any) {
        Value::Named(named) => {
            let wording = match named.best().id {
                DefId::FILE => Wording::IMPORTS_FILE,
                _ => Wording::IMPORTS,
            };
            linker.add(site, named.best(), wording, Confidence::Extracted);
        }
        Value::External { .. } | Value::Namespace(_) if source.is_none() => {
            if let Some(package) = linker.table.facts(file).package_of(expr) {
                let package = End::Package(package);
                linker.add_end(site, package, Wording::IMPORTS, Confidence::Extracted);
            }
        }
        _ => {}
    }
}
