//! `status`: the settings in force, and whether they lead to a login.

use dsh_graphs::cli;
use dsh_graphs::config::Loaded;
use dsh_graphs::dsh::Registration;
use nebula_client::{Session, TlsMode};
use serde::Serialize;

use crate::arguments::Format;
use crate::credentials;
use crate::failure::explain_connect;
use crate::plugin::PLUGIN;
use crate::server::Connected;
use crate::settings::Settings;

#[derive(Serialize)]
struct Status<'a> {
    settings: &'a Settings,
    warnings: &'a [String],
    login: Option<Connected>,
    problem: Option<String>,
    dsh: Registration,
}

pub fn run(Loaded { settings, warnings }: &Loaded<Settings>, format: Format) -> anyhow::Result<()> {
    let login = cli::block_on(async {
        let connecting = Session::connect(
            settings.connect_options(),
            credentials::require(&settings.password_ref)?,
        );
        let session = connecting
            .await
            .map_err(|error| explain_connect(error, settings.tls))?;
        session.close().await;
        Ok(Connected::new(&session))
    });
    let problem = login.as_ref().err().map(|error| format!("{error:#}"));
    let status = Status {
        settings,
        warnings,
        login: login.ok(),
        problem,
        dsh: Registration::of(&PLUGIN),
    };
    super::output::facts(&status, &describe(&status), format)?;
    anyhow::ensure!(status.problem.is_none(), "cannot log in");
    Ok(())
}

fn describe(
    Status {
        settings,
        login,
        problem,
        dsh,
        ..
    }: &Status<'_>,
) -> String {
    let tls = match settings.tls {
        None => "required, except that a server on loopback may lack it",
        Some(TlsMode::On) => "required",
        Some(TlsMode::Auto) => "used if the server has it",
        Some(TlsMode::Off) => "off",
    };
    let address = settings.connect_options().address();
    let targets: Vec<_> = [&address]
        .into_iter()
        .chain(&settings.allowed_hosts)
        .map(String::as_str)
        .collect();
    let statements = if settings.allow_writes {
        "any statement"
    } else {
        "reads only"
    };
    let failed = || format!("failed: {}", problem.as_deref().unwrap_or_default());
    let login = login.as_ref().map_or_else(failed, Connected::to_string);
    format!(
        "Server:   {address}\nUser:     {}, with the password in {}\nTLS:      {tls}\nTools:    {statements}, on {}\nLogin:    {login}\n{dsh:10}",
        settings.user,
        nebula_client::credentials::shown(&settings.password_ref)
            .unwrap_or("the variable that passwordRef names"),
        targets.join(", "),
    )
}
