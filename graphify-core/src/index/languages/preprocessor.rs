//! Follows `#if` and its kin through a file, to find the lines that one build leaves out.

use std::iter::Peekable;

use rustc_hash::FxHashMap;

use super::tokens::{Token, tokens};
use crate::index::language::Exclusions;

/// Conditions nested deeper than this are not evaluated.
const MAX_NESTING: usize = 32;

/// The build that is assumed.
pub struct Build<'s> {
    pub macros: FxHashMap<&'s str, i64>,
    /// What a name is taken for that is not among `macros`.
    pub assume: fn(&str) -> Assumption,
}

pub enum Assumption {
    /// Only another platform defines it.
    OtherPlatform,
    OptionOn,
    OptionOff,
}

/// One `#if` with its later branches.
struct Conditional {
    /// The line on which the current branch starts, and whether it is the one taken.
    start: u32,
    is_active: bool,
    is_decided: bool,
    /// Whether the platform alone decides. Otherwise an option of the build may.
    is_sure: bool,
    has_other_branch: bool,
}

pub fn exclusions<'s>(source: &'s str, mut build: Build<'s>) -> Exclusions {
    let mut inactive = Vec::new();
    let mut optional = Vec::new();
    let mut open: Vec<Conditional> = Vec::new();
    let mut inactive_depth = 0;
    let mut last_tested = None;
    for (line, text) in directives(source) {
        let words = tokens(text);
        let Some((directive, rest)) = words.split_first() else {
            continue;
        };
        // In `#ifndef f`, `#define f(x)` stands in for what the system mostly has. So it does after an option's `#undef f`.
        if let [name, open, ..] = rest
            && directive.text == "define"
            && last_tested == Some(name.text)
            && (open.text, open.start) == ("(", name.end())
        {
            inactive.push(line..line + 1);
        }
        last_tested = match (directive.text, rest) {
            ("ifndef", [name]) => Some(name.text),
            ("undef", [name]) if inactive_depth > 0 => Some(name.text),
            _ => None,
        };
        match directive.text {
            "if" | "ifdef" | "ifndef" => {
                let (is_active, is_sure) = holds(directive.text, rest, &build);
                inactive_depth += usize::from(!is_active);
                open.push(Conditional {
                    start: line,
                    is_active,
                    is_decided: is_active,
                    is_sure,
                    has_other_branch: false,
                });
            }
            "elif" | "else" | "endif" => {
                let Some(mut current) = open.pop() else {
                    continue;
                };
                current.has_other_branch |= directive.text != "endif";
                inactive_depth -= usize::from(!current.is_active);
                if !current.is_active && (current.is_sure || current.has_other_branch) {
                    inactive.push(current.start..line);
                } else if !current.is_active {
                    optional.push(current.start..line);
                }
                if directive.text != "endif" {
                    current.start = line;
                    current.is_active =
                        !current.is_decided && holds(directive.text, rest, &build).0;
                    current.is_decided |= current.is_active;
                    inactive_depth += usize::from(!current.is_active);
                    open.push(current);
                }
            }
            "define" if inactive_depth == 0 && !rest.is_empty() => {
                let value = match &rest[1..] {
                    [] => 1,
                    value => Evaluator::new(value, &build).expression(0, 0),
                };
                build.macros.insert(rest[0].text, value);
            }
            "undef" if inactive_depth == 0 && !rest.is_empty() => {
                build.macros.remove(rest[0].text);
            }
            _ => {}
        }
    }
    Exclusions { inactive, optional }
}

/// Each directive without its `#`, with the lines that continue it, and the line on which it starts.
fn directives(source: &str) -> impl Iterator<Item = (u32, &str)> {
    let mut lines = source.split_inclusive('\n').zip(1..);
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            let (mut text, number) = lines.next()?;
            let start = end;
            end += text.len();
            if !text.trim_start().starts_with('#') {
                continue;
            }
            while text.trim_end().ends_with('\\')
                && let Some((next, _)) = lines.next()
            {
                text = next;
                end += text.len();
            }
            return Some((number, &source[start..end].trim_start()[1..]));
        }
    })
}

