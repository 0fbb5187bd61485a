//! The sheets of the project as a whole and of its folders and communities.

use std::cmp::Reverse;
use std::ops::Range;

use graphify_core::{EntryKind, EntryPoint, FileId, Graph, Kind, NodeId, Part, Relation};
use rustc_hash::FxHashMap;

use super::place::Listing;
use super::sheet::{Detail, ItemId, ItemKind, List, Note, Row, Sheet};
use super::writer::Writer;

/// Nearly every group uses every other, so each keeps only its strongest ties.
const TIES_PER_GROUP: usize = 3;

pub fn listing(writer: &mut Writer<'_>, listing: Listing) -> Sheet {
    match listing {
        Listing::Overview => overview(writer),
        Listing::Routes => routes(writer),
        Listing::Tables => tables(writer),
        Listing::Communities => communities(writer),
        Listing::Problems => problems(writer),
    }
}

fn overview(writer: &mut Writer<'_>) -> Sheet {
    let mut sheet = Sheet::of(writer.page("overview"));
    if writer.atlas.file_count() == 0 {
        sheet.notes.push(Note::Empty);
    }
    sheet.notes.extend(unread(writer));
    let overview = writer.atlas.overview(writer.unquoted());

    let parts = &overview.parts;
    let items: Vec<_> = parts.iter().map(|part| part_item(writer, part)).collect();
    let mut order: Vec<_> = (0..parts.len()).collect();
    order.sort_by_key(|&position| Reverse(parts[position].layer));
    sheet.add(writer.list("parts", order, |writer, position| {
        part_row(writer, &parts[position], items[position], &items)
    }));
    for (part, &item) in parts.iter().zip(&items) {
        // An arrow that two others add up to would only crowd the picture.
        let is_implied = |used: &usize| {
            foundations(parts, part)
                .any(|between| foundations(parts, &parts[between]).any(|far| far == *used))
        };
        let direct = foundations(parts, part).filter(|used| !is_implied(used));
        sheet.ties.extend(direct.map(|used| [item, items[used]]));
    }

    let entries = overview.entry_points.iter();
    let entries = entries.filter(|entry| entry.kind != EntryKind::Route);
    let test_row = |writer: &mut Writer<'_>, (name, files): &(String, usize)| {
        let item = if name.ends_with('/') {
            writer.catalog.other(ItemKind::Folder, name, name, true)
        } else {
            writer.catalog.other(ItemKind::Label, name, "", true)
        };
        Row::of(item).with([Detail::Files(*files)])
    };
    if writer.atlas.file_count() > 0 {
        let entries = writer.list("entryPoints", entries, entry_row);
        let tests = writer.list("testFolders", &overview.test_folders, test_row);
        sheet.lists.extend([entries, tests]);
    }
    sheet.add(ways_on(writer));
    sheet
}

/// The parts of lower layers that a part uses most.
fn foundations<'p>(parts: &'p [Part], part: &'p Part) -> impl Iterator<Item = usize> + 'p {
    let used = part.uses.iter().copied();
    used.filter(|&used| parts[used].layer < part.layer)
        .take(TIES_PER_GROUP)
}

fn unread(writer: &Writer<'_>) -> Option<Note> {
    let languages = writer.unquoted().unread_source().ok()?;
    (!languages.is_empty()).then_some(Note::Unread(languages))
}

fn part_item(writer: &mut Writer<'_>, part: &Part) -> ItemId {
    match &*part.path {
        "" => writer.catalog.other(ItemKind::Folder, "./", "", false),
        path if path.ends_with('/') => writer.catalog.other(ItemKind::Folder, path, path, false),
        path => writer.file(path),
    }
}

fn part_row(writer: &mut Writer<'_>, part: &Part, item: ItemId, items: &[ItemId]) -> Row {
    let keys = part.key_definitions.iter().map(|&node| writer.node(node));
    let used = part.uses.iter().take(TIES_PER_GROUP);
    let row = Row::of(item).with([
        Detail::Layer(part.layer),
        Detail::Files(part.files),
        Detail::Lines(part.lines),
        Detail::Keys(keys.collect()),
        Detail::Uses(used.map(|&other| items[other]).collect()),
    ]);
    row.with(writer.text().map(|_| Detail::Remark(part.purpose.clone())))
}

fn entry_row(writer: &mut Writer<'_>, entry: &EntryPoint) -> Row {
    let how = match &entry.kind {
        EntryKind::Script(name) => format!("program {name}"),
        EntryKind::Library => "library root".into(),
        EntryKind::Command => "command".into(),
        _ => "start".into(),
    };
    Row::of(writer.node(entry.node)).with([Detail::How(how)])
}

