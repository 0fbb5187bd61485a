//! The file: its format, its columns and its rows.
//!
//! Spreadsheets separate cells by commas, semicolons or tabs, and people put titles above the header. The schema
//! settles both without a guess: the header is the early row that, split by one of those, names the most properties.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use csv::StringRecord;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::value::RawValue;

use super::cell::{CellReader, PropertyType};
use super::error::ImportError;
use super::options::Import;
use super::target::{Field, RowText, Target};
use crate::render::csv::needs_apostrophe;

/// What the file of rejected rows adds to each. They are passed over, so that it can be mended and imported.
pub(super) const ADDED_COLUMNS: [&str; 3] = ["_line", "_error", "_text"];

const DELIMITERS: [u8; 4] = *b",;\t|";
const HEAD_BYTES: u64 = 256 << 10;
const MAX_TITLE_ROWS: usize = 30;
/// Put after the last line. If it does not come back as a row of its own, a quoted cell has swallowed it.
const END_MARK: &str = "\u{FFFF}";
const NOT_TEXT: &str = "is not UTF-8 text. Save the file as CSV in UTF-8, or name its encoding (--encoding gbk, windows-1252, ...)";

pub(super) type Object<'a> = BTreeMap<String, &'a RawValue>;

pub(super) enum Format {
    Csv(Dialect),
    JsonLines,
}

pub(super) struct Dialect {
    pub delimiter: u8,
    line_end: &'static str,
    pub header: StringRecord,
    /// The rows above the header.
    pub title_rows: usize,
    /// Whether spaces follow the delimiters, as they do in a typed file.
    is_padded: bool,
}

/// A row as the file has it.
pub(super) enum Raw {
    Cells(StringRecord),
    Json(String),
}

enum Cell<'a> {
    Text(&'a str),
    Json(&'a str),
    Null,
}

/// A file that has been read through once, and fits its target.
pub(super) struct Source {
    import: Import,
    pub format: Format,
    /// The fields that the file has a column for, in the target's order.
    pub given: Vec<usize>,
    /// For each of those, its header and the position of that.
    headers: Vec<(String, usize)>,
    cells: CellReader,
    pub rows: u64,
    pub digest: blake3::Hash,
}

impl Source {
    pub fn open(import: &Import, target: &Target) -> Result<Self, ImportError> {
        let format = sniff(import, target)?;
        let mut survey = Survey::new(import, target, &format);
        let mut hasher = blake3::Hasher::new();
        each_row(import, &format, Some(&mut hasher), |_, raw| {
            survey.note(&raw);
            true
        })?;
        let columns = match_columns(import, target, survey.headers)
            .map_err(|problem| ImportError::input(&import.file, problem))?;
        Ok(Self {
            import: import.clone(),
            format,
            given: columns.keys().copied().collect(),
            headers: columns.into_values().collect(),
            cells: CellReader {
                notation: import.notation.clone(),
                may_group_by_points: survey.has_decimal_commas,
            },
            rows: survey.rows,
            digest: hasher.finalize(),
        })
    }

    /// Calls `visit` with each row and its line, for as long as that returns true.
    pub fn each_row(&self, visit: impl FnMut(u64, Raw) -> bool) -> Result<(), ImportError> {
        each_row(&self.import, &self.format, None, visit)
    }

    /// The row as GQL, or why it is rejected.
    pub fn convert(&self, raw: &Raw, target: &Target) -> Result<RowText, String> {
        match (raw, &self.format) {
            (Raw::Cells(cells), Format::Csv(dialect)) => {
                check_shape(cells, dialect)?;
                self.write_row(target, |_, position| {
                    Some(self.csv_cell(&cells[position], dialect))
                })
            }
            (Raw::Json(line), _) => {
                let object: Object = serde_json::from_str(line).map_err(|error| {
                    format!(
                        "the line is not one JSON object (column {})",
                        error.column()
                    )
                })?;
                self.write_row(target, |header, _| match object.get(header)?.get() {
                    "null" => Some(Cell::Null),
                    json => Some(Cell::Json(json)),
                })
            }
            (Raw::Cells(_), Format::JsonLines) => unreachable!("only CSV has cells"),
        }
    }

    fn csv_cell<'a>(&self, mut text: &'a str, dialect: &Dialect) -> Cell<'a> {
        if dialect.is_padded {
            text = text.trim();
        }
        // The apostrophe that our own CSV puts before a formula.
        if text.starts_with('\'') && needs_apostrophe(text) {
            text = &text[1..];
        }
        if self
            .cells
            .notation
            .null_words
            .iter()
            .any(|word| word == text.trim())
        {
            return Cell::Null;
        }
        Cell::Text(text)
    }

    fn write_row<'a>(
        &self,
        target: &Target,
        cell_of: impl Fn(&str, usize) -> Option<Cell<'a>>,
    ) -> Result<RowText, String> {
        let mut row = RowText {
            text: String::with_capacity(32 * self.given.len()),
            ends_len: 0,
        };
        for (&index, (header, position)) in self.given.iter().zip(&self.headers) {
            let field = &target.fields[index];
            let cell = cell_of(header, *position);
            // A node can leave a property out, but the rows of a table of edges all have the same columns.
            if cell.is_none() && !target.is_edges() && !field.is_required() {
                continue;
            }
            if !row.text.is_empty() {
                row.text.push_str(", ");
            }
            if !target.is_edges() {
                row.text.extend([&field.quoted_name, ": "]);
            }
            self.write_cell(&mut row.text, field, cell.unwrap_or(Cell::Null))
                .map_err(|why| format!("column {}: {why}", header.trim()))?;
            if field.is_end() {
                row.ends_len = row.text.len();
            }
        }
        Ok(row)
    }

    fn write_cell(&self, out: &mut String, field: &Field, cell: Cell<'_>) -> Result<(), String> {
        let kind = field
            .kind
            .as_ref()
            .expect("a column of an unknown type is refused at the start");
        let is_string = *kind == PropertyType::String;
        let may_be_null = field.property.nullable && !field.is_key;
        let (written, text) = match cell {
            Cell::Json(json) => (self.cells.push_json(out, json, kind), json),
            Cell::Text(text) if !text.trim().is_empty() || is_string && !text.is_empty() => {
                (self.cells.push_text(out, text, kind), text)
            }
            _ => {
                out.push_str(match &field.property.default {
                    _ if may_be_null => "NULL",
                    Some(default) if !field.is_end() => default,
                    _ if is_string && !field.is_key && matches!(cell, Cell::Text(_)) => "\"\"",
                    _ => return Err("a value is required".into()),
                });
                return Ok(());
            }
        };
        written.map_err(|why| {
            let shown = &text[..text.floor_char_boundary(60)];
            let is_null_word = ["null", "n/a", "#n/a", "na", "none", "nan", "\\n", "-"]
                .contains(&&*text.trim().to_lowercase());
            let advice = if is_null_word {
                "; if it stands for no value, say so (--null)"
            } else {
                ""
            };
            format!("{shown:?} {why}{advice}")
        })
    }
}

