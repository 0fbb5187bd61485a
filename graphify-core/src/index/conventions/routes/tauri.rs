//! Tauri's commands, which the front end invokes by name.

use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::Scan;
use crate::index::conventions::scan::syntax::{Call, name_of};
use crate::index::facts::Space;
use crate::index::syntax::Node;

pub static TAURI: Convention = Convention {
    families: &["rust", "javascript"],
    packages: &["tauri", "@tauri-apps"],
    on_call: Some(invoke),
    on_annotation: Some(command),
    ..Convention::NONE
};

fn command<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, function: Node<'t>) {
    if call.name == "command" && function.kind() == "function_item" {
        scan.provides(function, Space::Command, name_of(function));
    }
}

fn invoke<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let is_invoke = ["invoke", "Invoke", "INVOKE"]
        .iter()
        .any(|name| call.name.contains(name));
    if is_invoke && let Some(name) = scan.string(call.argument(0)) {
        // A plugin's command is `plugin:name|command`.
        let command = name.rsplit('|').next().unwrap_or_default();
        scan.uses(call.site, EdgeLabel::COMMAND, Space::Command, command);
    }
}
