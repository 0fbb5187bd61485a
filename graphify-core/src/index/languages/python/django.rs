//! The types of Django's managers, query sets and relations, which its metaclasses make at run time.

use super::last_name;
use crate::index::facts::{Expr, ExprId};
use crate::index::language::{GenericBase, ItemType, Returns};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

const HOME: &str = "django/db/models/";
const NARROWING: &str = "all filter exclude order_by reverse distinct none annotate alias only \
    defer using select_related prefetch_related select_for_update union intersection difference \
    extra get_queryset";
const ONE: &str = "get first last earliest latest create aget afirst alast aearliest alatest \
    acreate";
const ONE_AND_FLAG: &str = "get_or_create update_or_create aget_or_create aupdate_or_create";
const MANY: &str = "iterator aiterator bulk_create raw __iter__";

pub const BASES: &[GenericBase] = &[
    GenericBase {
        types: "Model AbstractUser AbstractBaseUser",
        home: HOME,
        item: ItemType::Subclass,
        members: &[(
            Returns::Generic("Manager"),
            "objects _default_manager _base_manager",
        )],
    },
    GenericBase {
        types: "Manager BaseUserManager UserManager",
        home: HOME,
        item: ItemType::Argument(0),
        members: &[
            (Returns::Generic("QuerySet"), NARROWING),
            (Returns::Receiver, "db_manager"),
            (Returns::Item, ONE),
            (Returns::ItemAndFlag, ONE_AND_FLAG),
            (Returns::Items, MANY),
        ],
    },
    GenericBase {
        types: "QuerySet",
        home: HOME,
        item: ItemType::Argument(0),
        members: &[
            (Returns::Receiver, NARROWING),
            (Returns::Item, ONE),
            (Returns::ItemAndFlag, ONE_AND_FLAG),
            (Returns::Items, MANY),
        ],
    },
];

/// What an attribute of a model holds, if `value` declares a manager or a relation.
pub fn attribute_type(reader: &mut Reader<'_>, value: Node<'_>) -> Option<ExprId> {
    if value.kind() != "call" {
        return None;
    }
    let callee = value.field("function");
    let manager = match last_name(callee) {
        "ForeignKey" | "OneToOneField" => return related_model(reader, value),
        "ManyToManyField" => {
            let model = related_model(reader, value)?;
            return Some(reader.builtin(Symbol::of("Manager"), &[model]));
        }
        "as_manager" => callee.field("object"),
        "from_queryset" => callee.field("arguments").first(),
        name if name.ends_with("Manager") => callee,
        _ => return None,
    };
    let base = class_named(reader, manager)?;
    let model = reader.this();
    Some(reader.intern(Expr::Generic {
        base,
        arguments: [model].into(),
    }))
}

/// The classes whose methods a base such as `Manager.from_queryset(OrderQuerySet)` has.
pub fn combined_bases<'t>(base: Node<'t>) -> Option<[Node<'t>; 2]> {
    if base.kind() != "call" || last_name(base) != "from_queryset" {
        return None;
    }
    let manager = base.field("function").field("object");
    Some([manager, base.field("arguments").first()])
}

fn related_model(reader: &mut Reader<'_>, field: Node<'_>) -> Option<ExprId> {
    let arguments = field.field("arguments");
    let mut given = arguments.children();
    let keyword = given.find(|argument| argument.field("name").text() == "to");
    let target = keyword.map_or(arguments.first(), |keyword| keyword.field("value"));
    let class = match target.child("string_content").text() {
        "" => class_named(reader, target)?,
        "self" => reader.own_type(),
        // In "shop.Order" the first part is an application.
        label => reader.lookup(label.rsplit('.').next()?),
    };
    Some(reader.instance(class))
}

/// `Order` or `models.Order`, without recording a use.
fn class_named(reader: &mut Reader<'_>, name: Node<'_>) -> Option<ExprId> {
    match name.kind() {
        "identifier" => Some(reader.lookup(name.text())),
        "attribute" => {
            let module = class_named(reader, name.field("object"))?;
            Some(reader.member_named(module, name.field("attribute").text()))
        }
        _ => None,
    }
}
