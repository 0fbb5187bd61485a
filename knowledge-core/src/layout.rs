//! Where the wiki's files go, and which files of a vault are the wiki's.
//!
//! A vault may have had a `wiki/`, `资料/` or `raw/` folder long before its first save. A file is the wiki's
//! only if [`category_of`] says so. Every other file is the owner's: it is listed and searched, but never
//! edited and never sent to a model.

use crate::category::Category;
use crate::id::WIKI;
use crate::language::Language;
use crate::markdown::front_matter::FrontMatter;

/// The folder of a category's files, with its closing `/`.
pub(crate) fn folder(category: Category, language: Language) -> String {
    let name = category.name_in(language);
    if category.is_page() {
        format!("{WIKI}{name}/")
    } else {
        format!("{name}/")
    }
}

/// The category and the layout whose folder holds this path.
pub(crate) fn folder_of(path: &str) -> Option<(Category, Language)> {
    let (categories, inside) = match path.strip_prefix(WIKI) {
        Some(inside) => (Category::PAGES.as_slice(), inside),
        None => ([Category::Raw].as_slice(), path),
    };
    let (name, _) = inside.split_once('/')?;
    for &category in categories {
        for language in Language::ALL {
            if category.name_in(language) == name {
                return Some((category, language));
            }
        }
    }
    None
}

/// Whether a path leads into a folder of raw notes.
pub(crate) fn is_in_raw_folder(path: &str) -> bool {
    matches!(folder_of(path), Some((Category::Raw, _)))
}

/// What a Markdown file is.
pub(crate) fn category_of(file: &str, front: &FrontMatter) -> Category {
    let Some((by_folder, language)) = folder_of(file) else {
        return Category::Note;
    };
    if by_folder == Category::Raw {
        let was_saved = front.text("saved").is_some() && front.text("source").is_some();
        return if was_saved {
            Category::Raw
        } else {
            Category::Note
        };
    }
    // It only keeps the owner's links working after a page has moved.
    if front.text("redirect").is_some() {
        return Category::Note;
    }
    let declared = front
        .text("category")
        .and_then(|name| Category::of_page(&name));
    // Other tools use folder names like our English ones, so there the folder alone proves nothing.
    declared.unwrap_or(language.pick(by_folder, Category::Note))
}
