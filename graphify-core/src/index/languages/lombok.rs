//! The accessors and builders that Lombok generates for a Java class.
//!
//! They are no nodes. They give calls their types, and a call of one is a read or a write of its field.

use crate::index::facts::{DefKind, Expr, ExprId};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

/// The annotation `name` of a class or a field.
fn annotation<'t>(declaration: Node<'t>, name: &str) -> Option<Node<'t>> {
    let mut annotations = declaration.child("modifiers").children();
    annotations.find(|own| own.field("name").text().rsplit('.').next() == Some(name))
}

fn has(declaration: Node<'_>, names: &[&str]) -> bool {
    names
        .iter()
        .any(|name| annotation(declaration, name).is_some())
}

/// The value that an annotation gives for `key`, without quotes.
fn setting<'t>(annotation: Option<Node<'t>>, key: &str) -> Option<&'t str> {
    let mut pairs = annotation?.field("arguments").children();
    let pair = pairs.find(|pair| pair.field("key").text() == key)?;
    Some(pair.field("value").text().trim_matches('"'))
}

/// `getName` for `get` and `name`.
fn prefixed(prefix: &str, name: &str) -> String {
    let mut letters = name.chars();
    let mut joined = prefix.to_owned();
    joined.extend(letters.next().into_iter().flat_map(char::to_uppercase));
    joined.extend(letters);
    joined
}

/// The declaration and the name of each field that instances of `class` have.
fn fields<'t>(class: Node<'t>) -> impl Iterator<Item = (Node<'t>, &'t str)> {
    let body = class.field("body");
    let members = body.child("enum_body_declarations").or(body).children();
    let declared = members
        .filter(|member| member.kind() == "field_declaration")
        .flat_map(|field| field.fields("declarator").map(move |one| (field, one)));
    let components = class.field("parameters").children().map(|own| (own, own));
    declared
        .chain(components)
        .map(|(field, declarator)| (field, declarator.field("name").text()))
}

/// Adds what the annotations of `class` and of its fields ask for. The reader is in that class.
pub fn generate(reader: &mut Reader<'_>, class: Node<'_>) {
    let this = reader.this();
    let has_getters = has(class, &["Data", "Getter", "Value"]);
    let has_setters = has(class, &["Data", "Setter"]);
    let has_withers = has(class, &["With"]);
    let class_style = annotation(class, "Accessors");
    for (declaration, name) in fields(class) {
        let is_instance = !declaration.child("modifiers").has("static");
        let wants = |by_class, own| by_class && is_instance || has(declaration, &[own]);
        let wants_getter = wants(has_getters, "Getter");
        let wants_setter = wants(has_setters, "Setter");
        let wants_wither = wants(has_withers, "With");
        if !wants_getter && !wants_setter && !wants_wither {
            continue;
        }
        let field = reader.member_named(this, name);
        let is_boolean = declaration.field("type").text() == "boolean";
        // The accessors of `boolean isOpen` are `isOpen` and `setOpen`.
        let property = match name.strip_prefix("is") {
            Some(rest) if is_boolean && rest.starts_with(char::is_uppercase) => rest,
            _ => name,
        };
        let style = annotation(declaration, "Accessors").or(class_style);
        let is_fluent = setting(style, "fluent") == Some("true");
        let named = |prefix| {
            if is_fluent {
                name.to_owned()
            } else {
                prefixed(prefix, property)
            }
        };
        if wants_getter {
            reader.getter(&named(if is_boolean { "is" } else { "get" }), field);
        }
        if wants_setter {
            // Whether it returns the object may be set in lombok.config. If not, no code uses the result.
            reader.setter(&named("set"), field, this);
        }
        if wants_wither {
            reader.setter(&prefixed("with", property), field, this);
        }
    }
    let mut members = class.field("body").children();
    let on_constructor = || {
        let constructor = members.find(|member| {
            member.kind() == "constructor_declaration" && has(*member, &["Builder"])
        });
        annotation(constructor?, "Builder")
    };
    let asked = annotation(class, "Builder").or(annotation(class, "SuperBuilder"));
    if let Some(asked) = asked.or_else(on_constructor) {
        builder(reader, class, asked, this);
    }
}

fn builder(reader: &mut Reader<'_>, class: Node<'_>, asked: Node<'_>, built: ExprId) {
    let option = |key| setting(Some(asked), key);
    let starter = option("builderMethodName").unwrap_or("builder");
    let usual_name = format!("{}Builder", class.field("name").text());
    let superclass = reader.def(reader.scope()).operands.first().copied();
    let def = reader.hidden(
        DefKind::Type,
        option("builderClassName").unwrap_or(&usual_name),
    );
    let builder = reader.within(def, class, |reader| {
        let builder = reader.this();
        for (_, name) in fields(class) {
            let field = reader.member_named(built, name);
            match option("setterPrefix") {
                Some(prefix) => reader.setter(&prefixed(prefix, name), field, builder),
                None => reader.setter(name, field, builder),
            }
        }
        let build = reader.hidden(
            DefKind::Function,
            option("buildMethodName").unwrap_or("build"),
        );
        reader.def(build).value = built;
        builder
    });
    if let Some(superclass) = superclass
        && has(class, &["SuperBuilder"])
    {
        let callee = reader.member_named(superclass, starter);
        let arguments = Box::default();
        let inherited = reader.intern(Expr::Call { callee, arguments });
        reader.def(def).operands.push(inherited);
    }
    for name in [starter, "toBuilder"] {
        let method = reader.hidden(DefKind::Function, name);
        reader.def(method).value = builder;
    }
}
