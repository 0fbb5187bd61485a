//! NestJS's controllers.

use super::verb;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{Call, annotation, class_around, is_function, items};
use crate::index::conventions::scan::{Mounted, Route, Scan};
use crate::index::facts::{Router, Text};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub static NEST_JS: Convention = Convention {
    families: &["javascript"],
    packages: &["@nestjs", "routing-controllers", "@midwayjs"],
    on_call: Some(global_prefix),
    on_annotation: Some(decorator),
    ..Convention::NONE
};

const APPLICATION: Router = Router::Application(Symbol::of("nestjs"));

fn global_prefix<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    if call.name == "setGlobalPrefix" {
        let place = Mounted::at(Router::Root).below(scan.text(call.argument(0)));
        scan.mount(call.line(), APPLICATION, place);
    }
}

fn decorator<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, method: Node<'t>) {
    let Some(methods) = verb(call.name).filter(|_| is_function(method)) else {
        return;
    };
    let Some(controller) = annotation(class_around(method), &["Controller", "JsonController"])
    else {
        return;
    };
    let version = annotation(method, &["Version"]).map(|own| own.argument(0));
    let version = scan.string(version.unwrap_or(controller.option("version")));
    let versioned = Mounted::at(APPLICATION).below(
        version
            .map(|number| format!("v{number}"))
            .unwrap_or_default(),
    );
    let prefixes = match controller.argument(0) {
        options if options.kind() == "object" => controller.option("path"),
        given => given,
    };
    for prefix in paths(scan, prefixes) {
        for path in paths(scan, call.argument(0)) {
            let place = versioned.clone().below(prefix.clone()).below(path);
            let handlers = vec![scan.definition(method)];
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
