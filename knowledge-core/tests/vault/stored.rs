//! State that earlier releases wrote, which every later one must open.

use std::collections::BTreeMap;

use knowledge_core::{Action, Error, JobStatus, Source};
use serde_json::json;

use crate::fixture::{Fixture, STATE_FOLDER, reply};

/// Every file of a vault after two jobs that landed and one that failed, a save, a delete, and a save that was
/// killed between two of its renames.
fn format_1() -> Fixture {
    let files: BTreeMap<String, String> =
        serde_json::from_str(include_str!("../formats/vault-1.json")).unwrap();
    let vault = Fixture::with(&[]);
    files.iter().for_each(|(file, text)| vault.put(file, text));
    vault
}

#[test]
fn format_1_rolls_back_its_journal_and_keeps_its_queue() {
    let vault = format_1();
    assert!(vault.pages().contains(&"wiki/概念/Buoy.md".to_owned()));
    let queue = vault.status().unwrap().queue;
    assert_eq!(
        vault.pages(),
        [
            "wiki/事物/Kelp.md",
            "wiki/概念/Otter.md",
            "wiki/概念/Pier.md"
        ]
    );
    let recent: Vec<_> = queue.recent.iter().map(|outcome| outcome.status).collect();
    assert_eq!(
        recent,
        [JobStatus::Failed, JobStatus::Done, JobStatus::Done]
    );
    assert_eq!(
        (queue.pending, queue.held, vault.retry().unwrap()),
        (1, 1, 1)
    );

    vault.drain(|_| {
        reply(
            json!([{"title": "Kelp", "keyPoints": ["Grows 50 cm a day"], "outdated": ["Grows 30 cm a day"]}]),
        )
    });
    // The drafts were known to be untouched, and the point to be the organizer's.
    assert_eq!(vault.pages(), ["wiki/事物/Kelp.md"]);
    let kelp = vault.read("Kelp").unwrap();
    assert_eq!(
        (kelp.key_points, &*kelp.conflicts),
        (vec!["Grows 50 cm a day".to_owned()], "")
    );
}

#[test]
fn format_1_undoes_its_history() {
    let vault = format_1();
    assert!(matches!(
        vault.undo_if("another"),
        Err(Error::NoSuchOperation(_))
    ));
    let undone = [vault.undo_if("wiki/概念/潮汐"), vault.undo(), vault.undo()]
        .map(|undone| undone.unwrap().action);
    assert_eq!(undone, [Action::Delete, Action::Organize, Action::Organize]);
    assert_eq!(
        vault.read("wiki/概念/Kelp").unwrap().definition,
        "Kelp is a seaweed. It grows 30 cm a day."
    );
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let vault = format_1();
    vault.put(&format!("{STATE_FOLDER}/format"), "2\n");
    let before = (vault.files(), vault.state());
    for refusal in [
        vault.save("Tide", Source::User).err(),
        vault.search("kelp", 1).err(),
        vault.status().err(),
        vault.delete("Kelp").err(),
        vault.undo().err(),
        vault.retry().err(),
    ] {
        assert!(
            matches!(refusal, Some(Error::NewerFormat(_))),
            "{refusal:?}"
        );
    }
    assert_eq!((vault.files(), vault.state()), before);
}

#[test]
fn a_record_cannot_reach_a_file_that_is_not_ours() {
    for file in [
        "Mine.md",
        "log.md",
        "资料/R.md",
        "wiki/../Mine.md",
        "wiki/picture.png",
    ] {
        let files = [
            ("Mine.md", "mine"),
            ("log.md", "mine"),
            ("资料/R.md", "mine"),
            ("wiki/picture.png", "mine"),
        ];
        let vault = Fixture::with(&files);
        let operation = json!({"action": "delete", "id": "", "title": "", "pages": []});
        let record = json!({"operation": operation, "changes": [{"file": file, "before": "x", "after": "mine"}]});
        vault.put(
            &format!("{STATE_FOLDER}/history/0000000001.json"),
            record.to_string(),
        );
        assert!(vault.undo().is_err(), "{file}");
        assert!(files.iter().all(|(file, text)| vault.text(file) == *text));
    }
}
