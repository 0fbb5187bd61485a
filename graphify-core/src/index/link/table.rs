//! Which definitions each scope has, across all files.
//!
//! A scope's members live in a *space*. Every definition has one of its own, and those that other
//! files can add to (namespaces, packages, open types) have a shared one as well.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Resolver;
use super::callers::Callers;
use super::exclusions::Excluded;
use super::layout::{Layout, Target, folder_of, folder_space};
use super::library::Library;
use super::value::{DefRef, Value, Want};
use crate::index::SourceFile;
use crate::index::facts::{Def, DefId, Expr, ExprId, Facts, Form};
use crate::index::language::{FileScope, Rules};
use crate::index::symbol::Symbol;

type Defs = SmallVec<[DefRef; 2]>;

pub struct Table<'a> {
    pub layout: Layout<'a>,
    pub callers: Callers,
    pub excluded: Excluded,
    /// What each file's import specifiers name in the project, in the order of their expressions.
    modules: Vec<Vec<(u32, Target)>>,
    /// The extensions of every type within some bounds, by the names of the methods that they add.
    blankets: FxHashMap<Symbol, Defs>,
    libraries: Vec<Library>,
    /// Each file's place in `libraries`.
    library_of: Vec<u8>,
    /// By a space's child of that name.
    members: FxHashMap<Symbol, Defs>,
    /// By file and definition, whether anything with a name is written in it. Most functions have nothing.
    is_parent: Vec<Vec<bool>>,
    /// The space of each file itself.
    file_spaces: Vec<Symbol>,
    namespaces: FxHashSet<Symbol>,
    /// The variables and functions that something has given members.
    holders: FxHashSet<DefRef>,
    wildcards: FxHashMap<DefRef, Defs>,
    type_parameters: FxHashMap<DefRef, Defs>,
    /// The extensions and reopenings of a type, by its space.
    parts: FxHashMap<Symbol, Defs>,
    /// What each extension extends, where that is in the project.
    extended: FxHashMap<DefRef, DefRef>,
    /// Definitions with a node, for matches by name alone.
    by_name: FxHashMap<Symbol, Defs>,
}

impl<'a> Table<'a> {
    pub fn new(files: &'a [SourceFile]) -> Self {
        let mut libraries: Vec<Library> = Vec::new();
        let library_of = files.iter().map(|file| {
            let rules = file.rules();
            let known = libraries.iter().position(|library| std::ptr::eq(library.rules, rules));
            known.unwrap_or_else(|| {
                libraries.push(Library::new(rules));
                libraries.len() - 1
            }) as u8
        });
        let count = files.iter().map(|file| file.facts.defs.len()).sum();
        let layout = Layout::new(files);
        let modules = files.par_iter().enumerate().map(|(index, file)| {
            let find = file.rules().find_module;
            let targets = file.facts.exprs.iter().zip(0..).filter_map(|(expr, id)| match expr {
                Expr::Module(specifier) => Some((id, find(&layout, index as u32, specifier)?)),
                _ => None,
            });
            targets.collect()
        });
        let mut table = Self {
            modules: modules.collect(),
            layout,
            callers: Callers::new(files),
            excluded: Excluded::default(),
            blankets: FxHashMap::default(),
            library_of: library_of.collect(),
            libraries,
            members: FxHashMap::with_capacity_and_hasher(count, Default::default()),
            is_parent: Vec::with_capacity(files.len()),
            file_spaces: files.iter().zip(0..).map(file_space).collect(),
            namespaces: FxHashSet::default(),
            holders: FxHashSet::default(),
            wildcards: FxHashMap::default(),
            type_parameters: FxHashMap::default(),
            parts: FxHashMap::default(),
            extended: FxHashMap::default(),
            by_name: FxHashMap::with_capacity_and_hasher(count / 2, Default::default()),
        };
        for file in 0..files.len() as u32 {
            table.add_file(file);
        }
        table.add_global_modules();
        table.excluded = Excluded::new(&table);
        table.add_extensions();
        table.add_blankets();
        table
    }

