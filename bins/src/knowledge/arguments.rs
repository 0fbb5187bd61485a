//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};
use knowledge_core::{Category, MAX_DEPTH, Source};

const EXAMPLES: &str = "\
Examples:
  dsh-knowledge save \"Lanternfish is a tool that compacts logs overnight.\"
  git log -1 | dsh-knowledge save
  dsh-knowledge import ~/Documents/notes manual.pdf
  dsh-knowledge search what compacts our logs
  dsh-knowledge search tag:travel ferry after:30d
  dsh-knowledge read Lanternfish
  dsh-knowledge web
  dsh-knowledge --root ~/Obsidian/Work graph \"Release checklist\" --depth 1
  dsh-knowledge --config knowledge.yml organize";

/// A Markdown wiki that keeps every note verbatim and organizes itself.
#[derive(Parser)]
#[command(name = "dsh-knowledge", version, after_help = EXAMPLES)]
pub struct Arguments {
    /// The vault [default: rootDir, $DSH_KNOWLEDGE_DIR, or knowledge/ in the DSH home]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// A YAML file with rootDir, baseUrl, model, apiKeyRef, maxTokens and so on
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

impl Arguments {
    /// Parses the process's arguments. Among the words of a search, `-word` excludes and is no option.
    pub fn from_command_line() -> Self {
        let mut is_search = false;
        Self::parse_from(std::env::args_os().map(|argument| {
            let text = argument.to_str().unwrap_or_default();
            is_search |= text == "search";
            let excluded = text.strip_prefix('-').unwrap_or_default();
            let is_option = excluded.len() < 2
                || excluded.starts_with('-')
                || excluded.trim_end_matches(|c: char| c == '=' || c.is_ascii_digit()) == "n";
            if is_search && !is_option {
                format!(" {text}").into()
            } else {
                argument
            }
        }))
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Save a note verbatim, with a draft page
    Save {
        /// The note; without it, standard input is read
        text: Option<String>,
        /// Read the note from a file; of a PDF, its text is saved
        #[arg(long, conflicts_with = "text")]
        file: Option<PathBuf>,
        /// Where the text came from
        #[arg(long, value_enum, default_value_t = Origin::User)]
        source: Origin,
    },
    /// Save Markdown, text and PDF files, or folders of them, but not what is already there
    Import {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Make the vectors for search by meaning, with the model that `embeddings` names
    Embed,
    /// Find pages and raw notes by keywords or a question
    Search {
        /// Words in any language, and tag:, path:, file:, [property:value], "a phrase", -word,
        /// after:7d, before:2027-01-31 or sort:recent
        #[arg(required = true)]
        query: Vec<String>,
        /// How many results
        #[arg(long, short = 'n', default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..))]
        limit: u16,
    },
    /// Print a page, a raw note, the index or the log
    Read {
        /// A path, file name, title or alias, and #Heading for one section
        page: String,
    },
    /// List the pages
    Index {
        /// 概念, 人物, 事物, 事件, 笔记 or 资料; or concept, person, thing, event, note or raw
        #[arg(long, value_parser = category)]
        category: Option<Category>,
        /// Show the folders, tags and most linked notes instead
        #[arg(long, conflicts_with_all = ["category", "offset", "limit"])]
        map: bool,
        /// How many entries to skip
        #[arg(long, default_value_t = 0)]
        offset: usize,
        /// How many entries to list [default: all]
        #[arg(long, short = 'n')]
        limit: Option<usize>,
    },
    /// Show the links around a page
    Graph {
        /// The centre [default: the most linked page]
        page: Option<String>,
        /// How many links to follow
        #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=MAX_DEPTH as i64))]
        depth: u8,
    },
    /// Have the configured model organize the waiting notes
    Organize {
        /// Raw notes to queue first, such as those saved by the TypeScript plugin
        notes: Vec<String>,
        /// Also run the jobs that failed
        #[arg(long)]
        retry: bool,
    },
    /// Delete a wiki page and the links to it; raw notes stay
    Delete {
        /// A path, file name or title
        page: String,
    },
    /// Give a page another title and file name; links follow
    Rename {
        /// A wiki page or a raw note
        page: String,
        /// The new title
        title: String,
    },
    /// Add all that one page says to another, and remove it; links follow
    Merge {
        /// The page that goes
        page: String,
        /// The page that stays
        into: String,
    },
    /// Erase a saved note, what the wiki took from it, and every copy; this cannot be undone
    Forget {
        /// The raw note's path, file name or title
        note: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// List the operations that can be undone
    History,
    /// Take back an operation, and keep what has been written since
    Undo {
        /// Its number in `history`, or the path of a deleted page [default: the last]
        operation: Option<String>,
    },
    /// List the jobs that wait or are held
    Jobs,
    /// Stop a job, waiting or running, and hold it
    Cancel {
        /// Its id or its raw note, as `jobs` lists them
        job: String,
    },
    /// Queue a held job again
    Retry {
        /// Its id or its raw note [default: all that failed]
        job: Option<String>,
    },
    /// Drop a job for good; its note and its draft stay
    Dismiss {
        /// Its id or its raw note, as `jobs` lists them
        job: String,
    },
    /// Report broken and captured links, orphans and waiting drafts
    Check {
        /// Exit with 1 if a link is broken
        #[arg(long)]
        strict: bool,
    },
    /// Serve the graph and the pages to a browser on this machine, and organize meanwhile
    Web {
        /// The port on 127.0.0.1 [default: any free one]
        #[arg(long, default_value_t = 0, hide_default_value = true)]
        port: u16,
    },
    /// Show the vault, the model and the queue
    Status,
    /// Serve the tools over MCP on stdio, and organize if a model is configured
    Serve,
    #[command(flatten)]
    Dsh(dsh_graphs::dsh::Command),
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Origin {
    Selection,
    Assistant,
    User,
}

impl From<Origin> for Source {
    fn from(origin: Origin) -> Self {
        match origin {
            Origin::Selection => Self::Selection,
            Origin::Assistant => Self::Assistant,
            Origin::User => Self::User,
        }
    }
}

/// Reads a category as a person or a model writes it.
pub fn category(name: &str) -> Result<Category, &'static str> {
    Category::from_name(name).ok_or("the categories are 概念, 人物, 事物, 事件, 笔记 and 资料")
}
