//! The little of a file's facts that is needed of every file, and so is known without reading them.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::facts::{Def, DefId, DefKind, Expr, ExprId, Facts, Inactive};
use super::layout::LayoutFile;
use super::rules::Rules;
use super::source::SourceFile;
use super::symbol::Symbol;
use super::{languages, markdown};
use crate::freshness::Content;

/// The rules of every kind of file, each once.
pub static ALL_RULES: LazyLock<Vec<&'static Rules>> = LazyLock::new(|| {
    let mut all = vec![&markdown::RULES];
    for (_, file_type) in languages::extensions() {
        if position_in(&all, file_type.rules()).is_none() {
            all.push(file_type.rules());
        }
    }
    all
});

fn position_in(all: &[&Rules], rules: &Rules) -> Option<usize> {
    all.iter().position(|&own| std::ptr::eq(own, rules))
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Outline {
    pub content: Content,
    pub layout: LayoutFile,
    /// A position in [`ALL_RULES`].
    pub rules: usize,
    pub is_test: bool,
    pub def_count: usize,
    /// One bit for each kind of definition that is written in it.
    kinds: u32,
    /// Its import specifiers, in the order of their expressions.
    pub imports: Vec<(ExprId, Box<str>)>,
    /// The outside packages that those may name, where that is not the specifier itself.
    packages: Vec<Box<str>>,
    /// Its wildcard imports that hold in other files too.
    pub global_wildcards: Vec<DefId>,
    pub inactive: Vec<Inactive>,
    /// Its submodules, and the functions that `inactive` marks. In order.
    pub optional: Vec<(DefId, Optional)>,
    /// About how many bytes of memory its facts take.
    pub weight: usize,
}

/// A definition of which other files must know whether an ordinary build leaves it out.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Optional {
    /// With its specifier.
    Submodule(ExprId),
    /// With its qualified name.
    Function(Symbol),
}

impl Optional {
    pub fn of(def: &Def) -> Option<Self> {
        match (def.kind, &def.info) {
            (DefKind::Submodule, _) => Some(Self::Submodule(def.value)),
            (DefKind::Function, Some(info)) => {
                Some(Self::Function(Symbol::of(&info.qualified_name)))
            }
            _ => None,
        }
    }
}

impl Outline {
    pub fn new(source: &SourceFile, weight: usize) -> Self {
        let facts = &source.facts;
        let mut outline = Self {
            content: source.content.clone(),
            layout: LayoutFile::new(&source.path, source.usual_path(), source.is_test(), facts),
            rules: position_in(&ALL_RULES, source.rules()).expect("all rules are listed"),
            is_test: source.is_test(),
            def_count: facts.defs.len(),
            kinds: 0,
            imports: Vec::new(),
            packages: Vec::new(),
            global_wildcards: Vec::new(),
            inactive: facts.inactive.clone(),
            optional: optional_defs(facts),
            weight,
        };
        for (def, index) in facts.defs.iter().zip(0..).skip(1) {
            outline.kinds |= 1 << def.kind as u32;
            if def.kind == DefKind::Wildcard && def.is_global {
                outline.global_wildcards.push(DefId(index));
            }
        }
        for (expr, index) in facts.exprs.iter().zip(0..) {
            if let Expr::Module(specifier) = expr {
                outline.imports.push((ExprId(index), specifier.clone()));
            }
        }
        for (expr, package) in &facts.packages {
            if !matches!(facts.expr(*expr), Expr::Module(specifier) if specifier == package) {
                outline.packages.push(package.clone());
            }
        }
        outline.packages.sort_unstable();
        outline.packages.dedup();
        outline
    }

    pub fn rules(&self) -> &'static Rules {
        ALL_RULES[self.rules]
    }

    /// Whether a definition of this kind is written in it.
    pub fn has(&self, kind: DefKind) -> bool {
        self.kinds & 1 << kind as u32 != 0
    }

    /// Each specifier that it imports, and each package that one may name.
    pub fn imported(&self) -> impl Iterator<Item = &str> {
        let specifiers = self.imports.iter().map(|(_, specifier)| specifier);
        specifiers.chain(&self.packages).map(|name| &**name)
    }
}

fn optional_defs(facts: &Facts) -> Vec<(DefId, Optional)> {
    let mut is_marked = vec![false; facts.defs.len()];
    for mark in &facts.inactive {
        if let Inactive::Defs(defs) | Inactive::Within(defs, _) = mark {
            let marked = is_marked.iter_mut().take(defs.end as usize);
            for is_marked in marked.skip(defs.start as usize) {
                *is_marked = true;
            }
        }
    }
    let mut optional = Vec::new();
    for ((def, is_marked), index) in facts.defs.iter().zip(is_marked).zip(0..) {
        if is_marked || def.kind == DefKind::Submodule {
            optional.extend(Optional::of(def).map(|def| (DefId(index), def)));
        }
    }
    optional
}
