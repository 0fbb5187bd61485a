//! Finds the scripts of a `.svelte` file and the code in its markup.

use super::markup::{Attribute, Span, Syntax, Tag, Token, Tokens};
use super::outline::{Bound, Item, Outline};

/// Stands for any of `{#if}`, `{#each}` and their kin among the open elements.
const BLOCK: &str = "#";

pub fn outline(file: Span<'_>) -> Outline<'_> {
    let mut outline = Outline::default();
    for token in Tokens::new(file, Syntax::SingleBraces) {
        match token {
            // A script inside an element is the page's, not the component's.
            Token::Start(tag) if tag.name.text == "script" && !outline.is_in_element() => {
                outline.add_script(&tag);
            }
            Token::Start(tag) => element(&mut outline, &tag),
            Token::End(name) => outline.end_element(name),
            Token::Code(code) => block_or_expression(&mut outline, code),
        }
    }
    outline
}

fn element<'s>(outline: &mut Outline<'s>, tag: &Tag<'s>) {
    outline.start_element(tag.name.text);
    if tag.name.text.starts_with(char::is_uppercase) || tag.name.text.contains('.') {
        let reference = tag.attribute("bind:this");
        outline.items.push(Item::Tag {
            name: tag.name,
            reference: reference.and_then(|value| value.braced().next()),
        });
    }
    for own in &tag.attributes {
        attribute(outline, own);
    }
    if tag.is_closed {
        outline.end_element(tag.name.text);
    }
}

fn attribute<'s>(outline: &mut Outline<'s>, &Attribute { name, value }: &Attribute<'s>) {
    let (directive, argument) = match name.text.find(':') {
        Some(colon) => {
            let argument = name.skip(colon + 1);
            let modifiers = argument.text.find('|').unwrap_or(argument.text.len());
            (&name.text[..colon], argument.slice(0, modifiers))
        }
        None => ("", name),
    };
    // `bind:value` alone is short for `bind:value={value}`.
    let subject = value.braced().next().unwrap_or(argument);
    match directive {
        "let" => return outline.declare(subject, Bound::Unknown),
        "bind" => return outline.items.push(Item::Model(subject)),
        "class" if value.text.is_empty() => outline.items.push(Item::Expression(argument)),
        "use" | "transition" | "in" | "out" | "animate" => {
            outline.items.push(Item::Handler(argument));
        }
        _ => {}
    }
    for code in value.braced() {
        let item = if let Some(attachment) = code.strip_prefix("@attach") {
            Item::Handler(attachment)
        } else if names_event(name.text) {
            Item::Handler(code)
        } else {
            Item::Expression(code.strip_prefix("...").unwrap_or(code))
        };
        outline.items.push(item);
    }
}

fn block_or_expression<'s>(outline: &mut Outline<'s>, code: Span<'s>) {
    let keyword = code.text.split(char::is_whitespace).next().unwrap_or("");
    let rest = code.skip(keyword.len());
    if keyword.starts_with('#') {
        outline.start_element(BLOCK);
    }
    match keyword {
        "/if" | "/each" | "/await" | "/key" | "/snippet" => outline.end_element(BLOCK),
        "#each" if let Some((list, variables)) = rest.split_at_word("as") => {
            let key_start = variables.text.find('(').unwrap_or(variables.text.len());
            outline.declare(variables.slice(0, key_start), Bound::ItemOf(list));
            outline
                .items
                .push(Item::Expression(variables.skip(key_start)));
        }
        "#await" if let Some((promise, result)) = rest.split_at_word("then") => {
            outline.declare(result, Bound::Value(promise));
        }
        ":then" | ":catch" => outline.declare(rest, Bound::Unknown),
        "#snippet" => {
            if let (Some(start), Some(end)) = (rest.text.find('('), rest.text.rfind(')'))
                && start < end
            {
                outline.declare(rest.slice(start + 1, end), Bound::Unknown);
            }
        }
        "@const" if let Some(sign) = rest.text.find('=') => {
            outline.declare(rest.slice(0, sign), Bound::Value(rest.skip(sign + 1)));
        }
        ":else" => {
            let condition = rest.split_at_word("if").map(|(_, condition)| condition);
            outline.items.extend(condition.map(Item::Expression));
        }
        _ if keyword.starts_with(['#', '@']) => outline.items.push(Item::Expression(rest)),
        _ => outline.items.push(Item::Expression(code)),
    }
}

/// Whether an attribute is like `on:click`, `onclick` or `onSave`, and no word that merely starts so.
fn names_event(attribute: &str) -> bool {
    let words = ["onboard", "once", "online", "only"];
    attribute.starts_with("on") && !words.iter().any(|word| attribute.starts_with(word))
}
