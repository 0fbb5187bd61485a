//! `save`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use dsh_graphs::cli;
use knowledge_core::{Source, Vault, text_of_file, text_of_stream};

use super::Output;

pub fn run(
    vault: &Vault,
    text: Option<String>,
    file: Option<PathBuf>,
    source: Source,
    output: Output,
) -> anyhow::Result<()> {
    let note = match (text.filter(|text| text != "-"), file) {
        (Some(text), _) => text,
        (None, Some(path)) => text_of_file(path)?,
        (None, None) => {
            if io::stdin().is_terminal() {
                cli::note("Type the note, then press Ctrl-D (Ctrl-Z and Enter on Windows).");
            }
            text_of_stream(io::stdin(), "standard input")?
        }
    };
    let saved = vault.save(&note, source)?;
    let page = if saved.created { "Draft" } else { "Cited by" };
    output.print(
        &format!("Saved {}\n{page} {}", saved.note.file(), saved.wiki_path),
        &saved,
    )
}
