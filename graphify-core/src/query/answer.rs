//! An answer as titled lists of symbols, its text, and how both are cut to a budget.

use std::fmt::{self, Display, Write};

use serde::Serialize;

use crate::graph::{Confidence, FileId, Graph, Kind, NodeId};

/// Lines of one file that a row lists.
const MAX_SITES: usize = 16;
/// Bytes of a question or a name.
const MAX_ASKED: usize = 4096;
const CUT_NOTICE: &str = "[Cut to fit. Raise the token budget to see the rest.]";

/// The most that an answer's text may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    bytes: usize,
}

impl Budget {
    /// What a small model reads well.
    pub const DEFAULT_TOKENS: usize = 800;

    /// A token counts as three bytes.
    pub fn tokens(tokens: usize) -> Self {
        Self {
            bytes: tokens.saturating_mul(3),
        }
    }

    /// What is left after other text.
    pub fn less(self, text: &str) -> Self {
        Self {
            bytes: self.bytes.saturating_sub(text.len()),
        }
    }

    /// Cuts any text at the end of a line, and says so.
    pub fn cut(self, text: &str) -> String {
        if text.len() <= self.bytes {
            return text.to_owned();
        }
        let notice = format!(
            "\n[Cut to fit; the whole is {} tokens. Raise the token budget.]",
            text.len().div_ceil(3)
        );
        let Some(room) = self
            .bytes
            .checked_sub(notice.len())
            .filter(|&room| room > notice.len())
        else {
            return text[..text.floor_char_boundary(self.bytes)].to_owned();
        };
        let kept = &text[..text.floor_char_boundary(room)];
        format!(
            "{}{notice}",
            kept.rsplit_once('\n').map_or(kept, |(lines, _)| lines)
        )
    }

    /// More rows than this cannot fit, so they need not be made.
    pub(super) fn rows(self) -> usize {
        self.bytes / 12 + 1
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::tokens(Self::DEFAULT_TOKENS)
    }
}

/// The answer to a question. Its [`Display`] is the text for a reader, and it serializes with the same facts.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// False if the question was refused, or a name in it matched nothing. The sections then hold near matches.
    pub found: bool,
    /// The most important first.
    pub sections: Vec<Section>,
    /// Whether the budget left something out.
    pub truncated: bool,
    #[serde(skip)]
    limit: Option<Budget>,
}

/// A title and the rows under it.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Section {
    /// What the rows are, for programs: `callers`, `matches`, `path`, `tests` and so on.
    pub kind: &'static str,
    /// The same for readers.
    pub title: String,
    /// The symbol that the section is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<Symbol>,
    /// The rows that fit.
    pub rows: Vec<Row>,
    /// How many rows there are in all.
    pub total: usize,
    /// Facts and caveats that are never cut from the section.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// How many rows it gets in each round of sharing out the budget.
    #[serde(skip)]
    share: usize,
}

/// A node as an answer shows it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are those of `Node`")]
pub struct Symbol {
    pub id: String,
    pub name: String,
    pub kind: Kind,
    pub file: String,
    pub line: u32,
    pub end_line: u32,
}

/// One symbol in a list.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The symbol.
    #[serde(flatten)]
    pub symbol: Symbol,
    /// How it relates to the section's subject or to the row before.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub relation: String,
    /// How sure that is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
    /// The lines of the symbol's own file at which that happens.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sites: Vec<u32>,
    /// Its signature, its documentation or a remark.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// Its edges to and from the rows above it, so a cut never separates an edge from its ends.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edges: Vec<String>,
}

impl Answer {
    pub(super) fn new(sections: impl IntoIterator<Item = Section>) -> Self {
        Self {
            found: true,
            sections: sections.into_iter().collect(),
            truncated: false,
            limit: None,
        }
    }

    /// Drops rows until the text fits. Sections share the room, so a long list cannot crowd out the next.
    pub fn fit(mut self, budget: Budget) -> Self {
        self.limit = Some(budget);
        self.truncated = self
            .sections
            .iter()
            .any(|section| section.rows.len() < section.total);
        if length(&self.unlimited()) <= budget.bytes {
            return self;
        }
        self.truncated = true;
        let mut room = budget.bytes.saturating_sub(CUT_NOTICE.len());
        let rows: Vec<_> = self
            .sections
            .iter_mut()
            .map(|section| std::mem::take(&mut section.rows))
            .collect();
        let mut rows: Vec<_> = rows
            .into_iter()
            .map(|rows| rows.into_iter().peekable())
            .collect();
        let mut spend = |cost: usize| room.checked_sub(cost).map(|left| room = left).is_some();
        let (mut opened, mut is_growing) = (0, true);
        while std::mem::take(&mut is_growing) {
            for (position, (section, rows)) in self.sections.iter_mut().zip(&mut rows).enumerate() {
                if position == opened && (spend(length(section)) || opened == 0) {
                    opened += 1;
                }
                for _ in 0..if position < opened { section.share } else { 0 } {
                    let Some(row) = rows.next_if(|row| spend(length(row))) else {
                        break;
                    };
                    section.rows.push(row);
                    is_growing = true;
                }
            }
        }
        self.sections.truncate(opened);
        self
    }

    fn unlimited(&self) -> impl Display {
        fmt::from_fn(|f| {
            self.sections
                .iter()
                .try_for_each(|section| section.fmt(f))?;
            if self.truncated {
                f.write_str(CUT_NOTICE)
            } else {
                Ok(())
            }
        })
    }
}

