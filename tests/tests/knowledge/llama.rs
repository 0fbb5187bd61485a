//! A real model behind a real server.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use dsh_graphs_tests::peer;

use crate::home::{Home, wait_until};

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn is_ready(port: u16) -> std::io::Result<bool> {
    let mut stream = TcpStream::connect(("127.0.0.1", port))?;
    stream.write_all(b"GET /health HTTP/1.0\r\n\r\n")?;
    let mut response = String::new();
    stream.read_to_string(&mut response)?;
    Ok(response.contains(" 200 "))
}

/// The model is far too small to keep to JSON by itself, so this lands only if the server holds it to our schema.
#[test]
#[ignore = "needs llama.cpp and SmolLM2"]
fn a_job_lands_through_llama_cpp_with_its_code_intact() {
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let mut server = Command::new(peer("llama.cpp/env/bin/llama-server"));
    server.arg("--model").arg(peer("smollm2/model.gguf"));
    server.args([
        "--host",
        "127.0.0.1",
        "--port",
        &port.to_string(),
        "--offline",
    ]);
    server.args([
        "--ctx-size",
        "2048",
        "--parallel",
        "1",
        "--threads",
        "1",
        "--temp",
        "0",
        "--repeat-penalty",
        "1.15",
    ]);
    let _server = Server(
        server
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    wait_until(|| is_ready(port).unwrap_or(false));

    let home = Home::new();
    home.configure(&format!("baseUrl: http://127.0.0.1:{port}\nmodel: smollm2\ncontextTokens: 2048\ntimeoutMs: 900000\nlanguage: en"));
    let code = "```sh\nlanternfish compact --all\n```";
    home.run(&[
        "save",
        &format!("Lanternfish is a tool that compacts logs overnight.\n\n{code}"),
    ])
    .success();
    let result = home.run(&["organize", "--json"]).json()["results"][0].take();
    assert_eq!(result["status"], "done");
    let pages = home
        .files()
        .into_iter()
        .filter(|(file, _)| file.starts_with("wiki/"));
    let wiki: String = pages
        .map(|(_, bytes)| String::from_utf8(bytes).unwrap())
        .collect();
    assert!(wiki.contains(code), "{wiki}");
}
