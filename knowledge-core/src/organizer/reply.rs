//! Reads whatever a model wrote. A reply in a nearby shape is understood, and one with text in a place that
//! means nothing here fails, so that no job succeeds with its facts dropped.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::proposal::{Proposal, bare};
use crate::category::Category;
use crate::{id, markdown, text};

const MAX_PAGES: usize = 12;
const MAX_ITEMS: usize = 100;
const MAX_TITLE_CHARS: usize = 80;
const MAX_SUMMARY_CHARS: usize = 300;
/// How many opening brackets are tried, which keeps a reply full of them from costing its length squared.
const MAX_STARTS: usize = 32;

/// Fields that say nothing about the subject, by their names in lower case and without `_`.
const BOOKKEEPING: &str = "id action operation type kind draft new isnew status writein language lang tags keywords \
    source sources citation citations reason reasoning rationale thought thoughts confidence updated log order index";

#[derive(Debug, Default)]
pub(super) struct Reply {
    pub pages: Vec<PageReply>,
    /// The ids of the note's blocks that are to go on no page.
    pub skip: Vec<String>,
    pub log: String,
    pub remarks: Vec<String>,
}

/// A proposal whose blocks are still numbers.
#[derive(Debug, Default)]
pub(super) struct PageReply {
    pub proposal: Proposal,
    pub placements: Vec<Placement>,
    pub edits: Vec<Edit>,
}

#[derive(Debug, Default)]
pub(super) struct Placement {
    /// An id such as `N1`, or else a block that the model has written out.
    pub block: String,
    pub caption: String,
    pub replaces: String,
}

#[derive(Debug)]
pub(super) struct Edit {
    pub block: String,
    pub old: String,
    pub after_step: Option<usize>,
    pub new: String,
}

impl Reply {
    pub fn parse(written: &str) -> Result<Self, String> {
        let mut reply = Self::default();
        for value in find_json(written, "pages", holds_pages)? {
            reply.read(value)?;
        }
        if reply.pages.len() > MAX_PAGES {
            let cut: Vec<String> = reply
                .pages
                .drain(MAX_PAGES..)
                .map(|page| page.proposal.title)
                .collect();
            reply.remarks.push(format!(
                "left out the pages after the first {MAX_PAGES}: {}",
                cut.join(", ")
            ));
        }
        Ok(reply)
    }

    /// Takes a page, a list of pages, or anything that wraps those.
    fn read(&mut self, value: Value) -> Result<(), String> {
        match unquoted(value) {
            Value::Array(items) => items.into_iter().try_for_each(|item| self.read(item)),
            Value::Object(object) if is_page(&object) => self.read_page(Fields(object)),
            Value::Object(object) => {
                let mut fields = Fields(object);
                self.skip
                    .extend(fields.list("skip skipped").iter().map(|id| block_id(id)));
                let log = fields.text("log summary message");
                if !log.is_empty() {
                    self.log = text::clip(&markdown::plain_line(&log), 200);
                }
                // These are about the reply, not about any subject.
                fields.take("title note comment explanation");
                for (key, mut value) in fields.0 {
                    // Pages can be given as a map from each title to its page.
                    if let Value::Object(page) = &mut value
                        && has_content(page)
                        && !is_page(page)
                    {
                        page.insert("title".into(), key.clone().into());
                    }
                    value = unquoted(value);
                    if holds_pages(&value) {
                        self.read(value)?;
                    } else {
                        Fields(Map::from_iter([(key, value)])).finish()?;
                    }
                }
                Ok(())
            }
            other if texts(&other).is_empty() => Ok(()),
            _ => Err("the model's reply has text where a page should be".into()),
        }
    }

