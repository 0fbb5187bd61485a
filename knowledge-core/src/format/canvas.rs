//! Reads a JSON Canvas as Markdown.

use serde_json::Value;

/// The cards from top to bottom, then the labels of the arrows. `None` if it is not JSON.
pub(crate) fn canvas_to_markdown(json: &str) -> Option<String> {
    // Obsidian leaves a new canvas empty.
    if json.trim().is_empty() {
        return Some(String::new());
    }
    let canvas: Value = serde_json::from_str(json).ok()?;
    let items = |key: &str| canvas[key].as_array().into_iter().flatten();
    let mut cards: Vec<&Value> = items("nodes").collect();
    let position = |card: &Value, axis: &str| card[axis].as_f64().unwrap_or_default() as i64;
    cards.sort_by_key(|card| (position(card, "y"), position(card, "x")));

    let mut markdown = String::new();
    for item in cards.into_iter().chain(items("edges")) {
        let field = |key: &str| item[key].as_str().unwrap_or_default();
        let block = match field("type") {
            "text" => field("text").to_owned(),
            "file" => format!("![[{}{}]]", field("file"), field("subpath")),
            "link" => field("url").to_owned(),
            "group" if !field("label").is_empty() => format!("## {}", field("label")),
            _ => field("label").to_owned(),
        };
        if !block.is_empty() {
            markdown.extend([&block, "\n\n"]);
        }
    }
    Some(markdown)
}
