//! Terraform.
//!
//! A folder is a module, and so a namespace. Each block is defined under its whole address, such as
//! `var.region` or `aws_s3_bucket.logs`, and an expression looks up the address that it starts with.

use std::sync::LazyLock;

use crate::graph::{FileId, Kind};
use crate::index::facts::{DefId, DefKind, ExprId};
use crate::index::language::{FileScope, Language, Rules};
use crate::index::layout::{Layout, Target};
use crate::index::paths::{folder_of, join};
use crate::index::reader::{Doc, Reader};
use crate::index::syntax::{Grammar, Node};

const FAMILY: &str = "terraform";

pub static TERRAFORM: Language = Language {
    extensions: &["tf", "tfvars", "tofu"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_hcl::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: FAMILY,
        find_module,
        file_scope: FileScope::Global,
        ..Rules::PLAIN
    },
};

/// A module goes by its folder, in a form that no identifier has.
fn namespace(folder: &str) -> String {
    format!("/{folder}")
}

fn is_local_source(source: &str) -> bool {
    source.starts_with('.')
}

fn find_module(layout: &Layout, importer: FileId, source: &str) -> Option<Target> {
    if !is_local_source(source) {
        return None;
    }
    let path = join(folder_of(layout.path(importer)), source)?;
    if layout.has_folder(&path) {
        Some(Target::namespace(FAMILY, [&*namespace(&path)]))
    } else {
        layout.first_file(&path, &[""])
    }
}

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "config_file" => {
            let folder = namespace(folder_of(reader.path));
            reader.enter_namespace([&*folder], DefKind::Namespace);
            for item in node.child("body").children() {
                top_level(reader, item);
            }
        }
        "variable_expr" => address(reader, node),
        _ => {
            reader.children(node);
        }
    }
    ExprId::UNKNOWN
}

fn unquoted(node: Node<'_>) -> &str {
    node.text().trim_matches('"')
}

/// The value of the attribute `name` of a block.
fn attribute<'t>(block: Node<'t>, name: &str) -> Node<'t> {
    let mut attributes = block.child("body").children();
    let found = attributes.find(|own| own.kind() == "attribute" && own.first().text() == name);
    found.map_or(block.absent(), Node::last)
}

fn top_level(reader: &mut Reader<'_>, item: Node<'_>) {
    if item.kind() == "attribute" {
        // A `.tfvars` file gives values to the variables of its folder.
        let variable = reader.lookup(&format!("var.{}", item.first().text()));
        reader.write_value(variable, item);
        return;
    }
    let label = unquoted(item.nth(1));
    let (kind, qualifier, name) = match item.first().text() {
        "resource" => (Kind::Resource, label.to_owned(), item.nth(2)),
        source @ ("data" | "ephemeral") => {
            (Kind::Resource, format!("{source}.{label}"), item.nth(2))
        }
        "module" => (Kind::Module, "module".to_owned(), item.nth(1)),
        "variable" => (Kind::Variable, "var".to_owned(), item.nth(1)),
        "output" => (Kind::Constant, "output".to_owned(), item.nth(1)),
        "locals" => {
            for local in item.child("body").children() {
                let def = define(reader, Kind::Constant, "local", local.first(), local);
                reader.on_behalf_of(def, local, |reader| reader.children(local));
            }
            return;
        }
        _ => {
            reader.children(item);
            return;
        }
    };
    let def = define(reader, kind, &qualifier, name, item);
    let description = attribute(item, "description");
    let text = description.descendants();
    let text = text.filter(|part| part.kind() == "template_literal");
    reader.document(def, &Doc::new(text.map(Node::text)));
    reader.on_behalf_of(def, item, |reader| {
        reader.children(item.child("body"));
        if kind == Kind::Module {
            module_call(reader, def, item);
        }
    });
}

fn define(
    reader: &mut Reader<'_>,
    kind: Kind,
    qualifier: &str,
    name: Node<'_>,
    whole: Node<'_>,
) -> DefId {
    let address = format!("{qualifier}.{}", unquoted(name));
    let body = whole.child("block_start").or(whole.child("="));
    let def = reader.define_as(kind, &address, name.line(), whole, body);
    reader.def(def).kind = DefKind::Variable;
    if let Some(info) = &mut reader.def(def).info
        && *info.qualified_name == address
    {
        info.name_start = qualifier.len() as u32 + 1;
    }
    def
}

/// Links a `module` block to the module that it calls, and its arguments to that one's variables.
fn module_call(reader: &mut Reader<'_>, def: DefId, block: Node<'_>) {
    let site = attribute(block, "source");
    let source = unquoted(site);
    let module = reader.module(source);
    if !is_local_source(source) {
        // A URL may have a password in it.
        let package = if source.contains(':') { "" } else { source };
        reader.import(module, package, site);
        return;
    }
    reader.def(def).value = module;
    let main = reader.module(&format!("{source}/main.tf"));
    reader.import(main, "", site);
    for argument in block.child("body").children() {
        let variable = reader.member_named(module, &format!("var.{}", argument.first().text()));
        reader.write_value(variable, argument);
    }
}

/// The syntax after `node`. The grammar reads `1 + var.x` as `(1 + var).x`, so it may be further out.
fn following(mut node: Node<'_>) -> Node<'_> {
    while node.exists() && !node.next().exists() && node.parent().end() == node.end() {
        node = node.parent();
    }
    node.next()
}

/// Reads the address that starts at `root`.
fn address(reader: &mut Reader<'_>, root: Node<'_>) {
    let siblings = std::iter::successors(Some(following(root)), |&step| Some(following(step)));
    let mut names = siblings
        .take_while(|step| matches!(step.kind(), "get_attr" | "index" | "splat"))
        .flat_map(|step| match step.kind() {
            "splat" => step.first().children().collect(),
            _ => vec![step],
        })
        .filter(|step| step.kind() == "get_attr")
        .map(|step| step.first().text());
    let length = if matches!(root.text(), "data" | "ephemeral") {
        2
    } else {
        1
    };
    let mut address = vec![root.text()];
    address.extend(names.by_ref().take(length));
    let block = reader.lookup(&address.join("."));
    reader.use_value(block, root);
    if root.text() == "module"
        && let Some(output) = names.next()
    {
        let output = reader.member_named(block, &format!("output.{output}"));
        reader.use_value(output, root);
    }
}
