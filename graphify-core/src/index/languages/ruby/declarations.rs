//! Classes, methods, and the calls that declare things.

use crate::graph::Kind;
use crate::index::facts::{DefId, DefKind, Expr, ExprId, Visibility};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

/// The local that is set where `self` is a class or a module.
pub const SINGLETON: &str = "<singleton>";
/// The local that holds something after a bare `private`.
const PRIVATE: &str = "<private>";
/// A method of a class is compared with this many of its siblings, to find an instance method of its name.
const MAX_SIBLINGS: usize = 500;

fn symbol<'t>(node: Node<'t>) -> &'t str {
    node.text().trim_matches([':', '"', '\''])
}

pub fn alias(reader: &mut Reader<'_>, new: Node<'_>, old: Node<'_>) {
    let target = reader.lookup(symbol(old));
    let alias = reader.hidden(DefKind::Alias, symbol(new));
    reader.def(alias).value = target;
}

pub fn class(reader: &mut Reader<'_>, node: Node<'_>) {
    let name = node.field("name");
    let outer = name
        .field("scope")
        .text()
        .split("::")
        .filter(|segment| !segment.is_empty());
    reader.enter_namespace(outer, DefKind::Namespace);
    let kind = if node.kind() == "class" {
        Kind::Class
    } else {
        Kind::Module
    };
    let after_header = node.field("superclass").or(name).next();
    let def = reader.define(kind, name.field("name").or(name), node, after_header);
    // A module is mixed in and reopened as a class is.
    reader.def(def).kind = DefKind::Type;
    reader.within(def, node, |reader| {
        reader.local(PRIVATE, ExprId::UNKNOWN, ExprId::UNKNOWN);
        for base in node.field("superclass").children() {
            reader.base(base);
        }
        reader.children(node.field("body"));
    });
}

fn apply_visibility(reader: &mut Reader<'_>, method: DefId) {
    if reader.in_type() && reader.lookup_local(PRIVATE) != ExprId::UNKNOWN {
        reader.def(method).visibility = Visibility::Internal;
    }
}

pub fn method(reader: &mut Reader<'_>, node: Node<'_>) {
    let name = node.field("name");
    let is_singleton =
        node.kind() == "singleton_method" || node.parent().parent().kind() == "singleton_class";
    let kind = if name.text() == "initialize" {
        Kind::Constructor
    } else {
        Kind::Function
    };
    let def = reader.define(kind, name, node, node.field("body"));
    if node.kind() == "method" && !is_singleton {
        apply_visibility(reader, def);
    }
    if is_singleton {
        // It has a second name, so that an instance method of the first one is not taken for it.
        let own_name = format!("self.{}", name.text());
        let class_body = if node.kind() == "method" {
            node.parent().parent().parent()
        } else {
            node.parent()
        };
        if class_body
            .children()
            .take(MAX_SIBLINGS)
            .any(|other| other.kind() == "method" && other.field("name").text() == name.text())
        {
            reader.def(def).name = Symbol::of(&own_name);
        } else {
            let alias = reader.hidden(DefKind::Alias, &own_name);
            reader.def(alias).value = reader.intern(Expr::Def(def));
        }
    }
    reader.function_body(def, node, |reader| {
        if is_singleton {
            reader.local(SINGLETON, ExprId::UNKNOWN, ExprId::UNKNOWN);
        }
        let this = reader.parent_instance();
        let inherited = reader.member_named(this, name.text());
        reader.local("super", ExprId::UNKNOWN, inherited);
        body(reader, node);
    });
}

pub fn body(reader: &mut Reader<'_>, node: Node<'_>) {
    for parameter in node.field("parameters").children() {
        reader.read(parameter.field("value"));
        let name = parameter.field("name").or(parameter);
        let is_plain = parameter.kind() == "identifier";
        if reader.named_parameter(name, node.absent(), !is_plain) == ExprId::UNKNOWN && is_plain {
            let passed = reader.passed(name);
            reader.assign(name.text(), passed);
        }
        let names = parameter
            .descendants()
            .filter(|_| parameter.kind() == "destructured_parameter");
        for name in names {
            reader.local(name.text(), ExprId::UNKNOWN, ExprId::UNKNOWN);
        }
    }
    reader.returns(node.field("body"));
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
fn generated(reader: &mut Reader<'_>, name: &str, site: Node<'_>, whole: Node<'_>) -> DefId {
    let def = reader.define_as(Kind::Method, name, site.line(), whole, whole.field("block"));
    apply_visibility(reader, def);
    def
}

/// Reads a call that declares something, and says whether it was one.
pub fn declares(reader: &mut Reader<'_>, node: Node<'_>, method: &str) -> bool {
    let arguments = node.field("arguments");
    match method {
        "require" | "require_relative" | "load" if arguments.first().kind() == "string" => {
            let path = symbol(arguments.first());
            let is_relative = method == "require_relative";
            let module = reader.module(&if is_relative {
                format!("./{path}")
            } else {
                path.into()
            });
            reader.import(
                module,
                path.split('/')
                    .next()
                    .filter(|_| !is_relative)
                    .unwrap_or_default(),
                node,
            );
        }
        "include" | "extend" | "prepend" if reader.in_type() => {
            for mixin in arguments.children().filter(|mixin| mixin.kind() != "self") {
                reader.base(mixin);
            }
        }
        "private" | "public" | "protected" | "module_function"
            if reader.in_type() && !arguments.exists() =>
        {
            let mark = if method == "private" {
                reader.this()
            } else {
                ExprId::UNKNOWN
            };
            reader.local(PRIVATE, ExprId::UNKNOWN, mark);
        }
        "attr_reader" | "attr_accessor" | "attr_writer" if reader.in_type() => {
            for name in symbols(arguments) {
                let this = reader.this();
                let field = format!("@{}", symbol(name));
                if method != "attr_writer" {
                    let def = generated(reader, symbol(name), name, node);
                    let value = reader.member_named(this, &field);
                    reader.def(def).value = value;
                    reader.on_behalf_of(def, node, |reader| reader.use_value(value, name));
                }
                if method != "attr_reader" {
                    let def = generated(reader, &format!("{}=", symbol(name)), name, node);
                    reader.on_behalf_of(def, node, |reader| {
                        reader.assign_field(&field, name, ExprId::UNKNOWN, ExprId::UNKNOWN);
                    });
                }
            }
        }
        // What these blocks define belongs to the class or to its includers.
        "class_methods" | "included" | "prepended" | "class_eval" | "module_eval"
            if reader.in_type() && node.field("block").exists() =>
        {
            reader.within(reader.scope(), node, |reader| {
                reader.children(node.field("block").field("body"))
            });
        }
        "alias_method" if reader.in_type() => alias(reader, arguments.first(), arguments.nth(1)),
        _ => {
            let names = if reader.in_type() {
                methods_made_by(method, arguments)
            } else {
                Vec::new()
            };
            for name in names {
                generated(reader, symbol(name), name, node);
            }
            return false;
        }
    }
    true
}
