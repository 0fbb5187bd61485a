//! Runs one command and prints its result.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::bail;
use dsh_graphs::config::{self, Loaded};
use dsh_graphs::dsh::{self, Registration};
use dsh_graphs::mcp::{self, Reply};
use dsh_graphs::{cli, signals};
use graphify_core::tools::{self, Context, Framing, Question, Status};
use graphify_core::{Budget, Control};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::arguments::{Arguments, Ask, Command, Format, Named};
use super::building::{self, Job};
use super::plugin::PLUGIN;
use super::projects::Projects;
use super::server::Server;
use super::settings::Settings;
use super::{export, replies, view};

pub fn run(
    Arguments {
        folder,
        config,
        json,
        command,
    }: Arguments,
) -> anyhow::Result<()> {
    if let Command::Dsh(command) = command {
        return dsh::run::<Arguments>(&PLUGIN, command, config.as_deref());
    }
    let config = match command {
        Command::Serve => config,
        _ => dsh::share_settings(&PLUGIN, config),
    };
    let loaded = config::load::<Settings>(config.as_deref()).map(|mut loaded| {
        loaded.settings.cwd = folder.or(loaded.settings.cwd);
        loaded
    });
    if matches!(command, Command::Serve) {
        return mcp::serve(Server::new(loaded));
    }
    let Loaded { settings, warnings } = loaded?;
    // Freeing a large graph node by node would only delay the exit.
    let projects: &Projects = Box::leak(Box::new(Projects::new(settings)));
    let workspace = projects.settings.cwd.as_deref().unwrap_or(Path::new("."));

    let reply = match command {
        Command::Ask(ask) => watched(|control| {
            let project = projects.find(workspace, None)?;
            let (question, budget) = question(
                ask.map_names(|name| from_root(name, workspace, &project.location().root)),
            );
            let current = projects.current(&project, control)?;
            // A program that reads JSON wants every row.
            let default = if json {
                Budget::UNLIMITED
            } else {
                Budget::default()
            };
            let context = Context::new(&project, &current)
                .with_budget(budget.unwrap_or(default))
                .with_control(control)
                .with_framing(Framing::Apart);
            Ok(replies::to_mcp(tools::answer(question, &context)?))
        })?,
        Command::Build { options, engine } => watched(|control| {
            building::run(
                projects,
                workspace,
                Job::Build(engine.map(Into::into)),
                &options,
                control,
            )
        })?,
        Command::Update(options) => {
            watched(|control| building::run(projects, workspace, Job::Update, &options, control))?
        }
        Command::Export {
            format: Format::Gql,
            repository,
            graph: target,
        } => {
            let project = projects.find(workspace, None)?;
            let current = watched(|control| Ok(projects.current(&project, control)?))?;
            tools::stale_notice(&current)
                .into_iter()
                .for_each(cli::note);
            let folder = project
                .location()
                .root
                .file_name()
                .unwrap_or_default()
                .to_string_lossy();
            return cli::write(|out| {
                export::gql(
                    &current.graph,
                    repository.as_deref().unwrap_or(&folder),
                    &target,
                    out,
                )
            });
        }
        Command::Export {
            format: Format::Json,
            ..
        } => {
            let project = projects.find(workspace, None)?;
            let current = watched(|control| Ok(projects.current(&project, control)?))?;
            tools::stale_notice(&current)
                .into_iter()
                .for_each(cli::note);
            let outcome = watched(|control| Ok(project.export(control)?))?;
            outcome.log.lines().for_each(cli::note);
            return cli::write(|out| match std::fs::File::open(&project.location().graph) {
                Ok(mut file) => std::io::copy(&mut file, out).map(drop),
                // It is too large to keep, but another tool may read it.
                Err(_) => outcome.graph.write(std::io::stdout()).map(drop),
            });
        }
        Command::View { port } => {
            let project = projects.find(workspace, None)?;
            watched(|control| Ok(projects.current(&project, control)?))?;
            return view::serve(projects, project, port, json);
        }
        Command::Explain {
            place: (file, line),
        } => {
            let project = projects.find(workspace, None)?;
            let root = &project.location().root;
            let file = from_root(&file, workspace, root).unwrap_or(file);
            let options = projects.settings.sources();
            let explanation = graphify_core::explain_with(root, &options, &file, line)?;
            Reply::new(explanation.to_string(), &explanation)?
        }
        Command::Status => {
            let status = Status::of(
                &*projects.find(workspace, None)?,
                &projects.settings.setup(&warnings),
            );
            let dsh = Registration::of(&PLUGIN);
            Reply::new(
                format!("{}\n{dsh}", status.to_string().trim_end()),
                &dsh.beside(&status),
            )?
        }
        Command::Serve | Command::Dsh(_) => unreachable!("run above"),
    };
    print(reply, json)
}

