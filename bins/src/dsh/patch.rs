//! Edits the text of a `cordis.patch.yml`.
//!
//! Writing parsed YAML back would lose comments and `!!js` tags. So each edit proposes changes to the text,
//! and takes the first that parses to exactly the entries that it means. A YAML editing library would
//! still need that check, since one wrong edit keeps DSH from booting.

use anyhow::{Context, bail, ensure};
use serde_json::json;
use serde_yaml::{Mapping, Value};

use crate::yaml::{self, is_expression, parse_with_expressions};

/// A patch file that DSH can read, or one that is still blank.
pub struct Patch {
    text: String,
    entries: Vec<Value>,
}

/// The row that loads one of our packages.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// Its id, and the package's name.
    pub package: &'a str,
    /// The absolute path of the program.
    pub binary: &'a str,
    /// The absolute path of its `--config`.
    pub config_file: Option<&'a str>,
}

impl Row<'_> {
    fn settings(&self) -> impl Iterator<Item = (&'static str, &str)> {
        [("binary", self.binary)]
            .into_iter()
            .chain(self.config_file.map(|file| ("configFile", file)))
    }

    pub(super) fn block(&self) -> String {
        let settings: String = self
            .settings()
            .map(|(key, value)| format!("        {key}: {}\n", json!(value)))
            .collect();
        format!(
            "- insert:\n    - id: {0}\n      name: {0}\n      config:\n{settings}",
            self.package
        )
    }
}

impl Patch {
    /// Refuses what DSH could not boot from.
    pub fn parse(text: String) -> anyhow::Result<Self> {
        let entries = match parse_with_expressions(text.trim_start_matches('\u{feff}'))? {
            Value::Null => Vec::new(),
            Value::Sequence(entries) if entries.iter().all(Value::is_mapping) => entries,
            _ => bail!("it must be a YAML list of mappings, each starting with `- `"),
        };
        Ok(Self { text, entries })
    }

    /// The whole file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The rows that it adds to DSH, with those inside groups.
    pub fn inserted(&self) -> Vec<&Value> {
        let mut rows: Vec<_> = self
            .entries
            .iter()
            .flat_map(|entry| list(&entry["insert"]))
            .collect();
        let mut next = 0;
        while let Some(&row) = rows.get(next) {
            rows.extend(list(&row["config"]));
            next += 1;
        }
        rows
    }

    /// The entries that change a row from elsewhere.
    pub fn overrides(&self) -> impl Iterator<Item = &Value> {
        self.entries
            .iter()
            .filter(|entry| entry["insert"].is_null())
    }

    /// Whether it loads `package`.
    pub fn has_row(&self, package: &str) -> bool {
        self.inserted().iter().any(|row| row["name"] == package)
    }

    /// The `config` that it gives the row of `package`, without the path of the binary.
    pub fn settings_of(&self, package: &str) -> Mapping {
        // An entry that overrides the row replaces its whole config.
        let overrides = self.overrides().filter(|entry| entry["id"] == package);
        let rows = self
            .inserted()
            .into_iter()
            .filter(|row| row["name"] == package);
        let config = rows
            .chain(overrides)
            .filter_map(|entry| entry["config"].as_mapping())
            .last();
        let mut settings = config.cloned().unwrap_or_default();
        settings.shift_remove("binary");
        settings
    }

    /// With the row added or, if it is there, with its paths brought up to date and the rest kept.
    /// A path that the user has made an expression is kept too.
    pub fn with(mut self, row: Row<'_>) -> anyhow::Result<Self> {
        if !self.has_row(row.package) {
            return self.with_new(row, Mapping::new());
        }
        for (key, value) in row.settings() {
            self = self.set(row.package, key, value)?;
        }
        Ok(self)
    }

