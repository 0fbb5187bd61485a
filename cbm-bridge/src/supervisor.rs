//! The handle to one supervised server.

use std::fmt;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Mutex, watch};

use crate::child::{Client, Launch};
use crate::content::{Resource, Tool, ToolResult, decode, decode_items};
use crate::driver::{Driver, Goal};
use crate::error::Error;
use crate::listing::{ListKind, Listing};
use crate::request::{Progress, Request};
use crate::run::Run;
use crate::settings::Settings;
use crate::status::{State, Status};
use crate::wire::{Json, Object};

/// Something that happened to a supervised server.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Event {
    /// Its state or its tool list changed.
    Status(Box<Status>),
    /// It sent a notification, other than progress or a change of tools.
    Notification {
        /// The method, such as `notifications/message`.
        method: String,
        /// The params as they were sent.
        params: Option<Json>,
    },
}

/// A client that only hears notifications.
struct Listener<F>(F);

impl<F: Fn(Event) + Send + Sync> Client for Listener<F> {
    fn notify(&self, method: String, params: Option<Json>) {
        self.0(Event::Notification { method, params });
    }
}

/// Keeps one stdio MCP server running, and makes calls to it.
///
/// The server starts with the first call. Calls are sent in the order they were made, a few at a
/// time; dropping a call's future cancels it, in the queue or at the server. A call that was sent is
/// never sent again. Clones share the server, which is stopped when the last of them is dropped.
///
/// Each call starts the server if need be, and fails with the [`Error`] that says why it has no answer.
#[derive(Clone)]
pub struct Supervisor {
    goal: watch::Sender<Goal>,
    run: watch::Receiver<Arc<Run>>,
    status: watch::Receiver<Status>,
    /// Held by the call that is next to be sent. Tokio's mutex is fair, which makes it the queue.
    turn: Arc<Mutex<()>>,
}

impl Supervisor {
    /// Makes an idle supervisor.
    ///
    /// # Panics
    /// Outside a Tokio runtime. The runtime needs its I/O and time drivers.
    pub fn new(settings: Settings) -> Self {
        Self::with_listener(settings, |_| {})
    }

