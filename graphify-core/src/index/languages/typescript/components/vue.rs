//! Finds the scripts of a `.vue` file and the code in its template.

use super::markup::{Attribute, Span, Syntax, Tag, Token, Tokens};
use super::outline::{Bound, Item, Outline};

pub fn outline(file: Span<'_>) -> Outline<'_> {
    let mut outline = Outline::default();
    outline.hides_script_names = true;
    let mut tokens = Tokens::new(file, Syntax::DoubleBraces);
    while let Some(token) = tokens.next() {
        match token {
            Token::Start(tag) if !outline.is_in_element() => {
                let name = tag.name.text;
                let is_html = tag.attribute("lang").is_none_or(|lang| lang.text == "html");
                if name == "script" {
                    outline.add_script(&tag);
                    outline.hides_script_names &= tag.attribute("setup").is_none();
                } else if tag.is_closed {
                    // Its content is in another file.
                } else if name == "template" && is_html {
                    outline.start_element(name);
                } else {
                    tokens.take_content(name);
                }
            }
            Token::Start(tag) if !tag.is_closed && tag.attribute("v-pre").is_some() => {
                tokens.take_content(tag.name.text);
            }
            Token::Start(tag) => element(&mut outline, &tag),
            Token::End(name) => outline.end_element(name),
            Token::Code(code) if outline.is_in_element() => {
                outline.items.push(Item::Expression(code));
            }
            Token::Code(_) => {}
        }
    }
    outline
}

fn element<'s>(outline: &mut Outline<'s>, tag: &Tag<'s>) {
    outline.start_element(tag.name.text);
    // The variables of a loop are in scope in the tag's own attributes, and those of a slot only below it.
    let repetition = tag.attribute("v-for").and_then(|header| {
        header
            .split_at_word("in")
            .or_else(|| header.split_at_word("of"))
    });
    if let Some((patterns, list)) = repetition {
        outline.declare(without_parentheses(patterns), Bound::ItemOf(list));
    }
    if let Some(patterns) = tag.attribute("slot-scope") {
        outline.declare(patterns, Bound::Unknown);
    }
    outline.items.push(Item::Tag {
        name: tag.name,
        reference: tag.attribute("ref"),
    });
    for attribute in &tag.attributes {
        directive(outline, attribute);
    }
    for Attribute { name, value } in &tag.attributes {
        if name.text.starts_with('#') || name.text.starts_with("v-slot") {
            outline.declare(*value, Bound::Unknown);
        }
    }
    if tag.is_closed {
        outline.end_element(tag.name.text);
    }
}

fn directive<'s>(outline: &mut Outline<'s>, attribute: &Attribute<'s>) {
    let value = attribute.value;
    let item = if let Some(rest) = attribute.name.strip_prefix("v-") {
        let name = rest.slice(0, rest.text.find([':', '.']).unwrap_or(rest.text.len()));
        match name.text {
            "for" | "slot" => return,
            "on" => Item::Handler(value),
            "model" => Item::Model(value),
            _ => Item::Expression(value),
        }
    } else if attribute.name.text.starts_with('@') {
        Item::Handler(value)
    } else if let Some(name) = attribute.name.strip_prefix(":") {
        // `:size` alone is short for `:size="size"`.
        let is_shorthand = value.text.is_empty() && !name.text.contains('-');
        Item::Expression(if is_shorthand { name } else { value })
    } else {
        return;
    };
    outline.items.push(item);
}

fn without_parentheses(patterns: Span<'_>) -> Span<'_> {
    match (patterns.text.find('('), patterns.text.rfind(')')) {
        (Some(start), Some(end)) if start < end => patterns.slice(start + 1, end),
        _ => patterns,
    }
}
