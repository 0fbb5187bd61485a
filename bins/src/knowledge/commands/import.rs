//! `import`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::ensure;
use knowledge_core::Vault;
use serde_json::json;

use super::{Output, progress_bar};
use crate::settings::Settings;

pub fn run(
    vault: &Vault,
    settings: &Settings,
    paths: &[PathBuf],
    output: Output,
) -> anyhow::Result<()> {
    let bar = progress_bar("Importing {wide_bar} {pos}/{len} files")?;
    let imported = vault.import(paths, &settings.organize_options(), |imported| {
        bar.set_length(imported.files as u64);
        bar.set_position(imported.done() as u64);
        ControlFlow::Continue(())
    })?;
    drop(bar);
    ensure!(
        imported.files > 0,
        "there is no Markdown, text or PDF file to import"
    );

    let mut text = format!(
        "Saved {} of {} files.\n",
        imported.saved.len(),
        imported.files
    );
    if !imported.skipped.is_empty() {
        text += &format!(
            "Skipped, as already in the vault or empty: {}.\n",
            imported.skipped.len()
        );
    }
    let mut failures = Vec::new();
    for (file, error) in imported.failed {
        let reason = format!("{:#}", anyhow::Error::from(error));
        let name = file.display().to_string();
        if reason.contains(&name) {
            text += &format!("Not saved: {reason}\n");
        } else {
            text += &format!("Not saved: {name}: {reason}\n");
        }
        failures.push(json!({"file": name, "error": reason}));
    }
    if imported.model_calls > 0 {
        text += &format!(
            "Model calls queued: at least {}. `dsh-knowledge organize` or a server with a model makes them.",
            imported.model_calls
        );
    }
    let skipped: Vec<_> = imported
        .skipped
        .iter()
        .map(|file| file.to_string_lossy())
        .collect();
    let facts = json!({
        "saved": imported.saved, "skipped": skipped, "failed": failures, "modelCalls": imported.model_calls,
    });
    output.print(&text, &facts)?;
    ensure!(
        failures.is_empty(),
        "{} of the files could not be saved",
        failures.len()
    );
    Ok(())
}
