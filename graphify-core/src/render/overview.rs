//! The words for the project as a whole: its first page, hubs, communities, import cycles and unused code.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::answer::{Answer, Section};
use super::budget::Budget;
use super::row::{Row, counted, path_of, printable, shortened};
use crate::graph::{Graph, Kind, NodeId};
use crate::query::entry_points::folder_of;
use crate::query::names::ends_in;
use crate::query::parts::family;
use crate::query::{Codebase, EntryKind, EntryPoint, ImportCycle, Overview, Part};

/// No part's row is shorter than this.
const LEAST_ROW: usize = 30;
const USES_SHOWN: usize = 3;
const ENTRIES_OF_A_KIND: usize = 3;
const TEST_FOLDERS_SHOWN: usize = 4;
/// A longer folder is written once, above the parts in it.
const LONG_FOLDER: usize = 14;

/// Describes as many of the largest parts as fit, and names the others.
pub fn overview(codebase: Codebase<'_>, budget: Budget) -> Answer {
    let graph = codebase.graph;
    let overview = codebase.overview();
    let page = |described: usize| {
        let purpose = shortened(&overview.purpose, 160.min(budget.bytes() / 12));
        let purpose =
            (!purpose.is_empty()).then(|| Section::new("purpose", format!("About: {purpose}")));
        let sections = [
            parts(graph, &overview, described, budget),
            tests(&overview),
            entry_points(graph, &overview.entry_points, budget),
        ];
        Answer::new(purpose.into_iter().chain(sections), budget)
    };
    let most = overview.parts.len().min(budget.bytes() / LEAST_ROW);
    let mut pages = (3..=most).rev().map(page);
    pages
        .find(|page| !page.truncated)
        .unwrap_or_else(|| page(most.min(3)))
}

fn parts(graph: &Graph, overview: &Overview, described: usize, budget: Budget) -> Section {
    let (main, smaller) = overview.parts.split_at(described);
    let shared = shared_folder(&overview.parts);
    let heading = |part: &Part| {
        let folder = parent(&part.path);
        let is_repeated = main
            .iter()
            .filter(|other| parent(&other.path) == folder)
            .count()
            > 1;
        let is_long = folder.len() > shared.len() + LONG_FOLDER;
        if is_repeated && is_long {
            folder.len()
        } else {
            shared.len()
        }
    };
    // A repository may hold a server and a front end, whose layers have nothing to do with each other.
    let mut ordered: Vec<_> = main.iter().collect();
    ordered.sort_by_cached_key(|part| {
        let program = main
            .iter()
            .position(|other| family(other.language) == family(part.language));
        (
            program,
            part.path[..heading(part)].to_owned(),
            Reverse(part.layer),
        )
    });
    let mut above = shared;
    let mut rows = Vec::new();
    for part in ordered {
        let (folder, name) = part.path.split_at(heading(part));
        let mut row = part_row(graph, overview, part, name);
        if folder != shared {
            row.text = row.text.map(|text| match folder == above {
                true => format!("  {text}"),
                false => format!("In {}\n    {text}", printable(&folder[shared.len()..])),
            });
        }
        above = folder;
        rows.push(row);
    }
    let names: Vec<_> = smaller
        .iter()
        .map(|part| short_name(overview, part))
        .collect();
    let section = Section::new("parts", title(overview, shared)).listing(rows, budget, |row| row);
    let section = section.with_share(described);
    if names.is_empty() {
        return section;
    }
    section.with_note(format!(
        "Smaller: {}",
        shortened(&names.join(" "), budget.bytes() / 14)
    ))
}

fn title(overview: &Overview, shared: &str) -> String {
    let files = overview.parts.iter().map(|part| part.files).sum();
    let lines = overview.parts.iter().map(|part| part.lines).sum();
    let mut title = format!(
        "Product code: {}, {} lines",
        counted(files, "file"),
        rounded(lines)
    );
    match main_language(overview) {
        Some((language, true)) => title += &format!(" of {language}"),
        Some((language, false)) => title += &format!(" of mostly {language}"),
        None => {}
    }
    if !shared.is_empty() {
        title += &format!(" under {}", printable(shared));
    }
    if overview.generated_lines * 20 > lines {
        title += &format!(", besides {} generated", rounded(overview.generated_lines));
    }
    title + ". A part of a higher layer (L) builds on lower ones:"
}

/// The language of the most lines, and whether nearly all are in it.
fn main_language(overview: &Overview) -> Option<(&str, bool)> {
    let mut lines = BTreeMap::<&str, usize>::new();
    for part in &overview.parts {
        *lines.entry(part.language).or_default() += part.lines;
    }
    let all: usize = lines.values().sum();
    let (language, most) = lines.into_iter().max_by_key(|&(_, lines)| lines)?;
    Some((language, (all - most) * 20 <= all))
}

/// The folder that holds every part.
fn shared_folder(parts: &[Part]) -> &str {
    let first = parts.first().map_or("", |part| &part.path);
    let mut folders = first.rmatch_indices('/').map(|(slash, _)| &first[..=slash]);
    let shared = folders.find(|folder| parts.iter().all(|part| part.path.starts_with(folder)));
    shared.unwrap_or_default()
}

