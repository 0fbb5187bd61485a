//! Ruby.

use std::sync::LazyLock;

use super::search_path;
use crate::graph::Kind;
use crate::index::facts::{Expr, ExprId, Form};
use crate::index::language::{Effect, FileScope, Language, Meaning, Rules};
use crate::index::link::Target;
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static RUBY: Language = Language {
    extensions: &["rb", "rake", "gemspec", "ru"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_ruby::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "ruby",
        find_module: |layout, file, path| {
            // Only `require_relative` looks beside the file: `require "json"` is not its json.rb.
            let is_itself = |target: &Target| matches!(target, Target::File(found) if *found == file);
            let found = search_path::find(layout, file, path, &["lib"], &[".rb", ""])
                .filter(|found| !is_itself(found));
            let in_lib = || {
                layout
                    .folders_named("lib", file)
                    .find_map(|lib| layout.first_file(&format!("{lib}/{path}"), &[".rb"]))
            };
            if path.contains('/') { found } else { in_lib() }
        },
        file_scope: FileScope::Global,
        implicit_self: true,
        open_types: true,
        unseen_scopes: true,
        constructor: Some("initialize"),
        library: &[
            (
                Meaning::Method(Effect::Same),
                "each select reject sort_by compact uniq reverse dup freeze to_a",
            ),
            (Meaning::Method(Effect::Item), "first last find pop shift"),
            (Meaning::Method(Effect::Map), "map collect"),
        ],
        ..Rules::PLAIN
    },
};

/// The local that is set where `self` is a class or a module.
const SINGLETON: &str = "<singleton>";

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
            let scope =
                if n.field("scope").exists() { x.read(n.field("scope")) } else { x.intern(Expr::Root) };
            return x.path(scope, n.field("name"));
        }
        "string" | "hash" | "regex" => {
            x.children(n);
            return if n.kind() == "hash" { x.builtin(Symbol::MAP, &[]) } else { x.literal(n.kind()) };
        }
        "array" => return x.list(n),
        "element_reference" => return x.index(n, n.field("object")),
        "binary" if n.has("||") => return x.any_of(n.children()),
        "body_statement" | "block_body" | "parenthesized_statements" | "begin" => return x.last_child(n),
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

fn symbol<'t>(n: Node<'t>) -> &'t str {
    n.text().trim_matches([':', '"', '\''])
}

fn alias(x: &mut Reader<'_>, new: Node<'_>, old: Node<'_>) {
    let (target, alias) = (x.lookup(symbol(old)), x.hidden(Form::Alias, symbol(new)));
    x.def(alias).value = target;
}

fn class(x: &mut Reader<'_>, n: Node<'_>) {
    let name = n.field("name");
    let outer = name.field("scope").text().split("::").filter(|segment| !segment.is_empty());
    x.enter_namespace(outer, Form::Namespace);
    let kind = if n.kind() == "class" { Kind::Class } else { Kind::Module };
    let after_header = n.field("superclass").or(name).next();
    let def = x.define(kind, name.field("name").or(name), n, after_header);
    // A module is mixed in and reopened as a class is.
    x.def(def).form = Form::Type;
    x.within(def, n, |x| {
        n.field("superclass").children().for_each(|base| x.base(base));
        x.children(n.field("body"));
    });
}

fn method(x: &mut Reader<'_>, n: Node<'_>) {
    let name = n.field("name");
    let is_singleton = n.kind() == "singleton_method" || n.parent().parent().kind() == "singleton_class";
    let kind = if name.text() == "initialize" { Kind::Constructor } else { Kind::Function };
    let def = x.define(kind, name, n, n.field("body"));
    if is_singleton {
        // It has a second name, so that an instance method of the first one is not taken for it.
        let own_name = format!("self.{}", name.text());
        let class_body = if n.kind() == "method" { n.parent().parent().parent() } else { n.parent() };
        if class_body
            .children()
            .take(500)
            .any(|other| other.kind() == "method" && other.field("name").text() == name.text())
        {
            x.def(def).name = Symbol::of(&own_name);
        } else {
            let alias = x.hidden(Form::Alias, &own_name);
            x.def(alias).value = x.intern(Expr::Def(def));
        }
    }
    x.function_body(def, n, |x| {
        if is_singleton {
            x.local(SINGLETON, ExprId::UNKNOWN, ExprId::UNKNOWN);
        }
        let this = x.parent_instance();
        let inherited = x.member_named(this, name.text());
        x.local("super", ExprId::UNKNOWN, inherited);
        body(x, n);
    });
}

fn body(x: &mut Reader<'_>, n: Node<'_>) {
    for parameter in n.field("parameters").children() {
        x.read(parameter.field("value"));
        x.named_parameter(parameter.field("name").or(parameter), n.absent(), true);
        let names = parameter.descendants().filter(|_| parameter.kind() == "destructured_parameter");
        names.for_each(|name| x.local(name.text(), ExprId::UNKNOWN, ExprId::UNKNOWN));
    }
    x.returns(n.field("body"));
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
            target.children().for_each(|element| assign(x, element, ExprId::UNKNOWN));
        }
        "call" => {
            let object = x.read(target.field("receiver"));
            let setter = x.member_named(object, &format!("{}=", target.field("method").text()));
            x.invoke(setter, target, std::iter::empty());
        }
        _ => _ = x.read(target),
    }
}

/// Reads a call that declares something, and says whether it was one.
fn declares(x: &mut Reader<'_>, n: Node<'_>, method: &str) -> bool {
    let arguments = n.field("arguments");
    match method {
        "require" | "require_relative" | "load" if arguments.first().kind() == "string" => {
            let (path, is_relative) = (symbol(arguments.first()), method == "require_relative");
            let module = x.module(&if is_relative { format!("./{path}") } else { path.into() });
            x.import(module, path.split('/').next().filter(|_| !is_relative).unwrap_or_default(), n);
        }
        "include" | "extend" | "prepend" if x.in_type() => {
            arguments.children().filter(|mixin| mixin.kind() != "self").for_each(|mixin| x.base(mixin));
        }
        "attr_reader" | "attr_accessor" if x.in_type() => {
            for name in arguments.children().filter(|name| name.kind() == "simple_symbol") {
                let (this, def) =
                    (x.this(), x.define_as(Kind::Method, symbol(name), name.line(), n, n.absent()));
                x.def(def).value = x.member_named(this, &format!("@{}", symbol(name)));
            }
        }
        "alias_method" if x.in_type() => alias(x, arguments.first(), arguments.nth(1)),
        _ => return false,
    }
    true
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
    let object =
        if is_class && (is_own || receiver.kind() == "call") { x.own_type() } else { x.read(receiver) };
    let callee = match name {
        "super" => x.lookup_local("super"),
        "new" if is_class || receiver.kind() == "constant" => object,
        _ => {
            let plain = if receiver.exists() { x.member_named(object, name) } else { x.lookup(name) };
            if is_class {
                let singleton = x.member_named(object, &format!("self.{name}"));
                x.intern(Expr::Else(singleton, plain))
            } else {
                plain
            }
        }
    };
    x.invoke(callee, method.or(n), n.field("arguments").children().chain(n.fields("block")))
}
