//! `embed`, and the use of its vectors by other commands.

use std::ops::ControlFlow;

use anyhow::{Context, ensure};
use knowledge_core::Vault;

use super::{Output, progress_bar};
use crate::settings::Settings;

/// A command embeds up to this many changed notes by itself, so that a small edit needs no `embed`.
const NOTES_ON_THE_WAY: usize = 20;

pub fn run(vault: &Vault, settings: &Settings, output: Output) -> anyhow::Result<()> {
    let model = settings.embedding_model()?.context(
        "no embedding model is set; put a line such as \
         `embeddings: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2` in the config",
    )?;
    let bar = progress_bar("Downloading {msg} {wide_bar} {bytes}/{total_bytes}")?;
    vault.set_embedder(model.load(|download| {
        bar.set_message(download.file.to_owned());
        bar.set_length(download.total.unwrap_or(download.received));
        bar.set_position(download.received);
    })?);
    drop(bar);

    let bar = progress_bar("Embedding {wide_bar} {pos}/{len} notes, {eta} left")?;
    let done = vault.embed(|progress| {
        bar.set_length(progress.notes as u64);
        bar.set_position(progress.done as u64);
        ControlFlow::Continue(())
    })?;
    drop(bar);
    let text = match done.notes {
        0 => "Every note is embedded already.".to_owned(),
        notes => format!("Notes embedded: {notes}. New passages: {}.", done.passages),
    };
    output.print(&text, &done)
}

/// Turns on search by meaning if a model is set. A command that cannot have it goes on by words.
pub fn use_if_set(vault: &Vault, settings: &Settings) {
    let load = || {
        let Some(model) = settings.embedding_model()? else {
            return Ok(());
        };
        ensure!(
            model.is_here(),
            "the model is not downloaded yet; run `dsh-knowledge embed`"
        );
        vault.set_embedder(model.load(|_| {})?);
        vault.embed(|progress| {
            if progress.notes <= NOTES_ON_THE_WAY {
                return ControlFlow::Continue(());
            }
            tracing::warn!("to find every note by meaning, run `dsh-knowledge embed`");
            ControlFlow::Break(())
        })?;
        Ok(())
    };
    if let Err(error) = load() {
        tracing::warn!("searching by words only: {error:#}");
    }
}