fn print(
    Reply {
        text,
        structured,
        is_error,
    }: Reply,
    json: bool,
) -> anyhow::Result<()> {
    let facts = structured.unwrap_or_default();
    facts["notice"].as_str().into_iter().for_each(cli::note);
    let text = cli::printable(&text);
    match (json, is_error) {
        (true, _) => cli::print_json(&facts)?,
        (false, false) => cli::print(&text)?,
        (false, true) => {}
    }
    if is_error { bail!("{text}") } else { Ok(()) }
}

/// Runs work that may index, with a progress bar on a terminal. A signal stops it, and Graphify with it.
fn watched<T>(work: impl FnOnce(&Control<'_>) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let style = ProgressStyle::with_template("Indexing {wide_bar} {pos}/{len} files")?;
    let bar = ProgressBar::no_length()
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let progress = |_, total: usize| {
        bar.set_length(total as u64);
        bar.inc(1);
    };
    // Signals are caught only once long work asks about them; until then they end the process as usual.
    let stopped = std::sync::LazyLock::new(|| {
        let stopped = Arc::new(AtomicBool::new(false));
        let flag = stopped.clone();
        std::thread::spawn(move || {
            cli::block_on(async { Ok(signals::stop_requested().await?) })
                .map(|()| flag.store(true, Ordering::Relaxed))
        });
        stopped
    });
    work(
        &Control::default()
            .with_progress(&progress)
            .with_cancellation(&|| stopped.load(Ordering::Relaxed)),
    )
}

/// A name that starts with a path from the user's folder, as the graph has it. Any other stays as it is.
fn from_root(name: &str, folder: &Path, root: &Path) -> Option<String> {
    let (path, rest) = name.split_at(
        name.find(':')
            .filter(|_| !folder.join(name).exists())
            .unwrap_or(name.len()),
    );
    let real = folder
        .join(path)
        .canonicalize()
        .ok()
        .filter(|_| path.contains(['/', '.']))?;
    Some(format!(
        "./{}{rest}",
        real.strip_prefix(root.canonicalize().ok()?).ok()?.display()
    ))
}

fn question(ask: Ask) -> (Question, Option<Budget>) {
    let (question, size) = match ask {
        Ask::Query {
            question,
            depth,
            size,
        } => (
            Question::QueryGraph {
                question: question.join(" "),
                depth,
                mode: None,
                context_filter: None,
                demote_docs: None,
            },
            size,
        ),
        Ask::Node(Named { name, size }) => (
            Question::GetNode {
                label: Some(name),
                node_id: None,
            },
            size,
        ),
        Ask::Callers(Named { name, size }) => (Question::Callers(name), size),
        Ask::Callees(Named { name, size }) => (Question::Callees(name), size),
        Ask::Path {
            from,
            to,
            max_hops,
            undirected,
            size,
        } => (
            Question::ShortestPath {
                source: from,
                target: to,
                max_hops,
                undirected: Some(undirected),
            },
            size,
        ),
        Ask::Impact {
            names,
            base,
            depth,
            size,
        } => (
            Question::GetImpact {
                targets: Some(names),
                base,
                depth,
            },
            size,
        ),
    };
    (
        question,
        size.token_budget
            .map(|tokens| Budget::tokens(tokens.try_into().unwrap_or(usize::MAX))),
    )
}
