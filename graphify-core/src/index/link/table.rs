//! Which definitions each scope has, across all files.
//!
//! A scope's members live in a *space*. Every definition has one of its own, and those that other
//! files can add to (namespaces, packages, open types) have a shared one as well.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::callers::Callers;
use super::exclusions::Excluded;
use super::layout::{Layout, Target, folder_space};
use super::library::Library;
use super::paths::{folder_of, name_of};
use super::value::{DefRef, Value};
use super::wildcards::Wildcards;
use crate::graph::FileId;
use crate::index::SourceFile;
use crate::index::facts::{Def, DefId, DefKind, Expr, ExprId, Facts};
use crate::index::rules::{FileScope, Globals, Rules, TypeBodies};
use crate::index::symbol::Symbol;

/// How many functions of one name in one scope are looked at. Looking at all would be quadratic.
pub const MAX_OVERLOADS: usize = 512;
/// The same for anything else, of which only the nearest counts.
pub const MAX_CANDIDATES: usize = 32;

pub type Defs = SmallVec<[DefRef; 2]>;

pub struct Table<'a> {
    pub files: &'a [SourceFile],
    pub layout: Layout<'a>,
    pub callers: Callers,
    pub excluded: Excluded,
    /// What each file's import specifiers name in the project, in the order of their expressions.
    modules: Vec<Vec<(u32, Target)>>,
    /// The extensions of every type within some bounds, by the names of the methods that they add.
    pub(super) blankets: FxHashMap<Symbol, Defs>,
    libraries: Vec<Library>,
    /// Each file's place in `libraries`.
    library_of: Vec<u8>,
    /// By a space's child of that name.
    pub(super) members: FxHashMap<Symbol, Defs>,
    /// By file and definition, whether anything with a name is written in it. Most functions have nothing.
    is_parent: Vec<Vec<bool>>,
    /// The space of each file itself.
    file_spaces: Vec<Symbol>,
    namespaces: FxHashSet<Symbol>,
    /// The variables and functions that something has given members.
    pub(super) holders: FxHashSet<DefRef>,
    pub wildcards: Wildcards,
    type_parameters: FxHashMap<DefRef, Defs>,
    /// The extensions and reopenings that give a type supertypes, by its space.
    pub(super) parts: FxHashMap<Symbol, Defs>,
    /// The types that include or inherit a type, by its space, in languages that have mixins.
    pub(super) includers: FxHashMap<Symbol, Defs>,
    /// What each extension extends, where that is in the project.
    pub(super) extended: FxHashMap<DefRef, DefRef>,
    /// Definitions with a node, for matches by name alone.
    by_name: FxHashMap<Symbol, Defs>,
}

impl<'a> Table<'a> {
    pub fn new(files: &'a [SourceFile]) -> Self {
        let mut libraries: Vec<Library> = Vec::new();
        let library_of = files.iter().map(|file| {
            let rules = file.rules();
            let known = libraries
                .iter()
                .position(|library| std::ptr::eq(library.rules, rules));
            known.unwrap_or_else(|| {
                libraries.push(Library::new(rules));
                libraries.len() - 1
            }) as u8
        });
        let count = files.iter().map(|file| file.facts.defs.len()).sum();
        let layout = Layout::new(
            files
                .iter()
                .map(|file| super::layout::LayoutFile {
                    path: &file.path,
                    usual_path: file.usual_path(),
                    is_test: file.is_test(),
                    facts: &file.facts,
                    find_module: file.rules().find_module,
                })
                .collect(),
        );
        let modules = files.par_iter().enumerate().map(|(index, file)| {
            let find = file.rules().find_module;
            let targets = file
                .facts
                .exprs
                .iter()
                .zip(0..)
                .filter_map(|(expr, id)| match expr {
                    Expr::Module(specifier) => {
                        Some((id, find(&layout, FileId(index as u32), specifier)?))
                    }
                    _ => None,
                });
            targets.collect()
        });
        let mut table = Self {
            modules: modules.collect(),
            files,
            layout,
            callers: Callers::new(files),
            excluded: Excluded::default(),
            blankets: FxHashMap::default(),
            library_of: library_of.collect(),
            libraries,
            members: FxHashMap::with_capacity_and_hasher(count, Default::default()),
            is_parent: Vec::with_capacity(files.len()),
            file_spaces: files
                .iter()
                .zip((0..).map(FileId))
                .map(file_space)
                .collect(),
            namespaces: FxHashSet::default(),
            holders: FxHashSet::default(),
            wildcards: Wildcards::default(),
            type_parameters: FxHashMap::default(),
            parts: FxHashMap::default(),
            includers: FxHashMap::default(),
            extended: FxHashMap::default(),
            by_name: FxHashMap::with_capacity_and_hasher(count / 2, Default::default()),
        };
        for file in (0..files.len() as u32).map(FileId) {
            table.add_file(file);
        }
        for (space, name, module) in table.global_modules().collect::<Vec<_>>() {
            table
                .members
                .entry(space.child(name))
                .or_default()
                .push(module);
        }
        table.wildcards = Wildcards::new(&table);
        table.excluded = Excluded::new(&table);
        table.index_barrels();
        table.add_extensions();
        // What extensions added came last, and `nearest` searches by file.
        let lists = table.members.values_mut().chain(table.parts.values_mut());
        lists
            .filter(|defs| defs.len() > MAX_CANDIDATES)
            .for_each(|defs| defs.sort_unstable());
        table.add_blankets();
        table.add_includers();
        table
    }

