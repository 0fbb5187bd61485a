//! Which definitions each scope has, across all files.
//!
//! A scope's members live in a *space*, which is a hash. Every definition has a space of its own,
//! and those that other files can add to (namespaces, packages, open types) have a shared one as
//! well. The member `save` of the class `Store` is listed under `space(Store).child("save")`.
//!
//! The table only stores and finds; it evaluates nothing. Its fields are private, so its methods
//! are all the ways in which one file's links can depend on another file.

mod callers;
mod inactive;
mod library;
mod wildcards;

use callers::Callers;
use inactive::InactiveDefs;
pub use library::Library;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
pub use wildcards::Barrel;
use wildcards::Wildcards;

use super::limits::Limit;
use crate::graph::FileId;
use crate::index::facts::{Def, DefId, DefKind, DefRef, Expr, ExprId, Facts};
use crate::index::layout::{Distance, Layout, LayoutFile, Target, folder_space};
use crate::index::paths::{ancestors, folder_of, name_of};
use crate::index::rules::{FileScope, Globals, Rules, TypeBodies};
use crate::index::source::SourceFile;
use crate::index::symbol::Symbol;

/// Lists of definitions by key. Each list is in the order of the files.
type Index<K> = FxHashMap<K, SmallVec<[DefRef; 2]>>;

#[derive(Default)]
pub struct Table<'a> {
    files: &'a [SourceFile],
    /// In the order of `files`.
    entries: Vec<FileEntry>,
    layout: Layout<'a>,
    libraries: Vec<Library>,
    /// By `space.child(name)`.
    members: Index<Symbol>,
    namespaces: FxHashSet<Symbol>,
    /// The definitions that are nodes, for matches by name alone.
    by_name: Index<Symbol>,
    type_parameters: Index<DefRef>,
    /// The variables and functions that something has given members.
    with_members: FxHashSet<DefRef>,
    /// What each extension extends, where that is in the project.
    extended: FxHashMap<DefRef, DefRef>,
    /// The extensions and partial bodies that give a type supertypes, by its space.
    reopenings: Index<Symbol>,
    /// The types that include or inherit a type, by its space.
    includers: Index<Symbol>,
    /// The extensions of every type within some bounds, by the names of the methods that they add.
    blankets: Index<Symbol>,
    wildcards: Wildcards,
    callers: Callers,
    inactive: InactiveDefs,
}

/// What the table keeps about one file.
struct FileEntry {
    /// Its language's position in `libraries`.
    library: usize,
    space: Symbol,
    /// What its import specifiers name in the project, in the order of their expressions.
    modules: Vec<(ExprId, Target)>,
    /// For each definition, whether anything with a name is written in it.
    is_parent: Vec<bool>,
}

/// Something that a pass has found out.
pub enum Addition {
    Barrel(DefRef, Box<Barrel>),
    /// A member, under `space.child(name)`.
    Member(Symbol, DefRef),
    /// An extension that gives supertypes to the type with this space.
    Reopening(Symbol, DefRef),
    /// An extension, and what it extends.
    Extends(DefRef, DefRef),
    /// A blanket extension that adds a method of this name.
    Blanket(Symbol, DefRef),
    /// A type that includes or inherits the one with this space.
    Includer(Symbol, DefRef),
}

/// Building.
impl<'a> Table<'a> {
    /// A table of what the files say outright.
    pub fn new(files: &'a [SourceFile]) -> Self {
        let def_count = files.iter().map(|file| file.facts.defs.len()).sum();
        let mut table = Self {
            files,
            layout: Layout::new(files.iter().map(layout_file).collect()),
            callers: Callers::new(files),
            wildcards: Wildcards::new(files),
            ..Self::default()
        };
        table.members.reserve(def_count);
        table.by_name.reserve(def_count / 2);

        let modules: Vec<_> = table.files().map(|file| table.find_modules(file)).collect();
        for (modules, index) in modules.into_iter().zip(0..) {
            table.add_file(FileId(index), modules);
        }
        table.add_global_modules();
        table.inactive = InactiveDefs::new(files, |file, expr| table.module(file, expr));
        table
    }

    pub fn add(&mut self, additions: Vec<Addition>) {
        let mut grown = FxHashSet::default();
        let mut barrels = Vec::new();
        for addition in additions {
            match addition {
                Addition::Barrel(scope, barrel) => barrels.push((scope, *barrel)),
                Addition::Member(key, member) => {
                    push(&mut self.members, key, member);
                    grown.insert(key);
                }
                Addition::Reopening(space, extension) => {
                    push(&mut self.reopenings, space, extension);
                    grown.insert(space);
                }
                Addition::Extends(extension, extended) => {
                    self.extended.insert(extension, extended);
                    self.with_members.insert(extended);
                }
                Addition::Blanket(name, extension) => push(&mut self.blankets, name, extension),
                Addition::Includer(space, includer) => push(&mut self.includers, space, includer),
            }
        }
        self.wildcards.add_barrels(self.files, barrels);

        // Additions come last in a list, but `nearest` searches a long one by file.
        for key in grown {
            for index in [&mut self.members, &mut self.reopenings] {
                if let Some(defs) = index.get_mut(&key)
                    && defs.len() > Limit::Candidates.value()
                {
                    defs.sort_unstable();
                }
            }
        }
    }

