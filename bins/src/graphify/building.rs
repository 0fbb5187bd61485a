//! A build or an update that someone asked for by name, and what to tell them of it.

use std::fmt::Write;
use std::path::Path;
use std::time::Instant;

use dsh_graphs::mcp::Reply;
use graphify_core::{BuildOptions, Codebase, Control, Engine, Location, tools};
use serde_json::json;

use super::arguments::BuildArguments;
use super::projects::Projects;
use super::view;

/// Choosing what goes into a page reads the whole graph, and a larger one takes gigabytes.
const MAX_DRAWN_NODES: usize = 1_000_000;

#[derive(Clone, Copy)]
pub enum Job {
    /// With the engine that was named, if one was.
    Build(Option<Engine>),
    Update,
}

pub fn run(
    projects: &Projects,
    workspace: &Path,
    job: Job,
    arguments: &BuildArguments,
    control: &Control<'_>,
) -> anyhow::Result<Reply> {
    let started = Instant::now();
    let project = match &arguments.path {
        Some(path) => projects.at(Location::at(&workspace.join(path))?),
        None => projects.find(workspace, None)?,
    };
    // Only the command line can name the embedded engine, since that permits replacing another's graph.
    let configured = Some(projects.settings.engine).filter(|&engine| engine == Engine::Graphify);
    let &BuildArguments {
        code_only,
        force,
        no_viz,
        ..
    } = arguments;
    let options = |engine: Option<Engine>| {
        BuildOptions::default()
            .with_engine(engine.or(configured))
            .with_code_only(code_only)
            .with_force(force)
            .with_no_viz(no_viz)
    };
    let had_page = project.picture().exists();
    let outcome = match job {
        Job::Build(engine) => project.build(options(engine), control)?,
        Job::Update => project.update(options(None), control)?,
    };

    let graph = &outcome.graph;
    let location = project.location();
    let stats = outcome.graph.stats();
    let verb = match job {
        _ if !outcome.is_rewritten => "Nothing has changed in",
        Job::Build(_) => "Built",
        Job::Update => "Updated",
    };
    // Graphify draws its own.
    let is_page_due = matches!(job, Job::Build(_)) || had_page && !project.picture().exists();
    let wants_page = is_page_due && !no_viz && graph.engine() == Engine::Embedded;
    let is_drawable = graph.node_count() <= MAX_DRAWN_NODES;
    // Drawing takes one core, so the text is indexed meanwhile.
    let (page, indexed) = std::thread::scope(|scope| {
        let indexing = scope.spawn(|| project.text().update(graph, control));
        let page = (wants_page && is_drawable).then(|| view::write_file(&project, graph, control));
        (page, indexing.join())
    });
    let page = page.transpose()?;
    indexed.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    let seconds = started.elapsed().as_secs_f64();
    let mut text = format!(
        "{verb} {}: {} nodes, {} edges, {} communities ({} engine, {seconds:.2} s)",
        location.graph.display(),
        stats.nodes,
        stats.edges,
        stats.communities,
        graph.engine()
    );
    if let Some((parsed, total)) = outcome.files {
        write!(text, "\nParsed {parsed} of {total} files.")?;
    }
    for gap in tools::gaps(Codebase::new(graph, project.text())) {
        write!(text, "\n{gap}")?;
    }
    if wants_page && !is_drawable {
        write!(
            text,
            "\ngraph.html was not written: the graph has over {MAX_DRAWN_NODES} nodes. `dsh-graphify view` shows it."
        )?;
    }
    if let Some(backup) = &outcome.backup {
        write!(
            text,
            "\nThe graph that was there is kept as {}",
            backup.display()
        )?;
    }
    if !outcome.log.is_empty() {
        write!(text, "\n{}", outcome.log)?;
    }
    let facts = json!({
        "project": location.root,
        "graphPath": location.graph,
        "pagePath": page,
        "engine": graph.engine(),
        "rewritten": outcome.is_rewritten,
        "parsedFiles": outcome.files.map(|(parsed, _)| parsed),
        "stats": stats,
        "problems": graph.problems(),
        "backup": outcome.backup,
    });
    Reply::new(text, &facts)
}
