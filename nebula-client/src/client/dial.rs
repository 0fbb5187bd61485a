//! Opens connections, and decides once whether they use TLS.

use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_util::io::InspectReader;

use super::error::Error;
use super::options::{Address, ConnectOptions, TlsMode};
use super::tls::Tls;

pub(crate) trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// Makes every connection of one session the same way, so that a reconnection cannot weaken it.
pub(super) struct Dialer {
    pub address: Address,
    timeout: Duration,
    security: Security,
}

enum Security {
    Tls(Tls),
    Off,
    /// Plaintext, to the very address that was judged: the name could resolve elsewhere next time.
    Fallback(SocketAddr),
}

fn may_fall_back(mode: Option<TlsMode>, peer: IpAddr) -> bool {
    match mode {
        None => peer.to_canonical().is_loopback(),
        Some(mode) => mode == TlsMode::Auto,
    }
}

impl Dialer {
    /// Also gives the first connection.
    pub async fn negotiate(
        address: &Address,
        options: &ConnectOptions,
        mode: Option<TlsMode>,
    ) -> Result<(Self, Box<dyn Stream>), Error> {
        let security = if mode == Some(TlsMode::Off) {
            Security::Off
        } else {
            Security::Tls(Tls::new(&options.tls, &address.host)?)
        };
        let mut dialer = Self {
            address: address.clone(),
            timeout: options.connect_timeout,
            security,
        };
        let (tcp, peer) = dialer.open().await?;
        let stream = match dialer.secure(tcp).await {
            Err(Error::NoTls { .. }) if may_fall_back(mode, peer.ip()) => {
                dialer.security = Security::Fallback(peer);
                dialer.dial().await?
            }
            secured => secured?,
        };
        Ok((dialer, stream))
    }

    pub fn is_encrypted(&self) -> bool {
        matches!(self.security, Security::Tls(_))
    }

    pub fn fell_back(&self) -> bool {
        matches!(self.security, Security::Fallback(_))
    }

    pub async fn dial(&self) -> Result<Box<dyn Stream>, Error> {
        self.secure(self.open().await?.0).await
    }

    async fn open(&self) -> Result<(TcpStream, SocketAddr), Error> {
        let connect = async {
            let tcp = match self.security {
                Security::Fallback(peer) => TcpStream::connect(peer).await?,
                _ => TcpStream::connect((&*self.address.host, self.address.port)).await?,
            };
            tcp.set_nodelay(true)?;
            let peer = tcp.peer_addr()?;
            Ok((tcp, peer))
        };
        let ready = tokio::time::timeout(self.timeout, connect).await;
        let ready = ready.unwrap_or_else(|_| Err(ErrorKind::TimedOut.into()));
        ready.map_err(|source| Error::Unreachable {
            address: self.address.to_string(),
            source,
        })
    }

    async fn secure(&self, tcp: TcpStream) -> Result<Box<dyn Stream>, Error> {
        let Security::Tls(tls) = &self.security else {
            return Ok(Box::new(tcp));
        };
        let first_byte = Arc::new(OnceLock::new());
        let seen = first_byte.clone();
        let tcp = InspectReader::new(tcp, move |bytes: &[u8]| {
            if let Some(&byte) = bytes.first() {
                seen.get_or_init(|| byte);
            }
        });
        let source = match tls.connector.connect(tls.server_name.clone(), tcp).await {
            Ok(stream) => return Ok(Box::new(stream)),
            Err(source) => source,
        };
        let speaks_tls = match first_byte.get() {
            // The types of TLS record. HTTP/2 opens with a zero.
            Some(byte) => (20..=24).contains(byte),
            None => !matches!(
                source.kind(),
                ErrorKind::UnexpectedEof
                    | ErrorKind::ConnectionReset
                    | ErrorKind::ConnectionAborted
                    | ErrorKind::BrokenPipe
            ),
        };
        let address = self.address.to_string();
        Err(if speaks_tls {
            Error::Handshake { address, source }
        } else {
            Error::NoTls { address }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unset_falls_back_on_loopback_alone() {
        let allowed = |mode, peer: &str| may_fall_back(mode, peer.parse().unwrap());
        assert!(
            ["127.0.0.1", "127.8.0.1", "::1", "::ffff:127.0.0.1"]
                .iter()
                .all(|peer| allowed(None, peer))
        );
        assert!(
            !["192.0.2.1", "2001:db8::1", "::ffff:192.0.2.1"]
                .iter()
                .any(|peer| allowed(None, peer))
        );
        assert!(allowed(Some(TlsMode::Auto), "192.0.2.1"));
        assert!(!allowed(Some(TlsMode::On), "127.0.0.1"));
    }
}
