//! Spring's request mappings, JAX-RS resources and Feign clients.

use super::methods_listed;
use crate::http::Methods;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{Call, annotation, class_around, is_function, items};
use crate::index::conventions::scan::{Mounted, Route, Scan};
use crate::index::facts::{Claim, Router, Text};
use crate::index::syntax::Node;

pub static SPRING: Convention = Convention {
    families: &["jvm"],
    packages: &["org.springframework", "jakarta.ws.rs", "javax.ws.rs"],
    on_annotation: Some(mapping),
    ..Convention::NONE
};

fn mapping<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, method: Node<'t>) {
    let verb = call
        .name
        .strip_suffix("Mapping")
        .or(call.name.strip_suffix("Exchange"));
    let (methods, own) = match verb {
        _ if !is_function(method) => return,
        Some("Request") => (methods_listed(call.option("method")), Some(call)),
        Some(verb) if let Some(methods) = Methods::named(verb) => (methods, Some(call)),
        // JAX-RS writes `@GET`, and the path apart from it.
        None if !call.argument(0).exists()
            && let Some(methods) = Methods::named(call.name) =>
        {
            (methods, annotation(method, &["Path"]))
        }
        _ => return,
    };
    let class = class_around(method);
    let feign = annotation(class, &["FeignClient"]);
    let is_client = feign.is_some() || call.name.ends_with("Exchange");
    let base = feign
        .map(|feign| scan.text(feign.option("path")))
        .unwrap_or_default();
    for prefix in paths(
        scan,
        annotation(class, &["RequestMapping", "HttpExchange", "Path"]),
    ) {
        for path in paths(scan, own) {
            let place = Mounted::at(Router::Root).below(prefix.clone()).below(path);
            if is_client {
                let claim = Claim::Requests {
                    from: scan.enclosing(method),
                    methods,
                    url: place.prefix,
                    base: base.clone(),
                    through: None,
                    is_certain: true,
                };
                scan.claims.add(call.line(), claim);
            } else {
                let handlers = vec![scan.definition(method)];
                scan.route(call.line(), Route::new(methods, place, handlers));
            }
        }
    }
}

/// The paths of a mapping. With none it has the empty one.
fn paths<'t>(scan: &Scan<'_, '_, 't>, mapping: Option<Call<'t>>) -> Vec<Text> {
    let given = mapping.map(|call| {
        call.argument(0)
            .or(call.option("value"))
            .or(call.option("path"))
    });
    let paths: Vec<_> = given
        .into_iter()
        .flat_map(items)
        .take(8)
        .map(|path| scan.text(path))
        .collect();
    if paths.is_empty() {
        vec![Text::default()]
    } else {
        paths
    }
}
