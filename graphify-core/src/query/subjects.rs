//! Answers for a name that has several definitions.

use super::answer::{Answer, Budget, Section};
use crate::graph::{Graph, NodeId};

/// How many definitions of one name are answered for; the rest are only listed.
const MAX_SUBJECTS: usize = 3;
const MAX_CANDIDATES: usize = 8;

impl Graph {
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
        sections.extend(
            self.candidates(&others, "more of that name", budget)
                .unless_empty(),
        );
        Answer::new(sections).fit(budget)
    }

    pub(super) fn candidates(&self, nodes: &[NodeId], what: &str, budget: Budget) -> Section {
        let shown = nodes.len().min(MAX_CANDIDATES);
        let which = if shown < nodes.len() {
            format!("; the {shown} most used")
        } else {
            String::new()
        };
        let title = format!(
            "{} {what}{which}. Ask for one as Class.name, path::name or path:line:",
            nodes.len()
        );
        Section::new("candidates", title)
            .listing(&nodes[..shown], budget, |&node| self.summary_row(node))
    }
}
