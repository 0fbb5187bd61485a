//! The vocabulary in which a language describes its syntax. It turns one tree into [`Facts`].

mod calls;
mod conditions;
mod definitions;
mod docs;
mod dropped;
mod exclusions;
mod expressions;
mod fields;
mod functions;
mod locals;
mod readings;
mod signature;
mod variables;

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{
    Def, DefId, DefKind, Expr, ExprId, Facts, Inactive, Manifest, Role, Visibility,
};
use super::rules::Rules;
use super::symbol::Symbol;
use super::syntax::{Grammar, Node, Tree};
use crate::graph::Problem;
use conditions::Conditions;
pub use docs::{Doc, one_line};
use locals::Locals;
use readings::Readings;

/// How many times text may be parsed again inside text that was parsed again.
const MAX_REPARSE_DEPTH: u32 = 6;

/// All that the indexer is told about a language.
pub struct Language {
    pub extensions: &'static [&'static str],
    pub grammar: LazyLock<Grammar>,
    /// Describes one node to the reader, and returns its value.
    pub read: fn(&mut Reader<'_>, Node<'_>) -> ExprId,
    pub rules: &'static Rules,
}

pub struct Reader<'a> {
    /// The file's path from the project's root.
    pub path: &'a str,
    language: &'static Language,
    facts: Facts,
    interned: FxHashMap<Expr, ExprId>,
    /// References of which one per definition is enough.
    noted: FxHashSet<(ExprId, DefId, Role)>,
    /// Variables and fields by owner and name, so that a second assignment finds the first.
    variables: FxHashMap<(DefId, Symbol), (DefId, bool)>,
    /// What each name was last imported as, in any scope.
    imports: FxHashMap<Symbol, ExprId>,
    /// The names of the local variables that have been called.
    called_locals: FxHashSet<Symbol>,
    /// Where a file may define a name again: each name that it has defined, with the definition that took over.
    redefinitions: Option<FxHashMap<Symbol, Option<DefId>>>,
    locals: Locals,
    conditions: Conditions,
    context: Context,
    /// The type that the lambda ending at this offset is expected to have.
    expected: Option<(u32, Expr)>,
    reparse_depth: u32,
    readings: Readings,
}

/// Where in the file the reader is.
#[derive(Clone, Copy)]
struct Context {
    scope: DefId,
    /// The nearest definition that is a node.
    enclosing: DefId,
    /// The nearest type or extension.
    owner: Option<DefId>,
    /// Where the syntax of `enclosing` starts.
    enclosing_start: Option<u32>,
    /// The type whose supertypes are being read.
    header_of: Option<DefId>,
    /// Whether a declaration here makes a local variable.
    is_local: bool,
    /// What a name read here is used as.
    role: Role,
    /// The type that the lambda is expected to have.
    expected_function: Option<ExprId>,
    /// What the function is declared or expected to return.
    expected_result: ExprId,
    /// Whether the function's result is gathered from its `return`s.
    infers_result: bool,
    /// From where a definition made here can be named.
    visibility: Visibility,
}

/// The key in `variables` of a type parameter.
fn type_key(name: Symbol) -> Symbol {
    Symbol::of("<type>").child(name)
}

impl<'a> Reader<'a> {
    /// Parses a file, and hands its root to `read`.
    pub fn read_file(
        language: &'static Language,
        path: &'a str,
        source: &str,
        read: impl FnOnce(&mut Self, Node<'_>),
    ) -> Facts {
        let exclusions = (language.rules.exclusions)(path, source);
        let prepared = (language.rules.prepare)(source);
        let source = prepared.as_deref().unwrap_or(source);
        let Some(tree) = Tree::parse(&language.grammar, source, 1) else {
            return Facts::skipped(Problem::Unparsable);
        };
        let repaired = tree
            .error_line
            .and_then(|_| (language.rules.repair)(source));
        let retried = repaired
            .as_ref()
            .and_then(|source| Tree::parse(&language.grammar, source, 1));
        let progress = |tree: &Tree<'_>| tree.error_line.unwrap_or(u32::MAX);
        let tree = retried
            .filter(|retried| progress(retried) > progress(&tree))
            .unwrap_or(tree);
        let mut reader = Self {
            path,
            language,
            facts: Facts::of_file(path, tree.root().last_line()),
            interned: FxHashMap::default(),
            noted: FxHashSet::default(),
            variables: FxHashMap::default(),
            imports: FxHashMap::default(),
            called_locals: FxHashSet::default(),
            redefinitions: None,
            locals: Locals::default(),
            conditions: Conditions::default(),
            context: Context {
                scope: DefId::FILE,
                enclosing: DefId::FILE,
                owner: None,
                enclosing_start: None,
                header_of: None,
                is_local: false,
                role: Role::Value,
                expected_function: None,
                expected_result: ExprId::UNKNOWN,
                infers_result: false,
                visibility: Visibility::Everywhere,
            },
            expected: None,
            reparse_depth: 0,
            readings: Readings::default(),
        };
        reader.facts.inactive_lines = exclusions::merged(exclusions.inactive);
        read(&mut reader, tree.root());
        let mut facts = reader.facts;
        facts.dropped_calls = dropped::calls(tree.root(), &facts, reader.called_locals);
        exclusions::apply(&mut facts, exclusions.optional, language.rules);
        facts.packages.sort_by_key(|(import, _)| import.0);
        facts.problem = if tree.is_cut {
            Some(Problem::TooDeep)
        } else {
            tree.error_line.map(Problem::SyntaxError)
        };
        facts.defs.shrink_to_fit();
        facts.exprs.shrink_to_fit();
        facts.references.shrink_to_fit();
        facts
    }

    /// Hands a node to the language, and returns its value.
    pub fn read(&mut self, node: Node<'_>) -> ExprId {
        if node.exists() {
            let value = (self.language.read)(self, node);
            self.note_value(node, value);
            value
        } else {
            ExprId::UNKNOWN
        }
    }

    /// Reads every child for what it defines and calls. The node itself has no known value.
    pub fn children(&mut self, node: Node<'_>) -> ExprId {
        self.last_child(node);
        ExprId::UNKNOWN
    }

    /// Reads every child, and returns the value of the last.
    pub fn last_child(&mut self, node: Node<'_>) -> ExprId {
        node.children()
            .fold(ExprId::UNKNOWN, |_, child| self.read(child))
    }

    /// Reads every child but `taken`.
    pub fn other_children(&mut self, node: Node<'_>, taken: &[Node<'_>]) {
        for child in node.children().filter(|child| !taken.contains(child)) {
            self.read(child);
        }
    }

