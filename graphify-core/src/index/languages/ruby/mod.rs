//! Ruby.

mod declarations;

use std::sync::LazyLock;

use declarations::{SINGLETON, alias, body, class, declares, method};

use super::search_path;
use crate::graph::{FileId, Kind};
use crate::index::facts::{Expr, ExprId};
use crate::index::language::{
    Effect, FileScope, Globals, Language, Meaning, MemberScope, Rules, Subtyping, TypeBodies,
    Typing,
};
use crate::index::layout::{Layout, Target};
use crate::index::paths::name_of;
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static RUBY: Language = Language {
    extensions: &["rb", "rake", "gemspec", "ru"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_ruby::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "ruby",
        find_module,
        file_scope: FileScope::Global,
        member_scope: MemberScope::ImplicitSelf,
        type_bodies: TypeBodies::Open,
        globals: Globals::Dynamic,
        typing: Typing::FromCallers,
        subtyping: Subtyping::Mixins,
        constructor: Some("initialize"),
        library: &[
            (
                Meaning::Method(Effect::Same),
                "each select reject sort_by compact uniq reverse dup freeze to_a",
            ),
            (Meaning::Method(Effect::Item), "first last find pop shift"),
            (Meaning::Method(Effect::Map), "map collect"),
            (
                Meaning::Everyday,
                "all? any? call clear close collect compact concat count delete dup each each_key each_pair \
                 each_value each_with_index each_with_object empty? eql? except fetch find first flat_map flatten \
                 freeze gsub has_key? hash include? index inject insert inspect is_a? join key? keys last length \
                 lines map match match? max merge merge! min nil? none? pop print push puts read reduce reject \
                 replace respond_to? reverse select shift size slice sort sort_by split start_with? strip sub sum \
                 synchronize to_a to_f to_h to_i to_s to_str to_sym uniq unshift values values_at write \
                 blank? fail format new open present? raise sleep system warn",
            ),
        ],
        ..Rules::PLAIN
    },
};

fn find_module(layout: &Layout, importer: FileId, path: &str) -> Option<Target> {
    // Only `require_relative` looks beside the file: `require "json"` is not its json.rb.
    if !path.contains('/') {
        return search_path::ending_in(layout, importer, path, &[".rb"], |folder| {
            name_of(folder) == "lib"
        });
    }
    let is_itself = |target: &Target| matches!(target, Target::File(found) if *found == importer);
    search_path::find(layout, importer, path, &["lib"], &[".rb", ""])
        .filter(|found| !is_itself(found))
}

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier" if reader.is_local(node.text()) => return reader.name(node),
        "identifier" | "super" => return call(reader, node, node),
        "call" => return call(reader, node, node.field("method")),
        "constant" => return reader.free_name(node),
        "self" => return reader.this(),
        "instance_variable" | "class_variable" => {
            let this = reader.this();
            return reader.member(this, node);
        }
        "scope_resolution" => {
            let scope = if node.field("scope").exists() {
                reader.read(node.field("scope"))
            } else {
                reader.intern(Expr::Root)
            };
            return reader.path(scope, node.field("name"));
        }
        "string" | "hash" | "regex" => {
            reader.children(node);
            return if node.kind() == "hash" {
                reader.builtin(Symbol::MAP, &[])
            } else {
                reader.literal(node.kind())
            };
        }
        "array" => return reader.list(node),
        "element_reference" => return reader.index(node, node.field("object")),
        "binary" if node.has("||") => return reader.any_of(node.children()),
        "body_statement" | "block_body" | "parenthesized_statements" | "begin" => {
            return reader.last_child(node);
        }
        "if" | "elsif" | "unless" | "conditional" => {
            reader.read(node.field("condition"));
            return reader.any_of([node.field("consequence"), node.field("alternative")]);
        }
        "then" | "else" => return reader.branch(|reader| reader.last_child(node)),
        "assignment" | "operator_assignment" => return assignment(reader, node),
        "exception_variable" | "for" => {
            assign(reader, node.first(), ExprId::UNKNOWN);
            reader.other_children(node, &[node.first()]);
        }
        "block" | "do_block" | "lambda" => return reader.lambda(node, |reader| body(reader, node)),
        "return" => {
            reader.returns(node.first().first());
        }
        "method" | "singleton_method" => method(reader, node),
        "class" | "module" => reader.within(reader.scope(), node, |reader| class(reader, node)),
        "singleton_class" => {
            reader.children(node.field("body"));
        }
        "alias" => alias(reader, node.field("name"), node.field("alias")),
        _ => {
            reader.children(node);
        }
    }
    ExprId::UNKNOWN
}

fn assignment(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let target = node.field("left");
    let value = node.field("right");
    if target.kind() == "constant" {
        reader.variable(Kind::Constant, target, node, node.absent(), value);
        return ExprId::UNKNOWN;
    }
    let value = reader.read(value);
    if node.has("=") || node.has("||=") {
        assign(reader, target, value);
    } else if target.kind() == "instance_variable" {
        reader.read(target);
    }
    value
}

fn assign(reader: &mut Reader<'_>, target: Node<'_>, value: ExprId) {
    match target.kind() {
        "identifier" if reader.assign(target.text(), value) => {}
        "identifier" => reader.local(target.text(), ExprId::UNKNOWN, value),
        "instance_variable" | "class_variable" => {
            reader.assign_field(target.text(), target, ExprId::UNKNOWN, value);
        }
        "left_assignment_list" | "destructured_left_assignment" | "rest_assignment" => {
            for element in target.children() {
                assign(reader, element, ExprId::UNKNOWN);
            }
        }
        "call" => {
            let object = reader.read(target.field("receiver"));
            let setter =
                reader.member_named(object, &format!("{}=", target.field("method").text()));
            reader.invoke(setter, target, std::iter::empty());
        }
        _ => {
            reader.read(target);
        }
    }
}

fn call(reader: &mut Reader<'_>, node: Node<'_>, method: Node<'_>) -> ExprId {
    let receiver = node.field("receiver");
    let name = method.text();
    if !receiver.exists() && declares(reader, node, name) {
        return ExprId::UNKNOWN;
    }
    let is_own = matches!(receiver.kind(), "" | "self");
    let is_class = matches!(receiver.kind(), "constant" | "scope_resolution")
        && receiver.text().contains(char::is_lowercase)
        || is_own && (reader.is_local(SINGLETON) || reader.in_type())
        || receiver.text() == "self.class";
    let object = if is_class && (is_own || receiver.kind() == "call") {
        reader.own_type()
    } else {
        reader.read(receiver)
    };
    let callee = match name {
        "super" => reader.lookup_local("super"),
        "new" if is_class || receiver.kind() == "constant" => object,
        _ => {
            let plain = if receiver.exists() {
                reader.member_named(object, name)
            } else {
                reader.lookup(name)
            };
            if is_class {
                let singleton = reader.member_named(object, &format!("self.{name}"));
                reader.intern(Expr::Else(singleton, plain))
            } else {
                plain
            }
        }
    };
    reader.invoke(
        callee,
        method.or(node),
        node.field("arguments")
            .children()
            .chain(node.fields("block")),
    )
}
