//! Spring's beans, where a string names one: `@PreAuthorize("@auth.allows(..)")` and `@Qualifier("primary")`.

use std::sync::LazyLock;

use heck::ToUpperCamelCase;
use regex::Regex;

use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::Scan;
use crate::index::conventions::scan::syntax::{Call, class_around, is_class, methods, name_of};
use crate::index::facts::{Space, Target};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub static BEANS: Convention = Convention {
    families: &["jvm"],
    packages: &["org.springframework"],
    on_annotation: Some(annotated),
    ..Convention::NONE
};

static BEAN_CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"@([A-Za-z0-9_]+)\.([A-Za-z0-9_]+)\(").unwrap());

fn annotated<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, target: Node<'t>) {
    let given = call
        .argument(0)
        .or(call.option("value"))
        .or(call.option("name"));
    match call.name {
        "Service" | "Component" | "Repository" | "Named" if is_class(target) => {
            let Some(name) = scan.string(given) else {
                return;
            };
            for method in methods(target) {
                scan.provides(method, Space::Bean, format!("{name}.{}", name_of(method)));
            }
            scan.provides(target, Space::Bean, name);
        }
        "Bean" => {
            let name = scan.string(given).unwrap_or_else(|| name_of(target).into());
            scan.provides(target, Space::Bean, name);
        }
        "Qualifier" | "Resource" | "DependsOn" => {
            if let Some(name) = scan.string(given) {
                scan.uses(call.node, EdgeLabel::BEAN_NAME, Space::Bean, name);
            }
        }
        // JUnit's provider of arguments is named the same way.
        "MethodSource" => {
            let name = scan.string(given).unwrap_or_else(|| name_of(target).into());
            let class = scan.class_value(class_around(target));
            let provider = scan.method(class, &name);
            scan.links(call.node, EdgeLabel::CALLBACK, provider);
        }
        _ => expressions(scan, call),
    }
}

fn expressions<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let arguments = call.node.text().get(1..).unwrap_or_default();
    if !arguments.contains('@') {
        return;
    }
    for found in BEAN_CALL.captures_iter(arguments) {
        let (_, [bean, method]) = found.extract();
        scan.uses(
            call.node,
            EdgeLabel::BEAN,
            Space::Bean,
            format!("{bean}.{method}"),
        );
        // A bean without a name of its own has its class's.
        let by_class = Target::Named {
            family: Symbol::of("jvm"),
            owner: Some(Symbol::of(&bean.to_upper_camel_case())),
            name: Symbol::of(method),
        };
        scan.links(call.node, EdgeLabel::BEAN, by_class);
    }
}
