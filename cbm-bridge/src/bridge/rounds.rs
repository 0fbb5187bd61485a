//! Relays a server's questions to a host of the modern era, which takes no requests.
//!
//! When the server asks something during a call, the host's request is answered with `input_required`
//! and the call is parked. The host repeats its request with the answer, and the same call goes on.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use tokio::sync::mpsc::UnboundedReceiver;

use super::host::Host;
use crate::lock;
use crate::question::Question;
use crate::wire::{Json, Object, code, error_object};

/// How long a parked call waits for the host to come back. It is then cancelled.
const PATIENCE: Duration = Duration::from_secs(600);
/// The name of the one question of a round.
const KEY: &str = "question";

/// A call under way, and the questions that the server asks during it.
pub(super) struct OpenCall {
    pub reply: Pin<Box<dyn Future<Output = Result<Json, Json>> + Send>>,
    pub questions: UnboundedReceiver<Question>,
}

/// The parked calls, by the `requestState` that the host was given.
#[derive(Default)]
pub(super) struct Rounds {
    last_state: AtomicU64,
    parked: Mutex<HashMap<String, (OpenCall, Question)>>,
}

impl Rounds {
    /// Runs `call` until it ends or the server asks something that the host can answer.
    pub async fn advance(self: &Arc<Self>, mut call: OpenCall, host: &Host) -> Result<Json, Json> {
        loop {
            let question = tokio::select! {
                biased;
                reply = &mut call.reply => return reply,
                Some(question) = call.questions.recv() => question,
            };
            if host.answers(&question.method) {
                return Ok(self.park(call, question, host));
            }
        }
    }

    /// Gives the server the answer in `params`, and goes on with the call that `state` names.
    pub async fn resume(
        self: &Arc<Self>,
        state: &str,
        params: &Object,
        host: &Host,
    ) -> Result<Json, Json> {
        let Some((call, question)) = lock(&self.parked).remove(state) else {
            let message = "This call has ended. Make it again without `requestState`";
            return Err(error_object(code::INVALID_PARAMS, message));
        };
        let answer = answer_in(params);
        question.answer(
            answer.ok_or_else(|| error_object(code::INTERNAL_ERROR, "The host gave no answer")),
        );
        self.advance(call, host).await
    }

    /// Cancels the parked calls.
    pub fn clear(&self) {
        lock(&self.parked).clear();
    }

    fn park(self: &Arc<Self>, call: OpenCall, question: Question, host: &Host) -> Json {
        let state = self.last_state.fetch_add(1, Ordering::Relaxed).to_string();
        let result = input_required(&question.method, question.params.clone(), &state);
        lock(&self.parked).insert(state.clone(), (call, question));
        let rounds = Arc::clone(self);
        host.spawn(async move {
            tokio::time::sleep(PATIENCE).await;
            lock(&rounds.parked).remove(&state);
        });
        result
    }
}

/// The result that asks the host one question, and has it repeat its request with `state`.
pub(super) fn input_required(method: &str, params: Option<Json>, state: &str) -> Json {
    let mut request = Object::default();
    request.set("method", json!(method));
    if let Some(params) = params {
        request.set("params", params);
    }
    let mut requests = Object::default();
    requests.set(KEY, request);
    let mut result = Object::default();
    result.set("resultType", json!("input_required"));
    result.set("inputRequests", requests);
    result.set("requestState", json!(state));
    result.into()
}

/// The host's answer to that question, in the parameters of the repeated request.
pub(super) fn answer_in(params: &Object) -> Option<Json> {
    Object::of(params.get("inputResponses")).remove(KEY)
}
