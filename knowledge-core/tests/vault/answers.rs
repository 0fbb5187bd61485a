//! The text that agents read.

use knowledge_core::answers::{self, Answer, Budget, IndexOptions};
use knowledge_core::{GraphOptions, Result};

use crate::fixture::Fixture;

fn harbour(page_folder: &str) -> Fixture {
    let tide = "---\ncategory: concept\nsummary: Why the water rises.\n---\n# Tide\n\nThe moon pulls the water. \
                See [[Ferry]].\n\n## Tables\n\nHigh water is at 06:10.\n\n## History\n\nLong known.\n";
    Fixture::with(&[
        (&format!("{page_folder}/Tide.md"), tide),
        (
            "trips/Ferry.md",
            "Sails with the [[Tide]]. Bicycles travel free. #travel",
        ),
        ("work/Ferry.md", "The ferry company's invoice. #money"),
    ])
}

fn transcript<const N: usize>(answers: [(&str, Result<Answer>); N]) -> String {
    let entry = |(asked, answer): (&str, Result<Answer>)| {
        let text = answer.map_or_else(|error| format!("error: {error}"), |answer| answer.text);
        format!(">>> {asked}\n{}\n", text.trim_end())
    };
    answers.map(entry).join("\n")
}

#[test]
fn a_small_vault_in_each_language() {
    for (name, folder) in [("chinese", "wiki/概念"), ("english", "wiki/concept")] {
        let vault = harbour(folder);
        let budget = Budget::AGENT;
        let search = |query| (query, answers::search(&vault, query, 2, budget));
        let read = |name| (name, answers::read(&vault, name, 0, budget));
        let text = transcript([
            (
                "index",
                answers::index(&vault, IndexOptions::default(), budget),
            ),
            (
                "graph",
                answers::graph(&vault, None, GraphOptions::default(), budget),
            ),
            read("Ferry"),
            read("Tide#tables"),
            read("Tide#Prices"),
            read("Tide table"),
            search("when is high water?"),
            search("bicylces"),
            search("sourdough starter water ratio"),
            search("#cooking invoice"),
            search("tag:money"),
            search("kelp"),
        ]);
        insta::assert_snapshot!(name, text);
    }
}

#[test]
fn a_large_vault_is_mapped_and_long_answers_say_what_is_left() {
    let vault = harbour("wiki/concept");
    for day in 0..200 {
        let text = format!("Day {day}: looked at the [[Tide]] again. #log/daily");
        vault.put(&format!("journal/{}/{day:03}.md", 2025 + day / 150), text);
    }
    vault.put(
        "Long.md",
        "A line of fifty characters, or near enough to it.\n".repeat(60),
    );
    let budget = Budget::of_chars(2000);
    let ending = |answer: Result<Answer>| {
        let mut answer = answer?;
        assert!(answer.text.chars().count() < 2400);
        answer.text = answer.text.lines().last().unwrap().to_owned();
        Ok(answer)
    };
    let text = transcript([
        (
            "index",
            answers::index(&vault, IndexOptions::default(), budget),
        ),
        (
            "Tide#History",
            answers::read(&vault, "Tide#History", 0, budget),
        ),
        ("Long", ending(answers::read(&vault, "Long", 0, budget))),
        (
            "looked",
            ending(answers::search(&vault, "looked", 60, budget)),
        ),
        (
            "graph",
            ending(answers::graph(
                &vault,
                None,
                GraphOptions::default(),
                budget,
            )),
        ),
    ]);
    insta::assert_snapshot!("large", text);
}
