//! A session for the length of one command.

use std::io::IsTerminal;
use std::sync::Arc;

use dsh_graphs::{cli, signals};
use nebula_client::{Password, SecretString, Session};

use crate::credentials;
use crate::failure::explain_connect;
use crate::settings::Settings;

/// Logs in, runs `work`, and closes the session however that ends.
pub fn with_session(
    settings: &Settings,
    graph: Option<&str>,
    work: impl AsyncFnOnce(&Arc<Session>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    cli::block_on(async {
        let mut options = settings.connect_options();
        options.graph = graph.map(Into::into);
        let for_login = settings.clone();
        // A typed password is not kept, so a new login asks again.
        let password = Password::from_fn(move || std::future::ready(find_or_ask(&for_login)));
        let session = Session::connect(options, password).await;
        let session = Arc::new(session.map_err(|error| explain_connect(error, settings.tls))?);
        warn_of_plaintext(&session);
        let outcome = work(&session).await;
        session.close().await;
        outcome
    })
}

pub fn warn_of_plaintext(session: &Session) {
    if session.tls_fallback() {
        cli::note(
            "warning: the server has no TLS, so the connection is not encrypted (--tls off accepts this)",
        );
    }
}

pub fn find_or_ask(settings: &Settings) -> anyhow::Result<SecretString> {
    if !std::io::stderr().is_terminal() {
        return credentials::require(&settings.password_ref);
    }
    if let Some(password) = credentials::find(&settings.password_ref)? {
        return Ok(password);
    }
    let prompt = format!(
        "Password for {}@{}: ",
        settings.user,
        settings.connect_options().address()
    );
    Ok(rpassword::prompt_password(prompt)?.into())
}

/// Fails when Ctrl-C is pressed, so that the session can still be closed.
pub async fn interruptible<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::select! {
        outcome = work => outcome,
        _ = signals::stop_requested() => anyhow::bail!("interrupted; the server may still finish the statement"),
    }
}
