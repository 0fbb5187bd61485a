//! Finds the front matter and the scripts of an `.astro` file, and the code in its markup.

use super::markup::{Span, Syntax, Tag, Token, Tokens};
use super::outline::{Item, Outline};

const FENCE: &str = "---";

pub fn outline(file: Span<'_>) -> Outline<'_> {
    let mut outline = Outline::default();
    let mut markup = file;
    let indent = file.text.len() - file.text.trim_start().len();
    if let Some(rest) = file.skip(indent).strip_prefix(FENCE)
        && let Some(end) = rest.text.find("\n---")
    {
        outline.scripts.push(rest.slice(0, end));
        markup = rest.skip(end + 1 + FENCE.len());
    }
    let mut tokens = Tokens::new(markup, Syntax::SingleBraces);
    while let Some(token) = tokens.next() {
        match token {
            Token::Start(tag) => {
                element(&mut outline, &tag);
                if !tag.is_closed && tag.attribute("is:raw").is_some() {
                    tokens.take_content(tag.name.text);
                }
            }
            Token::Code(code) => outline.items.push(Item::Expression(code)),
            Token::End(_) => {}
        }
    }
    // The code in the markup has JSX, whatever the scripts say.
    outline.is_typescript = false;
    outline
}

fn element<'s>(outline: &mut Outline<'s>, tag: &Tag<'s>) {
    if tag.name.text == "script" {
        outline.add_script(tag);
    } else if tag.name.text.starts_with(char::is_uppercase) {
        outline.items.push(Item::Tag {
            name: tag.name,
            reference: None,
        });
    }
    for attribute in &tag.attributes {
        for code in attribute.value.braced() {
            let code = code.strip_prefix("...").unwrap_or(code);
            outline.items.push(Item::Expression(code));
        }
    }
}