    /// Parses `source` as if it stood at `line`, for syntax that the grammar leaves as bare tokens.
    pub fn reparse(
        &mut self,
        source: &str,
        line: u32,
        read: impl FnOnce(&mut Self, Node<'_>) -> ExprId,
    ) -> ExprId {
        if self.reparse_depth == MAX_REPARSE_DEPTH {
            return ExprId::UNKNOWN;
        }
        let Some(tree) = Tree::parse(&self.language.grammar, source, line) else {
            return ExprId::UNKNOWN;
        };
        self.reparse_depth += 1;
        let value = read(self, tree.root());
        self.reparse_depth -= 1;
        value
    }

    pub fn intern(&mut self, expr: Expr) -> ExprId {
        let exprs = &mut self.facts.exprs;
        *self.interned.entry(expr).or_insert_with_key(|expr| {
            exprs.push(expr.clone());
            ExprId(exprs.len() as u32 - 1)
        })
    }

    pub fn expr(&self, id: ExprId) -> &Expr {
        self.facts.expr(id)
    }

    pub fn def(&mut self, id: DefId) -> &mut Def {
        &mut self.facts.defs[id.0 as usize]
    }

    /// What the file has defined or imported so far.
    pub fn definitions(&self) -> impl Iterator<Item = (DefId, &Def)> {
        (0..).map(DefId).zip(&self.facts.defs).skip(1)
    }

    /// Those of [`Self::definitions`] that are in no other.
    pub fn top_level(&self) -> impl Iterator<Item = (DefId, &Def)> {
        self.definitions()
            .filter(|(_, def)| def.parent == DefId::FILE)
    }

    /// The innermost definition around the reader.
    pub fn scope(&self) -> DefId {
        self.context.scope
    }

    /// Whether the reader is directly in the body of a type or an extension.
    pub fn in_type(&self) -> bool {
        matches!(
            self.facts.def(self.context.scope).kind,
            DefKind::Type | DefKind::Extension | DefKind::Variant
        )
    }

    /// Whether the reader is in a function or a block, where declarations are local.
    pub fn in_code(&self) -> bool {
        self.context.is_local
    }

    /// Whether the reader is in text that was parsed again, such as the body of a macro.
    pub fn in_reparsed(&self) -> bool {
        self.reparse_depth > 0
    }

    /// Whether the reader is in a type annotation.
    pub fn in_annotation(&self) -> bool {
        self.context.role != Role::Value
    }

    /// Records what the file says about the project, as a bundler's configuration does.
    pub fn set_manifest(&mut self, manifest: Manifest) {
        self.facts.manifest = Some(Box::new(manifest));
    }

    /// Makes a function or a class that the file defines again take the place of the earlier one from there on.
    pub fn follow_redefinitions(&mut self) {
        self.redefinitions = Some(FxHashMap::default());
    }

    /// Marks the file as left out of an ordinary build, so that other files' definitions win.
    pub fn mark_conditional(&mut self) {
        self.facts.is_conditional = true;
    }

    /// Whether a preprocessor leaves `node` out of an ordinary build.
    pub fn is_excluded(&self, node: Node<'_>) -> bool {
        self.facts.is_inactive_at(node.line())
    }

    /// Reads definitions that an ordinary build leaves out.
    pub fn inactive<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.under_macro(None, read)
    }

    /// Reads definitions that are left out if `name` is a macro that excludes, or is not given.
    pub fn under_macro<T>(&mut self, name: Option<Symbol>, read: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.facts.defs.len() as u32;
        let result = read(self);
        let defs = start..self.facts.defs.len() as u32;
        if !defs.is_empty() {
            self.facts.inactive.push(match name {
                Some(name) => Inactive::Within(defs, name),
                None => Inactive::Defs(defs),
            });
        }
        result
    }

    /// Records that an ordinary build leaves out whatever the macro `name` is given.
    pub fn inactive_macro(&mut self, name: Symbol) {
        self.facts.inactive.push(Inactive::Macro(name));
    }

    /// Reads definitions of a module that can be named only from `visibility`.
    pub fn with_visibility<T>(
        &mut self,
        visibility: Visibility,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.at(
            Context {
                visibility,
                ..self.context
            },
            read,
        )
    }

    fn at<T>(&mut self, context: Context, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = read(self);
        self.context = outer;
        result
    }
}
