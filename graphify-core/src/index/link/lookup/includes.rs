//! Which headers a file includes, in languages where all files share one namespace all the same.
//!
//! Two headers may define a name, as a real and an example port do, and a macro may have the name of
//! another file's function. The one that the file includes is meant.

use rustc_hash::FxHashSet;

use crate::graph::FileId;
use crate::index::facts::{DefRef, Visibility};
use crate::index::layout::Target;
use crate::index::link::limits::Limit;
use crate::index::link::table::Table;

/// `file` and what it includes, directly or not. Of very many, the nearest.
pub fn included_files(table: &Table<'_>, file: FileId) -> FxHashSet<FileId> {
    let mut included = FxHashSet::from_iter([file]);
    let mut queue = std::collections::VecDeque::from([file]);
    while let Some(includer) = queue.pop_front() {
        for &(specifier, _) in &table.facts(includer).packages {
            if let Some(Target::File(header)) = table.module(includer, specifier)
                && Limit::Includes.allows(included.len() + 1)
                && included.insert(header)
            {
                queue.push_back(header);
            }
        }
    }
    included
}

/// Those of some namesakes that can be meant where the files `included` are.
///
/// What is included hides the rest, unless it is one of several overloads that a linker could find.
pub fn reachable(table: &Table<'_>, defs: &[DefRef], included: &FxHashSet<FileId>) -> Vec<DefRef> {
    let is_included = |def: &DefRef| included.contains(&def.file);
    let needs_include = |def: &DefRef| {
        let def = table.def(*def);
        def.visibility == Visibility::Internal || !def.kind.is_callable()
    };
    let hides_all = defs
        .iter()
        .any(|def| is_included(def) && needs_include(def));
    let mut kept = defs.to_vec();
    kept.retain(|def| is_included(def) || !hides_all && !needs_include(def));
    kept
}
