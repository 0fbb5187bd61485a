//! Which definitions each scope has, across all files.
//!
//! A scope's members live in a *space*, which is a hash. Every definition has a space of its own,
//! and those that other files can add to (namespaces, packages, open types) have a shared one as
//! well. The member `save` of the class `Store` is listed under `Key::Members(space(Store), "save")`.
//!
//! The table only stores and finds; it evaluates nothing. A [`Table`] is one file's view of its
//! [`Contents`], and notes each thing that is read through it, whether or not anything was there.
//! Its methods are all the ways in which one file's links can depend on another file.
//!
//! Invariant: a method gets at the contents only through `loaded`, `outline`, `entry`, `list`, `length` or `is_set`,
//! or notes a key of its own that [`Contents::update`] reports changes of. One that did not would
//! leave wrong edges in a graph that is called fresh.

mod contents;
mod declarations;
mod declared;
mod inactive;
mod key;
mod library;
mod lists;
mod reads;

use std::sync::PoisonError;

use contents::FileEntry;
pub use contents::{Contents, GLOBAL};
use declarations::{Spaces, parents};
pub use declared::Declared;
pub use key::{Dependency, Key, own_space};
pub use library::Library;
pub use lists::{Entry, Stage};
pub use reads::{Changes, Reads};

use super::limits::Limit;
use crate::graph::FileId;
use crate::index::facts::{Def, DefId, DefKind, DefRef, Expr, ExprId, Facts};
use crate::index::files::{Files, Loaded};
use crate::index::layout::{Distance, Target};
use crate::index::outline::Outline;
use crate::index::rules::Rules;
use crate::index::symbol::Symbol;

pub struct Table<'a> {
    files: &'a Files,
    contents: &'a Contents,
    /// It sees what the stages before this one added.
    stage: Stage,
    reads: Option<Reads>,
}

/// Noting what is read.
impl<'a> Table<'a> {
    pub fn new(
        files: &'a Files,
        contents: &'a Contents,
        stage: Stage,
        reads: Option<Reads>,
    ) -> Self {
        Self {
            files,
            contents,
            stage,
            reads,
        }
    }

    /// All that was read through it.
    pub fn into_reads(self) -> Vec<Dependency> {
        self.reads.map(Reads::finish).unwrap_or_default()
    }

    #[inline]
    pub fn note(&self, read: Dependency) {
        if let Some(reads) = &self.reads {
            reads.note(read);
        }
    }

    #[inline]
    fn loaded(&self, file: FileId) -> &'a Loaded {
        self.note(Dependency::file(file));
        self.files.loaded(file)
    }

    fn outline(&self, file: FileId) -> &'a Outline {
        self.note(Dependency::file(file));
        self.files.outline(file)
    }

    #[inline]
    fn entry(&self, file: FileId) -> &'a FileEntry {
        self.note(Dependency::file(file));
        self.contents.entry(self.files, file)
    }

    #[inline]
    pub fn list(&self, key: Key) -> &'a [DefRef] {
        let key = key.hashed();
        self.note(key.content);
        self.contents.lists.get(key, self.stage)
    }

    fn length(&self, key: Key) -> usize {
        let key = key.hashed();
        self.note(key.length());
        self.contents.lists.get(key, self.stage).len()
    }

    fn is_set(&self, flag: Key) -> bool {
        let flag = flag.hashed();
        self.note(flag.content);
        self.contents.lists.is_set(flag)
    }
}

