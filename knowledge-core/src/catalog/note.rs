//! What is remembered of one file.

use std::fs::Metadata;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use pulldown_cmark::HeadingLevel;
use serde::{Deserialize, Serialize};

use super::Flaw;
use crate::format::Format;
use crate::markdown::front_matter::{self, FrontMatter};
use crate::markdown::{self, Heading, Section, Syntax};
use crate::{Category, Entry, PageId, names, platform, text};
use crate::{id, layout};

const MAX_TITLE_CHARS: usize = 200;
const MAX_SUMMARY_CHARS: usize = 160;

/// What tells, without reading a file, that it is as it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    size: u64,
    changed: SystemTime,
    inode: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let (changed, inode) = platform::identity(metadata);
        Self {
            size: metadata.len(),
            changed,
            inode,
        }
    }

    /// A file that changed within the current tick of its file system's clock can change again and
    /// keep its stamp, so such a stamp is not remembered.
    pub fn if_settled(self) -> Option<Self> {
        let nanos = self
            .changed
            .duration_since(SystemTime::UNIX_EPOCH)
            .ok()?
            .subsec_nanos();
        let tick = Duration::from_millis(if nanos % 10_000_000 == 0 { 2500 } else { 50 });
        (self.changed.elapsed().ok()? > tick).then_some(self)
    }
}

/// Fingerprints of a note's names.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Keys {
    /// [`key_of`] the title.
    pub title: u64,
    /// [`key_of`] the file name.
    pub stem: u64,
    /// [`path_key`] of the id.
    pub path: u64,
}

