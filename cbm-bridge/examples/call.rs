//! Lists the tools of any stdio MCP server, and calls one.
//!
//! ```text
//! cargo run -p dsh-cbm-bridge --example call -- "graphify-mcp graph.json" get_node '{"label": "main"}'
//! ```

use std::io::{Write, stdout};

use cbm_bridge::{Settings, Supervisor, split_arguments};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let command = split_arguments(&arguments.next().unwrap_or_default())?;
    let (program, rest) = command
        .split_first()
        .ok_or("usage: call COMMAND [TOOL [ARGUMENTS]]")?;
    let server = Supervisor::new(Settings::command(program, rest));

    let answer = match arguments.next() {
        Some(tool) => {
            let arguments = serde_json::from_str(arguments.next().as_deref().unwrap_or("{}"))?;
            server
                .call_tool(&tool, arguments)
                .await
                .map(|result| result.text())
        }
        None => server
            .tools()
            .await
            .map(|tools| tools.into_iter().map(|tool| tool.name + "\n").collect()),
    };
    server.stop().await;
    writeln!(
        stdout(),
        "{}",
        answer.map_err(|error| error.to_string())?.trim_end()
    )?;
    Ok(())
}