    fn add_file(&mut self, file: FileId) {
        let rules = self.rules(file);
        let facts = self.facts(file);
        if let FileScope::Package(body) = rules.file_scope
            && !facts.defs.is_empty()
        {
            let path = self.layout.path(file);
            let module = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
            let module = module
                .strip_suffix(body)
                .filter(|rest| rest.ends_with('/'))
                .unwrap_or(module);
            self.members
                .entry(folder_space(rules.family, module))
                .or_default()
                .push(DefRef::file(file));
            self.namespaces.extend(
                super::paths::ancestors(folder_of(path))
                    .map(|folder| folder_space(rules.family, folder)),
            );
        }
        let mut is_parent = vec![false; facts.defs.len()];
        for (def, index) in facts.defs.iter().zip(0..).skip(1) {
            let this = DefRef {
                file,
                id: DefId(index),
            };
            let parent = DefRef {
                file,
                id: def.parent,
            };
            let parent_kind = self.def(parent).kind;
            match def.kind {
                DefKind::Namespace | DefKind::Qualifier => {
                    self.namespaces.insert(self.space(this));
                }
                DefKind::TypeParam => self.type_parameters.entry(parent).or_default().push(this),
                DefKind::Type
                    if rules.type_bodies == TypeBodies::Open && !def.operands.is_empty() =>
                {
                    self.parts.entry(self.space(this)).or_default().push(this)
                }
                _ => {}
            }
            if def.info.is_some() && def.kind != DefKind::Extension && !def.is_prototype {
                self.by_name.entry(def.name).or_default().push(this);
            }
            if def.name == Symbol::ANONYMOUS
                || matches!(def.kind, DefKind::Namespace | DefKind::Qualifier)
            {
                continue;
            }
            if parent_kind == DefKind::Variable {
                self.holders.insert(parent);
            }
            let is_in_package = def.parent == DefId::FILE && rules.file_scope != FileScope::Global;
            let space = match def.is_global {
                true => Symbol::of(rules.family),
                false if def.is_private || is_in_package => own_space(parent),
                false => self.space(parent),
            };
            self.members
                .entry(space.child(def.name))
                .or_default()
                .push(this);
            if def.is_global && def.parent == DefId::FILE && rules.globals == Globals::ModuleMembers
            {
                self.members
                    .entry(own_space(parent).child(def.name))
                    .or_default()
                    .push(this);
            }
            is_parent[def.parent.0 as usize] = true;
        }
        self.is_parent.push(is_parent);
    }

    /// The files that any file of a language can name, each with that language's space and its name there.
    pub fn global_modules(&self) -> impl Iterator<Item = (Symbol, Symbol, DefRef)> {
        self.libraries
            .iter()
            .map(|library| library.rules)
            .flat_map(|rules| {
                (rules.global_modules)(&self.layout)
                    .into_iter()
                    .filter_map(|(name, target)| match target {
                        Target::File(file) => Some((
                            Symbol::of(rules.family),
                            Symbol::of(&name),
                            DefRef::file(file),
                        )),
                        Target::Namespace(_) => None,
                    })
            })
    }

    pub fn blankets(&self, name: Symbol) -> &[DefRef] {
        listed(self.blankets.get(&name))
    }

    /// What the import specifier `expr` of `file` names, if that is in the project.
    pub fn module(&self, file: FileId, expr: ExprId) -> Option<Target> {
        let modules = &self.modules[file.0 as usize];
        modules
            .binary_search_by_key(&expr.0, |&(id, _)| id)
            .ok()
            .map(|position| modules[position].1)
    }