fn length(text: &impl Display) -> usize {
    text.to_string().len()
}

impl Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.unlimited().to_string();
        // Only a budget too small for the first title is still exceeded here.
        let end = self
            .limit
            .map_or(text.len(), |limit| text.floor_char_boundary(limit.bytes));
        let kept = if end < text.len() {
            text[..end]
                .rsplit_once('\n')
                .map_or(&text[..end], |(lines, _)| lines)
        } else {
            &text
        };
        f.write_str(kept.trim_end())
    }
}

impl Section {
    pub(super) fn new(kind: &'static str, title: impl Into<String>) -> Self {
        Self {
            kind,
            title: title.into(),
            subject: None,
            rows: Vec::new(),
            total: 0,
            notes: Vec::new(),
            share: 1,
        }
    }

    /// Lists `items`, making no more rows than `budget` could show.
    pub(super) fn listing<T>(
        mut self,
        items: impl IntoIterator<Item = T>,
        budget: Budget,
        row: impl FnMut(T) -> Row,
    ) -> Self {
        let mut items = items.into_iter();
        self.rows = items.by_ref().take(budget.rows()).map(row).collect();
        self.total = self.rows.len() + items.count();
        self
    }

    pub(super) fn about(self, subject: Symbol) -> Self {
        Self {
            subject: Some(subject),
            ..self
        }
    }

    pub(super) fn with_share(self, share: usize) -> Self {
        Self { share, ..self }
    }

    pub(super) fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes
            .extend(Some(note.into()).filter(|note| !note.is_empty()));
        self
    }

    pub(super) fn unless_empty(self) -> Option<Self> {
        (self.total > 0).then_some(self)
    }
}

impl Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        self.rows.iter().try_for_each(|row| row.fmt(f))?;
        if self.total > self.rows.len() {
            writeln!(f, "  … {} more rows", self.total - self.rows.len())?;
        }
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "  {note}"))
    }
}

impl Symbol {
    /// Its place as `file:line`.
    pub fn place(&self) -> String {
        match (self.file.as_str(), self.line) {
            ("", _) => "external".into(),
            (file, 0) => file.into(),
            (file, line) => format!("{file}:{line}"),
        }
    }
}

impl Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {})", self.name, self.kind, self.place())
    }
}

impl Row {
    pub(super) fn related(self, relation: impl Into<String>) -> Self {
        Self {
            relation: relation.into(),
            ..self
        }
    }

    pub(super) fn detailed(self, detail: impl Into<String>) -> Self {
        Self {
            detail: detail.into(),
            ..self
        }
    }
}

impl Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("  ")?;
        if !self.relation.is_empty() {
            write!(f, "{} ", self.relation)?;
        }
        // Code at the top of a file has no name but the file's.
        if self.symbol.kind != Kind::File {
            write!(f, "{} ", self.symbol.name)?;
        }
        if self.sites.is_empty() {
            f.write_str(&self.symbol.place())?;
        } else {
            f.write_str(&self.symbol.file)?;
            for (position, line) in self.sites.iter().take(MAX_SITES).enumerate() {
                write!(f, "{}{line}", if position == 0 { ':' } else { ',' })?;
            }
            if self.sites.len() > MAX_SITES {
                write!(f, " +{}", self.sites.len() - MAX_SITES)?;
            }
        }
        if !self.detail.is_empty() {
            write!(f, " - {}", self.detail)?;
        }
        if !self.edges.is_empty() {
            write!(f, " [{}]", self.edges.join("; "))?;
        }
        f.write_char('\n')
    }
}

impl Graph {
    /// A node as answers show it.
    pub fn symbol(&self, id: NodeId) -> Symbol {
        let node = &self[id];
        Symbol {
            id: node.id.to_string(),
            name: node.qualified_name.to_string(),
            kind: node.kind,
            file: self.shown_path(node.file),
            line: node.lines.name,
            end_line: node.lines.last,
        }
    }

    /// A file's path on one line.
    pub(super) fn shown_path(&self, file: Option<FileId>) -> String {
        self.path(file).replace(char::is_control, "?")
    }

    pub(super) fn row(&self, id: NodeId) -> Row {
        let (relation, confidence, sites, detail, edges) = Default::default();
        Row {
            symbol: self.symbol(id),
            relation,
            confidence,
            sites,
            detail,
            edges,
        }
    }

    /// A row with enough to tell what the symbol is for.
    pub(super) fn summary_row(&self, id: NodeId) -> Row {
        let node = &self[id];
        let summary = if node.doc.is_empty() {
            &node.signature
        } else {
            &node.doc
        };
        let kept = summary.floor_char_boundary(90);
        let ending = if kept < summary.len() { "…" } else { "" };
        self.row(id)
            .related(node.kind.to_string())
            .detailed(format!("{}{ending}", &summary[..kept]))
    }
}

/// Refuses a question or a name that is too long to be one.
pub(super) fn within_limit(text: &str, what: &str, budget: Budget) -> Result<(), Answer> {
    if text.len() <= MAX_ASKED {
        return Ok(());
    }
    let title = format!(
        "The {what} has {} bytes, and the limit is {MAX_ASKED}. Give a name or a few words.",
        text.len()
    );
    Err(Answer {
        found: false,
        ..Answer::new([Section::new("refused", title)])
    }
    .fit(budget))
}

/// `1 caller`, `2 callers`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
