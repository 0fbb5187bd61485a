//! Tables, and the statements, models and queries that name them.
//!
//! Tests are left out: their tables are fixtures, and "who writes to this table" asks about the product.

pub mod models;
pub mod mybatis;
pub mod queries;
pub mod schema;
pub mod sql;
