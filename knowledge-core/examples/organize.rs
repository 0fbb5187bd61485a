//! Saves a note, has a model organize it, and reads the page back.
//!
//! The model here gives one fixed reply. A real one sends the prompt to a language model.

#![expect(clippy::print_stdout, reason = "an example shows its results")]

use std::ops::ControlFlow;

use knowledge_core::{Model, ModelError, ModelName, OrganizeOptions, Prompt, Source, Vault};

struct Fixed;

impl Model for Fixed {
    fn name(&self) -> ModelName {
        ModelName {
            provider: "example".into(),
            model: "fixed".into(),
        }
    }

    fn complete(&self, _prompt: &Prompt) -> Result<String, ModelError> {
        Ok(r#"{"pages": [{"title": "Lanternfish", "category": "thing", "summary": "A log compactor.",
                          "definition": "A tool that compacts logs.", "keyPoints": ["Runs overnight"]}]}"#
            .into())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let vault = Vault::open(folder.path())?;
    vault.save(
        "Lanternfish is a tool that compacts logs overnight.",
        Source::User,
    )?;
    vault.organize(&Fixed, &OrganizeOptions::default(), |outcome| {
        println!("{}: {:?}", outcome.title, outcome.status);
        ControlFlow::Continue(())
    })?;
    println!("{}", vault.read("Lanternfish")?.content);
    Ok(())
}
