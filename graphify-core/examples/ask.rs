//! Indexes a folder in memory and answers questions about it.
//!
//! `cargo run --release --example ask -- FOLDER "who calls main" ...`

use std::io::Write;

use graphify_core::{Budget, Codebase, TextIndex, Walk, render};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().ok_or("usage: ask FOLDER QUESTION...")?;
    let graph = graphify_core::index(folder.as_ref())?;
    let text = TextIndex::in_memory(&folder)?;
    let codebase = Codebase::new(&graph, &text);
    for question in arguments {
        let answer = render::ask(codebase, &question, &Walk::default(), Budget::default());
        writeln!(std::io::stdout(), "{answer}\n")?;
    }
    Ok(())
}
