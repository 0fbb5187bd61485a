//! Tests of the public API, against the encoder and the fake server.

mod agreement;
mod arrow;
mod cluster;
mod generate;
mod hostile;
mod import;
mod live;
mod printing;
mod reading;
mod round_trip;
mod scan;
mod session;
mod tls;
mod transaction;

use nebula_client::testing::ResultBuilder;
use nebula_client::{Response, Table};

fn table(result: &ResultBuilder) -> Table {
    Response::decode(result.encode()).unwrap().table.unwrap()
}

/// The bytes of every conformance vector, by name.
fn vectors() -> Vec<(String, Vec<u8>)> {
    let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vectors")).unwrap();
    let paths = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("bin".as_ref()));
    let mut vectors: Vec<_> = paths
        .map(|path| {
            (
                path.file_stem().unwrap().to_string_lossy().into(),
                std::fs::read(path).unwrap(),
            )
        })
        .collect();
    vectors.sort();
    vectors
}

fn vector(number: usize) -> Response {
    Response::decode(vectors().swap_remove(number - 1).1).unwrap()
}