/// Reading a file.
impl<'a> Table<'a> {
    pub fn facts(&self, file: FileId) -> &'a Facts {
        &self.loaded(file).source.facts
    }

    pub fn path(&self, file: FileId) -> &'a str {
        self.note(Dependency::file(file));
        self.files.path(file)
    }

    pub fn is_test(&self, file: FileId) -> bool {
        self.entry(file).is_test
    }

    /// Whether a file has no facts, and so is no module.
    pub fn is_skipped(&self, file: FileId) -> bool {
        self.outline(file).def_count == 0
    }

    /// Whether a definition of this kind is written in a file. Asking first spares reading its facts.
    pub fn has(&self, file: FileId, kind: DefKind) -> bool {
        self.outline(file).has(kind)
    }

    pub fn library(&self, file: FileId) -> &'a Library {
        self.entry(file).library
    }

    pub fn rules(&self, file: FileId) -> &'static Rules {
        self.library(file).rules
    }

    pub fn expr(&self, file: FileId, expr: ExprId) -> &'a Expr {
        self.facts(file).expr(expr)
    }

    pub fn def(&self, def: DefRef) -> &'a Def {
        self.facts(def.file).def(def.id)
    }

    pub fn parent(&self, def: DefRef) -> DefRef {
        def.sibling(self.def(def).parent)
    }

    /// Every definition of a file, the file itself first.
    pub fn defs(&self, file: FileId) -> impl Iterator<Item = (DefRef, &'a Def)> + use<'a> {
        self.facts(file).defs_in(file)
    }

    /// The functions written in the body of a type.
    pub fn methods(&self, owner: DefRef) -> impl Iterator<Item = DefRef> + use<'a> {
        let first = owner.id.0 + 1;
        let later = &self.facts(owner.file).defs[first as usize..];
        later
            .iter()
            .zip(first..)
            .take_while(move |(def, _)| def.parent >= owner.id)
            .filter(move |(def, _)| {
                def.parent == owner.id && def.kind == DefKind::Function && def.is_node()
            })
            .map(move |(_, index)| owner.sibling(DefId(index)))
    }

    pub fn type_parameters(&self, def: DefRef) -> &[DefRef] {
        self.list(Key::TypeParameters(def))
    }

    /// What the import specifier `expr` of `file` names, if that is in the project.
    pub fn module(&self, file: FileId, expr: ExprId) -> Option<Target> {
        self.entry(file).module(expr)
    }

    /// The module that declares `file` as a part of itself.
    pub fn outer_module(&self, file: FileId) -> Option<DefRef> {
        self.entry(file).outer_module
    }

    /// The space that a definition shares with other files, or else its own.
    pub fn space(&self, this: DefRef) -> Symbol {
        let spaces = Spaces {
            defs: &self.facts(this.file).defs,
            rules: self.rules(this.file),
            file_space: self.entry(this.file).space,
        };
        spaces.of(this)
    }

    /// The outermost namespace of a file's language.
    pub fn root_space(&self, file: FileId) -> Symbol {
        Symbol::of(self.rules(file).family)
    }

    /// Where extensions of a type from outside the project put their members.
    pub fn builtin_space(&self, file: FileId, name: Symbol) -> Symbol {
        const BUILTIN: Symbol = Symbol::of("<builtin>");
        self.root_space(file).child(BUILTIN).child(name)
    }

    /// How well the file `to` serves a use in `from`.
    pub fn distance(&self, from: FileId, to: FileId) -> Distance {
        self.note(Dependency::file(from));
        self.note(Dependency::file(to));
        self.contents.layout.distance(from, to)
    }

    /// Whether `def` is left out of the builds that have the file `user`.
    pub fn is_inactive(&self, def: DefRef, user: FileId) -> bool {
        self.note(Dependency::file(def.file));
        self.note(Dependency::file(user));
        self.contents.inactive.hides(def, user)
    }
}

