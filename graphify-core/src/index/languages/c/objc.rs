//! Objective-C: what it adds to C.
//!
//! An `@interface` is the class, and implementations and categories extend it. A method is named by its
//! whole selector, such as `setImage:forState:`. Methods, properties and protocols are looked up under
//! marked names, since each may share its plain name with a function, a variable or a class.

use std::sync::LazyLock;

use super::declarators::declared;
use crate::graph::Kind;
use crate::index::facts::{DefKind, Expr, ExprId, Part, Role};
use crate::index::language::{Effect, Extensions, Language, Meaning, Rules};
use crate::index::languages::tokens::{Blanked, Token, tokens};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static OBJECTIVE_C: Language = Language {
    extensions: &["m", "mm"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_objc::LANGUAGE.into())),
    read,
    rules: &Rules {
        prepare,
        extensions: Extensions::Categories,
        library: &[
            (
                Meaning::Scalar,
                "NSString NSData NSArray NSSet NSDate NSNumber NSURL",
            ),
            (Meaning::Map, "NSDictionary NSMapTable"),
            (
                Meaning::Method(Effect::Stored),
                "-firstObject -lastObject -objectAtIndex: -objectForKey:",
            ),
            (Meaning::Method(Effect::Values), "-allValues"),
        ],
        ..super::RULES
    },
};

/// Longer arguments are those of no annotation.
const MAX_MACRO_TOKENS: usize = 100;

fn message_name(selector: &str) -> String {
    format!("-{selector}")
}

fn protocol_name(name: &str) -> String {
    format!("<{name}>")
}

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier" | "type_identifier" if matches!(node.text(), "self" | "instancetype") => {
            return reader.this();
        }
        // A mutable collection has the categories of the one that it inherits from.
        "identifier" | "type_identifier"
            if let Some(kind) = node.text().strip_prefix("NSMutable") =>
        {
            return reader.lookup(&format!("NS{kind}"));
        }
        "identifier" if node.text() == "super" => return reader.parent_instance(),
        "message_expression" => return message(reader, node),
        "field_expression" if node.has(".") => return dot(reader, node),
        "selector_expression" => {
            // The receiver is nearly always `self`.
            let selector = node.text()["@selector".len()..].trim_matches(['(', ')', ' ']);
            let this = reader.this();
            let method = reader.member_named(this, &message_name(selector));
            reader.use_value(method, node);
        }
        "method_type" => return reader.read(node.first()),
        "type_name" => return reader.ty(specifier(node)),
        "generic_specifier" => return reader.generic(node.first(), node.children().skip(1)),
        "typeof_specifier" | "macro_type_specifier" if node.text().contains("typeof") => {
            let mut names = node.descendants().filter(|name| !name.first().exists());
            return match names.find(|name| !name.text().contains("typeof")) {
                Some(name) if reader.is_local(name.text()) => reader.lookup_local(name.text()),
                Some(name) if name.text() == "self" => reader.this(),
                _ => ExprId::UNKNOWN,
            };
        }
        "typedefed_specifier" => {
            let mut any = ExprId::UNKNOWN;
            for name in node.child("protocol_reference_list").children() {
                let conforming = protocol(reader, name);
                any = reader.either(any, conforming);
            }
            return any;
        }
        "block_literal" => {
            return reader.lambda(node, |reader| {
                super::functions::parameters(reader, node.child("parameter_list"));
                reader.read(node.last());
            });
        }
        "for_statement" if node.has("in") => reader.block(|reader| {
            let ty = reader.ty(node.field("type"));
            let parts: Vec<_> = node.children().collect();
            if let [.., variable, list, body] = *parts {
                let item = reader.part_of(list, Part::Item);
                reader.local(declared(variable).text(), ty, item);
                reader.read(body);
            }
        }),
        "class_interface" if !node.has("(") => class(reader, Kind::Class, node),
        "protocol_declaration" => class(reader, Kind::Interface, node),
        "class_interface" | "class_implementation" => extension(reader, node),
        "method_declaration" | "method_definition" => method(reader, node),
        "property_declaration" | "instance_variable" => field(reader, node),
        "class_declaration" | "protocol_forward_declaration" | "property_implementation" => {}
        "module_import" => {
            let name = node.field("path").text();
            let module = reader.module(name);
            reader.import(module, name, node);
        }
        _ => return super::read(reader, node),
    }
    ExprId::UNKNOWN
}

