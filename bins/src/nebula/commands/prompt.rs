//! The console's input: line editing, history and completion.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use nebula_client::gql::{self, Completion, Expected};
use nebula_client::{Error, Session};
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Editor};
use tokio::runtime::Handle;

const COMMANDS: [&str; 7] = [
    "format", "help", "param", "params", "quit", "schema", "unset",
];
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(3);

/// One or more statements, or a command.
pub struct Entry {
    pub text: String,
    /// The line of the input on which it starts.
    pub line: usize,
}

pub fn is_quit(entry: &str) -> bool {
    let word = entry.trim().trim_end_matches(';').trim_end();
    matches!(word, ":quit" | ":exit" | ":q" | "quit" | "exit")
}

/// A quick test, so that a long statement with a `;` in many of its strings is not scanned again for each.
fn may_end_statement(line: &str) -> bool {
    let mut tails = line.split(';').skip(1).map(str::trim_start);
    tails.any(|tail| tail.is_empty() || tail.starts_with(['/', '-']))
}

fn ends_vertically(entry: &str) -> bool {
    let before = entry.trim_end().strip_suffix("\\G");
    before.is_some_and(|statement| !gql::is_unfinished(&format!("{statement}\n;")))
}

pub struct Prompt {
    editor: Editor<Completer, DefaultHistory>,
    pub is_interactive: bool,
    history: Option<PathBuf>,
    lines_read: usize,
}

impl Prompt {
    pub fn new(session: Arc<Session>) -> anyhow::Result<Self> {
        let config = Config::builder()
            .max_history_size(1000)?
            .completion_type(CompletionType::List);
        let mut editor = Editor::with_config(config.build())?;
        editor.set_helper(Some(Completer {
            session,
            runtime: Handle::current(),
            earlier_lines: String::new(),
            parameters: Vec::new(),
        }));
        let is_interactive = std::io::stdin().is_terminal();
        let mut history = None;
        if is_interactive && let Ok(home) = dsh_graphs::dsh::home() {
            let path = history.insert(home.join("nebula_history"));
            if path.exists()
                && let Err(error) = editor.load_history(path)
            {
                tracing::warn!("cannot read the history: {error}");
            }
        }
        Ok(Self {
            editor,
            is_interactive,
            history,
            lines_read: 0,
        })
    }

    fn completer(&mut self) -> &mut Completer {
        self.editor.helper_mut().expect("it is set at the start")
    }

    /// Reads up to the end of a statement or a command. `None` at the end of the input.
    pub fn read(&mut self, parameters: Vec<String>) -> anyhow::Result<Option<Entry>> {
        let completer = self.completer();
        completer.parameters = parameters;
        completer.earlier_lines.clear();
        let graph = completer
            .session
            .working_graph()
            .map(|graph| format!(" [{graph}]"));
        let mut prompt = format!(
            "({}@nebula){}> ",
            completer.session.options().user,
            graph.unwrap_or_default()
        );
        let mut entry = Entry {
            text: String::new(),
            line: self.lines_read + 1,
        };
        loop {
            let line = match self.editor.readline(&prompt) {
                // A script's last statement needs no `;`, but Ctrl-D at a prompt abandons what was typed.
                Err(ReadlineError::Eof) if self.is_interactive || entry.text.is_empty() => {
                    return Ok(None);
                }
                Err(ReadlineError::Eof) => return Ok(Some(entry)),
                Err(ReadlineError::Interrupted) => {
                    return Ok(Some(Entry {
                        text: String::new(),
                        ..entry
                    }));
                }
                line => line?,
            };
            self.lines_read += 1;
            let line = line.trim_start_matches('\u{FEFF}');
            let is_first = entry.text.is_empty();
            let is_command = is_first && (line.trim_start().starts_with(':') || is_quit(line));
            entry.text += line;
            let is_finished =
                (is_first || may_end_statement(line)) && !gql::is_unfinished(&entry.text);
            if is_command
                || is_finished
                || ends_vertically(&entry.text)
                || self.is_interactive && line.is_empty()
            {
                self.remember(entry.text.trim());
                return Ok(Some(entry));
            }
            entry.text.push('\n');
            self.completer().earlier_lines.extend([line, "\n"]);
            prompt = format!("{:>1$}", "-> ", prompt.chars().count());
        }
    }

    fn remember(&mut self, entry: &str) {
        let Some(path) = &self.history else { return };
        // `CREATE USER` and its kin hold a password.
        if entry.to_ascii_lowercase().contains("password") {
            return;
        }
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

/// It asks the server for names only when Tab is pressed, and the session remembers them.
struct Completer {
    session: Arc<Session>,
    runtime: Handle,
    earlier_lines: String,
    parameters: Vec<String>,
}

impl Completer {
    async fn candidates(
        &self,
        text: &str,
        completion: &Completion<'_>,
    ) -> Result<Vec<String>, Error> {
        let expected = match text[..text.len() - completion.prefix.len()].trim() {
            ":" => return Ok(completion.among(COMMANDS)),
            ":format" => return Ok(completion.among(["csv", "json", "jsonl", "table", "vertical"])),
            ":schema" => Expected::Graph,
            ":unset" => Expected::Parameter,
            _ => completion.expected,
        };
        Ok(match expected {
            Expected::Keyword => completion.keywords(),
            Expected::Parameter => completion.among(&self.parameters),
            Expected::Graph => completion.among(
                self.session
                    .graphs()
                    .await?
                    .into_iter()
                    .map(|graph| graph.name),
            ),
            _ => {
                let graph = match &completion.graph {
                    Some(graph) => graph.clone(),
                    None => self.session.default_graph().await?.unwrap_or_default(),
                };
                completion.in_schema(&*self.session.schema_outline(&graph).await?)
            }
        })
    }
}

impl rustyline::completion::Completer for Completer {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let text = format!("{}{}", self.earlier_lines, &line[..cursor]);
        let Some(completion) = Completion::at_end_of(&text) else {
            return Ok((cursor, Vec::new()));
        };
        let looking = async {
            tokio::time::timeout(LOOKUP_TIMEOUT, self.candidates(&text, &completion)).await
        };
        // With no answer there is nothing to offer, and the next statement will say what is wrong.
        let candidates = self
            .runtime
            .block_on(looking)
            .ok()
            .and_then(Result::ok)
            .unwrap_or_default();
        Ok((cursor - completion.prefix.len(), candidates))
    }
}

impl rustyline::hint::Hinter for Completer {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Completer {}
impl rustyline::validate::Validator for Completer {}
impl rustyline::Helper for Completer {}