    /// Like [`new`](Self::new), and calls `listener` with every event in order. It must not block.
    ///
    /// ```no_run
    /// use cbm_bridge::{Event, Settings, Supervisor};
    ///
    /// let server = Supervisor::with_listener(Settings::default(), |event| {
    ///     if let Event::Status(status) = event {
    ///         eprintln!("the server is {}", status.state);
    ///     }
    /// });
    /// ```
    pub fn with_listener(
        settings: Settings,
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> Self {
        let listener = Arc::new(Listener(listener));
        let client = Arc::clone(&listener);
        Self::with_client(settings, client, move |status| {
            listener.0(Event::Status(Box::new(status.clone())));
        })
    }

    pub(crate) fn with_client(
        settings: Settings,
        client: Arc<dyn Client>,
        on_status: impl Fn(&Status) + Send + Sync + 'static,
    ) -> Self {
        let unstarted = Status::unstarted(settings.enabled);
        let (status_sender, status) = watch::channel(unstarted.clone());
        let (run_sender, run) = watch::channel(Arc::new(Run {
            status: unstarted,
            ..Run::default()
        }));
        let (goal, goals) = watch::channel(Goal {
            settings: settings.into(),
            should_run: false,
            epoch: 0,
        });
        let publish = Box::new(move |status: Status| {
            status_sender.send_replace(status.clone());
            on_status(&status);
        });
        tokio::spawn(Driver::new(goals, run_sender, client, publish).run());
        Self {
            goal,
            run,
            status,
            turn: Arc::default(),
        }
    }

    /// The current settings.
    pub fn settings(&self) -> Arc<Settings> {
        Arc::clone(&self.goal.borrow().settings)
    }

    /// The state right now.
    pub fn status(&self) -> Status {
        self.run().snapshot()
    }

    /// A channel that always holds the latest state.
    ///
    /// ```no_run
    /// # async fn example(server: cbm_bridge::Supervisor) -> Result<(), cbm_bridge::Error> {
    /// let mut status = server.watch();
    /// while status.changed().await.is_ok() {
    ///     println!("{}", status.borrow().state);
    /// }
    /// # Ok(())
    /// # }
    /// ```
    pub fn watch(&self) -> watch::Receiver<Status> {
        self.status.clone()
    }

    /// Starts the server unless it is running, and returns without waiting for it.
    pub fn start(&self) {
        let run = self.run();
        let is_missing = run.status.state == State::Error
            && run.status.retry_at.is_none()
            && run.epoch == self.goal.borrow().epoch;
        // A call made just after the install should not have to wait for the next periodic lookup.
        let has_appeared = is_missing && Launch::resolve(&self.settings()).is_ok();
        self.instruct(|goal| {
            let was_running = std::mem::replace(&mut goal.should_run, true);
            !was_running || has_appeared
        });
    }

    /// Stops the server and starts it again without delay. Calls in flight fail; queued ones go on.
    pub fn restart(&self) {
        self.instruct(|goal| {
            goal.should_run = true;
            true
        });
    }

    /// Replaces the settings. If they differ and the server had been started, it is restarted.
    pub fn configure(&self, settings: Settings) {
        self.instruct(|goal| {
            let differs = *goal.settings != settings;
            goal.settings = settings.into();
            differs
        });
    }

    /// Stops the server at once. The future, which need not be awaited, ends when all its processes
    /// have gone. A later call starts it again.
    pub fn stop(&self) -> impl Future<Output = ()> + Send + use<> {
        self.request_stop();
        let epoch = self.goal.borrow().epoch;
        let mut run = self.run.clone();
        async move {
            let _ = run.wait_for(|run| run.epoch >= epoch).await;
        }
    }

    /// Starts the server if need be, and waits until it is ready.
    ///
    /// # Errors
    /// If it is disabled, does not start, or is stopped meanwhile.
    ///
    /// ```no_run
    /// # async fn example(server: cbm_bridge::Supervisor) -> Result<(), cbm_bridge::Error> {
    /// if let Err(cbm_bridge::Error::Unavailable(failure)) = server.ready().await {
    ///     eprintln!("{}\n{}", failure.cause, failure.stderr);
    /// }
    /// # Ok(())
    /// # }
    /// ```
    pub async fn ready(&self) -> Result<Status, Error> {
        self.start();
        let run = self.stable_run().await;
        run.ready()?;
        Ok(run.snapshot())
    }

    /// All tools. The list is kept current in the background, so this never waits behind a call.
    pub async fn tools(&self) -> Result<Vec<Tool>, Error> {
        decode_items(&self.ready().await?.tools)
    }

    /// Calls a tool. A failure that the tool itself reports is a result with `is_error` set.
    ///
    /// To give one call less time than the settings do, drop its future:
    ///
    /// ```no_run
    /// # async fn example(server: cbm_bridge::Supervisor) -> Result<(), cbm_bridge::Error> {
    /// use std::time::Duration;
    ///
    /// let call = server.call_tool("search", serde_json::json!({ "query": "main" }));
    /// match tokio::time::timeout(Duration::from_secs(5), call).await {
    ///     Ok(result) => println!("{}", result?.text()),
    ///     Err(_) => println!("cancelled"),
    /// }
    /// # Ok(())
    /// # }
    /// ```
    pub async fn call_tool(&self, name: &str, arguments: Value) -> Result<ToolResult, Error> {
        let arguments = if arguments.is_null() {
            json!({})
        } else {
            arguments
        };
        self.start();
        decode(&self.send(&Request::tool_call(name, arguments)).await?)
    }

    /// All resources, from every page. A server without resources has none.
    pub async fn resources(&self) -> Result<Vec<Resource>, Error> {
        self.start();
        decode_items(&self.list(ListKind::Resources).await?)
    }

    /// The contents of a resource.
    ///
    /// ```no_run
    /// # async fn example(server: cbm_bridge::Supervisor) -> Result<(), cbm_bridge::Error> {
    /// for resource in server.resources().await? {
    ///     for part in server.read_resource(&resource.uri).await? {
    ///         println!("{}", part.text.unwrap_or_default());
    ///     }
    /// }
    /// # Ok(())
    /// # }
    /// ```
    pub async fn read_resource(&self, uri: &str) -> Result<Vec<Resource>, Error> {
        #[derive(Deserialize)]
        struct Read {
            contents: Vec<Resource>,
        }

        let reply = self
            .request("resources/read", json!({ "uri": uri }))
            .await?;
        Ok(decode::<Read>(&reply)?.contents)
    }

    /// Makes any request, and returns the result as the server wrote it.
    ///
    /// ```no_run
    /// # async fn example(server: cbm_bridge::Supervisor) -> Result<(), cbm_bridge::Error> {
    /// let prompt = server.request("prompts/get", serde_json::json!({ "name": "review" })).await?;
    /// println!("{prompt}");
    /// # Ok(())
    /// # }
    /// ```
    pub async fn request(&self, method: &str, params: impl Into<Json>) -> Result<Json, Error> {
        self.request_with_progress(method, params, |_| {}).await
    }

    /// Like [`request`](Self::request), and calls `on_progress` with the params of each notification
    /// for the `_meta.progressToken` in `params`.
    pub async fn request_with_progress(
        &self,
        method: &str,
        params: impl Into<Json>,
        on_progress: impl Fn(Json) + Send + Sync + 'static,
    ) -> Result<Json, Error> {
        let params = params.into();
        let members = Object::of(Some(&params));
        let mut request = Request::new(method, Some(params));
        if method == "tools/call" {
            request.tool = members.read("name");
        }
        if let Some(token) = Object::of(members.get("_meta")).remove("progressToken") {
            let listener = Arc::new(on_progress);
            request.progress = Some(Progress { token, listener });
        }
        self.start();
        self.send(&request).await
    }

    pub(crate) fn request_stop(&self) {
        self.instruct(|goal| std::mem::replace(&mut goal.should_run, false));
    }

    pub(crate) fn run(&self) -> Arc<Run> {
        Arc::clone(&self.run.borrow())
    }

    /// Waits until the server is ready, or is down and not about to recover. Does not start it.
    pub(crate) async fn stable_run(&self) -> Arc<Run> {
        let mut run = self.run.clone();
        let stable = run.wait_for(|run| self.is_stable(run)).await;
        stable.map(|run| Arc::clone(&run)).unwrap_or_default()
    }

    /// Whether `run` is the lasting outcome of the latest instruction.
    pub(crate) fn is_stable(&self, run: &Run) -> bool {
        run.epoch == self.goal.borrow().epoch && run.is_stable()
    }

    pub(crate) async fn list(&self, kind: ListKind) -> Result<Listing, Error> {
        Listing::fetch(kind, |request| async move { self.send(&request).await }).await
    }

    /// Queues a request for a server that has been started, and waits for the reply.
    pub(crate) async fn send(&self, request: &Request) -> Result<Json, Error> {
        let reply = self.send_if(request, |_| true).await?;
        reply.ok_or(Error::NotSent)
    }

    /// Like [`send`](Self::send), but gives `None` if the process that would get it is not wanted.
    pub(crate) async fn send_if(
        &self,
        request: &Request,
        is_wanted: impl Fn(&Run) -> bool,
    ) -> Result<Option<Json>, Error> {
        request.check_size()?;
        let turn = self.turn.lock().await;
        loop {
            let run = self.stable_run().await;
            let connection = run.ready()?;
            if !is_wanted(&run) {
                return Ok(None);
            }
            connection.wait_for_room().await;
            if let Some(reader) = &request.reader {
                reader.wait_for_room().await;
            }
            if !self.is_stable(&run) {
                continue;
            }
            match connection.send(request) {
                Err(Error::NotSent) => {}
                call => {
                    drop(turn);
                    return call?.reply().await.map(Some);
                }
            }
        }
    }

    /// Edits the goal, and tells the driver if `edit` says that it changed.
    fn instruct(&self, edit: impl FnOnce(&mut Goal) -> bool) {
        self.goal.send_if_modified(|goal| {
            let changed = edit(goal);
            goal.epoch += u64::from(changed);
            changed
        });
    }
}

impl fmt::Debug for Supervisor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Supervisor")
            .field(&self.settings())
            .field(&self.status())
            .finish()
    }
}
