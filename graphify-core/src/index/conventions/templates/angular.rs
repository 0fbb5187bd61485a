//! Angular: a template uses the members of its component, and other components and pipes by their names.

use std::sync::LazyLock;

use regex::Regex;

use super::{Template, free_names, groups, key, pattern, scoped};
use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::Scan;
use crate::index::conventions::scan::syntax::{Call, body, methods, name_of};
use crate::index::facts::{Space, Target};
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
    LazyLock::new(|| pattern(r#"[a-z][\])]="|\*ng[A-Z]|<router-outlet|<ng-"#));

pub fn is_template(path: &str, source: &str) -> bool {
    path.ends_with(".component.html") || BINDING.is_match(source)
}

/// What a template names.
enum Named<'s> {
    Member(&'s str),
    Selector(&'s str),
    Pipe(&'s str),
}

fn names(source: &str) -> Vec<Named<'_>> {
    let mut names: Vec<_> = groups(&TAG, source).map(Named::Selector).collect();
    for code in groups(&CODE, source) {
        names.extend(free_names(code).map(Named::Member));
        names.extend(groups(&PIPE, code).map(Named::Pipe));
    }
    names
}

pub(super) fn read(template: &mut Template<'_>) {
    for named in names(template.source) {
        match named {
            Named::Member(name) => template.uses_name(template.path, name),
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
    let value = scan.class_value(class);
    let this = scan.reader.instance(value);
    let url = scan.string(call.option("templateUrl"));
    if let Some(path) = url.and_then(|url| join(folder_of(scan.path), &url)) {
        scan.uses(
            call.option("templateUrl"),
            EdgeLabel::RENDERS,
            Space::Template,
            key(&path),
        );
        for name in body(class)
            .children()
            .map(|member| member.field("name"))
            .filter(|name| name.exists())
        {
            let member = Target::Value(scan.reader.member_named(this, name.text()));
            scan.claims.provides(
                name.line(),
                member,
                Space::TemplateName,
                scoped(&path, name.text()),
            );
        }
    }
    let inline = call.option("template");
    for named in names(inline.text()) {
        match named {
            Named::Member(name) => {
                let member = Target::Value(scan.reader.member_named(this, name));
                scan.links(inline, EdgeLabel::TEMPLATE_NAME, member);
            }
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
