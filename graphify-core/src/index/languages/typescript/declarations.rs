//! Variables, and the assignments that define things.

use super::classes::class;
use super::functions::{function, pattern};
use super::jsdoc::Comment;
use super::objects::{entries, named_object};
use super::syntax::{bare, has_methods, is_function};
use super::{globals, modules, options, wrappers};
use crate::graph::Kind;
use crate::index::facts::{DefKind, Expr, ExprId, Part};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

pub fn declarator(reader: &mut Reader<'_>, node: Node<'_>) {
    let name = node.field("name");
    let ty = node.field("type");
    let value = modules::exported_value(reader, node);
    let documented = Comment::of(reader, node).ty(reader, "type");
    let kind = if node.parent_if("lexical_declaration").field("kind").text() == "const" {
        Kind::Constant
    } else {
        Kind::Variable
    };
    if modules::declare_required(reader, name, value) {
        return;
    }
    if name.kind() != "identifier" {
        let ty = reader.ty(ty);
        let value = reader.read(value);
        let value = reader.or_else(ty, value);
        pattern(reader, name, value);
    } else if is_function(bare(value)) {
        let declared = reader.ty(ty);
        reader.expect(declared, bare(value));
        function(reader, name, node, bare(value));
    } else if wrappers::function_in(value, name.text()).exists() {
        wrappers::define_function(reader, name, node, value);
    } else if wrappers::is_lazy(value) {
        // It is an import that happens late.
        let component = reader.read(value);
        reader.alias(name.text(), component);
    } else if options::describes_object(bare(value)) {
        options::define_object(reader, name, node, bare(value));
    } else if value.kind() == "class" {
        class(reader, Kind::Class, name, value);
    } else if has_methods(bare(value)) {
        let declared = reader.ty(ty);
        named_object(reader, kind, name, node, bare(value), declared);
    } else if documented != ExprId::UNKNOWN {
        let value = reader.read(value);
        reader.bind(kind, name, documented, value);
    } else if reader.in_code() && !ty.exists() && value.descendants().any(is_function) {
        // A callback in the value may use the variable itself.
        let def = reader.hidden(DefKind::Variable, "");
        let variable = reader.intern(Expr::Def(def));
        reader.local(name.text(), ExprId::UNKNOWN, variable);
        reader.def(def).value = reader.read(value);
    } else {
        reader.variable(kind, name, node, ty, value);
    }
}

pub fn assignment(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let target = node.field("left");
    let value = node.field("right");
    if let Some(exported) = modules::assign_export(reader, node) {
        return exported;
    }
    let object = target.field("object");
    let property = target.field("property");
    let is_prototype = property.text() == "prototype" && has_methods(value);
    let is_member = target.kind() == "member_expression" && object.kind() != "this";
    if is_member
        && !globals::is_vue_prototype(object)
        && (is_function(value) || is_prototype)
        && (!reader.in_code() || object.text().ends_with(".prototype"))
    {
        let owner = if object.field("property").text() == "prototype" {
            object.field("object")
        } else {
            object
        };
        let def = reader.extension(owner.text());
        return reader.within(def, node, |reader| {
            let extended = reader.read(owner);
            reader.extend(extended);
            if is_prototype {
                let this = reader.this();
                entries(reader, value, this, ExprId::UNKNOWN);
                return extended;
            }
            let expected = reader.part(extended, Part::Stored);
            reader.expect(expected, value);
            function(reader, property, node, value)
        });
    }
    let expected = if object.kind() == "this" && is_function(value) {
        let this = reader.this();
        reader.member_named(this, property.text())
    } else {
        ExprId::UNKNOWN
    };
    let value = reader.read_as(expected, value);
    globals::assignment(reader, target, value);
    if object.kind() == "this" && property.exists() {
        let ty = Comment::of(reader, node).ty(reader, "type");
        reader.assign_field(property.text(), property, ty, value);
    } else if !reader.assign(target.text(), value) {
        reader.read(target);
    }
    value
}
