//! A scratch vault, and a model that follows a script.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::ops::{ControlFlow, Deref};
use std::path::Path;
use std::time::Duration;

use knowledge_core::{
    Model, ModelError, ModelName, OrganizeOptions, Outcome, Prompt, Saved, Source, Vault,
};
use serde_json::{Value, json};

pub const STATE_FOLDER: &str = ".dsh-knowledge";

pub struct Fixture {
    vault: Vault,
    _folder: tempfile::TempDir,
}

impl Deref for Fixture {
    type Target = Vault;

    fn deref(&self) -> &Vault {
        &self.vault
    }
}

impl Fixture {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let fixture = Self {
            vault: Vault::watched(folder.path().join("vault")).unwrap(),
            _folder: folder,
        };
        files
            .iter()
            .for_each(|(file, text)| fixture.put(file, text));
        fixture
    }

    pub fn in_english(mut self) -> Self {
        self.vault = self.vault.with_language(knowledge_core::Language::English);
        self
    }

    /// The files, those of the state too, that have this text in any letter case.
    pub fn holding(&self, text: &str) -> Vec<String> {
        let all = self.files().into_iter().chain(self.state());
        all.filter(|(file, bytes)| {
            format!("{file}{}", String::from_utf8_lossy(bytes))
                .to_lowercase()
                .contains(&text.to_lowercase())
        })
        .map(|(file, _)| file)
        .collect()
    }

    pub fn put(&self, file: &str, content: impl AsRef<[u8]>) {
        let path = self.root().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn text(&self, file: &str) -> String {
        fs::read_to_string(self.root().join(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.text(file);
        assert!(text.contains(old), "no {old:?} in {text}");
        self.put(file, text.replacen(old, new, 1));
    }

    pub fn note(&self, text: &str) -> Saved {
        self.save(text, Source::User).unwrap()
    }

    /// Every file outside the state folder.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        files_in(self.root())
    }

    pub fn state(&self) -> BTreeMap<String, Vec<u8>> {
        files_in(&self.root().join(STATE_FOLDER))
    }

    /// Every file but the two generated ones.
    pub fn notes(&self) -> BTreeMap<String, Vec<u8>> {
        self.files()
            .into_iter()
            .filter(|(file, _)| file != "index.md" && file != "log.md")
            .collect()
    }

    pub fn pages(&self) -> Vec<String> {
        self.files()
            .into_keys()
            .filter(|file| file.starts_with("wiki/"))
            .collect()
    }

    pub fn found(&self, query: &str) -> Vec<String> {
        self.search(query, 10)
            .unwrap()
            .into_iter()
            .map(|hit| hit.entry.path.to_string())
            .collect()
    }

    pub fn drain(&self, answer: impl FnMut(&Prompt) -> Result<String, ModelError>) -> Vec<Outcome> {
        let options = OrganizeOptions::default().with_retry_pauses([Duration::ZERO; 2]);
        let mut outcomes = Vec::new();
        let report = |outcome: &Outcome| {
            outcomes.push(outcome.clone());
            ControlFlow::Continue(())
        };
        self.organize(&Scripted(RefCell::new(answer)), &options, report)
            .unwrap();
        outcomes
    }

    /// Saves a note and lands these pages for it.
    #[track_caller]
    pub fn file_as(&self, note: &str, pages: Value) -> Outcome {
        self.note(note);
        let outcome = self.drain(|_| reply(pages.clone())).pop().unwrap();
        assert_eq!(outcome.error, None);
        outcome
    }
}

fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (name, kind) = (
            entry.file_name().into_string().unwrap(),
            entry.file_type().unwrap(),
        );
        if kind.is_file() {
            files.insert(name, fs::read(entry.path()).unwrap());
        } else if kind.is_dir() && name != STATE_FOLDER {
            files.extend(
                files_in(&entry.path())
                    .into_iter()
                    .map(|(file, bytes)| (format!("{name}/{file}"), bytes)),
            );
        }
    }
    files
}

pub fn reply(pages: Value) -> Result<String, ModelError> {
    Ok(json!({"pages": pages}).to_string())
}

struct Scripted<F>(RefCell<F>);

impl<F: FnMut(&Prompt) -> Result<String, ModelError>> Model for Scripted<F> {
    fn name(&self) -> ModelName {
        ModelName {
            provider: "test".into(),
            model: "scripted".into(),
        }
    }

    fn complete(&self, prompt: &Prompt) -> Result<String, ModelError> {
        self.0.borrow_mut()(prompt)
    }
}

/// The text with each time stamp replaced by `STAMP`.
pub fn unstamped(text: &str) -> String {
    let shape = "0000-00-00 00:00";
    let is_stamp = |found: &&str| found.replace(|c: char| c.is_ascii_digit(), "0") == shape;
    let stamps = (0..text.len())
        .filter_map(|at| text.get(at..at + shape.len()))
        .filter(is_stamp);
    stamps.fold(text.to_owned(), |text, stamp| text.replace(stamp, "STAMP"))
}

/// Asserts that `after` has every line of `before`, in order, apart from those that hold one of `except`.
#[track_caller]
pub fn assert_keeps_lines(before: &str, after: &str, except: &[&str]) {
    let mut rest = after.split_inclusive('\n');
    for line in before
        .split_inclusive('\n')
        .filter(|line| !except.iter().any(|part| line.contains(part)))
    {
        assert!(
            rest.any(|kept| kept == line),
            "{line:?} is lost from:\n{after}"
        );
    }
}
