//! Which specifiers name something from outside the project.

use super::paths::package_of;
use crate::index::facts::Ecosystem;
use crate::index::layout::Layout;

const NODE_MODULES: &str = "assert async_hooks buffer child_process cluster console constants \
    crypto dgram diagnostics_channel dns domain events fs http http2 https inspector module net os \
    path perf_hooks process punycode querystring readline repl stream string_decoder timers tls \
    trace_events tty url util v8 vm wasi worker_threads zlib";

/// Whether a specifier names a module of the runtime, or a package that a `package.json` depends on.
pub fn is_dependency(layout: &Layout, specifier: &str) -> bool {
    // SvelteKit's own modules, icons that a plugin makes, and an application that has no `package.json`.
    let generated = ["$app/", "$env/", "~icons/", "<"];
    if generated.iter().any(|start| specifier.starts_with(start)) {
        return true;
    }
    let package = package_of(specifier);
    // A member of the workspace is a dependency too, but its source should have been found.
    if package.is_empty() || layout.package(Ecosystem::Npm, package).is_some() {
        return false;
    }
    let has_scheme = package.contains(':');
    has_scheme
        || NODE_MODULES.split(' ').any(|module| module == package)
        || layout.depends_on(Ecosystem::Npm, package)
}