fn parent(path: &str) -> &str {
    folder_of(path.trim_end_matches('/'))
}

/// The shortest end of a part's path that no other part has.
fn short_name(overview: &Overview, part: &Part) -> String {
    let path = &*part.path;
    let starts = path
        .trim_end_matches('/')
        .rmatch_indices('/')
        .map(|(slash, _)| slash);
    let is_unique = |&slash: &usize| {
        let mut others = overview.parts.iter().filter(|other| other.path != path);
        others.all(|other| !ends_in(&other.path, &path[slash + 1..]))
    };
    let start = starts
        .into_iter()
        .find(is_unique)
        .map_or(0, |slash| slash + 1);
    named(&path[start..])
}

fn named(path: &str) -> String {
    if path.is_empty() {
        "./".into()
    } else {
        printable(path)
    }
}

fn rounded(lines: usize) -> String {
    if lines < 2000 {
        lines.to_string()
    } else {
        format!("{}k", (lines + 500) / 1000)
    }
}

fn part_row(graph: &Graph, overview: &Overview, part: &Part, name: &str) -> Row {
    let definitions = part
        .key_definitions
        .iter()
        .map(|&node| printable(graph[node].name()));
    let used = part.uses.iter().take(USES_SHOWN);
    let used = used.map(|&used| short_name(overview, &overview.parts[used]));
    let list = |label: &str, items: Vec<String>| match items.is_empty() {
        true => String::new(),
        false => format!("{label}{}", items.join(", ")),
    };
    // Where nothing says what a part is for, the names of its folders do.
    let topic = match part.purpose.trim_end_matches('.') {
        "" if part.folders.len() > 2 => list(
            "Has ",
            part.folders.iter().map(|name| printable(name)).collect(),
        ),
        purpose => shortened(purpose, 70),
    };
    let mut sentences = vec![
        topic,
        list("", definitions.collect()),
        list("Uses ", used.collect()),
    ];
    sentences.retain(|sentence| !sentence.is_empty());
    let mut detail = sentences.join(". ").replace("….", "…");
    if !detail.is_empty() {
        detail.insert_str(0, ": ");
    }
    let unit = match main_language(overview) {
        Some((main, _)) if main == part.language => "lines".into(),
        _ => format!("lines of {}", part.language),
    };
    let mut row = Row::at(graph, None, &part.path, 0).related(format!("layer {}", part.layer));
    row.text = Some(format!(
        "L{} {} ({} {unit}){detail}",
        part.layer,
        named(name),
        rounded(part.lines)
    ));
    row.detailed(format!(
        "{}, {} lines{detail}",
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
    let mut rows = Vec::new();
    let mut more = Vec::new();
    for of_kind in entries.chunk_by(|a, b| word(&a.kind) == word(&b.kind)) {
        let kind = &of_kind[0].kind;
        let is_listing = matches!(kind, EntryKind::Command | EntryKind::Route);
        let limit = (ENTRIES_OF_A_KIND - usize::from(is_listing)).max(budget.bytes() / 2000);
        let mut groups: Vec<_> = of_kind.iter().map(|entry| (entry, 1)).collect();
        if of_kind.len() > limit {
            more.push(counted(of_kind.len(), word(kind)));
            if is_listing {
                groups = largest_groups(graph, of_kind);
            }
        }
        for (entry, count) in groups.into_iter().take(limit) {
            let place = if *kind == EntryKind::Route {
                "file"
            } else {
                "folder"
            };
            let detail = match &entry.kind {
                EntryKind::Script(name) => format!("run as {name}"),
                _ if count > 1 => format!("and {} more in this {place}", count - 1),
                _ => String::new(),
            };
            rows.push(
                Row::of(graph, entry.node)
                    .related(word(kind))
                    .detailed(detail),
            );
        }
    }
    let title = match (&rows[..], &more[..]) {
        ([], _) => "No manifest, main, command or route shows an entry point.".into(),
        (_, []) => "Entry points:".into(),
        _ => format!("Entry points ({} in all):", more.join(", ")),
    };
    Section::new("entry_points", title).listing(rows, budget, |row| row)
}

/// The first route of each file or the first command of each folder, with how many are there, the most first.
fn largest_groups<'e>(graph: &Graph, entries: &'e [EntryPoint]) -> Vec<(&'e EntryPoint, usize)> {
    let mut groups = BTreeMap::new();
    for entry in entries {
        let path = graph.path(graph[entry.node].file);
        let place = if entry.kind == EntryKind::Route {
            path
        } else {
            folder_of(path)
        };
        groups.entry(place).or_insert((entry, 0)).1 += 1;
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|&(_, count)| Reverse(count));
    groups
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
    if unused.is_empty() {
        let title = "No definition is unused: each has an edge, a mention or a framework's claim.";
        return Answer::new([Section::new("unused", title)], budget);
    }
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