    fn add_file(&mut self, file: u32) {
        let (rules, facts) = (self.rules(file), self.facts(file));
        if let FileScope::Package(body) = rules.file_scope
            && !facts.defs.is_empty()
        {
            let path = self.layout.path(file);
            let module = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
            let module = module.strip_suffix(body).filter(|rest| rest.ends_with('/')).unwrap_or(module);
            self.members.entry(folder_space(rules, module)).or_default().push(DefRef::file(file));
            self.namespaces
                .extend(Layout::ancestors(folder_of(path)).map(|folder| folder_space(rules, folder)));
        }
        let mut is_parent = vec![false; facts.defs.len()];
        for (def, index) in facts.defs.iter().zip(0..).skip(1) {
            let (this, parent) = (DefRef { file, id: DefId(index) }, DefRef { file, id: def.parent });
            let parent_form = self.def(parent).form;
            match def.form {
                Form::Wildcard if def.is_global => self.add_global_wildcard(this),
                Form::Wildcard => self.wildcards.entry(parent).or_default().push(this),
                Form::Namespace | Form::Qualifier => _ = self.namespaces.insert(self.space(this)),
                Form::TypeParam => self.type_parameters.entry(parent).or_default().push(this),
                Form::Type if rules.open_types => self.parts.entry(self.space(this)).or_default().push(this),
                _ => {}
            }
            if def.card.is_some() && def.form != Form::Extension && !def.is_prototype {
                self.by_name.entry(def.name).or_default().push(this);
            }
            if def.name == Symbol::ANONYMOUS || matches!(def.form, Form::Namespace | Form::Qualifier) {
                continue;
            }
            if parent_form == Form::Variable {
                self.holders.insert(parent);
            }
            let is_in_package = def.parent == DefId::FILE && rules.file_scope != FileScope::Global;
            let space = match def.is_global {
                true => Symbol::of(rules.family),
                false if def.is_private || is_in_package => own_space(parent),
                false => self.space(parent),
            };
            self.members.entry(space.child(def.name)).or_default().push(this);
            is_parent[def.parent.0 as usize] = true;
        }
        self.is_parent.push(is_parent);
    }

    /// Gives a wildcard to its whole project, which is taken to be the folder of its file.
    fn add_global_wildcard(&mut self, wildcard: DefRef) {
        let project = folder_of(self.layout.path(wildcard.file));
        for file in 0..self.layout.files.len() as u32 {
            let is_inside = Layout::ancestors(self.layout.path(file)).any(|folder| folder == project);
            if is_inside && self.rules(file).family == self.rules(wildcard.file).family {
                self.wildcards.entry(DefRef::file(file)).or_default().push(wildcard);
            }
        }
    }

    fn add_global_modules(&mut self) {
        for rules in self.libraries.iter().map(|library| library.rules) {
            for (name, target) in (rules.global_modules)(&self.layout) {
                if let Target::File(file) = target {
                    let key = Symbol::of(rules.family).child(Symbol::of(&name));
                    self.members.entry(key).or_default().push(DefRef::file(file));
                }
            }
        }
    }

    /// Moves on from what files say to what extensions add, which takes a first round of resolving.
    fn add_extensions(&mut self) {
        let targets = |file: u32| {
            let mut resolver = Resolver::new(self, file);
            let extensions = self.defs(file).filter(|(_, def)| def.form == Form::Extension);
            let target = |(this, def): (DefRef, &Def)| {
                let named = resolver.evaluate(file, def.value, Want::Type);
                let extended = match &named {
                    Value::Named(named) if !self.def(named.defs[0]).form.is_type() => {
                        Value::instance(named.defs[0])
                    }
                    _ => resolver.instance_of(file, named, &[]),
                };
                match extended.alternatives()[0] {
                    Value::Instance { def, .. } => Some((this.id, (self.space(def), Some(def)))),
                    // A library's type has many implementations of a library's trait, and ours is seldom the one meant.
                    Value::Builtin { .. }
                        if resolver
                            .declared_bases(this)
                            .iter()
                            .any(|base| matches!(base, Value::Builtin { .. })) =>
                    {
                        None
                    }
                    Value::Namespace(space) if self.rules(file).file_scope == FileScope::Global => {
                        Some((this.id, (space, None)))
                    }
                    Value::Builtin { name, .. } => Some((this.id, (self.builtin_space(file, name), None))),
                    _ => None,
                }
            };
            extensions.filter_map(target).collect::<FxHashMap<_, _>>()
        };
        let targets: Vec<_> = (0..self.layout.files.len() as u32).into_par_iter().map(targets).collect();
        for (targets, file) in targets.into_iter().zip(0..).filter(|(targets, _)| !targets.is_empty()) {
            for (this, def) in self.defs(file) {
                if let Some(&(space, extended)) = targets.get(&this.id) {
                    self.parts.entry(space).or_default().push(this);
                    self.extended.extend(extended.map(|extended| (this, extended)));
                    self.holders.extend(extended);
                } else if let Some((space, _)) = targets.get(&def.parent).filter(|_| !def.is_private) {
                    self.members.entry(space.child(def.name)).or_default().push(this);
                }
            }
        }
    }

