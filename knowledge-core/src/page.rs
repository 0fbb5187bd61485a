//! Reading one file.

use std::ops::Range;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::catalog::{self, Catalog, Note, Slot};
use crate::ledger::{self, Ledger};
use crate::markdown::front_matter::{self, FrontMatter};
use crate::markdown::{self, Section, Syntax};
use crate::{Category, Entry, Error, PageId, Result, Vault, id, index_file};

/// A file, whole and in parts. The sections are Markdown, and empty where the file has none.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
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
    /// The bytes of `content` that the name's `#Heading` or `#^block` stands for, if it has one.
    #[serde(skip)]
    pub section: Option<Range<usize>>,
    /// The other notes that the name could mean.
    pub namesakes: Vec<PageId>,
    /// Those in its front matter and in its text, in lower case and without `#`.
    pub tags: Vec<String>,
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
    /// Reads a note by its path (`.md` is optional), file name, title or alias. A `#Heading` or
    /// `#^block` after that chooses what [`Page::text`] gives.
    ///
    /// `index` and `log` give the generated files unless a note has that path. The index is drawn up
    /// afresh, so it shows outside edits. A PDF gives its text, and a canvas its cards as Markdown.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// let handbook = "## Holidays\nAsk [[Bo]].\n## Expenses\nKeep every receipt.\n";
    /// std::fs::write(folder.path().join("Handbook.md"), handbook)?;
    /// let vault = knowledge_core::Vault::open(folder.path())?;
    ///
    /// assert_eq!(vault.read("handbook")?.links[0].target, "Bo");
    /// assert_eq!(vault.read("Handbook#Expenses")?.text(), "## Expenses\nKeep every receipt.\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read(&self, name: &str) -> Result<Page> {
        self.read_in(&*self.catalog()?, name)
    }

    pub(crate) fn read_in(&self, catalog: &Catalog, name: &str) -> Result<Page> {
        let name = self.tidy_name(name)?;
        if let Some(page) = self.read_ledger(catalog, &name)? {
            return Ok(page);
        }
        let (mut found, anchor) = catalog.lookup_with_anchor(&name);
        if found.is_empty() {
            found = self.find(catalog, &name)?;
        }
        let file = &catalog[found[0]].file;
        let content = catalog::read_legible(self.root(), file)?;
        let mut page = Page::new(catalog, file, Note::parse(file, &content).entry(), content);

        let anchor_bytes = anchor.map_or(0, |anchor| anchor.len() + 1);
        page.namesakes = namesakes(catalog, &name[..name.len() - anchor_bytes], found);
        if let Some(anchor) = anchor.filter(|anchor| !anchor.trim().is_empty()) {
            let section = markdown::anchored(&page.content, anchor);
            page.section = Some(section.ok_or_else(|| page.no_section(anchor))?);
        }
        Ok(page)
    }

    /// [`Vault::read`] as a reader is to see the note: only the section that the name chooses, and
    /// without its `%% comments %%`.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("Rota.md"), "Bo cooks.%% Ask about pay. %%")?;
    /// let vault = knowledge_core::Vault::open(folder.path())?;
    /// assert_eq!(vault.preview("Rota")?.body, "Bo cooks.");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn preview(&self, name: &str) -> Result<Page> {
        let catalog = self.catalog()?;
        let page = self.read_in(&catalog, name)?;
        let (front, body) = match page.section {
            Some(_) => ("", page.text()),
            None => page.content.split_at(page.content.len() - page.body.len()),
        };
        let content = [front, &markdown::without_comments(body)].concat();
        let file = match catalog.lookup(&page.entry.path).first() {
            Some(&slot) => catalog[slot].file.clone(),
            None => page.entry.path.file(),
        };
        Ok(Page::new(&catalog, &file, page.entry, content))
    }

    /// The raw notes that a page cites, by path.
    pub fn sources(&self, name: &str) -> Result<Vec<Entry>> {
        let catalog = self.catalog()?;
        let targets = catalog.targets(self.find(&catalog, name)?[0]);
        let mut raw: Vec<Slot> = targets.filter(|&slot| catalog[slot].is_raw()).collect();
        raw.sort_by_key(|&slot| catalog.rank(slot));
        raw.dedup();
        Ok(raw.into_iter().map(|slot| catalog[slot].entry()).collect())
    }

    /// The notes that link to a note or raw note, by path.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("Ferry.md"), "Sails to [[Oslo]].")?;
    /// std::fs::write(folder.path().join("Oslo.md"), "A city.")?;
    /// let vault = knowledge_core::Vault::open(folder.path())?;
    /// assert_eq!(vault.backlinks("Oslo")?[0].path, "Ferry");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
            Ledger::Index => index_file::text(catalog, language),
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

/// The notes other than the first of `found` that go by a name. A path, or a file name with its `.md`,
/// means only those that it fits.
fn namesakes(catalog: &Catalog, name: &str, mut found: Vec<Slot>) -> Vec<PageId> {
    let chosen = found[0];
    if !name.contains('/') {
        found.extend(catalog.with_name(name));
    }
    found.retain(|&slot| slot != chosen && catalog.is_node(slot));
    found.sort_by(|&a, &b| catalog.path_order(a, b));
    found.dedup();
    found
        .into_iter()
        .map(|slot| catalog[slot].page_id())
        .collect()
}

impl Page {
    /// The section that was asked for, or else the whole content.
    pub fn text(&self) -> &str {
        match &self.section {
            Some(section) => &self.content[section.clone()],
            None => &self.content,
        }
    }

    /// The text that is to be shown exactly, and not as Markdown: what was saved in a raw note, or all of a
    /// text file or a PDF.
    pub fn verbatim(&self) -> Option<&str> {
        if self.entry.category == Category::Raw {
            return Some(crate::save::saved_text(&self.content));
        }
        let format = crate::format::Format::of(&self.entry.path)?;
        (!format.has_markup()).then_some(self.content.as_str())
    }

    fn no_section(&self, anchor: &str) -> Error {
        let headings = markdown::headings(&self.content);
        Error::NoSection {
            page: self.entry.path.clone(),
            section: anchor.to_owned(),
            headings: headings
                .map(|heading| crate::text::clip(heading.words, 80))
                .collect(),
        }
    }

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
            tags: markdown::tags::of_note(&content, &front),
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
            section: None,
            namesakes: Vec::new(),
        }
    }
}
