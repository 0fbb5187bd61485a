//! Packages, imports, types and their members.

use super::patterns;
use crate::graph::Kind;
use crate::index::facts::{DefKind, Expr, ExprId, Role};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

pub fn read(reader: &mut Reader<'_>, node: Node<'_>) {
    let name = node.field("name");
    match node.kind() {
        "package_clause" if !node.field("body").exists() => {
            reader.enter_namespace(name.text().split('.'), DefKind::Qualifier);
        }
        "package_clause" | "package_object" => reader.within(reader.scope(), node, |reader| {
            reader.enter_namespace(name.text().split('.'), DefKind::Qualifier);
            reader.children(node.field("body"));
        }),
        "import_declaration" => imports(reader, node),
        "class_definition" if node.child("modifiers").has("implicit") => {
            extension(reader, node, node.field("class_parameters").first());
        }
        "extension_definition" => extension(reader, node, node.child("parameters").first()),
        "class_definition" | "object_definition" | "full_enum_case" => {
            class(reader, Kind::Class, node);
        }
        "given_definition" if node.field("body").kind() == "with_template_body" => {
            class(reader, Kind::Class, node);
        }
        "trait_definition" => class(reader, Kind::Trait, node),
        "enum_definition" => class(reader, Kind::Enum, node),
        "simple_enum_case" => {
            reader.define(Kind::Variant, name, node, node.field("extend"));
        }
        "function_definition" | "function_declaration" => function(reader, node),
        "val_definition" | "var_definition" | "val_declaration" | "var_declaration" => {
            variable(reader, node);
        }
        "given_definition" => {
            let ty = node.field("return_type");
            reader.variable(Kind::Variable, name, node, ty, node.field("body"));
        }
        "type_definition" => {
            let def = reader.define(Kind::Type, name, node, node.absent());
            reader.def(def).value = reader.within(def, node, |reader| {
                type_parameters(reader, node);
                reader.ty(node.field("type"))
            });
        }
        // What a trait says it will be mixed into lends it members, but is no supertype.
        "self_type" => {
            let this = reader.this();
            reader.local(node.first().text(), this, this);
            for ty in intersected(node.nth(1)) {
                let required = reader.in_header(|reader| reader.ty(ty));
                reader.def(reader.scope()).operands.push(required);
            }
        }
        "export_declaration" | "access_modifier" => {}
        _ => {
            reader.children(node);
        }
    }
}

/// Reads `import a.b.C, d.{E => F, _}`.
fn imports(reader: &mut Reader<'_>, node: Node<'_>) {
    let mut path = Vec::new();
    for part in node.all_children() {
        if part.kind() == "identifier" && part.field_name() == "path" {
            path.push(part);
        } else if part.kind() == "namespace_selectors" {
            for selector in part.children() {
                import(reader, &path, selector);
            }
            path.clear();
        } else if matches!(part.kind(), "namespace_wildcard" | "as_renamed_identifier") {
            import(reader, &path, part);
            path.clear();
        } else if part.kind() == "," {
            if let Some(last) = path.pop() {
                import(reader, &path, last);
            }
            path.clear();
        }
    }
    if let Some(last) = path.pop() {
        import(reader, &path, last);
    }
}

fn import(reader: &mut Reader<'_>, path: &[Node<'_>], selector: Node<'_>) {
    let segments = path.iter().map(|segment| segment.text());
    let mut segments = segments.filter(|segment| *segment != "_root_").peekable();
    let package = segments.clone();
    let package: Vec<_> = package
        .take_while(|segment| !segment.starts_with(char::is_uppercase))
        .collect();
    // An import may start at an object or a variable that is in scope.
    let mut source = match segments.peek() {
        Some(&first) if package.is_empty() || reader.is_local(first) => {
            segments.next();
            reader.name(path[0])
        }
        _ => reader.absolute([]),
    };
    for segment in segments {
        source = reader.path_named(source, segment);
    }
    if selector.kind() == "namespace_wildcard" {
        reader.import(source, &package.join("."), selector);
        // The scope of a class has no wildcards of its own.
        let fits = |kind| !matches!(kind, DefKind::Type | DefKind::Extension);
        reader.hoisted(fits, |reader| reader.wildcard(source));
        return;
    }
    let name = selector.field("name").or(selector);
    let target = reader.path_named(source, name.text());
    reader.import(target, &package.join("."), selector);
    reader.alias(selector.field("alias").or(name).text(), target);
}

fn type_parameters(reader: &mut Reader<'_>, node: Node<'_>) {
    for parameter in node.child("type_parameters").children() {
        let name = parameter.field("name").or(parameter);
        if name.kind() == "identifier" {
            let bound = match parameter.next() {
                next if next.kind() == "upper_bound" => next,
                _ => parameter.child("upper_bound"),
            };
            reader.type_parameter(name, bound.children());
        }
    }
}

