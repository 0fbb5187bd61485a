//! Rewrites valid TypeScript that the grammar fails on.

use crate::index::languages::tokens::{Blanked, is_word, tokens};

pub fn repair(source: &str) -> Option<String> {
    let plain = without_unknown_words(source);
    end_signatures(plain.as_deref().unwrap_or(source)).or(plain)
}

/// Blanks the variance in `<in out T>` and the `type` of `export type *`.
fn without_unknown_words(source: &str) -> Option<String> {
    let all = tokens(source);
    let mut text = None;
    let mut before = "";
    for window in all.windows(3) {
        let [word, next, after] = [0, 1, 2].map(|position| window[position].text);
        let is_variance = matches!(before, "<" | ",")
            && matches!(word, "in" | "out")
            && next.bytes().all(is_word)
            && (next == "out" || matches!(after, "," | ">" | "=" | "extends"));
        if is_variance || (before, word, next) == ("export", "type", "*") {
            text.get_or_insert_with(|| Blanked::new(source))
                .blank(window[0].start, window[0].end());
        } else {
            before = word;
        }
    }
    text?.finish()
}

/// Without semicolons, the grammar takes a line that starts a generic call signature for type arguments.
fn end_signatures(source: &str) -> Option<String> {
    let mut repaired = String::with_capacity(source.len());
    let mut may_end = false;
    let mut is_changed = false;
    for line in source.split_inclusive('\n') {
        let code = line.trim();
        let is_signature = may_end && code.starts_with('<') && (code.contains(">(") || code == "<");
        is_changed |= is_signature;
        repaired.extend([if is_signature { ";" } else { "" }, line]);
        if !code.is_empty() && !code.starts_with(['/', '*']) {
            may_end = !code.ends_with(['{', '(', '<', ';', ',', '=', ':', '|', '&', '?'])
                && !code.ends_with("=>");
        }
    }
    is_changed.then_some(repaired)
}
