//! File names and links that are safe on every platform and in Obsidian.

use crate::{id, text};

pub(crate) const UNTITLED: &str = "未命名资料";
pub(crate) const MAX_NAME_CHARS: usize = 40;

/// A file name, without its ending, for a title.
pub(crate) fn file_stem(title: &str) -> String {
    let kept: String = text::nfc(title)
        .chars()
        .filter(|&c| !r#"\/:*?"<>|^[]`$%"#.contains(c) && !is_invisible(c))
        // Dropping the mark would give C# the name of C.
        .map(|c| if c == '#' { '＃' } else { c })
        .collect();
    let kept = text::one_line(&kept);
    let trimmed =
        text::head(kept.trim_matches(['.', ' ']), MAX_NAME_CHARS).trim_end_matches(['.', ' ']);
    let mut stem = match id::without_extension(trimmed) {
        Some(rest) => format!("{rest} md"),
        None if trimmed.is_empty() => UNTITLED.to_owned(),
        None => trimmed.to_owned(),
    };
    let base = stem.split('.').next().unwrap_or_default().trim_end();
    if is_windows_device(base) {
        stem.insert(base.len(), '_');
    }
    stem
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}')
}

fn is_windows_device(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let port = name.strip_prefix("COM").or(name.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL"].contains(&name.as_str())
        || port.is_some_and(|number| {
            number.chars().count() == 1 && number.starts_with(char::is_numeric)
        })
}

/// `[[target|label]]`, with whatever in the label could end the link made harmless.
pub(crate) fn wikilink(target: &str, label: &str) -> String {
    let harmless = |c| match c {
        '[' => '(',
        ']' => ')',
        '|' => '｜',
        '<' => '＜',
        '$' => '＄',
        '\\' => '＼',
        '`' => '\'',
        other => other,
    };
    if label
        .bytes()
        .all(|byte| byte != b'%' && harmless(char::from(byte)) == char::from(byte))
    {
        return ["[[", target, "|", label, "]]"].concat();
    }
    format!(
        "[[{target}|{}]]",
        label
            .chars()
            .map(harmless)
            .collect::<String>()
            .replace("%%", "%")
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::markdown;

    #[test]
    fn awkward_titles_get_portable_names() {
        for (title, stem) in [
            (
                "How do I tune A/B: \"slow\" reads",
                "How do I tune AB slow reads",
            ),
            ("C#", "C＃"),
            ("con", "con_"),
            ("LPT1.txt", "LPT1_.txt"),
            ("README.md", "README md"),
            ("../../.hidden. ", "hidden"),
            ("Cafe\u{301}", "Café"),
            ("[[^]]", UNTITLED),
        ] {
            assert_eq!(file_stem(title), stem);
        }
    }

    #[test]
    fn any_title_makes_one_link_to_its_own_file() {
        let alphabet: Vec<char> = r"ab 潮#^[]|\/`$<>*_!&;()%.~".chars().collect();
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..3000 {
            let title: String = (0..random.usize(1..14))
                .map(|_| *random.choice(&alphabet).unwrap())
                .collect();
            let target = format!("wiki/{}", file_stem(&title));
            let line = format!(
                "- {} — {}",
                wikilink(&target, &title),
                markdown::inert(&title)
            );
            let targets: Vec<_> = markdown::links(&line)
                .into_iter()
                .map(|link| link.target)
                .collect();
            assert_eq!(targets, [target], "{line}");
        }
    }
}
