//! The English number of a name, as frameworks derive tables and parameters from classes and resources.

pub fn plural(word: &str) -> String {
    let ends_in_consonant_y = word
        .strip_suffix('y')
        .filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u']));
    match ends_in_consonant_y {
        Some(stem) => format!("{stem}ies"),
        None if ["ss", "us", "x", "ch", "sh"]
            .iter()
            .any(|end| word.ends_with(end)) =>
        {
            format!("{word}es")
        }
        None if word.ends_with('s') => word.into(),
        None => format!("{word}s"),
    }
}

pub fn singular(word: &str) -> String {
    if let Some(stem) = word.strip_suffix("ies") {
        return format!("{stem}y");
    }
    let has_es = ["sses", "uses", "xes", "ches", "shes"]
        .iter()
        .any(|end| word.ends_with(end));
    let stem = word.strip_suffix(if has_es { "es" } else { "s" });
    stem.unwrap_or(word).into()
}
