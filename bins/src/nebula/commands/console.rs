//! `console`: statements typed at a prompt, or piped in.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{anyhow, bail};
use clap::ValueEnum;
use dsh_graphs::{cli, mcp};
use nebula_client::{Session, gql};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::{login, output, query};
use crate::arguments::Format;
use crate::schema::SchemaReport;
use crate::settings::Settings;

const HELP: &str = "\
End a statement with `;` or an empty line. Ctrl-C drops it, or stops waiting for it.
  :schema [GRAPH]           show a graph's node and edge types
  :format table|json|jsonl  choose how results are printed
  :quit                     leave, as Ctrl-D does";

pub fn run(settings: &Settings, graph: Option<&str>, mut format: Format) -> anyhow::Result<()> {
    let mut input = Input::new()?;
    login::with_session(settings, graph, async |session| {
        if input.interactive {
            let (version, address) = (
                session.server_version().escape_debug(),
                session.options().address(),
            );
            cli::note(format_args!(
                "NebulaGraph {version} at {address}. End statements with `;`. Type :help for more."
            ));
        }
        while !session.is_closed() {
            let graph = session
                .working_graph()
                .map(|graph| format!(" [{graph}]"))
                .unwrap_or_default();
            let prompt = format!("({}@nebula){graph}> ", settings.user);
            let entry;
            (input, entry) = login::interruptible(mcp::blocking(move || {
                input.read(&prompt).map(|entry| (input, entry))
            }))
            .await?;
            let Some(entry) = entry.filter(|entry| !is_quit(entry)) else {
                break;
            };
            match login::interruptible(obey(session, &entry, &mut format)).await {
                Err(error) if input.interactive => cli::note(format_args!("error: {error:#}")),
                // Later statements of a script may rely on the one that failed.
                outcome => outcome?,
            }
        }
        Ok(())
    })
}

fn words(entry: &str) -> Vec<&str> {
    entry
        .trim()
        .trim_end_matches(';')
        .split_whitespace()
        .collect()
}

fn is_quit(entry: &str) -> bool {
    matches!(
        words(entry)[..],
        [":quit" | ":exit" | ":q" | "quit" | "exit"]
    )
}

/// A quick test, so that a long statement with a `;` in many of its strings is not scanned again for each.
fn may_end_statement(line: &str) -> bool {
    line.split(';')
        .skip(1)
        .map(str::trim_start)
        .any(|tail| tail.is_empty() || tail.starts_with(['/', '-']))
}

async fn obey(session: &Session, entry: &str, format: &mut Format) -> anyhow::Result<()> {
    match words(entry)[..] {
        [":help"] => cli::note(HELP),
        [":format", name] => {
            *format = Format::from_str(name, true)
                .map_err(|_| anyhow!("the formats are table, json and jsonl"))?
        }
        [":schema", ref graph @ ..] => output::schema(
            &SchemaReport::fetch(session, Some(graph.join(" "))).await?,
            *format,
        )?,
        [command, ..] if command.starts_with(':') => bail!("unknown command\n{HELP}"),
        _ => {
            for statement in gql::split_statements(entry) {
                query::run_statement(session, statement, *format).await?;
            }
        }
    }
    Ok(())
}

struct Input {
    editor: DefaultEditor,
    interactive: bool,
    history: Option<PathBuf>,
}

impl Input {
    fn new() -> anyhow::Result<Self> {
        let interactive = std::io::stdin().is_terminal();
        let mut editor = DefaultEditor::with_config(
            rustyline::Config::builder().max_history_size(1000)?.build(),
        )?;
        let history = dsh_graphs::dsh::home()
            .ok()
            .filter(|_| interactive)
            .map(|home| home.join("nebula_history"));
        if let Some(Err(error)) = history
            .as_ref()
            .filter(|path| path.exists())
            .map(|path| editor.load_history(path))
        {
            tracing::warn!("cannot read the history: {error}");
        }
        Ok(Self {
            editor,
            interactive,
            history,
        })
    }

    /// Reads up to the end of a statement or a command. `None` at the end of the input.
    fn read(&mut self, prompt: &str) -> anyhow::Result<Option<String>> {
        let (mut entry, continued) = (
            String::new(),
            format!("{:>1$}", "-> ", prompt.chars().count()),
        );
        loop {
            let line =
                match self
                    .editor
                    .readline(if entry.is_empty() { prompt } else { &continued })
                {
                    // A script's last statement needs no `;`, but Ctrl-D at a prompt abandons what was typed.
                    Err(ReadlineError::Eof) => {
                        return Ok((!self.interactive && !entry.is_empty()).then_some(entry));
                    }
                    Err(ReadlineError::Interrupted) => return Ok(Some(String::new())),
                    line => line?,
                };
            let line = line.trim_start_matches('\u{FEFF}');
            let is_command =
                entry.is_empty() && (line.trim_start().starts_with(':') || is_quit(line));
            let may_end = entry.is_empty() || may_end_statement(line);
            entry += line;
            if is_command
                || self.interactive && line.is_empty()
                || may_end && !gql::is_unfinished(&entry)
            {
                self.remember(entry.trim());
                return Ok(Some(entry));
            }
            entry.push('\n');
        }
    }

    fn remember(&mut self, entry: &str) {
        // `CREATE USER` and its kin hold a password.
        let Some(path) = self
            .history
            .as_ref()
            .filter(|_| !entry.to_ascii_lowercase().contains("password"))
        else {
            return;
        };
        let mut save = || -> rustyline::Result<()> {
            self.editor.add_history_entry(entry)?;
            path.parent().map(std::fs::create_dir_all).transpose()?;
            self.editor.append_history(path)
        };
        if let Err(error) = save() {
            tracing::warn!("cannot save the history: {error}");
            self.history = None;
        }
    }
}
