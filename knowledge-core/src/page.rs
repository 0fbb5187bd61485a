//! Reading one file.

use std::ops::Range;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::catalog::{self, Catalog, Note};
use crate::ledger::{self, Ledger};
use crate::markdown::front_matter::{self, FrontMatter};
use crate::markdown::{self, Section, Syntax};
use crate::{Category, Entry, PageId, Result, Vault, id};

/// A file, whole and in parts. The sections are Markdown, and empty where the file has none.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    /// Its id, title, category and summary. Here the summary is not cut.
    #[serde(flatten)]
    pub entry: Entry,
    /// `## 定义`.
    pub definition: String,
    /// `## 关键点`, without the bullets.
    pub key_points: Vec<String>,
    /// `## 资料补充`, without the bullets.
    pub supplements: Vec<String>,
    /// The links under `## 关联`.
    pub relations: Vec<PageLink>,
    /// `## 矛盾与不同说法`.
    pub conflicts: String,
    /// What follows the front matter. It is the end of `content`.
    pub body: String,
    /// The front matter, parsed.
    pub frontmatter: Map<String, Value>,
    /// The file's text, without a byte order mark.
    pub content: String,
    /// Every link to somewhere in the vault, in order.
    pub links: Vec<PageLink>,
}

/// A wikilink, embed or Markdown link.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PageLink {
    /// As written, with any `#heading`, and percent-decoded.
    pub target: String,
    /// The words that a reader sees.
    pub label: String,
    /// The note that it leads to, if there is one.
    pub path: Option<PageId>,
    /// The bytes of the whole link in [`Page::content`].
    #[serde(skip)]
    pub range: Range<usize>,
}

impl Vault {
    /// Reads a note by its path (`.md` is optional), file name, title or alias.
    ///
    /// `index` and `log` give the generated files unless a note has that path. The index is drawn up
    /// afresh, so it shows outside edits.
    pub fn read(&self, name: &str) -> Result<Page> {
        let catalog = self.catalog()?;
        if let Some(page) = self.read_ledger(&catalog, &self.tidy_name(name)?)? {
            return Ok(page);
        }
        let file = &catalog[self.find(&catalog, name)?[0]].file;
        let content = catalog::read_legible(self.root(), file)?;
        Ok(Page::new(
            &catalog,
            file,
            Note::parse(file, &content).entry(),
            content,
        ))
    }

    /// The notes that link to a note or raw note.
    pub fn backlinks(&self, name: &str) -> Result<Vec<Entry>> {
        let catalog = self.catalog()?;
        let slot = self.find(&catalog, name)?[0];
        Ok(catalog
            .backlinks(slot)
            .into_iter()
            .map(|source| catalog[source].entry())
            .collect())
    }

    fn read_ledger(&self, catalog: &Catalog, name: &str) -> Result<Option<Page>> {
        let name = id::without_extension(name).unwrap_or(name);
        let is_meant = |ledger: &Ledger| id::last_segment(name).starts_with(ledger.stem());
        let Some(ledger) = Ledger::ALL.into_iter().find(is_meant) else {
            return Ok(None);
        };
        let file = ledger.file(self.root());
        let path = PageId::of_file(&file);
        if path != name {
            return Ok(None);
        }
        let language = self.language_of(catalog);
        let content = match ledger {
            Ledger::Index => crate::index_file::text(catalog, language),
            Ledger::Log if ledger::is_generated(self.root(), &file) => {
                catalog::read_note(self.root(), &file)?.0
            }
            Ledger::Log => format!("# {}\n", ledger.title(language)),
        };
        let entry = Entry {
            path,
            title: ledger.title(language).into(),
            category: Category::Index,
            summary: String::new(),
        };
        Ok(Some(Page::new(catalog, &file, entry, content)))
    }
}

impl Page {
    pub(crate) fn new(catalog: &Catalog, file: &str, mut entry: Entry, content: String) -> Self {
        let front = FrontMatter::of(&content);
        entry.summary = front
            .text("summary")
            .map_or(entry.summary, |summary| markdown::plain_line(&summary));
        let internal = markdown::links(&content)
            .into_iter()
            .filter(|link| link.syntax != Syntax::Url);
        let links: Vec<PageLink> = internal
            .map(|link| PageLink {
                label: link.words().to_owned(),
                path: catalog
                    .resolve(file, &link.target)
                    .map(|slot| catalog[slot].page_id()),
                target: link.target,
                range: link.range,
            })
            .collect();
        let relations = Section::Relations.range(&content).unwrap_or_default();
        Self {
            entry,
            definition: Section::Definition.text(&content),
            key_points: Section::KeyPoints.items(&content),
            supplements: Section::Sources.items(&content),
            relations: links
                .iter()
                .filter(|link| relations.contains(&link.range.start))
                .cloned()
                .collect(),
            conflicts: Section::Conflicts.text(&content),
            body: content[front_matter::body_start(&content)..].to_owned(),
            frontmatter: front.0,
            content,
            links,
        }
    }
}
