//! Finds Graphify's programs. Nothing is remembered, so one that is installed later is found at once.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::project::process::find;

/// The release of Graphify that install instructions name.
const TESTED_GRAPHIFY: &str = "0.9.113";

/// How to start Graphify. The default searches for it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Graphify {
    /// Its MCP server.
    pub command: Option<PathBuf>,
    /// Arguments for that.
    pub args: Vec<String>,
    /// Its command line.
    pub cli_command: Option<PathBuf>,
    /// Arguments that go before `update` or the project's path.
    pub cli_args: Vec<String>,
    /// The release to run through `uv` if none is installed. Unset, nothing is ever downloaded.
    pub version: Option<String>,
}

/// A program and its first arguments.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Launch {
    /// Its full path.
    pub program: PathBuf,
    /// Its arguments.
    pub args: Vec<String>,
}

impl std::fmt::Display for Launch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.program.display())?;
        self.args
            .iter()
            .try_for_each(|argument| write!(f, " {argument}"))
    }
}

impl Graphify {
    /// Sets [`Self::command`].
    #[must_use]
    pub fn with_command(mut self, command: Option<PathBuf>) -> Self {
        self.command = command;
        self
    }

    /// Sets [`Self::args`].
    #[must_use]
    pub fn with_args(mut self, args: Vec<String>) -> Self {
        self.args = args;
        self
    }

    /// Sets [`Self::cli_command`].
    #[must_use]
    pub fn with_cli_command(mut self, cli_command: Option<PathBuf>) -> Self {
        self.cli_command = cli_command;
        self
    }

    /// Sets [`Self::cli_args`].
    #[must_use]
    pub fn with_cli_args(mut self, cli_args: Vec<String>) -> Self {
        self.cli_args = cli_args;
        self
    }

    /// Sets [`Self::version`].
    #[must_use]
    pub fn with_version(mut self, version: Option<String>) -> Self {
        self.version = version;
        self
    }

    /// Its command line, if it is installed or `uv` can fetch the configured release.
    pub fn cli(&self) -> Option<Launch> {
        self.launch(
            self.cli_command.as_deref(),
            self.command.as_deref(),
            "graphify",
            &self.cli_args,
        )
    }

    /// Its MCP server, on the same terms. It takes the graph's path as one more argument.
    pub fn server(&self) -> Option<Launch> {
        let cli = self.cli_command.as_deref().unwrap_or(Path::new("graphify"));
        self.launch(
            self.command.as_deref(),
            Some(cli),
            "graphify-mcp",
            &self.args,
        )
    }

    fn launch(
        &self,
        configured: Option<&Path>,
        sibling: Option<&Path>,
        name: &str,
        args: &[String],
    ) -> Option<Launch> {
        let with = |program, first: &[&str]| Launch {
            program,
            args: first
                .iter()
                .map(|&word| word.into())
                .chain(args.iter().cloned())
                .collect(),
        };
        if let Some(configured) = configured {
            return Some(with(find(configured)?, &[]));
        }
        // An installer may link only one of the two programs, while both are in its environment.
        let beside = || {
            find(
                dunce::canonicalize(find(sibling?)?)
                    .ok()?
                    .with_file_name(name),
            )
        };
        find(name)
            .or_else(beside)
            .map(|program| with(program, &[]))
            .or_else(|| {
                let package = format!("graphifyy[mcp]=={}", self.version.as_ref()?);
                Some(with(
                    find("uv")?,
                    &["tool", "run", "--from", &package, name],
                ))
            })
    }

    /// A command that installs it.
    pub fn install_command(&self) -> String {
        format!(
            "uv tool install 'graphifyy[mcp]=={}'",
            self.version.as_deref().unwrap_or(TESTED_GRAPHIFY)
        )
    }
}