    fn read_page(&mut self, mut fields: Fields) -> Result<(), String> {
        let path = fields.text("path existingpath existing");
        let mut title =
            text::nfc(&markdown::plain_line(&fields.text("title name subject"))).into_owned();
        if title.is_empty() {
            title = id::last_segment(&id::PageId::of_file(bare(&path))).to_owned();
        }
        if text::longer_than(&title, MAX_TITLE_CHARS) {
            title = text::head(&title, MAX_TITLE_CHARS).to_owned();
            self.remarks.push(format!(
                "cut the title “{title}” at {MAX_TITLE_CHARS} characters"
            ));
        }
        let mut page = PageReply::default();
        let proposal = &mut page.proposal;
        proposal.aliases = fields
            .list("aliases alias")
            .iter()
            .map(|alias| markdown::plain_line(alias))
            .collect();
        proposal
            .aliases
            .retain(|alias| !text::longer_than(alias, MAX_TITLE_CHARS));
        proposal.category = Category::of_page(&fields.text("category"));
        proposal.summary = text::one_line(&fields.text("summary"));
        proposal.definition = fields.text("definition description content body text");
        proposal.points =
            fields.list("keypoints keypoint points facts keyfacts bullets details notes");
        if text::longer_than(&proposal.summary, MAX_SUMMARY_CHARS) {
            proposal.definition = [proposal.definition.as_str(), &proposal.summary]
                .join("\n\n")
                .trim()
                .to_owned();
            proposal.summary = String::new();
        }
        let steps = fields.list("steps procedure");
        if steps.len() > 1 {
            let numbered: Vec<String> = steps
                .iter()
                .zip(1..)
                .map(|(step, number)| format!("{number}. {step}"))
                .collect();
            proposal.points.push(numbered.join("\n"));
        } else {
            proposal.points.extend(steps);
        }
        proposal.supplements = fields.list("supplements supplement examples commands code");
        for mut item in fields.items("outdated obsolete superseded") {
            if let Value::Object(object) = item {
                let mut pair = Fields(object);
                proposal.outdated.extend(pair.list("old outdated block"));
                proposal.points.extend(pair.list("new replacement"));
                item = Value::Object(pair.0);
            }
            proposal.outdated.extend(texts(&item));
        }
        for item in fields.items("relations related links") {
            proposal.relations.extend(match item {
                Value::Object(object) => Fields(object)
                    .list("target path title label page name")
                    .into_iter()
                    .take(1)
                    .collect(),
                other => texts(&other),
            });
        }
        let conflicts = fields.text("conflicts conflict contradictions");
        if !denies_conflict(&conflicts) {
            proposal.conflicts = conflicts;
        }
        for list in [
            &mut proposal.points,
            &mut proposal.supplements,
            &mut proposal.relations,
        ] {
            if list.len() > MAX_ITEMS {
                self.remarks.push(format!(
                    "left out {} items of “{title}” after the first {MAX_ITEMS}",
                    list.len() - MAX_ITEMS
                ));
                list.truncate(MAX_ITEMS);
            }
        }
        page.placements = fields
            .items("blocks block")
            .into_iter()
            .map(Placement::of)
            .collect::<Result<_, _>>()?;
        page.edits = fields
            .items("edits edit")
            .into_iter()
            .map(Edit::of)
            .collect::<Result<_, _>>()?;
        self.skip
            .extend(fields.list("skip").iter().map(|id| block_id(id)));
        fields.finish()?;

        if !title.chars().any(char::is_alphanumeric) {
            if page.proposal.has_text() {
                return Err("the model's reply has a page with no title".into());
            }
            return Ok(());
        }
        page.proposal.path = path;
        page.proposal.title = title;
        self.pages.push(page);
        Ok(())
    }
}

impl Placement {
    fn of(item: Value) -> Result<Self, String> {
        let Value::Object(object) = item else {
            return Ok(Self {
                block: block_id(&texts(&item).concat()),
                ..Self::default()
            });
        };
        let mut fields = Fields(object);
        let id = fields.text("block id number ref");
        let written = fields.text("text code content");
        let placement = Self {
            block: if id.is_empty() {
                written
            } else {
                block_id(&id)
            },
            caption: fields.text("caption title label description"),
            replaces: block_id(&fields.text("replaces replace")),
        };
        fields.finish().map(|()| placement)
    }
}

impl Edit {
    fn of(item: Value) -> Result<Self, String> {
        let Value::Object(object) = item else {
            return Err("the model's reply has an edit that names no block".into());
        };
        let mut fields = Fields(object);
        let exact = |values: Vec<Value>| {
            values
                .iter()
                .map(|value| {
                    value
                        .as_str()
                        .map_or_else(|| value.to_string(), str::to_owned)
                })
                .collect()
        };
        let edit = Self {
            block: block_id(&fields.text("block id")),
            old: exact(fields.take("old from find")),
            after_step: fields.text("afterstep after").parse().ok(),
            new: exact(fields.take("new to replace text step")),
        };
        fields.finish().map(|()| edit)
    }
}

