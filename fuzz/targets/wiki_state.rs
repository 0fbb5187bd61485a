//! A vault with any damage to one file of its state: nothing panics or hangs, no raw note or note of the
//! user's changes, and a damaged cache changes no answer.
//!
//! The first byte picks the file. The rest replaces a record, or is a list of edits to a cache.
//! Set TMPDIR to a tmpfs, since every run syncs many times.

#![no_main]

use std::collections::BTreeMap;
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use knowledge_core::{Model, ModelError, ModelName, OrganizeOptions, Prompt, Source, Vault};

const SAMPLE: &str = include_str!("../../knowledge-core/tests/formats/vault-1.json");
const STATE: &str = ".dsh-knowledge/";
const JOURNAL: &str = ".dsh-knowledge/staging/journal";

type Files = BTreeMap<String, Vec<u8>>;

/// The sample with a note that is large enough to be worth caches, and its answers.
struct Template {
    folder: tempfile::TempDir,
    files: Files,
    answers: String,
}

static TEMPLATE: LazyLock<Template> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let sample: BTreeMap<String, String> = serde_json::from_str(SAMPLE).unwrap();
    let mut files: Files = sample
        .into_iter()
        .map(|(file, text)| (file, text.into()))
        .collect();
    files.insert(
        "Long.md".into(),
        format!("kelp{}", " ".repeat(70_000)).into(),
    );
    restore(folder.path(), &files);
    // Until a file's time has passed, its stamp is not cached.
    std::thread::sleep(std::time::Duration::from_millis(100));
    let answers = answers(&Vault::open(folder.path()).unwrap()).unwrap();
    files.extend(
        read_all(folder.path())
            .into_iter()
            .filter(|(file, _)| file.contains("/cache/")),
    );
    Template {
        folder,
        files,
        answers,
    }
});

fn read_all(root: &Path) -> Files {
    let (mut files, mut folders) = (Files::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            let name = |path: &PathBuf| {
                path.strip_prefix(root)
                    .unwrap()
                    .to_str()
                    .unwrap()
                    .to_owned()
            };
            if path.is_dir() {
                folders.push(path);
            } else {
                files.insert(name(&path), fs::read(&path).unwrap());
            }
        }
    }
    files
}

/// Touches only what differs, so that the cached stamps of the rest stay true.
fn restore(root: &Path, files: &Files) {
    let present = read_all(root);
    for file in present
        .keys()
        .filter(|&file| files.get(file) != present.get(file))
    {
        fs::remove_file(root.join(file)).unwrap();
    }
    for (file, bytes) in files
        .iter()
        .filter(|&(file, bytes)| present.get(file) != Some(bytes))
    {
        _ = fs::remove_dir_all(root.join(file));
        fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
        fs::write(root.join(file), bytes).unwrap();
    }
}

fn answers(vault: &Vault) -> knowledge_core::Result<String> {
    let found: Vec<_> = vault
        .search("kelp 潮汐", 20)?
        .into_iter()
        .map(|hit| hit.entry.path)
        .collect();
    let mut found: Vec<&str> = found.iter().map(|path| path.as_str()).collect();
    found.sort_unstable();
    Ok(format!(
        "{found:?} {:?} {:?} {:?}",
        vault.graph()?,
        vault.index(None, 0, 99)?,
        vault.check()?
    ))
}

/// Each four bytes name a place, how many bytes to drop there, and one to put in.
fn edited(original: &[u8], edits: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for &[high, low, dropped, new] in edits.as_chunks::<4>().0.iter().take(8) {
        let at = usize::from(u16::from_be_bytes([high, low])) % (bytes.len() + 1);
        bytes.splice(at..bytes.len().min(at + usize::from(dropped)), [new]);
    }
    bytes
}

struct Fixed;

impl Model for Fixed {
    fn name(&self) -> ModelName {
        ModelName::default()
    }

    fn complete(&self, _: &Prompt) -> Result<String, ModelError> {
        Ok(r#"{"pages": [{"title": "Kelp", "keyPoints": ["New"], "outdated": ["Grows 30 cm a day"]}]}"#
            .into())
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, content)) = input.split_first() else {
        return;
    };
    let Template {
        folder,
        files,
        answers: sound,
    } = &*TEMPLATE;
    let root = folder.path();
    restore(root, files);
    let state: Vec<&String> = files
        .keys()
        .filter(|file| file.starts_with(STATE))
        .collect();
    let file = state.get(usize::from(choice) % (state.len() + 1));
    match file {
        Some(file) if file.contains("/cache/") => {
            fs::write(root.join(file), edited(&files[*file], content)).unwrap()
        }
        Some(file) => fs::write(root.join(file), content).unwrap(),
        None => knowledge_core::fuzzing::edit_catalog_cache(root, |block| edited(block, content)),
    }

    let vault = Vault::open(root).unwrap();
    let answered = answers(&vault);
    if file.is_some_and(|file| file.contains("/cache/")) {
        return assert_eq!(answered.ok().as_ref(), Some(sound));
    }
    _ = vault.status();
    _ = vault.undo();
    _ = vault.retry();
    let mut jobs = 0;
    _ = vault.organize(&Fixed, &OrganizeOptions::default(), |_| {
        jobs += 1;
        assert!(jobs < 10, "the queue never empties");
        ControlFlow::Continue(())
    });
    _ = vault.delete("Kelp");
    let saved = vault.save("Reef is a place.", Source::User);

    let after = read_all(root);
    let is_untouchable = |file: &&String| {
        !["wiki/", STATE, "index.md", "log.md"]
            .iter()
            .any(|ours| file.starts_with(ours))
    };
    for file in files.keys().filter(is_untouchable) {
        assert_eq!(after.get(file), files.get(file), "{file}");
    }
    match saved {
        Ok(saved) => {
            assert!(
                after[&saved.note.file()].ends_with(b"Reef is a place.")
                    && !after.contains_key(JOURNAL)
            )
        }
        // Only a format or a journal that cannot be honoured may stop a save.
        Err(error) => {
            assert!(
                file.is_none_or(|file| file.ends_with("format") || *file == JOURNAL),
                "{error}"
            )
        }
    }
});
