//! The way to a model: through a proxy.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};

use dsh_graphs_tests::run;
use serde_json::json;

use crate::home::Home;
use dsh_graphs_tests::model::{ScriptedModel, pages};

fn take(stream: &mut TcpStream, count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    stream.read_exact(&mut bytes).unwrap();
    bytes
}

fn socks_handshake(client: &mut TcpStream) {
    let methods = take(client, 2)[1];
    take(client, methods.into());
    client.write_all(&[5, 0]).unwrap();
    let length = take(client, 5)[4];
    assert!(take(client, usize::from(length) + 2).starts_with(b"model.invalid"));
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
}

/// A proxy on loopback that leads one connection to `server`.
fn socks_proxy(server: SocketAddr) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        let (mut client, _) = listener.accept()?;
        socks_handshake(&mut client);
        let mut server = TcpStream::connect(server)?;
        let (mut from, mut to) = (client.try_clone()?, server.try_clone()?);
        std::thread::spawn(move || io::copy(&mut from, &mut to));
        io::copy(&mut server, &mut client)
    });
    address
}

#[test]
fn the_scheme_s_proxy_is_used_and_else_the_socks_one() {
    let model = ScriptedModel::start(|_, _| pages(json!([{"title": "Kelp", "summary": "Filed"}])));
    // An HTTP proxy gets the request itself, with the whole address in it.
    let http = format!("http://{}", model.address);
    let socks = format!("socks5h://{}", socks_proxy(model.address));
    for scheme_s in ["http_proxy", "https_proxy"] {
        let home = Home::new();
        home.configure("baseUrl: http://model.invalid\nmodel: m");
        home.run(&["save", "Kelp"]).success();
        let mut organize = home.command(&["organize"]);
        for variable in ["http_proxy", "HTTP_PROXY", "no_proxy", "NO_PROXY"] {
            organize.env_remove(variable);
        }
        run(organize.env(scheme_s, &http).env("all_proxy", &socks)).success();
    }
    let requests = model.requests();
    assert!(requests[0].head.starts_with("post http://model.invalid"));
    assert!(requests[1].head.starts_with("post /v1/"));
}
