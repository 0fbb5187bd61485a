//! Tables, and the statements, models and queries that name them; and the messages of Protocol Buffers.
//!
//! Tests are left out: their tables are fixtures, and "who writes to this table" asks about the product.

#[cfg(feature = "lang-protobuf")]
pub mod messages;
pub mod models;
pub mod mybatis;
pub mod named;
pub mod prisma;
pub mod queries;
pub mod relations;
#[cfg(feature = "lang-sql")]
pub mod schema;
pub mod sql;
