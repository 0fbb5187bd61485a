//! A session for the length of one command.

use std::io::IsTerminal;

use dsh_graphs::{cli, signals};
use nebula_client::{Password, SecretString, Session, gql};

use crate::credentials;
use crate::failure::{explain, explain_connect};
use crate::settings::Settings;

/// Logs in, runs `work`, and closes the session however that ends.
pub fn with_session(
    settings: &Settings,
    graph: Option<&str>,
    work: impl AsyncFnOnce(&Session) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    cli::block_on(async {
        let options = settings.connect_options();
        let (reference, prompt) = (
            settings.password_ref.clone(),
            format!("Password for {}@{}: ", options.user, options.address()),
        );
        let password =
            Password::from_fn(move || std::future::ready(find_or_ask(&reference, &prompt)));
        let session = Session::connect(options, password)
            .await
            .map_err(|error| explain_connect(error, settings.tls))?;
        if session.tls_fallback() {
            cli::note(
                "warning: the server has no TLS, so the connection is not encrypted (--tls off accepts this)",
            );
        }
        let outcome = async {
            if let Some(graph) = graph {
                // The mark of a temporary graph stands outside the quotes.
                let (mark, name) = graph.split_at(usize::from(graph.starts_with('#')));
                session
                    .execute(&format!(
                        "SESSION SET GRAPH {mark}{}",
                        gql::quote_name(name)
                    ))
                    .await
                    .map_err(explain)?;
            }
            work(&session).await
        };
        let outcome = outcome.await;
        session.close().await;
        outcome
    })
}

/// A typed password is not kept, so a new login asks again.
fn find_or_ask(reference: &str, prompt: &str) -> anyhow::Result<SecretString> {
    if !std::io::stderr().is_terminal() {
        return credentials::require(reference);
    }
    credentials::find(reference)?.map_or_else(|| Ok(rpassword::prompt_password(prompt)?.into()), Ok)
}

/// Fails when Ctrl-C is pressed, so that the session can still be closed.
pub async fn interruptible<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::select! {
        outcome = work => outcome,
        _ = signals::stop_requested() => anyhow::bail!("interrupted; the server may still finish the statement"),
    }
}
