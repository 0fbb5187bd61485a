//! A small synchronous MCP client that shares no code with the servers under test.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

/// A running stdio server. Dropping it kills the server.
pub struct McpClient {
    server: Child,
    incoming: Receiver<String>,
    unclaimed: Vec<Value>,
    next_id: u64,
    /// The result of `initialize`; null after [`McpClient::spawn`].
    pub handshake: Value,
}

/// The result of `tools/call`.
#[derive(Debug)]
pub struct ToolResult {
    /// Its text blocks, joined.
    pub text: String,
    /// Its structured content, or null.
    pub structured: Value,
    /// Whether it has `isError`.
    pub is_error: bool,
}

impl ToolResult {
    /// Reads a JSON-RPC response.
    #[track_caller]
    pub fn from_response(response: &Value) -> Self {
        let result = &response["result"];
        let blocks = result["content"]
            .as_array()
            .unwrap_or_else(|| panic!("no tool result: {response}"));
        Self {
            text: blocks
                .iter()
                .filter_map(|block| block["text"].as_str())
                .collect::<Vec<_>>()
                .join("\n"),
            structured: result["structuredContent"].clone(),
            is_error: result["isError"] == true,
        }
    }

    /// The text of a call that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert!(!self.is_error, "{}", self.text);
        self.text
    }

    /// The text of a call that must have failed.
    #[track_caller]
    pub fn failure(self) -> String {
        assert!(self.is_error, "{}", self.text);
        self.text
    }
}

impl McpClient {
    /// Starts a server and says nothing yet.
    pub fn spawn(command: &mut Command) -> Self {
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("the server starts");
        let stdout = BufReader::new(server.stdout.take().expect("stdout is piped"));
        let (sender, incoming) = channel();
        std::thread::spawn(move || {
            stdout
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self {
            server,
            incoming,
            unclaimed: Vec::new(),
            next_id: 0,
            handshake: Value::Null,
        }
    }

    /// Starts a server and shakes hands as DSH does.
    pub fn start(command: &mut Command) -> Self {
        Self::start_with(command, json!({}))
    }

    /// Starts a server and shakes hands, declaring `capabilities`.
    pub fn start_with(command: &mut Command, capabilities: Value) -> Self {
        let mut client = Self::spawn(command);
        let info = json!({"name": "test", "version": "0"});
        let params = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": info});
        client.handshake = client.request("initialize", params)["result"].take();
        client.notify("notifications/initialized", json!({}));
        client
    }

    /// The server's process id.
    pub fn pid(&self) -> u32 {
        self.server.id()
    }

    /// Writes one message.
    pub fn write(&mut self, message: &impl std::fmt::Display) {
        let stdin = self.server.stdin.as_mut().expect("stdin is open");
        stdin
            .write_all(format!("{message}\n").as_bytes())
            .expect("the server reads");
    }

    /// Sends a notification.
    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Sends a request and returns its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        let id = self.next_id;
        self.next_id += 1;
        self.write(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        id
    }

    /// Takes the first message, already received or yet to come, that `wanted` accepts.
    #[track_caller]
    pub fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(position) = self.unclaimed.iter().position(&wanted) {
            return self.unclaimed.remove(position);
        }
        loop {
            let line = self
                .incoming
                .recv_timeout(PATIENCE)
                .expect("the server answers");
            let message =
                serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line}"));
            if wanted(&message) {
                return message;
            }
            self.unclaimed.push(message);
        }
    }

    /// Messages that have arrived and that nobody has taken.
    pub fn unclaimed(&self) -> &[Value] {
        &self.unclaimed
    }

    /// Waits for the whole response to a request.
    #[track_caller]
    pub fn response(&mut self, id: u64) -> Value {
        self.receive(|message| message["id"] == id && message.get("method").is_none())
    }

    /// Sends a request and waits for the whole response.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.response(id)
    }

    /// Makes a request as a host of 2026-07-28 that has roots. The server must ask for them, and is given `roots`.
    #[track_caller]
    pub fn request_with_roots(&mut self, method: &str, mut params: Value, roots: &Value) -> Value {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {"roots": {}},
        });
        let round = self.request(method, params.clone())["result"].take();
        assert_eq!(round["resultType"], "input_required", "{round}");
        let questions = round["inputRequests"].as_object().expect("questions");
        for (key, question) in questions {
            assert_eq!(question["method"], "roots/list");
            params["inputResponses"][key] = roots.clone();
        }
        params["requestState"] = round["requestState"].clone();
        self.request(method, params)
    }

    /// The names of the listed tools.
    pub fn tool_names(&mut self) -> Vec<String> {
        let response = self.request("tools/list", json!({}));
        let tools = response["result"]["tools"]
            .as_array()
            .expect("a list of tools");
        tools
            .iter()
            .filter_map(|tool| tool["name"].as_str().map(String::from))
            .collect()
    }

    /// Calls a tool.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> ToolResult {
        ToolResult::from_response(
            &self.request("tools/call", json!({"name": tool, "arguments": arguments})),
        )
    }

    /// Closes the server's stdin and waits for it to exit.
    pub fn close(mut self) -> ExitStatus {
        self.server.wait().expect("the server is our child")
    }
}

impl Drop for McpClient {
    fn drop(&mut self) {
        // Both fail only if the server has already been reaped.
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
