//! Tells whether some lines of source produce a message, though values were filled into it.
//!
//! The string literals of a line are cut at their placeholders. A literal matches if the message has all of its
//! pieces, in order. Consecutive lines are taken together, since a long message is often joined from several.
//!
//! ```text
//! The pass of 'A7' ran out            the message
//! f"The pass of {card!r} ran out"     the pieces "the pass of" and "ran out" cover 5 of its 6 words
//! ```
//!
//! A word that looks like a value, such as a number, a path or a logger's prefix, need not be covered.

use crate::words::{fold, is_unspaced, is_word_letter};

/// Fewer words than this match by chance.
const MIN_WORDS: usize = 3;
/// So many words in a row are no chance, however long the error that they wrap.
const TELLING_RUN: usize = 5;

/// A message, as its words. Each unspaced letter counts as a word.
pub struct Message {
    words: Vec<String>,
    /// For each word, whether it looks like prose, and not like a value.
    is_prose: Vec<bool>,
}

/// The first of some lines that produce a message.
pub struct Producer {
    pub line: u32,
    /// The share of the message's words that are written there. The rest are filled in.
    pub coverage: f32,
}

fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find(|letter| is_word_letter(letter) || is_unspaced(letter)) {
        rest = &rest[start..];
        let end = match rest.find(|letter| !is_word_letter(letter)) {
            Some(0) => rest.ceil_char_boundary(1),
            Some(end) => end,
            None => rest.len(),
        };
        words.push(fold(&rest[..end]).into_owned());
        rest = &rest[end..];
    }
    words
}

/// Whether what stands between two spaces has a digit, is a path or a dotted name, is in brackets or quotes, or is
/// in capitals, as a log's level is.
fn is_value(token: &str) -> bool {
    let inner = token.trim_end_matches(['.', ',', ':', ';']);
    let is_marked =
        inner.contains(|letter: char| letter.is_ascii_digit() || "/\\.@=".contains(letter));
    let is_enclosed = inner.starts_with(['(', '[', '<', '"', '\''])
        && inner.ends_with([')', ']', '>', '"', '\'']);
    let is_capitals = inner.len() > 2 && !inner.contains(char::is_lowercase);
    token.is_ascii() && (is_marked || is_enclosed || is_capitals)
}

fn count(flags: impl Iterator<Item = bool>) -> usize {
    flags.filter(|&flag| flag).count()
}

impl Message {
    /// None if the text is too short to be told from other text.
    pub fn new(text: &str) -> Option<Self> {
        let mut all = Vec::new();
        let mut is_prose = Vec::new();
        for token in text.split_whitespace() {
            all.extend(words(token));
            is_prose.resize(all.len(), !is_value(token));
        }
        (all.len() >= 2).then_some(Self {
            words: all,
            is_prose,
        })
    }

    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    /// The share of its words that do not look like values.
    pub fn prose_share(&self) -> f32 {
        count(self.is_prose.iter().copied()) as f32 / self.words.len() as f32
    }

    /// Those of `lines` that produce the message. In code only string literals count, and elsewhere any text.
    pub fn producers<'t>(
        &self,
        lines: impl Iterator<Item = (u32, &'t str)>,
        is_code: bool,
    ) -> Vec<Producer> {
        let mut producers = Vec::new();
        let mut run: Option<(u32, Vec<bool>)> = None;
        // The empty line at the end closes the last run.
        for (number, line) in lines.chain([(0, "")]) {
            let mut covered = vec![false; self.words.len()];
            for literal in literals(line, is_code) {
                self.cover(literal, &mut covered);
            }
            let adds_words = |earlier: &[bool]| {
                covered
                    .iter()
                    .zip(earlier)
                    .all(|(now, before)| !(*now && *before))
            };
            let is_match = covered.contains(&true);
            match &mut run {
                Some((_, earlier)) if is_match && adds_words(earlier) => {
                    earlier
                        .iter_mut()
                        .zip(&covered)
                        .for_each(|(before, now)| *before |= now);
                }
                _ => {
                    producers.extend(
                        run.take()
                            .and_then(|(line, covered)| self.judge(line, &covered)),
                    );
                    if is_match {
                        run = Some((number, covered));
                    }
                }
            }
        }
        producers
    }

    fn judge(&self, line: u32, covered: &[bool]) -> Option<Producer> {
        let written = count(covered.iter().copied());
        let prose = || {
            covered
                .iter()
                .zip(&self.is_prose)
                .filter(|(_, is_prose)| **is_prose)
        };
        let written_prose = count(prose().map(|(is_covered, _)| *is_covered));
        let missing = prose().count() - written_prose;
        let runs = covered.split(|is_covered| !is_covered);
        let longest_run = runs.map(<[bool]>::len).max().unwrap_or(0);
        let is_enough = written == covered.len()
            || written >= MIN_WORDS && written * 2 >= covered.len()
            || written_prose >= MIN_WORDS && written_prose >= missing
            || written_prose >= 2 && missing == 0
            || longest_run >= TELLING_RUN;
        // Single words that happen to be strings, such as the keys of a table, are no message.
        (longest_run >= 2 && is_enough).then_some(Producer {
            line,
            coverage: written as f32 / covered.len() as f32,
        })
    }

