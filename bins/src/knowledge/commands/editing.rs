//! `delete`, `rename`, `merge`, `forget`, `history` and `undo`.

use std::io::{self, IsTerminal};

use anyhow::ensure;
use dsh_graphs::cli;
use knowledge_core::{Action, Forgotten, Operation, OperationNumber, PageId, Vault};
use serde_json::json;

use super::Output;

/// One indented line for each page.
fn lines(lead: &str, pages: &[PageId]) -> String {
    pages
        .iter()
        .map(|page| format!("\n  {lead}{page}"))
        .collect()
}

pub fn delete(vault: &Vault, page: &str, output: Output) -> anyhow::Result<()> {
    let deleted = vault.delete(page)?;
    let cleaned = lines("removed links from ", &deleted.cleaned);
    let text = format!(
        "Deleted {}{cleaned}\nRaw notes are kept. `dsh-knowledge undo` brings it back.",
        deleted.path
    );
    output.print(&text, &deleted)
}

pub fn moved(verb: &str, path: PageId, output: Output) -> anyhow::Result<()> {
    output.print(&format!("{verb} {path}"), &json!({"path": path}))
}

pub fn forget(vault: &Vault, note: &str, yes: bool, output: Output) -> anyhow::Result<()> {
    let effects = |forgotten: &Forgotten| {
        let removed = lines("removed ", &forgotten.removed);
        format!(
            "{}{removed}{}",
            forgotten.note,
            lines("changed ", &forgotten.changed)
        )
    };
    if !yes {
        cli::note(format!(
            "This would erase {}",
            effects(&vault.preview_forget(note)?)
        ));
        ensure!(
            io::stdin().is_terminal(),
            "nothing was erased; pass --yes, since this cannot be undone"
        );
        cli::note("This cannot be undone. Go on? [y/N]");
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        ensure!(
            matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"),
            "nothing was erased"
        );
    }
    let forgotten = vault.forget(note)?;
    let mut text = format!("Forgot {}", effects(&forgotten));
    if !forgotten.remaining.is_empty() {
        text += &format!(
            "\nWhat looks like a secret from it is still in:{}",
            lines("", &forgotten.remaining)
        );
    }
    text += "\nBackups, git and the model's provider may still have it, so change any password that it held.";
    output.print(&text, &forgotten)
}

pub fn history(vault: &Vault, output: Output) -> anyhow::Result<()> {
    let operations = vault.history()?;
    let mut text: String = operations
        .iter()
        .map(|operation| format!("{:>4}  {}\n", operation.number, describe(operation)))
        .collect();
    if text.is_empty() {
        text += "There is nothing to undo.";
    }
    output.print(&text, &json!({"operations": operations}))
}

pub fn undo(vault: &Vault, operation: Option<&str>, output: Output) -> anyhow::Result<()> {
    let undone = match operation.map(|name| (name, name.parse())) {
        None => vault.undo()?,
        Some((_, Ok(number))) => vault.undo_operation(OperationNumber(number))?,
        Some((id, Err(_))) => vault.undo_if(id.trim_end_matches(".md"))?,
    };
    output.print(
        &format!("Undid {}{}", describe(&undone), lines("", &undone.pages)),
        &undone,
    )
}

pub fn describe(operation: &Operation) -> String {
    let id = &operation.id;
    match operation.action {
        Action::Organize => format!("the organizing of \"{}\"", operation.title),
        Action::Delete => format!("the deletion of {id}"),
        Action::Rename => format!("the renaming of {id}"),
        Action::Merge => format!("the merging of {id}"),
        _ => format!("the writing of {id}"),
    }
}
