//! Chooses what the model sees of the vault, within a fixed budget.

use std::collections::BTreeMap;

use serde::Serialize;

use super::merge;
use super::reply::Proposal;
use super::session::{Session, bare};
use crate::catalog::{Catalog, Note};
use crate::markdown::Section;
use crate::markdown::front_matter::FrontMatter;
use crate::plan::Plan;
use crate::{Category, PageId, Prompt, Result, text};

const INSTRUCTIONS: &str = include_str!("instructions.txt");
/// Pages whose content is shown.
const SHOWN: usize = 6;
/// Pages of any kind that the model hears of.
pub(super) const LISTED: usize = 36;
const DEFINITION_CHARS: usize = 1000;
const POINTS_CHARS: usize = 1500;
const CONFLICTS_CHARS: usize = 400;

/// What the model saw of one page. It can supersede only this. Small models copy empty fields, so none is sent.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Excerpt {
    path: PageId,
    title: String,
    category: Category,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    draft: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub summary: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub definition: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub key_points: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    conflicts: String,
}

/// Excerpts by file.
pub(super) type Shown = BTreeMap<String, Excerpt>;

impl Excerpt {
    pub fn is_meant_by(&self, proposal: &Proposal) -> bool {
        self.path == PageId::of_file(bare(&proposal.path))
            || text::title_key(&self.title) == text::title_key(&proposal.title)
    }

    pub fn of(session: &Session<'_>, note: &Note, page: &str) -> Self {
        let mut page = page.to_owned();
        let draft = session.draft_at(&note.file);
        if let Some(draft) = draft {
            merge::clear_draft(&mut page, &draft.authored, None);
        }
        // The newest points are last, and the likeliest to be corrected.
        let mut room = POINTS_CHARS;
        let mut key_points = Section::KeyPoints.items(&page);
        key_points.reverse();
        key_points.retain(|point| {
            room.checked_sub(point.chars().count() + 4)
                .map(|left| room = left)
                .is_some()
        });
        key_points.reverse();
        Self {
            path: note.page_id(),
            title: note.title.clone(),
            category: note.category,
            draft: draft.is_some(),
            summary: text::clip(
                &FrontMatter::of(&page).text("summary").unwrap_or_default(),
                300,
            ),
            definition: text::clip(&Section::Definition.text(&page), DEFINITION_CHARS),
            key_points,
            conflicts: text::clip(&Section::Conflicts.text(&page), CONFLICTS_CHARS),
        }
    }
}

/// One part of a note.
pub(super) struct Part<'a> {
    pub text: &'a str,
    pub number: usize,
    pub of: usize,
}

/// `found` holds the files of the best search results for the part.
pub(super) fn compose(
    plan: &mut Plan<'_>,
    session: &Session<'_>,
    part: &Part<'_>,
    found: &[String],
) -> Result<(Prompt, Shown)> {
    let catalog = plan.catalog();
    let pages = candidates(&catalog, session, part.text, found);
    let mut user = String::from("Existing pages that may relate, one to a line:\n");
    let mut shown = Shown::new();
    for note in pages.iter().take(SHOWN) {
        let Some(page) = plan.read_if_editable(&note.file)? else {
            continue;
        };
        let excerpt = Excerpt::of(session, note, &page);
        user.extend([
            serde_json::to_string(&excerpt).unwrap_or_default().as_str(),
            "\n",
        ]);
        shown.insert(note.file.clone(), excerpt);
    }
    if pages.len() > SHOWN {
        user.push_str("\nOther pages (path | title | summary):\n");
    }
    for note in pages.iter().skip(SHOWN) {
        user.push_str(&format!(
            "{} | {} | {}\n",
            note.id(),
            text::clip(&note.title, 60),
            text::clip(&note.summary, 60)
        ));
    }
    let which = if part.of > 1 {
        format!(", part {} of {}", part.number, part.of)
    } else {
        String::new()
    };
    let (raw, language) = (PageId::of_file(&session.job.raw), language(part.text));
    user.push_str(&format!(
        "\nThe note ({raw}{which}):\n<note>\n{}\n</note>\n\n{language}",
        part.text
    ));
    Ok((Prompt::new(INSTRUCTIONS, user), shown))
}

/// Most relevant first: the note's own page, what its earlier parts wrote, search results in turn
/// with pages that it names, and then any page, so that a small wiki is seen whole.
fn candidates<'a>(
    catalog: &'a Catalog,
    session: &Session<'_>,
    part: &str,
    found: &[String],
) -> Vec<&'a Note> {
    let pages = || catalog.notes().filter(|note| note.category.is_page());
    let folded = text::fold(part);
    // Hardly a title opens with bytes that the note has, which spares a search of the note for each.
    let stretches: rustc_hash::FxHashSet<&[u8]> = folded.as_bytes().windows(4).collect();
    let is_named = |note: &&Note| {
        let title = text::fold(&note.title);
        title
            .as_bytes()
            .get(..4)
            .is_some_and(|opening| stretches.contains(opening))
            && folded.contains(&title)
    };
    let mut named: Vec<&Note> = pages().filter(is_named).collect();
    named.sort_by_key(|note| std::cmp::Reverse(note.title.len()));
    let found: Vec<&Note> = found.iter().filter_map(|file| catalog.note(file)).collect();
    let in_turn = (0..LISTED)
        .flat_map(|rank| [found.get(rank), named.get(rank)])
        .flatten()
        .copied();
    let own = session
        .home()
        .into_iter()
        .chain(session.written().take(2))
        .filter_map(|file| catalog.note(file));
    let mut chosen: Vec<&Note> = Vec::new();
    for note in own.chain(in_turn).chain(pages().take(LISTED)) {
        if chosen.len() < LISTED && !chosen.iter().any(|other| other.file == note.file) {
            chosen.push(note);
        }
    }
    chosen
}

/// Said last and in that language, because small models drift to the language of the pages around the note.
fn language(part: &str) -> &'static str {
    let han = part
        .chars()
        .filter(|c| ('\u{4E00}'..='\u{9FFF}').contains(c))
        .count();
    let has_kana = part.contains(|c| ('\u{3041}'..='\u{30FA}').contains(&c));
    let words = part
        .split(|c: char| !c.is_ascii_alphabetic())
        .filter(|word| !word.is_empty())
        .count();
    if han > words / 2 && !has_kana {
        "只输出 JSON，每个页面只写一次，内容用中文书写。"
    } else {
        "Answer with JSON only, give each page once, and write its text in the language of the note."
    }
}
