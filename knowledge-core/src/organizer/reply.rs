//! Finds the proposal in whatever a model wrote.

use serde_json::Value;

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
    pub supplements: Vec<String>,
    pub relations: Vec<String>,
    pub conflicts: String,
}

impl Reply {
    pub fn parse(written: &str) -> Result<Self, String> {
        let answer = match written.split_once("</think>") {
            Some((thoughts, answer)) if !thoughts.trim_start().starts_with(['{', '`']) => answer,
            _ => written,
        };
        if answer.trim().is_empty() {
            return Err("the model's reply is empty".into());
        }
        let object = find_object(answer)?;
        let pages = object["pages"].as_array().into_iter().flatten().map(Proposal::of);
        let pages =
            pages.filter(|page| page.title.chars().any(char::is_alphanumeric)).take(MAX_PAGES).collect();
        Ok(Self { pages, log: text::clip(&markdown::plain_line(&string(&object, &["log"])), 200) })
    }
}

/// The JSON parser finds the object's end, so fences around it or inside its strings do not matter.
fn find_object(answer: &str) -> Result<Value, String> {
    let mut problem = "the model's reply has no JSON object with `pages`".to_owned();
    for (start, _) in answer.match_indices('{').take(MAX_STARTS) {
        let opens_proposal = answer[start + 1..].trim_start().starts_with("\"pages\"");
        match serde_json::Deserializer::from_str(&answer[start..]).into_iter::<Value>().next() {
            Some(Ok(object)) if object["pages"].is_array() => return Ok(object),
            Some(Err(error)) if error.is_eof() => problem = "the model's reply stops half way".into(),
            Some(Err(error)) if opens_proposal => {
                problem = format!("the model's reply is not valid JSON: {error}")
            }
            _ => {}
        }
    }
    Err(problem)
}

impl Proposal {
    fn of(page: &Value) -> Self {
        let conflicts = string(page, &["conflicts", "contradictions"]);
        let relation = |item: &Value| {
            item.as_str().map_or_else(|| string(item, &["target", "path", "title", "label"]), Into::into)
        };
        let relations = match &page["relations"] {
            Value::Array(items) => items.iter().map(relation).take(MAX_ITEMS).collect(),
            other => list(other),
        };
        Self {
            path: string(page, &["path", "existingPath", "existing"]),
            title: text::head(&text::nfc(&markdown::plain_line(&string(page, &["title", "name"]))), 80)
                .to_owned(),
            category: Category::of_page(&string(page, &["category"])),
            summary: text::clip(&markdown::plain_line(&string(page, &["summary"])), 300),
            definition: string(page, &["definition", "description"]),
            points: field(page, &["keyPoints", "key_points", "points"]).map_or(Vec::new(), list),
            outdated: field(page, &["outdated"]).map_or(Vec::new(), list),
            supplements: field(page, &["supplements", "supplement"]).map_or(Vec::new(), list),
            relations,
            conflicts: if says_nothing(&conflicts) { String::new() } else { conflicts },
        }
    }
}

fn field<'a>(object: &'a Value, names: &[&str]) -> Option<&'a Value> {
    names.iter().find_map(|name| object.get(name).filter(|value| !value.is_null() && *value != ""))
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
    let items = items.into_iter().map(markdown::without_bullet).filter(|item| !says_nothing(item));
    items.map(str::to_owned).take(MAX_ITEMS).collect()
}

/// Whether a text is a way of writing "none".
fn says_nothing(written: &str) -> bool {
    let letters: String = written.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let denial =
        ["无", "暂无", "没有", "未发现", "未见", "不存在", "目前没有", "no", "thereareno", "thereisno"];
    let denies_conflict = denial.iter().any(|start| letters.starts_with(start))
        && ["矛盾", "冲突", "分歧", "不同说法", "conflict", "contradiction"]
            .iter()
            .any(|word| letters.contains(word))
        && !text::longer_than(&letters, if letters.is_ascii() { 48 } else { 14 });
    denies_conflict
        || ["", "无", "暂无", "没有", "待补充", "none", "null", "na", "no", "nothing"]
            .contains(&letters.as_str())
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
            assert_eq!((page.title.as_str(), page.definition.as_str()), ("T", "```sh\nls {}\n```"));
            assert_eq!(page.points, ["a", "b"]);
        }
    }

    #[test]
    fn half_a_reply_is_no_reply() {
        let error = Reply::parse(r#"{"pages": [{"title": "A"}, {"title": "B", "defin"#).unwrap_err();
        assert_eq!(error, "the model's reply stops half way");
    }

    #[test]
    fn ways_of_saying_none_are_no_conflict() {
        for text in ["无", "（暂无）", "N/A", "None.", "No conflicts found.", "未发现明显矛盾。"]
        {
            assert!(says_nothing(text), "{text}");
        }
        assert!(!says_nothing("一说 90 秒，一说 45 秒，两者矛盾。"));
    }
}
