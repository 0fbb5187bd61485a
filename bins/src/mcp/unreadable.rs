//! Gets an answer for a request that rmcp cannot parse. It would drop one in silence, and the host would wait.
//!
//! Hosts do send them: JavaScript writes half a surrogate pair from a cut string, and a model may nest deeply.

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

/// The method of the request that takes its place. Its `reason` is for the error.
pub const METHOD: &str = "unreadable";

/// rmcp refuses a longer line by itself.
const MAX_LINE_BYTES: u64 = rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH as u64;

/// The same lines, with each unreadable request replaced.
pub fn replaced(input: impl AsyncRead + Unpin + Send + 'static) -> DuplexStream {
    let (mut ours, theirs) = tokio::io::duplex(1 << 16);
    let mut input = BufReader::new(input);
    tokio::spawn(async move {
        loop {
            let mut line = Vec::new();
            if (&mut input)
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut line)
                .await?
                == 0
            {
                return std::io::Result::Ok(());
            }
            ours.write_all(&replacement(&line).unwrap_or(line)).await?;
        }
    });
    theirs
}

fn replacement(line: &[u8]) -> Option<Vec<u8>> {
    /// The parser is lenient with the fields that it skips.
    #[derive(Deserialize)]
    struct Envelope {
        id: Value,
        method: String,
        params: Params,
    }

    #[derive(Deserialize)]
    struct Params {
        #[serde(rename = "_meta", default)]
        meta: serde_json::Map<String, Value>,
    }

    let error = serde_json::from_slice::<Value>(line).err()?;
    let Envelope { id, method, params } = serde_json::from_slice(line).ok()?;
    let params = json!({"_meta": params.meta, "reason": format!("cannot read this {method} request: {error}")});
    Some(
        format!(
            "{}\n",
            json!({"jsonrpc": "2.0", "id": id, "method": METHOD, "params": params})
        )
        .into(),
    )
}
