//! Splits a byte stream into lines without copying them.

use std::io;

use bytes::{Bytes, BytesMut};
use tokio::io::{AsyncRead, AsyncReadExt};

/// The longest message that is read from a host or a child.
pub(crate) const MAX_LINE_BYTES: usize = 64 << 20;
/// How much of each end of an oversized line is kept, to find out which request it answers.
pub(super) const KEPT_BYTES: usize = 128;
const READ_BYTES: usize = 64 << 10;
/// The buffer is reused for lines up to this length. After a longer one its memory is given back.
const REUSED_BYTES: usize = 4 << 20;

#[derive(Debug, PartialEq)]
pub(crate) enum Line {
    Whole(Bytes),
    /// The two ends of a line past the limit.
    Oversized(Bytes),
}

pub(crate) struct LineReader<R> {
    source: R,
    buffer: BytesMut,
    limit: usize,
    has_ended: bool,
}

impl<R: AsyncRead + Unpin> LineReader<R> {
    pub fn new(source: R) -> Self {
        Self::with_limit(source, MAX_LINE_BYTES)
    }

    /// The limit must leave room for the two ends that are kept of a longer line.
    pub fn with_limit(source: R, limit: usize) -> Self {
        Self {
            source,
            buffer: BytesMut::new(),
            limit,
            has_ended: false,
        }
    }

    /// Whether the latest line was ended by the end of the stream, not by a newline.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// The next line without its newline, or `None` at the end. Not cancellation safe.
    pub async fn next(&mut self) -> io::Result<Option<Line>> {
        let mut searched = 0;
        let mut oversized = false;
        let (length, newline) = loop {
            if let Some(at) = memchr::memchr(b'\n', &self.buffer[searched..]) {
                break (searched + at, 1);
            }
            if self.buffer.len() > self.limit {
                oversized = true;
                let tail = self.buffer.len() - KEPT_BYTES;
                self.buffer.copy_within(tail.., KEPT_BYTES);
                self.buffer.truncate(2 * KEPT_BYTES);
            }
            searched = self.buffer.len();
            if self.buffer.capacity() - searched < READ_BYTES / 16 {
                self.buffer.reserve(READ_BYTES);
            }
            if self.source.read_buf(&mut self.buffer).await? == 0 {
                self.has_ended = true;
                if searched == 0 {
                    return Ok(None);
                }
                break (searched, 0);
            }
        };
        let mut line = self.buffer.split_to(length + newline).freeze();
        line.truncate(length);
        if oversized || length > REUSED_BYTES {
            self.buffer = BytesMut::from(&self.buffer[..]);
        }
        Ok(Some(if oversized || length > self.limit {
            Line::Oversized(
                [&line[..KEPT_BYTES], &line[length - KEPT_BYTES..]]
                    .concat()
                    .into(),
            )
        } else {
            Line::Whole(line)
        }))
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncWriteExt;

    use super::*;

    #[tokio::test]
    async fn lines_do_not_depend_on_how_the_stream_is_cut() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let lines: Vec<Vec<u8>> = (0..8)
                .map(|_| {
                    (0..random.usize(1..3000))
                        .map(|_| random.u8(b' '..))
                        .collect()
                })
                .collect();
            let (mut writer, source) = tokio::io::duplex(random.usize(1..4000));
            let stream = lines.join(&b'\n');
            tokio::spawn(async move { writer.write_all(&stream).await });

            let mut reader = LineReader::with_limit(source, 1000);
            for line in lines {
                let expected = match line.len() {
                    ..=1000 => Line::Whole(line.into()),
                    long => Line::Oversized(
                        [&line[..KEPT_BYTES], &line[long - KEPT_BYTES..]]
                            .concat()
                            .into(),
                    ),
                };
                assert_eq!(reader.next().await.unwrap(), Some(expected));
            }
            assert_eq!(reader.next().await.unwrap(), None);
        }
    }
}
