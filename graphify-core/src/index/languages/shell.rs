//! Shell scripts.

use std::sync::LazyLock;

use super::search_path;
use crate::graph::Kind;
use crate::index::facts::ExprId;
use crate::index::language::{Language, Rules};
use crate::index::reader::Reader;
use crate::index::syntax::{Grammar, Node};

pub static SHELL: Language = Language {
    extensions: &["sh", "bash", "zsh", "ksh"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_bash::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "shell",
        find_module: |layout, file, path| search_path::find(layout, file, path, &["lib"], &[""]),
        unseen_scopes: true,
        ..Rules::PLAIN
    },
};

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "function_definition" => _ = x.function(Kind::Function, n, |_| {}),
        "command" => command(x, n),
        "variable_name" if n.parent().kind() == "declaration_command" && x.in_code() => {
            variable(x, n, n)
        }
        "variable_name" if !x.is_local(&format!("${}", n.text())) => _ = x.free_name(n),
        "variable_assignment" => variable(x, n.field("name"), n),
        _ => _ = x.children(n),
    }
    ExprId::UNKNOWN
}

fn variable(x: &mut Reader<'_>, name: Node<'_>, n: Node<'_>) {
    let keyword = n.parent().all_children().next().map_or("", Node::kind);
    if x.in_code() || n.parent().kind() == "command" {
        x.read(n.field("value"));
        if keyword == "local" {
            // Variables and commands do not hide each other.
            x.local(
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
        x.variable(kind, name, n, n.absent(), n.field("value"));
    }
}

fn command(x: &mut Reader<'_>, n: Node<'_>) {
    let (name, argument) = (n.field("name"), n.field("argument"));
    x.children(n);
    match name.text() {
        "source" | "." => {
            // What comes before the last expansion is a folder that only a run would tell.
            let path = argument.text().replace(['"', '\''], "");
            let known = path
                .rfind(['$', ')', '}', '`'])
                .map_or(Some(&*path), |at| Some(path[at..].split_once('/')?.1));
            if let Some(known) = known {
                let module = x.module(known);
                x.import(module, "", n);
                x.wildcard(module);
            }
        }
        "trap" => run(x, argument.first().or(argument)),
        _ => run(x, name),
    }
}

fn run(x: &mut Reader<'_>, name: Node<'_>) {
    let callee = x.lookup(name.text().trim_matches('\''));
    x.invoke(callee, name, std::iter::empty());
}
