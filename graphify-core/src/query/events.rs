//! Who publishes an event, and who listens to it.
//!
//! An event is no node: an edge leads from each publisher to each listener. So the edges are found by where the text
//! names the event, be that by its class, by a constant or in a string.

use super::codebase::{Codebase, grep, occurrences};
use super::edges::{edges_of, with_members};
use super::names::resolve;
use crate::graph::{Direction, Edge, EdgeLabel, NodeId};

const CUES: &str = "handles handle listens listen listeners subscribes subscribers publishes published emits emitted fires fired \
                    triggers triggered dispatches dispatched enqueues enqueued schedules scheduled";
const PUBLISHING: [EdgeLabel; 3] = [EdgeLabel::EVENT, EdgeLabel::MESSAGE, EdgeLabel::JOB];
const FRAMING: &str =
    "who what which where when to for of the on event events signal job task are is gets";

/// What is known of one event, or of one job, whose worker stands for a listener.
pub struct Event {
    pub name: String,
    pub is_job: bool,
    pub listeners: Vec<NodeId>,
    /// Each with one of its edges to a listener.
    pub publishers: Vec<(NodeId, Edge)>,
}

/// The event of "who listens to OrderPaid", if it has a listener.
pub fn asked(codebase: Codebase<'_>, words: &[&str]) -> Option<Event> {
    let is_cue = |word: &&str| CUES.split(' ').any(|cue| cue.eq_ignore_ascii_case(word));
    let is_framing = |word: &&str| {
        FRAMING
            .split(' ')
            .any(|usual| usual.eq_ignore_ascii_case(word))
    };
    let mut others = words
        .iter()
        .filter(|word| !is_cue(word) && !is_framing(word));
    let name = *others.next()?;
    if others.next().is_some() || !words.iter().any(is_cue) {
        return None;
    }
    let graph = codebase.graph;
    let mut listeners = Vec::new();
    let mut publishers = Vec::new();
    for (publisher, listener, edge) in edges_at_mentions(codebase, name, &PUBLISHING)? {
        listeners.push(listener);
        publishers.push((publisher, edge));
    }
    // A listener of a class is known even if only a framework publishes it.
    let declared = edges_of(graph, &resolve(graph, name), Direction::Incoming).into_iter();
    let declared = declared.filter(|(_, edge)| edge.label == EdgeLabel::LISTENS_TO);
    for (listener, _) in declared {
        listeners.push(listener);
        // Whatever triggers a listener of this event alone publishes it, if only through a variable.
        let events = graph.outgoing(listener);
        if events
            .filter(|(_, edge)| edge.label == EdgeLabel::LISTENS_TO)
            .count()
            == 1
        {
            let triggers = edges_of(graph, &[listener], Direction::Incoming).into_iter();
            publishers.extend(triggers.filter(|(_, edge)| edge.label == EdgeLabel::EVENT));
        }
    }
    // A job's name may stand some lines before the call that enqueues it.
    let workers = with_members(graph, &resolve(graph, name));
    for worker in workers {
        let enqueued = graph.incoming(worker);
        for (publisher, edge) in enqueued.filter(|(_, edge)| edge.label == EdgeLabel::JOB) {
            listeners.push(worker);
            publishers.push((publisher, *edge));
        }
    }
    publishers.sort_by_key(|&(publisher, edge)| (publisher, edge.line));
    publishers.dedup_by_key(|&mut (publisher, edge)| (publisher, edge.line));
    listeners.sort_unstable();
    listeners.dedup();
    (!listeners.is_empty()).then(|| Event {
        name: name.into(),
        is_job: publishers
            .iter()
            .any(|(_, edge)| edge.label == EdgeLabel::JOB),
        listeners,
        publishers,
    })
}

/// The edges with these labels whose calls have `name`, each after its two ends.
pub fn edges_at_mentions(
    codebase: Codebase<'_>,
    name: &str,
    labels: &[EdgeLabel],
) -> Option<Vec<(NodeId, NodeId, Edge)>> {
    let graph = codebase.graph;
    let found = grep(codebase, &[name], |path, text, _| {
        let lines: Vec<_> = text.lines().collect();
        let mut sites = Vec::new();
        for found in occurrences(text, name) {
            // The arguments may start on the line after their call.
            let before = (found.number as usize)
                .checked_sub(2)
                .and_then(|index| lines.get(index));
            let is_continued = before.is_some_and(|line| line.trim_end().ends_with('('));
            sites.extend([found.number, found.number - u32::from(is_continued)]);
        }
        sites.sort_unstable();
        let mut edges = Vec::new();
        for node in graph
            .file_id(path)
            .into_iter()
            .flat_map(|file| graph.nodes_in(file))
        {
            for (listener, edge) in graph.outgoing(node) {
                if labels.contains(&edge.label)
                    && edge.file == graph[node].file
                    && sites.binary_search(&edge.line).is_ok()
                {
                    edges.push((node, listener, *edge));
                }
            }
        }
        edges
    });
    Some(found.ok()?.results)
}