/// What the first reading learns of a file.
struct Survey {
    rows: u64,
    /// For JSON Lines, the keys so far.
    headers: Vec<String>,
    /// One unknown key is enough for an error, and a file could have a new one in every row.
    max_headers: usize,
    /// The positions of the columns whose numbers have fractions.
    fractional: Vec<usize>,
    has_decimal_commas: bool,
}

impl Survey {
    fn new(import: &Import, target: &Target, format: &Format) -> Self {
        let mut survey = Self {
            rows: 0,
            headers: Vec::new(),
            max_headers: target.fields.len() + import.columns.len() + ADDED_COLUMNS.len() + 1,
            fractional: Vec::new(),
            has_decimal_commas: false,
        };
        let Format::Csv(dialect) = format else {
            return survey;
        };
        // Spreadsheets use semicolons where the comma is taken.
        survey.has_decimal_commas = dialect.delimiter == b';';
        for (position, header) in dialect.header.iter().enumerate() {
            survey.headers.push(header.into());
            if let Some(Some(index)) = meaning(import, target, header)
                && let Some(PropertyType::Float32 | PropertyType::Float64 | PropertyType::Decimal) =
                    target.fields[index].kind
            {
                survey.fractional.push(position);
            }
        }
        survey
    }

    fn note(&mut self, raw: &Raw) {
        self.rows += 1;
        match raw {
            Raw::Cells(cells) => {
                let mut numbers = self
                    .fractional
                    .iter()
                    .filter_map(|&position| cells.get(position));
                self.has_decimal_commas |=
                    numbers.any(|number| number.rfind(',') > number.rfind('.'));
            }
            Raw::Json(line) => {
                let object: Object = serde_json::from_str(line).unwrap_or_default();
                for key in object.into_keys() {
                    if self.headers.len() < self.max_headers && !self.headers.contains(&key) {
                        self.headers.push(key);
                    }
                }
            }
        }
    }
}

