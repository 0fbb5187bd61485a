//! `save`.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use dsh_graphs::cli;
use knowledge_core::{Error, MAX_NOTE_CHARS, Source, Vault};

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
        (None, Some(path)) => (File::open(&path).map_err(Into::into).and_then(read))
            .with_context(|| format!("cannot save {}", path.display()))?,
        (None, None) => {
            if io::stdin().is_terminal() {
                cli::note("Type the note, then press Ctrl-D (Ctrl-Z and Enter on Windows).");
            }
            read(io::stdin())?
        }
    };
    let saved = vault.save(&note, source)?;
    let page = if saved.created { "Draft" } else { "Cited by" };
    output.print(
        &format!("Saved {}\n{page} {}", saved.note.file(), saved.wiki_path),
        &saved,
    )
}

/// UTF-8 is kept byte for byte. UTF-16, as PowerShell writes it, becomes UTF-8.
fn read(source: impl Read) -> anyhow::Result<String> {
    let most_bytes = MAX_NOTE_CHARS * 4 + 3;
    let mut bytes = Vec::new();
    source.take(most_bytes as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() <= most_bytes,
        Error::TooLong {
            what: "note",
            limit: MAX_NOTE_CHARS
        }
    );
    String::from_utf8(bytes).or_else(|not_utf8| {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(not_utf8.as_bytes());
        ensure!(!malformed, "the note is not UTF-8; save it as UTF-8");
        Ok(text.into_owned())
    })
}
