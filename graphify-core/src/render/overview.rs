//! The words for the project as a whole: its first page, hubs, communities, import cycles and unused code.

use std::cmp::Reverse;

use super::answer::{Answer, Section};
use super::budget::Budget;
use super::row::{Row, counted, path_of, printable, shortened};
use crate::graph::{Graph, Kind, NodeId};
use crate::query::{Codebase, EntryKind, EntryPoint, ImportCycle, Overview, Part};

/// Bytes of budget for each part that is described. The others are only named.
const BYTES_PER_PART: usize = 200;
const USES_SHOWN: usize = 3;
const ENTRIES_OF_A_KIND: usize = 3;
const TEST_FOLDERS_SHOWN: usize = 4;

pub fn overview(codebase: Codebase<'_>, budget: Budget) -> Answer {
    let graph = codebase.graph;
    let overview = codebase.overview();
    let files: usize = overview.parts.iter().map(|part| part.files).sum();
    let lines: usize = overview.parts.iter().map(|part| part.lines).sum();
    let described = overview
        .parts
        .len()
        .min(budget.bytes() / BYTES_PER_PART + 1);
    let mut parts: Vec<_> = overview.parts[..described].iter().collect();
    // A repository may hold a server and a front end, whose layers have nothing to do with each other.
    let top_folder = |part: &Part| {
        part.path
            .split_once('/')
            .map(|(folder, _)| folder.to_owned())
    };
    parts.sort_by_cached_key(|part| {
        let largest_beside = overview
            .parts
            .iter()
            .position(|other| top_folder(other) == top_folder(part));
        (largest_beside, Reverse(part.layer))
    });
    let shared = shared_folder(&overview.parts);
    let place = if shared.is_empty() {
        String::new()
    } else {
        format!(" under {shared}")
    };
    let title = format!(
        "Product code: {}, {} lines{place}. A part of a higher layer (L) builds on lower ones:",
        counted(files, "file"),
        rounded(lines)
    );
    let row = |part: &Part| part_row(graph, &overview, part, shared);
    let mut layers = Section::new("parts", title)
        .listing(parts, budget, row)
        .with_share(described);
    let smaller: Vec<_> = overview.parts[described..]
        .iter()
        .map(|part| part_name(part, shared))
        .collect();
    if !smaller.is_empty() {
        layers = layers.with_note(format!(
            "Smaller: {}",
            shortened(&smaller.join(" "), budget.bytes() / 12)
        ));
    }
    let sections = [
        layers,
        tests(&overview),
        entry_points(graph, &overview.entry_points, budget),
    ];
    Answer::new(sections, budget)
}

/// The folder that holds every part.
fn shared_folder(parts: &[Part]) -> &str {
    let first = parts.first().map_or("", |part| &part.path);
    let mut folders = first.rmatch_indices('/').map(|(slash, _)| &first[..=slash]);
    let shared = folders.find(|folder| parts.iter().all(|part| part.path.starts_with(folder)));
    shared.unwrap_or_default()
}

fn part_name(part: &Part, shared: &str) -> String {
    match &part.path[shared.len()..] {
        "" => "./".into(),
        rest => printable(rest),
    }
}

fn rounded(lines: usize) -> String {
    if lines < 2000 {
        lines.to_string()
    } else {
        format!("{}k", (lines + 500) / 1000)
    }
}

fn part_row(graph: &Graph, overview: &Overview, part: &Part, shared: &str) -> Row {
    let names: Vec<_> = part
        .key_definitions
        .iter()
        .map(|&node| graph[node].name())
        .collect();
    let used = part
        .uses
        .iter()
        .take(USES_SHOWN)
        .map(|&used| &overview.parts[used]);
    // Below the folder that the two share, a part's name is short and still plain.
    let parent = &part.path[..part
        .path
        .trim_end_matches('/')
        .rfind('/')
        .map_or(0, |slash| slash + 1)];
    let short_name = |other: &Part| match other.path.strip_prefix(parent) {
        Some(rest) if !rest.is_empty() && parent.len() >= shared.len() => printable(rest),
        _ => part_name(other, shared),
    };
    let used: Vec<_> = used.map(short_name).collect();
    let mut sentences = vec![
        shortened(part.purpose.trim_end_matches('.'), 70),
        names.join(", "),
    ];
    if !used.is_empty() {
        sentences.push(format!("Uses {}", used.join(", ")));
    }
    sentences.retain(|sentence| !sentence.is_empty());
    let detail = sentences.join(". ");
    let mut row = Row::at(graph, None, &part.path, 0).related(format!("layer {}", part.layer));
    row.text = Some(format!(
        "L{} {} ({} lines): {detail}",
        part.layer,
        part_name(part, shared),
        rounded(part.lines)
    ));
    row.detailed(format!(
        "{}, {} lines: {detail}",
        counted(part.files, "file"),
        part.lines
    ))
}

fn entry_points(graph: &Graph, entries: &[EntryPoint], budget: Budget) -> Section {
    let word = |kind: &EntryKind| match kind {
        EntryKind::Script(_) => "program",
        EntryKind::Main => "start",
        EntryKind::Library => "library root",
        EntryKind::Command => "command",
        EntryKind::Route => "route",
    };
    let per_kind = ENTRIES_OF_A_KIND.max(budget.bytes() / 2000);
    let mut shown = Vec::new();
    let mut more = Vec::new();
    for of_kind in entries.chunk_by(|a, b| word(&a.kind) == word(&b.kind)) {
        shown.extend(of_kind.iter().take(per_kind));
        if of_kind.len() > per_kind {
            more.push(counted(of_kind.len(), word(&of_kind[0].kind)));
        }
    }
    let title = match (&shown[..], &more[..]) {
        ([], _) => "No manifest, main, command or route shows an entry point.".into(),
        (_, []) => "Entry points:".into(),
        _ => format!("Entry points ({} in all):", more.join(", ")),
    };
    let row = |entry: &EntryPoint| {
        let row = Row::of(graph, entry.node).related(word(&entry.kind));
        match &entry.kind {
            EntryKind::Script(name) => row.detailed(format!("run as {name}")),
            _ => row,
        }
    };
    Section::new("entry_points", title).listing(shown, budget, row)
}

