//! What the page is told of one place. `web/code/sheet.js` reads it, and `web/code/wording.js` has its words.
//!
//! graph.html holds tens of thousands of sheets. So they point into one [`Catalog`] by number, and what comes most
//! often is an array.

use graphify_core::{Graph, Kind, NodeId};
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

#[derive(Serialize)]
pub struct Sheet {
    pub subject: ItemId,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub signature: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub doc: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Excerpt>,
    pub lists: Vec<List>,
    /// The arrows between the rows of the first list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ties: Vec<[ItemId; 2]>,
}

impl Sheet {
    pub fn of(subject: ItemId) -> Self {
        Self {
            subject,
            signature: String::new(),
            doc: String::new(),
            notes: Vec::new(),
            sources: Vec::new(),
            lists: Vec::new(),
            ties: Vec::new(),
        }
    }

    /// Adds a list, unless it is empty.
    pub fn add(&mut self, list: List) {
        if !list.rows.is_empty() {
            self.lists.push(list);
        }
    }
}

pub struct List {
    pub kind: &'static str,
    pub rows: Vec<Row>,
    pub about: AboutList,
}

/// What most lists do without.
#[derive(Default, Serialize)]
pub struct AboutList {
    /// The words of the tools, for a list that the page has no title for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The base method through which the rows call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<ItemId>,
    /// How many further rows there are.
    #[serde(skip_serializing_if = "is_zero")]
    pub omitted: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Serialize for List {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.kind, &self.rows, &self.about).serialize(serializer)
    }
}

/// It is written as `[item, sites, ...details]`.
pub struct Row {
    pub item: ItemId,
    /// The lines at which it happens. They are in the file of whoever calls or uses, unless [`Detail::SitesIn`]
    /// names another.
    pub sites: Vec<u32>,
    pub details: Vec<Detail>,
}

impl Row {
    pub fn of(item: ItemId) -> Self {
        Self {
            item,
            sites: Vec::new(),
            details: Vec::new(),
        }
    }

    pub fn with(mut self, details: impl IntoIterator<Item = Detail>) -> Self {
        self.details.extend(details);
        self
    }
}

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeSeq;

        let mut row = serializer.serialize_seq(None)?;
        row.serialize_element(&self.item)?;
        row.serialize_element(&self.sites)?;
        for detail in &self.details {
            row.serialize_element(detail)?;
        }
        row.end()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Detail {
    /// The relation, where the list's title does not say it.
    How(String),
    /// A line of the project's text.
    Code(String),
    Remark(String),
    SitesIn(PathId),
    /// How deeply it is nested in an outline.
    Depth(usize),
    /// The subtype or supertype in between.
    Via(ItemId),
    Handler(Option<ItemId>),
    Files(usize),
    Lines(usize),
    Symbols(usize),
    Count(usize),
    Layer(usize),
    /// The definitions of a part that the others use most.
    Keys(Vec<ItemId>),
    /// The parts that a part uses most.
    Uses(Vec<ItemId>),
}

/// Something that a reader must know beside the lists.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Note {
    /// The project has no such place.
    Gone,
    /// No file was indexed.
    Empty,
    /// So many calls of its name were not traced to a definition.
    Unresolved(u32),
    /// Graphify does not count those.
    Uncounted,
    /// It has no edge, no unresolved call and no mention.
    Unused,
    /// The same, but a framework may call it.
    Claimed,
    NoMention,
    SearchFailed(String),
    /// The lines of its definitions.
    Overloads(Vec<u32>),
    /// What kept the indexer from reading its file whole.
    Problem(String),
    /// Source files that are not read, counted by language.
    Unread(Vec<(&'static str, usize)>),
    /// The graph does not hold this text file.
    OnlyText,
    NoSource,
    /// Not every query of a table can be seen.
    UnseenQueries,
    /// A search stopped at this many hits.
    BestHits(usize),
    /// In the words of the tools.
    Text(String),
}

#[derive(Serialize)]
pub struct Excerpt {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Each with its number.
    pub lines: Vec<(u32, String)>,
    pub omitted: usize,
}

/// A position in [`Catalog::items`].
#[derive(Clone, Copy, Serialize)]
pub struct ItemId(usize);

/// A position in [`Catalog::paths`].
#[derive(Clone, Copy, Serialize)]
pub struct PathId(usize);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ItemKind {
    /// Its path is the name of a [`Listing`](super::place::Listing).
    Page,
    Folder,
    /// Its path is its number.
    Community,
    /// Its path is the question.
    Ask,
    /// A name that leads nowhere.
    Label,
    #[serde(untagged)]
    Node(Kind),
}

/// Its name, kind and path, the line of its name, its last line, and 1 if it is test code.
#[derive(Serialize)]
struct Item(String, ItemKind, PathId, u32, u32, u8);

/// Everything that some sheets name.
#[derive(Default, Serialize)]
pub struct Catalog {
    paths: Vec<String>,
    items: Vec<Item>,
    #[serde(skip)]
    path_ids: FxHashMap<String, PathId>,
    #[serde(skip)]
    node_ids: FxHashMap<NodeId, ItemId>,
    #[serde(skip)]
    bytes: usize,
}

impl Catalog {
    /// About how long it is as JSON.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn path(&mut self, path: &str) -> PathId {
        if let Some(&known) = self.path_ids.get(path) {
            return known;
        }
        let id = PathId(self.paths.len());
        self.paths.push(path.into());
        self.path_ids.insert(path.into(), id);
        self.bytes += path.len() + r#""","#.len();
        id
    }

    pub fn node(&mut self, graph: &Graph, id: NodeId) -> ItemId {
        if let Some(&known) = self.node_ids.get(&id) {
            return known;
        }
        let node = &graph[id];
        let item = Item(
            node.qualified_name.to_string(),
            ItemKind::Node(node.kind),
            self.path(graph.path(node.file)),
            node.lines.name,
            node.lines.last,
            node.is_test.into(),
        );
        let item = self.push(item);
        self.node_ids.insert(id, item);
        item
    }

    /// An item that is no node.
    pub fn other(&mut self, kind: ItemKind, name: &str, path: &str, is_test: bool) -> ItemId {
        let path = self.path(path);
        self.push(Item(name.into(), kind, path, 0, 0, is_test.into()))
    }

    fn push(&mut self, item: Item) -> ItemId {
        self.bytes += item.0.len() + r#"["","function",1000,100,100,0],"#.len();
        self.items.push(item);
        ItemId(self.items.len() - 1)
    }
}
