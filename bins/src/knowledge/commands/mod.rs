//! Runs one command and prints its result.

mod check;
mod editing;
mod embed;
mod import;
mod jobs;
mod organize;
mod save;
mod status;
mod web;

use std::sync::Arc;

use anyhow::ensure;
use dsh_graphs::{cli, config, dsh, mcp};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use knowledge_core::answers::{self, Answer, Budget, IndexOptions};
use knowledge_core::{GraphOptions, Vault};
use serde::Serialize;

use super::arguments::{Arguments, Command};
use super::plugin::{HostModel, PLUGIN};
use super::server::Server;
use super::settings::Settings;

/// Text or JSON, as the user chose.
#[derive(Clone, Copy)]
struct Output {
    json: bool,
}

impl Output {
    fn print(self, text: &str, facts: &impl Serialize) -> anyhow::Result<()> {
        // A note must not be able to drive the terminal.
        let is_escape = |c: char| c.is_control() && !c.is_ascii_whitespace();
        if self.json {
            cli::print_json(facts)
        } else {
            cli::print(text.trim_end().replace(is_escape, "\u{FFFD}"))
        }
    }
}

/// A bar that shows only on a terminal, and clears itself.
fn progress_bar(template: &str) -> anyhow::Result<ProgressBar> {
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template(template)?);
    Ok(bar.with_finish(ProgressFinish::AndClear))
}

pub fn run(
    Arguments {
        root,
        config,
        json,
        command,
    }: Arguments,
) -> anyhow::Result<()> {
    if let Command::Dsh(command) = command {
        ensure!(
            root.is_none(),
            "the plugin takes its vault from `rootDir` in the config, not from --root"
        );
        return dsh::run::<Arguments>(&PLUGIN, command, config.as_deref());
    }
    let config = match command {
        Command::Serve => config,
        _ => dsh::share_settings(&PLUGIN, config),
    };
    let settings = config::load::<Settings>(config.as_deref()).map(|loaded| loaded.settings);
    if matches!(command, Command::Serve) {
        let hosted = mcp::Host::get().zip(settings.as_ref().ok().cloned());
        let model = hosted.map(|(host, settings)| Arc::new(HostModel { host, settings }) as _);
        return mcp::serve(Server::new(settings, root.as_deref(), model));
    }
    let settings = settings?;
    // A watch pays for itself only where the vault is looked at again and again.
    let open = if matches!(command, Command::Organize { .. } | Command::Import { .. }) {
        Vault::watched
    } else {
        Vault::open
    };
    // Freeing a large vault's tables note by note would only delay the exit.
    let vault: &Vault = Box::leak(Box::new(
        open(settings.root(root.as_deref())?)?.with_language(settings.language),
    ));
    let may_be_new = root.is_none()
        || matches!(
            command,
            Command::Save { .. } | Command::Import { .. } | Command::Status
        );
    ensure!(
        may_be_new || vault.root().exists(),
        "there is no folder {}",
        vault.root().display()
    );

    if matches!(command, Command::Search { .. } | Command::Organize { .. }) {
        embed::use_if_set(vault, &settings);
    }

    let output = Output { json };
    let answer = |answer: knowledge_core::Result<Answer>| {
        let Answer { text, facts } = answer?;
        output.print(&text, &facts)
    };
    match command {
        Command::Save { text, file, source } => save::run(vault, text, file, source.into(), output),
        Command::Import { paths } => import::run(vault, &settings, &paths, output),
        Command::Embed => embed::run(vault, &settings, output),
        Command::Search { query, limit } => answer(answers::search(
            vault,
            query.join(" ").trim(),
            limit.into(),
            Budget::UNLIMITED,
        )),
        Command::Read { page } => answer(answers::read(vault, &page, 0, Budget::UNLIMITED)),
        Command::Index { map: true, .. } => answer(answers::map(vault, Budget::UNLIMITED)),
        Command::Index {
            category,
            offset,
            limit,
            ..
        } => {
            let options = IndexOptions::default()
                .category(category)
                .offset(offset)
                .limit(limit);
            answer(answers::index(vault, options, Budget::UNLIMITED))
        }
        Command::Graph { page, depth } => {
            let options = GraphOptions::default().depth(depth.into());
            answer(answers::graph(
                vault,
                page.as_deref(),
                options,
                Budget::UNLIMITED,
            ))
        }
        Command::Organize { notes, retry } => {
            organize::run(vault, &settings, &notes, retry, output)
        }
        Command::Delete { page } => editing::delete(vault, &page, output),
        Command::Rename { page, title } => {
            editing::moved("Renamed to", vault.rename(&page, &title)?, output)
        }
        Command::Merge { page, into } => {
            editing::moved("Merged into", vault.merge(&page, &into)?, output)
        }
        Command::Forget { note, yes } => editing::forget(vault, &note, yes, output),
        Command::History => editing::history(vault, output),
        Command::Undo { operation } => editing::undo(vault, operation.as_deref(), output),
        Command::Jobs => jobs::list(vault, output),
        Command::Cancel { job } => jobs::steer(vault, &job, Vault::cancel, "Cancelled", output),
        Command::Retry { job: Some(job) } => {
            jobs::steer(vault, &job, Vault::retry_job, "Queued", output)
        }
        Command::Retry { job: None } => jobs::retry_failed(vault, output),
        Command::Dismiss { job } => jobs::steer(vault, &job, Vault::dismiss, "Dismissed", output),
        Command::Check { strict } => check::run(vault, strict, output),
        Command::Status => status::run(vault, &settings, output),
        Command::Web { port } => web::run(settings, root.as_deref(), port, output),
        Command::Dsh(_) | Command::Serve => unreachable!("served above"),
    }
}
