//! Markdown to plain text, and plain text to Markdown that means only itself.

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::{html, parser, without_comments};
use crate::{id, text};

#[derive(Clone, Copy, PartialEq)]
enum Keep {
    /// Running text, without headings, code blocks or HTML blocks.
    Prose,
    /// The same as Markdown, in which code is kept as it is written and nothing else is markup.
    ProseWithCode,
    Words,
    WordsAndAddresses,
}

/// All the words of a body, one block to a line.
pub(crate) fn plain(body: &str) -> String {
    render(body, Keep::Words)
}

/// The running text of a body.
pub(crate) fn prose(body: &str) -> String {
    render(body, Keep::Prose)
}

/// The running text of a body as Markdown with no markup but its code spans.
pub(crate) fn prose_with_code(body: &str) -> String {
    render(body, Keep::ProseWithCode)
}

/// All the words of a body, and after them the addresses of its links.
pub(super) fn with_addresses(body: &str) -> String {
    render(body, Keep::WordsAndAddresses)
}

/// A title or summary as one line of plain text.
pub(crate) fn plain_line(line: &str) -> String {
    let has_markup = line.contains(['[', '`', '\\']) || line.contains("**") || line.contains("%%");
    if has_markup {
        text::one_line(&plain(line))
    } else {
        text::one_line(line)
    }
}

fn render(body: &str, keep: Keep) -> String {
    let body = &*without_comments(body);
    let mut out = String::with_capacity(body.len());
    let mut block_start = 0;
    let mut open_links = Vec::new();
    let mut addresses = String::new();
    let is_prose = matches!(keep, Keep::Prose | Keep::ProseWithCode);
    let is_markdown = keep == Keep::ProseWithCode;
    for (event, range) in parser(body).into_offset_iter() {
        match event {
            Event::Code(_) if is_markdown => out.push_str(&body[range].replace('\n', " ")),
            Event::Text(words) | Event::InlineHtml(words) if is_markdown => {
                escape_into(&mut out, &words)
            }
            Event::InlineHtml(tag) if keep != Keep::Words => out.push_str(&html::visible(&tag)),
            Event::End(TagEnd::HtmlBlock) if keep == Keep::WordsAndAddresses => {
                let block = out.split_off(block_start);
                out.push_str(html::visible(&block).trim());
                end_line(&mut out);
            }
            Event::Text(words)
            | Event::Code(words)
            | Event::Html(words)
            | Event::InlineHtml(words) => {
                out.push_str(&words);
            }
            Event::InlineMath(math) | Event::DisplayMath(math) => out.extend(["$", &math, "$"]),
            Event::SoftBreak | Event::HardBreak => out.push('\n'),
            Event::Start(
                Tag::Link {
                    link_type,
                    dest_url,
                    ..
                }
                | Tag::Image {
                    link_type,
                    dest_url,
                    ..
                },
            ) => {
                open_links.push((link_type, dest_url, out.len()));
            }
            Event::End(end @ (TagEnd::Link | TagEnd::Image)) => match open_links.pop() {
                Some((_, _, start)) if end == TagEnd::Image && is_prose => out.truncate(start),
                Some((LinkType::WikiLink { .. }, _, start))
                    if is_bracketed_code(&body[range.clone()]) =>
                {
                    out.truncate(start);
                    let tick = if is_markdown { "`" } else { "" };
                    let code = body[range].trim_end_matches(']').replace(tick, "");
                    out.extend([tick, &code, "]]", tick]);
                }
                Some((LinkType::WikiLink { has_pothole: false }, target, start)) => {
                    out.truncate(start);
                    if is_markdown {
                        escape_into(&mut out, id::last_segment(&target))
                    } else {
                        out.push_str(id::last_segment(&target))
                    }
                }
                Some((LinkType::Inline, url, _))
                    if keep == Keep::WordsAndAddresses
                        && end == TagEnd::Link
                        && url.starts_with("http") =>
                {
                    addresses.extend([&url, "\n"]);
                }
                _ => {}
            },
            Event::Start(
                Tag::Heading { .. } | Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::List(_),
            ) => {
                end_line(&mut out);
                block_start = out.len();
            }
            Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::HtmlBlock) if is_prose => {
                out.truncate(block_start);
            }
            Event::End(TagEnd::TableCell) => out.push(' '),
            Event::Start(Tag::Emphasis | Tag::Strong)
            | Event::End(TagEnd::Emphasis | TagEnd::Strong) => {
                let marks = if matches!(
                    event,
                    Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
                ) {
                    2
                } else {
                    1
                };
                if is_code_emphasis(body, range.clone()) {
                    out.push_str(&body[range.start..range.start + marks]);
                }
            }
            Event::End(TagEnd::Strikethrough) => {}
            Event::End(_) => end_line(&mut out),
            _ => {}
        }
    }
    out + &addresses
}

