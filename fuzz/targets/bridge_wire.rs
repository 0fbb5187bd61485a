//! Any stream, cut anywhere: the same lines come out, and each means what serde_json takes it to mean.

#![no_main]

use std::collections::BTreeMap;
use std::io;
use std::iter::Cycle;
use std::pin::{Pin, pin};
use std::slice::Iter;
use std::task::{Context, Poll, Waker};

use cbm_bridge::fuzzing::{Members, Reading};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::io::{AsyncRead, ReadBuf};

const LIMIT: usize = 600;
const KEPT: usize = 128;
const REPLY: &str = r#"{"jsonrpc":"2.0","id":7,"result":[]}"#;

struct Chunks<'a> {
    rest: &'a [u8],
    sizes: Cycle<Iter<'a, usize>>,
}

impl AsyncRead for Chunks<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let size = self
            .rest
            .len()
            .min(buffer.remaining())
            .min(*self.sizes.next().unwrap());
        buffer.put_slice(self.rest.split_off(..size).unwrap());
        Poll::Ready(Ok(()))
    }
}

fn read(stream: &[u8], sizes: &[usize]) -> Vec<Reading> {
    let reading = cbm_bridge::fuzzing::read(
        Chunks {
            rest: stream,
            sizes: sizes.iter().cycle(),
        },
        LIMIT,
    );
    match pin!(reading).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(readings) => readings,
        Poll::Pending => unreachable!("the source never waits"),
    }
}

fn object(text: &str) -> Option<BTreeMap<String, &RawValue>> {
    serde_json::from_str(text).ok()
}

/// The message on a line, by serde_json and the rules of JSON-RPC.
fn expected(line: &[u8]) -> Option<Members> {
    let object = object(
        str::from_utf8(line)
            .ok()?
            .trim_start_matches('\u{feff}')
            .trim_ascii_end(),
    )?;
    let member = |key: &'static str| Some((key, object.get(key)?.get().to_owned()));
    let present = |key| member(key).filter(|(_, text)| text != "null");
    let Some((_, method)) = member("method") else {
        return Some(vec![
            member("id")?,
            present("error").or_else(|| member("result"))?,
        ]);
    };
    let method = Value::from(serde_json::from_str::<String>(&method).ok()?).to_string();
    Some(
        [present("id"), Some(("method", method)), present("params")]
            .into_iter()
            .flatten()
            .collect(),
    )
}

/// The reply is one line with the same id and result, and the default is there exactly once.
fn check_relayed(relayed: &str, message: &Members) {
    let reply = object(relayed).expect("a relayed reply is JSON");
    assert_eq!(
        (relayed.find('\n'), reply["id"].get()),
        (Some(relayed.len() - 1), &*message[0].1)
    );
    let (result, sent) = (&*message[1].1, reply["result"].get());
    match object(result) {
        Some(members) if !members.contains_key("added") => {
            let rest = sent
                .strip_prefix(r#"{"added":0"#)
                .expect("the default comes first");
            assert_eq!(rest.strip_prefix(',').unwrap_or(rest), &result[1..]);
        }
        // Spelt with escapes, the name is not seen. The server's value still comes last, and wins.
        Some(members) => assert_eq!(object(sent).unwrap()["added"].get(), members["added"].get()),
        None => assert!(sent.ends_with(&result[1..])),
    }
}

fn check_line(line: &[u8], reading: &Reading) {
    if line.len() > LIMIT {
        assert_eq!(
            reading.bytes,
            [&line[..KEPT], &line[line.len() - KEPT..]].concat()
        );
    } else {
        assert_eq!((&*reading.bytes, &reading.message), (line, &expected(line)));
    }
    if let (Some(relayed), Some(message)) = (&reading.relayed, &reading.message) {
        check_relayed(relayed, message);
    }
    let text = String::from_utf8_lossy(line);
    for (_, value) in reading
        .salvaged
        .iter()
        .flatten()
        .filter(|(key, _)| *key != "method")
    {
        assert!(
            text.contains(value) && serde_json::from_str::<&RawValue>(value).is_ok(),
            "{value}"
        );
    }
    // An id that is read from the ends of a line is never that of something nested.
    if let Some(members) =
        object(&text).filter(|_| text.matches("\"id\"").count() == 1 && !text.contains('\\'))
    {
        for id in [
            reading.reply_id.map(|id| id.to_string()),
            reading.request_id.clone(),
        ]
        .iter()
        .flatten()
        {
            assert_eq!(Some(&**id), members.get("id").map(|id| id.get()));
        }
    }
    // Past seven openings the search may run out of its budget.
    if line.len() + REPLY.len() <= LIMIT && text.matches('{').count() < 8 {
        let found = read(&[line, REPLY.as_bytes()].concat(), &[usize::MAX])
            .remove(0)
            .salvaged
            .pop();
        assert_eq!(
            found,
            expected(REPLY.as_bytes()),
            "a reply after this line is lost"
        );
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((sizes, stream)) = data.split_first_chunk::<3>() else {
        return;
    };
    let readings = read(stream, &[usize::MAX]);
    assert_eq!(
        read(stream, &sizes.map(|size| 1 + usize::from(size).pow(2) / 64)),
        readings
    );

    let lines: Vec<_> = stream.split_inclusive(|byte| *byte == b'\n').collect();
    assert_eq!(lines.len(), readings.len());
    for (line, reading) in lines.iter().zip(&readings) {
        check_line(line.strip_suffix(b"\n").unwrap_or(line), reading);
    }
});
