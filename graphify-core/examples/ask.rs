//! Indexes a folder in memory and answers questions about it.
//!
//! `cargo run --release --example ask -- FOLDER "who calls main" ...`

use std::io::Write;

use graphify_core::{Budget, Walk};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().ok_or("usage: ask FOLDER QUESTION...")?;
    let graph = graphify_core::index(folder.as_ref())?;
    for question in arguments {
        writeln!(
            std::io::stdout(),
            "{}\n",
            graph.ask(&question, &Walk::default(), Budget::default())
        )?;
    }
    Ok(())
}
