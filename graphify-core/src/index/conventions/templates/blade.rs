//! Laravel's Blade.

use std::sync::LazyLock;

use regex::Regex;

use super::members::Variables;
use super::{Template, pattern};
use crate::index::facts::Facts;

static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"@(?:extends|include|includeIf|each|component)\( *["']([^"']+)|@include(?:When|Unless)\([^\n]*?, *["']([^"']+)"#,
    )
});
static COMPONENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"<x-([a-z0-9._-]+)"));
static ROUTE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"route\( *["']([^"']+)"#));
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?s)\{\{([^-].*?)\}\}|\{!!(.*?)!!\}|@php(.*?)@endphp|@[a-zA-Z]+ ?(\([^\n]*)")
});
/// A function, a static method, or a method of something whose class is not known.
static CALL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(->|\$|[A-Za-z0-9_]+::|)([A-Za-z_][A-Za-z0-9_]*)\("));
static LOOP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"@for(?:each|else) ?\((?<all>[^ ]+) as (?:\$[A-Za-z_]+ *=> *)?\$(?<item>[A-Za-z0-9_]+)",
    )
});

pub fn read(path: &str, source: &str) -> Facts {
    let mut template = Template::new(path, source);
    for name in template.find(&INCLUDE) {
        template.includes(name, &view(name));
    }
    for name in template.find(&COMPONENT) {
        template.includes(name, &view(&format!("components.{name}")));
    }
    for name in template.find(&ROUTE) {
        template.links_to(name, name);
    }
    let mut variables = Variables::default();
    variables.define_loops(&LOOP, source);
    for code in template.find(&CODE) {
        template.uses_members("php", &variables, code);
        for (_, [before, name]) in CALL.captures_iter(code).map(|found| found.extract()) {
            if !matches!(before, "->" | "$") {
                template.calls("php", before.strip_suffix("::"), name);
            }
        }
    }
    template.facts
}

/// The path of `package::folder.view`.
pub fn view(name: &str) -> String {
    name.rsplit("::").next().unwrap_or(name).replace('.', "/")
}
