//! Chooses the pages that the model sees, and fits them and the note into its context.

use std::collections::{BTreeMap, HashSet};

use super::excerpt::{self, Excerpt};
use super::material::{Material, Part};
use super::options::OrganizeOptions;
use super::session::Session;
use crate::catalog::{Catalog, Note};
use crate::error::Result;
use crate::model::Prompt;
use crate::plan::Plan;
use crate::{draft, markdown, text};

const INSTRUCTIONS: &str = include_str!("instructions.txt");
const SCHEMA: &str = include_str!("schema.json");
/// Pages whose content is shown.
const SHOWN: usize = 6;
/// Pages of any kind that the model hears of.
pub(super) const LISTED: usize = 36;

/// The room for all the pages, and for one, in a context of any size.
const PAGES_TOKENS: usize = 6000;
const PAGE_TOKENS: usize = 2000;
const SMALLEST_EXCERPT_TOKENS: usize = 80;
/// The fixed lines around the pages and the note, and the server's own chat template.
const FRAME_TOKENS: usize = 150;
/// With less room than this for the note and the pages, a model could not do the job.
const LEAST_ROOM_TOKENS: usize = 400;

/// How a context is shared out.
pub(super) struct Budget {
    system: String,
    part_chars: usize,
    /// For the note and the pages together, if the context is limited.
    room: Option<usize>,
    reply_tokens: Option<usize>,
}

impl Budget {
    /// `None` if the context is too small.
    pub fn new(options: &OrganizeOptions, context_tokens: Option<usize>) -> Option<Self> {
        let system = [INSTRUCTIONS, &options.instructions].concat();
        let mut budget = Self {
            system,
            part_chars: options.part_chars,
            room: None,
            reply_tokens: None,
        };
        if let Some(context) = context_tokens {
            let reply = context / 4;
            let room =
                (context - reply).checked_sub(text::tokens(&budget.system) + FRAME_TOKENS)?;
            if room < LEAST_ROOM_TOKENS {
                return None;
            }
            budget.room = Some(room);
            budget.reply_tokens = Some(reply);
        }
        Some(budget)
    }

    /// The part of the note that starts at this byte. It gets up to half of the room.
    pub fn part(&self, material: &Material, start: usize) -> Part {
        let sample = text::first_part(&material.text[start..], self.part_chars);
        let chars = self
            .room
            .map_or(usize::MAX, |room| excerpt::chars_in(sample, room / 2));
        material.part(start, chars.min(self.part_chars))
    }
}