    pub fn facts(&self, file: FileId) -> &'a Facts {
        &self.files[file.0 as usize].facts
    }

    pub fn def(&self, def: DefRef) -> &'a Def {
        self.facts(def.file).def(def.id)
    }

    pub fn defs(&self, file: FileId) -> impl Iterator<Item = (DefRef, &'a Def)> + use<'a> {
        (0..)
            .map(move |index| DefRef {
                file,
                id: DefId(index),
            })
            .zip(&self.facts(file).defs)
    }

    /// The functions written in the body of a type.
    pub fn methods(&self, owner: DefRef) -> impl Iterator<Item = DefRef> + use<'a> {
        let inside = self.facts(owner.file).defs[owner.id.0 as usize + 1..]
            .iter()
            .zip(owner.id.0 + 1..);
        let inside = inside.take_while(move |(def, _)| def.parent >= owner.id);
        let methods = inside.filter(move |(def, _)| {
            def.parent == owner.id && def.kind == DefKind::Function && def.info.is_some()
        });
        methods.map(move |(_, index)| owner.sibling(DefId(index)))
    }

    pub fn parent(&self, def: DefRef) -> DefRef {
        def.sibling(self.def(def).parent)
    }

    pub fn library(&self, file: FileId) -> &Library {
        &self.libraries[usize::from(self.library_of[file.0 as usize])]
    }

    pub fn rules(&self, file: FileId) -> &'static Rules {
        self.library(file).rules
    }

    /// The space that a definition shares with other files, or else its own.
    pub fn space(&self, this: DefRef) -> Symbol {
        if this.id == DefId::FILE {
            return self.file_spaces[this.file.0 as usize];
        }
        let def = self.def(this);
        let rules = self.rules(this.file);
        let is_open = def.kind == DefKind::Type
            && rules.type_bodies == TypeBodies::Open
            && def.name != Symbol::ANONYMOUS
            && !def.is_private;
        if is_open || matches!(def.kind, DefKind::Namespace | DefKind::Qualifier) {
            self.space(self.parent(this)).child(def.name)
        } else {
            own_space(this)
        }
    }

    /// Where extensions of a type from outside the project put their members.
    pub fn builtin_space(&self, file: FileId, name: Symbol) -> Symbol {
        Symbol::of(self.rules(file).family)
            .child(Symbol::of("<builtin>"))
            .child(name)
    }

    pub fn members(&self, space: Symbol, name: Symbol) -> &[DefRef] {
        listed(self.members.get(&space.child(name)))
    }

    /// As [`Self::members`], but of very many only those near the file `user`.
    pub fn members_near(&self, space: Symbol, name: Symbol, user: FileId) -> &[DefRef] {
        let all = self.members(space, name);
        let are_overloads =
            all.len() > MAX_CANDIDATES && self.def(all[0]).kind == DefKind::Function;
        nearest(
            all,
            user,
            if are_overloads {
                MAX_OVERLOADS
            } else {
                MAX_CANDIDATES
            },
        )
    }

    /// The members of `scope` if any are written in it, which spares most lookups a trip to the large table.
    pub fn nested(&self, scope: DefRef, name: Symbol) -> &[DefRef] {
        if self.is_parent[scope.file.0 as usize][scope.id.0 as usize] {
            self.members_near(own_space(scope), name, scope.file)
        } else {
            &[]
        }
    }

    pub fn namespace(&self, space: Symbol, name: Symbol) -> Option<Value> {
        self.namespaces
            .get(&space.child(name))
            .copied()
            .map(Value::Namespace)
    }

    pub fn has_members(&self, def: DefRef) -> bool {
        self.holders.contains(&def)
    }

    pub fn type_parameters(&self, def: DefRef) -> &[DefRef] {
        listed(self.type_parameters.get(&def))
    }

    pub fn parts(&self, space: Symbol) -> &[DefRef] {
        listed(self.parts.get(&space))
    }

    pub fn extended(&self, extension: DefRef) -> Option<DefRef> {
        self.extended.get(&extension).copied()
    }

    pub fn by_name(&self, name: Symbol) -> &[DefRef] {
        listed(self.by_name.get(&name))
    }
}

fn file_space((source, file): (&SourceFile, FileId)) -> Symbol {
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

pub fn own_space(def: DefRef) -> Symbol {
    Symbol::of("<own>").numbered(u64::from(def.file.0) << 32 | u64::from(def.id.0))
}

pub fn listed(defs: Option<&Defs>) -> &[DefRef] {
    defs.map_or(&[], |defs| defs)
}

/// At most `count` of some sorted definitions. Files are in the order of their paths, so neighbours are near.
pub fn nearest(sorted: &[DefRef], file: FileId, count: usize) -> &[DefRef] {
    let Some(last_start) = sorted.len().checked_sub(count) else {
        return sorted;
    };
    let start = sorted
        .partition_point(|def| def.file < file)
        .saturating_sub(count / 2)
        .min(last_start);
    &sorted[start..start + count]
}
