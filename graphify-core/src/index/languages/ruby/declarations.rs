//! Classes, methods, and the calls that declare things.

use crate::graph::Kind;
use crate::index::facts::{DefId, Expr, ExprId, Form, Reach};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

/// The local that is set where `self` is a class or a module.
pub const SINGLETON: &str = "<singleton>";
/// The local that holds something after a bare `private`.
const PRIVATE: &str = "<private>";
/// A method of a class is compared with this many of its siblings, to find an instance method of its name.
const MAX_SIBLINGS: usize = 500;

fn symbol<'t>(n: Node<'t>) -> &'t str {
    n.text().trim_matches([':', '"', '\''])
}

pub fn alias(x: &mut Reader<'_>, new: Node<'_>, old: Node<'_>) {
    let (target, alias) = (x.lookup(symbol(old)), x.hidden(Form::Alias, symbol(new)));
    x.def(alias).value = target;
}

pub fn class(x: &mut Reader<'_>, n: Node<'_>) {
    let name = n.field("name");
    let outer = name
        .field("scope")
        .text()
        .split("::")
        .filter(|segment| !segment.is_empty());
    x.enter_namespace(outer, Form::Namespace);
    let kind = if n.kind() == "class" {
        Kind::Class
    } else {
        Kind::Module
    };
    let after_header = n.field("superclass").or(name).next();
    let def = x.define(kind, name.field("name").or(name), n, after_header);
    // A module is mixed in and reopened as a class is.
    x.def(def).form = Form::Type;
    x.within(def, n, |x| {
        x.local(PRIVATE, ExprId::UNKNOWN, ExprId::UNKNOWN);
        n.field("superclass")
            .children()
            .for_each(|base| x.base(base));
        x.children(n.field("body"));
    });
}

fn apply_visibility(x: &mut Reader<'_>, method: DefId) {
    if x.in_type() && x.lookup_local(PRIVATE) != ExprId::UNKNOWN {
        x.def(method).reach = Reach::Inside;
    }
}

pub fn method(x: &mut Reader<'_>, n: Node<'_>) {
    let name = n.field("name");
    let is_singleton =
        n.kind() == "singleton_method" || n.parent().parent().kind() == "singleton_class";
    let kind = if name.text() == "initialize" {
        Kind::Constructor
    } else {
        Kind::Function
    };
    let def = x.define(kind, name, n, n.field("body"));
    if n.kind() == "method" && !is_singleton {
        apply_visibility(x, def);
    }
    if is_singleton {
        // It has a second name, so that an instance method of the first one is not taken for it.
        let own_name = format!("self.{}", name.text());
        let class_body = if n.kind() == "method" {
            n.parent().parent().parent()
        } else {
            n.parent()
        };
        if class_body
            .children()
            .take(MAX_SIBLINGS)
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

pub fn body(x: &mut Reader<'_>, n: Node<'_>) {
    for parameter in n.field("parameters").children() {
        x.read(parameter.field("value"));
        let (name, is_plain) = (
            parameter.field("name").or(parameter),
            parameter.kind() == "identifier",
        );
        if x.named_parameter(name, n.absent(), !is_plain) == ExprId::UNKNOWN && is_plain {
            let passed = x.passed(name);
            x.assign(name.text(), passed);
        }
        let names = parameter
            .descendants()
            .filter(|_| parameter.kind() == "destructured_parameter");
        names.for_each(|name| x.local(name.text(), ExprId::UNKNOWN, ExprId::UNKNOWN));
    }
    x.returns(n.field("body"));
}

fn symbols(arguments: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    arguments
        .children()
        .filter(|name| name.kind() == "simple_symbol")
}

/// The arguments that name the methods which a call of Ruby's or of Rails' defines.
fn methods_made_by<'t>(method: &str, arguments: Node<'t>) -> Vec<Node<'t>> {
    let has_prefix = || {
        arguments
            .children()
            .any(|option| option.field("key").text() == "prefix")
    };
    let names = symbols(arguments);
    match method {
        "delegate" if !has_prefix() => names.collect(),
        "class_attribute" | "cattr_accessor" | "cattr_reader" | "mattr_accessor"
        | "mattr_reader" => names.collect(),
        "def_delegators" => names
            .skip_while(|&name| name == arguments.first())
            .collect(),
        "def_delegator" => names.last().into_iter().collect(),
        "define_method" | "scope" | "belongs_to" | "has_one" | "has_many" => names
            .take_while(|&name| name == arguments.first())
            .collect(),
        _ => Vec::new(),
    }
}

/// Defines a method that the call `whole` makes for the symbol `site`.
fn generated(x: &mut Reader<'_>, name: &str, site: Node<'_>, whole: Node<'_>) -> DefId {
    let def = x.define_as(Kind::Method, name, site.line(), whole, whole.field("block"));
    apply_visibility(x, def);
    def
}

/// Reads a call that declares something, and says whether it was one.
pub fn declares(x: &mut Reader<'_>, n: Node<'_>, method: &str) -> bool {
    let arguments = n.field("arguments");
    match method {
        "require" | "require_relative" | "load" if arguments.first().kind() == "string" => {
            let (path, is_relative) = (symbol(arguments.first()), method == "require_relative");
            let module = x.module(&if is_relative {
                format!("./{path}")
            } else {
                path.into()
            });
            x.import(
                module,
                path.split('/')
                    .next()
                    .filter(|_| !is_relative)
                    .unwrap_or_default(),
                n,
            );
        }
        "include" | "extend" | "prepend" if x.in_type() => {
            arguments
                .children()
                .filter(|mixin| mixin.kind() != "self")
                .for_each(|mixin| x.base(mixin));
        }
        "private" | "public" | "protected" | "module_function"
            if x.in_type() && !arguments.exists() =>
        {
            let mark = if method == "private" {
                x.this()
            } else {
                ExprId::UNKNOWN
            };
            x.local(PRIVATE, ExprId::UNKNOWN, mark);
        }
        "attr_reader" | "attr_accessor" | "attr_writer" if x.in_type() => {
            for name in symbols(arguments) {
                if method != "attr_writer" {
                    let (this, def) = (x.this(), generated(x, symbol(name), name, n));
                    x.def(def).value = x.member_named(this, &format!("@{}", symbol(name)));
                }
                if method != "attr_reader" {
                    generated(x, &format!("{}=", symbol(name)), name, n);
                }
            }
        }
        // What these blocks define belongs to the class or to its includers.
        "class_methods" | "included" | "prepended" | "class_eval" | "module_eval"
            if x.in_type() && n.field("block").exists() =>
        {
            x.within(x.scope(), n, |x| x.children(n.field("block").field("body")));
        }
        "alias_method" if x.in_type() => alias(x, arguments.first(), arguments.nth(1)),
        _ => {
            let names = if x.in_type() {
                methods_made_by(method, arguments)
            } else {
                Vec::new()
            };
            for name in names {
                generated(x, symbol(name), name, n);
            }
            return false;
        }
    }
    true
}
