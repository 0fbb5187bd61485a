//! The links of one file, as they are collected.

use rustc_hash::FxHashSet;

use super::fields;
use crate::graph::{Confidence, EdgeLabel, FileId};
use crate::index::facts::{DefId, DefRef, Role};
use crate::index::keys;
use crate::index::link::infer::{Candidates, Found, Inference};
use crate::index::link::table::Table;
use crate::index::rules::Globals;
use crate::index::symbol::Symbol;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum End<'a> {
    Def(DefRef),
    /// A package from outside the project.
    Package(&'a str),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Link<'a> {
    pub from: DefRef,
    pub to: End<'a>,
    pub label: EdgeLabel,
    pub confidence: Confidence,
    pub line: u32,
}

/// The links whose site is in one file.
#[derive(Default)]
pub struct Linked<'a> {
    pub links: Vec<Link<'a>>,
    /// The name of each call whose callee could not be worked out.
    pub unresolved: Vec<Symbol>,
    /// Each prototype that yields to a definition.
    pub prototypes: Vec<(DefRef, DefRef)>,
    /// The keys that the file provides and uses, which are joined once all files are linked.
    pub claims: keys::Resolved,
}

/// Where a link starts.
#[derive(Clone, Copy)]
pub struct Site {
    pub from: DefRef,
    pub line: u32,
}

pub struct Linker<'t, 'a> {
    pub table: &'t Table<'a>,
    pub inference: Inference<'t>,
    pub file: FileId,
    /// Whether a name that no scope defines may be another file's global.
    pub shares_globals: bool,
    pub linked: Linked<'a>,
    seen: FxHashSet<(DefRef, End<'a>, EdgeLabel, u32)>,
}

impl<'t, 'a> Linker<'t, 'a> {
    pub fn new(table: &'t Table<'a>, file: FileId) -> Self {
        let facts = table.facts(file);
        let mut inference = Inference::new(table, file);
        inference.reserve();
        let shares_globals = match table.rules(file).globals {
            Globals::Dynamic => true,
            Globals::InScripts => facts.references.iter().all(|one| one.role != Role::Import),
            Globals::Declared | Globals::ModuleMembers => false,
        };
        let mut seen = FxHashSet::default();
        seen.reserve(facts.references.len() / 2);
        Self {
            table,
            inference,
            file,

            shares_globals,
            linked: Linked::default(),
            seen,
        }
    }

    /// The nearest definition that is a node. An extension stands for the type that it extends.
    pub fn enclosing_node(&self, mut this: DefRef) -> DefRef {
        let table = self.table;
        loop {
            if let Some(extended) = table.extended(this)
                && table.def(extended).info.is_some()
            {
                return extended;
            }
            if this.id == DefId::FILE || table.def(this).is_node() {
                return this;
            }
            this = table.parent(this);
        }
    }

    /// Counts a call that may be of any definition of this name.
    pub fn count_unresolved(&mut self, name: Symbol) {
        if self.table.count_by_name(name) > 0 {
            self.linked.unresolved.push(name);
        }
    }

    /// Links to a definition, if it is a node. Only a call can lead from a node to itself.
    pub fn add(&mut self, site: Site, to: DefRef, label: EdgeLabel, confidence: Confidence) {
        let (to, label) = fields::redirect(self.table, &mut self.inference, to, label);
        let is_loop = to == site.from && label != EdgeLabel::CALLS;
        if self.table.def(to).info.is_some() && !is_loop {
            self.add_end(site, End::Def(to), label, confidence);
        }
    }

    pub fn add_end(&mut self, site: Site, to: End<'a>, label: EdgeLabel, confidence: Confidence) {
        // Every call keeps its site; of other uses, the first is enough.
        let distinct_line = match label {
            EdgeLabel::CALLS => site.line,
            _ => 0,
        };
        if self.seen.insert((site.from, to, label, distinct_line)) {
            self.linked.links.push(Link {
                from: site.from,
                to,
                label,
                confidence,
                line: site.line,
            });
        }
    }
}

pub fn confidence(candidates: &Candidates) -> Confidence {
    match candidates.found {
        Found::ByName => Confidence::Extracted,
        Found::ByType => Confidence::Inferred,
    }
}