    /// Marks the words of the message that a literal accounts for.
    fn cover(&self, literal: &str, covered: &mut [bool]) {
        let pieces: Vec<_> = pieces(literal).into_iter().map(words).collect();
        // Only a part of the message may have been quoted.
        if pieces
            .iter()
            .any(|piece| find(piece, &self.words, 0).is_some())
        {
            covered.fill(true);
            return;
        }
        let mut ranges = Vec::new();
        let mut from = 0;
        for piece in pieces.iter().filter(|piece| !piece.is_empty()) {
            let Some(start) = find(&self.words, piece, from) else {
                // The quotation may stop in the middle of the piece.
                let mut starts = from..self.words.len().saturating_sub(1);
                let Some(start) = starts.find(|&start| piece.starts_with(&self.words[start..]))
                else {
                    return;
                };
                ranges.push(start..self.words.len());
                break;
            };
            from = start + piece.len();
            ranges.push(start..from);
        }
        for range in ranges {
            covered[range].fill(true);
        }
    }
}

fn find(words: &[String], wanted: &[String], from: usize) -> Option<usize> {
    let mut windows = words[from..].windows(wanted.len());
    Some(from + windows.position(|window| window == wanted)?)
}

/// The parts of a line that may be the text of a message.
fn literals(line: &str, is_code: bool) -> Vec<&str> {
    let mut literals = Vec::new();
    let mut rest = line;
    while let Some(open) = rest.find(['"', '\'', '`']) {
        let quote = char::from(rest.as_bytes()[open]);
        rest = &rest[open + 1..];
        let mut quotes = rest.match_indices(quote).map(|(at, _)| at);
        let close = quotes.find(|&at| !rest[..at].ends_with('\\'));
        literals.push(&rest[..close.unwrap_or(rest.len())]);
        rest = close.map_or("", |close| &rest[close + 1..]);
    }
    // Markup has text between its tags, and config has it after a key.
    if line.contains(['<', '>']) && !is_code || line.contains("</") {
        literals.extend(line.split(['<', '>']));
    }
    if !is_code {
        literals.push(line);
        literals.extend(line.split_once([':', '=']).map(|(_, value)| value));
    }
    literals
}

/// The fixed text between the placeholders of a literal: `{name}`, `${name}`, `$name`, `%s`, `%(name)s`, `:name`
/// and `\n`.
fn pieces(literal: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut rest = literal;
    while let Some(start) = placeholder(rest) {
        pieces.push(&rest[..start]);
        let after = &rest[start + 1..];
        let through = |end: Option<usize>| end.map_or(0, |end| end + 1);
        let length = match rest.as_bytes()[start] {
            b'{' => through(after.find('}')),
            b'$' | b':' => after
                .find(|letter| !is_word_letter(letter))
                .unwrap_or(after.len()),
            b'\\' => usize::from(after.starts_with(['n', 't', 'r'])),
            _ if after.starts_with(['{', ' ']) => 0,
            _ => {
                let name = if after.starts_with('(') {
                    through(after.find(')'))
                } else {
                    0
                };
                name + through(
                    after[name..]
                        .find(|letter: char| letter.is_ascii_alphabetic() || letter == '@'),
                )
            }
        };
        rest = &after[length..];
    }
    pieces.push(rest);
    pieces
}

/// Where the first placeholder starts. A colon starts one only before a word, and not after one.
fn placeholder(text: &str) -> Option<usize> {
    let mut starts = text.match_indices(['{', '%', '$', ':', '\\']);
    let (start, _) = starts.find(|&(at, mark)| {
        let is_name = text[at + 1..].starts_with(|letter: char| letter.is_ascii_lowercase());
        mark != ":" || is_name && !text[..at].ends_with(is_word_letter)
    })?;
    Some(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn produces(source: &str, message: &str) -> bool {
        let lines = (1..).zip(source.lines());
        !Message::new(message)
            .unwrap()
            .producers(lines, true)
            .is_empty()
    }

    #[test]
    fn a_message_matches_its_format_in_every_style() {
        for source in [
            r#"raise E(f"Order {order.id} is not ready to ship")"#,
            r#"raise E("Order %(id)s is not ready to ship" % order)"#,
            r#"fmt.Errorf("order %05d is not ready to ship\n", id)"#,
            "throw new Error(`Order ${id} is not ready to ship`)",
            r#"throw new E("Order " + id + " is not ready to ship");"#,
            "fail(\"Order {} is not \"\n  \"ready to ship\")",
            r#"'late' => 'Order :id is not ready to ship',"#,
            r#"t("Order {{id}} is not ready to ship")"#,
            r#"raise "Order #{id} is not ready to ship""#,
        ] {
            assert!(
                produces(source, "Order 17 is not ready to ship"),
                "{source}"
            );
        }
        assert!(produces(r#"fail("订单{}不存在", id)"#, "订单17不存在"));
    }

    #[test]
    fn long_values_and_a_log_prefix_do_not_hide_a_format() {
        for (source, message) in [
            (r#"fail("Invalid port: %d")"#, "Invalid port: 70000"),
            (
                r#"log.info("Closing till (%s)", why)"#,
                "2031-04-05 10:11:12 [shop.till] INFO: Closing till (empty)",
            ),
            (
                r#"warn("Gave up on %s after %d tries")"#,
                "Gave up on https://example.com/a/b/c?d=e after 3 tries",
            ),
            (
                "Errorf(`store: unable to fetch order %d: %v`)",
                "store: unable to fetch order 4: driver: bad connection was closed by the other side",
            ),
        ] {
            assert!(produces(source, message), "{source}");
        }
        assert!(!produces(
            r#"fail("Invalid port: %d")"#,
            "Invalid port name given"
        ));
    }

    #[test]
    fn shared_words_are_no_match() {
        for source in [
            r#"fail("Order {} is ready to cancel")"#,
            "order.is_not(ready, to, ship)",
            r#"["order", "not", "ship", "is it"]"#,
        ] {
            assert!(
                !produces(source, "Order 17 is not ready to ship"),
                "{source}"
            );
        }
    }
}
