//! Adapts a [`Service`] to rmcp and runs it until the host leaves.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest,
    CustomResult, ErrorCode, Implementation, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    ResourceContents, ServerCapabilities, ServerConfig,
};
use rmcp::service::{NotificationContext, RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::roots::{Roots, RootsWanted};
use super::{Call, Context, Private, Reply, Service, Tool, host, unreadable};
use crate::{cli, dsh, signals};

/// Serves on stdio until stdin closes or a signal asks to stop.
pub fn serve<S: Service>(service: S) -> anyhow::Result<()> {
    let service = Arc::new(service);
    let handler = Handler {
        tools: service.tools(),
        service: service.clone(),
        roots: Roots::default(),
    };
    cli::block_on(async {
        let outcome = tokio::select! {
            served = converse(handler) => served,
            stopped = signals::stop_requested() => stopped.map_err(Into::into),
        };
        service.shutdown().await;
        outcome
    })
}

async fn converse(handler: Handler<impl Service>) -> anyhow::Result<()> {
    let (input, output) = rmcp::transport::io::stdio_pipes();
    match handler.serve((unreadable::replaced(input), output)).await {
        Ok(running) => {
            host::connect(running.peer().clone());
            running.waiting().await.map(drop).map_err(Into::into)
        }
        // Some hosts start a server only to probe it.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

struct Handler<S> {
    service: Arc<S>,
    tools: Vec<Tool>,
    roots: Roots,
}

impl<S: Service> Handler<S> {
    async fn run_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> anyhow::Result<Reply> {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == request.name) else {
            let names: Vec<_> = self.tools.iter().map(|tool| tool.name.as_str()).collect();
            anyhow::bail!("there is no such tool. Call one of: {}", names.join(", "));
        };
        let arguments = tool.check(request.arguments.unwrap_or_default())?;
        let cancellation = context.cancellation();
        let call = self.service.clone().call(Call {
            tool: tool.name.clone(),
            arguments,
            context,
        });
        cancellation
            .run_until_cancelled(call)
            .await
            .unwrap_or_else(|| anyhow::bail!("cancelled"))
    }
}

impl<S: Service> ServerHandler for Handler<S> {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.resources = (!self.service.resources().is_empty()).then(Default::default);
        let mut info = ServerConfig::new(capabilities);
        info.server_info = Implementation::new(S::NAME, env!("CARGO_PKG_VERSION"));
        info.instructions = self.service.instructions();
        info
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(typed(
            self.tools.iter().map(Tool::definition).collect(),
        )?))
    }

    async fn call_tool(
        &self,
        mut params: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (state, responses) = (params.request_state.take(), params.input_responses.take());
        let roots = self.roots.of_request(state, responses);
        let reply = match self.run_tool(params, Context { request, roots }).await {
            Ok(reply) => reply,
            Err(error) if error.is::<RootsWanted>() => return Ok(RootsWanted::question().into()),
            Err(error) => Reply {
                is_error: true,
                ..Reply::text(format!("{error:#}"))
            },
        };
        let mut result = CallToolResult::success(vec![ContentBlock::text(reply.text)]);
        if dsh::is_hosted() || self.service.sends_structured_content() {
            result.structured_content = reply.structured;
        }
        result.is_error = Some(reply.is_error);
        Ok(result.into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(typed(json!(
            self.service.resources()
        ))?))
    }

    async fn read_resource(
        &self,
        params: ReadResourceRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let Some(resource) = self
            .service
            .resources()
            .into_iter()
            .find(|resource| resource.uri == params.uri)
        else {
            return Err(ErrorData::resource_not_found(
                "there is no such resource; see resources/list",
                None,
            ));
        };
        let roots = self
            .roots
            .of_request(params.request_state, params.input_responses);
        let context = Context { request, roots };
        let text = match self
            .service
            .clone()
            .read_resource(params.uri, context)
            .await
        {
            Ok(text) => text,
            Err(error) if error.is::<RootsWanted>() => return Ok(RootsWanted::question().into()),
            Err(error) => return Err(ErrorData::internal_error(format!("{error:#}"), None)),
        };
        let contents =
            ResourceContents::text(text, resource.uri).with_mime_type(resource.mime_type);
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    async fn on_custom_request(
        &self,
        CustomRequest { method, params, .. }: CustomRequest,
        request: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        if method == unreadable::METHOD {
            let reason = params.unwrap_or_default()["reason"]
                .as_str()
                .unwrap_or_default()
                .to_owned();
            return Err(ErrorData::invalid_params(reason, None));
        }
        if !(method.starts_with("dsh/") && dsh::is_hosted()) {
            return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method, None));
        }
        let context = Context {
            request,
            roots: self.roots.clone(),
        };
        let answer = self.service.clone().private(Private {
            method,
            params: params.unwrap_or_default(),
            context,
        });
        answer
            .await
            .map(CustomResult)
            .map_err(|error| ErrorData::internal_error(format!("{error:#}"), None))
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        self.roots.forget().await;
    }
}

fn typed<T: DeserializeOwned>(value: Value) -> Result<T, ErrorData> {
    serde_json::from_value(value)
        .map_err(|error| ErrorData::internal_error(error.to_string(), None))
}
