//! Sessions over gRPC.

mod catalog;
pub(crate) mod codec;
mod dial;
mod error;
mod login;
mod options;
mod session;
mod settings;
pub(crate) mod tls;
mod transport;

pub use error::Error;
pub use options::{ConnectOptions, Password, TlsMode, TlsOptions};
pub use session::Session;

type BoxError = Box<dyn std::error::Error + Send + Sync>;
