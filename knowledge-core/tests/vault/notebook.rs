//! Twenty notes of a programmer's, and the wiki that they make.
//!
//! The notes and the replies in `notebook.txt` are model-written. Each reply answers the prompt that its note gives,
//! as a capable model would. A note with no reply yet fails the test and prints its prompt.

use crate::fixture::{Fixture, unstamped};

#[test]
fn twenty_notes_make_pages_that_their_owner_would_keep() {
    let vault = Fixture::with(&[]).in_english();
    let mut unanswered = Vec::new();
    for entry in include_str!("notebook.txt").split("=== note\n").skip(1) {
        let (note, reply) = entry.split_once("=== reply\n").unwrap_or((entry, ""));
        let saved = vault.note(note);
        let outcome = vault.drain(|prompt| {
            if prompt.user.contains("</note>\nOld: ") {
                return Ok(r#"{"verdict": "adds"}"#.into());
            }
            if reply.is_empty() {
                unanswered.push(prompt.user.clone());
            }
            Ok(reply.to_owned())
        });
        if reply.is_empty() {
            vault.forget(&saved.note).unwrap();
        } else {
            assert_eq!(outcome[0].error, None, "{note}");
        }
    }
    assert!(unanswered.is_empty(), "{}", unanswered.join("\n\n"));
    assert_eq!(vault.check().unwrap().broken_links, []);

    let files = vault.pages().into_iter().chain(["log.md".to_owned()]);
    let wiki: String = files
        .map(|file| format!("===== {file}\n{}\n", vault.text(&file)))
        .collect();
    insta::assert_snapshot!(unstamped(&wiki));

    for (question, right, wrong) in [
        ("which port does pgbouncer listen on", "6543", "6432"),
        ("潮汐缓存 过期时间", "45", "90"),
    ] {
        let hits = vault.search(question, 8).unwrap();
        let answers: String = hits
            .iter()
            .map(|hit| format!("{} {}\n", hit.entry.summary, hit.snippet))
            .collect();
        assert!(
            answers.contains(right) && hits[0].entry.category.is_page(),
            "{answers}"
        );
        assert!(
            hits.iter()
                .all(|hit| !hit.snippet.contains(wrong) || hit.snippet.contains(right)),
            "{answers}"
        );
    }
}
