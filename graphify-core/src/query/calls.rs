//! Who calls a symbol, what it calls, and why either list may be incomplete.

use rustc_hash::FxHashSet;

use super::answer::{Answer, Budget, Section, counted};
use super::edges::Neighbour;
use crate::graph::{Confidence, Edge, Engine, Graph, NodeId, Relation};

impl Graph {
    fn calls<'g>(
        &self,
        edges: impl Iterator<Item = (NodeId, &'g Edge)>,
        are_guesses: bool,
    ) -> Vec<Neighbour<'g>> {
        let is_call =
            |edge: &Edge| matches!(edge.relation, Relation::Calls | Relation::CallsIndirectly);
        self.gather(edges.filter(|(_, edge)| {
            is_call(edge) && (edge.confidence == Confidence::Ambiguous) == are_guesses
        }))
    }

    /// Who calls `name`, for each of its definitions. Matches by name alone are listed apart.
    pub fn callers(&self, name: &str, budget: Budget) -> Answer {
        self.require(name, budget)
            .map_or_else(|miss| miss, |subjects| self.callers_of(&subjects, budget))
    }

    pub(super) fn callers_of(&self, subjects: &[NodeId], budget: Budget) -> Answer {
        self.for_each_subject(subjects, budget, |group| {
            let (symbol, row) = (self.symbol(group[0]), |neighbour| self.site_row(neighbour));
            let callers = self.calls(self.incoming_to(group), false);
            let count = callers.len();
            let name = symbol.name.clone();
            let known: FxHashSet<_> = callers.iter().map(|caller| caller.node).collect();
            let main = self.caller_rows(
                Section::new("callers", "").about(symbol.clone()),
                callers,
                budget,
            );
            let mut sections = vec![main.with_share(6).with_note(self.doubt(group[0]))];

            for (base, _) in
                self.closure(group, Relation::Overrides, |method| self.outgoing(method))
            {
                let title = format!(
                    "May reach {name} by calling {}, which it overrides:",
                    self[base].qualified_name
                );
                let callers = self
                    .calls(self.incoming(base), false)
                    .into_iter()
                    .filter(|caller| !group.contains(&caller.node));
                sections.extend(
                    Section::new("dispatch", title)
                        .listing(callers, budget, row)
                        .with_share(3)
                        .unless_empty(),
                );
            }
            sections[0].title = match sections[1..].iter().map(|dispatch| dispatch.total).sum() {
                0_usize => format!("{} of {symbol}:", counted(count, "caller")),
                more => format!(
                    "{} of {symbol}, and {more} through what it overrides:",
                    counted(count, "direct caller")
                ),
            };
            let guesses = self
                .calls(self.incoming_to(group), true)
                .into_iter()
                .filter(|guess| !known.contains(&guess.node));
            let title = format!("May call {name}, matched by name alone (AMBIGUOUS):");
            sections.extend(
                Section::new("ambiguous", title)
                    .listing(guesses, budget, row)
                    .unless_empty(),
            );
            let users = self.incoming_to(group).filter(|(user, edge)| {
                edge.relation == Relation::References && !known.contains(user)
            });
            let title = format!("Name {name} without calling it:");
            sections.extend(
                Section::new("references", title)
                    .listing(self.gather(users), budget, row)
                    .with_share(2)
                    .unless_empty(),
            );
            sections
        })
    }

    /// Where a row each would not fit, the tests of one file share a row.
    fn caller_rows(
        &self,
        section: Section,
        callers: Vec<Neighbour<'_>>,
        budget: Budget,
    ) -> Section {
        let is_crowded = callers.len() * 6 > budget.rows();
        let is_shared = |a: &Neighbour<'_>, b: &Neighbour<'_>| {
            is_crowded
                && self[a.node].is_test
                && self[b.node].is_test
                && self[a.node].file == self[b.node].file
        };
        section.listing(callers.chunk_by(is_shared), budget, |sharing| {
            let edges = sharing
                .iter()
                .flat_map(|caller| &caller.edges)
                .copied()
                .collect();
            let row = self.site_row(Neighbour {
                node: sharing[0].node,
                edges,
            });
            if sharing.len() > 1 {
                row.detailed(format!("and {} more in this file", sharing.len() - 1))
            } else {
                row
            }
        })
    }

    pub(super) fn may_lack_callers(&self, id: NodeId) -> bool {
        self[id].kind.is_callable()
            && (self[id].unresolved_calls > 0 || self.engine() == Engine::Graphify)
    }

    /// Why a list of callers may be incomplete.
    pub(super) fn doubt(&self, id: NodeId) -> String {
        let node = &self[id];
        match (self.engine(), node.unresolved_calls as usize) {
            (Engine::Graphify, _) => {
                "Graphify does not count the calls it could not resolve, so there may be more."
                    .into()
            }
            (_, 0) => format!("0 calls named {} stayed unresolved.", node.name()),
            (_, count) => format!(
                "{} named {} stayed unresolved; grep to be sure.",
                counted(count, "call"),
                node.name()
            ),
        }
    }

    /// What `name` calls.
    pub fn callees(&self, name: &str, budget: Budget) -> Answer {
        self.require(name, budget)
            .map_or_else(|miss| miss, |subjects| self.callees_of(&subjects, budget))
    }

    pub(super) fn callees_of(&self, subjects: &[NodeId], budget: Budget) -> Answer {
        self.for_each_subject(subjects, budget, |group| {
            // A class calls what its methods call, and a function what its closures do.
            let inside = self.closure(group, Relation::Contains, |owner| self.outgoing(owner));
            let all: Vec<_> = group
                .iter()
                .copied()
                .chain(inside.into_iter().map(|(member, _)| member))
                .collect();
            let list = |kind, title: String, are_guesses| {
                let mut callees = self.calls(self.outgoing_from(&all), are_guesses);
                callees.sort_by_key(|callee| callee.edges.iter().map(|edge| edge.line).min());
                Section::new(kind, title).listing(callees, budget, |callee| self.target_row(callee))
            };
            let symbol = self.symbol(group[0]);
            let guesses = list(
                "ambiguous",
                format!(
                    "{} may call, matched by name alone (AMBIGUOUS):",
                    symbol.name
                ),
                true,
            );
            let mut main = list("callees", String::new(), false).with_share(4);
            main.title = format!(
                "{symbol} calls {} in this project:",
                counted(main.total, "symbol")
            );
            [main.about(symbol)]
                .into_iter()
                .chain(guesses.unless_empty())
                .collect()
        })
    }
}
