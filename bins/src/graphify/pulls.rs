//! The three questions about pull requests.

use std::fmt::Write;

use dsh_graphs::mcp::Reply;
use graphify_core::{GitHub, Pull, PullStatus};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::questions::{Subject, reply};

/// How many diffs are fetched at a time.
const AT_ONCE: usize = 8;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Selection {
    /// The base branch; the repository's default otherwise
    base: Option<String>,
    /// owner/name; the project's own by default
    repo: Option<String>,
}

fn github<'a>(repo: Option<&'a str>, subject: &Subject<'a>) -> anyhow::Result<GitHub<'a>> {
    Ok(subject
        .project
        .github(repo.filter(|repo| !repo.is_empty()), subject.control)?)
}

fn open_pulls<'a>(
    selection: &'a Selection,
    subject: &Subject<'a>,
) -> anyhow::Result<(GitHub<'a>, String, Vec<Pull>)> {
    let github = github(selection.repo.as_deref(), subject)?;
    let base = selection
        .base
        .clone()
        .filter(|base| !base.is_empty())
        .unwrap_or_else(|| github.default_base());
    let pulls = github.list(&base)?;
    Ok((github, base, pulls))
}

/// Says so if a list may be cut.
fn which(pulls: &[Pull]) -> String {
    match pulls.len() {
        GitHub::MAX_LISTED => format!(" (among the {} newest)", pulls.len()),
        _ => String::new(),
    }
}

pub fn list(selection: &Selection, subject: &Subject<'_>) -> anyhow::Result<Reply> {
    let (_, base, pulls) = open_pulls(selection, subject)?;
    let mut text = format!(
        "Open pull requests{}, for the base {base}: {}",
        which(&pulls),
        pulls.len()
    );
    pulls
        .iter()
        .try_for_each(|pull| write!(text, "\n  {pull}"))?;
    Reply::new(
        subject.budget.cut(&text),
        &json!({"base": base, "pulls": pulls}),
    )
}

/// Those that can be acted on, by status and then by how much depends on what they change.
pub fn triage(selection: &Selection, subject: &Subject<'_>) -> anyhow::Result<Reply> {
    let (github, base, mut pulls) = open_pulls(selection, subject)?;
    let which = which(&pulls);
    pulls.retain(|pull| !matches!(pull.status, PullStatus::WrongBase | PullStatus::Stale));
    let radius = |pull| {
        github
            .change(pull, &subject.current.graph)
            .map(|change| subject.current.graph.blast_radius(&change))
    };
    let radii = pulls.chunks(AT_ONCE).flat_map(|pulls| {
        std::thread::scope(|scope| {
            let running: Vec<_> = pulls
                .iter()
                .map(|pull| scope.spawn(|| radius(pull)))
                .collect();
            running
                .into_iter()
                .map(|thread| {
                    thread
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect::<Vec<_>>()
        })
    });
    let mut ranked: Vec<_> = pulls.iter().zip(radii).collect();
    ranked.sort_by_key(|(pull, radius)| {
        (
            pull.status,
            std::cmp::Reverse(radius.as_ref().ok().copied()),
        )
    });

    let (mut text, mut facts) = (
        format!(
            "Pull requests to act on{which}, for the base {base}: {}",
            ranked.len()
        ),
        Vec::new(),
    );
    for (pull, radius) in ranked {
        match &radius {
            Ok((dependents, tests)) => write!(
                text,
                "\n  {pull}: {dependents} dependents, {tests} of them tests"
            )?,
            Err(error) => write!(
                text,
                "\n  {pull}: impact unknown ({})",
                error.to_string().replace('\n', " ")
            )?,
        }
        let (dependents, tests) = radius.ok().unzip();
        facts.push(json!({"pull": pull, "dependents": dependents, "tests": tests}));
    }
    Reply::new(
        subject.budget.cut(&text),
        &json!({"base": base, "pulls": facts}),
    )
}

pub fn impact(number: u64, repo: Option<&str>, subject: &Subject<'_>) -> anyhow::Result<Reply> {
    let github = github(repo, subject)?;
    let pull = github.pull(number, &github.default_base())?;
    let heading = format!("{pull}\n");
    let mut reply = reply(subject.current.graph.impact(
        &github.change(&pull, &subject.current.graph)?,
        subject.budget.less(&heading),
    ))?;
    reply.text.insert_str(0, &heading);
    reply
        .structured
        .iter_mut()
        .for_each(|facts| facts["pull"] = json!(pull));
    Ok(reply)
}
