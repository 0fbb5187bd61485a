//! PHP's callables in arrays and strings, WordPress's hooks, and Laravel's facades.

use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, class_around, is_string, items, methods, name_of, unquoted,
};
use crate::index::conventions::scan::{Scan, returned};
use crate::index::facts::{Expr, Space, Target};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub static PHP_CALLABLES: Convention = Convention {
    families: &["php"],
    on_call: Some(call),
    on_class: Some(facade),
    on_string: Some(in_array),
    ..Convention::NONE
};

/// What a callable stands for: `[Class::class, 'method']`, `'Class@method'`, `'Class::method'` or `'function'`.
pub fn callable<'t>(scan: &mut Scan<'_, '_, 't>, node: Node<'t>) -> Option<Target> {
    if let [object, name] = items(node)[..] {
        let is_object = object.kind() == "variable_name"
            || object.text().ends_with("::class")
            || object.text() == "__CLASS__";
        return (is_object && is_string(name)).then(|| method_of(scan, object, unquoted(name)));
    }
    let text = scan.string(node)?;
    let (class, name) = match text.split_once('@').or(text.split_once("::")) {
        Some((class, method)) => (class.rsplit('\\').next(), method),
        None => (None, text.rsplit('\\').next()?),
    };
    Some(Target::Named {
        family: Symbol::of("php"),
        owner: class.map(Symbol::of),
        name: Symbol::of(name),
    })
}

/// The method `name` of an object, or of a class that is written as `Class::class` or in a string.
pub fn method_of<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>, name: &str) -> Target {
    if is_string(class) {
        return Target::Named {
            family: Symbol::of("php"),
            owner: unquoted(class).rsplit('\\').next().map(Symbol::of),
            name: Symbol::of(name),
        };
    }
    let value = match class.text() {
        "__CLASS__" => scan.class_value(class_around(class)),
        _ => scan.value(class),
    };
    scan.method(value, name)
}

/// An array is a callable wherever it stands.
fn in_array<'t>(scan: &mut Scan<'_, '_, 't>, string: Node<'t>) {
    let item = string.parent_if("array_element_initializer");
    let array = item.parent();
    let is_second_of_two = item.first() == string && array.nth(1) == item && !array.nth(2).exists();
    if is_second_of_two && let Some(target) = callable(scan, array) {
        scan.links(string, EdgeLabel::CALLABLE, target);
    }
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let position = match call.name {
        "do_action" | "apply_filters" | "do_action_ref_array" | "apply_filters_ref_array" => {
            return scan.uses(
                call.site,
                EdgeLabel::EVENT,
                Space::Event,
                scan.text(call.argument(0)),
            );
        }
        _ if call.node.kind() == "scoped_call_expression" => return through_facade(scan, call),
        "call_user_func"
        | "call_user_func_array"
        | "array_map"
        | "spl_autoload_register"
        | "set_error_handler"
        | "set_exception_handler"
        | "register_shutdown_function"
        | "ob_start" => 0,
        "add_action"
        | "add_filter"
        | "add_shortcode"
        | "register_activation_hook"
        | "register_deactivation_hook"
        | "register_uninstall_hook"
        | "usort"
        | "uasort"
        | "uksort"
        | "array_filter"
        | "array_walk"
        | "array_reduce"
        | "preg_replace_callback" => 1,
        "add_meta_box" | "add_settings_field" | "add_settings_section" => 2,
        "add_menu_page" | "add_options_page" => 4,
        "add_submenu_page" => 5,
        _ => return,
    };
    let given = call.argument(position);
    let Some(target) = callable(scan, given) else {
        return;
    };
    if matches!(call.name, "add_action" | "add_filter") {
        let hook = scan.text(call.argument(0));
        scan.claims
            .provides(call.line(), target.clone(), Space::Event, hook);
    }
    if is_string(given) {
        scan.links(given, EdgeLabel::CALLABLE, target);
    }
}

/// A facade stands for the class that its accessor returns, or that its comment names.
fn facade<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>) {
    let Some(accessor) = methods(class).find(|method| name_of(*method) == "getFacadeAccessor")
    else {
        return;
    };
    let named = returned(accessor);
    let documented = ["@mixin ", "@see "]
        .iter()
        .find_map(|tag| class.previous().text().split_once(tag));
    let behind = match documented.and_then(|(_, rest)| rest.split_whitespace().next()) {
        _ if named.text().ends_with("::class") => scan.value(named),
        Some(name) if name.starts_with('\\') => scan.reader.absolute(name[1..].split('\\')),
        Some(name) => {
            let scope = scan.enclosing(class);
            scan.reader.intern(Expr::Name {
                name: Symbol::of(name),
                scope,
            })
        }
        None => return,
    };
    // With that class as a supertype, the resolver finds what is called on the facade.
    let instance = scan.reader.instance(behind);
    let facade = scan.enclosing(class);
    scan.reader.def(facade).operands.push(instance);
}

/// Laravel's gates and events take callables in strings too.
fn through_facade<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let last = call.last_argument();
    let names_method = is_string(last)
        && last.text().contains('@')
        && matches!(call.name, "define" | "listen" | "composer");
    if names_method && let Some(target) = callable(scan, last) {
        scan.links(last, EdgeLabel::CALLABLE, target);
    }
}
