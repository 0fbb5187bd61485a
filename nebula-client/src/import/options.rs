//! What to import, and how to read it.

use std::path::PathBuf;

/// What happens to a row whose key is already in the graph.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnConflict {
    /// The row is rejected, and the graph keeps what it has.
    #[default]
    Reject,
    /// The row is passed over.
    Ignore,
    /// The row's properties replace those of the same name.
    Update,
    /// The row replaces the whole node or edge.
    Replace,
}

/// What sets off the fraction of a number. The other of the two, or a space, may then group its thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// How cells are read.
#[derive(Debug, Clone, Default)]
pub(super) struct Notation {
    pub decimal_mark: Option<DecimalMark>,
    pub date_format: Option<String>,
    pub null_words: Vec<String>,
}

/// An import of one file. [`run`](Self::run) does it.
///
/// A column is named after its property, in any case. The ends of an edge are found by their keys, in the columns
/// `src.KEY` and `dst.KEY`, or just `src` and `dst` where a key has one property.
#[derive(Debug, Clone)]
#[must_use]
pub struct Import {
    pub(super) file: PathBuf,
    pub(super) graph: String,
    pub(super) type_name: String,
    pub(super) are_edges: bool,
    /// For a header, the property that it stands for, or `None` to leave it out.
    pub(super) columns: Vec<(String, Option<String>)>,
    pub(super) notation: Notation,
    pub(super) encoding: Option<String>,
    pub(super) on_conflict: OnConflict,
    pub(super) batch_rows: usize,
    pub(super) work_folder: Option<PathBuf>,
    pub(super) resume: bool,
}

impl Import {
    /// Each row of `file` is a node of this type.
    pub fn nodes(file: impl Into<PathBuf>, graph: &str, node_type: &str) -> Self {
        Self {
            file: file.into(),
            graph: graph.into(),
            type_name: node_type.into(),
            are_edges: false,
            columns: Vec::new(),
            notation: Notation::default(),
            encoding: None,
            on_conflict: OnConflict::default(),
            batch_rows: 1000,
            work_folder: None,
            resume: false,
        }
    }

    /// Each row of `file` is an edge of this type, between nodes that are already in the graph.
    pub fn edges(file: impl Into<PathBuf>, graph: &str, edge_type: &str) -> Self {
        Self {
            are_edges: true,
            ..Self::nodes(file, graph, edge_type)
        }
    }

    /// Reads the column `header` as `property`.
    pub fn column(mut self, header: &str, property: &str) -> Self {
        self.columns.push((header.into(), Some(property.into())));
        self
    }

    /// Leaves a column out. Without this, one that is no property is an error.
    pub fn skip_column(mut self, header: &str) -> Self {
        self.columns.push((header.into(), None));
        self
    }

    /// Says how numbers are written. Without it, one that could be read both ways is rejected.
    pub fn decimal_mark(mut self, mark: DecimalMark) -> Self {
        self.notation.decimal_mark = Some(mark);
        self
    }

    /// Says how dates are written, as in `%d/%m/%Y`. Without it, the year must come first.
    pub fn date_format(mut self, format: &str) -> Self {
        self.notation.date_format = Some(format.into());
        self
    }

    /// Takes a CSV cell of this text, such as `N/A`, for a null. An empty cell always is one.
    pub fn null(mut self, word: &str) -> Self {
        self.notation.null_words.push(word.into());
        self
    }

    /// The file's encoding, such as `gbk` or `windows-1252`. Without it or a byte order mark, the file must be UTF-8.
    pub fn encoding(self, label: &str) -> Self {
        Self {
            encoding: Some(label.into()),
            ..self
        }
    }

    /// Says what happens to a row whose key is already there.
    pub fn on_conflict(self, on_conflict: OnConflict) -> Self {
        Self {
            on_conflict,
            ..self
        }
    }

    /// The most rows in one statement. 1,000 by default. A batch also ends after a mebibyte of values.
    pub fn batch_rows(self, rows: usize) -> Self {
        Self {
            batch_rows: rows.max(1),
            ..self
        }
    }

    /// Where the rejected rows and the journal go. By default, beside the file.
    pub fn work_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            work_folder: Some(folder.into()),
            ..self
        }
    }

    /// Goes on with an import of the same file and options that was cut short.
    ///
    /// A batch that was sent but never confirmed is sent again in a way that adds nothing twice. For edges that the
    /// server numbers there is no such way, so those rows are rejected, with that reason.
    pub fn resume(self) -> Self {
        Self {
            resume: true,
            ..self
        }
    }
}