    /// With a new row, which also has `settings`.
    pub fn with_new(self, row: Row<'_>, mut settings: Mapping) -> anyhow::Result<Self> {
        for (key, _) in row.settings() {
            settings.shift_remove(key);
        }
        let mut block = row.block();
        if !settings.is_empty() {
            block += &indented(&yaml::to_text(&settings)?, 8, "\n");
        }
        let entry = parse_with_expressions(&block)?[0].clone();

        let appended = [&self.entries[..], std::slice::from_ref(&entry)].concat();
        if let Ok(patch) = choose(&appended, self.with_block(&block)) {
            return Ok(patch);
        }
        // The list is written in brackets, where its start is easier to find than its end.
        let item = flow_item(&entry);
        let in_brackets = self.text.match_indices('[').map(|(at, _)| {
            let (before, after) = self.text.split_at(at + 1);
            format!("{before}{item}{after}")
        });
        choose(&[&[entry], &self.entries[..]].concat(), in_brackets)
    }

    /// The texts with `block` at the end, in place of an empty list, or before an end-of-document mark.
    fn with_block(&self, block: &str) -> impl Iterator<Item = String> {
        let lines = self.lines();
        let newline = self.newline();
        let first_item = lines.iter().find(|line| is_item(line));
        let block = indented(block, first_item.map_or(0, |line| indent(line)), newline);
        let at_end = if self.text.is_empty() || self.text.ends_with(['\n', '\r']) {
            format!("{}{block}", self.text)
        } else {
            format!("{}{newline}{}", self.text, block.trim_end())
        };
        let inside = (0..lines.len()).filter_map(move |at| match lines[at].trim_end() {
            "[]" => Some(splice(&lines, at, at + 1, &block)),
            "..." => Some(splice(&lines, at, at, &block)),
            _ => None,
        });
        std::iter::once(at_end).chain(inside)
    }

    fn set(self, package: &str, key: &str, value: &str) -> anyhow::Result<Self> {
        let mut wanted = self.entries.clone();
        let mut rows = wanted.iter_mut().flat_map(inserted_by).flatten();
        let row = rows.find(|row| row["name"] == package).context(BY_HAND)?;
        ensure!(
            matches!(row["config"], Value::Mapping(_) | Value::Null),
            "the row's `config` must be a mapping"
        );
        let old = std::mem::replace(&mut row["config"][key], value.into());
        if old == value || is_expression(&old) {
            return Ok(self);
        }

        let lines = self.lines();
        let newline = self.newline();
        let new = json!(value).to_string();
        let near = lines_near(&lines, package);
        // First try the new value in place of the old one, which may be written with quotes or without.
        let spellings = [
            json!(old).to_string(),
            old.as_str().unwrap_or("null").to_owned(),
        ];
        let in_place = spellings
            .iter()
            .filter(|old| !old.is_empty())
            .flat_map(|old| replacements(&lines, &near, old, &new));
        // Then a whole line: in place of another, added, or added with a `config:` above it.
        let by_line = near.iter().flat_map(|&at| {
            let margin = indent(lines[at]);
            let setting = format!("{:margin$}{key}: {new}{newline}", "");
            let config = format!("{:margin$}config:{newline}  {setting}", "");
            [
                splice(&lines, at, at + 1, &setting),
                splice(&lines, at, at, &setting),
                splice(&lines, at, at, &config),
            ]
        });
        choose(&wanted, in_place.chain(by_line))
    }

    /// Without the package's row. A list that this empties becomes `[]`, since DSH cannot boot from a blank file.
    pub fn without(self, package: &str) -> anyhow::Result<Self> {
        let is_ours = |row: &Value| row["name"] == package;
        let inserts_ours = |entry: &Value| list(&entry["insert"]).iter().any(is_ours);
        let Some(position) = self.entries.iter().position(inserts_ours) else {
            ensure!(!self.has_row(package), BY_HAND);
            return Ok(self);
        };
        let mut wanted = self.entries.clone();
        let rows = inserted_by(&mut wanted[position]).expect("the row was found in it");
        let row = rows
            .iter()
            .position(is_ours)
            .expect("the row was found in it");
        rows.remove(row);
        if rows.is_empty() {
            wanted.remove(position);
        }

        let mut filler = String::new();
        if wanted.is_empty() {
            filler = format!("[]{}", self.newline());
        }
        let lines = self.lines();
        let items = lines_near(&lines, package)
            .into_iter()
            .filter(|&at| is_item(lines[at]));
        let blocks = items.map(|from| self.without_item(&lines, from, &filler));
        let in_brackets = self
            .text
            .replacen(&flow_item(&self.entries[position]), "", 1);
        choose(&wanted, std::iter::once(in_brackets).chain(blocks))?.without(package)
    }

