//! Routes, and the requests that reach them.

pub mod aspnet;
pub mod axum;
pub mod clients;
pub mod django;
pub mod express;
pub mod fastapi;
pub mod files;
pub mod go;
pub mod grpc;
pub mod laravel;
pub mod nestjs;
pub mod rails;
pub mod spring;
pub mod tauri;

use super::scan::syntax::{items, last_name};
use crate::http::Methods;
use crate::index::syntax::Node;

/// The method that a value names, as `"post"`, `RequestMethod.POST` and `http.MethodPost` do.
fn method_named(node: Node<'_>) -> Option<Methods> {
    let name = last_name(node).trim_matches(['"', '\'', '`', ':']);
    Methods::named(name.strip_prefix("Method").unwrap_or(name))
}

/// The methods of a list, or of one value. Any, if it is absent.
fn methods_listed(node: Node<'_>) -> Methods {
    items(node).into_iter().filter_map(method_named).collect()
}

/// The method that a function of a router is named after.
fn verb(name: &str) -> Option<Methods> {
    match name {
        "all" | "All" | "any" | "Any" => Some(Methods::ANY),
        _ => Methods::named(name),
    }
}
