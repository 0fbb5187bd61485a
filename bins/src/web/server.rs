//! Serves a site over HTTP on loopback.

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};

use super::guard::Guard;
use super::{HEADERS, MAX_BODY_BYTES, Request, Response};
use crate::{cli, signals};

type Site = dyn Fn(&Request) -> Response + Send + Sync;

/// Prints the URL of the page at `path`, then answers until a signal. Port 0 is any free port.
///
/// `site` may block, and is called on several threads at once.
pub fn serve(
    port: u16,
    path: &str,
    json: bool,
    site: impl Fn(&Request) -> Response + Send + Sync + 'static,
) -> anyhow::Result<()> {
    let guard =
        Arc::new(Guard::new().map_err(|error| anyhow::anyhow!("cannot make a token: {error}"))?);
    let site: Arc<Site> = Arc::new(site);
    cli::block_on(async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let listener = listener
            .with_context(|| format!("cannot listen on port {port}; choose another --port"))?;
        // No browser is started: the token would be in its command line, which other users can read.
        let url = format!(
            "http://{}{path}?token={}",
            listener.local_addr()?,
            guard.token()
        );
        let accept = async {
            cli::print(if json {
                serde_json::json!({"url": url}).to_string()
            } else {
                url
            })?;
            cli::note("Open this URL in a browser. Ctrl-C stops the server.");
            loop {
                match listener.accept().await {
                    Ok((stream, _)) => {
                        drop(tokio::spawn(converse(stream, guard.clone(), site.clone())))
                    }
                    // Out of descriptors, most likely, until idle connections time out.
                    Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
                }
            }
        };
        tokio::select! {
            biased;
            stop = signals::stop_requested() => Ok(stop?),
            failure = accept => failure,
        }
    })
}

async fn converse(stream: TcpStream, guard: Arc<Guard>, site: Arc<Site>) {
    _ = stream.set_nodelay(true);
    let service = service_fn(|request| async {
        let (Ok(answer) | Err(answer)) = answer(request, &guard, site.clone()).await;
        let head = hyper::Response::builder()
            .status(answer.status)
            .header("content-type", answer.content_type);
        let head = HEADERS
            .iter()
            .fold(head, |head, &(name, value)| head.header(name, value));
        Ok::<_, Infallible>(head.body(answer.body).expect("the headers are constants"))
    });
    let mut builder = http1::Builder::new();
    let served = builder
        .timer(TokioTimer::new())
        .serve_connection(TokioIo::new(stream), service)
        .await;
    _ = served.inspect_err(|error| tracing::debug!("a connection ended: {error}"));
}

async fn answer(
    request: hyper::Request<Incoming>,
    guard: &Guard,
    site: Arc<Site>,
) -> Result<Response, Response> {
    let (head, body) = request.into_parts();
    guard.check(&head)?;
    let body = Limited::new(body, MAX_BODY_BYTES)
        .collect()
        .await
        .map_err(|error| {
            if error.is::<LengthLimitError>() {
                Response::too_large()
            } else {
                Response::error(400, error)
            }
        })?;
    let request = Request {
        method: head.method.to_string(),
        path: head.uri.path().to_owned(),
        query: head.uri.query().unwrap_or_default().to_owned(),
        body: String::from_utf8(body.to_bytes().into())
            .map_err(|_| Response::error(400, "the body is not UTF-8"))?,
    };
    tokio::task::spawn_blocking(move || site(&request))
        .await
        .map_err(|error| Response::error(500, error))
}