/// Whether what parses as a wikilink is code, such as the shell's `[[ -f x ]]` or the class `[[:alpha:]]`.
fn is_bracketed_code(written: &str) -> bool {
    written.starts_with("[[ ") || written.starts_with("[[:")
}

/// Whether the bytes of `body` that parse as emphasis are code that was pasted without backticks, whose marks must
/// stay: an expression such as `2*3*4`, a pattern such as `build/*/*.o`, or a name such as `__init__`.
///
/// ```
/// assert!(knowledge_core::is_code_emphasis("rm build/*/*.o", 9..12));
/// assert!(!knowledge_core::is_code_emphasis("very *much* so", 5..11));
/// ```
pub fn is_code_emphasis(body: &str, emphasis: std::ops::Range<usize>) -> bool {
    let before = &body[..emphasis.start];
    let written = &body[emphasis];
    let inside = written.trim_matches(['*', '_']);
    let is_operator =
        !written.starts_with("**") && before.ends_with(|c: char| c.is_ascii_alphanumeric());
    let is_pattern = written.starts_with('*')
        && (inside.ends_with('/') && before.ends_with('/') || inside == "/");
    let is_dunder =
        written.starts_with("__") && inside.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    is_operator || is_pattern || is_dunder
}

fn end_line(out: &mut String) {
    if !out.is_empty() && !out.ends_with('\n') {
        out.push('\n');
    }
}

/// Escapes a line of plain text so that it opens no link, block, comment or tag.
pub(crate) fn inert(line: &str) -> String {
    let opens_block = opens_block(line);
    // Without an early exit the compiler tests many bytes at once, and a save does this for every page.
    let has_mark = line.bytes().fold(false, |found, byte| {
        found | matches!(byte, b'[' | b'<' | b'\\' | b'`' | b'%')
    });
    if !opens_block && !has_mark {
        return line.to_owned();
    }
    let mut escaped = String::from(if opens_block { "\\" } else { "" });
    escape_into(&mut escaped, line);
    escaped
}

/// A line of Markdown that is kept from opening a heading, a quote, a list or a fence.
pub(crate) fn inert_opening(line: &str) -> String {
    let is_emphasis = line.starts_with(['*', '_'])
        && line
            .trim_start_matches(['*', '_'])
            .starts_with(|c: char| !c.is_whitespace());
    if opens_block(line) && !is_emphasis || line.starts_with("```") {
        format!("\\{line}")
    } else {
        line.to_owned()
    }
}

fn opens_block(line: &str) -> bool {
    line.starts_with(['#', '>', '~', '-', '=', '+', '*', '_'])
}

fn escape_into(out: &mut String, words: &str) {
    for c in words.chars() {
        if matches!(c, '[' | '<' | '\\' | '`') || (c == '%' && out.ends_with('%')) {
            out.push('\\');
        }
        out.push(c);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes_and_identifiers_stay() {
        let body = "# T\n\n**Set** `ebb_interval` in [[wiki/事物/Lanternfish]] or [[x|here]].\n\n```\ncode\n```\n";
        assert_eq!(
            plain(body),
            "T\nSet ebb_interval in Lanternfish or here.\ncode\n"
        );
        assert_eq!(prose(body), "Set ebb_interval in Lanternfish or here.\n");
    }

    #[test]
    fn code_outside_backticks_is_not_altered() {
        for line in [
            "Run [[ -f a/b ]] in __init__.py for 2*3*4",
            "rm -rf build/*/*.o",
            "cp src/*.rs lib/*.rs",
            "lint a/**/b/**/c",
            "find **/*.js",
        ] {
            assert_eq!(plain(line).trim_end(), line);
        }
        assert_eq!(
            plain("*on*/*off* and **in**/**out**"),
            "on/off and in/out\n"
        );
    }

    #[test]
    fn inert_text_reads_back_unchanged() {
        for line in [
            "# a",
            "[[x]] ![y](http://z)",
            "<!-- c",
            "``` rust",
            "C:\\dir\\[x]",
            "---",
        ] {
            assert_eq!(plain(&inert(line)).trim_end(), line);
        }
    }
}
