//! Finds the definition that a document names in a code span.

use crate::index::facts::DefRef;
use crate::index::link::limits::Limit;
use crate::index::link::table::Table;
use crate::index::symbol::Symbol;

/// The one definition outside tests that a document can mean by a name such as `Class.method`.
pub fn mentioned(table: &Table<'_>, mention: &str) -> Option<DefRef> {
    let (qualifiers, name) = mention.rsplit_once('.').unwrap_or(("", mention));
    let qualifier = qualifiers.rsplit('.').next().unwrap_or_default();
    let mut candidates = table.by_name(Symbol::of(name));
    if !Limit::MentionedNamesakes.allows(candidates.len()) {
        // So common a name is looked for only in the type that the mention names.
        let &[owner] = table.by_name(Symbol::of(qualifier)) else {
            return None;
        };
        candidates = table.members(table.space(owner), Symbol::of(name));
    }
    let mut meant = candidates
        .iter()
        .filter(|&&def| can_mean(table, def, qualifier, name));
    match (meant.next(), meant.next()) {
        (Some(&only), None) => Some(only),
        _ => None,
    }
}

fn can_mean(table: &Table<'_>, def: DefRef, qualifier: &str, name: &str) -> bool {
    let Some(info) = &table.def(def).info else {
        return false;
    };
    if info.is_test || !info.kind.is_code() || table.is_test(def.file) {
        return false;
    }
    let owner = info.qualified_name.rsplit('.').nth(1);
    match (owner, qualifier) {
        // A plain word in lower case is too likely to be something other than a method.
        (Some(_), "") => name.contains(|letter: char| !letter.is_lowercase()),
        (Some(owner), _) => owner == qualifier,
        (None, "") => true,
        (None, _) => {
            let mut segments = table.path(def.file).split(['/', '.']);
            segments.any(|segment| segment == qualifier)
        }
    }
}
