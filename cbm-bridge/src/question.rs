//! A request that a server makes of its client, such as for roots or for the user's input.

use tokio::sync::oneshot;

use crate::wire::{Frame, Json, Outbox, code, error_object};

/// The client capabilities that are passed on, each with the request that it allows.
pub(crate) const RELAYED: [(&str, &str); 2] = [
    ("roots", "roots/list"),
    ("elicitation", "elicitation/create"),
];

/// Dropping it unanswered tells the server that its client cannot answer.
pub(crate) struct Question {
    pub method: String,
    pub params: Option<Json>,
    /// The server's id for it, until it has been answered.
    id: Option<Json>,
    server: Outbox,
    withdrawal: oneshot::Receiver<()>,
}

impl Question {
    /// The question is withdrawn when the sender is dropped. The sender closes when it is answered.
    pub fn new(
        id: Json,
        method: String,
        params: Option<Json>,
        server: Outbox,
    ) -> (Self, oneshot::Sender<()>) {
        let (pending, withdrawal) = oneshot::channel();
        let question = Self {
            method,
            params,
            id: Some(id),
            server,
            withdrawal,
        };
        (question, pending)
    }

    /// Sends the result or the error object.
    pub fn answer(mut self, outcome: Result<Json, Json>) {
        self.send(outcome);
    }

    /// Waits until the server has cancelled the question or has gone. It then gets no answer.
    pub async fn withdrawn(&mut self) {
        let _ = (&mut self.withdrawal).await;
        self.id = None;
    }

    fn send(&mut self, outcome: Result<Json, Json>) {
        if let Some(id) = self.id.take() {
            self.server.offer(Frame::response(&id, outcome));
        }
    }
}

impl Drop for Question {
    fn drop(&mut self) {
        self.send(Err(error_object(
            code::METHOD_NOT_FOUND,
            "Method not found",
        )));
    }
}
