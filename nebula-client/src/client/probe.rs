//! Tells a NebulaGraph 3.x server from a v5 one after a first login has failed. Both listen on port 9669, and 3.x
//! would otherwise pass for a server that only lacks TLS. Nothing that is sent here is a secret.

use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::error::Error;
use super::options::Address;

const PATIENCE: Duration = Duration::from_secs(1);

/// HTTP/2's preface, and an empty SETTINGS frame.
const HTTP2_HELLO: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
/// The call that a 3.x client makes first, with no arguments, in Thrift's framed binary protocol.
const THRIFT_HELLO: &[u8] = b"\0\0\0\x20\x80\x01\0\x01\0\0\0\x13verifyClientVersion\0\0\0\0\0";

#[derive(PartialEq)]
enum Reply {
    Thrift,
    HangUp,
    /// Anything else, and also silence.
    Other,
}

/// Whether the server that failed with `error` behaves as 3.x does. `speaks_tls` is false once it is known not to.
pub(super) async fn is_older_server(
    address: &Address,
    error: &Error,
    speaks_tls: Option<bool>,
) -> bool {
    let may_be_protocol = matches!(
        error,
        Error::NoTls { .. } | Error::Transport { .. } | Error::Timeout(_)
    );
    if !may_be_protocol || speaks_tls == Some(true) {
        return false;
    }
    let (to_thrift, to_http2) =
        tokio::join!(greet(address, THRIFT_HELLO), greet(address, HTTP2_HELLO));
    // A server that demands TLS may hang up on plaintext too.
    let refuses_everything = to_http2 == Reply::HangUp && speaks_tls == Some(false);
    to_thrift == Reply::Thrift || to_http2 == Reply::Thrift || refuses_everything
}

async fn greet(address: &Address, hello: &[u8]) -> Reply {
    let exchange = async {
        let Ok(mut tcp) = TcpStream::connect((&*address.host, address.port)).await else {
            return Reply::Other;
        };
        let mut start = Vec::new();
        // A reset is one way to hang up, so only what has arrived counts.
        if tcp.write_all(hello).await.is_ok() {
            let _ = tcp.take(6).read_to_end(&mut start).await;
        }
        match start[..] {
            [] => Reply::HangUp,
            // The binary protocol, bare or in a frame, and the header protocol.
            [0x80, 0x01, ..] | [0, _, _, _, 0x80, 0x01] | [0, _, _, _, 0x0F, 0xFF] => Reply::Thrift,
            _ => Reply::Other,
        }
    };
    tokio::time::timeout(PATIENCE, exchange)
        .await
        .unwrap_or(Reply::Other)
}
