//! Razor and XAML.

use std::sync::LazyLock;

use regex::Regex;

use super::members::{self, Variables};
use super::{Template, free_names, key, name_from_root, pattern, scoped};
use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::Scan;
use crate::index::conventions::scan::syntax::{
    Call, ancestors, annotation, body, class_around, is_function, name_of,
};
use crate::index::facts::{DefId, Facts, Key, Space, Target};
use crate::index::paths::{self, folder_of};
use crate::index::syntax::Node;

/// The classes behind views, and the actions that return one.
pub static CODE_BEHIND: Convention = Convention {
    families: &["csharp"],
    on_call: Some(view),
    on_class: Some(class),
    ..Convention::NONE
};

/// Code and markup are mixed freely, so a member is known by its capital.
static MEMBERS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"([A-Za-z_][A-Za-z0-9_]*(?:[?!]?\.[A-Z][A-Za-z0-9_]*(?:\(\))?)+)"));
static LOOP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"foreach *\([A-Za-z0-9_]+ (?<item>[A-Za-z0-9_]+) in (?<all>[A-Za-z0-9_.]+)")
});
/// A tag helper names a member of the model.
static BOUND: LazyLock<Regex> = LazyLock::new(|| pattern(r#"asp-for="([A-Z][A-Za-z0-9_.]*)""#));
static MODEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^@(?:model|inherits) +(?:[A-Za-z0-9_]+\.)*([A-Za-z0-9_]+)"));
static INJECTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^@inject +(?:[A-Za-z0-9_]+\.)*([A-Za-z0-9_]+) +([A-Za-z0-9_]+)")
});
static PARTIAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:<partial +name=|Partial(?:Async)?\( *|Layout *= *)"([^"]+)""#));
static COMPONENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"<([A-Z][A-Za-z0-9]*)[ />\n]"));
static RAZOR_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"@[a-z:-]+="([^"]*)"|@([^<"\n]*)"#));
static ACTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"asp-controller="([^"]+)"[^>]*?asp-action="([^"]+)""#));
static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"[ \t\n]([A-Z][A-Za-z.]*)="([A-Za-z_][A-Za-z0-9_]*)""#));
static BINDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\{(?:Binding|x:Bind|CompiledBinding) +(?:Path=)?(?:ViewModel\.)?([A-Za-z_][A-Za-z0-9_]*)[ ,.}]",
    )
});
static VIEW_MODEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?:DataType="(?:\{x:Type )?|DesignInstance (?:Type=)?)[a-zA-Z]+:([A-Za-z0-9_]+)"#)
});
static CONTROL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<[a-z][A-Za-z]*:([A-Z][A-Za-z0-9_]*)[ />\n]"));

pub fn read_razor(path: &str, source: &str) -> Facts {
    let mut template = Template::new(path, source);
    let model = template.find(&MODEL).first().copied();
    let injected: Vec<_> = INJECTED
        .captures_iter(source)
        .map(|found| found.extract::<2>().1)
        .collect();
    if let Some(model) = model {
        template.calls("csharp", None, model);
    }
    let mut variables = Variables::default();
    variables.define_loops(&LOOP, source);
    // The class behind a component has the component's name.
    let own_class = paths::name_of(path).trim_end_matches(".razor");
    for chain in template.find(&MEMBERS) {
        for way in variables.ways(chain).iter().filter(|way| way.len() > 1) {
            let object = way[0].name;
            let (class, way) = match injected.iter().find(|[_, name]| *name == object) {
                Some([class, _]) => (*class, &way[1..]),
                None if object == "Model" => (model.unwrap_or(object), &way[1..]),
                None if object.starts_with(char::is_uppercase) => (object, &way[1..]),
                None => (own_class, &way[..]),
            };
            template.runs(chain, members::typed("csharp", class, way));
        }
    }
    for chain in template.find(&BOUND) {
        for way in variables.ways(chain) {
            template.runs(
                chain,
                members::typed("csharp", model.unwrap_or_default(), &way),
            );
        }
    }
    for name in template.find(&RAZOR_CODE).into_iter().flat_map(free_names) {
        template.uses_name(path, name);
    }
    let folder = folder_of(name_from_root(path).unwrap_or_default());
    for name in template.find(&PARTIAL) {
        let own = paths::name_of(name);
        let places = [folder, "Shared"].map(|folder| key(&format!("{folder}/{own}")).into());
        let line = template.line(name);
        let claims = &mut template.facts.claims;
        let places = Key::Several(places.into());
        claims.uses(
            line,
            DefId::FILE,
            EdgeLabel::RENDERS,
            Space::Template,
            places,
        );
    }
    for (_, [controller, action]) in ACTION.captures_iter(source).map(|found| found.extract()) {
        template.links_to(action, &format!("{controller}.{action}"));
    }
    if let Some(stem) = paths::name_of(path).strip_suffix(".razor") {
        let file = Target::Def(DefId::FILE);
        template
            .facts
            .claims
            .provides(1, file, Space::Template, format!("<{stem}"));
        for name in template.find(&COMPONENT) {
            template.includes(name, &format!("<{name}"));
        }
    }
    template.facts
}

