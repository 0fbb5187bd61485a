//! Inertia, where a controller renders a component of the front end by its path below `Pages`.

use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::Scan;
use crate::index::conventions::scan::syntax::Call;
use crate::index::facts::{Space, Target};

pub static INERTIA: Convention = Convention {
    families: &["javascript", "php"],
    packages: &["@inertiajs", "inertiajs"],
    on_file: Some(page),
    on_call: Some(call),
    ..Convention::NONE
};

fn key(name: &str) -> String {
    format!("inertia:{name}")
}

fn page(scan: &mut Scan<'_, '_, '_>) {
    let below = scan
        .path
        .split_once("/Pages/")
        .or(scan.path.split_once("/pages/"));
    if let Some((name, _)) = below.and_then(|(_, below)| below.rsplit_once('.')) {
        let module = scan.reader.own_module();
        let component = Target::Value(scan.reader.member_named(module, "default"));
        scan.claims
            .provides(1, component, Space::Template, key(name));
    }
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let renders =
        call.name == "inertia" || call.name == "render" && call.receiver.text() == "Inertia";
    if renders && let Some(name) = scan.string(call.argument(0)) {
        scan.uses(call.site, EdgeLabel::RENDERS, Space::Template, key(&name));
    }
}
