//! `import`: a file of nodes or edges, with a progress bar.

use anyhow::{Context, anyhow, ensure};
use dsh_graphs::{cli, signals};
use indicatif::{ProgressBar, ProgressStyle};
use nebula_client::import::{Import, ImportError, Outcome};
use nebula_client::render::counted;
use nebula_client::{Pool, PoolOptions};

use super::{login, output};
use crate::arguments::{self, Format};
use crate::failure::{explain, explain_connect};
use crate::settings::Settings;

const RESUME: &str = "To go on, run the same command with --resume.";

pub fn run(
    settings: &Settings,
    arguments: &arguments::Import,
    format: Format,
) -> anyhow::Result<()> {
    let outcome = cli::block_on(async {
        let size = PoolOptions::default().max_sessions(arguments.sessions.get().into());
        let pool = Pool::connect_with(
            settings.connect_options(),
            login::find_or_ask(settings)?,
            size,
        )
        .await;
        let pool = pool.map_err(|error| explain_connect(error, settings.tls))?;
        let outcome = tokio::select! {
            outcome = load(&pool, arguments) => outcome,
            _ = signals::stop_requested() => Err(anyhow!("interrupted. {RESUME}")),
        };
        pool.close().await;
        outcome
    })?;

    if outcome.title_rows > 0 {
        cli::note(format_args!(
            "Passed over {} above the header.",
            counted(outcome.title_rows, "row")
        ));
    }
    for (line, reason) in &outcome.examples {
        cli::note(cli::printable(&format!("line {line}: {reason}")));
    }
    let progress = outcome.progress;
    let text = format!(
        "Imported {} of {}.",
        progress.imported,
        counted(progress.total as usize, "row")
    );
    output::facts(&outcome, &text, format)?;
    let rejects = outcome.rejects.unwrap_or_default();
    ensure!(
        progress.rejected == 0,
        "{} rejected. Mend {}, which gives each reason, and import that file.",
        counted(progress.rejected as usize, "row"),
        rejects.display()
    );
    Ok(())
}

async fn load(pool: &Pool, arguments: &arguments::Import) -> anyhow::Result<Outcome> {
    let session = pool.get().await.map_err(explain)?;
    login::warn_of_plaintext(&session);
    let graph = match &arguments.graph {
        Some(graph) => graph.clone(),
        None => session
            .default_graph()
            .await
            .map_err(explain)?
            .context("name the graph with --graph")?,
    };
    drop(session);

    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} rows, {eta} left {msg}")?;
    let bar = ProgressBar::no_length()
        .with_style(style)
        .with_finish(indicatif::ProgressFinish::AndClear);
    let importing = describe(arguments, &graph).run(pool, |progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.imported + progress.rejected);
        if progress.rejected > 0 {
            bar.set_message(format!("({} rejected)", progress.rejected));
        }
    });
    importing.await.map_err(|error| {
        let message = cli::printable(&error.to_string());
        match error {
            ImportError::Client(error) => explain(error),
            ImportError::Interrupted { source, .. } => {
                let cause = explain(source).to_string();
                anyhow!(
                    "{message}: {}\n{RESUME}",
                    cause.lines().next().unwrap_or_default()
                )
            }
            error => error.into(),
        }
    })
}

fn describe(arguments: &arguments::Import, graph: &str) -> Import {
    let mut import = match &arguments.node {
        Some(node_type) => Import::nodes(&arguments.file, graph, node_type),
        None => Import::edges(
            &arguments.file,
            graph,
            arguments.edge.as_deref().unwrap_or_default(),
        ),
    };
    import = import
        .on_conflict(arguments.on_conflict)
        .batch_rows(arguments.batch_rows.get().into());
    for (header, property) in &arguments.column {
        import = import.column(header, property);
    }
    for header in &arguments.skip_column {
        import = import.skip_column(header);
    }
    for word in &arguments.null {
        import = import.null(word);
    }
    if let Some(mark) = arguments.decimal {
        import = import.decimal_mark(mark);
    }
    if let Some(format) = &arguments.date_format {
        import = import.date_format(format);
    }
    if let Some(label) = &arguments.encoding {
        import = import.encoding(label);
    }
    if let Some(folder) = &arguments.work_dir {
        import = import.work_folder(folder);
    }
    if arguments.resume {
        import.resume()
    } else {
        import
    }
}