    /// The text with `filler` in place of the list item that starts at line `from`.
    fn without_item(&self, lines: &[&str], from: usize, filler: &str) -> String {
        let content = (from + 1..lines.len()).filter(|&at| !is_remark(lines[at]));
        let inside = content.take_while(|&at| indent(lines[at]) > indent(lines[from]));
        let end = inside.last().unwrap_or(from) + 1;
        let text = splice(lines, from, end, filler);
        if self.text.ends_with('\n') || end < lines.len() {
            return text;
        }
        text.strip_suffix(self.newline())
            .unwrap_or(&text)
            .to_owned()
    }

    /// A byte order mark counts as a line, so that it outlives the first real one.
    fn lines(&self) -> Vec<&str> {
        let (mark, text) = self
            .text
            .split_at(self.text.len() - self.text.trim_start_matches('\u{feff}').len());
        let mut lines = vec![mark];
        let mut rest = text;
        while !rest.is_empty() {
            // YAML also ends a line at a carriage return alone.
            let end = rest.find(['\r', '\n']).map_or(rest.len(), |at| {
                at + 1 + usize::from(rest[at..].starts_with("\r\n"))
            });
            lines.push(&rest[..end]);
            rest = &rest[end..];
        }
        lines
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }
}

/// Each is parsed whole, so trying every line of a file would take quadratic time.
const MAX_PROPOSALS: usize = 300;

const BY_HAND: &str =
    "its layout does not allow a safe edit, so it is unchanged; edit the row by hand";

fn choose(wanted: &[Value], proposals: impl Iterator<Item = String>) -> anyhow::Result<Patch> {
    proposals
        .take(MAX_PROPOSALS)
        .filter_map(|text| Patch::parse(text).ok())
        .find(|patch| patch.entries == wanted)
        .context(BY_HAND)
}

/// The numbers of all lines, those nearest to a mention of the package first.
fn lines_near(lines: &[&str], package: &str) -> Vec<usize> {
    let mentions: Vec<_> = (0..lines.len())
        .filter(|&at| lines[at].contains(package))
        .collect();
    let mut numbers: Vec<_> = (0..lines.len()).collect();
    numbers.sort_by_cached_key(|&at| {
        let next = mentions.partition_point(|&mention| mention < at);
        mentions[next.saturating_sub(1)..]
            .iter()
            .take(2)
            .map(|mention| mention.abs_diff(at))
            .min()
    });
    numbers
}

/// The texts with one occurrence of `old` replaced, for each on the lines numbered in `order`.
fn replacements(
    lines: &[&str],
    order: &[usize],
    old: &str,
    new: &str,
) -> impl Iterator<Item = String> {
    order.iter().flat_map(move |&at| {
        let line = lines[at];
        line.match_indices(old).map(move |(start, _)| {
            let mut edited = line.to_owned();
            edited.replace_range(start..start + old.len(), new);
            splice(lines, at, at + 1, &edited)
        })
    })
}

fn indented(text: &str, margin: usize, newline: &str) -> String {
    text.lines()
        .map(|line| format!("{:margin$}{line}{newline}", ""))
        .collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_sequence().map_or(&[], Vec::as_slice)
}

fn inserted_by(entry: &mut Value) -> Option<&mut Vec<Value>> {
    entry.get_mut("insert")?.as_sequence_mut()
}

/// An entry for a list that is written in brackets.
fn flow_item(entry: &Value) -> String {
    format!("{},", serde_json::to_string(entry).unwrap_or_default())
}

