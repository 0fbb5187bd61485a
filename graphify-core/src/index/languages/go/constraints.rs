//! Build constraints, judged for Linux on x86-64.

use crate::index::paths::name_of;
use crate::index::syntax::Node;

/// The build tags of an ordinary build, which decide between definitions of one name.
const DEFAULT_TAGS: [&str; 5] = ["linux", "unix", "amd64", "gc", "cgo"];
const OTHER_PLATFORMS: &str = "aix android darwin dragonfly freebsd illumos ios js netbsd openbsd plan9 solaris \
    wasip1 windows zos 386 arm arm64 loong64 mips mips64 ppc64 ppc64le riscv64 s390x wasm";

/// Whether neither its name nor its first comments leave a file out of an ordinary build.
pub fn is_built(path: &str, file: Node<'_>) -> bool {
    let header = || {
        file.all_children()
            .take_while(|comment| comment.is_comment())
            .map(Node::text)
    };
    let is_allowed = match header().find_map(|comment| comment.strip_prefix("//go:build ")) {
        Some(constraint) => holds(constraint),
        None => header()
            .filter_map(|comment| comment.strip_prefix("// +build "))
            .all(|line| {
                line.split_whitespace()
                    .any(|option| holds(&option.replace(',', " && ")))
            }),
    };
    let stem = name_of(path)
        .trim_end_matches(".go")
        .trim_end_matches("_test");
    let mut suffixes = stem
        .split_once('_')
        .map_or("", |(_, rest)| rest)
        .rsplit('_')
        .take(2);
    let is_elsewhere = suffixes.any(|suffix| {
        OTHER_PLATFORMS
            .split_whitespace()
            .any(|platform| platform == suffix)
    });
    is_allowed && !is_elsewhere
}

/// Evaluates a build constraint for an ordinary build.
fn holds(constraint: &str) -> bool {
    // One entry per open parenthesis: an earlier alternative held, this one holds so far, it is negated.
    let mut groups = vec![(false, true, false)];
    let mut is_negated = false;
    let spaced = constraint
        .replace('(', " ( ")
        .replace(')', " ) ")
        .replace('!', " ! ");
    for token in spaced.split_whitespace() {
        let value = match token {
            "!" => {
                is_negated = !is_negated;
                continue;
            }
            "(" => {
                groups.push((false, true, std::mem::take(&mut is_negated)));
                continue;
            }
            ")" => groups
                .pop()
                .is_some_and(|(earlier, current, negated)| (earlier || current) != negated),
            "&&" | "||" => true,
            tag => {
                (DEFAULT_TAGS.contains(&tag) || tag.starts_with("go1."))
                    != std::mem::take(&mut is_negated)
            }
        };
        match groups.last_mut() {
            Some(group) if token == "||" => *group = (group.0 || group.1, true, group.2),
            Some(group) => group.1 &= value,
            None => break,
        }
    }
    groups
        .first()
        .is_none_or(|&(earlier, current, _)| earlier || current)
}