/// The types of `A with B` or `A & B`, in order.
fn intersected(ty: Node<'_>) -> Vec<Node<'_>> {
    let mut types = Vec::new();
    let mut pending = vec![ty];
    while let Some(ty) = pending.pop() {
        match ty.kind() {
            "compound_type" => pending.extend(ty.children()),
            "infix_type" if ty.field("operator").text() == "&" => {
                pending.extend([ty.field("left"), ty.field("right")]);
            }
            _ => types.push(ty),
        }
    }
    types.reverse();
    types
}

/// Reads `A with B`. The later of two traits wins.
fn bases<'t>(reader: &mut Reader<'_>, listed: impl Iterator<Item = Node<'t>>) {
    let types: Vec<_> = listed.flat_map(intersected).collect();
    for ty in types.into_iter().rev() {
        reader.base(ty);
    }
}

fn class(reader: &mut Reader<'_>, kind: Kind, node: Node<'_>) {
    let body = node.field("body");
    let def = reader.define(kind, node.field("name"), node, body);
    reader.within(def, node, |reader| {
        type_parameters(reader, node);
        for parameter in node.fields("class_parameters").flat_map(Node::children) {
            let ty = reader.ty_as(Role::FieldType, parameter.field("type"));
            reader.declare_field(parameter.field("name"), parameter, ty, ty);
            reader.read(parameter.field("default_value"));
        }
        // The class stands for its constructor unless there are others to tell it from.
        if body
            .children()
            .any(|own| own.field("name").text() == "this")
        {
            let list = node.field("class_parameters");
            let primary = reader.define(Kind::Constructor, node.field("name"), list.or(node), body);
            reader.function_body(primary, list, |reader| {
                list.children().for_each(|own| parameter(reader, own, true));
            });
        }
        let clause = node.field("extend");
        bases(
            reader,
            clause.fields("type").chain(node.fields("return_type")),
        );
        for arguments in clause.fields("arguments") {
            reader.read(arguments);
        }
        if node.has("case") || node.kind() == "full_enum_case" {
            let copy = reader.hidden(DefKind::Function, "copy");
            reader.def(copy).value = reader.this();
            reader.def(copy).is_variadic = true;
        }
        reader.children(body);
    });
}

/// Reads `new A(x)` or `new A with B { .. }`.
pub fn instance(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let body = node.child("template_body");
    let ty = node.first();
    let mut made = ExprId::UNKNOWN;
    if ty != body {
        let class = ty.field("base").or(ty);
        let named = reader.type_name(class.field("type").or(class));
        reader.invoke(named, class, node.child("arguments").children());
        made = if class.kind() == "generic_type" {
            reader.ty(class)
        } else {
            reader.instance(named)
        };
    }
    if !body.exists() && ty.kind() != "compound_type" {
        return made;
    }
    let def = reader.hidden(DefKind::Type, "");
    reader.within(def, node, |reader| {
        bases(reader, [ty].into_iter().filter(|ty| *ty != body));
        reader.children(body);
    });
    let anonymous = reader.intern(Expr::Def(def));
    reader.instance(anonymous)
}

/// Reads an implicit class or an `extension`, whose methods the type of `receiver` gains.
fn extension(reader: &mut Reader<'_>, node: Node<'_>, receiver: Node<'_>) {
    let ty = receiver.field("type");
    let def = reader.extension(node.field("name").or(ty).text());
    reader.within(def, node, |reader| {
        type_parameters(reader, node);
        let target = reader.in_header(|reader| reader.type_name(ty));
        reader.extend(target);
        let this = reader.this();
        reader.local(receiver.field("name").text(), this, this);
        for body in node.fields("body") {
            reader.read(body);
        }
    });
}

fn function(reader: &mut Reader<'_>, node: Node<'_>) {
    let name = node.field("name");
    let body = node.field("body");
    let kind = if name.text() == "this" {
        Kind::Constructor
    } else {
        Kind::Function
    };
    let def = reader.define(kind, name, node, body);
    reader.def(def).is_abstract = !body.exists();
    reader.function_body(def, node, |reader| {
        type_parameters(reader, node);
        let lists = node.children().filter(|own| own.kind() == "parameters");
        for (position, list) in lists.enumerate() {
            // A call is matched by its first list alone.
            let is_counted = position == 0 && !list.has("implicit") && !list.has("using");
            for own in list.children() {
                parameter(reader, own, is_counted);
            }
        }
        reader.result(node.field("return_type"));
        reader.returns(body);
    });
}

fn parameter(reader: &mut Reader<'_>, node: Node<'_>, is_counted: bool) {
    let name = node.field("name");
    let default = node.field("default_value");
    let declared = node.field("type");
    let ty = reader.ty_as(Role::ParameterType, declared);
    reader.read(default);
    if declared.kind() == "repeated_parameter_type" {
        return reader.rest_parameter(name, ty);
    }
    if is_counted {
        reader.parameter_of(ty, default.exists());
    }
    reader.local(name.text(), ty, ty);
}

fn variable(reader: &mut Reader<'_>, node: Node<'_>) {
    let target = node.field("pattern").or(node.field("name"));
    let value = node.field("value");
    if target.kind() != "identifier" {
        let value = reader.read(value);
        return patterns::bind(reader, target, value);
    }
    let kind = if node.has("val") && target.text().starts_with(char::is_uppercase) {
        Kind::Constant
    } else {
        Kind::Variable
    };
    reader.variable(kind, target, node, node.field("type"), value);
}