/// Links to the other lists of the whole project, each with its length.
fn ways_on(writer: &mut Writer<'_>) -> List {
    let graph = writer.graph;
    let groups = writer.atlas.groups(graph);
    let counts = [
        ("files", writer.atlas.file_count()),
        ("routes", graph.routes().len()),
        ("tables", groups.tables.len()),
        ("communities", groups.communities.len()),
        ("problems", graph.problems().len()),
    ];
    let filled = counts.into_iter().filter(|&(_, count)| count > 0);
    writer.list("ways", filled, |writer, (name, count)| {
        let item = match name {
            "files" => writer.catalog.other(ItemKind::Folder, "", "", false),
            _ => writer.page(name),
        };
        Row::of(item).with([Detail::Count(count)])
    })
}

fn routes(writer: &mut Writer<'_>) -> Sheet {
    let graph = writer.graph;
    let mut sheet = Sheet::of(writer.page("routes"));
    let list = writer.list("routes", graph.routes(), |writer, route| {
        let handler = graph.handlers(route).first().map(|&node| writer.node(node));
        Row::of(writer.node(route)).with([Detail::Handler(handler)])
    });
    sheet.lists.push(list);
    sheet
}

fn tables(writer: &mut Writer<'_>) -> Sheet {
    let mut sheet = Sheet::of(writer.page("tables"));
    let tables = &writer.atlas.groups(writer.graph).tables;
    let list = writer.nodes("allTables", tables.iter().copied());
    sheet.lists.push(list);
    sheet
}

fn problems(writer: &mut Writer<'_>) -> Sheet {
    let mut sheet = Sheet::of(writer.page("problems"));
    sheet.notes.extend(unread(writer));
    let problems = writer.graph.problems();
    let list = writer.list("problems", problems, |writer, (path, problem)| {
        Row::of(writer.file(path)).with([Detail::Remark(problem.to_string())])
    });
    sheet.lists.push(list);
    sheet
}

/// A file or a subfolder.
struct Entry<'g> {
    path: &'g str,
    /// The positions of its files in the atlas.
    files: Range<usize>,
}

/// The sheet of a folder, whose path is empty or ends with `/`.
pub fn folder(writer: &mut Writer<'_>, path: &str) -> Sheet {
    let (graph, atlas) = (writer.graph, writer.atlas);
    let mut sheet = Sheet::of(writer.catalog.other(ItemKind::Folder, path, path, false));
    let mut entries = if path.is_empty() || path.ends_with('/') {
        entries_of(writer, path)
    } else {
        Vec::new()
    };
    entries.sort_by_key(|entry| !entry.path.ends_with('/'));
    let list = writer.list("contents", &entries, |writer, entry| {
        let facts = entry.files.clone().map(|file| atlas.facts(graph, file));
        let symbols = Detail::Symbols(facts.clone().map(|file| file.symbols).sum());
        if !entry.path.ends_with('/') {
            return Row::of(writer.file(entry.path)).with([symbols]);
        }
        let is_test = facts
            .filter(|file| file.symbols > 0)
            .map(|file| file.is_test)
            .min();
        let is_test = is_test == Some(true);
        let name = &entry.path[path.len()..];
        let item = writer
            .catalog
            .other(ItemKind::Folder, name, entry.path, is_test);
        Row::of(item).with([Detail::Files(entry.files.len()), symbols])
    });
    sheet.ties = ties_of_files(writer, &entries, &list);
    sheet.add(list);

    let problems = graph.problems().range(path.to_owned()..);
    let below = problems.take_while(|(file, _)| file.starts_with(path));
    sheet.add(writer.list("problems", below, |writer, (file, problem)| {
        Row::of(writer.file(file)).with([Detail::Remark(problem.to_string())])
    }));
    if sheet.lists.is_empty() {
        sheet.notes.push(if path.is_empty() {
            Note::Empty
        } else {
            Note::Gone
        });
    }
    sheet
}

/// What is directly in a folder. A subfolder that holds only another is joined with it, as in `src/main/java/`.
fn entries_of<'g>(writer: &Writer<'g>, folder: &str) -> Vec<Entry<'g>> {
    let (graph, atlas) = (writer.graph, writer.atlas);
    let path_at = |position| graph.path(Some(atlas.file(position)));
    let mut rest = atlas.below(graph, folder);
    let mut entries = Vec::new();
    while !rest.is_empty() {
        let mut path = path_at(rest.start);
        let mut files = rest.start..rest.start + 1;
        if let Some(slash) = path[folder.len()..].find('/') {
            files = atlas.below(graph, &path[..=folder.len() + slash]);
            let last = path_at(files.end - 1);
            let mut folders = path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]);
            path = folders
                .find(|shared| last.starts_with(shared))
                .unwrap_or(path);
        }
        rest.start = files.end;
        entries.push(Entry { path, files });
    }
    entries
}

