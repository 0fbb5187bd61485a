//! Links a definition from what contains it, and to the methods that it overrides.

use super::fields;
use super::linker::{Linker, Site};
use crate::graph::{Confidence, EdgeLabel};
use crate::index::facts::{DefKind, DefRef};
use crate::index::link::infer::{Candidates, Found, Value};
use crate::index::link::table::own_space;
use crate::index::rules::Overloading;
use crate::index::symbol::Symbol;

pub fn link(linker: &mut Linker<'_, '_>, this: DefRef) {
    let table = linker.table;
    let def = table.def(this);
    if def.is_prototype
        && let Some(definition) = definition_of(linker, this)
    {
        linker.linked.prototypes.push((this, definition));
        return;
    }
    let Some(info) = &def.info else { return };
    if def.kind == DefKind::Extension {
        return;
    }
    let line = info.lines.name;
    let owner = linker.enclosing_node(table.parent(this));
    let is_method = def.kind.is_callable() && table.def(owner).kind == DefKind::Type;
    let label = if is_method {
        EdgeLabel::METHOD
    } else {
        EdgeLabel::CONTAINS
    };
    linker.add(
        Site { from: owner, line },
        this,
        label,
        Confidence::Extracted,
    );
    overrides(linker, Site { from: this, line });
}

/// The definition that takes the place of a prototype, if the project has one.
fn definition_of(linker: &mut Linker<'_, '_>, prototype: DefRef) -> Option<DefRef> {
    let table = linker.table;
    let file = prototype.file;
    let declared = table.def(prototype);
    if declared.is_field() {
        return fields::declaration_of(table, &mut linker.inference, prototype);
    }
    let parent = table.parent(prototype);
    let definitions = [own_space(parent), table.space(parent)]
        .into_iter()
        .flat_map(|space| table.members_near(space, declared.name, file))
        .copied()
        .filter(|&other| {
            let def = table.def(other);
            def.kind == declared.kind && !def.is_prototype
        });
    let mut definitions = Candidates::of(definitions, Found::ByName)?;
    definitions.sort_by_key(|other| table.distance(file, other.file));
    let fitting = linker
        .inference
        .best_overloads(file, &definitions, &declared.operands);
    Some(fitting.best())
}

fn overrides(linker: &mut Linker<'_, '_>, site: Site) {
    let table = linker.table;
    let file = linker.file;
    let rules = table.rules(file);
    let method = table.def(site.from);
    let owner = table.parent(site.from);
    let is_constructor =
        method.name == Symbol::CONSTRUCTOR || rules.is_named_constructor(method.name);
    let is_in_type = matches!(table.def(owner).kind, DefKind::Type | DefKind::Extension);
    if !method.kind.is_callable() || is_constructor || !is_in_type {
        return;
    }

    let has_overloads = rules.overloading != Overloading::None;
    let mut bases = linker.inference.declared_bases(owner);
    // A method that is defined outside its class overrides what the class inherits.
    if has_overloads && let Some(class) = table.extended(owner) {
        bases.extend(linker.inference.declared_bases(class));
    }
    for base in bases {
        let Some(Value::Named(inherited)) = linker.inference.method(file, &base, method.name)
        else {
            continue;
        };
        let alike = inherited.all().iter().copied().filter(|&other| {
            !has_overloads || table.def(other).operands.len() == method.operands.len()
        });
        if let Some(alike) = Candidates::of(alike, Found::ByType) {
            let fitting = linker
                .inference
                .best_overloads(file, &alike, &method.operands);
            linker.add(
                site,
                fitting.best(),
                EdgeLabel::OVERRIDES,
                Confidence::Extracted,
            );
        }
    }
}
