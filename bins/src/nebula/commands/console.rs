//! `console`: statements typed at a prompt, or piped in.

use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use clap::ValueEnum;
use dsh_graphs::{cli, mcp};
use nebula_client::{Session, Value, gql};

use super::prompt::{Entry, Prompt, is_quit};
use super::{login, output, query};
use crate::arguments::{self, Format};
use crate::failure::explain;
use crate::settings::Settings;

const HELP: &str = "\
End a statement with `;` or an empty line, or with `\\G` for a vertical view. Tab completes.
Ctrl-C drops it, or stops waiting for it.
  :schema [GRAPH]       show a graph's node and edge types
  :param NAME=VALUE     give $NAME a value, read as JSON or else as a string
  :params               list the parameters
  :unset NAME           forget one
  :format FORMAT        print results as table, vertical, json, jsonl or csv
  :quit                 leave, as Ctrl-D does";

struct Console<'a> {
    session: &'a Arc<Session>,
    parameters: Vec<(String, Value)>,
    format: Format,
    is_interactive: bool,
}

pub fn run(
    settings: &Settings,
    graph: Option<&str>,
    parameters: Vec<(String, Value)>,
    format: Format,
) -> anyhow::Result<()> {
    login::with_session(settings, graph, async |session| {
        let mut prompt = Prompt::new(session.clone())?;
        let mut console = Console {
            session,
            parameters: Vec::new(),
            format,
            is_interactive: prompt.is_interactive,
        };
        for (name, value) in parameters {
            console.set(&name, value);
        }
        if console.is_interactive {
            let version = session.server_version().escape_debug();
            let address = session.address();
            cli::note(format_args!(
                "NebulaGraph {version} at {address}. End statements with `;`. Type :help for more."
            ));
        }
        while !session.is_closed() {
            let names = console
                .parameters
                .iter()
                .map(|(name, _)| name.clone())
                .collect();
            let reading = mcp::blocking(move || Ok((prompt.read(names)?, prompt)));
            let entry;
            (entry, prompt) = login::interruptible(reading).await?;
            let Some(entry) = entry.filter(|entry| !is_quit(&entry.text)) else {
                break;
            };
            let outcome = login::interruptible(console.obey(&entry)).await;
            match outcome {
                Err(error) if console.is_interactive => cli::note(format_args!("error: {error:#}")),
                // Later statements of a script may rely on the one that failed.
                outcome => outcome?,
            }
        }
        Ok(())
    })
}

impl Console<'_> {
    async fn obey(&mut self, entry: &Entry) -> anyhow::Result<()> {
        if let Some(command) = entry.text.trim().strip_prefix(':') {
            let outcome = self.command(command.trim_end_matches(';')).await;
            return self.at_line(outcome, entry.line);
        }
        let (text, format) = match entry.text.trim_end().strip_suffix("\\G") {
            Some(text) => (text, Format::Vertical),
            None => (&*entry.text, self.format),
        };
        for (line, statement) in gql::statements_with_lines(text) {
            let outcome =
                query::run_statement(self.session, statement, &self.parameters, format).await;
            self.at_line(outcome, entry.line + line - 1)?;
        }
        Ok(())
    }

    fn at_line<T>(&self, outcome: anyhow::Result<T>, line: usize) -> anyhow::Result<T> {
        if self.is_interactive {
            outcome
        } else {
            outcome.with_context(|| format!("stopped on line {line}"))
        }
    }

    async fn command(&mut self, command: &str) -> anyhow::Result<()> {
        let (name, argument) = command
            .split_once(char::is_whitespace)
            .unwrap_or((command, ""));
        let argument = argument.trim();
        match name {
            "help" => cli::note(HELP),
            "format" => {
                let format = Format::from_str(argument, true);
                self.format = format
                    .map_err(|_| anyhow!("the formats are table, vertical, json, jsonl and csv"))?;
            }
            "schema" => {
                let report = self.session.schema_report(Some(argument)).await;
                output::schema(&report.map_err(explain)?, self.format)?;
            }
            "params" | "param" if argument.is_empty() => {
                for (name, value) in &self.parameters {
                    cli::print(format_args!("${name} = {}", serde_json::to_string(value)?))?;
                }
            }
            "param" => {
                // `=>` is how Cypher's shell writes it.
                let (name, value) = argument
                    .split_once('=')
                    .context("write it as :param NAME=VALUE")?;
                let value = value.strip_prefix('>').unwrap_or(value).trim();
                let in_single_quotes = value
                    .strip_prefix('\'')
                    .and_then(|text| text.strip_suffix('\''));
                let (name, value) = arguments::parameter(&format!("{}={value}", name.trim()))
                    .map_err(anyhow::Error::msg)?;
                self.set(&name, in_single_quotes.map_or(value, Value::from));
            }
            "unset" => ensure!(self.unset(argument), "there is no parameter {argument:?}"),
            _ => bail!("unknown command\n{HELP}"),
        }
        Ok(())
    }

    fn set(&mut self, name: &str, value: Value) {
        self.unset(name);
        self.parameters
            .push((name.trim_start_matches('$').into(), value));
    }

    /// Says whether there was one.
    fn unset(&mut self, name: &str) -> bool {
        let count = self.parameters.len();
        self.parameters
            .retain(|(known, _)| known != name.trim_start_matches('$'));
        self.parameters.len() < count
    }
}