/// The type in a declaration, without its qualifiers.
fn specifier(declaration: Node<'_>) -> Node<'_> {
    let mut parts = declaration.children();
    let found = parts.find(|part| !part.kind().ends_with("qualifier"));
    found.unwrap_or(declaration.absent())
}

/// A value that conforms to the protocol `name`.
fn protocol(reader: &mut Reader<'_>, name: Node<'_>) -> ExprId {
    let protocol = reader.lookup(&protocol_name(name.text()));
    reader.use_value(protocol, name);
    reader.instance(protocol)
}

fn message(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let target = node.field("receiver");
    let receiver = reader.read(target);
    let colon = if node.has(":") { ":" } else { "" };
    let selector: String = node
        .fields("method")
        .flat_map(|word| [word.text(), colon])
        .collect();
    let is_class = target.text().starts_with(char::is_uppercase);
    let instance = if is_class {
        reader.instance(receiver)
    } else {
        receiver
    };
    let arguments = node.children().filter(|part| part.field_name().is_empty());
    if matches!(
        &*selector,
        "alloc" | "allocWithZone:" | "autorelease" | "class" | "retain" | "self"
    ) {
        reader.values(arguments);
        return instance;
    }
    let method = reader.member_named(receiver, &message_name(&selector));
    let result = reader.invoke(method, node.field("method"), arguments);
    if selector.starts_with("init") || matches!(&*selector, "new" | "copy" | "mutableCopy") {
        return reader.or_else(instance, result);
    }
    // The getter of a property is the property.
    reader.or_else(result, method)
}

/// `object.name` is a property, a method without arguments or the field of a struct.
fn dot(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let object = reader.read(node.field("argument"));
    let name = node.field("field");
    let field = reader.member(object, name);
    let property = reader.member_named(object, &message_name(name.text()));
    reader.use_value(property, name);
    let returned = reader.intern(Expr::Call {
        callee: property,
        arguments: [].into(),
    });
    let value = reader.or_else(returned, property);
    reader.or_else(value, field)
}

fn is_member(part: Node<'_>) -> bool {
    !matches!(
        part.kind(),
        "identifier" | "parameterized_arguments" | "protocol_reference_list"
    )
}

fn conformances(reader: &mut Reader<'_>, node: Node<'_>) {
    let header = node.children().take_while(|part| !is_member(*part));
    for name in header.flat_map(Node::children) {
        let protocol = reader.in_header(|reader| reader.lookup(&protocol_name(name.text())));
        let conforming = reader.instance(protocol);
        reader.inherit(conforming, name);
    }
}

fn members(reader: &mut Reader<'_>, node: Node<'_>) {
    for member in node.children().filter(|part| is_member(*part)) {
        reader.read(member);
    }
}

fn class(reader: &mut Reader<'_>, kind: Kind, node: Node<'_>) {
    let name = node.child("identifier");
    let mut parts = node.children().skip_while(|part| *part != name);
    let body = parts.find(|part| is_member(*part));
    let def = reader.define(kind, name, node, body.unwrap_or(node.child("@end")));
    if kind == Kind::Interface {
        reader.def(def).name = Symbol::of(&protocol_name(name.text()));
    }
    reader.within(def, node, |reader| {
        if node.field("superclass").exists() {
            reader.base(node.field("superclass"));
        }
        conformances(reader, node);
        members(reader, node);
    });
}

fn extension(reader: &mut Reader<'_>, node: Node<'_>) {
    let name = node.child("identifier").text();
    let class = reader.lookup(&name.replace("NSMutable", "NS"));
    let def = reader.extension(name);
    reader.within(def, node, |reader| {
        reader.extend(class);
        conformances(reader, node);
        members(reader, node);
    });
}

fn method(reader: &mut Reader<'_>, node: Node<'_>) {
    let body = node.child("compound_statement");
    let owner = reader.def(reader.scope());
    let is_in_protocol = owner.is_abstract;
    if !body.exists() && owner.kind == DefKind::Extension {
        // A category's methods are known by their definitions.
        return;
    }
    let mut selector = String::new();
    for part in node.children() {
        match part.kind() {
            "identifier" => selector.push_str(part.text()),
            "method_parameter" => selector.push(':'),
            _ => {}
        }
    }
    let def = reader.define_as(Kind::Method, &selector, node.line(), node, body);
    let defined = reader.def(def);
    defined.name = Symbol::of(&message_name(&selector));
    defined.is_abstract = is_in_protocol;
    defined.is_prototype = !body.exists() && !is_in_protocol;
    defined.is_variadic = node.has("...");
    reader.function_body(def, node, |reader| {
        reader.result(node.child("method_type"));
        for parameter in node.children() {
            if parameter.kind() == "method_parameter" {
                let name = parameter.child("identifier");
                reader.named_parameter(name, parameter.child("method_type"), false);
            }
        }
        reader.read(body);
    });
}

/// Defines a property or an instance variable.
fn field(reader: &mut Reader<'_>, node: Node<'_>) {
    let declaration = node.child("struct_declaration");
    let ty = reader.ty_as(Role::FieldType, specifier(declaration));
    for declarator in declaration.children() {
        if declarator.kind() != "struct_declarator" {
            continue;
        }
        let name = declared(declarator.first());
        let def = reader.define(Kind::Field, name, node, node.absent());
        reader.def(def).value = ty;
        if node.kind() == "property_declaration" {
            // A class extension may declare a property again, to make it writable.
            reader.def(def).is_prototype = reader.def(reader.scope()).kind == DefKind::Extension;
            reader.def(def).name = Symbol::of(&message_name(name.text()));
            let property = reader.intern(Expr::Def(def));
            let storage = reader.hidden(DefKind::Alias, &format!("_{}", name.text()));
            reader.def(storage).value = property;
        }
    }
}

/// Whether `word` is a macro that says where or how a declaration can be used.
fn is_annotation(word: &str) -> bool {
    let starts = ["NS_", "API_", "UI_", "CF_", "OBJC_", "__IOS_", "__TVOS_"];
    let parts = ["AVAILABLE", "DEPRECATED", "EXPORT", "EXTERN", "INLINE"];
    super::words::is_macro(word)
        && (starts.iter().any(|start| word.starts_with(start))
            || parts.iter().any(|part| word.contains(part)))
}

/// How many of `rest` belong to the parentheses that it may start with.
fn parenthesized(rest: &[Token<'_>]) -> usize {
    let mut depth = 0;
    for (index, token) in rest.iter().take(MAX_MACRO_TOKENS).enumerate() {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        if depth <= 0 {
            return if index == 0 { 0 } else { index + 1 };
        }
    }
    0
}

/// Takes out the macros of Apple's headers, and turns `NS_ENUM(Type, Name)` into `enum Name`.
fn prepare(source: &str) -> Option<String> {
    let marks = [
        "#import",
        "#include",
        "@import",
        "@interface",
        "@implementation",
        "@protocol",
    ];
    if !marks.iter().any(|mark| source.contains(mark)) {
        // MATLAB's files end in `.m` too.
        return Some(String::new());
    }
    let mut text = Blanked::new(source);
    let is_whole = |last: &str| matches!(last, ";" | "{" | "}" | "," | ":" | "end");
    let all = text.flatten_conditionals(tokens(source), is_whole);
    let mut enums = Vec::new();
    let mut index = 0;
    while let Some(token) = all.get(index) {
        index += 1;
        if !is_annotation(token.text) {
            continue;
        }
        let arguments = &all[index..][..parenthesized(&all[index..])];
        let before = all[index.saturating_sub(2)];
        let after = all
            .get(index + arguments.len())
            .map_or("", |next| next.text);
        let is_value = matches!(
            before.text,
            "(" | "," | "=" | ":" | "!" | "|" | "&" | "return"
        ) && !after.starts_with(|first| first == '^' || char::is_alphabetic(first));
        if is_value {
            continue;
        }
        let is_enum = token.text.ends_with("_ENUM") || token.text.ends_with("_OPTIONS");
        if is_enum && let [.., name, close] = arguments {
            let start = if before.text == "typedef" {
                before
            } else {
                *token
            }
            .start;
            text.blank(start, name.start);
            text.blank(close.start, close.end());
            enums.push(start);
        } else {
            text.blank(token.start, arguments.last().unwrap_or(token).end());
        }
        index += arguments.len();
    }
    let mut prepared = text.finish()?;
    for start in enums {
        prepared.replace_range(start..start + "enum".len(), "enum");
    }
    Some(prepared)
}
