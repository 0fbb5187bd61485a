//! An answer as titled lists of rows, and how it is cut to a budget.

use std::collections::VecDeque;
use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use super::budget::{Budget, whole_lines};
use super::row::{Priority, Row, Symbol};

const CUT_NOTICE: &str = "[Cut to fit. Raise the token budget to see the rest.]";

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
    #[serde(serialize_with = "unfolded")]
    pub rows: Vec<Row>,
    /// How many rows there are in all.
    pub total: usize,
    /// Facts and caveats that are never cut from the section.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Lines of the subject's source. Their numbers show where some were left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub source: Vec<SourceLine>,
    /// How many rows it gets in each round of sharing out the budget.
    #[serde(skip)]
    share: usize,
}

/// A line of source in an answer.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct SourceLine {
    /// Its number.
    pub line: u32,
    /// Its text, less the indentation that all lines of the excerpt have.
    pub text: String,
}

fn unfolded<S: Serializer>(rows: &[Row], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(
        rows.iter()
            .flat_map(|row| std::iter::once(row).chain(&row.folded)),
    )
}

fn length(text: &impl Display) -> usize {
    text.to_string().len()
}

impl Answer {
    pub(super) fn new(sections: impl IntoIterator<Item = Section>, budget: Budget) -> Self {
        let answer = Self {
            found: true,
            sections: sections.into_iter().collect(),
            truncated: false,
            limit: None,
        };
        answer.fit(budget)
    }

    /// An answer that says why there is none.
    pub(super) fn failure(section: Section, budget: Budget) -> Self {
        Self {
            found: false,
            ..Self::new([section], budget)
        }
    }

    /// Drops rows until the text fits.
    ///
    /// Sections take turns, so a long list cannot crowd out the next. Tests get only what product code leaves,
    /// and prose only what tests leave.
    pub fn fit(mut self, budget: Budget) -> Self {
        self.limit = Some(budget);
        self.truncated = self.sections.iter().any(|section| section.missing() > 0);
        if self.text().len() <= budget.bytes() {
            return self;
        }
        self.truncated = true;
        let mut room = Room(budget.bytes().saturating_sub(CUT_NOTICE.len()));
        let take_rows = |section: &mut Section| VecDeque::from(std::mem::take(&mut section.rows));
        let mut waiting: Vec<_> = self.sections.iter_mut().map(take_rows).collect();
        let mut opened = 0;
        for lowest in [Priority::Product, Priority::Test, Priority::Background] {
            let mut is_growing = true;
            while std::mem::take(&mut is_growing) {
                for (position, section) in self.sections.iter_mut().enumerate() {
                    if position == opened && (room.spend(length(section)) || opened == 0) {
                        opened += 1;
                    }
                    if position < opened {
                        is_growing |= section.take_turn(&mut waiting[position], lowest, &mut room);
                    }
                }
            }
        }
        self.sections.truncate(opened);
        self
    }

    /// How many bytes of the budget its text leaves.
    pub(super) fn room(&self) -> usize {
        self.limit
            .map_or(0, |limit| limit.bytes().saturating_sub(self.text().len()))
    }

    fn text(&self) -> String {
        let mut text: String = self.sections.iter().map(Section::to_string).collect();
        if self.truncated {
            text.push_str(CUT_NOTICE);
        }
        text
    }
}

struct Room(usize);

impl Room {
    fn spend(&mut self, bytes: usize) -> bool {
        let fits = bytes <= self.0;
        if fits {
            self.0 -= bytes;
        }
        fits
    }
}

impl Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Only a budget too small for the first title is still exceeded here.
        let limit = self.limit.unwrap_or(Budget::UNLIMITED);
        f.write_str(whole_lines(&self.text(), limit.bytes()).trim_end())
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
            source: Vec::new(),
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
        self.total = self.rows.iter().map(Row::count).sum::<usize>() + items.count();
        self
    }

    pub(super) fn about(mut self, subject: Symbol) -> Self {
        self.subject = Some(subject);
        self
    }

    pub(super) fn with_share(mut self, share: usize) -> Self {
        self.share = share;
        self
    }

    /// An empty note is left out.
    pub(super) fn with_note(mut self, note: impl Into<String>) -> Self {
        let note = note.into();
        if !note.is_empty() {
            self.notes.push(note);
        }
        self
    }

    pub(super) fn unless_empty(self) -> Option<Self> {
        (self.total > 0).then_some(self)
    }

    fn missing(&self) -> usize {
        self.total
            .saturating_sub(self.rows.iter().map(Row::count).sum())
    }

    /// Takes its share of the waiting rows, and says whether it got any.
    fn take_turn(
        &mut self,
        waiting: &mut VecDeque<Row>,
        lowest: Priority,
        room: &mut Room,
    ) -> bool {
        let before = self.rows.len();
        while self.rows.len() < before + self.share
            && let Some(row) = waiting.front()
            && row.priority <= lowest
            && room.spend(length(row))
        {
            self.rows.extend(waiting.pop_front());
        }
        self.rows.len() > before
    }
}

impl Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        for row in &self.rows {
            row.fmt(f)?;
        }
        if self.missing() > 0 {
            writeln!(f, "  … {} more rows", self.missing())?;
        }
        for note in &self.notes {
            writeln!(f, "  {note}")?;
        }
        for line in &self.source {
            line.fmt(f)?;
        }
        Ok(())
    }
}

impl Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}|{}", self.line, self.text)
    }
}
