//! Sessions over gRPC.

mod catalog;
pub(crate) mod codec;
mod dial;
mod error;
mod options;
mod session;
pub(crate) mod tls;
mod transport;

pub use error::Error;
pub use options::{ConnectOptions, Password, TlsMode, TlsOptions};
pub use session::Session;

type BoxError = Box<dyn std::error::Error + Send + Sync>;
