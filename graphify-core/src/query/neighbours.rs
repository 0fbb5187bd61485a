//! What a symbol is, and what is related to it: subtypes, members, imports and the rest.

use std::collections::{BTreeMap, BTreeSet};

use crate::graph::Direction;

use super::answer::{Answer, Budget, Section, counted};
use crate::graph::{Confidence, Graph, Kind, NodeId, Relation};

/// Rows of each kind in a description.
const GLIMPSE: usize = 5;

impl Graph {
    /// Every subtype or supertype of a type, or the same of a method by overriding, however far away.
    pub(super) fn lineage_of(
        &self,
        subjects: &[NodeId],
        direction: Direction,
        budget: Budget,
    ) -> Answer {
        self.for_each_subject(subjects, budget, |group| {
            let is_method = self[group[0]].kind.is_callable();
            let relation = if is_method {
                Relation::Overrides
            } else {
                Relation::Inherits
            };
            let (kind, noun, mut related) = match direction {
                Direction::Incoming => (
                    "subtypes",
                    if is_method { "override" } else { "subtype" },
                    self.closure(group, relation, |base| self.incoming(base)),
                ),
                Direction::Outgoing => (
                    "supertypes",
                    if is_method {
                        "base method"
                    } else {
                        "supertype"
                    },
                    self.closure(group, relation, |derived| self.outgoing(derived)),
                ),
            };
            related.sort_by_key(|&(node, _)| self[node].is_test);
            let symbol = self.symbol(group[0]);
            let section = Section::new(
                kind,
                format!("{} of {symbol}:", counted(related.len(), noun)),
            )
            .about(symbol);
            // Only the signature shows a supertype from outside the project.
            let section = section.with_note(if direction == Direction::Outgoing {
                &self[group[0]].signature
            } else {
                ""
            });
            vec![section.listing(related, budget, |(node, nearer)| {
                match group.contains(&nearer) {
                    true => self.row(node),
                    false => self
                        .row(node)
                        .detailed(format!("via {}", self[nearer].qualified_name)),
                }
            })]
        })
    }

    /// Every edge of `name` whose relation contains `filter`.
    pub fn neighbours(&self, name: &str, filter: &str, budget: Budget) -> Answer {
        self.require(name, budget).map_or_else(
            |miss| miss,
            |subjects| self.neighbours_of(&subjects, filter, budget),
        )
    }

    pub(super) fn neighbours_of(
        &self,
        subjects: &[NodeId],
        filter: &str,
        budget: Budget,
    ) -> Answer {
        let filter = filter.trim().to_lowercase();
        // Models write `callers` or `extends` for the relations that they mean.
        let meant = [
            ("call", "call"),
            ("import", "import"),
            ("extend", "inherit"),
            ("subclass", "inherit"),
            ("use", "reference"),
        ];
        let is_known = self
            .labels()
            .iter()
            .any(|(relation, _)| relation.contains(&filter));
        let filter = meant
            .iter()
            .find(|(stem, _)| !is_known && filter.starts_with(stem))
            .map_or(&*filter, |(_, relation)| relation);
        self.for_each_subject(subjects, budget, |group| {
            let symbol = self.symbol(group[0]);
            let lists = self.edge_lists(group, filter, usize::MAX, budget);
            let total: usize = lists.iter().map(|list| list.total).sum();
            let mut main = Section::new(
                "node",
                format!("{symbol} has {}:", counted(total, "neighbour")),
            )
            .about(symbol);
            if total == 0 && !filter.is_empty() {
                let edges = self.incoming_to(group).chain(self.outgoing_from(group));
                let relations: Vec<_> = edges
                    .map(|(_, edge)| self.words(edge).0)
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .collect();
                main = main.with_note(format!(
                    "That is with the filter. Its relations are: {}.",
                    relations.join(", ")
                ));
            }
            if self[group[0]].kind.is_callable() && "calls".contains(filter) {
                main = main.with_note(self.doubt(group[0]));
            }
            [main].into_iter().chain(lists).collect()
        })
    }

    /// One section per relation and direction, with at most `limit` rows each.
    fn edge_lists(
        &self,
        group: &[NodeId],
        filter: &str,
        limit: usize,
        budget: Budget,
    ) -> Vec<Section> {
        let mut lists: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let edges = self
            .incoming_to(group)
            .map(|edge| (true, edge))
            .chain(self.outgoing_from(group).map(|edge| (false, edge)));
        for (is_incoming, (node, edge)) in
            edges.filter(|(_, (_, edge))| self.words(edge).0.contains(filter))
        {
            let word = self.verb(edge);
            let is_guess = edge.confidence == Confidence::Ambiguous;
            // In a glimpse, the file that holds a symbol is no news.
            if limit == GLIMPSE
                && is_incoming
                && edge.relation == Relation::Contains
                && self[node].kind == Kind::File
            {
                continue;
            }
            lists
                .entry((is_guess, edge.relation, !is_incoming, word))
                .or_default()
                .push((node, edge));
        }
        let name = &self[group[0]].qualified_name;
        let list = |((is_guess, relation, is_outgoing, word), edges): (
            (bool, Relation, bool, &str),
            Vec<_>,
        )| {
            let neighbours = self.gather(edges.into_iter());
            let (count, guess) = (
                neighbours.len(),
                if is_guess {
                    ", by name alone (AMBIGUOUS)"
                } else {
                    ""
                },
            );
            let (kind, arrow) = if is_outgoing {
                ("outgoing", format!("--{word}-->"))
            } else {
                ("incoming", format!("<--{word}--"))
            };
            let which = if count > limit {
                format!(", of which {limit}")
            } else {
                String::new()
            };
            let row = |neighbour| match is_outgoing || relation == Relation::Contains {
                true => self.target_row(neighbour),
                false => self.site_row(neighbour),
            };
            let section = Section::new(kind, format!("{name} {arrow} {count}{guess}{which}:"));
            section
                .listing(neighbours.into_iter().take(limit), budget, row)
                .unless_empty()
        };
        lists.into_iter().filter_map(list).collect()
    }

    /// What `name` is: its kind, place, signature and documentation, and a glimpse of its edges.
    ///
    /// An ambiguous name gets a few ranked candidates instead.
    pub fn describe(&self, name: &str, budget: Budget) -> Answer {
        match self.require(name, budget) {
            Ok(subjects) => Answer::new(self.description(&subjects, budget)).fit(budget),
            Err(miss) => miss,
        }
    }

    pub(super) fn description(&self, subjects: &[NodeId], budget: Budget) -> Vec<Section> {
        let &[id] = subjects else {
            return vec![self.candidates(
                subjects,
                &format!("definitions are named {}", self[subjects[0]].name()),
                budget,
            )];
        };
        let (node, symbol) = (&self[id], self.symbol(id));
        let last = if node.lines.last > node.lines.name {
            format!("-{}", node.lines.last)
        } else {
            String::new()
        };
        let community = node
            .community
            .map(|number| match self.community_name(number) {
                Some(name) => format!(", community {number} ({name})"),
                None => format!(", community {number}"),
            });
        let card = Section::new(
            "node",
            format!(
                "{} ({}, {}{last})",
                symbol.name,
                symbol.kind,
                symbol.place()
            ),
        )
        .about(symbol)
        .with_note(&*node.signature)
        .with_note(&*node.doc)
        .with_note(format!("id {}{}", node.id, community.unwrap_or_default()))
        .with_note(if self.may_lack_callers(id) {
            self.doubt(id)
        } else {
            String::new()
        });
        [card]
            .into_iter()
            .chain(self.edge_lists(subjects, "", GLIMPSE, budget))
            .collect()
    }
}
