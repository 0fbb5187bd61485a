//! What an ordinary build leaves out: one by GCC for 64-bit Linux, with no options given.
//!
//! Nothing is dropped. An inactive definition is still a node, and only loses to an active one.

use std::iter::Peekable;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::words::is_in;
use crate::index::languages::tokens::{Token, tokens};
use crate::index::paths::{folder_of, name_of};

const PREDEFINED: [(&str, i64); 15] = [
    ("__linux__", 1),
    ("__linux", 1),
    ("__unix__", 1),
    ("__unix", 1),
    ("__ELF__", 1),
    ("__GLIBC__", 2),
    ("__GNUC__", 12),
    ("__x86_64__", 1),
    ("__amd64__", 1),
    ("__LP64__", 1),
    ("__SSE2__", 1),
    ("__STDC__", 1),
    ("__STDC_VERSION__", 201_710),
    ("_GNU_SOURCE", 1),
    ("_POSIX_VERSION", 200_809),
];

/// The words by which macros and paths name other systems and compilers.
const OTHER_PLATFORMS: &str = "win win32 win64 w32 windows winrt msc msvc mingw mingw32 cygwin \
    borlandc apple darwin macos macosx osx mach ios android bsd freebsd openbsd netbsd dragonfly \
    kqueue aix sun sunos solaris hpux os390 zos mvs pase ibmi os2 vms haiku hurd qnx fuchsia wasi \
    emscripten vxworks";
/// The words by which paths name what is built only where nothing better is.
const FALLBACKS: &str = "posix generic fallback dummy stub no noop";
/// Conditions nested deeper than this are not evaluated.
const MAX_NESTING: usize = 32;

fn has_word(list: &str, name: &str) -> bool {
    let mut words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.any(|word| list.split(' ').any(|own| own.eq_ignore_ascii_case(word)))
}

pub fn is_fallback(path: &str) -> bool {
    has_word(FALLBACKS, name_of(path))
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

/// The lines that an ordinary build leaves out, which are all if the path names another platform.
pub fn inactive_lines(path: &str, source: &str) -> Vec<Range<u32>> {
    let mut inactive = Vec::new();
    // A name such as `linux-bsd.c` is for this platform too.
    let name = name_of(path);
    let is_named_for_other = has_word(OTHER_PLATFORMS, name) && !has_word("linux unix", name);
    if is_named_for_other || has_word(OTHER_PLATFORMS, folder_of(path)) {
        inactive.push(0..u32::MAX);
        return inactive;
    }
    let mut macros = FxHashMap::from_iter(PREDEFINED);
    if !path.ends_with(".c") {
        macros.insert("__cplusplus", 201_703);
    }
    let mut open: Vec<Conditional> = Vec::new();
    let mut inactive_depth = 0;
    let mut last_tested = None;
    for (line, text) in directives(source) {
        let words = tokens(text);
        let Some((directive, rest)) = words.split_first() else {
            continue;
        };
        // In `#ifndef f`, `#define f(x)` stands in for what the system mostly has.
        if let [name, open, ..] = rest
            && directive.text == "define"
            && last_tested == Some(name.text)
            && (open.text, open.start) == ("(", name.end())
        {
            inactive.push(line..line + 1);
        }
        last_tested = match (directive.text, rest) {
            ("ifndef", [name]) => Some(name.text),
            _ => None,
        };
        match directive.text {
            "if" | "ifdef" | "ifndef" => {
                let (is_active, is_sure) = holds(directive.text, rest, &macros);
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
                // What an option merely adds has no rival, and may well be built.
                if !current.is_active && (current.is_sure || current.has_other_branch) {
                    inactive.push(current.start..line);
                }
                if directive.text != "endif" {
                    current.start = line;
                    current.is_active =
                        !current.is_decided && holds(directive.text, rest, &macros).0;
                    current.is_decided |= current.is_active;
                    inactive_depth += usize::from(!current.is_active);
                    open.push(current);
                }
            }
            "define" if inactive_depth == 0 && !rest.is_empty() => {
                let value = Evaluator::new(&rest[1..], &macros).expression(0, 0);
                macros.insert(rest[0].text, value);
            }
            "undef" if inactive_depth == 0 && !rest.is_empty() => {
                macros.remove(rest[0].text);
            }
            _ => {}
        }
    }
    inactive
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
fn holds(directive: &str, condition: &[Token<'_>], macros: &FxHashMap<&str, i64>) -> (bool, bool) {
    let mut evaluator = Evaluator::new(condition, macros);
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
    macros: &'e FxHashMap<&'e str, i64>,
    names_platform: bool,
    names_option: bool,
}

impl<'e> Evaluator<'e> {
    fn new(condition: &[Token<'e>], macros: &'e FxHashMap<&'e str, i64>) -> Self {
        let words = condition.iter().map(|token| token.text);
        let words: Vec<_> = words.filter(|&word| word != "\\").collect();
        Self {
            words: words.into_iter().peekable(),
            macros,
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
                "=" | "!" | "<" | ">" => 3,
                "+" | "-" => 4,
                "*" => 5,
                _ => break,
            };
            if precedence < least {
                break;
            }
            self.words.next();
            // The lexer gives each sign of `&&` or `<=` by itself.
            let second = self.words.next_if(|&next| is_in("| & =", next));
            let right = self.expression(precedence + 1, nesting);
            left = match (sign, second) {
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
                digits.parse().unwrap_or(1)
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
        if let Some(&value) = self.macros.get(name) {
            // The file's own default may be overridden by the build.
            self.names_option |= !name.starts_with("__");
            return Some(value);
        }
        if has_word(OTHER_PLATFORMS, name) {
            self.names_platform = true;
            return None;
        }
        self.names_option = true;
        // A configure script finds most of what it looks for.
        has_word("have has linux unix posix", name).then_some(1)
    }
}