fn tests(overview: &Overview) -> Section {
    let folders = overview.test_folders.iter().take(TEST_FOLDERS_SHOWN);
    let mut shown: Vec<_> = folders
        .map(|(folder, count)| format!("{} {}", printable(folder), counted(*count, "file")))
        .collect();
    if overview.test_folders.len() > shown.len() {
        shown.push(counted(
            overview.test_folders.len() - shown.len(),
            "more folder",
        ));
    }
    let title = if shown.is_empty() {
        "No test files.".into()
    } else {
        format!("Tests: {}.", shown.join(", "))
    };
    Section::new("test_folders", title)
}

pub fn cycles(codebase: Codebase<'_>, budget: Budget) -> Answer {
    let graph = codebase.graph;
    let cycles = codebase.import_cycles();
    let title = match cycles.len() {
        0 => "No product files import each other in a cycle, by the imports that were resolved."
            .into(),
        count => format!(
            "{} of files that import each other, each with its shortest ring:",
            counted(count, "group")
        ),
    };
    let row = |cycle: &ImportCycle| {
        let sites: Vec<_> = cycle
            .ring
            .iter()
            .map(|&(file, line)| format!("{}:{line}", path_of(graph, Some(file))))
            .collect();
        let (first, line) = cycle.ring[0];
        let path = graph.path(Some(first));
        let detail = format!(
            "{}: {} -> {}",
            counted(cycle.files.len(), "file"),
            sites.join(" -> "),
            printable(path)
        );
        let mut row = Row::at(graph, None, path, line).detailed(&detail);
        row.text = Some(detail);
        row
    };
    let section = Section::new("cycles", title).listing(&cycles, budget, row);
    Answer::new(
        [section.with_note("Imports inside functions, and of types alone, are not counted.")],
        budget,
    )
}

pub fn unused(codebase: Codebase<'_>, budget: Budget) -> Answer {
    let graph = codebase.graph;
    let refusal = |why: String| {
        Answer::failure(
            Section::new(
                "refused",
                format!("Nothing can be shown to be unused: {why}."),
            ),
            budget,
        )
    };
    if codebase.text.is_none() {
        return refusal("the project's text is not at hand".into());
    }
    if graph.engine() == crate::graph::Engine::Graphify {
        return refusal("Graphify does not count the calls that it could not resolve".into());
    }
    let unused = match codebase.unused() {
        Ok(unused) => unused,
        Err(error) => return refusal(error.explain()),
    };
    let title = format!(
        "{} with no edge, no mention and no framework's claim, the longest first:",
        counted(unused.len(), "definition")
    );
    let row = |&id: &NodeId| {
        let node = &graph[id];
        let lines = node.lines.last.saturating_sub(node.lines.first) as usize + 1;
        Row::of(graph, id)
            .related(node.kind.to_string())
            .detailed(counted(lines, "line"))
    };
    let section = Section::new("unused", title).listing(&unused, budget, row);
    let note = "Other projects may use a public one, and code may build a name at run time.";
    Answer::new([section.with_note(note)], budget)
}

pub fn hubs(graph: &Graph, count: usize, below_percentile: Option<f64>, budget: Budget) -> Answer {
    let hubs = graph.hubs();
    let share_above =
        below_percentile.map_or(0.0, |percentile| 1.0 - percentile.clamp(0.0, 100.0) / 100.0);
    let above = (hubs.len() as f64 * share_above) as usize;
    let ceiling = hubs.get(above).map_or(0, |&(_, degree)| degree);
    let kept = hubs
        .into_iter()
        .filter(|&(_, degree)| degree <= ceiling)
        .take(count);
    let row = |(node, degree): (NodeId, u32)| {
        Row::of(graph, node)
            .related(graph[node].kind.to_string())
            .detailed(counted(degree as usize, "edge"))
    };
    Answer::new(
        [Section::new("hubs", "Most connected, tests aside:").listing(kept, budget, row)],
        budget,
    )
}

pub fn community(graph: &Graph, number: u32, budget: Budget) -> Answer {
    let members = graph
        .nodes()
        .filter(|(_, node)| node.community == Some(number) && node.kind != Kind::Rationale);
    let mut members: Vec<_> = members.map(|(id, _)| id).collect();
    if members.is_empty() {
        let title = match graph.nodes().filter_map(|(_, node)| node.community).max() {
            Some(last) => {
                format!("There is no community {number}. Their numbers go from 0 to {last}.")
            }
            None => "This graph has no communities.".into(),
        };
        return Answer::failure(Section::new("community", title), budget);
    }
    members.sort_by_cached_key(|&node| (graph[node].is_test, Reverse(graph.use_count(node))));
    let name = graph
        .community_name(number)
        .map(|name| format!(" ({name})"))
        .unwrap_or_default();
    let title = format!(
        "Community {number}{name} has {}:",
        counted(members.len(), "member")
    );
    let section =
        Section::new("community", title).listing(&members, budget, |&node| Row::of(graph, node));
    Answer::new([section], budget)
}
