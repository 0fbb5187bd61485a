//! Marks the definitions on the lines that a preprocessor leaves out.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::graph::Kind;
use crate::index::facts::{Def, Facts, Inactive};
use crate::index::rules::{Imports, Rules};

pub fn apply(facts: &mut Facts, optional: Vec<Range<u32>>, rules: &Rules) {
    let inactive = facts.inactive_lines.clone();
    let optional = merged(optional);
    // An inactive definition yields to every namesake. Where overloads are many, it may be the only one that fits.
    if rules.imports == Imports::Textual && !(inactive.is_empty() && optional.is_empty()) {
        mark_definitions(facts, &inactive, &optional);
    }
}

fn mark_definitions(facts: &mut Facts, inactive: &[Range<u32>], optional: &[Range<u32>]) {
    let is_built = |def: &&Def| def.is_node() && !is_on(inactive, def) && !is_on(optional, def);
    let built = facts.defs.iter().filter(is_built);
    // A function with parameters may be an overload, and so no rival.
    let rivals: FxHashSet<_> = built
        .clone()
        .filter(|def| !def.is_prototype && def.operands.is_empty())
        .map(|def| (def.parent, def.name))
        .collect();
    // Of the files that each implement one interface, one that needs no option is the likeliest.
    let is_function = |def: &Def| def.is_shown_as(Kind::Function) && !def.is_prototype;
    let is_added = |def: &Def| is_function(def) && is_on(optional, def);
    facts.is_conditional |= facts.defs.iter().any(is_added) && !built.clone().any(is_function);

    for (def, index) in facts.defs.iter().zip(0..) {
        let has_rival = is_on(optional, def) && rivals.contains(&(def.parent, def.name));
        if is_on(inactive, def) || has_rival {
            facts.inactive.push(Inactive::Defs(index..index + 1));
        }
    }
}

/// The same lines, sorted and apart.
pub fn merged(mut all: Vec<Range<u32>>) -> Vec<Range<u32>> {
    all.sort_by_key(|lines| lines.start);
    let mut merged = Vec::<Range<u32>>::new();
    for lines in all {
        match merged.last_mut() {
            Some(last) if lines.start <= last.end => last.end = last.end.max(lines.end),
            _ => merged.push(lines),
        }
    }
    merged
}

fn is_on(ranges: &[Range<u32>], def: &Def) -> bool {
    let line = match &def.info {
        // The file itself is left out only as a whole.
        Some(info) if info.kind == Kind::File => 0,
        Some(info) => info.lines.name,
        None => return false,
    };
    let later = ranges.partition_point(|lines| lines.end <= line);
    ranges.get(later).is_some_and(|lines| lines.contains(&line))
}