    fn add_blankets(&mut self) {
        let is_blanket = |&(this, extended): &(&DefRef, &DefRef)| {
            let is_bare = matches!(self.facts(this.file).expr(self.def(*this).value), Expr::Name { .. });
            is_bare && self.def(*extended).form == Form::TypeParam
        };
        let mut extensions: Vec<_> = self.extended.iter().filter(is_blanket).map(|(this, _)| *this).collect();
        extensions.sort();
        for extension in extensions {
            let implemented = match Resolver::new(self, extension.file).declared_bases(extension).pop() {
                Some(Value::Instance { def, .. }) => def,
                _ => continue,
            };
            for method in self.methods(implemented) {
                self.blankets.entry(self.def(method).name).or_default().push(extension);
            }
        }
    }

    pub fn blankets(&self, name: Symbol) -> &[DefRef] {
        listed(self.blankets.get(&name))
    }

    /// What the import specifier `expr` of `file` names, if that is in the project.
    pub fn module(&self, file: u32, expr: ExprId) -> Option<Target> {
        let modules = &self.modules[file as usize];
        modules.binary_search_by_key(&expr.0, |&(id, _)| id).ok().map(|position| modules[position].1)
    }

    pub fn facts(&self, file: u32) -> &'a Facts {
        &self.layout.files[file as usize].facts
    }

    pub fn def(&self, def: DefRef) -> &'a Def {
        self.facts(def.file).def(def.id)
    }

    pub fn defs(&self, file: u32) -> impl Iterator<Item = (DefRef, &'a Def)> + use<'a> {
        (0..).map(move |index| DefRef { file, id: DefId(index) }).zip(&self.facts(file).defs)
    }

    /// The functions written in the body of a type.
    pub fn methods(&self, owner: DefRef) -> impl Iterator<Item = DefRef> + use<'a> {
        let inside = self.facts(owner.file).defs[owner.id.0 as usize + 1..].iter().zip(owner.id.0 + 1..);
        let inside = inside.take_while(move |(def, _)| def.parent >= owner.id);
        let methods = inside.filter(move |(def, _)| {
            def.parent == owner.id && def.form == Form::Function && def.card.is_some()
        });
        methods.map(move |(_, index)| owner.sibling(DefId(index)))
    }

    pub fn parent(&self, def: DefRef) -> DefRef {
        def.sibling(self.def(def).parent)
    }

    pub fn library(&self, file: u32) -> &Library {
        &self.libraries[usize::from(self.library_of[file as usize])]
    }

    pub fn rules(&self, file: u32) -> &'static Rules {
        self.library(file).rules
    }

    /// The space that a definition shares with other files, or else its own.
    pub fn space(&self, this: DefRef) -> Symbol {
        if this.id == DefId::FILE {
            return self.file_spaces[this.file as usize];
        }
        let (def, rules) = (self.def(this), self.rules(this.file));
        let is_open =
            def.form == Form::Type && rules.open_types && def.name != Symbol::ANONYMOUS && !def.is_private;
        if is_open || matches!(def.form, Form::Namespace | Form::Qualifier) {
            self.space(self.parent(this)).child(def.name)
        } else {
            own_space(this)
        }
    }

    /// Where extensions of a type from outside the project put their members.
    pub fn builtin_space(&self, file: u32, name: Symbol) -> Symbol {
        Symbol::of(self.rules(file).family).child(Symbol::of("<builtin>")).child(name)
    }

    pub fn members(&self, space: Symbol, name: Symbol) -> &[DefRef] {
        listed(self.members.get(&space.child(name)))
    }

    /// The members of `scope` if any are written in it, which spares most lookups a trip to the large table.
    pub fn nested(&self, scope: DefRef, name: Symbol) -> &[DefRef] {
        if self.is_parent[scope.file as usize][scope.id.0 as usize] {
            self.members(own_space(scope), name)
        } else {
            &[]
        }
    }

    pub fn namespace(&self, space: Symbol, name: Symbol) -> Option<Value> {
        self.namespaces.get(&space.child(name)).copied().map(Value::Namespace)
    }

    pub fn has_members(&self, def: DefRef) -> bool {
        self.holders.contains(&def)
    }

    pub fn wildcards(&self, scope: DefRef) -> &[DefRef] {
        listed(self.wildcards.get(&scope))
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

fn file_space((source, file): (&SourceFile, u32)) -> Symbol {
    let (rules, stem) =
        (source.rules(), source.path.rsplit('/').next().and_then(|name| name.split('.').next()));
    match rules.file_scope {
        FileScope::Global => Symbol::of(rules.family),
        FileScope::Package(body) if stem == Some(body) => folder_space(rules, folder_of(&source.path)),
        _ => own_space(DefRef::file(file)),
    }
}

pub fn own_space(def: DefRef) -> Symbol {
    Symbol::of("<own>").numbered(u64::from(def.file) << 32 | u64::from(def.id.0))
}

fn listed(defs: Option<&Defs>) -> &[DefRef] {
    defs.map_or(&[], |defs| defs)
}
