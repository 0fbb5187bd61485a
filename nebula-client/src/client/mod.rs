//! Sessions over gRPC, and what is built on them.
//!
//! From the bottom: `dial` opens a connection and decides on TLS, `transport` makes the two gRPC calls, and `login` is
//! one session on one server. `cluster` picks the server for each login. `session` queues statements, and holds the
//! rules for what may be sent again after a failure. `transaction`, `catalog`, `scan` and `pool` use sessions.

mod cache;
mod catalog;
mod cluster;
pub(crate) mod codec;
mod dial;
mod error;
mod login;
mod options;
mod password;
mod pool;
mod probe;
mod scan;
mod session;
mod settings;
mod statement;
pub(crate) mod tls;
mod transaction;
mod transport;

pub use error::Error;
pub use options::{Address, ConnectOptions, TlsMode, TlsOptions};
pub use password::Password;
pub use pool::{Pool, PoolOptions, PoolStatus, PooledSession};
pub use scan::{Scan, ScanOptions};
pub use session::Session;
pub use statement::Statement;
pub use transaction::Transaction;

type BoxError = Box<dyn std::error::Error + Send + Sync>;
