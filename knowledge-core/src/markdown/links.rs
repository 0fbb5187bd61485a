//! Finds links, with the byte ranges that an edit needs.

use std::ops::Range;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use pulldown_cmark::{Event, LinkType, Tag};

use super::{MAX_NESTING, events, front_matter, parser};
use crate::id;

const UNSAFE_IN_DESTINATION: &AsciiSet =
    &CONTROLS.add(b' ').add(b'(').add(b')').add(b'%').add(b'&');

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Wiki,
    Markdown,
    /// A Markdown link to somewhere outside the vault.
    Url,
}

#[derive(Debug, Clone)]
pub(crate) struct Link {
    pub syntax: Syntax,
    /// Decoded, and still with its `#heading`.
    pub target: String,
    pub label: Option<String>,
    /// The whole link, with the `!` of an embed.
    pub range: Range<usize>,
    /// The target as written, up to its `#`. For a reference link this lies in the definition.
    path_range: Option<Range<usize>>,
}

/// Every link of a note, those in its front matter first.
pub(crate) fn links(text: &str) -> Vec<Link> {
    let (yaml, body_start) = front_matter::locate(text);
    let mut links = yaml.map_or(Vec::new(), |yaml| quoted_links(text, yaml));
    let mut definitions = None;
    let mut enclosing_ends = Vec::new();
    for (event, range) in events(text) {
        let Event::Start(
            Tag::Link {
                link_type,
                dest_url,
                id,
                ..
            }
            | Tag::Image {
                link_type,
                dest_url,
                id,
                ..
            },
        ) = event
        else {
            continue;
        };
        // Each link copies its label, which holds all those within it.
        enclosing_ends.retain(|&end| end > range.start);
        if enclosing_ends.len() == MAX_NESTING {
            continue;
        }
        enclosing_ends.push(range.end);
        if matches!(link_type, LinkType::WikiLink { .. }) {
            links.extend(wikilink(text, range));
            continue;
        }
        // A reference link has its destination in its definition.
        let mut holder = range.clone();
        if !id.is_empty() {
            let parsed = definitions.get_or_insert_with(|| parser(&text[body_start..]));
            let definition = parsed.reference_definitions().get(&id);
            let span = definition.map_or(0..0, |found| found.span.clone());
            holder = span.start + body_start..span.end + body_start;
        }
        let path = dest_url.split('#').next().unwrap_or_default();
        let after_label = holder.start + text[holder.clone()].rfind(']').unwrap_or(0);
        let path_start = text[after_label..holder.end]
            .find(path)
            .map(|at| after_label + at);
        let written = text[range.clone()].trim_start_matches('!');
        let label_end = written
            .rfind("](")
            .or(written.rfind("]["))
            .or(written.rfind(']'));
        let external = link_type == LinkType::Email || is_url(&dest_url);
        links.push(Link {
            syntax: if external {
                Syntax::Url
            } else {
                Syntax::Markdown
            },
            target: if external {
                dest_url.to_string()
            } else {
                percent_decode_str(&dest_url)
                    .decode_utf8_lossy()
                    .into_owned()
            },
            label: label_end
                .and_then(|end| written.get(1..end))
                .map(str::to_owned),
            path_range: path_start.map(|start| start..start + path.len()),
            range,
        });
    }
    links
}

fn is_url(destination: &str) -> bool {
    let is_scheme = |name: &str| {
        name.chars()
            .all(|c| c.is_ascii_alphanumeric() || "+.-".contains(c))
    };
    destination.starts_with("//")
        || destination
            .split_once(':')
            .is_some_and(|(name, _)| is_scheme(name))
}

fn wikilink(text: &str, range: Range<usize>) -> Option<Link> {
    let open = range.start + text[range.clone()].find("[[")? + 2;
    // The parser's range stops one bracket short for some links.
    let close = open + text[open..].find("]]")?;
    let inner = &text[open..close];
    let (target, label) = match inner.split_once('|') {
        // In a table the pipe is written `\|`.
        Some((target, label)) => (target.trim_end_matches('\\'), Some(label.trim())),
        None => (inner, None),
    };
    let path = target.split('#').next().unwrap_or_default();
    (!inner.contains('\n')).then(|| Link {
        syntax: Syntax::Wiki,
        target: target.trim().to_owned(),
        label: label.filter(|label| !label.is_empty()).map(str::to_owned),
        range: range.start..close + 2,
        path_range: Some(open..open + path.len()),
    })
}

