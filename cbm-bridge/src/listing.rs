//! A server's lists, gathered from all of their pages.

use std::collections::HashSet;

use serde_json::json;

use crate::child::Request;
use crate::wire::{Object, code};
use crate::{Error, Json};

/// A server that makes up a new cursor for every page is not followed further than this.
const MAX_PAGES: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ListKind {
    Tools,
    Prompts,
    Resources,
    ResourceTemplates,
}

impl ListKind {
    pub fn of(method: &str) -> Option<Self> {
        [Self::Tools, Self::Prompts, Self::Resources, Self::ResourceTemplates]
            .into_iter()
            .find(|kind| kind.names().0 == method)
    }

    /// The method, the member of its result that holds the items, and the member that identifies one.
    fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Tools => ("tools/list", "tools", "name"),
            Self::Prompts => ("prompts/list", "prompts", "name"),
            Self::Resources => ("resources/list", "resources", "uri"),
            Self::ResourceTemplates => ("resources/templates/list", "resourceTemplates", "uriTemplate"),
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
        let (mut names, mut cursors) = (HashSet::new(), HashSet::new());
        // Not a null cursor, which codebase-memory-mcp answers with an empty list.
        let mut params = json!({});
        while cursors.len() < MAX_PAGES {
            let mut page = match ask(Request::new(method, Some(params.into()))).await {
                Err(Error::Rpc(error)) if error.code == code::METHOD_NOT_FOUND => break,
                page => Object::of(Some(&page?)),
            };
            let items = page.remove(member).and_then(|items| items.items());
            for item in items.ok_or_else(|| Error::BadReply(format!("to {method} has no `{member}` list")))? {
                let name = Object::of(Some(&item)).read::<String>(identifier);
                listing.items.extend(name.filter(|name| names.insert(name.clone())).map(|name| (name, item)));
            }
            let cursor = page.remove("nextCursor").and_then(|cursor| cursor.parse::<String>().ok());
            if cursors.is_empty() {
                listing.rest = page;
            }
            match cursor {
                Some(cursor) if !cursor.is_empty() && cursors.insert(cursor.clone()) => {
                    params = json!({ "cursor": cursor });
                }
                _ => break,
            }
        }
        Ok(listing)
    }

    /// The whole list as the result of one request.
    pub fn into_result(mut self, kind: ListKind) -> Json {
        self.rest.set(kind.names().1, Json::array(self.items.iter().map(|(_, item)| item)));
        self.rest.into()
    }
}
