//! Tells a project's catalogues of messages by their paths, and which language each is in.

use super::files::{has_extension, without_extension};

const FOLDERS: [&str; 9] = [
    "i18n",
    "l10n",
    "lang",
    "langs",
    "language",
    "languages",
    "locale",
    "locales",
    "translations",
];
const FORMATS: &str =
    "json yml yaml toml properties php js ts po xml resx arb ftl xlf xliff strings ini";

/// The locale of a catalogue, as in `lang/fr/errors.php`, `locales/fr-CA.json` or `messages_fr.properties`.
pub fn locale(path: &str) -> Option<&str> {
    if !has_extension(path, FORMATS) {
        return None;
    }
    let stem = without_extension(path);
    let mut below = stem.split('/').skip_while(|folder| {
        !FOLDERS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(folder))
    });
    if let Some(locale) = below.find(|segment| is_locale(segment)) {
        return Some(locale);
    }
    let (folder, name) = stem.rsplit_once('/').unwrap_or(("", stem));
    let suffix = match &path[stem.len()..] {
        ".properties" | ".arb" => name.split_once('_')?.1,
        ".resx" | ".xlf" => name.rsplit_once('.')?.1,
        ".xml" => folder.rsplit_once("/values-")?.1,
        ".strings" => folder.strip_suffix(".lproj")?.rsplit('/').next()?,
        _ => return None,
    };
    is_locale(suffix).then_some(suffix)
}

fn is_locale(text: &str) -> bool {
    let language = text.split(['-', '_']).next().unwrap_or_default();
    language.len() == 2
        && language.bytes().all(|letter| letter.is_ascii_lowercase())
        && text.len() <= 11
}

/// Whether a file repeats the project's messages in another language than English.
pub fn is_translation(path: &str) -> bool {
    locale(path).is_some_and(|locale| !matches!(locale, "en" | "en-US" | "en_US"))
}

/// The same for a catalogue in every language, and the path itself for any other file.
pub fn family(path: &str) -> (&str, &str) {
    let Some(locale) = locale(path) else {
        return (path, "");
    };
    // It is a part of `path`, so the distance between the two is its position.
    let start = locale.as_ptr().addr() - path.as_ptr().addr();
    (&path[..start], &path[start + locale.len()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn catalogues_are_told_from_code() {
        for (path, expected) in [
            ("lang/zh_CN/errors.php", Some("zh_CN")),
            ("web/lang/messages/fr-CA.json", Some("fr-CA")),
            ("conf/locale/de/LC_MESSAGES/app.po", Some("de")),
            ("resources/messages_pt_BR.properties", Some("pt_BR")),
            ("app/res/values-ja/strings.xml", Some("ja")),
            ("Web/Strings.it.resx", Some("it")),
            ("src/languages/go.rs", None),
            ("src/db/config.json", None),
            ("i18n/index.ts", None),
        ] {
            assert_eq!(locale(path), expected, "{path}");
        }
        assert_eq!(family("lang/en/a.php"), family("lang/zh_CN/a.php"));
    }
}