fn splice(lines: &[&str], from: usize, to: usize, text: &str) -> String {
    [&lines[..from], &[text], &lines[to..]].concat().concat()
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_item(line: &str) -> bool {
    line.split_whitespace().next() == Some("-")
}

fn is_remark(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROW: Row<'_> = Row {
        package: "ours",
        binary: "C:\\My \"Tools\"\\a #1.exe",
        config_file: None,
    };

    fn parse(text: &str) -> Patch {
        Patch::parse(text.into()).unwrap()
    }

    #[test]
    fn removing_the_row_gives_back_every_byte() {
        for text in [
            "[]\n",
            "# notes [a]\n[]\n# more\n",
            "\u{feff}[]\r\n",
            "--- [] # nothing yet\n",
            "- id: a # why\n  config:\n    key: !!js process.env.A ?? ''\n\n# the end\n",
            "\u{feff}- id: a\r\n  disabled: true\r\n",
            "- id: a\n  disabled: true",
            "- id: a\r  text: |+\r    kept\r\r",
            "---\n  - id: a\n    config: &shared {a: 1}\n  - id: b\n    config: *shared\n...\n",
            "- id: a\n  config:\n    text: |+\n      - insert:\n      []\n\n",
            "[\n  {\"id\": \"a\", \"config\": {\"list\": []}}\n]\n",
        ] {
            let added = parse(text).with(ROW).unwrap();
            assert_eq!(
                added.inserted()[0]["config"]["binary"],
                ROW.binary,
                "{text:?}"
            );
            assert_eq!(parse(added.text()).with(ROW).unwrap().text(), added.text());
            let moved = added
                .with(Row {
                    binary: "/new",
                    ..ROW
                })
                .unwrap();
            assert_eq!(moved.inserted()[0]["config"]["binary"], "/new");
            assert_eq!(moved.without("ours").unwrap().text(), text);
        }
    }

    #[test]
    fn a_blank_file_becomes_an_empty_list() {
        for text in ["", "# nothing\n"] {
            assert_eq!(
                parse(text)
                    .with(ROW)
                    .unwrap()
                    .without("ours")
                    .unwrap()
                    .text(),
                format!("{text}[]\n")
            );
        }
    }

    #[test]
    fn a_row_that_the_user_has_edited_keeps_the_edits() {
        let before = "- insert:\n  - name: ours\n    id: mine\n    config:\n      # why\n      port: !!js 1 + 1\n";
        let after = "  # theirs\n  - id: other\n    name: other\n";
        let patch = parse(&format!("{before}      binary: /old # here\n{after}"));
        let patch = patch
            .with(Row {
                binary: "/new",
                ..ROW
            })
            .unwrap();
        assert_eq!(
            patch.text(),
            format!("{before}      binary: \"/new\" # here\n{after}")
        );
        let patch = patch
            .with(Row {
                binary: "/new",
                config_file: Some("/c.yml"),
                ..ROW
            })
            .unwrap();
        assert_eq!(patch.inserted()[0]["config"]["configFile"], "/c.yml");
        assert_eq!(
            patch.without("ours").unwrap().text(),
            format!("- insert:\n{after}")
        );

        let bare = parse("- insert:\n  - id: ours\n    name: ours\n")
            .with(ROW)
            .unwrap();
        assert_eq!(bare.inserted()[0]["config"]["binary"], ROW.binary);
    }

    #[test]
    fn expressions_are_never_rewritten() {
        let row = "- insert:\n  - name: ours\n    config:";
        let computed = format!("{row}\n      binary: !!js process.env.HOME + '/bin/ours'\n");
        assert_eq!(parse(&computed).with(ROW).unwrap().text(), computed);
        for config in ["!!js load()", "!tag"] {
            let refusal = parse(&format!("{row} {config}\n")).with(ROW).err().unwrap();
            assert_eq!(refusal.to_string(), "the row's `config` must be a mapping");
        }
    }

    #[test]
    fn a_row_is_found_among_more_lines_than_can_be_tried() {
        let others = "- id: other\n  disabled: true\n".repeat(MAX_PROPOSALS);
        let patch = parse(&format!("{others}{}{others}", ROW.block()));
        let patch = patch
            .with(Row {
                binary: "/new",
                config_file: Some("/c.yml"),
                ..ROW
            })
            .unwrap();
        assert_eq!(patch.inserted()[0]["config"]["configFile"], "/c.yml");
        assert_eq!(patch.without("ours").unwrap().text(), others.repeat(2));
    }

    #[test]
    fn what_dsh_cannot_read_is_refused() {
        for text in ["id: a\n", "- a\n", "- id: [\n", "- id: a\n---\n- id: b\n"] {
            assert!(Patch::parse(text.into()).is_err(), "{text}");
        }
    }
}
