//! Adds to the table what files do not say outright, and takes some resolving to know.
//!
//! A pass is a function of the table and one file. It sees what the passes before it added, and
//! nothing of what it adds for other files.

use rustc_hash::{FxHashMap, FxHashSet};

use super::infer::{Inference, Value};
use super::lookup::Usage;
use super::table::{Entry, Key, Table, own_space};
use crate::graph::FileId;
use crate::index::facts::{DefKind, DefRef, Expr, Visibility};
use crate::index::rules::{FileScope, Imports, Subtyping};
use crate::index::symbol::Symbol;

type Pass = fn(&Table<'_>, FileId) -> Vec<Entry>;

pub const PASSES: [Pass; 6] = [
    barrels,
    exporters,
    nested_types,
    extensions,
    blankets,
    includers,
];

/// A scope with more wildcard imports than this is a barrel, whose imports are not tried one by one.
const MAX_UNINDEXED_WILDCARDS: usize = 32;

/// The scopes of a file that can have wildcard imports and be imported by one.
fn modules(table: &Table<'_>, file: FileId) -> impl Iterator<Item = DefRef> {
    let has_inner = table.has(file, DefKind::Module) || table.has(file, DefKind::Namespace);
    let defs = has_inner.then(|| table.defs(file).skip(1));
    let inner = (defs.into_iter().flatten())
        .filter(|(_, def)| matches!(def.kind, DefKind::Module | DefKind::Namespace));
    let itself = (!table.is_skipped(file)).then(|| DefRef::file(file));
    itself.into_iter().chain(inner.map(|(module, _)| module))
}

/// Which module each wildcard of a barrel imports.
fn barrels(table: &Table<'_>, file: FileId) -> Vec<Entry> {
    let mut additions = Vec::new();
    for scope in modules(table, file) {
        let wildcards = table.wildcards(scope);
        if wildcards.len() <= MAX_UNINDEXED_WILDCARDS {
            continue;
        }
        additions.push(Entry::new(Key::Barrel(scope), scope));
        let mut inference = Inference::new(table, file);
        let mut imported = FxHashSet::default();
        for &wildcard in wildcards {
            let source = inference.wildcard_source(wildcard);
            let Some(module) = inference.as_module(&source) else {
                additions.push(Entry::new(Key::OpenWildcards(scope), wildcard));
                continue;
            };
            if !imported.insert(module) {
                continue;
            }
            additions.push(Entry::new(Key::BarrelImport(scope, module), wildcard));
            additions.push(Entry::new(Key::BarrelsOf(module), scope));
            let is_shared = table.space(module) != own_space(module);
            if is_shared || !table.wildcards(module).is_empty() {
                additions.push(Entry::new(Key::OpenWildcards(scope), wildcard));
            }
        }
    }
    additions
}

/// The names that the modules have which barrels import.
fn exporters(table: &Table<'_>, file: FileId) -> Vec<Entry> {
    let is_imported = |&module: &DefRef| !table.list(Key::BarrelsOf(module)).is_empty();
    let imported: FxHashSet<_> = modules(table, file).filter(is_imported).collect();
    let mut additions = Vec::new();
    if imported.is_empty() {
        return additions;
    }
    for (this, def) in table.defs(file).skip(1) {
        let module = this.sibling(def.parent);
        if def.visibility != Visibility::Internal && imported.contains(&module) {
            additions.push(Entry::new(Key::Exporters(def.name), module));
        }
    }
    additions
}

/// The types that are defined outside the type that they belong to. Extensions may extend them in turn.
fn nested_types(table: &Table<'_>, file: FileId) -> Vec<Entry> {
    let mut additions = Vec::new();
    if table.rules(file).imports != Imports::Textual || !table.has(file, DefKind::Extension) {
        return additions;
    }
    let mut inference = Inference::new(table, file);
    for (this, def) in table.defs(file) {
        let parent = this.sibling(def.parent);
        if def.kind == DefKind::Type
            && table.def(parent).kind == DefKind::Extension
            && let Some((space, _)) = extension_target(table, &mut inference, parent)
        {
            additions.push(Entry::new(Key::Members(space, def.name), this));
        }
    }
    additions
}

/// The members and supertypes that extensions give to types that are defined elsewhere.
fn extensions(table: &Table<'_>, file: FileId) -> Vec<Entry> {
    if !table.has(file, DefKind::Extension) {
        return Vec::new();
    }
    let mut inference = Inference::new(table, file);
    let mut spaces = FxHashMap::default();
    let mut additions = Vec::new();
    for (this, def) in table.defs(file) {
        if def.kind == DefKind::Extension
            && let Some((space, extended)) = extension_target(table, &mut inference, this)
        {
            spaces.insert(this.id, space);
            if !def.operands.is_empty() {
                additions.push(Entry::new(Key::Reopenings(space), this));
            }
            if let Some(extended) = extended {
                additions.push(Entry::new(Key::Extended(this), extended));
                additions.push(Entry::new(Key::MemberSources(extended), this));
            }
        } else if let Some(space) = spaces.get(&def.parent)
            && !def.is_private
            && !(def.kind == DefKind::Type && table.rules(file).imports == Imports::Textual)
        {
            additions.push(Entry::new(Key::Members(*space, def.name), this));
        }
    }
    additions
}

/// The space that an extension adds to, and the definition that it extends if the project has one.
fn extension_target(
    table: &Table<'_>,
    inference: &mut Inference<'_>,
    extension: DefRef,
) -> Option<(Symbol, Option<DefRef>)> {
    let file = extension.file;
    let named = inference.evaluate(file, table.def(extension).value, Usage::Type);
    let extended = match named.best() {
        Some(def) if !table.def(def).kind.is_type() => Value::instance(def),
        _ => inference.instance_of(file, named, &[]),
    };
    match extended.alternatives()[0] {
        Value::Instance { def, .. } => Some((table.space(def), Some(def))),
        Value::Builtin { name, .. } => {
            // A library's type has many implementations of a library's trait, and the project's is
            // seldom the one meant.
            let traits = inference.declared_bases(extension);
            if traits.iter().any(Value::is_builtin) {
                return None;
            }
            Some((table.builtin_space(file, name), None))
        }
        Value::Namespace(space) if table.rules(file).file_scope == FileScope::Global => {
            Some((space, None))
        }
        _ => None,
    }
}

/// The methods of traits that are implemented for every type within some bounds.
fn blankets(table: &Table<'_>, file: FileId) -> Vec<Entry> {
    let mut additions = Vec::new();
    if !table.has(file, DefKind::Extension) {
        return additions;
    }
    for (extension, def) in table.defs(file) {
        let is_blanket = def.kind == DefKind::Extension
            && matches!(table.expr(file, def.value), Expr::Name { .. })
            && table
                .extended(extension)
                .is_some_and(|extended| table.def(extended).kind == DefKind::TypeParam);
        if !is_blanket {
            continue;
        }
        let implemented = Inference::new(table, file).declared_bases(extension).pop();
        if let Some(Value::Instance { def, .. }) = implemented {
            for method in table.methods(def) {
                additions.push(Entry::new(Key::Blankets(table.def(method).name), extension));
            }
        }
    }
    additions
}

/// The types that include or inherit each type, in languages that have mixins.
fn includers(table: &Table<'_>, file: FileId) -> Vec<Entry> {
    let mut additions = Vec::new();
    if table.rules(file).subtyping != Subtyping::Mixins {
        return additions;
    }
    let mut inference = Inference::new(table, file);
    for (includer, def) in table.defs(file) {
        if def.kind != DefKind::Type {
            continue;
        }
        for base in inference.declared_bases(includer) {
            if let Value::Instance { def: mixin, .. } = base {
                additions.push(Entry::new(Key::Includers(table.space(mixin)), includer));
            }
        }
    }
    additions
}
