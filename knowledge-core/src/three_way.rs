//! Takes one change back out of a page that has changed again since.
//!
//! There are three texts: `before` and `after` the change, and the page `now`. Each is cut into units, a unit
//! being a line or a whole block. The units that the change added are taken out of `now`, and those that it
//! removed are put back beside their old neighbours.
//!
//! ```text
//! before      after       now         result
//! - a         - a         - a         - a
//! - old       - new       - new       - old
//!                         - later     - later
//! ```
//!
//! A line merge would call this a conflict, since `later` touches `new`, yet every job appends like that. The
//! only conflict here is a unit that the change added and that has been reworded since.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::markdown::front_matter::{self, FrontMatter};
use crate::markdown::{self, Section};
use crate::{skeleton, statements};

/// A line or a block, and the blank lines above it.
#[derive(Clone, Copy)]
struct Unit<'a> {
    gap: &'a str,
    text: &'a str,
}

impl<'a> Unit<'a> {
    /// A citation is the same one whatever has been noted after its link.
    fn key(self) -> &'a str {
        match self.text.split_once("]]") {
            Some((link, _)) if statements::is_citation(self.text) => link,
            _ => self.text,
        }
    }
}

/// The page without the change, or the words that stand in the way.
pub(crate) fn revert(before: &str, after: &str, now: &str) -> Result<String, String> {
    let ending = markdown::line_ending(now);
    let [old, new, current] = [before, after, now].map(units);
    let [old_keys, new_keys, current_keys] =
        [&old, &new, &current].map(|units| units.iter().map(|unit| unit.key()).collect::<Vec<_>>());

    // Where each unit of `after` is now, or would be if it were still there.
    let mut places = vec![current.len(); new.len() + 1];
    let mut successors = vec![None; new.len()];
    for edit in capture_diff_slices(Algorithm::Myers, &new_keys, &current_keys) {
        let (tag, from, to) = edit.as_tag_tuple();
        for (offset, at) in from.enumerate() {
            if tag == DiffTag::Equal {
                places[at] = to.start + offset;
            } else {
                places[at] = to.start;
                successors[at] = Some(to.clone());
            }
        }
    }

    let mut removed = HashSet::new();
    let mut restored: HashMap<usize, Vec<Unit<'_>>> = HashMap::new();
    for edit in capture_diff_slices(Algorithm::Myers, &new_keys, &old_keys) {
        let (tag, added, lost) = edit.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        let place = match added.start.checked_sub(1) {
            Some(above) => places[above] + usize::from(successors[above].is_none()),
            None => 0,
        };
        let is_back =
            |unit: &Unit<'_>| current_keys.contains(&unit.key()) && !new_keys.contains(&unit.key());
        restored
            .entry(place)
            .or_default()
            .extend(old[lost].iter().filter(|unit| !is_back(unit)));
        for at in added {
            let words = new[at].text;
            match successors[at].clone() {
                // A later change may have written under the heading. An empty section goes at the end.
                None if skeleton::is_section_heading(words) => {}
                None => {
                    removed.insert(places[at]);
                }
                Some(range) => {
                    let is_reworded = current[range]
                        .iter()
                        .any(|unit| statements::likeness(unit.text, words).is_some());
                    if is_reworded && !skeleton::is_link_line(words) {
                        return Err(words.to_owned());
                    }
                }
            }
        }
    }

    let mut merged = Vec::new();
    for at in 0..=current.len() {
        merged.extend(restored.remove(&at).unwrap_or_default());
        if !removed.contains(&at) {
            merged.extend(current.get(at));
        }
    }
    let mut page =
        reverted_front_matter(before, after, now) + &join(&merged, [&current, &old], ending);
    Section::tidy_all(&mut page);
    Ok(page)
}

/// The units of a page's body. Placeholders are left out, and put back at the end where they are needed.
fn units(page: &str) -> Vec<Unit<'_>> {
    let mut blocks = markdown::blocks(page).into_iter().peekable();
    let mut units = Vec::new();
    let mut done = front_matter::body_start(page);
    for (line, mut range) in markdown::lines(page, done..page.len()) {
        if range.start < done || line.is_empty() {
            continue;
        }
        if let Some(block) = blocks.next_if(|block| block.range.start <= range.start) {
            range.end = range.end.max(block.range.end);
        }
        if !Section::is_placeholder(line) {
            units.push(Unit {
                gap: &page[done..range.start],
                text: page[range.clone()].trim_end_matches(['\r', '\n']),
            });
        }
        done = range.end;
    }
    units
}

/// Two units get the gap that they have where they are neighbours. Failing that, only list items stand close.
fn join(merged: &[Unit<'_>], versions: [&[Unit<'_>]; 2], ending: &str) -> String {
    let mut gaps = HashMap::new();
    for pair in versions.iter().flat_map(|units| units.windows(2)) {
        gaps.entry((pair[0].text, pair[1].text))
            .or_insert(pair[1].gap);
    }
    let is_item =
        |text: &str| markdown::without_bullet(text) != text.trim() || text.starts_with("  ");
    let mut body = String::new();
    let mut above: Option<&str> = None;
    for unit in merged {
        let gap = match above {
            None => unit.gap,
            Some(above) => {
                let usual = if is_item(above) && is_item(unit.text) {
                    ""
                } else {
                    ending
                };
                gaps.get(&(above, unit.text)).copied().unwrap_or(usual)
            }
        };
        body.extend([gap, unit.text, ending]);
        above = Some(unit.text);
    }
    body
}

/// A key goes back to its old value unless it has been set again since.
fn reverted_front_matter(before: &str, after: &str, now: &str) -> String {
    let block = |page: &str| page[..front_matter::body_start(page)].to_owned();
    if block(now) == block(after) {
        return block(before);
    }
    let [old, new, current] = [before, after, now].map(FrontMatter::of);
    let mut reverted = block(now);
    for (key, value) in new
        .0
        .iter()
        .filter(|(key, value)| old.0.get(*key) != Some(value))
    {
        if let Value::Array(_) = value {
            let mut items = current.list(key);
            items.retain(|item| old.list(key).contains(item) || !new.list(key).contains(item));
            front_matter::set_list(&mut reverted, key, &items);
        } else if current.0.get(key) == Some(value) {
            front_matter::set(&mut reverted, key, &old.text(key).unwrap_or_default());
        }
    }
    reverted
}

#[cfg(test)]
mod tests {
    use super::revert;

    #[test]
    fn later_lines_stay_and_only_a_reworded_one_is_a_conflict() {
        let page =
            |points: &str| format!("# T\n\n## 关键点\n\n{points}\n\n## 关联\n\n- （暂无）\n");
        for (before, after, now, expected) in [
            (
                "- a\n- old",
                "- a\n- new",
                "- a\n- new\n- later",
                Ok("- a\n- old\n- later"),
            ),
            ("- （待补充）", "- a", "- a\n- b", Ok("- b")),
            ("- a", "- a\n- b", "- b", Ok("- （待补充）")),
            (
                "- a",
                "- a\n- the port is 80",
                "- a\n- Bo runs it",
                Ok("- a\n- Bo runs it"),
            ),
            (
                "- a",
                "- a\n- the port is 80",
                "- a\n- the port is 81",
                Err("- the port is 80"),
            ),
        ] {
            let expected = expected.map(page).map_err(str::to_owned);
            assert_eq!(revert(&page(before), &page(after), &page(now)), expected);
        }
    }
}
