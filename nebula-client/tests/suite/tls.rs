use std::io::Write;

use nebula_client::testing::{Certificates, FakeServer, PASSWORD, ServerOptions, movies};
use nebula_client::{ConnectOptions, Error, Session, TlsMode, TlsOptions};

const NOT_OFF: [Option<TlsMode>; 3] = [None, Some(TlsMode::Auto), Some(TlsMode::On)];

struct Secured {
    server: FakeServer,
    files: TlsOptions,
    _folder: tempfile::TempDir,
}

fn secured(names: &[&str], require_client_certificate: bool) -> Secured {
    let (certificates, folder) = (Certificates::new(names), tempfile::tempdir().unwrap());
    let files = certificates.write_client_files(folder.path()).unwrap();
    let options = ServerOptions {
        certificates: Some(certificates),
        require_client_certificate,
        ..ServerOptions::default()
    };
    Secured {
        server: FakeServer::start(options, movies::answer),
        files,
        _folder: folder,
    }
}

/// Whether it is encrypted, and whether it fell back.
async fn connect(server: &FakeServer, tls: TlsOptions) -> Result<(bool, bool), Error> {
    let session = Session::connect(
        ConnectOptions {
            tls,
            ..server.connect_options()
        },
        PASSWORD,
    )
    .await?;
    session.execute("RETURN 1").await?;
    Ok((session.is_encrypted(), session.tls_fallback()))
}

#[tokio::test]
async fn a_plaintext_server_is_used_unless_tls_is_on() {
    let server = FakeServer::start(ServerOptions::default(), movies::answer);
    let with = |mode| {
        connect(
            &server,
            TlsOptions {
                mode,
                ..TlsOptions::default()
            },
        )
    };
    assert!(matches!(
        with(Some(TlsMode::On)).await,
        Err(Error::NoTls { .. })
    ));
    assert_eq!(server.logins(), 0);
    assert_eq!(with(None).await.unwrap(), (false, true));
    assert_eq!(with(Some(TlsMode::Auto)).await.unwrap(), (false, true));
    assert_eq!(with(Some(TlsMode::Off)).await.unwrap(), (false, false));
}

#[tokio::test]
async fn a_private_authority_is_trusted_only_when_given() {
    let Secured {
        server,
        files,
        _folder,
    } = secured(&["127.0.0.1"], false);
    for mode in NOT_OFF {
        let untrusted = connect(
            &server,
            TlsOptions {
                mode,
                ..TlsOptions::default()
            },
        )
        .await;
        assert!(
            matches!(untrusted, Err(Error::Handshake { .. })),
            "{untrusted:?}"
        );
        let trusting = TlsOptions {
            mode,
            ca_file: files.ca_file.clone(),
            ..TlsOptions::default()
        };
        assert_eq!(connect(&server, trusting).await.unwrap(), (true, false));
    }
    let plaintext = connect(
        &server,
        TlsOptions {
            mode: Some(TlsMode::Off),
            ..files
        },
    )
    .await;
    assert!(
        matches!(plaintext, Err(Error::Transport { .. })),
        "{plaintext:?}"
    );
    assert_eq!(server.logins(), NOT_OFF.len());
}

#[tokio::test]
async fn the_certificate_must_have_the_server_name() {
    let Secured {
        server,
        files,
        _folder,
    } = secured(&["graphd.test"], false);
    assert!(matches!(
        connect(&server, files.clone()).await,
        Err(Error::Handshake { .. })
    ));
    assert_eq!(
        connect(
            &server,
            TlsOptions {
                server_name: Some("graphd.test".into()),
                ..files
            }
        )
        .await
        .unwrap(),
        (true, false)
    );
}

#[tokio::test]
async fn mutual_tls_needs_the_client_certificate() {
    let Secured {
        server,
        files,
        _folder,
    } = secured(&["127.0.0.1"], true);
    let anonymous = connect(
        &server,
        TlsOptions {
            cert_file: None,
            key_file: None,
            ..files.clone()
        },
    )
    .await;
    assert!(
        matches!(anonymous, Err(Error::Transport { .. })),
        "{anonymous:?}"
    );
    assert!(matches!(
        connect(
            &server,
            TlsOptions {
                key_file: None,
                ..files.clone()
            }
        )
        .await,
        Err(Error::Options(_))
    ));
    let swapped = connect(
        &server,
        TlsOptions {
            ca_file: files.key_file.clone(),
            ..files.clone()
        },
    )
    .await;
    assert!(matches!(swapped, Err(Error::TlsFile { .. })));
    assert_eq!(server.logins(), 0);
    assert_eq!(connect(&server, files).await.unwrap(), (true, false));
}

#[tokio::test]
async fn a_tls_server_that_hangs_up_is_not_tried_in_plaintext() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let options = ConnectOptions {
        port: listener.local_addr().unwrap().port(),
        ..ConnectOptions::default()
    };
    let server = std::thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        stream.write_all(&[22, 3, 3]).unwrap();
        stream.shutdown(std::net::Shutdown::Write).unwrap();
        std::io::copy(&mut stream, &mut std::io::sink())
    });
    assert!(matches!(
        Session::connect(options, PASSWORD).await,
        Err(Error::Handshake { .. })
    ));
    assert!(server.join().is_ok());
}

/// Answers whatever comes with `reply`, and hangs up.
async fn other_protocol(reply: &'static [u8]) -> ConnectOptions {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        loop {
            let mut stream = listener.accept().await.unwrap().0;
            if stream.read(&mut [0; 4096]).await.is_ok() {
                stream.write_all(reply).await.ok();
            }
        }
    });
    ConnectOptions {
        port,
        ..ConnectOptions::default()
    }
}

#[tokio::test]
async fn an_older_server_is_named_before_plaintext_is_advised() {
    const THRIFT_ERROR: &[u8] = b"\0\0\0\x0d\x80\x01\0\x03\0\0\0\0\0\0\0\0\0";
    for (reply, is_older) in [
        (&b""[..], true),
        (THRIFT_ERROR, true),
        (b"SSH-2.0-OpenSSH\r\n", false),
    ] {
        for mode in NOT_OFF {
            let mut options = other_protocol(reply).await;
            options.tls.mode = mode;
            let error = Session::connect(options, PASSWORD).await.unwrap_err();
            assert_eq!(matches!(error, Error::NotV5 { .. }), is_older, "{error:?}");
        }
    }
}

#[tokio::test]
async fn an_encrypted_session_does_not_fail_over_to_plaintext() {
    let Secured {
        server,
        files,
        _folder,
    } = secured(&["127.0.0.1"], false);
    let plain = FakeServer::start(ServerOptions::default(), movies::answer);
    let host = format!("{},{}", server.address(), plain.address());
    let session = Session::connect(
        ConnectOptions {
            host,
            tls: files,
            ..ConnectOptions::default()
        },
        PASSWORD,
    )
    .await
    .unwrap();
    drop(server);
    assert!(matches!(
        session.execute("RETURN 1").await,
        Err(Error::NoServer(_))
    ));
    assert_eq!(plain.logins(), 0);
}