impl Keys {
    /// Whether this is the key of the title or of the file name.
    pub fn names(&self, key: u64) -> bool {
        self.title == key || self.stem == key
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Note {
    /// The path from the root as the disk spells it.
    pub file: String,
    pub title: String,
    pub category: Category,
    pub summary: String,
    pub aliases: Vec<String>,
    /// Changes whenever the path or the text does.
    pub version: u64,
    pub keys: Keys,
    pub size: usize,
    pub flaw: Option<Flaw>,
    /// Folded, without `#`.
    pub tags: Vec<String>,
    /// When the file was last written, in seconds of Unix time.
    pub modified: i64,
    /// Whether it is a blank for other notes.
    pub is_template: bool,
    /// Whether Obsidian is set to exclude it. Nothing but its name is then known.
    pub is_excluded: bool,
    /// The raw notes that it cites as corrected since.
    pub corrected_sources: Vec<String>,
    /// The targets of its links, one to a line.
    targets: String,
    pub(super) stamp: Option<Stamp>,
    #[serde(skip)]
    index_line: OnceLock<String>,
}

pub(crate) fn key_of(title: &str) -> u64 {
    text::fingerprint(&[&text::title_key(title)])
}

pub(super) fn path_key(id: &str) -> u64 {
    text::fingerprint(&[&text::fold(id)])
}

impl Note {
    pub fn parse(file: &str, content: &str) -> Self {
        let has_markup = Format::of(file).is_some_and(Format::has_markup);
        let front = FrontMatter::of(content);
        let path = id::without_extension(file).unwrap_or(file);
        let stem = id::last_segment(path);
        // Files of other kinds keep their extension in their id, and are never the wiki's.
        let (category, name) = match stem.rsplit_once('.') {
            Some((name, _)) if path == file => (Category::Note, name),
            _ => (layout::category_of(file, &front), stem),
        };
        // Further down one of the user's own notes, a first-level heading names a section.
        let is_title = |heading: &Heading<'_>| {
            category != Category::Note
                || content[front_matter::body_start(content)..heading.range.start]
                    .trim()
                    .is_empty()
        };
        let first_heading = || {
            markdown::headings(content)
                .find(|heading| has_markup && heading.level == HeadingLevel::H1)
                .filter(is_title)
        };
        let title = (front.text("title").map(|title| text::one_line(&title)))
            .or_else(|| first_heading().map(|heading| markdown::plain_line(heading.words)))
            .filter(|title| {
                !title.is_empty() && !title.starts_with("{{") && !title.starts_with("<%")
            })
            .unwrap_or_else(|| text::one_line(name));
        let summary = front
            .text("summary")
            .or_else(|| front.text("description"))
            .map_or_else(|| opening(content), |text| markdown::plain_line(&text));
        // A raw note quotes someone else's text, so its brackets are not links of this vault.
        let links = if category == Category::Raw || !has_markup {
            Vec::new()
        } else {
            markdown::links(content)
        };
        let tags = if has_markup {
            markdown::tags::of_note(content, &front)
        } else {
            Vec::new()
        };
        let internal = links.iter().filter(|link| link.syntax != Syntax::Url);
        Self {
            file: file.to_owned(),
            category,
            summary: text::clip(&summary, MAX_SUMMARY_CHARS),
            aliases: front.list("aliases"),
            version: text::fingerprint(&[file, content]),
            keys: Keys {
                title: key_of(&title),
                stem: key_of(stem),
                path: path_key(path),
            },
            title: text::clip(&text::nfc(&title), MAX_TITLE_CHARS),
            size: content.len(),
            corrected_sources: if category.is_page() {
                crate::statements::corrected_sources(content)
            } else {
                Vec::new()
            },
            targets: internal
                .flat_map(|link| [link.target.as_str(), "\n"])
                .collect(),
            tags,
            modified: 0,
            is_template: category == Category::Note && is_template(file, content),
            is_excluded: false,
            flaw: None,
            stamp: None,
            index_line: OnceLock::new(),
        }
    }

    /// A note that is known only by its name.
    pub(super) fn excluded(file: &str) -> Self {
        Self {
            category: Category::Note,
            is_excluded: true,
            ..Self::parse(file, "")
        }
    }

    /// Whether this is the text that the note was made from.
    pub fn has_content(&self, content: &str) -> bool {
        text::fingerprint(&[&self.file, content]) == self.version
    }

    pub fn id(&self) -> &str {
        id::without_extension(&self.file).unwrap_or(&self.file)
    }

    pub fn page_id(&self) -> PageId {
        // The owner's `paper.pdf.md` keeps its ending, or it would have the id of `paper.pdf`.
        let is_markdown = self.id() != self.file;
        if is_markdown && self.category == Category::Note && Format::of(self.id()).is_some() {
            return PageId::of_file(&format!("{}.md", self.file));
        }
        PageId::of_file(&self.file)
    }

    pub fn is_raw(&self) -> bool {
        self.category == Category::Raw
    }

    pub fn targets(&self) -> impl Iterator<Item = &str> {
        self.targets.lines()
    }

    /// Whether another version of the file goes by the same names, and so is reached by the same links.
    pub(super) fn is_named_like(&self, other: &Self) -> bool {
        self.keys.title == other.keys.title
            && self.aliases == other.aliases
            && self.category == other.category
            && self.is_excluded == other.is_excluded
    }

    /// Whether one of its links gives this whole id.
    pub fn links_by_path_to(&self, id: &str) -> bool {
        self.targets.contains(id) && self.targets().any(|target| target == id)
    }

    /// A link to this note.
    pub fn wikilink(&self) -> String {
        names::wikilink(self.id(), &self.title)
    }

    /// Its line in index.md, kept because every save writes them all.
    pub fn index_line(&self) -> &str {
        self.index_line.get_or_init(|| {
            let mut line = format!("- {}", self.wikilink());
            if !self.summary.is_empty() {
                line.push_str(" — ");
                line.push_str(&markdown::inert(&self.summary));
            }
            line + "\n"
        })
    }

    pub fn entry(&self) -> Entry {
        Entry {
            path: self.page_id(),
            title: self.title.clone(),
            category: self.category,
            summary: self.summary.clone(),
        }
    }
}

/// Whether a note lies in a folder of templates, or has the blanks of one where its title would be.
fn is_template(file: &str, content: &str) -> bool {
    let is_for_templates = |folder: &str| {
        let name = text::fold(folder.trim_matches(|c: char| !c.is_alphabetic()));
        matches!(
            &*name,
            "templates" | "template" | "templater" | "模板" | "模版"
        )
    };
    let top = text::head(content, 300)
        .split('`')
        .next()
        .unwrap_or_default();
    id::folder(file).split('/').any(is_for_templates)
        || ["{{title}}", "{{date", "<% tp."]
            .iter()
            .any(|blank| top.contains(blank))
}

/// Stands in for a summary: the definition, or else the first prose.
fn opening(content: &str) -> String {
    let definition = Section::Definition
        .range(content)
        .map(|_| Section::Definition.text(content));
    let source = definition
        .as_deref()
        .unwrap_or(&content[front_matter::body_start(content)..]);
    text::clip(
        &text::one_line(&markdown::prose(text::head(
            &markdown::without_comments(source),
            4000,
        ))),
        120,
    )
}
