//! Links each place that names something, by the role that the name has there.

use super::calls;
use super::linker::{End, Linker, Site, confidence};
use crate::graph::{Confidence, EdgeLabel};
use crate::index::facts::{DefId, DefKind, DefRef, Expr, ExprId, Reference, Role};
use crate::index::link::infer::Value;
use crate::index::link::lookup::Usage;

pub fn link(linker: &mut Linker<'_, '_>, reference: &Reference) {
    let written_in = DefRef::file(linker.file).sibling(reference.from);
    let site = Site {
        from: linker.enclosing_node(written_in),
        line: reference.line,
    };
    let (label, usage) = match reference.role {
        Role::Call | Role::IndirectCall => return calls::link(linker, site, reference),
        Role::Inherit => return supertype(linker, site, written_in, reference.expr),
        Role::Import => return import(linker, site, reference.expr),
        Role::Value => (EdgeLabel::USES, Usage::Value),
        Role::Write => (EdgeLabel::ASSIGNS, Usage::Value),
        Role::Override => (EdgeLabel::OVERRIDES, Usage::Any),
        Role::Type => (EdgeLabel::TYPE, Usage::Type),
        Role::ParameterType => (EdgeLabel::PARAMETER_TYPE, Usage::Type),
        Role::ReturnType => (EdgeLabel::RETURN_TYPE, Usage::Type),
        Role::FieldType => (EdgeLabel::FIELD_TYPE, Usage::Type),
        Role::Link => (EdgeLabel::DOCUMENTS, Usage::Any),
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
        linker.add(site, named.best(), label, confidence(&named));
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
    let label = if !has_node {
        EdgeLabel::TYPE
    } else if table.def(base).is_abstract && !table.def(site.from).is_abstract {
        EdgeLabel::IMPLEMENTS
    } else {
        EdgeLabel::INHERITS
    };
    linker.add(site, base, label, Confidence::Extracted);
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
        linker.add(site, source, EdgeLabel::IMPORTS_FILE, Confidence::Extracted);
    }
    match linker.inference.evaluate(file, expr, Usage::Any) {
        Value::Named(named) => {
            let label = match named.best().id {
                DefId::FILE => EdgeLabel::IMPORTS_FILE,
                _ => EdgeLabel::IMPORTS,
            };
            linker.add(site, named.best(), label, Confidence::Extracted);
        }
        Value::External { .. } | Value::Namespace(_) if source.is_none() => {
            if let Some(package) = linker.table.facts(file).package_of(expr) {
                let package = End::Package(package);
                linker.add_end(site, package, EdgeLabel::IMPORTS, Confidence::Extracted);
            }
        }
        _ => {}
    }
}