/// Whether a branch is taken, and whether the platform alone says so.
fn holds(directive: &str, condition: &[Token<'_>], build: &Build<'_>) -> (bool, bool) {
    let mut evaluator = Evaluator::new(condition, build);
    let holds = match directive {
        "else" => true,
        "ifdef" => evaluator.is_defined(),
        "ifndef" => !evaluator.is_defined(),
        _ => evaluator.expression(0, 0) != 0,
    };
    (holds, evaluator.names_platform || !evaluator.names_option)
}

/// Evaluates a condition by precedence climbing. As in C, a name that is not defined is zero.
struct Evaluator<'e> {
    words: Peekable<std::vec::IntoIter<&'e str>>,
    build: &'e Build<'e>,
    names_platform: bool,
    names_option: bool,
}

impl<'e> Evaluator<'e> {
    fn new(condition: &[Token<'e>], build: &'e Build<'e>) -> Self {
        let mut words = Vec::new();
        for token in condition.iter().filter(|token| token.text != "\\") {
            match (words.last_mut(), token.text) {
                (Some(last @ &mut "<"), "<") => *last = "<<",
                (Some(last @ &mut ">"), ">") => *last = ">>",
                (_, word) => words.push(word),
            }
        }
        Self {
            words: words.into_iter().peekable(),
            build,
            names_platform: false,
            names_option: false,
        }
    }

    /// An expression whose operators bind at least as tightly as `least`.
    fn expression(&mut self, least: u8, nesting: usize) -> i64 {
        let mut left = self.operand(nesting);
        while let Some(&sign) = self.words.peek() {
            let precedence = match sign {
                "|" => 1,
                "&" => 2,
                "<<" | ">>" => 4,
                "=" | "!" | "<" | ">" => 3,
                "+" | "-" => 5,
                "*" => 6,
                _ => break,
            };
            if precedence < least {
                break;
            }
            self.words.next();
            // The lexer gives each sign of `&&` or `<=` by itself.
            let second = self.words.next_if(|&next| matches!(next, "|" | "&" | "="));
            let right = self.expression(precedence + 1, nesting);
            left = match (sign, second) {
                ("<<", _) => left.wrapping_shl(right as u32),
                (">>", _) => left.wrapping_shr(right as u32),
                ("+", _) => left.wrapping_add(right),
                ("-", _) => left.wrapping_sub(right),
                ("*", _) => left.wrapping_mul(right),
                ("|", _) => i64::from(left != 0 || right != 0),
                ("&", _) => i64::from(left != 0 && right != 0),
                ("=", _) => i64::from(left == right),
                ("!", _) => i64::from(left != right),
                ("<", None) => i64::from(left < right),
                ("<", _) => i64::from(left <= right),
                (_, None) => i64::from(left > right),
                (_, _) => i64::from(left >= right),
            };
        }
        left
    }

    fn operand(&mut self, nesting: usize) -> i64 {
        match self.words.next() {
            None => 0,
            Some(_) if nesting == MAX_NESTING => 0,
            Some("!") => i64::from(self.operand(nesting + 1) == 0),
            Some("defined") => i64::from(self.is_defined()),
            Some("(") => {
                let value = self.expression(0, nesting + 1);
                self.words.next();
                value
            }
            Some(number) if number.starts_with(|digit: char| digit.is_ascii_digit()) => {
                let digits = number.trim_end_matches(['u', 'U', 'l', 'L']);
                let value = match digits.strip_prefix("0x") {
                    Some(hexadecimal) => i64::from_str_radix(hexadecimal, 16),
                    None => digits.parse(),
                };
                value.unwrap_or(i64::MAX)
            }
            Some(name) => {
                let value = self.value_of(name);
                if self.words.next_if_eq(&"(").is_none() {
                    return value.unwrap_or(0);
                }
                // A test such as `__has_include(<a.h>)` mostly succeeds.
                self.words.find(|&word| word == ")");
                1
            }
        }
    }

    fn is_defined(&mut self) -> bool {
        let is_enclosed = self.words.next_if_eq(&"(").is_some();
        let name = self.words.next().unwrap_or_default();
        if is_enclosed {
            self.words.next();
        }
        self.value_of(name).is_some()
    }

    fn value_of(&mut self, name: &str) -> Option<i64> {
        if let Some(&value) = self.build.macros.get(name) {
            // The file's own default may be overridden by the build.
            self.names_option |= !name.starts_with("__");
            return Some(value);
        }
        let assumption = (self.build.assume)(name);
        match assumption {
            Assumption::OtherPlatform => self.names_platform = true,
            Assumption::OptionOn | Assumption::OptionOff => self.names_option = true,
        }
        matches!(assumption, Assumption::OptionOn).then_some(1)
    }
}
