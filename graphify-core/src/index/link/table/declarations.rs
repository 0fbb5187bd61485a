//! What a file puts in the table by itself. It follows from the file and its id alone, so it can be worked out
//! again for an old version, to be taken out.

use super::key::{Key, own_space};
use super::lists::Entry;
use crate::graph::FileId;
use crate::index::facts::{Def, DefId, DefKind, DefRef, Expr};
use crate::index::layout::folder_space;
use crate::index::paths::{ancestors, folder_of, name_of};
use crate::index::rules::{FileScope, Globals, Rules, TypeBodies, Typing};
use crate::index::source::SourceFile;
use crate::index::symbol::Symbol;

/// A file, as far as its spaces go.
#[derive(Clone, Copy)]
pub struct Spaces<'a> {
    pub defs: &'a [Def],
    pub rules: &'static Rules,
    pub file_space: Symbol,
}

impl Spaces<'_> {
    /// The space that a definition shares with other files, or else its own.
    pub fn of(self, this: DefRef) -> Symbol {
        if this.id == DefId::FILE {
            return self.file_space;
        }
        let def = &self.defs[this.id.0 as usize];
        let is_shared = match def.kind {
            DefKind::Namespace | DefKind::Qualifier => true,
            DefKind::Type => {
                self.rules.type_bodies == TypeBodies::Open
                    && def.name != Symbol::ANONYMOUS
                    && !def.is_private
            }
            _ => false,
        };
        if is_shared {
            self.of(this.sibling(def.parent)).child(def.name)
        } else {
            own_space(this)
        }
    }
}

pub fn file_space(path: &str, rules: &Rules, file: FileId) -> Symbol {
    let stem = name_of(path).split('.').next();
    match rules.file_scope {
        FileScope::Global => Symbol::of(rules.family),
        FileScope::Package(body) if stem == Some(body) => {
            folder_space(rules.family, folder_of(path))
        }
        _ => own_space(DefRef::file(file)),
    }
}

/// Whether a definition is listed among the members of what it is written in.
fn is_member(def: &Def) -> bool {
    def.name != Symbol::ANONYMOUS && !matches!(def.kind, DefKind::Namespace | DefKind::Qualifier)
}

/// By definition, whether anything with a name is written in it.
pub fn parents(defs: &[Def]) -> Vec<bool> {
    let mut is_parent = vec![false; defs.len()];
    for def in defs.iter().skip(1) {
        is_parent[def.parent.0 as usize] |= is_member(def);
    }
    is_parent
}

pub fn declarations(source: &SourceFile, file: FileId) -> Vec<Entry> {
    let mut declarer = Declarer {
        spaces: Spaces {
            defs: &source.facts.defs,
            rules: source.rules(),
            file_space: file_space(&source.path, source.rules(), file),
        },
        file: DefRef::file(file),
        entries: Vec::with_capacity(source.facts.defs.len() * 3),
    };
    // Files and folders are modules too.
    for segment in source.path.split(['/', '.']) {
        declarer.set(Key::IsName(Symbol::of(segment)));
    }
    if let FileScope::Package(body) = source.rules().file_scope
        && !source.facts.defs.is_empty()
    {
        declarer.add_to_package(source.usual_path(), body);
    }
    for (this, def) in source.facts.defs_in(file) {
        declarer.set(Key::IsName(def.name));
        if this.id != DefId::FILE {
            declarer.add_def(this, def);
        }
    }
    // Tests are left out: they pass fakes, which the product never calls.
    if source.rules().typing != Typing::Declared && !source.is_test() {
        declarer.add_calls(source);
    }
    declarer.entries
}

struct Declarer<'a> {
    spaces: Spaces<'a>,
    file: DefRef,
    entries: Vec<Entry>,
}

impl Declarer<'_> {
    fn add(&mut self, key: Key, def: DefRef) {
        self.entries.push(Entry::new(key, def));
    }

    fn set(&mut self, flag: Key) {
        self.add(flag, self.file);
    }

    /// Makes a file a member of its folder. The file with the stem `body` stands for the folder.
    fn add_to_package(&mut self, path: &str, body: &str) {
        let family = self.spaces.rules.family;
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        let module = stem
            .strip_suffix(body)
            .and_then(|folder| folder.strip_suffix('/'))
            .unwrap_or(stem);
        let space = folder_space(family, folder_of(module));
        self.add(Key::Members(space, Symbol::of(name_of(module))), self.file);
        for folder in ancestors(folder_of(path)) {
            self.set(Key::IsNamespace(folder_space(family, folder)));
        }
    }

    fn add_def(&mut self, this: DefRef, def: &Def) {
        let rules = self.spaces.rules;
        let parent = this.sibling(def.parent);
        match def.kind {
            DefKind::Namespace | DefKind::Qualifier => {
                self.set(Key::IsNamespace(self.spaces.of(this)));
                return;
            }
            DefKind::TypeParam => self.add(Key::TypeParameters(parent), this),
            DefKind::Wildcard if !def.is_global => self.add(Key::Wildcards(parent), this),
            DefKind::Type if rules.type_bodies == TypeBodies::Open && !def.operands.is_empty() => {
                self.add(Key::Reopenings(self.spaces.of(this)), this);
            }
            _ => {}
        }
        if def.is_node() && !def.is_prototype && !def.is_field() {
            self.add(Key::ByName(def.name), this);
        }
        if !is_member(def) {
            return;
        }
        if self.spaces.defs[def.parent.0 as usize].kind == DefKind::Variable {
            self.add(Key::MemberSources(parent), this);
        }

        let is_top_level = def.parent == DefId::FILE;
        let space = if def.is_global {
            Symbol::of(rules.family)
        } else if def.is_private || is_top_level && rules.file_scope != FileScope::Global {
            own_space(parent)
        } else {
            self.spaces.of(parent)
        };
        self.add(Key::Members(space, def.name), this);
        if def.is_global && is_top_level && rules.globals == Globals::ModuleMembers {
            self.add(Key::Members(own_space(parent), def.name), this);
        }
    }

    /// The calls that may reach a function with untyped parameters.
    fn add_calls(&mut self, source: &SourceFile) {
        let facts = &source.facts;
        for (expr, index) in facts.exprs.iter().zip(0..) {
            if let Expr::Call { callee, arguments } = expr
                && !arguments.is_empty()
                && let Some(name) = facts.last_resort(facts.expr(*callee)).name()
            {
                self.add(Key::Calls(name), self.file.sibling(DefId(index)));
            }
        }
    }
}
