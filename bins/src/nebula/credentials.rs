//! Finds the password that a reference names: through DSH's service under its plugin, else in the
//! environment and then in DSH's credentials file.

use std::path::PathBuf;

use anyhow::Context;
use dsh_graphs::dsh;
use dsh_graphs::mcp::Host;
use nebula_client::{SecretString, credentials};
use serde::Deserialize;

fn file() -> Option<PathBuf> {
    dsh::home().ok().map(|home| home.join(".credentials.yaml"))
}

/// DSH's answer, which is empty if it has no such secret or no such service.
#[derive(Deserialize)]
struct Resolved {
    secret: Option<String>,
}

/// The password, if any of those places has it.
pub fn find(reference: &str) -> anyhow::Result<Option<SecretString>> {
    if let Some(host) = Host::get() {
        let resolved: Resolved = host.ask("dsh/secret", serde_json::json!({"name": reference}))?;
        // DSH reads a password that starts with `!` as empty. Reading the file ourselves names the cause.
        if let Some(password) = resolved.secret.filter(|password| !password.is_empty()) {
            return Ok(Some(password.into()));
        }
    }
    Ok(credentials::find(reference, file().as_deref())?)
}

/// The password, or an error that says where to put it.
pub fn require(reference: &str) -> anyhow::Result<SecretString> {
    find(reference)?.with_context(|| {
        let file = file().unwrap_or("~/.dsh/.credentials.yaml".into());
        let name = credentials::shown(reference).unwrap_or(
            "`passwordRef` takes a variable's name, never the password, and the variable that it names",
        );
        format!("{name} is not set. The user must set it in the environment or in {}", file.display())
    })
}
