//! The rustls settings that [`TlsOptions`] stand for.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use tokio_rustls::rustls::{ClientConfig, RootCertStore, crypto};

use super::BoxError;
use super::error::Error;
use super::options::TlsOptions;

static SYSTEM_ROOTS: LazyLock<Arc<RootCertStore>> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    Arc::new(roots)
});

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but it builds with only a C compiler"
)]
pub(crate) fn provider() -> Arc<crypto::CryptoProvider> {
    Arc::new(crypto::ring::default_provider())
}

#[derive(Clone)]
pub(super) struct Tls {
    pub connector: TlsConnector,
    pub server_name: ServerName<'static>,
}

impl Tls {
    pub fn new(tls: &TlsOptions, host: &str) -> Result<Self, Error> {
        let roots = match &tls.ca_file {
            Some(path) => Arc::new(load(path, roots)?),
            None => SYSTEM_ROOTS.clone(),
        };
        let builder = ClientConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions")
            .with_root_certificates(roots);
        let mut config = match (&tls.cert_file, &tls.key_file) {
            (None, None) => builder.with_no_client_auth(),
            (Some(cert), Some(key)) => {
                let chain = load(cert, certificates)?;
                load(key, |pem| {
                    let key = PrivateKeyDer::from_pem_slice(pem)?;
                    Ok(builder.with_client_auth_cert(chain, key)?)
                })?
            }
            _ => {
                let why = "a client certificate and its key must be given together";
                return Err(Error::Options(why.into()));
            }
        };
        config.alpn_protocols = vec![b"h2".into()];
        let name = tls.server_name.as_deref().unwrap_or(host);
        let server_name = ServerName::try_from(name.to_owned())
            .map_err(|_| Error::Options(format!("{name:?} is not a host name or an IP address")))?;
        Ok(Self {
            connector: Arc::new(config).into(),
            server_name,
        })
    }
}

fn load<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, BoxError>) -> Result<T, Error> {
    let parsed = std::fs::read(path).map_err(Into::into).and_then(|pem| {
        let pem = secrecy::zeroize::Zeroizing::new(pem);
        parse(pem.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&pem))
    });
    parsed.map_err(|source| Error::TlsFile {
        path: path.into(),
        source,
    })
}

fn certificates(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, BoxError> {
    let chain: Vec<_> = CertificateDer::pem_slice_iter(pem).collect::<Result<_, _>>()?;
    if chain.is_empty() {
        Err("it holds no PEM certificate".into())
    } else {
        Ok(chain)
    }
}

fn roots(pem: &[u8]) -> Result<RootCertStore, BoxError> {
    let mut roots = RootCertStore::empty();
    certificates(pem)?
        .into_iter()
        .try_for_each(|certificate| roots.add(certificate))?;
    Ok(roots)
}
