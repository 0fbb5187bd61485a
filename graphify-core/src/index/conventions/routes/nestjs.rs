//! NestJS's controllers.

use super::verb;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, annotation, class_around, entry, is_function, items, last_name,
};
use crate::index::conventions::scan::{Mounted, Route, Scan};
use crate::index::facts::{Router, Target, Text};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub static NEST_JS: Convention = Convention {
    families: &["javascript"],
    packages: &["@nestjs", "routing-controllers", "@midwayjs"],
    on_call: Some(application),
    on_annotation: Some(decorator),
    ..Convention::NONE
};

const APPLICATION: Router = Router::Application(Symbol::of("nestjs"));
/// The controllers that name no version. It is mounted only if the application has a default one.
const USUAL_VERSION: Router = Router::Application(Symbol::of("nestjs default version"));

/// Where the routes of a controller or a module are: below a path that it is given, or else in the application.
fn place_of(class: Option<Target>) -> Mounted {
    let own = class.map(Router::Definition);
    let routers = own.into_iter().chain([USUAL_VERSION, APPLICATION]);
    Mounted::at(Router::FirstMounted(routers.collect()))
}

/// The list of `RouterModule.register([{ path, module, children }])`.
fn mount_modules<'t>(scan: &mut Scan<'_, '_, 't>, list: Node<'t>, parent: &Mounted) {
    for item in items(list) {
        let place = parent.clone().below(scan.text(entry(item, "path")));
        let module = entry(item, "module").or(item);
        let child = Router::Definition(Target::Value(scan.value(module)));
        scan.mount(item.line(), child, place.clone());
        mount_modules(scan, entry(item, "children"), &place);
    }
}

fn application<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    if call.name == "setGlobalPrefix" {
        let place = Mounted::at(Router::Root).below(scan.text(call.argument(0)));
        scan.mount(call.line(), APPLICATION, place);
    } else if call.receiver.text() == "RouterModule" && call.name == "register" {
        mount_modules(scan, scan.follow(call.argument(0)), &place_of(None));
    } else if call.name == "enableVersioning"
        && let Some(number) = scan.string(call.option("defaultVersion"))
        && matches!(last_name(call.option("type")), "URI" | "")
    {
        let place = Mounted::at(APPLICATION).below(format!("v{number}"));
        scan.mount(call.line(), USUAL_VERSION, place);
    }
}

fn decorator<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, target: Node<'t>) {
    if call.name == "Module" {
        let place = place_of(Some(scan.definition(target)));
        for controller in items(call.option("controllers")) {
            let child = Router::Definition(Target::Value(scan.value(controller)));
            scan.mount(call.line(), child, place.clone());
        }
    }
    let Some(methods) = verb(call.name).filter(|_| is_function(target)) else {
        return;
    };
    let Some(controller) = annotation(class_around(target), &["Controller", "JsonController"])
    else {
        return;
    };
    let version = annotation(target, &["Version"]).map(|own| own.argument(0));
    let version = version.unwrap_or(controller.option("version"));
    let versioned = match scan.string(version) {
        Some(number) => Mounted::at(APPLICATION).below(format!("v{number}")),
        None if version.exists() => Mounted::at(APPLICATION),
        None => place_of(Some(scan.definition(class_around(target)))),
    };
    let prefixes = match controller.argument(0) {
        options if options.kind() == "object" => controller.option("path"),
        given => given,
    };
    for prefix in paths(scan, prefixes) {
        for path in paths(scan, call.argument(0)) {
            let place = versioned.clone().below(prefix.clone()).below(path);
            let handlers = vec![scan.definition(target)];
            scan.route(call.line(), Route::new(methods, place, handlers));
        }
    }
}

fn paths<'t>(scan: &Scan<'_, '_, 't>, given: Node<'t>) -> Vec<Text> {
    if !given.exists() {
        return vec![Text::default()];
    }
    items(given)
        .into_iter()
        .take(8)
        .map(|path| scan.text(path))
        .collect()
}
