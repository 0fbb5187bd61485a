//! A scripted OpenAI-compatible endpoint on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

/// One call of the model.
#[derive(Clone)]
pub struct Request {
    /// The request line and headers, in lower case.
    pub head: String,
    /// The JSON body.
    pub body: Value,
}

impl Request {
    /// The note that the organizer asks about.
    pub fn note(&self) -> &str {
        let prompt = self.body["messages"][1]["content"].as_str().unwrap();
        prompt
            .split_once("<note>\n")
            .unwrap()
            .1
            .rsplit_once("\n</note>")
            .unwrap()
            .0
    }
}

/// What the endpoint does with a call.
pub enum Response {
    /// A completion's text and finish reason.
    Says(String, &'static str),
    /// An HTTP status and its body.
    Status(u16, String),
    /// A 429 that asks for this many seconds of peace.
    RetryAfter(u32),
    /// No answer until the caller gives up.
    Silence,
    /// The connection is closed with no answer.
    HangUp,
}

/// A well-formed reply that proposes these pages.
pub fn pages(pages: Value) -> Response {
    Response::Says(json!({"pages": pages}).to_string(), "stop")
}

/// The running endpoint.
pub struct ScriptedModel {
    /// A config that points at it.
    pub config: String,
    /// Where it listens.
    pub address: std::net::SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl ScriptedModel {
    /// `script` gets each request, and how many came before it with the same note.
    pub fn start(script: impl Fn(&Request, usize) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let config = format!(
            "baseUrl: http://{}/v1\nmodel: scripted\n",
            listener.local_addr().unwrap()
        );
        let (requests, script) = (Arc::<Mutex<Vec<Request>>>::default(), Arc::new(script));
        let seen = requests.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (seen, script) = (seen.clone(), script.clone());
                std::thread::spawn(move || {
                    let request = read_request(&stream)?;
                    let mut seen = seen.lock().unwrap();
                    let repeats = seen
                        .iter()
                        .filter(|earlier| earlier.note() == request.note())
                        .count();
                    seen.push(request.clone());
                    drop(seen);
                    respond(stream, script(&request, repeats))
                });
            }
        });
        Self {
            config,
            address,
            requests,
        }
    }

    /// The calls so far.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn read_request(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        reader.read_line(&mut head).ok().filter(|&read| read > 0)?;
    }
    let head = head.to_lowercase();
    let mut body = vec![
        0;
        head.split_once("content-length: ")?
            .1
            .lines()
            .next()?
            .parse()
            .ok()?
    ];
    reader.read_exact(&mut body).ok()?;
    Some(Request {
        head,
        body: serde_json::from_slice(&body).ok()?,
    })
}

fn respond(mut stream: TcpStream, response: Response) -> Option<()> {
    let header = match response {
        Response::RetryAfter(seconds) => format!("retry-after: {seconds}\r\n"),
        _ => String::new(),
    };
    let (status, body) = match response {
        Response::RetryAfter(_) => (429, "slow down".into()),
        Response::Says(text, finish) => (
            200,
            json!({"choices": [{"message": {"content": text}, "finish_reason": finish}]})
                .to_string(),
        ),
        Response::Status(status, body) => (status, body),
        Response::Silence => return stream.read(&mut [0]).ok().map(drop),
        Response::HangUp => return None,
    };
    write!(
        stream,
        "HTTP/1.1 {status} X\r\n{header}connection: close\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )
    .ok()
}
