//! What every page has before anything is written on it.

use crate::category::Category;
use crate::language::Language;
use crate::markdown::front_matter::{self, FrontMatter};
use crate::markdown::{self, Section};
use crate::{clock, statements, text};

const OUR_KEYS: [&str; 5] = ["title", "category", "summary", "updated", "aliases"];

/// A page with every section in place and nothing in them.
pub(crate) fn blank_page(title: &str, category: Category, language: Language) -> String {
    let mut page = front_matter::render(&[
        ("title", title),
        ("category", category.name_in(language)),
        ("summary", ""),
        ("updated", &clock::stamp()),
    ]);
    page += &format!("# {}\n", markdown::inert(title));
    for section in Section::ALL {
        if let Some(placeholder) = section.placeholder(language) {
            page += &format!("\n## {}\n\n{placeholder}\n", section.heading(language));
        }
    }
    page
}

/// Whether a page says nothing: it has only its title, its headings, citations and links to related pages.
pub(crate) fn is_bare(page: &str) -> bool {
    let front = FrontMatter::of(page);
    if front.text("summary").is_some()
        || front.0.keys().any(|key| !OUR_KEYS.contains(&key.as_str()))
    {
        return false;
    }
    let mut lines = page[front_matter::body_start(page)..]
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .peekable();
    lines.next_if(|line| line.starts_with("# "));
    lines
        .all(|line| is_section_heading(line) || Section::is_placeholder(line) || is_link_line(line))
}

/// Removes the sections that only say "to be written", which would make a finished page look like a draft.
pub(crate) fn drop_unwritten_sections(page: &mut String) {
    for section in [Section::Definition, Section::KeyPoints] {
        if let Some(range) = section.range(page)
            && Section::is_placeholder(page[range.clone()].trim())
            && page[range.end..].starts_with("## ")
        {
            let heading = markdown::line_start(page, page[..range.start].trim_end().len());
            page.replace_range(heading..range.end, "");
        }
    }
}

pub(crate) fn is_section_heading(line: &str) -> bool {
    line.strip_prefix("## ").is_some_and(Section::is_heading)
}

/// Whether a line is a citation, or a list item that is only a link.
pub(crate) fn is_link_line(line: &str) -> bool {
    let link = line
        .strip_prefix("- [[")
        .and_then(|rest| rest.strip_suffix("]]"));
    statements::is_citation(line) || link.is_some_and(|inside| !inside.contains("]]"))
}

pub(crate) fn summary(page: &str) -> String {
    FrontMatter::of(page).text("summary").unwrap_or_default()
}

/// Adds names that the page does not go by yet.
pub(crate) fn add_aliases(page: &mut String, title: &str, names: &[String]) {
    let mut aliases = FrontMatter::of(page).list("aliases");
    for name in names {
        let key = text::title_key(name);
        let is_known = aliases
            .iter()
            .map(String::as_str)
            .chain([title])
            .any(|known| text::title_key(known) == key);
        if !key.is_empty() && !is_known {
            aliases.push(name.clone());
        }
    }
    front_matter::set_list(page, "aliases", &aliases);
}