/// The ties between the rows of `list`, which stand for `entries`.
fn ties_of_files(writer: &Writer<'_>, entries: &[Entry<'_>], list: &List) -> Vec<[ItemId; 2]> {
    let listed = entries.iter().take(list.rows.len()).enumerate();
    let files = listed.flat_map(|(row, entry)| entry.files.clone().map(move |file| (file, row)));
    let row_of: FxHashMap<FileId, usize> = files
        .clone()
        .map(|(file, row)| (writer.atlas.file(file), row))
        .collect();
    let mut weights = FxHashMap::default();
    for (file, row) in files {
        for (used, count) in &writer.atlas.facts(writer.graph, file).uses {
            if let Some(&other) = row_of.get(used) {
                *weights.entry((row, other)).or_default() += count;
            }
        }
    }
    strongest(weights, list)
}

/// For each row, the others that it uses most.
fn strongest(weights: FxHashMap<(usize, usize), usize>, list: &List) -> Vec<[ItemId; 2]> {
    let mut weights: Vec<_> = weights.into_iter().collect();
    weights.retain(|((from, to), _)| from != to);
    weights.sort_unstable_by_key(|&((from, to), weight)| (from, Reverse(weight), to));
    let of_each = weights.chunk_by(|((a, _), _), ((b, _), _)| a == b);
    let kept = of_each.flat_map(|ties| ties.iter().take(TIES_PER_GROUP));
    kept.map(|&((from, to), _)| [list.rows[from].item, list.rows[to].item])
        .collect()
}

fn product_size(graph: &Graph, members: &[NodeId]) -> usize {
    let is_product = |&&node: &&NodeId| graph[node].kind.is_code() && !graph[node].is_test;
    members.iter().filter(is_product).count()
}

fn community_item(writer: &mut Writer<'_>, number: u32, members: &[NodeId]) -> ItemId {
    let graph = writer.graph;
    let number_alone = format!("#{number}");
    // A community of documents may be named for a heading.
    let may_show = |name: &&str| {
        let mut hidden = members.iter().filter(|&&node| !writer.may_name(node));
        !hidden.any(|&node| name.contains(graph[node].name()))
    };
    let name = graph.community_name(number).filter(may_show);
    let has_test = members.iter().any(|&node| graph[node].is_test);
    let is_test = has_test && product_size(graph, members) == 0;
    let name = name.unwrap_or(&number_alone);
    writer
        .catalog
        .other(ItemKind::Community, name, &number.to_string(), is_test)
}

fn communities(writer: &mut Writer<'_>) -> Sheet {
    let graph = writer.graph;
    let mut sheet = Sheet::of(writer.page("communities"));
    let mut all: Vec<_> = writer.atlas.groups(graph).communities.iter().collect();
    all.sort_by_cached_key(|(_, members)| Reverse((product_size(graph, members), members.len())));
    let list = writer.list("communities", &all, |writer, &(&number, members)| {
        let symbols = members
            .iter()
            .filter(|&&node| graph[node].kind != Kind::File);
        Row::of(community_item(writer, number, members)).with([Detail::Symbols(symbols.count())])
    });
    let listed = all.iter().take(list.rows.len()).enumerate();
    let mut row_of = vec![None; graph.node_count()];
    for (row, (_, members)) in listed {
        for member in *members {
            row_of[member.index()] = Some(row);
        }
    }
    let mut weights = FxHashMap::default();
    for (source, target, edge) in graph.edges() {
        if edge.is_use()
            && edge.relation != Relation::Imports
            && let (Some(from), Some(to)) = (row_of[source.index()], row_of[target.index()])
        {
            *weights.entry((from, to)).or_default() += 1;
        }
    }
    sheet.ties = strongest(weights, &list);
    sheet.lists.push(list);
    sheet
}

pub fn community(writer: &mut Writer<'_>, number: &str) -> Sheet {
    let (graph, atlas) = (writer.graph, writer.atlas);
    let all = &atlas.groups(graph).communities;
    let found = number
        .parse()
        .ok()
        .and_then(|number| all.get_key_value(&number));
    let Some((&number, members)) = found else {
        let name = format!("#{number}");
        let mut sheet = Sheet::of(
            writer
                .catalog
                .other(ItemKind::Community, &name, number, false),
        );
        sheet.notes.push(Note::Gone);
        return sheet;
    };
    let mut sheet = Sheet::of(community_item(writer, number, members));
    let mut sizes = FxHashMap::<&str, usize>::default();
    for &member in members {
        let size = sizes.entry(graph.path(graph[member].file)).or_default();
        *size += usize::from(graph[member].kind != Kind::File);
    }
    let entry = |&path| {
        let position = atlas.below(graph, path).start;
        let files = position..position + 1;
        Entry { path, files }
    };
    let mut entries: Vec<_> = sizes
        .keys()
        .filter(|path| !path.is_empty())
        .map(entry)
        .collect();
    entries.sort_by_cached_key(|entry| {
        let is_test = atlas.facts(graph, entry.files.start).is_test;
        (is_test, Reverse(sizes[entry.path]), entry.path)
    });
    let list = writer.list("files", &entries, |writer, entry| {
        Row::of(writer.file(entry.path)).with([Detail::Symbols(sizes[entry.path])])
    });
    sheet.ties = ties_of_files(writer, &entries, &list);
    sheet.add(list);
    sheet
}
