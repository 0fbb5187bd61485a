//! What a host has asked to hear and has been told so far. No I/O but the outbox.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::era::SUBSCRIPTION_KEY;
use crate::listing::{ListKind, Listing};
use crate::request::Request;
use crate::wire::{Frame, Object, Outbox};
use crate::{Json, Status};

const TOOLS_CHANGED: &str = "notifications/tools/list_changed";
const PROMPTS_CHANGED: &str = "notifications/prompts/list_changed";
const RESOURCES_CHANGED: &str = "notifications/resources/list_changed";

/// What a modern host's `subscriptions/listen` asks for.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Filter {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    tools_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    prompts_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    resources_list_changed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resource_subscriptions: Vec<String>,
}

impl Filter {
    fn admits(&self, method: &str, params: &Object) -> bool {
        match method {
            TOOLS_CHANGED => self.tools_list_changed,
            PROMPTS_CHANGED => self.prompts_list_changed,
            RESOURCES_CHANGED => self.resources_list_changed,
            "notifications/resources/updated" => params
                .read("uri")
                .is_some_and(|uri| self.resource_subscriptions.contains(&uri)),
            _ => false,
        }
    }
}

pub(super) struct Notices {
    outbox: Outbox,
    /// A legacy host hears everything once it has had its handshake.
    pub is_legacy_host: bool,
    subscriptions: Vec<(Json, Filter)>,
    /// The tools as the host believes them to be.
    pub tools: Option<Arc<Listing>>,
    /// The announcements for the other lists that the host has fetched.
    fetched: Vec<&'static str>,
    /// The process that last answered for the lists.
    pid: Option<u32>,
    /// Resource subscriptions by URI, and the log level under the empty key. A new process needs them again.
    pub standing: BTreeMap<String, Request>,
}

impl Notices {
    pub fn new(outbox: Outbox) -> Self {
        Self {
            outbox,
            is_legacy_host: false,
            subscriptions: Vec::new(),
            tools: None,
            fetched: Vec::new(),
            pid: None,
            standing: BTreeMap::new(),
        }
    }

    pub fn subscribe(&mut self, id: Json, filter: Filter) {
        let params = Object::of(Some(&json!({ "notifications": filter }).into()));
        self.outbox.send(Frame::notification(
            "notifications/subscriptions/acknowledged",
            tagged(params, &id),
        ));
        self.subscriptions.push((id, filter));
    }

    pub fn unsubscribe(&mut self, id: &Json) {
        self.subscriptions.retain(|(own, _)| !own.same_value(id));
    }

    pub fn announce(&self, method: &str, params: Option<Json>) {
        for (id, filter) in &self.subscriptions {
            let params = Object::of(params.as_ref());
            if filter.admits(method, &params) {
                self.outbox
                    .offer(Frame::notification(method, tagged(params, id)));
            }
        }
        if self.is_legacy_host {
            self.outbox.offer(Frame::notification(method, params));
        }
    }

    pub fn note_fetched(&mut self, kind: ListKind) {
        let method = if kind == ListKind::Prompts {
            PROMPTS_CHANGED
        } else {
            RESOURCES_CHANGED
        };
        if !self.fetched.contains(&method) {
            self.fetched.push(method);
        }
    }

    /// Announces what differs under `status`, and returns the requests to repeat if the process is new.
    pub fn synchronize(&mut self, status: &Status) -> Vec<Request> {
        let told = self.tools.replace(Arc::clone(&status.tools));
        if told.is_some_and(|told| told != status.tools) {
            self.announce(TOOLS_CHANGED, None);
        }
        if self.pid == status.pid {
            return Vec::new();
        }
        self.pid = status.pid;
        for method in std::mem::take(&mut self.fetched) {
            self.announce(method, None);
        }
        if status.pid.is_none() {
            return Vec::new();
        }
        self.standing.values().cloned().collect()
    }
}

fn tagged(mut params: Object, subscription: &Json) -> Option<Json> {
    let mut meta = Object::of(params.get("_meta"));
    meta.set(SUBSCRIPTION_KEY, subscription.clone());
    params.set("_meta", meta);
    Some(params.into())
}
