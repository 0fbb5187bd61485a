//! Angular: a template uses the members of its component, and other components and pipes by their names.

use std::sync::LazyLock;

use regex::Regex;

use super::members::{self, Variables};
use super::{Template, groups, key, pattern, scoped};
use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::Scan;
use crate::index::conventions::scan::syntax::{Call, methods, name_of};
use crate::index::facts::{DefKind, Space, Target};
use crate::index::paths::{folder_of, join};
use crate::index::syntax::Node;

pub static COMPONENTS: Convention = Convention {
    families: &["javascript"],
    packages: &["@angular"],
    on_annotation: Some(decorator),
    ..Convention::NONE
};

/// Interpolations, bindings, structural directives and control flow.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?s)\{\{(.*?)\}\}|(?:[\])]|\*[A-Za-z]+)="([^"]*)"|@(?:if|else if|for|switch|case|let)([^{\n]*)"#,
    )
});
static TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<([a-z][a-z0-9]*-[a-z0-9-]+)|[ \[]([a-z]+[A-Z][A-Za-z0-9]*)"));
static PIPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^|]\| *([A-Za-z_][A-Za-z0-9_]*)"));
static BINDING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"[a-z][\])]="|\*ng[A-Z]|<router-outlet|<ng-|@(?:if|for) \("#));
static LOOP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:@for *\(|"let +)([A-Za-z0-9_]+) +of +([^;"]+)"#));
static ALIAS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:if *\(|\*ngIf=")([^;"{]+?);? +as +([A-Za-z0-9_]+)"#));
static LET: LazyLock<Regex> = LazyLock::new(|| pattern(r"@let +([A-Za-z0-9_]+) *=([^;]+)"));

pub fn is_template(path: &str, source: &str) -> bool {
    path.ends_with(".component.html") || BINDING.is_match(source)
}

/// What a template names.
enum Named<'s> {
    /// A member that it reaches from its component, and where.
    Member(&'s str, Target),
    Selector(&'s str),
    Pipe(&'s str),
}

/// The name under which a template finds its component.
fn component_of(path: &str) -> String {
    format!("<component of {path}>")
}

fn variables(source: &str) -> Variables<'_> {
    let pairs =
        |pattern: &'static Regex| pattern.captures_iter(source).map(|found| found.extract().1);
    // `async` takes a value out of a stream.
    let streams = |code: &str| usize::from(code.contains("| async"));
    let mut variables = Variables::default();
    for [name, code] in pairs(&LOOP) {
        variables.define(name, code, 1 + streams(code));
    }
    for [name, code] in pairs(&LET).chain(pairs(&ALIAS).map(|[code, name]| [name, code])) {
        variables.define(name, code, streams(code));
    }
    variables
}

/// Whether a part of `code` is a pipe's name or a key in an object.
fn is_label(code: &str, part: &str) -> bool {
    let start = part.as_ptr() as usize - code.as_ptr() as usize;
    let before = code[..start].trim_end();
    before.ends_with('|') && !before.ends_with("||")
        || before.ends_with(['{', ',']) && code[start + part.len()..].starts_with(':')
}

/// `component` is the name by which the template's class is found.
fn names<'s>(source: &'s str, component: &str) -> Vec<Named<'s>> {
    let variables = variables(source);
    let mut names: Vec<_> = groups(&TAG, source).map(Named::Selector).collect();
    for code in groups(&CODE, source) {
        for chain in members::chains(code).filter(|chain| !is_label(code, chain)) {
            for way in variables.ways(chain.trim_start_matches("this.")) {
                let member = members::typed("javascript", component, &way);
                names.push(Named::Member(chain, member));
            }
        }
        names.extend(groups(&PIPE, code).map(Named::Pipe));
    }
    names
}

pub(super) fn read(template: &mut Template<'_>) {
    for named in names(template.source, &component_of(template.path)) {
        match named {
            Named::Member(site, member) => template.runs(site, member),
            Named::Selector(name) => template.uses_name("selector", name),
            Named::Pipe(name) => template.uses_name("pipe", name),
        }
    }
}

fn decorator<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, class: Node<'t>) {
    match call.name {
        "Component" | "Directive" => component(scan, call, class),
        "Pipe" => {
            let name = scan.string(call.option("name")).unwrap_or_default();
            for transform in methods(class).filter(|method| name_of(*method) == "transform") {
                scan.provides(transform, Space::TemplateName, scoped("pipe", &name));
            }
        }
        _ => {}
    }
}

fn component<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, class: Node<'t>) {
    for selector in scan
        .string(call.option("selector"))
        .unwrap_or_default()
        .split(',')
    {
        let selector = selector.trim().trim_matches(['[', ']']);
        scan.provides(class, Space::TemplateName, scoped("selector", selector));
    }
    let url = scan.string(call.option("templateUrl"));
    if let Some(path) = url.and_then(|url| join(folder_of(scan.path), &url)) {
        scan.uses(
            call.option("templateUrl"),
            EdgeLabel::RENDERS,
            Space::Template,
            key(&path),
        );
        let value = scan.class_value(class);
        let this = scan.reader.instance(value);
        let holder = scan.reader.hidden(DefKind::Variable, &component_of(&path));
        scan.reader.def(holder).value = this;
        scan.reader.def(holder).is_global = true;
    }
    let inline = call.option("template");
    for named in names(inline.text(), name_of(class)) {
        match named {
            Named::Member(_, member) => scan.links(inline, EdgeLabel::TEMPLATE_NAME, member),
            Named::Selector(name) => scan.uses(
                inline,
                EdgeLabel::TEMPLATE_NAME,
                Space::TemplateName,
                scoped("selector", name),
            ),
            Named::Pipe(name) => scan.uses(
                inline,
                EdgeLabel::TEMPLATE_NAME,
                Space::TemplateName,
                scoped("pipe", name),
            ),
        }
    }
}
