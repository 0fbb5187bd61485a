//! Search results, each with the passage that matched.

use serde_json::json;

use super::{Answer, Budget};
use crate::error::Result;
use crate::language::Language;
use crate::search::{Hit, LINE_BREAK, SearchNotice};
use crate::text;
use crate::vault::Vault;

const QUOTED_CHARS: usize = 200;
const MAX_NOTICES: usize = 4;

/// Up to `limit` of the best matches.
pub fn search(vault: &Vault, query: &str, limit: usize, mut budget: Budget) -> Result<Answer> {
    let mut results = vault.search_results(query, limit)?;
    let found = results.hits.len();
    let all_weak = results.hits.iter().all(|hit| hit.weak);
    let mut notices: String = results
        .notices
        .iter()
        .take(MAX_NOTICES)
        .map(notice)
        .collect();
    let mut text = String::new();
    if found == 0 {
        let query = text::clip(query, QUOTED_CHARS);
        text = match vault.language()? {
            Language::Chinese => format!("没有找到与「{query}」相关的页面。\n"),
            Language::English => format!("No page matches \"{query}\".\n"),
        };
    } else if all_weak {
        text.push_str("[Weak results: each has only a small part of the query. The wiki may not cover this; try other words.]\n");
    }
    budget.charge(&text);
    budget.charge(&notices);

    let items = budget.take(
        results
            .hits
            .iter()
            .map(|hit| item(hit, hit.weak && !all_weak)),
    );
    text.extend(items.iter().map(String::as_str));
    results.hits.truncate(items.len());
    match results.total {
        Some(total) if total > items.len() => notices.push_str(&format!(
            "[The {} newest of {total} notes. Add words or filters to narrow the search.]",
            items.len()
        )),
        _ if found > items.len() => notices.push_str(&format!(
            "[{} weaker results did not fit. Add words to narrow the search.]",
            found - items.len()
        )),
        _ => {}
    }
    let facts = json!({"query": query, "results": results.hits, "total": results.total, "notices": results.notices});
    Ok(Answer::new(&(text + &notices), facts))
}

fn item(hit: &Hit, is_marked_weak: bool) -> String {
    let entry = &hit.entry;
    let mark = if is_marked_weak { " (weak match)" } else { "" };
    let mut item = format!(
        "- {} · {}{mark} — {}\n",
        entry.path, entry.title, entry.summary
    );
    let snippet_words = hit.snippet.trim_matches('…').replace(LINE_BREAK, " ");
    if !entry.summary.contains(&snippet_words) {
        item.push_str(&format!("  > {}\n", hit.snippet));
    }
    item
}

fn notice(notice: &SearchNotice) -> String {
    let short = |written: &str| text::clip(written, 80);
    match notice {
        SearchNotice::Respelled(word) => {
            format!(
                "[No note has \"{}\", so a near spelling was searched.]\n",
                short(word)
            )
        }
        SearchNotice::TakenAsWords(operator) => format!(
            "[No note has the tag or property {}, so it was searched as words.]\n",
            short(operator)
        ),
        SearchNotice::PhraseNotFound => {
            "[No note has the quoted phrase, so its words were searched apart.]\n".into()
        }
        SearchNotice::NotEmbedded(notes) => {
            format!(
                "[{notes} of the notes are not embedded yet, and were searched by words only.]\n"
            )
        }
        SearchNotice::NoMeaning(reason) => {
            format!(
                "[Searched by words only, since the embedding model failed: {}]\n",
                short(reason)
            )
        }
    }
}