    fn find_modules(&self, file: FileId) -> Vec<(ExprId, Target)> {
        let source = self.source(file);
        let find_module = source.rules().find_module;
        let mut modules = Vec::new();
        for (expr, index) in source.facts.exprs.iter().zip(0..) {
            if let Expr::Module(specifier) = expr
                && let Some(target) = find_module(&self.layout, file, specifier)
            {
                modules.push((ExprId(index), target));
            }
        }
        modules
    }

    fn add_file(&mut self, file: FileId, modules: Vec<(ExprId, Target)>) {
        let source = self.source(file);
        let rules = source.rules();
        let entry = FileEntry {
            library: self.library_position(rules),
            space: file_space(source, file),
            modules,
            is_parent: vec![false; source.facts.defs.len()],
        };
        self.entries.push(entry);
        if let FileScope::Package(body) = rules.file_scope
            && !source.facts.defs.is_empty()
        {
            self.add_to_package(file, body);
        }
        for (this, def) in self.defs(file).skip(1) {
            self.add_def(this, def);
        }
    }

    fn library_position(&mut self, rules: &'static Rules) -> usize {
        let is_same = |library: &Library| std::ptr::eq(library.rules, rules);
        self.libraries.iter().position(is_same).unwrap_or_else(|| {
            self.libraries.push(Library::new(rules));
            self.libraries.len() - 1
        })
    }

    /// Makes a file a member of its folder. The file with the stem `body` stands for the folder.
    fn add_to_package(&mut self, file: FileId, body: &str) {
        let family = self.rules(file).family;
        let path = self.layout.path(file);
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        let module = match stem.strip_suffix(body) {
            Some(folder) if folder.ends_with('/') => folder,
            _ => stem,
        };
        let key = folder_space(family, module);
        push(&mut self.members, key, DefRef::file(file));
        for folder in ancestors(folder_of(path)) {
            self.namespaces.insert(folder_space(family, folder));
        }
    }

    fn add_def(&mut self, this: DefRef, def: &Def) {
        let rules = self.rules(this.file);
        let parent = this.sibling(def.parent);
        match def.kind {
            DefKind::Namespace | DefKind::Qualifier => {
                self.namespaces.insert(self.space(this));
                return;
            }
            DefKind::TypeParam => push(&mut self.type_parameters, parent, this),
            DefKind::Type if rules.type_bodies == TypeBodies::Open && !def.operands.is_empty() => {
                let space = self.space(this);
                push(&mut self.reopenings, space, this);
            }
            _ => {}
        }
        if def.is_node() && !def.is_prototype && !def.is_field() {
            push(&mut self.by_name, def.name, this);
        }
        if def.name == Symbol::ANONYMOUS {
            return;
        }
        if self.def(parent).kind == DefKind::Variable {
            self.with_members.insert(parent);
        }

        let is_top_level = def.parent == DefId::FILE;
        let space = if def.is_global {
            Symbol::of(rules.family)
        } else if def.is_private || is_top_level && rules.file_scope != FileScope::Global {
            own_space(parent)
        } else {
            self.space(parent)
        };
        push(&mut self.members, space.child(def.name), this);
        if def.is_global && is_top_level && rules.globals == Globals::ModuleMembers {
            push(&mut self.members, own_space(parent).child(def.name), this);
        }
        self.entries[this.file.0 as usize].is_parent[def.parent.0 as usize] = true;
    }

    /// Adds the files that any file of a language can name without importing them.
    fn add_global_modules(&mut self) {
        for library in &self.libraries {
            let root = Symbol::of(library.rules.family);
            for (name, target) in (library.rules.global_modules)(&self.layout) {
                if let Target::File(file) = target {
                    let name = Symbol::of(&name);
                    push(&mut self.members, root.child(name), DefRef::file(file));
                    self.wildcards.add_name(name);
                }
            }
        }
    }
}

/// Reading a file.
impl<'a> Table<'a> {
    pub fn files(&self) -> impl IndexedParallelIterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).into_par_iter().map(FileId)
    }

    fn source(&self, file: FileId) -> &'a SourceFile {
        &self.files[file.0 as usize]
    }

    fn entry(&self, file: FileId) -> &FileEntry {
        &self.entries[file.0 as usize]
    }

    pub fn facts(&self, file: FileId) -> &'a Facts {
        &self.source(file).facts
    }

    pub fn path(&self, file: FileId) -> &'a str {
        &self.source(file).path
    }

    pub fn is_test(&self, file: FileId) -> bool {
        self.source(file).is_test()
    }

    pub fn library(&self, file: FileId) -> &Library {
        &self.libraries[self.entry(file).library]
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
        listed(&self.type_parameters, def)
    }

    /// What the import specifier `expr` of `file` names, if that is in the project.
    pub fn module(&self, file: FileId, expr: ExprId) -> Option<Target> {
        let modules = &self.entry(file).modules;
        let position = modules.binary_search_by_key(&expr.0, |(id, _)| id.0).ok()?;
        Some(modules[position].1)
    }

    /// The space that a definition shares with other files, or else its own.
    pub fn space(&self, this: DefRef) -> Symbol {
        if this.id == DefId::FILE {
            return self.entry(this.file).space;
        }
        let def = self.def(this);
        let is_shared = match def.kind {
            DefKind::Namespace | DefKind::Qualifier => true,
            DefKind::Type => {
                self.rules(this.file).type_bodies == TypeBodies::Open
                    && def.name != Symbol::ANONYMOUS
                    && !def.is_private
            }
            _ => false,
        };
        if is_shared {
            self.space(self.parent(this)).child(def.name)
        } else {
            own_space(this)
        }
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
        self.layout.distance(from, to)
    }
}

