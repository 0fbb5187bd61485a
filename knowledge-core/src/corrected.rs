//! Raw notes whose facts a later note has corrected.
//!
//! A raw note never changes, so it goes on saying the old thing. The page that cites it marks the citation, and a
//! search offers that page in the note's place.

use crate::catalog::{Catalog, Note};
use crate::category::Category;
use crate::language::Language;
use crate::search::Hit;
use crate::{markdown, relink, statements};

/// Marks a page's citation of a raw note.
pub(crate) fn mark(page: &mut String, raw_file: &str) {
    if let Some(line) = relink::citation(page, raw_file)
        && statements::corrected_sources(&page[line.clone()]).is_empty()
    {
        page.insert_str(
            line.end,
            markdown::corrected_mark(markdown::layout_language(page)),
        );
    }
}

/// Takes the corrected raw notes out of a search's hits. One whose page is no hit may have been found by something
/// that only it says, so it stays, below that page and with none of its words.
pub(crate) fn defer_to_pages(
    hits: &mut Vec<Hit>,
    catalog: &Catalog,
    language: impl Fn() -> Language,
) {
    if hits.iter().all(|hit| hit.entry.category != Category::Raw) {
        return;
    }
    let correcting: Vec<&Note> = catalog
        .notes()
        .filter(|note| !note.corrected_sources.is_empty())
        .collect();
    let mut at = 0;
    while let Some(hit) = hits.get(at) {
        let corrects = |page: &&&Note| {
            page.corrected_sources
                .iter()
                .any(|raw| raw == hit.entry.path.as_str())
        };
        let Some(page) = correcting.iter().find(corrects) else {
            at += 1;
            continue;
        };
        match hits.iter().position(|other| other.entry.path == page.id()) {
            Some(place) if place < at => {
                hits.remove(at);
            }
            Some(place) => {
                hits[at] = Hit {
                    score: hit.score,
                    ..hits[place].clone()
                };
                hits.remove(place);
            }
            None => {
                let entry = page.entry();
                let id = page.id();
                let in_its_place = Hit {
                    snippet: entry.summary.clone(),
                    entry,
                    ..hit.clone()
                };
                hits[at].entry.summary = language().pick(
                    format!("已过时，以 {id} 为准"),
                    format!("Outdated; see {id}"),
                );
                hits[at].snippet.clear();
                hits.insert(at, in_its_place);
                at += 2;
            }
        }
    }
}
