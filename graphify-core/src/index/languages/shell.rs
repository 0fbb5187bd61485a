//! Shell scripts.

use std::sync::LazyLock;

use super::search_path;
use crate::graph::Kind;
use crate::index::facts::ExprId;
use crate::index::language::{Globals, Language, Rules};
use crate::index::reader::Reader;
use crate::index::syntax::{Grammar, Node};

pub static SHELL: Language = Language {
    extensions: &["sh", "bash", "zsh", "ksh"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_bash::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "shell",
        find_module: |layout, file, path| search_path::find(layout, file, path, &["lib"], &[""]),
        globals: Globals::Dynamic,
        ..Rules::PLAIN
    },
};

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "function_definition" => {
            reader.function(Kind::Function, node, |_| {});
        }
        "command" => command(reader, node),
        "variable_name" if node.parent().kind() == "declaration_command" && reader.in_code() => {
            variable(reader, node, node)
        }
        "variable_name" if !reader.is_local(&format!("${}", node.text())) => {
            reader.free_name(node);
        }
        "variable_assignment" => variable(reader, node.field("name"), node),
        _ => {
            reader.children(node);
        }
    }
    ExprId::UNKNOWN
}

fn variable(reader: &mut Reader<'_>, name: Node<'_>, node: Node<'_>) {
    let keyword = node.parent().all_children().next().map_or("", Node::kind);
    if reader.in_code() || node.parent().kind() == "command" {
        reader.read(node.field("value"));
        if keyword == "local" {
            // Variables and commands do not hide each other.
            reader.local(
                &format!("${}", name.text()),
                ExprId::UNKNOWN,
                ExprId::UNKNOWN,
            );
        }
    } else {
        let kind = if keyword == "readonly" {
            Kind::Constant
        } else {
            Kind::Variable
        };
        reader.variable(kind, name, node, node.absent(), node.field("value"));
    }
}

fn command(reader: &mut Reader<'_>, node: Node<'_>) {
    let name = node.field("name");
    let argument = node.field("argument");
    reader.children(node);
    match name.text() {
        "source" | "." => {
            // What comes before the last expansion is a folder that only a run would tell.
            let path = argument.text().replace(['"', '\''], "");
            let known = path
                .rfind(['$', ')', '}', '`'])
                .map_or(Some(&*path), |at| Some(path[at..].split_once('/')?.1));
            if let Some(known) = known {
                let module = reader.module(known);
                reader.import(module, "", node);
                reader.wildcard(module);
            }
        }
        "trap" => run(reader, argument.first().or(argument)),
        _ => run(reader, name),
    }
}

fn run(reader: &mut Reader<'_>, name: Node<'_>) {
    let callee = reader.lookup(name.text().trim_matches('\''));
    reader.invoke(callee, name, std::iter::empty());
}
