//! What Obsidian makes of running text beyond Markdown: bare addresses, tags, highlights and block ids.

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::Event;
use url::Url;

/// The tags that only style words. They are markup only in pairs, and only without attributes.
const STYLES: [&str; 13] = [
    "b", "del", "em", "i", "ins", "kbd", "mark", "s", "small", "strong", "sub", "sup", "u",
];

/// The state of one paragraph, heading, list item or table cell.
#[derive(Default)]
pub struct Prose {
    /// The event with a `==` that waits for its partner. It stays text if none comes.
    highlight_start: Option<usize>,
    /// The same for tags, each with its name.
    open_tags: Vec<(&'static str, usize)>,
}

impl Prose {
    /// Adds the events for a piece of text. `tags` are those of the note.
    pub fn push(&mut self, text: &str, tags: &[String], events: &mut Vec<Event<'_>>) {
        let (text, block_id) = without_block_id(text);
        for span in LinkFinder::new().kinds(&[LinkKind::Url]).spans(text) {
            let opening = span.kind().and_then(|_| outside(span.as_str()));
            match opening {
                Some(opening) => {
                    events.push(html(format!("{opening}{}</a>", escaped(span.as_str()))))
                }
                None => self.push_highlighted(span.as_str(), tags, events),
            }
        }
        if let Some(id) = block_id {
            events.push(html(format!("<span data-block=\"{id}\"></span>")));
        }
    }

    /// Adds the event for one of the note's own tags.
    pub fn push_tag(&mut self, tag: &str, events: &mut Vec<Event<'_>>) {
        let name = tag
            .strip_prefix('<')
            .and_then(|rest| rest.strip_suffix('>'));
        let closed = name.and_then(|name| name.strip_prefix('/'));
        if let Some((name, start)) = self.open_tags.pop_if(|(open, _)| closed == Some(*open)) {
            events[start] = html(format!("<{name}>"));
            return events.push(html(format!("</{name}>")));
        }
        if let Some(style) = STYLES.into_iter().find(|&style| name == Some(style)) {
            self.open_tags.push((style, events.len()));
        }
        events.push(Event::Text(tag.to_owned().into()));
    }

    fn push_highlighted(&mut self, text: &str, tags: &[String], events: &mut Vec<Event<'_>>) {
        let mut pieces = text.split("==").peekable();
        while let Some(before) = pieces.next() {
            push_tagged(before, tags, events);
            let Some(after) = pieces.peek() else { break };
            // As with emphasis, the marks hug what they enclose, so `a == b` has none.
            if let Some(start) = self.highlight_start
                && !before.ends_with(' ')
            {
                events[start] = html("<mark>".into());
                events.push(html("</mark>".into()));
                self.highlight_start = None;
                continue;
            }
            if !after.starts_with([' ', '='])
                && !before.ends_with(|c: char| c.is_ascii_alphanumeric())
            {
                self.highlight_start = Some(events.len());
            }
            events.push(Event::Text("==".into()));
        }
    }
}

fn push_tagged(text: &str, tags: &[String], events: &mut Vec<Event<'_>>) {
    let mut done = 0;
    for (at, _) in text.match_indices('#') {
        if at < done || at > 0 && !text[..at].ends_with(char::is_whitespace) {
            continue;
        }
        let rest = &text[at + 1..];
        let starts_rest = |tag: &&String| {
            rest.get(..tag.len())
                .is_some_and(|start| start.to_lowercase() == **tag)
        };
        if let Some(tag) = tags.iter().filter(starts_rest).max_by_key(|tag| tag.len()) {
            events.push(Event::Text(text[done..at].to_owned().into()));
            done = at + 1 + tag.len();
            events.push(html(format!(
                "<button class=\"tag\">{}</button>",
                escaped(&text[at..done])
            )));
        }
    }
    events.push(Event::Text(text[done..].to_owned().into()));
}

/// A text less the `^id` at its end, and that id.
fn without_block_id(text: &str) -> (&str, Option<&str>) {
    let is_id =
        |id: &str| !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    match text.rsplit_once('^') {
        Some((before, id)) if is_id(id) && (before.is_empty() || before.ends_with(' ')) => {
            (before, Some(id))
        }
        _ => (text, None),
    }
}

fn html(markup: String) -> Event<'static> {
    Event::InlineHtml(markup.into())
}

/// The opening tag of a link out of the vault, if its scheme can run nothing.
pub fn outside(destination: &str) -> Option<String> {
    let url = Url::parse(destination).ok()?;
    matches!(url.scheme(), "http" | "https" | "mailto").then(|| {
        let href = escaped(url.as_str());
        format!(
            "<a class=\"external\" target=\"_blank\" rel=\"noopener noreferrer\" href=\"{href}\">"
        )
    })
}

/// Text that is safe between tags and in a quoted attribute.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('"', "&quot;")
}
