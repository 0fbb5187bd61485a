//! Jupyter notebooks, whose code cells are read as one Python script.
//!
//! A line number is that of the `.ipynb` file, so that it agrees with a diff and with any tool that
//! shows the file as text. Outputs and Markdown cells are not read.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::python::PYTHON;
use crate::graph::Problem;
use crate::index::conventions;
use crate::index::facts::Facts;
use crate::index::language::{FileScope, Rules};
use crate::index::reader::Reader;

/// Python's, except that no import can mean a notebook.
pub static RULES: Rules = Rules {
    file_scope: FileScope::Module,
    global_modules: |_| Vec::new(),
    ..*PYTHON.rules
};

/// The magics whose argument or cell is Python.
const PYTHON_MAGICS: [&str; 4] = ["capture", "prun", "time", "timeit"];

#[derive(Deserialize)]
struct Notebook<'s> {
    #[serde(borrow)]
    cells: Vec<Cell<'s>>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Cell<'s> {
    cell_type: String,
    /// A list of lines, or one string.
    #[serde(borrow)]
    source: &'s RawValue,
}

pub fn read(path: &str, json: &str) -> Facts {
    let last_line = json.lines().count() as u32;
    let mut facts = Facts::of_file(path, last_line);
    let notebook: Notebook<'_> = match serde_json::from_str(json) {
        Ok(notebook) => notebook,
        Err(error) => {
            facts.problem = Some(Problem::SyntaxError(error.line() as u32));
            return facts;
        }
    };
    let language = notebook.metadata["kernelspec"]["language"].as_str();
    if language.is_some_and(|language| !language.to_lowercase().starts_with("python")) {
        return facts;
    }
    let script = Script::new(json, &notebook.cells);
    facts = Reader::read_file(&PYTHON, path, &script.code, |reader, root| {
        reader.follow_redefinitions();
        reader.read(root);
        conventions::read_tree(reader, root);
    });
    script.renumber(&mut facts, last_line);
    facts
}

#[derive(Default)]
struct Script {
    code: String,
    /// The line of the file that each line of the code is on. They differ only where the file has several
    /// lines of code on one of its own.
    file_lines: Vec<u32>,
    /// Whether the last line was a command that goes on in the next.
    is_in_command: bool,
}

impl Script {
    fn new(json: &str, cells: &[Cell<'_>]) -> Self {
        let line_ends: Vec<_> = memchr::memchr_iter(b'\n', json.as_bytes()).collect();
        let mut script = Self::default();
        for cell in cells.iter().filter(|cell| cell.cell_type == "code") {
            let pieces: Vec<&RawValue> =
                serde_json::from_str(cell.source.get()).unwrap_or_else(|_| vec![cell.source]);
            'cell: for piece in pieces {
                let offset = piece.get().as_ptr().addr() - json.as_ptr().addr();
                let file_line = line_ends.partition_point(|&end| end < offset) as u32 + 1;
                let text: String = serde_json::from_str(piece.get()).unwrap_or_default();
                for line in text.lines() {
                    let magic = line.strip_prefix("%%").map(first_word);
                    if magic.is_some_and(|magic| !PYTHON_MAGICS.contains(&magic)) {
                        break 'cell;
                    }
                    script.push(line, file_line);
                }
            }
        }
        script
    }

    fn push(&mut self, line: &str, file_line: u32) {
        while self.file_lines.len() + 1 < file_line as usize {
            self.code.push('\n');
            self.file_lines.push(self.file_lines.len() as u32 + 1);
        }
        let code = line.trim_start();
        let indent = &line[..line.len() - code.len()];
        let python = if self.is_in_command {
            ""
        } else {
            without_magic(code)
        };
        self.is_in_command = matches!(python, "" | "pass") && code.ends_with('\\');
        self.code
            .extend([indent, &without_assigned_command(python), "\n"]);
        self.file_lines.push(file_line);
    }

    fn renumber(&self, facts: &mut Facts, last_line: u32) {
        let renumber = |line: &mut u32| {
            let index = line.saturating_sub(1) as usize;
            *line = self.file_lines.get(index).copied().unwrap_or(last_line);
        };
        let mut nodes = facts.defs.iter_mut().filter_map(|def| def.info.as_mut());
        if let Some(file) = nodes.next() {
            file.lines.last = last_line;
        }
        for node in nodes {
            renumber(&mut node.lines.first);
            renumber(&mut node.lines.name);
            renumber(&mut node.lines.last);
        }
        for reference in &mut facts.references {
            renumber(&mut reference.line);
        }
        for call in &mut facts.dropped_calls {
            renumber(&mut call.line);
        }
        for stated in &mut facts.claims.stated {
            renumber(&mut stated.line);
        }
        if let Some(Problem::SyntaxError(line)) = &mut facts.problem {
            renumber(line);
        }
    }
}

fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap_or(text)
}

/// The Python in a line that may be a command to IPython or to the shell.
fn without_magic(code: &str) -> &str {
    let Some(command) = code.strip_prefix(['%', '!', '?']) else {
        return code;
    };
    // The operators `%` and `!=` may start a line too.
    if command.starts_with([' ', '(', '=']) && !code.starts_with("! ") {
        return code;
    }
    match command.split_once(' ') {
        Some((magic, rest)) if PYTHON_MAGICS.contains(&magic) && !rest.starts_with('-') => {
            rest.trim_start()
        }
        _ => "pass",
    }
}

/// `files = !ls` and `took = %timeit -o f()` assign what is no Python.
fn without_assigned_command(code: &str) -> Cow<'_, str> {
    let is_name = |letter: char| letter.is_alphanumeric() || "_, ".contains(letter);
    match code.split_once('=') {
        Some((names, value))
            if names.chars().all(is_name) && value.trim_start().starts_with(['!', '%']) =>
        {
            format!("{names}= None").into()
        }
        _ => code.into(),
    }
}
