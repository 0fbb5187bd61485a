//! Django's settings, and Python definitions that are named by a dotted path in a string.

use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{Call, ancestors, is_function, member};
use crate::index::conventions::scan::{Scan, assignment};
use crate::index::facts::{Space, Target};
use crate::index::syntax::Node;

pub static DJANGO_SETTINGS: Convention = Convention {
    families: &["python"],
    packages: &["django", "Django"],
    on_file: Some(file),
    on_call: Some(call),
    ..Convention::NONE
};

pub static DOTTED_PATHS: Convention = Convention {
    families: &["python"],
    on_string: Some(dotted_path),
    ..Convention::NONE
};

fn is_settings(path: &str) -> bool {
    path.rsplit('/')
        .take(2)
        .any(|name| name.contains("settings"))
}

fn is_setting(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
        && !name.contains(char::is_lowercase)
        && !name.contains('.')
}

fn file(scan: &mut Scan<'_, '_, '_>) {
    let defines = is_settings(scan.path)
        && !scan
            .path
            .rsplit('/')
            .next()
            .is_some_and(|name| name.starts_with("test_"));
    if !defines && !scan.root.text().contains("settings.") {
        return;
    }
    for node in scan.root.descendants() {
        if let Some((object, name)) = member(node) {
            if object.text() == "settings" && is_setting(name.text()) {
                scan.uses(name, EdgeLabel::SETTING, Space::Setting, name.text());
            }
        } else if defines
            && let Some((name, _)) = assignment(node)
            && is_setting(name.text())
            && scan.reader.definition_at(node).is_some()
        {
            scan.provides(node, Space::Setting, name.text());
        }
    }
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    match call.name {
        "getattr" | "hasattr" if call.argument(0).text() == "settings" => {
            scan.uses(
                call.site,
                EdgeLabel::SETTING,
                Space::Setting,
                scan.text(call.argument(1)),
            );
        }
        "override_settings" | "modify_settings" | "settings" => {
            for (name, _) in call.keywords() {
                scan.uses(name, EdgeLabel::SETTING, Space::Setting, name.text());
            }
        }
        _ => {}
    }
}

fn dotted_path<'t>(scan: &mut Scan<'_, '_, 't>, string: Node<'t>) {
    let text = string.nth(1).text();
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | ':');
    if text.len() > 200
        || !text.starts_with(|c: char| c.is_ascii_lowercase())
        || !text.chars().all(is_part)
    {
        return;
    }
    let Some((module, name)) = text.rsplit_once([':', '.']) else {
        return;
    };
    let is_imported = Call::given(string).is_some_and(|call| {
        matches!(
            call.name,
            "patch" | "import_string" | "setattr" | "send_task" | "enqueue"
        )
    });
    // In a function, a string with one dot is as likely a file's name or a key.
    let is_configuration =
        || module.contains('.') && (is_settings(scan.path) || !ancestors(string).any(is_function));
    if is_imported || is_configuration() {
        let module = scan.reader.module(module);
        let target = Target::Value(scan.reader.member_named(module, name));
        scan.links(string, EdgeLabel::DOTTED_PATH, target);
    }
}
