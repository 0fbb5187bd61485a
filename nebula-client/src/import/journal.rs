//! The two files that an import writes: its journal, and its rejected rows.
//!
//! The journal has a line of JSON for each step. A batch is noted as sent before it is, and as done once its rejected
//! rows are on disk. So whenever the process dies, each batch is done, in doubt, or surely unsent. A finished import
//! removes its journal.

use std::collections::HashMap;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::to_raw_value;

use super::error::ImportError;
use super::options::Import;
use super::source::{ADDED_COLUMNS, Dialect, Format, Object, Raw, Source};
use crate::render::csv::needs_apostrophe;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Entry {
    Start {
        fingerprint: String,
        rejects: String,
    },
    Batch(usize, BatchState),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum BatchState {
    Unsent,
    InDoubt,
    Done { imported: u64, rejected: u64 },
}

/// A row that did not go in.
pub(super) struct Rejected {
    pub line: u64,
    pub raw: Raw,
    pub reason: String,
}

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    pub rejects: PathBuf,
    pub batches: HashMap<usize, BatchState>,
}

impl Journal {
    pub fn open(import: &Import, source: &Source) -> Result<Self, ImportError> {
        let name = import
            .file
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let beside = import.file.parent().unwrap_or(Path::new(""));
        let folder = import.work_folder.as_deref().unwrap_or(beside);
        let path = folder.join(format!("{name}.journal"));
        let refuse = |problem: &str| Err(ImportError::input(&path, problem));

        let earlier = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            text => text.map_err(ImportError::io(&path))?,
        };
        // The last line is cut short if the process died while writing it.
        let mut entries = earlier
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok());
        let fingerprint = fingerprint(import, source);
        let rejects = match entries.next() {
            None if !earlier.is_empty() => {
                return refuse("this is not the journal of an import; move it away");
            }
            None if import.resume => return refuse("there is no unfinished import to resume"),
            None => free_name(folder, import, source),
            Some(_) if !import.resume => {
                return refuse(
                    "an earlier import of this file did not finish. Go on with it (--resume), or delete this file to start again",
                );
            }
            Some(Entry::Start {
                fingerprint: known,
                rejects,
            }) if known == fingerprint => rejects,
            Some(_) => {
                return refuse(
                    "the file or the options have changed since the import began. Undo that, or delete this file to start again",
                );
            }
        };
        let mut batches = HashMap::new();
        for entry in entries {
            if let Entry::Batch(number, state) = entry {
                batches.insert(number, state);
            }
        }

        let file = OpenOptions::new()
            .append(true)
            .create(true)
            .open(&path)
            .map_err(ImportError::io(&path))?;
        if matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            return refuse("this file is being imported by another process");
        }
        let mut journal = Self {
            rejects: folder.join(&rejects),
            path,
            file,
            batches,
        };
        if !import.resume {
            journal.append(&Entry::Start {
                fingerprint,
                rejects,
            })?;
        }
        Ok(journal)
    }

    fn append(&mut self, entry: &Entry) -> Result<(), ImportError> {
        let line = format!(
            "\n{}",
            serde_json::to_string(entry).expect("an entry is JSON")
        );
        self.file
            .write_all(line.as_bytes())
            .map_err(ImportError::io(&self.path))
    }

    pub fn state(&self, batch: usize) -> BatchState {
        self.batches
            .get(&batch)
            .copied()
            .unwrap_or(BatchState::Unsent)
    }

    pub fn note(&mut self, batch: usize, state: BatchState) -> Result<(), ImportError> {
        self.batches.insert(batch, state);
        self.append(&Entry::Batch(batch, state))
    }

    pub fn remove(self) -> Result<(), ImportError> {
        drop(self.file);
        std::fs::remove_file(&self.path).map_err(ImportError::io(&self.path))
    }

    /// Adds to the file of rejected rows, which has the format of the source, with each row's line and reason.
    pub fn reject(&self, format: &Format, rows: &[Rejected]) -> Result<(), ImportError> {
        if rows.is_empty() {
            return Ok(());
        }
        let write = || {
            let mut file = OpenOptions::new()
                .append(true)
                .create(true)
                .open(&self.rejects)?;
            let bytes = match format {
                Format::Csv(dialect) => as_csv(dialect, rows, file.metadata()?.len() == 0)?,
                Format::JsonLines => as_json_lines(rows)?,
            };
            file.write_all(&bytes)
        };
        write().map_err(ImportError::io(&self.rejects))
    }
}

/// Covers all that decides which rows are in which batch, and what they are read as.
fn fingerprint(import: &Import, source: &Source) -> String {
    let Import {
        graph,
        type_name,
        are_edges,
        columns,
        notation,
        batch_rows,
        ..
    } = import;
    let options = format!(
        "{:?}",
        (graph, type_name, are_edges, columns, notation, batch_rows)
    );
    blake3::keyed_hash(source.digest.as_bytes(), options.as_bytes()).to_string()
}

/// An earlier file of rejected rows is never replaced, since someone may be mending it.
fn free_name(folder: &Path, import: &Import, source: &Source) -> String {
    let stem = import
        .file
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    let extension = if matches!(source.format, Format::JsonLines) {
        "jsonl"
    } else {
        "csv"
    };
    let mut name = format!("{stem}.rejected.{extension}");
    let mut number = 1;
    while folder.join(&name).exists() {
        number += 1;
        name = format!("{stem}.rejected-{number}.{extension}");
    }
    name
}

fn as_csv(dialect: &Dialect, rows: &[Rejected], is_start: bool) -> io::Result<Vec<u8>> {
    // Without the mark, Excel reads UTF-8 as the system's code page.
    let start = if is_start {
        "\u{FEFF}".into()
    } else {
        Vec::new()
    };
    let mut writer = csv::WriterBuilder::new()
        .delimiter(dialect.delimiter)
        .flexible(true)
        .from_writer(start);
    let mut write = |added: [&str; 2], cells: &csv::StringRecord| {
        let mut record = added.map(String::from).to_vec();
        for (position, cell) in cells.iter().enumerate() {
            if dialect
                .header
                .get(position)
                .is_some_and(|name| ADDED_COLUMNS.contains(&name))
            {
                continue;
            }
            let is_formula = needs_apostrophe(cell)
                && !cell.starts_with('\'')
                && cell.trim().parse::<f64>().is_err();
            record.push(if is_formula {
                format!("'{cell}")
            } else {
                cell.into()
            });
        }
        writer.write_record(record)
    };
    if is_start {
        write([ADDED_COLUMNS[0], ADDED_COLUMNS[1]], &dialect.header)?;
    }
    for row in rows {
        if let Raw::Cells(cells) = &row.raw {
            write([&row.line.to_string(), &row.reason], cells)?;
        }
    }
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

fn as_json_lines(rows: &[Rejected]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for row in rows {
        let Raw::Json(text) = &row.raw else { continue };
        let added = [
            to_raw_value(&row.line)?,
            to_raw_value(&row.reason)?,
            to_raw_value(text)?,
        ];
        let parsed = serde_json::from_str::<Object>(text);
        // A line that is no object is kept whole, as a string.
        let count = if parsed.is_ok() { 2 } else { 3 };
        let mut object = parsed.unwrap_or_default();
        for (name, value) in ADDED_COLUMNS.into_iter().zip(&added).take(count) {
            object.insert(name.into(), value);
        }
        serde_json::to_writer(&mut bytes, &object)?;
        bytes.push(b'\n');
    }
    Ok(bytes)
}
