//! Code that renders a template by its name.

use super::{blade, key};
use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, ancestors, annotation, bases, is_function, last_name,
};
use crate::index::conventions::scan::{Scan, attribute};
use crate::index::facts::Space;
use crate::index::syntax::Node;

pub static RENDERING: Convention = Convention {
    families: &["python", "php", "javascript", "go", "jvm", "rust"],
    on_call: Some(call),
    on_class: Some(class),
    on_string: Some(string),
    ..Convention::NONE
};

const EXTENSIONS: [&str; 8] = [
    "html", "htm", "jinja", "jinja2", "j2", "twig", "tmpl", "gohtml",
];

/// Where the name has no extension, the call shows that it is a template's.
fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    // Go gives a status or a writer first.
    let is_go = scan.reader.family() == "go";
    let is_blade = match call.name {
        "HTML" | "ExecuteTemplate" if is_go => false,
        "process" if call.receiver_name().to_lowercase().contains("engine") => false,
        "view" | "markdown" | "assertViewIs" => true,
        "make" if call.receiver.text() == "View" || call.receiver_name() == "view" => true,
        "render" if matches!(call.receiver.text(), "res" | "response" | "ctx" | "reply") => false,
        "ModelAndView" | "setViewName" | "Render" => false,
        _ => return,
    };
    let first = scan.string(call.argument(0));
    if let Some(name) = first.or_else(|| scan.string(call.argument(1)).filter(|_| is_go)) {
        let path = if is_blade { blade::view(&name) } else { name };
        scan.uses(call.site, EdgeLabel::RENDERS, Space::Template, key(&path));
    }
}

fn string<'t>(scan: &mut Scan<'_, '_, 't>, string: Node<'t>) {
    let extension = string
        .text()
        .trim_end_matches(['"', '\'', '`'])
        .rsplit_once('.')
        .map(|(_, extension)| extension);
    let has_extension = extension.is_some_and(|extension| EXTENSIONS.contains(&extension));
    // On the JVM, a name such as `mail/welcome` is passed around without its extension.
    let is_bare_path = scan.reader.family() == "jvm"
        && string.text().len() < 100
        && string.text().find('/').is_some_and(|slash| slash > 1)
        && !string.text().contains([' ', ':', '.'])
        && string.parent().kind() == "argument_list"
        && Call::given(string).is_some();
    if (has_extension || is_bare_path)
        && scan.reader.family() != "javascript"
        && let Some(name) = scan.string(string)
    {
        scan.uses(string, EdgeLabel::RENDERS, Space::Template, key(&name));
    }
}

fn class<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>) {
    match scan.reader.family() {
        "jvm" => controller(scan, class),
        "python" => generic_view(scan, class),
        _ => {}
    }
}

/// A generic view of Django's that names no template renders one that is named after its model.
fn generic_view<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>) {
    const SUFFIXES: [(&str, &str); 5] = [
        ("DetailView", "detail"),
        ("ListView", "list"),
        ("CreateView", "form"),
        ("UpdateView", "form"),
        ("DeleteView", "confirm_delete"),
    ];
    let suffix = bases(class).find_map(|base| {
        let mut known = SUFFIXES.iter();
        known.find_map(|(view, suffix)| base.text().ends_with(view).then_some(suffix))
    });
    let model = attribute(class, "model");
    let application = scan.path.split("/views").next().unwrap_or_default();
    if let Some(suffix) = suffix
        && model.exists()
        && !attribute(class, "template_name").exists()
    {
        let label = application.rsplit('/').next().unwrap_or_default();
        let name = format!("{label}/{}_{suffix}", last_name(model).to_lowercase());
        scan.uses(model, EdgeLabel::RENDERS, Space::Template, name);
    }
}

/// A method of a Spring `@Controller` returns the name of its view: a string, a constant, or a prefix and the rest.
fn controller<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>) {
    if annotation(class, &["Controller"]).is_none() {
        return;
    }
    for statement in class
        .descendants()
        .filter(|node| node.kind() == "return_statement")
    {
        let method = ancestors(statement).find(|outer| is_function(*outer));
        let returns_view =
            method.is_some_and(|method| annotation(method, &["ResponseBody"]).is_none());
        if let Some(name) = scan.string(statement.first()).filter(|_| returns_view) {
            scan.uses(statement, EdgeLabel::RENDERS, Space::Template, key(&name));
        }
    }
}