/// Reading by key, across files.
impl Table<'_> {
    pub fn members(&self, space: Symbol, name: Symbol) -> &[DefRef] {
        self.list(Key::Members(space, name))
    }

    /// As [`Self::members`], but of very many only those near the file `user`.
    pub fn members_near(&self, space: Symbol, name: Symbol, user: FileId) -> &[DefRef] {
        let all = self.members(space, name);
        let is_long = all.len() > Limit::Candidates.value();
        if is_long && self.def(all[0]).kind == DefKind::Function {
            nearest(all, user, Limit::Overloads)
        } else {
            nearest(all, user, Limit::Candidates)
        }
    }

    /// The members that are written in `scope`. Most functions have none, which is quick to see.
    pub fn nested(&self, scope: DefRef, name: Symbol) -> &[DefRef] {
        let loaded = self.loaded(scope.file);
        let defs = &loaded.source.facts.defs;
        if loaded.is_parent.get_or_init(|| parents(defs))[scope.id.0 as usize] {
            self.members_near(own_space(scope), name, scope.file)
        } else {
            &[]
        }
    }

    pub fn is_namespace(&self, space: Symbol) -> bool {
        self.is_set(Key::IsNamespace(space))
    }

    /// The definitions of this name that are nodes.
    pub fn by_name(&self, name: Symbol) -> &[DefRef] {
        self.list(Key::ByName(name))
    }

    /// How many [`Self::by_name`] has. Who asks only this is not linked again when they move in their files.
    pub fn count_by_name(&self, name: Symbol) -> usize {
        self.length(Key::ByName(name))
    }

    /// Whether something has given members to a variable or a function.
    pub fn has_members(&self, def: DefRef) -> bool {
        !self.list(Key::MemberSources(def)).is_empty()
    }

    pub fn extended(&self, extension: DefRef) -> Option<DefRef> {
        self.list(Key::Extended(extension)).first().copied()
    }

    pub fn reopenings(&self, space: Symbol) -> &[DefRef] {
        self.list(Key::Reopenings(space))
    }

    pub fn includers(&self, space: Symbol) -> &[DefRef] {
        self.list(Key::Includers(space))
    }

    pub fn blankets(&self, name: Symbol) -> &[DefRef] {
        self.list(Key::Blankets(name))
    }

    /// Whether an import of `file` names the standard library or a declared dependency.
    pub fn is_dependency(&self, file: FileId, specifier: &str) -> bool {
        let outline = self.outline(file);
        debug_assert!(
            outline.imported().any(|own| own == specifier),
            "a new layout is asked again only about what the outlines list"
        );
        let key = Key::IsDependency(self.root_space(file), Symbol::of(specifier));
        self.note(key.hashed().content);
        let answers = self.contents.dependencies.lock();
        let mut answers = answers.unwrap_or_else(PoisonError::into_inner);
        let ask = || (self.rules(file).is_dependency)(&self.contents.layout, specifier);
        *answers
            .entry((outline.rules, specifier.into()))
            .or_insert_with(ask)
    }

    /// The wildcard imports that hold in `scope`.
    pub fn wildcards(&self, scope: DefRef) -> &[DefRef] {
        self.list(Key::Wildcards(scope))
    }

    /// Whether the project has anything of this name for a wildcard to bring.
    pub fn has_name(&self, name: Symbol) -> bool {
        self.is_set(Key::IsName(name))
    }

    /// The wildcards of `scope` that may bring `name`, those whose own source has it first.
    pub fn wildcards_for(&self, scope: DefRef, name: Symbol) -> impl Iterator<Item = DefRef> {
        let mut direct = Vec::new();
        let mut rest = self.wildcards(scope);
        if !self.list(Key::Barrel(scope)).is_empty()
            && let sources = self.list(Key::Exporters(name))
            && sources.len() < rest.len()
        {
            for &source in sources {
                direct.extend_from_slice(self.list(Key::BarrelImport(scope, source)));
            }
            direct.sort_unstable();
            rest = self.list(Key::OpenWildcards(scope));
        }
        direct.into_iter().chain(rest.iter().copied())
    }

    /// The calls outside tests that may reach a function with untyped parameters, unless they are too many.
    pub fn calls_of(&self, function: DefRef) -> Vec<(FileId, ExprId)> {
        let def = self.def(function);
        // A constructor is called by its class's name.
        let name = if self.rules(function.file).is_named_constructor(def.name) {
            self.def(self.parent(function)).name
        } else {
            def.name
        };
        if !Limit::Callers.allows(self.length(Key::Calls(name))) {
            return Vec::new();
        }
        let calls = self.list(Key::Calls(name)).iter();
        calls.map(|call| (call.file, ExprId(call.id.0))).collect()
    }

    /// The functions that may take the place of `function` in other builds.
    pub fn cfg_alternatives(&self, function: DefRef) -> &[DefRef] {
        let Some(info) = &self.def(function).info else {
            return &[];
        };
        let name = Symbol::of(&info.qualified_name);
        self.note(Key::Alternatives(name).hashed().content);
        self.contents.inactive.functions(name)
    }
}

/// As many of some sorted definitions as `limit` allows, around `file`.
///
/// Files are in the order of their paths, so neighbours in the list are near in the project.
pub fn nearest(sorted: &[DefRef], file: FileId, limit: Limit) -> &[DefRef] {
    if limit.allows(sorted.len()) {
        return sorted;
    }
    let count = limit.value();
    let middle = sorted.partition_point(|def| def.file < file);
    let start = middle.saturating_sub(count / 2).min(sorted.len() - count);
    &sorted[start..start + count]
}
