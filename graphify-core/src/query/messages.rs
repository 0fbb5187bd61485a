//! Tells whether some lines of source produce a message, though values were filled into it.
//!
//! The string literals of a line are cut at their placeholders. A literal matches if the message has all of its
//! pieces, in order. Consecutive lines are taken together, since a long message is often joined from several.
//!
//! ```text
//! The pass of 'A7' ran out            the message
//! f"The pass of {card!r} ran out"     the pieces "the pass of" and "ran out" cover 5 of its 6 words
//! ```

use crate::words::{fold, is_unspaced, is_word_letter};

/// Fewer words than this match by chance.
const MIN_WORDS: usize = 3;

/// A message, as its words. Each unspaced letter counts as a word.
pub struct Message(Vec<String>);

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

impl Message {
    /// None if the text is too short to be told from other text.
    pub fn new(text: &str) -> Option<Self> {
        let words = words(text);
        (words.len() >= 2).then_some(Self(words))
    }

    pub fn word_count(&self) -> usize {
        self.0.len()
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
            let mut covered = vec![false; self.0.len()];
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
        let count = covered.iter().filter(|&&is_covered| is_covered).count();
        let coverage = count as f32 / covered.len() as f32;
        // Single words that happen to be strings, such as the keys of a table, are no message.
        let has_phrase = covered.windows(2).any(|pair| pair == [true, true]);
        let is_enough = count == covered.len() || count >= MIN_WORDS && coverage >= 0.5;
        (has_phrase && is_enough).then_some(Producer { line, coverage })
    }

    /// Marks the words of the message that a literal accounts for.
    fn cover(&self, literal: &str, covered: &mut [bool]) {
        let pieces: Vec<_> = pieces(literal).into_iter().map(words).collect();
        // Only a part of the message may have been quoted.
        if pieces.iter().any(|piece| find(piece, &self.0, 0).is_some()) {
            covered.fill(true);
            return;
        }
        let mut ranges = Vec::new();
        let mut from = 0;
        for piece in pieces.iter().filter(|piece| !piece.is_empty()) {
            let Some(start) = find(&self.0, piece, from) else {
                // The quotation may stop in the middle of the piece.
                let mut starts = from..self.0.len().saturating_sub(1);
                let Some(start) = starts.find(|&start| piece.starts_with(&self.0[start..])) else {
                    return;
                };
                ranges.push(start..self.0.len());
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