fn check_shape(cells: &StringRecord, dialect: &Dialect) -> Result<(), String> {
    let header = &dialect.header;
    let unnamed = header
        .iter()
        .rev()
        .take_while(|name| name.trim().is_empty())
        .count();
    let named = header.len() - unnamed;
    if cells.len() < named {
        return Err(format!(
            "the row has {} cells, and the header has {named}",
            cells.len()
        ));
    }
    for (position, cell) in cells.iter().enumerate() {
        let has_header = header
            .get(position)
            .is_some_and(|name| !name.trim().is_empty());
        if !has_header && !cell.trim().is_empty() {
            let delimiter = char::from(dialect.delimiter);
            return Err(format!(
                "cell {} has no header; a value that holds {delimiter:?} must be in quotes",
                position + 1
            ));
        }
        if dialect.is_padded && cell.starts_with(' ') && cell.trim_start().starts_with('"') {
            return Err(format!(
                "cell {} has a space before its opening quote",
                position + 1
            ));
        }
    }
    Ok(())
}

/// The field that a header stands for. `Some(None)` if it is to be passed over.
fn meaning(import: &Import, target: &Target, header: &str) -> Option<Option<usize>> {
    match import
        .columns
        .iter()
        .find(|(named, _)| named.trim() == header.trim())
    {
        Some((_, Some(property))) => target.field_named(property).map(Some),
        Some((_, None)) => Some(None),
        None => match target.field_named(header) {
            None if header.trim().is_empty() || ADDED_COLUMNS.contains(&header) => Some(None),
            field => field.map(Some),
        },
    }
}

fn list_fields(target: &Target) -> String {
    let names: Vec<_> = target
        .fields
        .iter()
        .map(|field| field.name.as_str())
        .collect();
    format!("{} has the columns {}", target.type_name, names.join(", "))
}

/// The header and its position for each field that has one.
fn match_columns(
    import: &Import,
    target: &Target,
    headers: Vec<String>,
) -> Result<BTreeMap<usize, (String, usize)>, String> {
    let mut columns = BTreeMap::<usize, (String, usize)>::new();
    for (position, header) in headers.into_iter().enumerate() {
        let Some(meaning) = meaning(import, target, &header) else {
            return Err(format!(
                "the column {header:?} is no property; {}. Say which it is (--column HEADER=PROPERTY), or leave it out (--skip-column HEADER)",
                list_fields(target)
            ));
        };
        let Some(index) = meaning else { continue };
        let field = &target.fields[index];
        if let Some((other, _)) = columns.get(&index) {
            return Err(format!(
                "the columns {other:?} and {header:?} both stand for {}",
                field.name
            ));
        }
        if field.kind.is_none() {
            return Err(format!(
                "{} has the type {}, which cannot be imported; leave it out (--skip-column)",
                field.name, field.property.data_type
            ));
        }
        columns.insert(index, (header, position));
    }
    for (index, field) in target.fields.iter().enumerate() {
        if field.is_required() && !columns.contains_key(&index) {
            return Err(format!(
                "there is no column for {}, which is required; {}",
                field.name,
                list_fields(target)
            ));
        }
    }
    Ok(columns)
}

/// The file as UTF-8, without its byte order mark.
fn decoded(import: &Import) -> Result<impl Read + use<>, ImportError> {
    let unknown =
        |label| ImportError::input(&import.file, format!("there is no encoding {label:?}"));
    let encoding = match &import.encoding {
        Some(label) => Some(Encoding::for_label(label.as_bytes()).ok_or_else(|| unknown(label))?),
        None => None,
    };
    let metadata = std::fs::metadata(&import.file).map_err(ImportError::io(&import.file))?;
    if !metadata.is_file() {
        return Err(ImportError::input(
            &import.file,
            "it is not a regular file, and an import reads its file twice",
        ));
    }
    let file = File::open(&import.file).map_err(ImportError::io(&import.file))?;
    Ok(DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(file))
}

fn csv_reader<R: Read>(delimiter: u8, bytes: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(64 << 10)
        .from_reader(bytes)
}

