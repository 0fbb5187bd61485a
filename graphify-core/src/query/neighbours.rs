//! What a symbol is, and what is one edge away from it: callers, callees, subtypes and the rest.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use petgraph::Direction;
use rustc_hash::FxHashSet;

use super::answer::{Answer, Budget, Row, Section, counted};
use super::search::is_aside;
use crate::graph::{Confidence, Edge, Engine, Graph, Kind, NodeId, Relation};

/// How many definitions of one name are answered for; the rest are only listed.
const MAX_SUBJECTS: usize = 3;
const MAX_CANDIDATES: usize = 8;
/// Rows of each kind in a description.
const GLIMPSE: usize = 5;

/// A neighbour and the edges that lead to it.
pub(super) struct Neighbour<'g> {
    pub node: NodeId,
    pub edges: Vec<&'g Edge>,
}

impl Graph {
    /// One entry per node: product code first, then in the order of the source.
    pub(super) fn gather<'g>(&self, edges: impl Iterator<Item = (NodeId, &'g Edge)>) -> Vec<Neighbour<'g>> {
        let mut gathered: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (node, edge) in edges.filter(|(node, _)| self[*node].kind != Kind::Rationale) {
            gathered.entry(node).or_default().push(edge);
        }
        let mut gathered: Vec<_> =
            gathered.into_iter().map(|(node, edges)| Neighbour { node, edges }).collect();
        gathered.sort_by_cached_key(|neighbour| {
            let node = &self[neighbour.node];
            (node.is_test, node.file.is_none() || is_aside(self.path(node.file)))
        });
        gathered
    }

    /// A row that points at the sites in the neighbour's file.
    pub(super) fn site_row(&self, neighbour: Neighbour<'_>) -> Row {
        let in_its_file =
            neighbour.edges.iter().filter(|edge| edge.line > 0 && edge.file == self[neighbour.node].file);
        let mut sites: Vec<_> = in_its_file.map(|edge| edge.line).collect();
        sites.sort_unstable();
        sites.dedup();
        Row { sites, ..self.target_row(neighbour) }
    }

    /// A row that points at the neighbour's definition.
    fn target_row(&self, neighbour: Neighbour<'_>) -> Row {
        let mut row = self.row(neighbour.node);
        row.confidence = neighbour.edges.iter().map(|edge| edge.confidence).min();
        row
    }

    /// The edge's relation as an answer names it: every kind of direct call is "calls".
    pub(super) fn verb(&self, edge: &Edge) -> &str {
        if edge.relation == Relation::Calls { "calls" } else { self.words(edge).0 }
    }

    fn calls<'g>(
        &self,
        edges: impl Iterator<Item = (NodeId, &'g Edge)>,
        are_guesses: bool,
    ) -> Vec<Neighbour<'g>> {
        let is_call = |edge: &Edge| matches!(edge.relation, Relation::Calls | Relation::CallsIndirectly);
        self.gather(
            edges.filter(|(_, edge)| {
                is_call(edge) && (edge.confidence == Confidence::Ambiguous) == are_guesses
            }),
        )
    }

    fn incoming_to<'g>(&'g self, nodes: &'g [NodeId]) -> impl Iterator<Item = (NodeId, &'g Edge)> {
        nodes.iter().flat_map(|&node| self.incoming(node))
    }

    fn outgoing_from<'g>(&'g self, nodes: &'g [NodeId]) -> impl Iterator<Item = (NodeId, &'g Edge)> {
        nodes.iter().flat_map(|&node| self.outgoing(node))
    }

    /// Everything that `step` reaches from `starts`, nearest first, each with the node it was reached from.
    pub(super) fn closure<'g, I>(
        &'g self,
        starts: &[NodeId],
        relation: Relation,
        step: impl Fn(NodeId) -> I,
    ) -> Vec<(NodeId, NodeId)>
    where
        I: Iterator<Item = (NodeId, &'g Edge)>,
    {
        let (mut seen, mut pending): (FxHashSet<_>, VecDeque<_>) =
            starts.iter().map(|&start| (start, start)).unzip();
        let mut reached = Vec::new();
        while let Some(from) = pending.pop_front() {
            for next in self.gather(step(from).filter(|(_, edge)| edge.relation == relation)) {
                if seen.insert(next.node) {
                    reached.push((next.node, from));
                    pending.push_back(next.node);
                }
            }
        }
        reached
    }

    /// Answers for each definition apart. Overloads count as one.
    pub(super) fn for_each_subject(
        &self,
        subjects: &[NodeId],
        budget: Budget,
        ask: impl Fn(&[NodeId]) -> Vec<Section>,
    ) -> Answer {
        let mut groups: Vec<Vec<NodeId>> = Vec::new();
        let mut others = Vec::new();
        for &node in subjects {
            let is_overload = |first: NodeId| {
                (self[first].file, &self[first].qualified_name)
                    == (self[node].file, &self[node].qualified_name)
            };
            match groups.iter().position(|group| is_overload(group[0])) {
                Some(group) => groups[group].push(node),
                None if groups.len() < MAX_SUBJECTS => groups.push(vec![node]),
                None => others.push(node),
            }
        }
        // Each definition's main list comes before any one's further lists.
        let mut asked: Vec<_> = groups.iter().map(|group| ask(group).into_iter()).collect();
        let mut sections: Vec<_> = asked.iter_mut().filter_map(Iterator::next).collect();
        sections.extend(asked.into_iter().flatten());
        sections.extend(self.candidates(&others, "more of that name", budget).unless_empty());
        Answer::new(sections).fit(budget)
    }

    fn candidates(&self, nodes: &[NodeId], what: &str, budget: Budget) -> Section {
        let shown = nodes.len().min(MAX_CANDIDATES);
        let which = if shown < nodes.len() { format!("; the {shown} most used") } else { String::new() };
        let title =
            format!("{} {what}{which}. Ask for one as Class.name, path::name or path:line:", nodes.len());
        Section::new("candidates", title).listing(&nodes[..shown], budget, |&node| self.summary_row(node))
    }

    /// Who calls `name`, for each of its definitions. Matches by name alone are listed apart.
    pub fn callers(&self, name: &str, budget: Budget) -> Answer {
        self.require(name, budget).map_or_else(|miss| miss, |subjects| self.callers_of(&subjects, budget))
    }

    pub(super) fn callers_of(&self, subjects: &[NodeId], budget: Budget) -> Answer {
        self.for_each_subject(subjects, budget, |group| {
            let (symbol, row) = (self.symbol(group[0]), |neighbour| self.site_row(neighbour));
            let callers = self.calls(self.incoming_to(group), false);
            let count = callers.len();
            let name = symbol.name.clone();
            let known: FxHashSet<_> = callers.iter().map(|caller| caller.node).collect();
            let main = self.caller_rows(Section::new("callers", "").about(symbol.clone()), callers, budget);
            let mut sections = vec![main.with_share(6).with_note(self.doubt(group[0]))];

            for (base, _) in self.closure(group, Relation::Overrides, |method| self.outgoing(method)) {
                let title =
                    format!("May reach {name} by calling {}, which it overrides:", self[base].qualified_name);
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
            sections.extend(Section::new("ambiguous", title).listing(guesses, budget, row).unless_empty());
            let users = self
                .incoming_to(group)
                .filter(|(user, edge)| edge.relation == Relation::References && !known.contains(user));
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
    fn caller_rows(&self, section: Section, callers: Vec<Neighbour<'_>>, budget: Budget) -> Section {
        let is_crowded = callers.len() * 6 > budget.rows();
        let is_shared = |a: &Neighbour<'_>, b: &Neighbour<'_>| {
            is_crowded
                && self[a.node].is_test
                && self[b.node].is_test
                && self[a.node].file == self[b.node].file
        };
        section.listing(callers.chunk_by(is_shared), budget, |sharing| {
            let edges = sharing.iter().flat_map(|caller| &caller.edges).copied().collect();
            let row = self.site_row(Neighbour { node: sharing[0].node, edges });
            if sharing.len() > 1 {
                row.detailed(format!("and {} more in this file", sharing.len() - 1))
            } else {
                row
            }
        })
    }

    pub(super) fn may_lack_callers(&self, id: NodeId) -> bool {
        self[id].kind.is_callable() && (self[id].unresolved_calls > 0 || self.engine == Engine::Graphify)
    }

    /// Why a list of callers may be incomplete.
    pub(super) fn doubt(&self, id: NodeId) -> String {
        let node = &self[id];
        match (self.engine, node.unresolved_calls as usize) {
            (Engine::Graphify, _) => {
                "Graphify does not count the calls it could not resolve, so there may be more.".into()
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
        self.require(name, budget).map_or_else(|miss| miss, |subjects| self.callees_of(&subjects, budget))
    }

    pub(super) fn callees_of(&self, subjects: &[NodeId], budget: Budget) -> Answer {
        self.for_each_subject(subjects, budget, |group| {
            // A class calls what its methods call, and a function what its closures do.
            let inside = self.closure(group, Relation::Contains, |owner| self.outgoing(owner));
            let all: Vec<_> =
                group.iter().copied().chain(inside.into_iter().map(|(member, _)| member)).collect();
            let list = |kind, title: String, are_guesses| {
                let mut callees = self.calls(self.outgoing_from(&all), are_guesses);
                callees.sort_by_key(|callee| callee.edges.iter().map(|edge| edge.line).min());
                Section::new(kind, title).listing(callees, budget, |callee| self.target_row(callee))
            };
            let symbol = self.symbol(group[0]);
            let guesses = list(
                "ambiguous",
                format!("{} may call, matched by name alone (AMBIGUOUS):", symbol.name),
                true,
            );
            let mut main = list("callees", String::new(), false).with_share(4);
            main.title = format!("{symbol} calls {} in this project:", counted(main.total, "symbol"));
            [main.about(symbol)].into_iter().chain(guesses.unless_empty()).collect()
        })
    }

    /// Every subtype or supertype of a type, or the same of a method by overriding, however far away.
    pub(super) fn lineage_of(&self, subjects: &[NodeId], direction: Direction, budget: Budget) -> Answer {
        self.for_each_subject(subjects, budget, |group| {
            let is_method = self[group[0]].kind.is_callable();
            let relation = if is_method { Relation::Overrides } else { Relation::Inherits };
            let (kind, noun, mut related) = match direction {
                Direction::Incoming => (
                    "subtypes",
                    if is_method { "override" } else { "subtype" },
                    self.closure(group, relation, |base| self.incoming(base)),
                ),
                Direction::Outgoing => (
                    "supertypes",
                    if is_method { "base method" } else { "supertype" },
                    self.closure(group, relation, |derived| self.outgoing(derived)),
                ),
            };
            related.sort_by_key(|&(node, _)| self[node].is_test);
            let symbol = self.symbol(group[0]);
            let section =
                Section::new(kind, format!("{} of {symbol}:", counted(related.len(), noun))).about(symbol);
            // Only the signature shows a supertype from outside the project.
            let section = section.with_note(if direction == Direction::Outgoing {
                &self[group[0]].signature
            } else {
                ""
            });
            vec![section.listing(related, budget, |(node, nearer)| match group.contains(&nearer) {
                true => self.row(node),
                false => self.row(node).detailed(format!("via {}", self[nearer].qualified_name)),
            })]
        })
    }

    /// Every edge of `name` whose relation contains `filter`.
    pub fn neighbours(&self, name: &str, filter: &str, budget: Budget) -> Answer {
        self.require(name, budget)
            .map_or_else(|miss| miss, |subjects| self.neighbours_of(&subjects, filter, budget))
    }

    pub(super) fn neighbours_of(&self, subjects: &[NodeId], filter: &str, budget: Budget) -> Answer {
        let filter = filter.trim().to_lowercase();
        // Models write `callers` or `extends` for the relations that they mean.
        let meant = [
            ("call", "call"),
            ("import", "import"),
            ("extend", "inherit"),
            ("subclass", "inherit"),
            ("use", "reference"),
        ];
        let is_known = self.wordings.iter().any(|(relation, _)| relation.contains(&filter));
        let filter = meant
            .iter()
            .find(|(stem, _)| !is_known && filter.starts_with(stem))
            .map_or(&*filter, |(_, relation)| relation);
        self.for_each_subject(subjects, budget, |group| {
            let symbol = self.symbol(group[0]);
            let lists = self.edge_lists(group, filter, usize::MAX, budget);
            let total: usize = lists.iter().map(|list| list.total).sum();
            let mut main =
                Section::new("node", format!("{symbol} has {}:", counted(total, "neighbour"))).about(symbol);
            if total == 0 && !filter.is_empty() {
                let edges = self.incoming_to(group).chain(self.outgoing_from(group));
                let relations: Vec<_> =
                    edges.map(|(_, edge)| self.words(edge).0).collect::<BTreeSet<_>>().into_iter().collect();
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
    fn edge_lists(&self, group: &[NodeId], filter: &str, limit: usize, budget: Budget) -> Vec<Section> {
        let mut lists: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let edges = self
            .incoming_to(group)
            .map(|edge| (true, edge))
            .chain(self.outgoing_from(group).map(|edge| (false, edge)));
        for (is_incoming, (node, edge)) in edges.filter(|(_, (_, edge))| self.words(edge).0.contains(filter))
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
            lists.entry((is_guess, edge.relation, !is_incoming, word)).or_default().push((node, edge));
        }
        let name = &self[group[0]].qualified_name;
        let list =
            |((is_guess, relation, is_outgoing, word), edges): ((bool, Relation, bool, &str), Vec<_>)| {
                let neighbours = self.gather(edges.into_iter());
                let (count, guess) =
                    (neighbours.len(), if is_guess { ", by name alone (AMBIGUOUS)" } else { "" });
                let (kind, arrow) = if is_outgoing {
                    ("outgoing", format!("--{word}-->"))
                } else {
                    ("incoming", format!("<--{word}--"))
                };
                let which = if count > limit { format!(", of which {limit}") } else { String::new() };
                let row = |neighbour| match is_outgoing || relation == Relation::Contains {
                    true => self.target_row(neighbour),
                    false => self.site_row(neighbour),
                };
                let section = Section::new(kind, format!("{name} {arrow} {count}{guess}{which}:"));
                section.listing(neighbours.into_iter().take(limit), budget, row).unless_empty()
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
        let last =
            if node.lines.last > node.lines.name { format!("-{}", node.lines.last) } else { String::new() };
        let community = node.community.map(|number| match self.community_name(number) {
            Some(name) => format!(", community {number} ({name})"),
            None => format!(", community {number}"),
        });
        let card =
            Section::new("node", format!("{} ({}, {}{last})", symbol.name, symbol.kind, symbol.place()))
                .about(symbol)
                .with_note(&*node.signature)
                .with_note(&*node.doc)
                .with_note(format!("id {}{}", node.id, community.unwrap_or_default()))
                .with_note(if self.may_lack_callers(id) { self.doubt(id) } else { String::new() });
        [card].into_iter().chain(self.edge_lists(subjects, "", GLIMPSE, budget)).collect()
    }
}
