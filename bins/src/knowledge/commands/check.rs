//! `check`.

use anyhow::ensure;
use knowledge_core::{PageId, Vault, WaitingNote};

use super::Output;

pub fn run(vault: &Vault, strict: bool, output: Output) -> anyhow::Result<()> {
    let report = vault.check()?;
    let waiting = |note: &WaitingNote| {
        let page = note
            .page
            .as_ref()
            .map_or(String::new(), |page| format!("{page} <- "));
        let held = note.held.as_ref().map_or(String::new(), |why| {
            format!(" (held for `organize --retry`: {why})")
        });
        format!("{page}{}{held}", note.note)
    };
    let text = [
        section(
            "Broken links",
            report
                .broken_links
                .iter()
                .map(|link| format!("{} -> {}", link.page, link.target)),
        ),
        section("Orphans", report.orphans.iter().map(ToString::to_string)),
        section("Waiting drafts", report.waiting.iter().map(waiting)),
        rare(
            "Not UTF-8, so not readable or fully searchable",
            &report.not_utf8,
        ),
        rare("Too large to read or search", &report.too_large),
    ];
    output.print(&text.concat(), &report)?;
    ensure!(
        !strict || report.broken_links.is_empty(),
        "some links are broken"
    );
    Ok(())
}

fn rare(heading: &str, notes: &[PageId]) -> String {
    if notes.is_empty() {
        String::new()
    } else {
        section(heading, notes.iter().map(ToString::to_string))
    }
}

fn section(heading: &str, lines: impl ExactSizeIterator<Item = String>) -> String {
    let count = lines.len();
    format!(
        "{heading}: {count}\n{}",
        lines.map(|line| format!("  {line}\n")).collect::<String>()
    )
}
