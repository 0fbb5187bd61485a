//! Finds the proposal in whatever a model wrote.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::statements::passages;
use crate::{Category, markdown, text};

const MAX_PAGES: usize = 6;
const MAX_ITEMS: usize = 40;
/// How many opening braces are tried, which keeps a reply full of them from costing its length squared.
const MAX_STARTS: usize = 32;

#[derive(Debug, Clone)]
pub(super) struct Reply {
    pub pages: Vec<Proposal>,
    pub log: String,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Proposal {
    pub path: String,
    pub title: String,
    pub category: Option<Category>,
    pub summary: String,
    pub definition: String,
    pub points: Vec<String>,
    pub outdated: Vec<String>,
    /// Statements that the model called outdated only when it was asked about them.
    pub superseded: Vec<String>,
    pub supplements: Vec<String>,
    pub relations: Vec<String>,
    pub conflicts: String,
}

impl Reply {
    pub fn parse(written: &str) -> Result<Self, String> {
        let object = find_object(written, "pages", Value::is_array)?;
        let pages = object["pages"]
            .as_array()
            .into_iter()
            .flatten()
            .map(Proposal::of);
        let is_usable = |page: &Proposal| {
            page.title.chars().any(char::is_alphanumeric)
                && (page.has_text() || !page.outdated.is_empty() || !page.relations.is_empty())
        };
        let pages = pages.filter(is_usable).take(MAX_PAGES).collect();
        Ok(Self {
            pages,
            log: text::clip(&markdown::plain_line(&string(&object, &["log"])), 200),
        })
    }
}

/// The JSON parser finds the object's end, so fences around it or inside its strings do not matter.
pub(super) fn find_object(
    written: &str,
    key: &str,
    fits: fn(&Value) -> bool,
) -> Result<Value, String> {
    let answer = match written.split_once("</think>") {
        Some((thoughts, answer)) if !thoughts.trim_start().starts_with(['{', '`']) => answer,
        _ => written,
    };
    if answer.trim().is_empty() {
        return Err("the model's reply is empty".into());
    }
    let mut problem = format!("the model's reply has no JSON object with `{key}`");
    for (start, _) in answer.match_indices('{').take(MAX_STARTS) {
        let opens_proposal = answer[start + 1..]
            .trim_start()
            .starts_with(&format!("\"{key}\""));
        match serde_json::Deserializer::from_str(&answer[start..])
            .into_iter::<Value>()
            .next()
        {
            Some(Ok(object)) if fits(&object[key]) => return Ok(object),
            Some(Err(error)) if error.is_eof() => {
                problem = "the model's reply stops half way".into()
            }
            Some(Err(error)) if opens_proposal => {
                problem = format!("the model's reply is not valid JSON: {error}")
            }
            _ => {}
        }
    }
    Err(problem)
}

/// The whole pages of a reply that was cut off while it gave a page again. Small models go round like this
/// once they have said everything, so nothing is missing.
pub(super) fn before_repeating(written: &str) -> Option<String> {
    let mut rest = written.split_once("\"pages\"")?.1.split_once('[')?.1;
    let (mut pages, mut titles) = (Vec::new(), HashSet::new());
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

impl Proposal {
    /// Whether it has anything to put on a page.
    pub fn has_text(&self) -> bool {
        [&self.summary, &self.definition, &self.conflicts]
            .iter()
            .any(|text| !text.is_empty())
            || !self.points.is_empty()
            || !self.supplements.is_empty()
    }

    /// Its key points, and the sentences of its definition.
    pub fn statements(&self) -> impl Iterator<Item = &str> {
        self.points
            .iter()
            .map(String::as_str)
            .chain(passages(&self.definition))
            .map(str::trim)
    }

    fn of(page: &Value) -> Self {
        let conflicts = string(page, &["conflicts", "contradictions"]);
        let relation = |item: &Value| {
            item.as_str().map_or_else(
                || string(item, &["target", "path", "title", "label"]),
                Into::into,
            )
        };
        let relations = match &page["relations"] {
            Value::Array(items) => items.iter().map(relation).take(MAX_ITEMS).collect(),
            other => list(other),
        };
        Self {
            path: string(page, &["path", "existingPath", "existing"]),
            title: text::head(
                &text::nfc(&markdown::plain_line(&string(page, &["title", "name"]))),
                80,
            )
            .to_owned(),
            category: Category::of_page(&string(page, &["category"])),
            summary: text::clip(&markdown::plain_line(&string(page, &["summary"])), 300),
            definition: string(page, &["definition", "description"]),
            points: field(page, &["keyPoints", "key_points", "points"]).map_or(Vec::new(), list),
            outdated: field(page, &["outdated"]).map_or(Vec::new(), list),
            superseded: Vec::new(),
            supplements: field(page, &["supplements", "supplement"]).map_or(Vec::new(), list),
            relations,
            conflicts: if says_nothing(&conflicts) || denies_conflict(&conflicts) {
                String::new()
            } else {
                conflicts
            },
        }
    }
}

fn field<'a>(object: &'a Value, names: &[&str]) -> Option<&'a Value> {
    names.iter().find_map(|name| {
        object
            .get(name)
            .filter(|value| !value.is_null() && *value != "")
    })
}

fn string(object: &Value, names: &[&str]) -> String {
    match field(object, names) {
        Some(Value::String(text)) => text.trim().replace("\r\n", "\n"),
        Some(Value::Number(number)) => number.to_string(),
        other => other.map_or(Vec::new(), list).join("\n\n"),
    }
}

/// The texts of an array, or the lines of one text.
fn list(value: &Value) -> Vec<String> {
    let items: Vec<&str> = match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().unwrap_or_default().lines().collect(),
    };
    let items = items
        .into_iter()
        .map(markdown::without_bullet)
        .filter(|item| !says_nothing(item));
    items.map(str::to_owned).take(MAX_ITEMS).collect()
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
            let page = &Reply::parse(&reply).unwrap().pages[0];
            assert_eq!(
                (page.title.as_str(), page.definition.as_str()),
                ("T", "```sh\nls {}\n```")
            );
            assert_eq!(page.points, ["a", "b"]);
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
                    .map(|page| page.title)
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
        let conflicts = |text| Proposal::of(&json!({"conflicts": text})).conflicts;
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
