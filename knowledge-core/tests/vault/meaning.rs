use std::ops::ControlFlow;
use std::sync::Arc;

use knowledge_core::{EmbedError, EmbedProgress, Embedder, Error, SearchNotice, Vault};

use crate::fixture::Fixture;

/// A stand-in for a model, with one component for each subject that it knows.
struct Subjects(&'static str);

const SUBJECTS: [[&str; 2]; 3] = [["ferry", "渡轮"], ["invoice", "发票"], ["garden", "花园"]];

impl Embedder for Subjects {
    fn id(&self) -> String {
        self.0.into()
    }

    fn max_tokens(&self) -> usize {
        64
    }

    fn embed_passages(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedError> {
        if texts.iter().any(|text| text.contains("poison")) {
            return Err("out of memory".into());
        }
        let vector = |text: &&str| {
            let is_about = |words: [&str; 2]| words.iter().any(|word| text.contains(word));
            SUBJECTS.map(is_about).map(f32::from).to_vec()
        };
        Ok(texts.iter().map(vector).collect())
    }
}

fn embed(vault: &Vault) -> EmbedProgress {
    vault.embed(|_| ControlFlow::Continue(())).unwrap()
}

fn long_note(last_line: &str) -> String {
    let filler: String = (0..40)
        .map(|n| format!("Line {n} says nothing much.\n"))
        .collect();
    filler + last_line
}

#[test]
fn a_question_in_another_language_finds_the_passage() {
    let vault = Fixture::with(&[
        ("Trip.md", &long_note("The ferry leaves at nine.")),
        ("work/Tax.md", "Keep each invoice."),
        ("wiki/概念/Yard.md", "The garden needs water."),
    ]);
    vault.set_embedder(Arc::new(Subjects("1")));
    let meanwhile = vault.search_results("invoice", 5).unwrap();
    assert_eq!(meanwhile.hits.len(), 1);
    assert_eq!(meanwhile.notices, [SearchNotice::NotEmbedded(3)]);

    embed(&vault);
    let results = vault.search_results("渡轮几点开？", 5).unwrap();
    let [hit] = &results.hits[..] else {
        panic!("{results:?}");
    };
    assert!(
        hit.snippet.ends_with("The ferry leaves at nine.") && !hit.weak,
        "{hit:?}"
    );
    assert!(results.notices.is_empty());
    assert_eq!(vault.found("渡轮和发票 path:work"), ["work/Tax"]);

    // More pages than the organizer hears of, so that only relevance brings the last one in.
    (0..40).for_each(|number| vault.put(&format!("wiki/概念/{number}.md"), "Nothing much."));
    embed(&vault);
    vault.note("花园下周要除草。");
    let mut prompts = String::new();
    vault.drain(|prompt| {
        prompts += &prompt.user;
        Ok("{}".into())
    });
    assert!(prompts.contains("Yard"));
}

#[test]
fn only_changed_passages_are_embedded_again_and_another_process_reuses_them() {
    let vault = Fixture::with(&[
        ("Trip.md", &long_note("The ferry is late.")),
        ("Tax.md", "An invoice."),
    ]);
    vault.set_embedder(Arc::new(Subjects("1")));
    let all = embed(&vault).passages;
    assert!(all > 4);
    vault.put("Trip.md", long_note("The garden is dry."));
    assert!(vault.found("渡轮").is_empty());
    assert_eq!(embed(&vault).passages, 1);

    for (model, passages) in [("1", 0), ("2", all)] {
        let other = Vault::open(vault.root()).unwrap();
        other.set_embedder(Arc::new(Subjects(model)));
        assert_eq!(embed(&other).passages, passages);
        assert_eq!(other.search("花园", 5).unwrap()[0].entry.path, "Trip");
    }
}

#[test]
fn work_that_is_stopped_goes_on_later() {
    let vault = Fixture::with(&[]);
    (0..100).for_each(|number| vault.put(&format!("{number}.md"), "ferry"));
    vault.set_embedder(Arc::new(Subjects("1")));
    let first = vault.embed(|progress| match progress.done {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    let done = first.unwrap().done;
    vault.set_embedder(Arc::new(Subjects("1")));
    assert!(0 < done && done < 100);
    assert_eq!(embed(&vault).notes, 100 - done);
}

#[test]
fn a_model_that_fails_leaves_the_search_by_words() {
    let vault = Fixture::with(&[("Trip.md", "The ferry.")]);
    vault.set_embedder(Arc::new(Subjects("1")));
    embed(&vault);
    let results = vault.search_results("ferry poison", 5).unwrap();
    assert_eq!(results.hits.len(), 1);
    assert_eq!(
        results.notices,
        [SearchNotice::NoMeaning("out of memory".into())]
    );
    vault.put("Bad.md", "poison");
    assert!(matches!(
        vault.embed(|_| ControlFlow::Continue(())),
        Err(Error::Embedding(_))
    ));
}
