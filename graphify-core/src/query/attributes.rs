//! Who reads or writes an attribute that its class does not declare, as a model of Active Record or Eloquent gets one
//! for each column. There is no node for it, so the answer comes from the text.

use super::codebase::Codebase;
use super::mentions::{Mention, mentions};
use super::names::resolve;
use crate::graph::NodeId;
use crate::text::TextKind;

/// The lines of code that have an attribute's name.
pub struct Attribute {
    pub class: NodeId,
    pub name: String,
    pub asks_for_writes: bool,
    pub writes: Vec<Mention>,
    pub others: Vec<Mention>,
}

/// "who writes Page.revision_count", "where is Story#is_moderated set".
pub fn asked(codebase: Codebase<'_>, words: &[&str]) -> Option<Attribute> {
    let graph = codebase.graph;
    let (verb, subject) = match *words {
        [_, verb, subject] | [_, verb, "to", subject] | [_, "is", subject, verb] => (verb, subject),
        _ => return None,
    };
    let asks_for_writes = match verb {
        "writes" | "written" | "sets" | "set" | "assigns" | "assigned" | "updates" | "updated" => {
            true
        }
        "reads" | "read" | "uses" | "used" => false,
        _ => return None,
    };
    let (class, name) = subject.rsplit_once(['.', '#'])?;
    let mut classes = resolve(graph, class).into_iter();
    let class = classes.find(|&node| graph[node].kind.is_type() && graph[node].name() == class)?;
    if !resolve(graph, subject).is_empty() {
        return None;
    }
    let mut all = mentions(codebase, &[], &[name]).ok()?.all;
    all.retain(|mention| mention.kind != TextKind::Prose);
    all.sort_by_key(|mention| mention.file != graph.path(graph[class].file));
    let (writes, others): (Vec<_>, Vec<_>) = all.into_iter().partition(is_write);
    (writes.len() + others.len() > 0).then(|| Attribute {
        class,
        name: name.into(),
        asks_for_writes,
        writes,
        others,
    })
}

/// Whether a line assigns to the name, or gives it a value in a call that stores its arguments.
fn is_write(mention: &Mention) -> bool {
    const OPERATORS: [&str; 8] = ["=", "+=", "-=", "||=", "??=", ".=", "++", "--"];
    const STORING: [&str; 6] = [
        "update",
        "create",
        "fill",
        "increment",
        "decrement",
        "toggle",
    ];

    let mut uses = mention.text.match_indices(&mention.name);
    uses.any(|(start, name)| {
        let (before, after) = (&mention.text[..start], &mention.text[start + name.len()..]);
        let after = after.trim_start();
        let is_assigned = OPERATORS.iter().any(|operator| after.starts_with(operator))
            && !after.starts_with("==")
            && before.ends_with(['.', '>']);
        let call = before.rsplit_once('(').map_or("", |(call, _)| call);
        let method = call.rsplit(['.', '>', ':', ' ']).next().unwrap_or_default();
        is_assigned || STORING.iter().any(|verb| method.starts_with(verb))
    })
}
