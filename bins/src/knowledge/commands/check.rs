//! `check`.

use anyhow::ensure;
use knowledge_core::{Capture, Vault, WaitingNote};

use super::Output;

pub fn run(vault: &Vault, strict: bool, output: Output) -> anyhow::Result<()> {
    let report = vault.check()?;
    let waiting = |note: &WaitingNote| {
        let page = note
            .page
            .as_ref()
            .map_or(String::new(), |page| format!("{page} <- "));
        let held = note.held.as_ref().map_or(String::new(), |why| {
            format!(" (held until `retry {}`: {why})", note.id)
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
            "Links taken from your notes",
            &report.captures.iter().map(capture).collect::<Vec<_>>(),
        ),
        rare(
            "Damaged or copied job files, which are skipped; `organize NOTE` queues a note again",
            &report.damaged_jobs,
        ),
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

fn capture(
    Capture {
        by, note, links, ..
    }: &Capture,
) -> String {
    let name = by.rsplit('/').next().unwrap_or(by);
    let remedy = match by.as_str() {
        "index" | "log" | "wiki/index" | "wiki/log" => format!("move {by}.md to wiki/{name}-2.md"),
        _ => {
            let folder = by.split('/').next().unwrap_or_default();
            let new_name = format!("{name} ({folder})");
            format!(
                "run: dsh-knowledge rename {} {}",
                quoted(by),
                quoted(&new_name)
            )
        }
    };
    format!("{by} gets {links} meant for {note}; to give them back, {remedy}")
}

fn rare(heading: &str, notes: &[impl ToString]) -> String {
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

/// A file's name as one word for a shell, in which nothing is expanded.
fn quoted(name: &str) -> String {
    if name.contains(['"', '$', '`', '\\', '!']) {
        format!("'{}'", name.replace('\'', r"'\''"))
    } else {
        format!("\"{name}\"")
    }
}