/// `found` holds the files of the best search results for the part. The excerpts are returned by file.
pub(super) fn compose(
    plan: &mut Plan<'_>,
    session: &Session<'_>,
    part: &Part,
    found: &[String],
    budget: &Budget,
) -> Result<(Prompt, BTreeMap<String, Excerpt>)> {
    let catalog = plan.catalog();
    let mut room = budget.room.map_or(PAGES_TOKENS, |room| {
        room.saturating_sub(text::tokens(&part.text))
            .min(PAGES_TOKENS)
    });
    let mut excerpts = String::new();
    let mut listing = String::new();
    let mut shown = BTreeMap::new();
    let mut numbered = 0;
    let (relevant, others) = candidates(&catalog, session, &part.text, found);
    for (rank, note) in relevant.iter().chain(&others).enumerate() {
        let waiting_draft = session.draft_at(plan, note);
        if waiting_draft.is_some() && session.home() != Some(&note.file) {
            continue;
        }
        let tokens = PAGE_TOKENS.min(room * 2 / 3);
        let is_shown =
            rank < relevant.len() && shown.len() < SHOWN && tokens >= SMALLEST_EXCERPT_TOKENS;
        if is_shown && let Some(mut page) = plan.read_if_editable(&note.file)? {
            if let Some(record) = &waiting_draft {
                draft::clear(&mut page, &record.authored);
            }
            let mut excerpt = Excerpt::of(note, &page, &part.text, tokens, &mut numbered);
            excerpt.draft = waiting_draft.is_some();
            let line = excerpt.line();
            room = room.saturating_sub(text::tokens(&line));
            excerpts += &line;
            shown.insert(note.file.clone(), excerpt);
            continue;
        }
        let names: Vec<&str> = [&note.title]
            .into_iter()
            .chain(note.aliases.iter().take(3))
            .map(String::as_str)
            .collect();
        let line = format!(
            "{} | {} | {}\n",
            note.id(),
            text::clip(&names.join(", "), 90),
            text::clip(&note.summary, 60)
        );
        if let Some(left) = room.checked_sub(text::tokens(&line)) {
            room = left;
            listing += &line;
        }
    }

    let mut user = format!("Existing pages that may relate, one to a line:\n{excerpts}");
    if !listing.is_empty() {
        user += &format!("\nOther pages (path | names | summary):\n{listing}");
    }
    let which = match (part.range.start, part.range.end < session.note.len()) {
        (0, false) => "The note",
        (0, true) => "The first part of the note",
        _ => "The next part of the note",
    };
    user += &format!(
        "\n{which}:\n<note>\n{}\n</note>\n\n{}",
        part.text,
        closing(&part.text)
    );
    let mut prompt = Prompt::new(&budget.system, user);
    prompt.schema = Some(SCHEMA.to_owned());
    prompt.reply_tokens = budget.reply_tokens;
    Ok((prompt, shown))
}

/// The relevant pages, best first: the note's own page, what its earlier parts wrote, and search results in
/// turn with the pages that it names. Then, in a small wiki, all the others, since a model can match a name in
/// another language where a search cannot.
fn candidates<'a>(
    catalog: &'a Catalog,
    session: &Session<'_>,
    part: &str,
    found: &[String],
) -> (Vec<&'a Note>, Vec<&'a Note>) {
    let pages = || catalog.notes().filter(|note| note.category.is_page());
    let folded = text::fold(part);
    // Hardly a name opens with bytes that the note has, which spares a search of the note for each.
    let stretches: HashSet<&[u8]> = folded.as_bytes().windows(3).collect();
    let is_in_note = |name: &String| {
        let name = text::fold(name);
        let may_be = name
            .as_bytes()
            .get(..3)
            .is_some_and(|opening| stretches.contains(opening));
        may_be && name.chars().count() > 1 && text::find_whole(&folded, &name).next().is_some()
    };
    let mut named: Vec<&Note> = pages()
        .filter(|note| is_in_note(&note.title) || note.aliases.iter().any(is_in_note))
        .collect();
    named.sort_by_key(|note| std::cmp::Reverse(note.title.len()));
    let found: Vec<&Note> = found.iter().filter_map(|file| catalog.note(file)).collect();
    let in_turn = (0..LISTED)
        .flat_map(|rank| [named.get(rank), found.get(rank)])
        .flatten()
        .copied();
    let own = session
        .home()
        .into_iter()
        .chain(session.written().take(2))
        .filter_map(|file| catalog.note(file));

    let mut seen = HashSet::new();
    let relevant: Vec<&Note> = own
        .chain(in_turn)
        .filter(|note| seen.insert(&note.file))
        .take(LISTED)
        .collect();
    let mut others = Vec::new();
    if pages().nth(LISTED).is_none() {
        others.extend(pages().filter(|note| !seen.contains(&note.file)));
    }
    (relevant, others)
}

/// Said last and in the note's language, because small models drift to the language of the pages around it.
fn closing(part: &str) -> &'static str {
    if text::is_chinese(&markdown::prose(part)) {
        "只输出 JSON，每个页面只写一次。已有页面沿用它自己的语言（见 writeIn），新页面的内容用中文书写。"
    } else {
        "Answer with JSON only, and give each page once. Write a new page in the language of the note, and an existing page in its own (see writeIn)."
    }
}
