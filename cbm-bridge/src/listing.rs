//! A server's lists, gathered from all of their pages.

use std::collections::HashSet;

use serde_json::json;

use crate::request::Request;
use crate::wire::{MAX_LINE_BYTES, Object, code};
use crate::{Error, Json};

pub(crate) const MAX_PAGES: usize = 1000;
/// A list goes to the host as one message.
const MAX_LIST_BYTES: usize = MAX_LINE_BYTES;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ListKind {
    Tools,
    Prompts,
    Resources,
    ResourceTemplates,
}

impl ListKind {
    pub fn of(method: &str) -> Option<Self> {
        [
            Self::Tools,
            Self::Prompts,
            Self::Resources,
            Self::ResourceTemplates,
        ]
        .into_iter()
        .find(|kind| kind.names().0 == method)
    }

    /// The method, the member of its result that holds the items, and the member that identifies one.
    fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Tools => ("tools/list", "tools", "name"),
            Self::Prompts => ("prompts/list", "prompts", "name"),
            Self::Resources => ("resources/list", "resources", "uri"),
            Self::ResourceTemplates => (
                "resources/templates/list",
                "resourceTemplates",
                "uriTemplate",
            ),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Listing {
    /// Each item after its name or URI, in the server's order.
    pub items: Vec<(String, Json)>,
    /// The other members of the first page.
    rest: Object,
}

impl Listing {
    /// Follows the cursors. Items that repeat or have no name are left out, because one of them makes
    /// some hosts drop the whole list. A server without the method has an empty list.
    pub async fn fetch<F>(kind: ListKind, ask: impl Fn(Request) -> F) -> Result<Self, Error>
    where
        F: Future<Output = Result<Json, Error>>,
    {
        let (method, member, identifier) = kind.names();
        let mut listing = Self::default();
        let mut names = HashSet::new();
        let mut cursors = HashSet::new();
        // Not a null cursor, which codebase-memory-mcp answers with an empty list.
        let mut params = json!({});
        let too_long =
            |limit| Error::BadReply(format!("to {method} goes on for more than {limit}"));
        let mut bytes = 0;
        loop {
            let known = listing.items.len();
            let page = match ask(Request::new(method, Some(params.into()))).await {
                Err(Error::Rpc(error)) if error.code == code::METHOD_NOT_FOUND => break,
                page => page?,
            };
            bytes += page.as_bytes().len();
            if bytes > MAX_LIST_BYTES {
                return Err(too_long(format!("{MAX_LIST_BYTES} bytes")));
            }
            let mut page = Object::of(Some(&page));
            let items = page.remove(member).and_then(|items| items.items());
            for item in items
                .ok_or_else(|| Error::BadReply(format!("to {method} has no `{member}` list")))?
            {
                let name = Object::of(Some(&item)).read::<String>(identifier);
                listing.items.extend(
                    name.filter(|name| names.insert(name.clone()))
                        .map(|name| (name, item)),
                );
            }
            let cursor = page
                .remove("nextCursor")
                .and_then(|cursor| cursor.parse::<String>().ok());
            if cursors.is_empty() {
                listing.rest = page;
            }
            let Some(cursor) =
                cursor.filter(|cursor| !cursor.is_empty() && cursors.insert(cursor.clone()))
            else {
                break;
            };
            if cursors.len() == MAX_PAGES {
                // With nothing new by now, the server is only making up cursors, and the list is whole.
                if listing.items.len() == known {
                    break;
                }
                return Err(too_long(format!("{MAX_PAGES} pages")));
            }
            params = json!({ "cursor": cursor });
        }
        Ok(listing)
    }

    /// The whole list as the result of one request.
    pub fn into_result(mut self, kind: ListKind) -> Json {
        self.rest.set(
            kind.names().1,
            Json::array(self.items.iter().map(|(_, item)| item)),
        );
        self.rest.into()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    /// How many tools a server has whose page `n` holds `tools(n)` and which has `pages` pages.
    async fn count(pages: usize, tools: impl Fn(usize) -> Value) -> Result<usize, String> {
        let ask = |request: Request| {
            let cursor = Object::of(request.params.as_ref()).read::<String>("cursor");
            let page = cursor.map_or(1, |cursor| cursor.parse().unwrap());
            let next = (page < pages).then(|| (page + 1).to_string());
            std::future::ready(Ok(json!({"tools": tools(page), "nextCursor": next}).into()))
        };
        let listing = Listing::fetch(ListKind::Tools, ask).await;
        listing
            .map(|listing| listing.items.len())
            .map_err(|error| error.to_string())
    }

    #[tokio::test]
    async fn a_list_is_whole_or_refused() {
        let one = |page: usize| json!([{"name": page.to_string()}]);
        assert_eq!(count(1000, one).await, Ok(1000));
        assert!(
            count(1001, one)
                .await
                .unwrap_err()
                .ends_with("more than 1000 pages")
        );
        assert_eq!(count(usize::MAX, |page| one(page % 3)).await, Ok(3));

        let heavy =
            |page: usize| json!([{"name": page.to_string(), "description": "x".repeat(8 << 20)}]);
        assert!(
            count(9, heavy)
                .await
                .unwrap_err()
                .ends_with("more than 67108864 bytes")
        );
    }
}
