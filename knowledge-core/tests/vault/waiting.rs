//! The queue says why it waits, and no one job holds it up.

use std::fs;
use std::time::Duration;

use knowledge_core::{JobState, JobStatus, ModelError};
use serde_json::json;

use crate::fixture::{Fixture, STATE_FOLDER, reply};

fn with_jobs(count: usize) -> Fixture {
    let vault = Fixture::with(&[]);
    (0..count).for_each(|number| drop(vault.note(&format!("Note{number}"))));
    vault
}

fn filed() -> Result<String, ModelError> {
    reply(json!([{"title": "Filed", "keyPoints": ["Fact"]}]))
}

#[test]
fn an_outage_fails_no_job_and_three_bad_notes_hold_up_no_other() {
    let vault = with_jobs(5);
    assert!(
        vault
            .drain(|_| Err(ModelError::Transient("502".into())))
            .is_empty()
    );
    let queue = vault.status().unwrap().queue;
    assert_eq!((queue.pending, &*queue.waiting.unwrap().reason), (5, "502"));

    let outcomes = vault.drain(|prompt| {
        let is_sound = prompt.user.contains("<note>\nNote3");
        if is_sound {
            filed()
        } else {
            Err(ModelError::TimedOut("slow".into()))
        }
    });
    assert_eq!(outcomes[0].status, JobStatus::Done);
    assert_eq!(vault.drain(|_| filed()).len(), 4);
    assert!(vault.status().unwrap().queue.waiting.is_none());
}

#[test]
fn no_call_is_made_before_the_time_that_the_server_named() {
    let vault = with_jobs(2);
    let retry_after = Some(Duration::from_secs(3600));
    vault.drain(|_| {
        Err(ModelError::Throttled {
            reason: "429".into(),
            retry_after,
        })
    });
    assert!(vault.drain(|_| panic!("called too soon")).is_empty());
    assert!(
        vault.status().unwrap().queue.waiting.unwrap().time_left()
            > Some(Duration::from_secs(3000))
    );
    assert_eq!(vault.text("log.md").matches("429").count(), 1);
}

#[test]
fn a_hanging_call_is_cancelled_and_the_next_job_runs() {
    let vault = with_jobs(2);
    let outcomes = vault.drain(|prompt| {
        if prompt.user.contains("<note>\nNote0") {
            let running = vault.jobs().unwrap().remove(0);
            assert_eq!(running.state, JobState::Running);
            vault.cancel(&running.id).unwrap();
            prompt.cancellation.run(|| {
                loop {
                    std::thread::park()
                }
            })?;
        }
        filed()
    });
    assert_eq!(outcomes.len(), 1);
    assert_eq!(
        (vault.retry().unwrap(), vault.jobs().unwrap()[0].state),
        (0, JobState::Cancelled)
    );
}

#[test]
fn a_damaged_or_copied_job_is_reported_and_blocks_nothing() {
    let vault = with_jobs(2);
    let (file, job) = vault
        .state()
        .into_iter()
        .find(|(file, _)| file.starts_with("queue/"))
        .unwrap();
    vault.put(
        &format!(
            "{STATE_FOLDER}/{}",
            file.replace(".json", " (conflict).json")
        ),
        job,
    );
    vault.put(&format!("{STATE_FOLDER}/queue/a.json"), b"\xFF{");
    vault.put(&format!("{STATE_FOLDER}/held/b.json"), "{");
    vault.retry().unwrap();
    assert_eq!(vault.drain(|_| filed()).len(), 2);
    assert_eq!(
        (
            vault.queued().unwrap(),
            vault.check().unwrap().damaged_jobs.len()
        ),
        (0, 3)
    );
}

#[test]
fn a_reply_that_could_not_land_is_not_paid_for_again() {
    let vault = with_jobs(1);
    let (raw, stash) = (vault.root().join("资料"), vault.root().join(".stash"));
    let outcomes = vault.drain(|_| {
        fs::rename(&raw, &stash).unwrap();
        filed()
    });
    assert_eq!(outcomes[0].status, JobStatus::Failed);
    fs::rename(&stash, &raw).unwrap();
    vault.put(
        "log.md",
        [vault.text("log.md").as_bytes(), b"- \xB1\xB8\n"].concat(),
    );
    vault.retry().unwrap();
    assert_eq!(vault.drain(|_| panic!("asked again"))[0].error, None);
    assert_eq!(vault.pages(), ["wiki/概念/Filed.md"]);
}