/// In front matter a link counts when it is a whole quoted value.
fn quoted_links(text: &str, yaml: Range<usize>) -> Vec<Link> {
    let quotes = ['"', '\''];
    // The last opening before each closing, so that no stretch is searched twice.
    let mut from = yaml.start;
    let mut links = Vec::new();
    for (at, closing) in text[yaml.clone()].match_indices("]]") {
        let end = yaml.start + at + closing.len();
        if let Some(opening) = text[from..end].rfind("[[")
            && text[..from + opening].ends_with(quotes)
            && let Some(link) = wikilink(text, from + opening..end)
            && text[link.range.end..].starts_with(quotes)
        {
            links.push(link);
        }
        from = end;
    }
    links
}

impl Link {
    /// The words that a reader sees.
    pub fn words(&self) -> &str {
        let path = self
            .target
            .split('#')
            .next()
            .filter(|path| !path.is_empty())
            .unwrap_or(&self.target);
        let name = id::last_segment(path);
        self.label
            .as_deref()
            .unwrap_or(id::without_extension(name).unwrap_or(name))
    }

    /// The edit that points the link at another page, keeping its heading and label.
    pub fn retarget(&self, page: &str) -> (Range<usize>, String) {
        match (&self.path_range, self.syntax) {
            (Some(range), Syntax::Wiki) => (range.clone(), page.to_owned()),
            (Some(range), _) => {
                let mut encoded = String::new();
                for c in page.chars() {
                    if c.is_ascii() {
                        encoded.extend(utf8_percent_encode(&c.to_string(), UNSAFE_IN_DESTINATION));
                    } else {
                        encoded.push(c);
                    }
                }
                (range.clone(), encoded + ".md")
            }
            (None, _) => (
                self.range.clone(),
                crate::names::wikilink(page, self.words()),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::markdown::splice;

    fn targets(text: &str) -> Vec<String> {
        links(text)
            .into_iter()
            .filter(|link| link.syntax != Syntax::Url)
            .map(|link| link.target)
            .collect()
    }

    #[test]
    fn links_are_those_that_obsidian_sees() {
        let text = "---\nup: \"[[Up]]\"\nnot: [[Bare]]\n---\n[[A|x]] ![[B#^id]] [c](My%20Note.md) <https://a.b> [d][r]\n\n\
            | t |\n|---|\n| [[D\\|label]] |\n\n`[[no]]` \\[\\[no]] <!-- [[no]] --> $[[no]]$ %%[[E]]%% [[a]b]]\n\n\
            ```\n[[no]]\n```\n\n[r]: Ref.md\n";
        assert_eq!(
            targets(text),
            ["Up", "A", "B#^id", "My Note.md", "Ref.md", "D", "E", "a]b"]
        );
    }

    #[test]
    fn images_nested_without_end_count_only_so_far() {
        let text = format!("{}a{} [[Next]]", "![".repeat(1000), "](x.md)".repeat(1000));
        assert_eq!(targets(&text).concat(), "x.md".repeat(MAX_NESTING) + "Next");
    }

    #[test]
    fn retargeting_keeps_headings_and_labels() {
        let text = "[[Old#H|x]] ![[Old]] [Old.md](Old.md#H \"t\") [y][r]\n\n[r]: Old.md\n";
        let edits = links(text)
            .iter()
            .map(|link| link.retarget("wiki/新 page"))
            .collect();
        assert_eq!(
            splice(text, edits),
            "[[wiki/新 page#H|x]] ![[wiki/新 page]] [Old.md](wiki/新%20page.md#H \"t\") [y][r]\n\n[r]: wiki/新%20page.md\n"
        );
    }
}