fn sniff(import: &Import, target: &Target) -> Result<Format, ImportError> {
    let refuse = |problem: String| Err(ImportError::input(&import.file, problem));
    let mut head = Vec::new();
    decoded(import)?
        .take(HEAD_BYTES)
        .read_to_end(&mut head)
        .map_err(ImportError::io(&import.file))?;
    let is_utf8 = str::from_utf8(&head).map_or_else(|error| error.error_len().is_none(), |_| true);
    let head = String::from_utf8_lossy(&head);
    let mut marks = head.chars().filter(|part| !part.is_whitespace());
    match (marks.next(), marks.next()) {
        (None, _) => return refuse("it is empty".into()),
        _ if head.lines().next().is_some_and(|first| first.contains('\0')) => return refuse(format!("it {NOT_TEXT}")),
        (Some('['), Some('{')) => return refuse("it is one JSON array; JSON Lines has one object on each line, which `jq -c '.[]'` makes".into()),
        (Some('{'), _) if head.trim_start().lines().next().is_some_and(|first| first.trim() == "{") => {
            return refuse("its objects take several lines; JSON Lines has one on each, which `jq -c .` makes".into());
        }
        (Some('{'), _) if !head.contains('\n') && head.contains("\r{") => {
            return refuse("its lines end with carriage returns alone; JSON Lines needs line feeds".into());
        }
        (Some('{'), _) => return Ok(Format::JsonLines),
        // A stray first line is then rejected like any other.
        _ if import.file.extension().is_some_and(|extension| extension == "jsonl" || extension == "ndjson") => return Ok(Format::JsonLines),
        _ => {}
    }

    let line_end = match head.find(['\r', '\n']).map(|at| &head[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    };
    let mut best = None;
    let mut most_named = 0;
    for delimiter in DELIMITERS {
        let rows = csv_reader(delimiter, head.as_bytes())
            .into_records()
            .map_while(Result::ok);
        for (title_rows, header) in rows.take(MAX_TITLE_ROWS).enumerate() {
            let named = header
                .iter()
                .filter(|name| matches!(meaning(import, target, name), Some(Some(_))))
                .count();
            if named > most_named {
                let is_padded = header
                    .iter()
                    .any(|name| name.starts_with(' ') && !name.trim().is_empty());
                most_named = named;
                best = Some(Dialect {
                    delimiter,
                    line_end,
                    header,
                    title_rows,
                    is_padded,
                });
            }
        }
    }
    match best {
        Some(dialect) => Ok(Format::Csv(dialect)),
        None if !is_utf8 => refuse(format!("it {NOT_TEXT}")),
        None => refuse(format!(
            "it has no header that names a property, with commas, semicolons or tabs between the names; {}",
            list_fields(target)
        )),
    }
}

/// Reads the file through, and gives all of its text to `hasher`.
fn each_row(
    import: &Import,
    format: &Format,
    hasher: Option<&mut blake3::Hasher>,
    visit: impl FnMut(u64, Raw) -> bool,
) -> Result<(), ImportError> {
    let bytes = Hashing {
        inner: decoded(import)?,
        hasher,
    };
    match format {
        Format::Csv(dialect) => each_csv_row(&import.file, bytes, dialect, visit),
        Format::JsonLines => each_json_row(&import.file, bytes, visit),
    }
}

struct Hashing<'h, R> {
    inner: R,
    hasher: Option<&'h mut blake3::Hasher>,
}

impl<R: Read> Read for Hashing<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.inner.read(buffer)?;
        if let Some(hasher) = &mut self.hasher {
            hasher.update(&buffer[..len]);
        }
        Ok(len)
    }
}

fn each_json_row(
    path: &Path,
    bytes: impl Read,
    mut visit: impl FnMut(u64, Raw) -> bool,
) -> Result<(), ImportError> {
    for (number, line) in (1..).zip(BufReader::with_capacity(64 << 10, bytes).lines()) {
        let line = match line {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return Err(ImportError::input(
                    path,
                    format!("line {number} {NOT_TEXT}"),
                ));
            }
            line => line.map_err(ImportError::io(path))?,
        };
        if !line.trim().is_empty() && !visit(number, Raw::Json(line)) {
            break;
        }
    }
    Ok(())
}

fn each_csv_row(
    path: &Path,
    bytes: impl Read,
    dialect: &Dialect,
    mut visit: impl FnMut(u64, Raw) -> bool,
) -> Result<(), ImportError> {
    let last_line = format!("{0}{END_MARK}{0}", dialect.line_end);
    let end = Cursor::new(&last_line);
    let mut reader = csv_reader(dialect.delimiter, bytes.chain(end));
    let mut record = csv::ByteRecord::new();
    let mut count = 0;
    let mut line = 0;
    while reader
        .read_byte_record(&mut record)
        .map_err(|error| ImportError::io(path)(error.into()))?
    {
        count += 1;
        // The reader counts line feeds. It has passed those in the row, and the last one unless that follows a return.
        let breaks = record
            .as_slice()
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count() as u64;
        let is_swallowing = record.as_slice().ends_with(last_line.as_bytes());
        line = match dialect.line_end {
            "\r" => count,
            line_end => {
                reader.position().line() - breaks - u64::from(line_end == "\n" && !is_swallowing)
            }
        };
        let Ok(cells) = StringRecord::from_byte_record(record.clone()) else {
            return Err(ImportError::input(path, format!("line {line} {NOT_TEXT}")));
        };
        if is_swallowing {
            break;
        }
        if cells.as_slice() == END_MARK {
            return Ok(());
        }
        // A header comes again where files were joined.
        let is_data = count > dialect.title_rows as u64
            && cells != dialect.header
            && !cells.as_slice().trim().is_empty();
        if is_data && !visit(line, Raw::Cells(cells)) {
            return Ok(());
        }
    }
    Err(ImportError::input(
        path,
        format!("a quote on line {line} is never closed"),
    ))
}