/// Reading by key, across files.
impl Table<'_> {
    pub fn members(&self, space: Symbol, name: Symbol) -> &[DefRef] {
        listed(&self.members, space.child(name))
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
        if self.entry(scope.file).is_parent[scope.id.0 as usize] {
            self.members_near(own_space(scope), name, scope.file)
        } else {
            &[]
        }
    }

    pub fn is_namespace(&self, space: Symbol) -> bool {
        self.namespaces.contains(&space)
    }

    /// The definitions of this name that are nodes.
    pub fn by_name(&self, name: Symbol) -> &[DefRef] {
        listed(&self.by_name, name)
    }

    /// Whether something has given members to a variable or a function.
    pub fn has_members(&self, def: DefRef) -> bool {
        self.with_members.contains(&def)
    }

    pub fn extended(&self, extension: DefRef) -> Option<DefRef> {
        self.extended.get(&extension).copied()
    }

    pub fn reopenings(&self, space: Symbol) -> &[DefRef] {
        listed(&self.reopenings, space)
    }

    pub fn includers(&self, space: Symbol) -> &[DefRef] {
        listed(&self.includers, space)
    }

    pub fn blankets(&self, name: Symbol) -> &[DefRef] {
        listed(&self.blankets, name)
    }

    /// Whether an import of `file` names the standard library or a declared dependency.
    pub fn is_dependency(&self, file: FileId, specifier: &str) -> bool {
        (self.rules(file).is_dependency)(&self.layout, specifier)
    }

    /// The module that declares `file` as a part of itself.
    pub fn outer_module(&self, file: FileId) -> Option<DefRef> {
        self.layout.outer_module(file)
    }

    /// The wildcard imports that hold in `scope`.
    pub fn wildcards(&self, scope: DefRef) -> &[DefRef] {
        self.wildcards.of(scope)
    }

    /// Whether the project has anything of this name for a wildcard to bring.
    pub fn has_name(&self, name: Symbol) -> bool {
        self.wildcards.has_name(name)
    }

    /// The wildcards of `scope` that may bring `name`, those whose own source has it first.
    pub fn wildcards_for(&self, scope: DefRef, name: Symbol) -> impl Iterator<Item = DefRef> {
        self.wildcards.that_may_bring(scope, name)
    }

    /// The calls outside tests that may reach a function with untyped parameters.
    pub fn calls_of(&self, function: DefRef) -> &[(FileId, ExprId)] {
        self.callers.of(self.source(function.file), function.id)
    }

    /// Whether `def` is left out of the builds that have the file `user`.
    pub fn is_inactive(&self, def: DefRef, user: FileId) -> bool {
        self.inactive.hides(def, user)
    }

    /// The functions that may take the place of `function` in other builds.
    pub fn cfg_alternatives(&self, function: DefRef) -> &[DefRef] {
        self.inactive.alternatives(self.def(function))
    }
}

fn layout_file(file: &SourceFile) -> LayoutFile<'_> {
    LayoutFile {
        path: &file.path,
        usual_path: file.usual_path(),
        is_test: file.is_test(),
        facts: &file.facts,
        find_module: file.rules().find_module,
    }
}

fn file_space(source: &SourceFile, file: FileId) -> Symbol {
    let rules = source.rules();
    let stem = name_of(&source.path).split('.').next();
    match rules.file_scope {
        FileScope::Global => Symbol::of(rules.family),
        FileScope::Package(body) if stem == Some(body) => {
            folder_space(rules.family, folder_of(&source.path))
        }
        _ => own_space(DefRef::file(file)),
    }
}

/// The space of what only `def` itself has.
pub fn own_space(def: DefRef) -> Symbol {
    const OWN: Symbol = Symbol::of("<own>");
    OWN.numbered(u64::from(def.file.0) << 32 | u64::from(def.id.0))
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

fn push<K: std::hash::Hash + Eq>(index: &mut Index<K>, key: K, def: DefRef) {
    index.entry(key).or_default().push(def);
}

fn listed<K: std::hash::Hash + Eq>(index: &Index<K>, key: K) -> &[DefRef] {
    index.get(&key).map_or(&[], |defs| defs)
}