/// `N1` for `[n1]` or `1`. Anything that is no id stays as it is.
pub(super) fn block_id(written: &str) -> String {
    let id = written.trim().trim_matches(['[', ']']).to_uppercase();
    let number = id.strip_prefix(['N', 'P']).unwrap_or(&id);
    match number.parse::<usize>() {
        Ok(_) if number == id => format!("N{id}"),
        Ok(_) => id,
        Err(_) => written.to_owned(),
    }
}

/// An object whose fields are taken out one by one, under any of their names.
struct Fields(Map<String, Value>);

impl Fields {
    fn take(&mut self, names: &str) -> Vec<Value> {
        let mut taken = Vec::new();
        for name in names.split(' ') {
            let keys: Vec<String> = self
                .0
                .keys()
                .filter(|key| field_name(key) == name)
                .cloned()
                .collect();
            taken.extend(keys.iter().filter_map(|key| self.0.remove(key)));
        }
        taken.retain(|value| !value.is_null());
        taken
    }

    fn items(&mut self, names: &str) -> Vec<Value> {
        let mut items = Vec::new();
        for value in self.take(names) {
            match value {
                Value::Array(inner) => items.extend(inner),
                other => items.push(other),
            }
        }
        items.retain(|item| !texts(item).is_empty());
        items
    }

    fn text(&mut self, names: &str) -> String {
        let mut paragraphs: Vec<String> = self.take(names).iter().flat_map(texts).collect();
        paragraphs.dedup();
        paragraphs.join("\n\n")
    }

    /// The items of a list, less their bullets. Numbered ones stay together, as the steps that they are.
    fn list(&mut self, names: &str) -> Vec<String> {
        let mut items = Vec::new();
        for value in self.take(names) {
            match value.as_str() {
                Some(lines) if markdown::blocks(&format!("\n{lines}")).is_empty() => {
                    items.extend(lines.lines().flat_map(|line| texts(&line.into())));
                }
                _ => items.extend(texts(&value)),
            }
        }
        let is_numbered = |item: &String| {
            item.starts_with(|c: char| c.is_ascii_digit()) && markdown::without_bullet(item) != item
        };
        if items.len() > 1 && items.iter().all(is_numbered) {
            return vec![items.join("\n")];
        }
        let is_steps = |item: &String| is_numbered(item) && item.contains('\n');
        items
            .iter()
            .map(|item| {
                if is_steps(item) {
                    item
                } else {
                    markdown::without_bullet(item)
                }
            })
            .map(str::to_owned)
            .collect()
    }

    /// Fails if a field that says something has not been taken.
    fn finish(mut self) -> Result<(), String> {
        self.take(BOOKKEEPING);
        match self.0.iter().find(|(_, value)| !texts(value).is_empty()) {
            Some((key, _)) => Err(format!(
                "the model's reply has text under `{}`, which is not a field",
                text::clip(key, 40)
            )),
            None => Ok(()),
        }
    }
}

fn field_name(key: &str) -> String {
    key.to_lowercase().replace(['_', '-', ' '], "")
}

/// The statements in a value of any shape. An object is one statement, such as `{"text": "…"}`.
fn texts(value: &Value) -> Vec<String> {
    let statement = match value {
        Value::String(text) => text.trim().replace("\r\n", "\n"),
        Value::Number(number) => number.to_string(),
        Value::Array(items) => return items.iter().flat_map(texts).collect(),
        Value::Object(object) => {
            let is_among =
                |key: &str, names: &str| names.split(' ').any(|name| name == field_name(key));
            let mut parts = Vec::new();
            for (key, value) in object.iter().filter(|(key, _)| !is_among(key, BOOKKEEPING)) {
                let said = texts(value).join("; ");
                if is_among(
                    key,
                    "text point fact content statement value description detail",
                ) {
                    parts.push(said);
                } else if is_among(key, "title label name key") {
                    parts.insert(0, said);
                } else if !said.is_empty() {
                    parts.push(format!("{key}: {said}"));
                }
            }
            parts.retain(|part| !part.is_empty());
            parts.join(" — ")
        }
        Value::Null | Value::Bool(_) => String::new(),
    };
    if says_nothing(&statement) {
        Vec::new()
    } else {
        vec![statement]
    }
}

/// JSON that has been put in a string.
fn unquoted(value: Value) -> Value {
    match value.as_str() {
        Some(text) if text.trim_start().starts_with(['{', '[']) => {
            serde_json::from_str(text).unwrap_or(value)
        }
        _ => value,
    }
}

fn has_field(object: &Map<String, Value>, names: &[&str]) -> bool {
    object
        .keys()
        .any(|key| names.contains(&field_name(key).as_str()))
}

