//! A note as HTML in which nothing runs and nothing loads.
//!
//! The only markup is what Markdown itself yields. A note's own HTML is shown as text, and an image is a
//! link that the reader may choose to follow.

use knowledge_core::{Page, PageLink};
use pulldown_cmark::{CodeBlockKind, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, html};
use url::{Url, form_urlencoded};

const OPTIONS: Options = Options::ENABLE_WIKILINKS
    .union(Options::ENABLE_TABLES)
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_MATH);

pub fn to_html(page: &Page) -> String {
    let body_start = page.content.len() - page.body.len();
    let link_at = |start: usize| {
        let found = page
            .links
            .binary_search_by_key(&(body_start + start), |link| link.range.start);
        found.ok().map(|index| &page.links[index])
    };
    let footnote = |name: CowStr<'_>| CowStr::from(format!("^{name}"));
    let mut closers = Vec::new();
    let events = Parser::new_ext(&page.body, OPTIONS)
        .into_offset_iter()
        .map(|(event, range)| match event {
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
                let destination = match link_at(range.start) {
                    Some(link) => inside(page, link),
                    None if link_type == LinkType::Email => outside(&format!("mailto:{dest_url}")),
                    None => outside(&dest_url),
                };
                closers.push(if destination.is_some() {
                    "</a>"
                } else {
                    "</span>"
                });
                Event::InlineHtml(
                    destination
                        .unwrap_or_else(|| "<span class=\"unresolved\">".into())
                        .into(),
                )
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                Event::InlineHtml(closers.pop().unwrap_or_default().into())
            }
            // The only way to break a line in a table.
            Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => {
                Event::HardBreak
            }
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock | Tag::CodeBlock(_)) => {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
            }
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
            // A footnote's name becomes an id, which must not be one of the page's own.
            Event::Start(Tag::FootnoteDefinition(name)) => {
                Event::Start(Tag::FootnoteDefinition(footnote(name)))
            }
            Event::FootnoteReference(name) => Event::FootnoteReference(footnote(name)),
            // As Obsidian shows it.
            Event::SoftBreak => Event::HardBreak,
            other => other,
        });
    let mut rendered = String::new();
    html::push_html(&mut rendered, events);
    rendered
}

fn inside(page: &Page, link: &PageLink) -> Option<String> {
    let path = link
        .path
        .as_ref()
        .or(link.target.starts_with('#').then_some(&page.entry.path))?;
    let mut fragment = form_urlencoded::Serializer::new(String::new());
    fragment.append_pair("page", path);
    fragment.extend_pairs(
        link.target
            .rsplit_once('#')
            .map(|(_, heading)| ("heading", heading)),
    );
    Some(format!(
        "<a href=\"#{}\">",
        fragment.finish().replace('&', "&amp;")
    ))
}

fn outside(destination: &str) -> Option<String> {
    let url = Url::parse(destination)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"))?;
    let href = url.as_str().replace('&', "&amp;").replace('"', "&quot;");
    Some(format!(
        "<a class=\"external\" target=\"_blank\" rel=\"noopener noreferrer\" href=\"{href}\">"
    ))
}
