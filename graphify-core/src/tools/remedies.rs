//! What to do about each thing that can be wrong.

use std::path::Path;

use crate::{Current, Engine, Error, Freshness, Graphify, Locator, State};

const BUILD: &str = "`dsh-graphify build` (in DSH, `/graphify build`)";
const UPDATE: &str = "`dsh-graphify update` (in DSH, `/graphify update`)";

/// What a user or a model can do about an error, if anything.
pub fn remedy(error: &Error) -> Option<String> {
    Some(match error {
        Error::NoGraph { path } if is_for_home(path) => {
            "The home folder is not a project. Name one: pass its folder as `project_path`, or start dsh-graphify with \
             `-C FOLDER`.".into()
        }
        Error::NoGraph { .. } => format!(
            "Build one with {BUILD}. That happens unasked only for the embedded engine, in a git work tree."
        ),
        Error::InvalidGraph { .. } => {
            "`dsh-graphify build --engine embedded` makes a new graph and keeps a copy of this file.".into()
        }
        Error::ForeignGraph { .. } => format!(
            "`dsh-graphify build --engine embedded` replaces it and keeps a copy. `--engine graphify` goes on with Graphify, which this installs: {}",
            Graphify::default().install_command()
        ),
        Error::GraphifyMissing => install(&Graphify::default()),
        Error::NewerFormat { .. } => "Upgrade dsh-graphify.".into(),
        Error::CustomGraph { .. } => {
            "Remove `graphPath` from the config, or rebuild that graph with the tool that made it.".into()
        }
        Error::Collapse { .. } => {
            "Fix those files, or accept the smaller graph with `dsh-graphify update --force`.".into()
        }
        Error::OutsideWorkspace { .. } => {
            "Leave out project_path, or have the user set `allowExternalProjects: true`.".into()
        }
        Error::TimedOut => format!("Run {UPDATE}, or raise `freshness.updateTimeoutMs`."),
        _ => return None,
    })
}

/// Some hosts start a server in the home folder, or above it, and name no project.
fn is_for_home(graph: &Path) -> bool {
    let root = graph.ancestors().nth(2);
    root.is_some_and(|root| Locator::default().is_home(root))
}

pub(super) fn install(graphify: &Graphify) -> String {
    format!(
        "Install it with: {} (no restart is needed). The embedded engine needs nothing installed.",
        graphify.install_command()
    )
}

pub(super) fn for_freshness(freshness: &Freshness, engine: Engine) -> Option<String> {
    match (freshness.state, &freshness.auto_update_block_reason, engine) {
        (State::Fresh, ..) => None,
        (_, None, _) => Some(format!("Run {UPDATE}.")),
        (_, Some(why), Engine::Embedded) => Some(format!(
            "It was not updated: {why}. Fix that, or run {UPDATE}."
        )),
        (_, Some(why), Engine::Graphify) => Some(format!(
            "It cannot update itself: {why}. Run {BUILD}, or {UPDATE} for code alone."
        )),
    }
}

/// The line that goes before an answer from a graph that is not known to be fresh.
pub fn stale_notice(current: &Current) -> Option<String> {
    let freshness = current.freshness.as_ref()?;
    let what = if freshness.state == State::Stale {
        "STALE GRAPH, changed since indexing"
    } else {
        "FRESHNESS UNKNOWN"
    };
    let remedy = for_freshness(freshness, current.graph.engine())?;
    Some(format!(
        "[{what}: {}. {remedy} Until then, check answers against the source.]",
        freshness.reason
    ))
}
