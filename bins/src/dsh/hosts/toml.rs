//! A table of servers in TOML.

use anyhow::Context;
use serde::Serialize;
use serde_json::Value;
use toml_edit::ser::ValueSerializer;
use toml_edit::{DocumentMut, Item, Table};

use super::servers::Servers;

pub struct TomlServers {
    document: DocumentMut,
    table: &'static str,
    /// The library writes every line with a bare line feed.
    uses_crlf: bool,
}

impl TomlServers {
    pub fn parse(text: &str, table: &'static str) -> anyhow::Result<Self> {
        Ok(Self {
            document: text.parse()?,
            table,
            uses_crlf: text.contains("\r\n"),
        })
    }
}

impl Servers for TomlServers {
    fn get(&self, name: &str) -> Option<Value> {
        let whole: Value = toml_edit::de::from_document(self.document.clone()).ok()?;
        whole.get(self.table)?.get(name).cloned()
    }

    fn set(&mut self, name: &str, key: &str, value: &Value) -> anyhow::Result<()> {
        let mut headless = Table::new();
        headless.set_implicit(true);
        let servers = self.document.entry(self.table).or_insert(headless.into());
        let entry = servers.as_table_like_mut().and_then(|servers| {
            if !servers.contains_key(name) {
                servers.insert(name, toml_edit::table());
            }
            servers.get_mut(name)?.as_table_like_mut()
        });
        let entry = entry.with_context(|| format!("`{}` is not a table", self.table))?;
        let mut value = value.serialize(ValueSerializer::new())?;
        match entry.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => {
                // This keeps a comment on the same line.
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => drop(entry.insert(key, value.into())),
        }
        Ok(())
    }

    fn remove(&mut self, name: &str) {
        if let Some(servers) = self
            .document
            .get_mut(self.table)
            .and_then(Item::as_table_like_mut)
        {
            servers.remove(name);
        }
    }

    fn text(&self) -> String {
        let text = self.document.to_string();
        if self.uses_crlf {
            return text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        text
    }
}