fn has_content(object: &Map<String, Value>) -> bool {
    has_field(object, &["keypoints", "points", "definition"])
}

fn is_page(object: &Map<String, Value>) -> bool {
    has_field(object, &["title", "name", "path"]) && !has_field(object, &["pages"])
}

fn holds_pages(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_pages),
        Value::Object(object) => {
            has_field(object, &["pages"])
                || is_page(object)
                || has_content(object)
                || object.values().any(holds_pages)
        }
        _ => false,
    }
}

/// The first JSON value that `fits`, and any more that follow it directly. The JSON parser finds their ends, so
/// fences around them or inside their strings do not matter.
pub(super) fn find_json(
    written: &str,
    key: &str,
    fits: fn(&Value) -> bool,
) -> Result<Vec<Value>, String> {
    let answer = match written.split_once("</think>") {
        Some((thoughts, answer)) if !thoughts.trim_start().starts_with(['{', '`']) => answer,
        _ => written,
    };
    if answer.trim().is_empty() {
        return Err("the model's reply is empty".into());
    }
    for (start, _) in answer.match_indices(['{', '[']).take(MAX_STARTS) {
        let mut values = serde_json::Deserializer::from_str(&answer[start..]).into_iter::<Value>();
        // One page from the inside of a broken reply must not pass for the whole.
        let opens_object = answer[start..]
            .trim_start_matches(['{', '[', ' ', '\n', '\r', '\t'])
            .starts_with('"');
        match values.next() {
            Some(Ok(first)) if fits(&first) => {
                let mut found = vec![first];
                let mut rest = &answer[start + values.byte_offset()..];
                while let Some((next, after)) = first_value(
                    rest.trim_start_matches([',', '`', ' ', '\n', '\r'])
                        .trim_start_matches("json"),
                ) {
                    found.push(next);
                    rest = after;
                }
                found.retain(fits);
                return Ok(found);
            }
            Some(Err(error)) if opens_object && error.is_eof() => {
                return Err("the model's reply stops half way".into());
            }
            Some(Err(error)) if opens_object => {
                return Err(format!("the model's reply is not valid JSON: {error}"));
            }
            _ => {}
        }
    }
    Err(format!("the model's reply has no JSON object with `{key}`"))
}

/// The whole pages of a reply that was cut off while it gave a page again. Small models go round like this
/// once they have said everything, so nothing is missing.
pub(super) fn before_repeating(written: &str) -> Option<String> {
    let mut rest = written.split_once("\"pages\"")?.1.split_once('[')?.1;
    let mut pages = Vec::new();
    let mut titles = HashSet::new();
    let mut is_repeating = false;
    while let Some((page, after)) = first_value(rest).filter(|(page, _)| page.is_object()) {
        is_repeating = !titles.insert(page["title"].to_string());
        pages.push(page);
        rest = after.trim_start().trim_start_matches(',');
    }
    if let Some((title, _)) = rest
        .split_once("\"title\":")
        .and_then(|(_, title)| first_value(title))
    {
        is_repeating = titles.contains(&title.to_string());
    }
    is_repeating.then(|| json!({"pages": pages}).to_string())
}

/// The JSON value that a text opens with, and what follows it.
fn first_value(text: &str) -> Option<(Value, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next()?.ok()?;
    Some((value, &text[values.byte_offset()..]))
}

/// Whether a text is a way of writing "none".
fn says_nothing(written: &str) -> bool {
    let letters: String = written
        .to_lowercase()
        .chars()
        .filter(|c| c.is_alphanumeric())
        .collect();
    [
        "",
        "无",
        "暂无",
        "没有",
        "待补充",
        "none",
        "null",
        "na",
        "no",
        "nothing",
    ]
    .contains(&letters.as_str())
}

