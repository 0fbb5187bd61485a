use std::io;
use std::path::Path;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use crate::TlsOptions;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// A new private authority, with one certificate for a server and one for a client.
#[derive(Clone)]
pub struct Certificates {
    authority: String,
    server: Identity,
    client: Identity,
}

#[derive(Clone)]
struct Identity {
    certificate: String,
    key: String,
}

impl Certificates {
    /// The server's certificate is valid for these host names and addresses.
    pub fn new(server_names: &[&str]) -> Self {
        Self::generate(server_names).expect("the names are valid")
    }

    fn generate(server_names: &[&str]) -> Outcome<Self> {
        let mut params = CertificateParams::default();
        let key = KeyPair::generate()?;
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params
            .distinguished_name
            .push(DnType::CommonName, "test authority");
        let authority = params.self_signed(&key)?.pem();
        let issuer = Issuer::new(params, key);
        let issue = |names: &[&str]| -> Outcome<Identity> {
            let key = KeyPair::generate()?;
            let params = CertificateParams::new(
                names
                    .iter()
                    .map(|&name| name.into())
                    .collect::<Vec<String>>(),
            )?;
            Ok(Identity {
                certificate: params.signed_by(&key, &issuer)?.pem(),
                key: key.serialize_pem(),
            })
        };
        Ok(Self {
            authority,
            server: issue(server_names)?,
            client: issue(&["client"])?,
        })
    }

    /// Writes `ca.pem`, `client.pem` and `client.key` into `folder`, and gives options that name all three.
    pub fn write_client_files(&self, folder: &Path) -> io::Result<TlsOptions> {
        let write = |name: &str, pem: &str| {
            std::fs::write(folder.join(name), pem).map(|()| Some(folder.join(name)))
        };
        Ok(TlsOptions {
            ca_file: write("ca.pem", &self.authority)?,
            cert_file: write("client.pem", &self.client.certificate)?,
            key_file: write("client.key", &self.client.key)?,
            ..TlsOptions::default()
        })
    }

    pub(super) fn acceptor(&self, require_client_certificate: bool) -> Outcome<TlsAcceptor> {
        let provider = crate::client::tls::provider();
        let builder = ServerConfig::builder_with_provider(provider.clone())
            .with_safe_default_protocol_versions()?;
        let builder = if require_client_certificate {
            let mut roots = RootCertStore::empty();
            roots.add(CertificateDer::from_pem_slice(self.authority.as_bytes())?)?;
            builder.with_client_cert_verifier(
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider).build()?,
            )
        } else {
            builder.with_no_client_auth()
        };
        let chain = vec![CertificateDer::from_pem_slice(
            self.server.certificate.as_bytes(),
        )?];
        let mut config = builder.with_single_cert(
            chain,
            PrivateKeyDer::from_pem_slice(self.server.key.as_bytes())?,
        )?;
        config.alpn_protocols = vec![b"h2".into()];
        Ok(Arc::new(config).into())
    }
}