pub fn read_xaml(path: &str, source: &str) -> Facts {
    let mut template = Template::new(path, source);
    for (_, [attribute, value]) in ATTRIBUTE.captures_iter(source).map(|found| found.extract()) {
        if !matches!(attribute, "Name" | "Text" | "Content" | "Header" | "Title") {
            template.uses_name(path, value);
        }
    }
    let stem = paths::name_of(path).split('.').next().unwrap_or_default();
    let usual = stem.trim_end_matches("View").trim_end_matches("Page");
    let mut view_models: Vec<_> = template
        .find(&VIEW_MODEL)
        .into_iter()
        .take(4)
        .map(str::to_owned)
        .collect();
    view_models.extend([format!("{stem}ViewModel"), format!("{usual}ViewModel")]);
    view_models.dedup();
    for name in template.find(&BINDING) {
        template.uses_name(path, name);
        for view_model in &view_models {
            template.uses_name(view_model, name);
        }
    }
    for name in template.find(&CONTROL) {
        template.calls("csharp", None, name);
    }
    template.facts
}

fn class<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>) {
    let stem = scan.path.trim_end_matches(".cs");
    let is_behind = [".xaml", ".axaml", ".razor", ".cshtml"]
        .iter()
        .any(|extension| stem.ends_with(extension));
    let scope = match name_of(class) {
        _ if is_behind => stem,
        name if name.ends_with("ViewModel") => name,
        _ => return,
    };
    if is_behind {
        scan.uses(
            class.field("name"),
            EdgeLabel::RENDERS,
            Space::Template,
            key(stem),
        );
    }
    for member in body(class)
        .children()
        .filter(|member| matches!(member.kind(), "method_declaration" | "property_declaration"))
    {
        let name = match annotation(member, &["RelayCommand"]) {
            Some(_) => format!("{}Command", name_of(member).trim_end_matches("Async")),
            None => name_of(member).into(),
        };
        if scan.reader.definition_at(member).is_some() {
            scan.provides(member, Space::TemplateName, scoped(scope, &name));
        }
    }
}

/// `return View()` renders the view that is named after the controller and the action.
fn view<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    if !matches!(call.name, "View" | "PartialView") || call.receiver.exists() {
        return;
    }
    let action = ancestors(call.node)
        .find(|outer| is_function(*outer))
        .map_or("", name_of);
    let name = scan
        .string(call.argument(0))
        .unwrap_or_else(|| action.trim_end_matches("Async").into());
    let controller = name_of(class_around(call.node)).trim_end_matches("Controller");
    let places = [controller, "Shared"].map(|folder| key(&format!("{folder}/{name}")).into());
    let places = Key::Several(places.into());
    scan.uses(call.site, EdgeLabel::RENDERS, Space::Template, places);
}
