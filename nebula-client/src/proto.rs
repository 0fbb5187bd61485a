//! The protobuf messages of `GraphService`, generated from `proto/`.
#![allow(dead_code, missing_docs, unused_qualifications, clippy::all)]

pub mod common {
    include!(concat!(env!("OUT_DIR"), "/nebula.proto.common.rs"));
}

pub mod graph {
    include!(concat!(env!("OUT_DIR"), "/nebula.proto.graph.rs"));
}

pub mod vector {
    include!(concat!(env!("OUT_DIR"), "/nebula.proto.vector.rs"));
}

impl std::fmt::Debug for graph::AuthRequest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AuthRequest")
            .field("username", &self.username)
            .finish_non_exhaustive()
    }
}

/// A text field. The protocol declares them as bytes.
pub(crate) fn text(field: &[u8]) -> String {
    String::from_utf8_lossy(field).into_owned()
}
