//! `status`.

use dsh_graphs::dsh::Registration;
use knowledge_core::{ModelName, Queue, Stats, Status, Vault};
use serde::Serialize;

use super::editing::describe;
use super::{Output, organize};
use crate::plugin::PLUGIN;
use crate::settings::Settings;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Facts<'a> {
    #[serde(flatten)]
    status: &'a Status,
    model: Option<ModelName>,
    model_error: Option<String>,
    embeddings: Option<&'a str>,
}

pub fn run(vault: &Vault, settings: &Settings, output: Output) -> anyhow::Result<()> {
    let status = vault.status()?;
    let (model, model_error) = match settings.model(None) {
        Ok(model) => (model.map(|model| model.name()), None),
        Err(error) => (None, Some(format!("{error:#}"))),
    };
    let Stats {
        pages,
        links,
        raw,
        counts,
        ..
    } = &status.stats;
    let Queue {
        pending,
        held,
        running,
        recent,
        waiting,
        ..
    } = &status.queue;
    let absent = if status.root.exists() {
        ""
    } else {
        " (the first save creates it)"
    };
    let dsh = Registration::of(&PLUGIN);
    let mut lines = vec![
        format!("Vault:   {}{absent}", status.root.display()),
        format!("Pages:   {pages} ({})", counts.display(vault.language()?)),
        format!("Links:   {links}"),
        format!("Raw:     {raw}"),
        match (&model, &model_error) {
            (Some(ModelName { provider, model }), _) => format!("Model:   {model} at {provider}"),
            (None, Some(error)) => format!("Model:   unusable: {error}"),
            (None, None) => "Model:   none; jobs wait for DSH's model or a `baseUrl`".to_owned(),
        },
        format!("Queue:   {pending} waiting, {held} held"),
    ];
    if let Some(waiting) = waiting {
        let pause = waiting
            .time_left()
            .map(|left| format!(" (the server asks for {} s more)", left.as_secs() + 1));
        lines.push(format!(
            "Waiting: {}{}",
            waiting.reason,
            pause.unwrap_or_default()
        ));
    }
    let embeddings = settings.embeddings();
    match settings.embedding_model() {
        Ok(None) => {}
        Ok(Some(model)) if model.is_here() => {
            lines.push(format!("Meaning: {}", embeddings.unwrap_or_default()))
        }
        Ok(Some(_)) => {
            lines.push("Meaning: the model is not downloaded yet; run `dsh-knowledge embed`".into())
        }
        Err(error) => lines.push(format!("Meaning: unusable: {error:#}")),
    }
    lines.extend(running.iter().map(|job| format!("Running: {}", job.title)));
    lines.extend(
        status
            .undo
            .iter()
            .map(|operation| format!("Undo:    {}", describe(operation))),
    );
    lines.push(format!("{dsh:9}"));
    lines.extend((!recent.is_empty()).then(|| "\nRecent results:".to_owned()));
    lines.extend(recent.iter().take(5).map(organize::describe));
    output.print(
        &lines.join("\n"),
        &dsh.beside(&Facts {
            status: &status,
            model,
            model_error,
            embeddings,
        }),
    )
}