/// Whether a text only says that there is no conflict, as small models like to write.
fn denies_conflict(written: &str) -> bool {
    let lower = written.to_lowercase();
    let opening = lower.trim_start_matches(|c: char| !c.is_alphanumeric());
    let denials =
        "none,|none.|no,|no |there is no |there are no |无|暂无|没有|未发现|未见|不存在|目前没有";
    let denies = denials.split('|').any(|denial| opening.starts_with(denial))
        || [
            "does not conflict",
            "do not conflict",
            "does not contradict",
        ]
        .iter()
        .any(|denial| lower.contains(denial));
    let topics = ["矛盾", "冲突", "分歧", "不同说法", "conflict", "contradict"];
    let is_brief = !text::longer_than(
        opening,
        if opening.contains(text::is_unspaced) {
            16
        } else {
            100
        },
    );
    denies
        && is_brief
        && topics.iter().any(|topic| lower.contains(topic))
        && !text::mentions(&lower, "but however except 但 不过")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_object_is_found_in_any_wrapping() {
        let json = r#"{"pages": [{"name": "T", "description": "```sh\nls {}\n```", "points": "- a\n- b"}]}"#;
        for reply in [
            json.to_owned(),
            format!("Here {{is}} it:\n```json\n{json}\n```\nDone {{}}"),
            format!("<think>maybe {{\"pages\": []}}</think>{json}"),
        ] {
            let page = &Reply::parse(&reply).unwrap().pages[0].proposal;
            assert_eq!(
                (page.title.as_str(), page.definition.as_str()),
                ("T", "```sh\nls {}\n```")
            );
            assert_eq!(page.points, ["a", "b"]);
        }
    }

    #[test]
    fn a_nearby_shape_is_understood_or_fails() {
        for reply in [
            r#"{"pages": [{"title": "T", "keyPoints": [{"text": "a"}, {"point": "b", "confidence": 1}]}]}"#,
            r#"[{"Title": "T", "key_points": [["a"], ["b"]]}]"#,
            r#"{"title": "T", "facts": "- a\n- b"}"#,
            r#"{"result": {"pages": {"T": {"keyPoints": ["a", "b"]}}}}"#,
            r#"{"pages": "[{\"path\": \"wiki/x/T\", \"points\": [\"a\"], \"details\": [\"b\"]}]"}"#,
        ] {
            let page = Reply::parse(reply).unwrap().pages.remove(0).proposal;
            assert_eq!(
                (page.title.as_str(), page.points.join("")),
                ("T", "ab".to_owned()),
                "{reply}"
            );
        }
        for reply in [
            r#"{"pages": [{"title": "T", "summary": "S", "gotchas": ["a"]}]}"#,
            r#"{"pages": [{"title": "T", "summary": "S"}], "keyPoints": ["a"]}"#,
            r#"{"pages": [{"title": "T", "summary": "S"}, {"keyPoints": ["a"]}]}"#,
            r#"{"pages": [{"title": "T", "summary": "S"}, {"title": "U",}]}"#,
        ] {
            assert!(Reply::parse(reply).is_err(), "{reply}");
        }
    }

    #[test]
    fn half_a_reply_is_no_reply() {
        let error =
            Reply::parse(r#"{"pages": [{"title": "A"}, {"title": "B", "defin"#).unwrap_err();
        assert_eq!(error, "the model's reply stops half way");
    }

    #[test]
    fn a_cut_off_reply_counts_only_if_it_was_going_round() {
        let titles = |cut: &str| {
            let whole = before_repeating(&format!(
                r#"{{"pages": [{{"title": "A", "summary": "S"}}, {cut}"#
            ))?;
            Some(
                Reply::parse(&whole)
                    .unwrap()
                    .pages
                    .into_iter()
                    .map(|page| page.proposal.title)
                    .collect::<String>(),
            )
        };
        assert_eq!(
            titles(r#"{"path": "x", "title": "A", "keyPoints"#).as_deref(),
            Some("A")
        );
        assert_eq!(
            titles(r#"{"title": "A", "summary": "T"}, {"pa"#).as_deref(),
            Some("AA")
        );
        assert_eq!(
            titles(r#"{"title": "A", "summary": "T"}, {"title": "B", "summ"#),
            None
        );
        assert_eq!(titles(r#"{"title": "A"#), None);
    }

    #[test]
    fn ways_of_saying_none_are_no_conflict() {
        let conflicts = |text| {
            let reply = json!({"title": "T", "conflicts": text}).to_string();
            Reply::parse(&reply)
                .unwrap()
                .pages
                .remove(0)
                .proposal
                .conflicts
        };
        for text in [
            "无",
            "（暂无）",
            "N/A",
            "None.",
            "No conflicts found.",
            "未发现明显矛盾。",
            "None, the Marrow Street ferry timetable does not conflict with anything.",
        ] {
            assert_eq!(conflicts(text), "");
        }
        for text in [
            "一说 90 秒，一说 45 秒，两者矛盾。",
            "Node 1 conflicts with node 2.",
            "No conflict on the port, but one source says 5 GB.",
        ] {
            assert_eq!(conflicts(text), text);
        }
    }
}
