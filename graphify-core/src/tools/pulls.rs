//! The three questions about pull requests.

use std::cmp::Reverse;

use serde_json::json;

use super::question::{Selection, given};
use super::reply::{Context, Reply};
use crate::{Error, GitHub, Graph, Pull, PullStatus, render};

/// How many diffs are fetched at a time.
const AT_ONCE: usize = 8;

/// How much depends on what a pull request changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Reach {
    /// How many nodes depend on it.
    pub dependents: usize,
    /// How many of those are tests.
    pub tests: usize,
}

/// The pull requests that can be acted on, by status and then by how much depends on what they change.
///
/// Each comes with its reach, or with the reason why its diff could not be had.
pub fn triage(
    github: &GitHub<'_>,
    graph: &Graph,
    mut pulls: Vec<Pull>,
) -> Vec<(Pull, Result<Reach, Error>)> {
    pulls.retain(|pull| !matches!(pull.status, PullStatus::WrongBase | PullStatus::Stale));
    let reach = |pull: &Pull| {
        let dependents = graph.dependents(&github.change(pull, graph)?);
        Ok(Reach {
            dependents: dependents.len(),
            tests: dependents.filter(|dependent| dependent.is_test).count(),
        })
    };
    let mut reaches = Vec::new();
    for pulls in pulls.chunks(AT_ONCE) {
        std::thread::scope(|scope| {
            let running: Vec<_> = pulls
                .iter()
                .map(|pull| scope.spawn(|| reach(pull)))
                .collect();
            for thread in running {
                reaches.push(
                    thread
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                );
            }
        });
    }
    let mut ranked: Vec<(Pull, Result<Reach, Error>)> = pulls.into_iter().zip(reaches).collect();
    ranked.sort_by_key(|(pull, reach)| (pull.status, Reverse(reach.as_ref().ok().copied())));
    ranked
}

struct Listing<'a> {
    github: GitHub<'a>,
    base: String,
    pulls: Vec<Pull>,
}

impl<'a> Listing<'a> {
    fn of(selection: &'a Selection, context: &Context<'a>) -> Result<Self, Error> {
        let github = context
            .project
            .github(given(selection.repo.as_deref()), &context.control)?;
        let base =
            given(selection.base.as_deref()).map_or_else(|| github.default_base(), String::from);
        let pulls = github.list(&base)?;
        Ok(Self {
            github,
            base,
            pulls,
        })
    }

    /// Says which base it is for, and whether it may be cut.
    fn scope(&self) -> String {
        match self.pulls.len() {
            count @ GitHub::MAX_LISTED => {
                format!(" (among the {count} newest), for the base {}", self.base)
            }
            _ => format!(", for the base {}", self.base),
        }
    }
}

pub(super) fn list(selection: &Selection, context: &Context<'_>) -> Result<Reply, Error> {
    let listing = Listing::of(selection, context)?;
    let mut text = format!(
        "Open pull requests{}: {}",
        listing.scope(),
        listing.pulls.len()
    );
    for pull in &listing.pulls {
        text += &format!("\n  {pull}");
    }
    let facts = json!({"base": listing.base, "pulls": listing.pulls});
    Ok(Reply::with_facts(context.budget.cut(&text), facts))
}

pub(super) fn triage_reply(selection: &Selection, context: &Context<'_>) -> Result<Reply, Error> {
    let listing = Listing::of(selection, context)?;
    let scope = listing.scope();
    let ranked = triage(&listing.github, &context.current.graph, listing.pulls);
    let mut text = format!("Pull requests to act on{scope}: {}", ranked.len());
    let mut rows = Vec::new();
    for (pull, reach) in ranked {
        text += &match &reach {
            Ok(Reach { dependents, tests }) => {
                format!("\n  {pull}: {dependents} dependents, {tests} of them tests")
            }
            Err(error) => format!(
                "\n  {pull}: impact unknown ({})",
                error.to_string().replace('\n', " ")
            ),
        };
        let (dependents, tests) = reach
            .ok()
            .map(|reach| (reach.dependents, reach.tests))
            .unzip();
        rows.push(json!({"pull": pull, "dependents": dependents, "tests": tests}));
    }
    let facts = json!({"base": listing.base, "pulls": rows});
    Ok(Reply::with_facts(context.budget.cut(&text), facts))
}

pub(super) fn impact(
    number: u64,
    repo: Option<&str>,
    context: &Context<'_>,
) -> Result<Reply, Error> {
    let github = context.project.github(given(repo), &context.control)?;
    let pull = github.pull(number, &github.default_base())?;
    let change = github.change(&pull, &context.current.graph)?;
    let heading = format!("{pull}\n");
    let mut reply = Reply::from(render::impact(
        context.codebase(),
        &change,
        context.budget.less(&heading),
    ));
    reply.text.insert_str(0, &heading);
    reply.facts["pull"] = json!(pull);
    Ok(reply)
}
