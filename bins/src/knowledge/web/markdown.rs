//! A note as HTML that reads as it does in Obsidian, and in which nothing runs and nothing loads.
//!
//! The only markup is what Markdown itself yields. A note's own HTML is shown as text, but for its
//! comments and a few bare tags that only style words. An image of the vault
//! is named for the page to ask for, and one from elsewhere is a link that the reader may follow.

use std::ops::Range;

use knowledge_core::{Page, PageId, PageLink, Vault, is_code_emphasis};
use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use pulldown_cmark::{
    CodeBlockKind, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeWithOffset, html,
};
use url::form_urlencoded;

use super::inline::{self, Prose, escaped};

const OPTIONS: Options = Options::ENABLE_WIKILINKS
    .union(Options::ENABLE_TABLES)
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_MATH);

/// Embeds past these limits are links.
const MAX_EMBED_DEPTH: usize = 3;
const MAX_EMBEDS: usize = 40;
/// A longer formula is shown as it is written, since the converter recurses for each brace.
const MAX_FORMULA_BYTES: usize = 2000;

type Events<'a> = std::iter::Peekable<std::vec::IntoIter<(Event<'a>, Range<usize>)>>;

/// `page` is as [`Vault::preview`] gives it.
pub fn to_html(vault: &Vault, page: &Page) -> String {
    let mut renderer = Renderer {
        vault,
        open: Vec::new(),
        embeds_left: MAX_EMBEDS,
    };
    renderer.render(page)
}

/// The media type of a file that is shown as an image.
pub fn image_type(file: &str) -> Option<&'static str> {
    let (_, extension) = file.rsplit_once('.')?;
    Some(match extension.to_ascii_lowercase().as_str() {
        "avif" => "image/avif",
        "bmp" => "image/bmp",
        "gif" => "image/gif",
        "jpg" | "jpeg" => "image/jpeg",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "webp" => "image/webp",
        _ => return None,
    })
}

struct Renderer<'a> {
    vault: &'a Vault,
    /// The note, and those that are being embedded in it.
    open: Vec<PageId>,
    embeds_left: usize,
}

impl Renderer<'_> {
    fn render(&mut self, page: &Page) -> String {
        self.open.push(page.entry.path.clone());
        let parsed = Parser::new_ext(&page.body, OPTIONS).into_offset_iter();
        let parsed: Vec<_> = TextMergeWithOffset::new(parsed).collect();
        let mut events = parsed.into_iter().peekable();
        let mut output = Output::new(page);
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(Tag::Link {
                    link_type,
                    dest_url,
                    ..
                }) => {
                    output.open_link(link_at(page, range.start), link_type, &dest_url);
                }
                Event::Start(Tag::Image {
                    link_type,
                    dest_url,
                    ..
                }) => {
                    let link = link_at(page, range.start);
                    match link.and_then(|link| self.embedded(page, link)) {
                        Some(html) => {
                            // What is left of the image is its label.
                            while events
                                .next_if(|(_, inner)| {
                                    inner.start < range.end && inner.start >= range.start
                                })
                                .is_some()
                            {}
                            output.html(html);
                        }
                        None => output.open_link(link, link_type, &dest_url),
                    }
                }
                Event::Start(Tag::BlockQuote(_)) => output.open_quote(&mut events),
                Event::Start(Tag::HtmlBlock) if is_comment(&page.body[range.clone()]) => {
                    events.find(|(event, _)| *event == Event::End(TagEnd::HtmlBlock));
                }
                Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
                    if is_code_emphasis(&page.body, range.clone()) =>
                {
                    output.html(page.body[range][..1].to_owned());
                }
                Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
                    if is_code_emphasis(&page.body, range.clone()) =>
                {
                    output.html(page.body[range][..2].to_owned());
                }
                other => output.push(other),
            }
        }
        self.open.pop();
        let mut rendered = String::new();
        html::push_html(&mut rendered, output.events.into_iter());
        rendered
    }

    /// The image or the note that an embed shows.
    fn embedded(&mut self, page: &Page, link: &PageLink) -> Option<String> {
        if image_type(&link.target).is_some() {
            return Some(image(page, link));
        }
        let path = link.path.as_ref()?;
        let anchor = link.target.split_once('#').map(|(_, anchor)| anchor);
        // A note may embed a section of itself, which ends at the limit of depth.
        let is_circular = self.open.contains(path) && anchor.is_none();
        let is_pdf = path.to_lowercase().ends_with(".pdf");
        if is_circular || is_pdf || self.open.len() > MAX_EMBED_DEPTH {
            return None;
        }
        self.embeds_left = self.embeds_left.checked_sub(1)?;
        let name = anchor.map_or_else(|| path.to_string(), |anchor| format!("{path}#{anchor}"));
        let embedded = self.vault.preview(&name).ok()?;
        // The parser would end the paragraph around it at a `div`, and the embed with it.
        Some(format!(
            "</p><aside class=\"embed\">{}{}</a>{}</aside><p>",
            inside(page, link)?,
            escaped(&link.label),
            self.render(&embedded)
        ))
    }
}

