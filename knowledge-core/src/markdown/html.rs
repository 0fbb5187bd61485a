//! What a reader sees of a note's HTML.

/// Elements that people write without attributes. Any other bare tag is taken for text, such as the
/// `<String>` of `Vec<String>` or the placeholder `<token>`.
const BARE_ELEMENTS: &str = "b big blockquote br center code details div em font h1 h2 h3 h4 hr i kbd li mark \
                             ol p pre s small span strong sub summary sup table tbody td th thead tr u ul";

/// The text without its comments and tags.
pub(super) fn visible(mut html: &str) -> String {
    let mut text = String::new();
    while let Some(start) = html.find('<') {
        text.push_str(&html[..start]);
        html = &html[start..];
        if let Some(comment) = html.strip_prefix("<!--") {
            html = comment.split_once("-->").map_or("", |(_, after)| after);
            continue;
        }
        let end = html[1..].find(['<', '>']).map_or(html.len(), |at| at + 1);
        let (tag, after) = html.split_at(end);
        match after.strip_prefix('>') {
            Some(after) if is_markup(&tag[1..]) => {
                if matches!(
                    tag.trim_end_matches(['/', ' ']),
                    "<br" | "</td" | "</th" | "</li" | "</p"
                ) {
                    text.push(' ');
                }
                html = after;
            }
            _ => {
                text.push_str(tag);
                html = after;
            }
        }
    }
    text + html
}

/// `tag` is what stands between `<` and `>`.
fn is_markup(tag: &str) -> bool {
    let name = tag.trim_end_matches(['/', ' ']);
    let has_attribute = tag.starts_with(|c: char| c.is_ascii_alphabetic()) && tag.contains('=');
    tag.starts_with('/') || has_attribute || BARE_ELEMENTS.split(' ').any(|element| element == name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_goes_and_what_only_looks_like_it_stays() {
        let html = "<span class=\"a\">Vec<String></span><br/>a < b<!-- <p>\nhidden --> <token> <";
        assert_eq!(super::visible(html), "Vec<String> a < b <token> <");
    }
}
