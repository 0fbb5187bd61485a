//! Protocol Buffers: messages, enums and services.

use std::sync::LazyLock;

use super::search_path;
use crate::graph::Kind;
use crate::index::facts::{DefKind, ExprId, Role};
use crate::index::language::{FileScope, Language, MemberScope, Rules};
use crate::index::reader::Reader;
use crate::index::syntax::{Grammar, Node};

pub static PROTOBUF: Language = Language {
    extensions: &["proto"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_proto::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "protobuf",
        find_module: |layout, file, path| {
            search_path::find(layout, file, path, &["proto", "protos"], &[""])
        },
        file_scope: FileScope::Global,
        // A message sees the types that are nested in it and in the messages around it.
        member_scope: MemberScope::ImplicitSelf,
        ..Rules::PLAIN
    },
};

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "package" => reader.enter_namespace(node.first().text().split('.'), DefKind::Namespace),
        "import" => {
            let path = node.field("path").text().trim_matches(['"', '\'']);
            let module = reader.module(path);
            reader.import(module, path, node);
        }
        "message" => container(reader, Kind::Struct, node, node.child("message_body")),
        "enum" => container(reader, Kind::Enum, node, node.child("enum_body")),
        "service" => container(reader, Kind::Interface, node, node.child("{")),
        "enum_field" => {
            reader.define(Kind::Variant, node.first(), node, node.child("="));
        }
        "field" | "map_field" | "oneof_field" => {
            let ty = reader.ty_as(Role::FieldType, node.child("type").first());
            reader.declare_field(node.child("identifier"), node, ty, ty);
        }
        "rpc" => {
            let def = reader.define(Kind::Method, node.first(), node, node.child("{"));
            reader.def(def).is_abstract = true;
            reader.function_body(def, node, |reader| {
                reader.parameter(node.nth(1), false);
                reader.result(node.nth(2));
            });
        }
        "message_or_enum_type" => {
            let mut named = if node.text().starts_with('.') {
                let root = reader.absolute([]);
                reader.path(root, node.first())
            } else {
                reader.free_name(node.first())
            };
            for segment in node.children().skip(1) {
                named = reader.path(named, segment);
            }
            return named;
        }
        _ => {
            reader.children(node);
        }
    }
    ExprId::UNKNOWN
}

fn container(reader: &mut Reader<'_>, kind: Kind, node: Node<'_>, body: Node<'_>) {
    let def = reader.define(kind, node.first(), node, body);
    reader.within(def, node, |reader| reader.children(node));
}
