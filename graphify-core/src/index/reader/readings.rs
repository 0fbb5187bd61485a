//! What each node of the syntax turned out to be, for the conventions that look at the tree afterwards.

use rustc_hash::FxHashMap;

use super::Reader;
use crate::graph::{Kind, Lines};
use crate::index::facts::{Claims, DefId, DefKind, Expr, ExprId, NodeInfo, Role};
use crate::index::secrets;
use crate::index::syntax::Node;

/// By the index of a node in the file's own tree. Text that is parsed again is left out.
#[derive(Default)]
pub struct Readings {
    values: Vec<ExprId>,
    definitions: FxHashMap<u32, DefId>,
    /// The lambdas that have become nodes, each with the node that was around it.
    named_lambdas: Vec<(Lines, DefId, DefId)>,
}

impl Reader<'_> {
    pub(super) fn note_value(&mut self, node: Node<'_>, value: ExprId) {
        if value == ExprId::UNKNOWN || self.reparse_depth > 0 {
            return;
        }
        let index = node.index() as usize;
        let values = &mut self.readings.values;
        if values.len() <= index {
            values.resize(index * 2, ExprId::UNKNOWN);
        }
        values[index] = value;
    }

    /// Says that the syntax `whole` is the definition `def`.
    pub fn note_definition(&mut self, whole: Node<'_>, def: DefId) {
        if self.reparse_depth == 0 && whole.exists() {
            self.readings.definitions.insert(whole.index(), def);
        }
    }

    pub fn value_at(&self, node: Node<'_>) -> ExprId {
        let value = self.readings.values.get(node.index() as usize);
        value.copied().unwrap_or(ExprId::UNKNOWN)
    }

    /// The node of the graph whose whole syntax is `node`.
    pub fn definition_at(&self, node: Node<'_>) -> Option<DefId> {
        let def = *self.readings.definitions.get(&node.index())?;
        self.facts.def(def).info.as_ref().map(|_| def)
    }

    pub fn kind_of(&self, def: DefId) -> DefKind {
        self.facts.def(def).kind
    }

    pub fn family(&self) -> &'static str {
        self.language.rules.family
    }

    /// The outside packages that the file's imports may name.
    pub fn imported_packages(&self) -> impl Iterator<Item = &str> {
        self.facts.packages.iter().map(|(_, package)| &**package)
    }

    /// See [`Facts::placeholder`](crate::index::facts::Facts::placeholder).
    pub fn placeholder(&mut self) -> DefId {
        self.facts.placeholder()
    }

    /// Makes a node of a function that has no name of its own.
    pub fn name_lambda(&mut self, lambda: Node<'_>, name: &str) -> Option<DefId> {
        let Expr::Def(def) = *self.expr(self.value_at(lambda)) else {
            return None;
        };
        if self.facts.def(def).info.is_some() {
            return Some(def);
        }
        let mut outward = std::iter::successors(Some(lambda.parent()), |node| {
            node.exists().then(|| node.parent())
        });
        let around = outward.find_map(|node| self.definition_at(node));
        let lines = Lines {
            first: lambda.line(),
            name: lambda.line(),
            last: lambda.last_line(),
        };
        self.def(def).info = Some(NodeInfo::new(
            Kind::Function,
            "",
            &secrets::without_keys(name),
            lines,
        ));
        self.note_definition(lambda, def);
        self.readings
            .named_lambdas
            .push((lines, def, around.unwrap_or(DefId::FILE)));
        Some(def)
    }

    /// Takes the claims of the conventions, and gives the lambdas that they named what is used in them.
    pub fn finish_claims(&mut self, claims: Claims) {
        self.facts.claims = claims;
        let mut lambdas = std::mem::take(&mut self.readings.named_lambdas);
        if lambdas.is_empty() {
            return;
        }
        lambdas.sort_by_key(|&(lines, _, around)| (around, lines.first));
        for reference in &mut self.facts.references {
            // A lambda that was named may be around another.
            while reference.role != Role::Inherit {
                let place = (reference.from, reference.line);
                let earlier =
                    lambdas.partition_point(|&(lines, _, around)| (around, lines.first) <= place);
                match lambdas[..earlier].last() {
                    Some(&(lines, def, around))
                        if around == reference.from && reference.line <= lines.last =>
                    {
                        reference.from = def;
                    }
                    _ => break,
                }
            }
        }
    }
}
