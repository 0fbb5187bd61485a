//! A parsed file as a flat array. One pass over tree-sitter's cursor makes every later step plain indexing.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::sync::OnceLock;

use tree_sitter::{ParseOptions, ParseState, Parser};

/// Deeper nodes are left out, which bounds the recursion of everything that reads a tree.
pub const MAX_DEPTH: usize = 1000;
/// The parser reports progress every hundred steps, and real code takes a few steps a byte.
/// Counting steps rather than seconds keeps the result the same on every machine.
const REPORTS_PER_KILOBYTE: usize = 200;
/// Source is handed to the parser in pieces, to count how often it goes back. On text that is not in their
/// language some lexers read to the end of the file for every token.
const PIECE_BYTES: usize = 4096;
const MAX_READS_PER_PIECE: usize = 200;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// A tree-sitter language with its names at hand.
pub struct Grammar {
    language: tree_sitter::Language,
    /// Made at the first parse, so that a language which a project does not use costs nothing.
    names: OnceLock<Names>,
}

struct Names {
    kinds: Vec<(Box<str>, Class)>,
    fields: Vec<Box<str>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Named,
    Token,
    Comment,
}

impl Grammar {
    /// Its release if it says, and the size of its tables, which tells nearly all releases apart.
    pub fn version(&self) -> String {
        let metadata = self.language.metadata();
        let release = metadata.map(|own| (own.major_version, own.minor_version, own.patch_version));
        format!(
            "{release:?} {} {}",
            self.language.parse_state_count(),
            self.language.node_kind_count()
        )
    }

    pub fn new(language: tree_sitter::Language) -> Self {
        Self {
            language,
            names: OnceLock::new(),
        }
    }
}

impl Names {
    fn of(language: &tree_sitter::Language) -> Self {
        let kinds = (0..language.node_kind_count() as u16).map(|id| {
            let name = language.node_kind_for_id(id).unwrap_or_default();
            let class = match language.node_kind_is_named(id) {
                true if name.ends_with("comment") => Class::Comment,
                true => Class::Named,
                false => Class::Token,
            };
            (name.into(), class)
        });
        let kinds = kinds
            .chain([("ERROR".into(), Class::Named), ("".into(), Class::Token)])
            .collect();
        let fields = (0..=language.field_count() as u16).map(|id| language.field_name_for_id(id));
        let fields = fields.map(|name| name.unwrap_or_default().into()).collect();
        Self { kinds, fields }
    }
}

#[derive(Clone, Copy, Default)]
struct Entry {
    kind: u16,
    field: u16,
    start: u32,
    end: u32,
    /// The index after this node's subtree.
    after: u32,
    parent: u32,
    previous: u32,
}

pub struct Tree<'t> {
    names: &'t Names,
    source: &'t str,
    /// Entry 0 is the absent node, and entry 1 the root.
    entries: Vec<Entry>,
    line_starts: Vec<u32>,
    first_line: u32,
    pub error_line: Option<u32>,
    pub is_cut: bool,
}

impl<'t> Tree<'t> {
    /// Parses `source`, whose first line is `first_line` of its file. `None` if the parser had to be stopped.
    pub fn parse(grammar: &'t Grammar, source: &'t str, first_line: u32) -> Option<Self> {
        let parsed = PARSER.with_borrow_mut(|parser| {
            parser.set_language(&grammar.language).ok()?;
            let mut reports_left = (source.len() / 1000 + 10) * REPORTS_PER_KILOBYTE;
            let reads_left = Cell::new((source.len() / PIECE_BYTES + 10) * MAX_READS_PER_PIECE);
            let mut spend = |_: &ParseState| {
                reports_left = reports_left.saturating_sub(1);
                if reports_left.min(reads_left.get()) == 0 {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            let mut read = |offset: usize, _| {
                let piece = source
                    .as_bytes()
                    .get(offset..source.ceil_char_boundary(offset + PIECE_BYTES));
                let piece = piece.unwrap_or_default();
                reads_left
                    .update(|left| left.saturating_sub(usize::from(piece.len() >= PIECE_BYTES)));
                piece
            };
            parser.parse_with_options(
                &mut read,
                None,
                Some(ParseOptions::new().progress_callback(&mut spend)),
            )
        })?;
        let line_starts = memchr::memchr_iter(b'\n', source.as_bytes())
            .map(|end| end as u32 + 1)
            .collect();
        let mut tree = Self {
            names: grammar.names.get_or_init(|| Names::of(&grammar.language)),
            source,
            entries: Vec::new(),
            line_starts,
            first_line,
            error_line: None,
            is_cut: false,
        };
        tree.flatten(&parsed);
        Some(tree)
    }

    fn flatten(&mut self, parsed: &tree_sitter::Tree) {
        let absent_kind = self.names.kinds.len() as u16 - 1;
        let has_error = parsed.root_node().has_error();
        self.entries
            .reserve(parsed.root_node().descendant_count() + 1);
        self.entries.push(Entry {
            kind: absent_kind,
            after: 1,
            ..Entry::default()
        });
        let mut cursor = parsed.walk();
        let mut parent = 0;
        let mut previous = 0;
        let mut depth = 0;
        loop {
            let node = cursor.node();
            let index = self.entries.len() as u32;
            let start = node.start_byte() as u32;
            let end = node.end_byte() as u32;
            if has_error && self.error_line.is_none() && (node.is_error() || node.is_missing()) {
                self.error_line = Some(self.line_at(start));
            }
            let kind = node.kind_id().min(absent_kind - 1);
            let field = cursor.field_id().map_or(0, u16::from);
            self.entries.push(Entry {
                kind,
                field,
                start,
                end,
                after: index + 1,
                parent,
                previous,
            });
            previous = index;
            if node.child_count() > 0 {
                if depth == MAX_DEPTH {
                    self.is_cut = true;
                } else if cursor.goto_first_child() {
                    (parent, previous, depth) = (index, 0, depth + 1);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                let after = self.entries.len() as u32;
                let finished = &mut self.entries[parent as usize];
                finished.after = after;
                (previous, parent, depth) = (parent, finished.parent, depth - 1);
            }
        }
    }

    pub fn root(&self) -> Node<'_> {
        Node {
            tree: self,
            index: 1,
        }
    }

    fn line_at(&self, offset: u32) -> u32 {
        self.first_line + self.line_starts.partition_point(|&start| start <= offset) as u32
    }
}

/// A node, or the absence of one: it has no kind, text or children, so lookups chain without checks.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.index as usize]
    }

    fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    fn class(self) -> Class {
        self.tree.names.kinds[usize::from(self.entry().kind)].1
    }

    /// Its place among the nodes of its tree.
    pub fn index(self) -> u32 {
        self.index
    }

    pub fn absent(self) -> Self {
        self.at(0)
    }

    pub fn exists(self) -> bool {
        self.index != 0
    }

    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    pub fn kind(self) -> &'t str {
        &self.tree.names.kinds[usize::from(self.entry().kind)].0
    }

    /// The field that this node fills in its parent.
    pub fn field_name(self) -> &'t str {
        &self.tree.names.fields[usize::from(self.entry().field)]
    }

    fn is_named(self) -> bool {
        self.class() == Class::Named
    }

    pub fn is_comment(self) -> bool {
        self.class() == Class::Comment
    }

    pub fn text(self) -> &'t str {
        self.tree
            .source
            .get(self.start() as usize..self.end() as usize)
            .unwrap_or_default()
    }

    /// The text before `later`, or all of it if that is absent.
    pub fn text_before(self, later: Self) -> &'t str {
        // Comments between a header and its body belong to neither.
        let mut later = later;
        while later.previous().is_comment() {
            later = later.previous();
        }
        let end = if later.exists() {
            later.start()
        } else {
            self.end()
        };
        self.tree
            .source
            .get(self.start() as usize..end as usize)
            .unwrap_or_default()
    }

    pub fn start(self) -> u32 {
        self.entry().start
    }

    pub fn end(self) -> u32 {
        self.entry().end
    }

    pub fn line(self) -> u32 {
        self.tree.line_at(self.start())
    }

    /// Whether `byte` comes right after it.
    pub fn is_followed_by(self, byte: u8) -> bool {
        self.tree.source.as_bytes().get(self.end() as usize) == Some(&byte)
    }

    /// Whether it starts in the first column.
    pub fn starts_line(self) -> bool {
        self.tree.line_starts.binary_search(&self.start()).is_ok()
    }

    pub fn last_line(self) -> u32 {
        self.tree
            .line_at(self.start() + self.text().trim_end().len() as u32)
    }

    pub fn parent(self) -> Self {
        self.at(self.entry().parent)
    }

    /// The parent, if it is of this kind. Any other may have thousands of children to look through.
    pub fn parent_if(self, kind: &str) -> Self {
        if self.parent().kind() == kind {
            self.parent()
        } else {
            self.absent()
        }
    }

    /// The sibling before this one, be it a token or a comment.
    pub fn previous(self) -> Self {
        self.at(self.entry().previous)
    }

    /// The next named sibling.
    pub fn next(self) -> Self {
        self.nodes_from(self.entry().after, self.parent())
            .find(|node| node.is_named())
            .unwrap_or(self.absent())
    }

    fn nodes_from(self, mut next: u32, parent: Self) -> impl Iterator<Item = Self> + Clone {
        let after = parent.entry().after;
        std::iter::from_fn(move || {
            let child = (next < after).then(|| self.at(next))?;
            next = child.entry().after;
            Some(child)
        })
    }

    /// Every child, tokens and comments included.
    pub fn all_children(self) -> impl Iterator<Item = Self> + Clone {
        self.nodes_from(self.index + 1, self)
    }

    /// The named children, without comments.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.all_children().filter(|child| child.is_named())
    }

    /// The named nodes below this one, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let below = (self.index + 1..self.entry().after).map(move |index| self.at(index));
        below.filter(|node| node.is_named())
    }

    pub fn first(self) -> Self {
        self.nth(0)
    }

    pub fn nth(self, position: usize) -> Self {
        self.children().nth(position).unwrap_or(self.absent())
    }

    pub fn last(self) -> Self {
        self.children().last().unwrap_or(self.absent())
    }

    pub fn fields(self, name: &'static str) -> impl Iterator<Item = Self> + Clone {
        self.children()
            .filter(move |child| child.field_name() == name)
    }

    /// The child that fills a field, be it named or a token.
    pub fn field(self, name: &str) -> Self {
        self.all_children()
            .find(|child| child.field_name() == name)
            .unwrap_or(self.absent())
    }

    /// The first child of a kind, be it named or a token.
    pub fn child(self, kind: &str) -> Self {
        self.all_children()
            .find(|child| child.kind() == kind)
            .unwrap_or(self.absent())
    }

    pub fn has(self, kind: &str) -> bool {
        self.child(kind).exists()
    }
}
