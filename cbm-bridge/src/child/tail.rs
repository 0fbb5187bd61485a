//! The end of what a server printed.

use crate::Settings;
use crate::secrets::Secrets;

const SHOWN_BYTES: usize = 2000;
const SHOWN_LINES: usize = 20;
/// More is kept than shown, so that a secret that straddles the cut is still recognised.
const KEPT_BYTES: usize = 64 << 10;
/// How many lines are shown at each end of a stack trace.
const SHOWN_FRAMES: usize = 3;

pub(super) struct Tail {
    bytes: Vec<u8>,
    pub secrets: Secrets,
}

impl Tail {
    pub fn new(settings: &Settings) -> Self {
        Self {
            bytes: Vec::new(),
            secrets: settings.secrets(),
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes
            .extend_from_slice(&bytes[bytes.len().saturating_sub(KEPT_BYTES)..]);
        self.bytes
            .drain(..self.bytes.len().saturating_sub(KEPT_BYTES));
    }

    /// Notes text that arrived on stdout in place of a message.
    pub fn push_stdout(&mut self, text: &[u8]) {
        if self.bytes.last().is_some_and(|last| *last != b'\n') {
            self.push(b"\n");
        }
        let text = self.secrets.hide(&String::from_utf8_lossy(
            &text[..text.len().min(KEPT_BYTES)],
        ));
        self.push(format!("[stdout] {}\n", &text[..text.floor_char_boundary(300)]).as_bytes());
    }

    pub fn text(&self) -> String {
        let text = self.secrets.hide(&String::from_utf8_lossy(&self.bytes));
        let text = with_traces_folded(text.trim_end());
        let text = &text[text.ceil_char_boundary(text.len().saturating_sub(SHOWN_BYTES))..];
        let lines: Vec<&str> = text.lines().collect();
        printable(&lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n"))
    }

    /// The start of something else that the server said, treated as its stderr is.
    pub fn quote(&self, text: &str) -> String {
        let text = self.secrets.hide(text);
        printable(&text[..text.floor_char_boundary(SHOWN_BYTES)])
    }
}

/// Leaves out the middle of each long run of indented lines. That is a stack trace, and Node and Java print the cause
/// above it.
fn with_traces_folded(text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let is_indented = |line: &str| line.starts_with([' ', '\t']);
    let runs = lines.chunk_by(|line, next| is_indented(line) && is_indented(next));
    let folded = runs.map(|run| match run.len().saturating_sub(2 * SHOWN_FRAMES) {
        0 | 1 => run.join("\n"),
        left_out => {
            let start = run[..SHOWN_FRAMES].join("\n");
            let end = run[SHOWN_FRAMES + left_out..].join("\n");
            format!("{start}\n    ... {left_out} lines\n{end}")
        }
    });
    folded.collect::<Vec<_>>().join("\n")
}

/// The text is printed on terminals, which would obey the server's escape sequences.
pub(super) fn printable(text: &str) -> String {
    text.replace(
        |character: char| character.is_control() && !matches!(character, '\n' | '\t'),
        "",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_lines_are_shown() {
        let mut tail = Tail::new(&Settings::default());
        (0..10_000).for_each(|line| tail.push(format!("行 {line}\r\n").as_bytes()));
        let expected: Vec<String> = (9980..10_000).map(|line| format!("行 {line}")).collect();
        assert_eq!(tail.text(), expected.join("\n"));
    }

    #[test]
    fn a_long_stack_trace_does_not_push_out_its_cause() {
        let mut tail = Tail::new(&Settings::default());
        tail.push(b"Error: no licence\n");
        (0..200).for_each(|frame| tail.push(format!("\tat {frame}\n").as_bytes()));
        assert_eq!(
            tail.text(),
            "Error: no licence\n\tat 0\n\tat 1\n\tat 2\n    ... 194 lines\n\tat 197\n\tat 198\n\tat 199"
        );
    }

    #[test]
    fn configured_values_are_hidden_even_when_split_across_reads() {
        let env = [
            ("API_KEY", "hunter2"),
            ("LICENCE", "abcd-efgh"),
            ("CBM_WORKERS", "2"),
        ];
        let env = env
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .into();
        let mut tail = Tail::new(&Settings {
            env,
            ..Settings::default()
        });
        tail.push(b"2 workers refused hun");
        tail.push(b"ter2");
        tail.push_stdout(b"licence abcd-efgh");
        assert_eq!(
            tail.text(),
            "2 workers refused [hidden]\n[stdout] licence [hidden]"
        );
    }
}
