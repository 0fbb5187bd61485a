//! Rails' views: the helpers, partials and routes that they name, and the actions that render them.

use std::sync::LazyLock;

use regex::Regex;

use super::members::Variables;
use super::{Template, free_names, groups, key, name_from_root, pattern, scoped};
use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::routes::rails::helper;
use crate::index::conventions::scan::Scan;
use crate::index::conventions::scan::syntax::{Call, ancestors, methods, name_of, unquoted};
use crate::index::conventions::wiring::callbacks::actions;
use crate::index::facts::{Facts, Space};
use crate::index::paths::{self, folder_of};
use crate::index::syntax::Node;

pub static RAILS_VIEWS: Convention = Convention {
    families: &["ruby"],
    on_file: Some(helpers),
    on_call: Some(call),
    on_class: Some(controller),
    ..Convention::NONE
};

static ERB_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<%([^#].*?)%>"));
/// Haml and Slim have code after `=` or `-`, in `#{}`, and in the braces after a tag.
static INDENTED_CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)(?:^ *-|= )(.*)$|#\{([^}]*)\}|^ *[%.#][^ {]+\{(.*)\}|=([a-z_@(].*)$")
});
static PARTIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?:render[ (]+|partial: *|:partial *=> *|partial! *)["']([A-Za-z0-9_/]+)["']"#)
});
static LOOP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?<all>[@a-z0-9_.]+)\.(?:each|each_with_index|map) +(?:do|\{) *\|(?<item>[a-z0-9_]+)")
});

pub fn read(path: &str, source: &str) -> Facts {
    let mut template = Template::new(path, source);
    let folder = folder_of(name_from_root(path).unwrap_or_default());
    let code = match path.rsplit('.').next() {
        Some("erb") => template.find(&ERB_CODE),
        Some("jbuilder") => vec![source],
        _ => template.find(&INDENTED_CODE),
    };
    let mut variables = Variables::default();
    variables.define_loops(&LOOP, source);
    for code in code {
        template.uses_members("ruby", &variables, code);
        for name in free_names(code) {
            template.uses_name("ruby", name);
            if let Some(route) = helper(name) {
                template.links_to(name, &format!("GET:{route}"));
            }
        }
        for name in groups(&PARTIAL, code) {
            template.includes(name, &view(folder, name, "_"));
        }
    }
    template.facts
}

/// A view's name from the root. The file of a partial starts with `_`.
fn view(folder: &str, name: &str, start: &str) -> String {
    let folder = if name.contains('/') {
        folder_of(name)
    } else {
        folder
    };
    key(&format!("{folder}/{start}{}", paths::name_of(name)))
}

/// The folder of the views of the controller or mailer at `path`.
fn views_of(path: &str) -> Option<&str> {
    let (_, below) = path
        .split_once("app/controllers/")
        .or(path.split_once("app/mailers/"))?;
    Some(below.strip_suffix(".rb")?.trim_end_matches("_controller"))
}

/// Templates write a predicate with its `?`, which is no part of a name there.
fn helper_key(name: &str) -> String {
    scoped("ruby", name.trim_end_matches(['?', '!']))
}

fn helpers(scan: &mut Scan<'_, '_, '_>) {
    if scan.path.contains("app/helpers/") {
        for method in scan
            .root
            .descendants()
            .filter(|node| node.kind() == "module")
            .flat_map(methods)
        {
            scan.provides(method, Space::TemplateName, helper_key(name_of(method)));
        }
    }
}

fn controller<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>) {
    if let Some(folder) = views_of(scan.path) {
        for action in actions(class) {
            scan.uses(
                action.field("name"),
                EdgeLabel::RENDERS,
                Space::Template,
                view(folder, name_of(action), ""),
            );
        }
    }
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    match call.name {
        "helper_method"
            if let Some(owner) =
                ancestors(call.node).find(|outer| matches!(outer.kind(), "class" | "module")) =>
        {
            let class = scan.class_value(owner);
            for name in call.arguments().map(unquoted) {
                let method = scan.method(class, name);
                scan.claims
                    .provides(call.line(), method, Space::TemplateName, helper_key(name));
            }
        }
        "render" | "render_to_string" => {
            let folder = views_of(scan.path).unwrap_or_default();
            let whole = call
                .argument(0)
                .or(call.option("action"))
                .or(call.option("template"));
            for (given, start) in [(whole, ""), (call.option("partial"), "_")] {
                if let Some(name) = scan.string(given) {
                    scan.uses(
                        call.site,
                        EdgeLabel::RENDERS,
                        Space::Template,
                        view(folder, &name, start),
                    );
                }
            }
        }
        _ => {}
    }
}
