//! Any page, note and model's reply: a save, a job and a delete keep the user's words and invent no link.
//!
//! The input is the page, the note and the reply, parted by U+0001. Further parts make the reply a
//! well-formed one: its title, summary, definition, key point, outdated statement, supplement and conflicts.

#![no_main]

use std::collections::HashMap;
use std::sync::LazyLock;

use knowledge_core::Page;
use knowledge_core::fuzzing::Sandbox;
use serde_json::json;

const PAGE: &str = "wiki/概念/Kelp.md";
const OTHER: &str = "wiki/事物/Tide.md";
/// No note has this name.
const INVENTED: &str = "atlantis";

static ROOT: LazyLock<std::path::PathBuf> =
    LazyLock::new(|| std::env::temp_dir().join(format!("no-such-vault-{}", std::process::id())));

/// The letters of a page that are the user's: all but its placeholders and the value of `updated`.
fn letters(text: &str) -> HashMap<char, usize> {
    let mut counts = HashMap::new();
    let text = text.replace("（暂无）", "").replace("（待补充）", "");
    let text = text
        .replace("(none yet)", "")
        .replace("(to be written)", "");
    let lines = text
        .split('\n')
        .filter(|line| !line.starts_with("updated:"));
    lines
        .flat_map(str::chars)
        .filter(|c| c.is_alphabetic())
        .for_each(|c| *counts.entry(c).or_default() += 1);
    counts
}

#[track_caller]
fn assert_keeps_letters(before: &str, after: &str) {
    let count = |letter| after.matches(letter).count();
    let lost = letters(before)
        .into_iter()
        .find(|&(letter, had)| count(letter) < had);
    assert_eq!(lost, None, "{before:?} became {after:?}");
}

#[track_caller]
fn assert_keeps_properties(before: &Page, after: &Page) {
    for (key, value) in &before.frontmatter {
        let is_ours = key == "updated"
            || key == "summary" && value.as_str().is_none_or(|text| text.trim().is_empty());
        assert!(
            is_ours || after.frontmatter.get(key) == Some(value),
            "{key} in {:?}",
            after.content
        );
    }
}

fn leads_to(page: &Page, file: &str) -> bool {
    page.links
        .iter()
        .flat_map(|link| &link.path)
        .any(|path| format!("{path}.md") == file)
}

/// A page with its links to the other page blanked, and then those that had one of them in their label.
fn around_links(page: &str) -> String {
    let read = Sandbox::new(&ROOT, &[(PAGE, page), (OTHER, "# Tide\n")]).notes();
    let mut bytes = page.as_bytes().to_vec();
    for link in read[PAGE]
        .links
        .iter()
        .filter(|link| link.path.as_deref() == OTHER.strip_suffix(".md"))
    {
        bytes[link.range.clone()].fill(b'0');
    }
    let blanked = String::from_utf8(bytes).expect("links are whole characters");
    if blanked == page {
        blanked
    } else {
        around_links(&blanked)
    }
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let parts: Vec<&str> = input.split('\u{1}').collect();
    let part = |at: usize| parts.get(at).copied().unwrap_or_default();
    let (page, note) = (part(0), part(1));
    let well_formed = json!({"pages": [
        {"path": PAGE, "title": "Kelp", "summary": part(3), "definition": part(4), "keyPoints": [part(5)],
         "outdated": [part(6)], "supplements": [part(7)], "conflicts": part(8), "relations": ["Tide"]},
        {"path": "wiki/概念/Reef", "title": part(2), "category": "thing", "definition": part(4), "relations": ["Kelp"]},
    ]});
    let reply = if parts.len() > 3 {
        well_formed.to_string()
    } else {
        part(2).to_owned()
    };

    let mut vault = Sandbox::new(
        &ROOT,
        &[(PAGE, page), (OTHER, "# Tide\n"), ("Mine.md", "[[Kelp]]")],
    );
    let before = vault.notes();
    for link in &before[PAGE].links {
        assert!(
            page[link.range.clone()].starts_with(['[', '!', '<']),
            "{link:?}"
        );
    }

    vault.save(note, &reply);
    let organized = vault.notes();
    assert_keeps_letters(page, &organized[PAGE].content);
    assert_keeps_properties(&before[PAGE], &organized[PAGE]);
    assert_eq!(organized["Mine.md"].content, "[[Kelp]]");
    let raw = organized
        .iter()
        .find(|(file, _)| file.starts_with("资料/"))
        .expect("the raw note")
        .1;
    assert!(raw.content.ends_with(note));
    if !page.to_lowercase().contains(INVENTED) {
        for (file, written) in organized
            .iter()
            .filter(|(file, _)| file.starts_with("wiki/"))
        {
            let mut dead = written.links.iter().filter(|link| link.path.is_none());
            // The user's own page may have an open bracket, which whatever follows it can close.
            let is_ours = file != PAGE || !page.contains('[');
            assert!(
                !is_ours || !dead.any(|link| link.target.to_lowercase().contains(INVENTED)),
                "{:?}",
                written.content
            );
        }
    }

    let mut vault = Sandbox::new(&ROOT, &[(PAGE, page), (OTHER, "# Tide\n")]);
    vault.delete(OTHER);
    let unlinked = vault
        .notes()
        .remove(PAGE)
        .expect("the other page stays")
        .content;
    assert_keeps_letters(&around_links(page), &unlinked);
    assert!(leads_to(&before[PAGE], OTHER) || unlinked == page);
    let restored = Sandbox::new(&ROOT, &[(PAGE, &unlinked), (OTHER, "# Tide\n")]).notes();
    assert!(
        !leads_to(&restored[PAGE], OTHER),
        "{page:?} became {unlinked:?}"
    );
});
