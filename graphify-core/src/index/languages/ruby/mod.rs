//! Ruby.

mod declarations;

use std::sync::LazyLock;

use declarations::{SINGLETON, alias, body, class, declares, method};

use super::search_path;
use crate::graph::Kind;
use crate::index::facts::{Expr, ExprId};
use crate::index::language::{Effect, FileScope, Language, Meaning, Rules};
use crate::index::link::{Layout, Target, name_of};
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
        implicit_self: true,
        open_types: true,
        unseen_scopes: true,
        untyped_parameters: true,
        mixins: true,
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

fn find_module(layout: &Layout<'_>, importer: u32, path: &str) -> Option<Target> {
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

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "identifier" if x.is_local(n.text()) => return x.name(n),
        "identifier" | "super" => return call(x, n, n),
        "call" => return call(x, n, n.field("method")),
        "constant" => return x.free_name(n),
        "self" => return x.this(),
        "instance_variable" | "class_variable" => {
            let this = x.this();
            return x.member_named(this, n.text());
        }
        "scope_resolution" => {
            let scope = if n.field("scope").exists() {
                x.read(n.field("scope"))
            } else {
                x.intern(Expr::Root)
            };
            return x.path(scope, n.field("name"));
        }
        "string" | "hash" | "regex" => {
            x.children(n);
            return if n.kind() == "hash" {
                x.builtin(Symbol::MAP, &[])
            } else {
                x.literal(n.kind())
            };
        }
        "array" => return x.list(n),
        "element_reference" => return x.index(n, n.field("object")),
        "binary" if n.has("||") => return x.any_of(n.children()),
        "body_statement" | "block_body" | "parenthesized_statements" | "begin" => {
            return x.last_child(n);
        }
        "if" | "elsif" | "unless" | "conditional" => {
            x.read(n.field("condition"));
            return x.any_of([n.field("consequence"), n.field("alternative")]);
        }
        "then" | "else" => return x.branch(|x| x.last_child(n)),
        "assignment" | "operator_assignment" => return assignment(x, n),
        "exception_variable" | "for" => {
            assign(x, n.first(), ExprId::UNKNOWN);
            x.other_children(n, &[n.first()]);
        }
        "block" | "do_block" | "lambda" => return x.lambda(n, |x| body(x, n)),
        "return" => _ = x.returns(n.first().first()),
        "method" | "singleton_method" => method(x, n),
        "class" | "module" => x.within(x.scope(), n, |x| class(x, n)),
        "singleton_class" => _ = x.children(n.field("body")),
        "alias" => alias(x, n.field("name"), n.field("alias")),
        _ => _ = x.children(n),
    }
    ExprId::UNKNOWN
}

fn assignment(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let (target, value) = (n.field("left"), n.field("right"));
    if target.kind() == "constant" {
        x.variable(Kind::Constant, target, n, n.absent(), value);
        return ExprId::UNKNOWN;
    }
    let value = x.read(value);
    if n.has("=") || n.has("||=") {
        assign(x, target, value);
    }
    value
}

fn assign(x: &mut Reader<'_>, target: Node<'_>, value: ExprId) {
    match target.kind() {
        "identifier" if x.assign(target.text(), value) => {}
        "identifier" => x.local(target.text(), ExprId::UNKNOWN, value),
        "instance_variable" | "class_variable" => x.field(target.text(), ExprId::UNKNOWN, value),
        "left_assignment_list" | "destructured_left_assignment" | "rest_assignment" => {
            target
                .children()
                .for_each(|element| assign(x, element, ExprId::UNKNOWN));
        }
        "call" => {
            let object = x.read(target.field("receiver"));
            let setter = x.member_named(object, &format!("{}=", target.field("method").text()));
            x.invoke(setter, target, std::iter::empty());
        }
        _ => _ = x.read(target),
    }
}

fn call(x: &mut Reader<'_>, n: Node<'_>, method: Node<'_>) -> ExprId {
    let (receiver, name) = (n.field("receiver"), method.text());
    if !receiver.exists() && declares(x, n, name) {
        return ExprId::UNKNOWN;
    }
    let is_own = matches!(receiver.kind(), "" | "self");
    let is_class = matches!(receiver.kind(), "constant" | "scope_resolution")
        && receiver.text().contains(char::is_lowercase)
        || is_own && (x.is_local(SINGLETON) || x.in_type())
        || receiver.text() == "self.class";
    let object = if is_class && (is_own || receiver.kind() == "call") {
        x.own_type()
    } else {
        x.read(receiver)
    };
    let callee = match name {
        "super" => x.lookup_local("super"),
        "new" if is_class || receiver.kind() == "constant" => object,
        _ => {
            let plain = if receiver.exists() {
                x.member_named(object, name)
            } else {
                x.lookup(name)
            };
            if is_class {
                let singleton = x.member_named(object, &format!("self.{name}"));
                x.intern(Expr::Else(singleton, plain))
            } else {
                plain
            }
        }
    };
    x.invoke(
        callee,
        method.or(n),
        n.field("arguments").children().chain(n.fields("block")),
    )
}