/// The events of the HTML, and what is open at their end.
struct Output<'a> {
    page: &'a Page,
    events: Vec<Event<'a>>,
    prose: Prose,
    /// The closing tag of each open link, and of each open quote.
    links: Vec<&'static str>,
    quotes: Vec<&'static str>,
    in_code: bool,
    in_callout_title: bool,
}

impl<'a> Output<'a> {
    fn new(page: &'a Page) -> Self {
        Self {
            page,
            events: Vec::new(),
            prose: Prose::default(),
            links: Vec::new(),
            quotes: Vec::new(),
            in_code: false,
            in_callout_title: false,
        }
    }

    fn html(&mut self, html: impl Into<CowStr<'a>>) {
        self.events.push(Event::InlineHtml(html.into()));
    }

    fn open_link(&mut self, link: Option<&PageLink>, link_type: LinkType, destination: &str) {
        let opening = match link {
            Some(link) => inside(self.page, link),
            None if link_type == LinkType::Email => {
                inline::outside(&format!("mailto:{destination}"))
            }
            None => inline::outside(destination),
        };
        self.links
            .push(if opening.is_some() { "</a>" } else { "</span>" });
        self.html(opening.unwrap_or_else(|| "<span class=\"unresolved\">".into()));
    }

    /// A quote whose first line is `[!kind] Title` is a callout. A `-` after the bracket folds it.
    fn open_quote(&mut self, events: &mut Events<'a>) {
        let paragraph = events.next_if(|(event, _)| *event == Event::Start(Tag::Paragraph));
        let head = match events.peek() {
            Some((Event::Text(text), _)) if paragraph.is_some() => callout_head(text),
            _ => None,
        };
        let Some((kind, after)) = head else {
            self.quotes.push("</blockquote>");
            self.html("<blockquote>");
            self.events.extend(paragraph.map(|(event, _)| event));
            return;
        };
        events.next();
        let state = if after.starts_with('-') { "" } else { " open" };
        self.quotes.push("</details>");
        self.html(format!(
            "<details class=\"callout\" data-kind=\"{}\"{state}><summary>",
            escaped(&kind)
        ));
        self.in_callout_title = true;
        let title = after.trim_start_matches(['-', '+']).trim_start();
        let line_ends = matches!(
            events.peek(),
            Some((Event::SoftBreak | Event::End(TagEnd::Paragraph), _))
        );
        if title.is_empty() && line_ends {
            self.html(format!("<span class=\"kind\">{}</span>", escaped(&kind)));
        } else {
            self.push(Event::Text(title.to_owned().into()));
        }
    }

    fn push(&mut self, event: Event<'a>) {
        let footnote = |name: CowStr<'_>| CowStr::from(format!("^{name}"));
        if matches!(
            event,
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableCell | TagEnd::Heading(_))
        ) {
            self.prose = Prose::default();
        }
        let event = match event {
            Event::SoftBreak | Event::HardBreak if self.in_callout_title => {
                self.in_callout_title = false;
                return self.html("</summary><p>");
            }
            Event::End(TagEnd::Paragraph) if self.in_callout_title => {
                self.in_callout_title = false;
                return self.html("</summary>");
            }
            Event::End(TagEnd::BlockQuote(_)) => {
                Event::InlineHtml(self.quotes.pop().unwrap_or_default().into())
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                Event::InlineHtml(self.links.pop().unwrap_or_default().into())
            }
            Event::Text(text) if !self.in_code && self.links.is_empty() => {
                return self.prose.push(&text, &self.page.tags, &mut self.events);
            }
            // The only way to break a line in a table.
            Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => {
                Event::HardBreak
            }
            Event::InlineHtml(tag) if is_comment(&tag) => return,
            Event::InlineHtml(tag) => return self.prose.push_tag(&tag, &mut self.events),
            Event::Html(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock | Tag::CodeBlock(_)) => {
                self.in_code = true;
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
            }
            Event::End(TagEnd::HtmlBlock | TagEnd::CodeBlock) => {
                self.in_code = false;
                Event::End(TagEnd::CodeBlock)
            }
            Event::InlineMath(latex) => formula(&latex, MathDisplay::Inline),
            Event::DisplayMath(latex) => formula(&latex, MathDisplay::Block),
            // A footnote's name becomes an id, which must not be one of the page's own.
            Event::Start(Tag::FootnoteDefinition(name)) => {
                Event::Start(Tag::FootnoteDefinition(footnote(name)))
            }
            Event::FootnoteReference(name) => Event::FootnoteReference(footnote(name)),
            // As Obsidian shows it.
            Event::SoftBreak => Event::HardBreak,
            other => other,
        };
        self.events.push(event);
    }
}

/// Whether some HTML is one comment and nothing else.
fn is_comment(html: &str) -> bool {
    let inside = html.trim().strip_prefix("<!--");
    let after = inside.and_then(|inside| inside.split_once("-->"));
    after.is_some_and(|(_, after)| after.is_empty())
}

/// The kind in `[!kind]`, in lower case, and what follows it.
fn callout_head(text: &str) -> Option<(String, String)> {
    let (kind, after) = text.strip_prefix("[!")?.split_once(']')?;
    let kind = kind.split('|').next().unwrap_or_default();
    Some((kind.to_lowercase(), after.to_owned()))
}

/// MathML, or else the formula as it is written, dollars and all.
fn formula(latex: &str, display: MathDisplay) -> Event<'static> {
    let convert = || {
        let converter = LatexToMathML::new(MathCoreConfig::default()).ok()?;
        Some(
            converter
                .convert_with_local_state(latex, display)
                .ok()?
                .mathml,
        )
    };
    // What stands between the dollars of `$HOME/$USER` is no formula.
    let is_formula = latex.len() <= MAX_FORMULA_BYTES && !latex.ends_with(['/', ':', '-', '_']);
    if is_formula && let Some(mathml) = convert() {
        return Event::InlineHtml(mathml.into());
    }
    let dollars = if display == MathDisplay::Block {
        "$$"
    } else {
        "$"
    };
    Event::Text([dollars, latex, dollars].concat().into())
}

/// The link that starts at this byte of the body.
fn link_at(page: &Page, start: usize) -> Option<&PageLink> {
    let start = page.content.len() - page.body.len() + start;
    let found = page
        .links
        .binary_search_by_key(&start, |link| link.range.start);
    found.ok().map(|index| &page.links[index])
}

/// Obsidian takes the end of a label, such as `300` or `300x200`, for the size.
fn image(page: &Page, link: &PageLink) -> String {
    let size = link.label.rsplit('|').next().unwrap_or_default();
    let width = size
        .split('x')
        .next()
        .and_then(|width| width.trim().parse::<u16>().ok());
    let (alt, width) = match width {
        Some(width) => (&link.target, format!(" width=\"{width}\"")),
        None if link.label.is_empty() => (&link.target, String::new()),
        None => (&link.label, String::new()),
    };
    format!(
        "<img data-from=\"{}\" data-target=\"{}\" alt=\"{}\"{width}>",
        escaped(&page.entry.path),
        escaped(&link.target),
        escaped(alt)
    )
}

/// The opening tag of a link to a note.
fn inside(page: &Page, link: &PageLink) -> Option<String> {
    let path = match &link.path {
        Some(path) => path,
        None if link.target.starts_with('#') => &page.entry.path,
        None => return None,
    };
    let mut fragment = form_urlencoded::Serializer::new(String::new());
    fragment.append_pair("page", path);
    if let Some((_, heading)) = link.target.rsplit_once('#') {
        fragment.append_pair("heading", heading);
    }
    Some(format!("<a href=\"#{}\">", escaped(&fragment.finish())))
}
