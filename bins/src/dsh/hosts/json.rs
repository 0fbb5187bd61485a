//! A table of servers in JSON, which may have comments.

use anyhow::Context;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::servers::Servers;

pub struct JsonServers {
    byte_order_mark: &'static str,
    root: CstRootNode,
    table: &'static str,
}

impl JsonServers {
    pub fn parse(text: &str, table: &'static str) -> anyhow::Result<Self> {
        let (byte_order_mark, text) = match text.strip_prefix('\u{feff}') {
            Some(rest) => ("\u{feff}", rest),
            None => ("", text),
        };
        let root = CstRootNode::parse(text, &ParseOptions::default())?;
        Ok(Self {
            byte_order_mark,
            root,
            table,
        })
    }

    fn servers(&self) -> Option<CstObject> {
        self.root.object_value()?.object_value(self.table)
    }
}

impl Servers for JsonServers {
    fn get(&self, name: &str) -> Option<Value> {
        self.servers()?.get(name)?.to_serde_value()
    }

    fn set(&mut self, name: &str, key: &str, value: &Value) -> anyhow::Result<()> {
        let root = self
            .root
            .object_value_or_create()
            .context("it is not a JSON object")?;
        let servers = root.object_value_or_create(self.table);
        let entry = servers.and_then(|servers| servers.object_value_or_create(name));
        let entry = entry.with_context(|| format!("`{}` is not an object", self.table))?;
        match entry.get(key) {
            Some(property) => property.set_value(input(value)),
            None => drop(entry.append(key, input(value))),
        }
        Ok(())
    }

    fn remove(&mut self, name: &str) {
        if let Some(entry) = self.servers().and_then(|servers| servers.get(name)) {
            entry.remove();
        }
    }

    fn text(&self) -> String {
        format!("{}{}", self.byte_order_mark, self.root)
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(switch) => CstInputValue::Bool(*switch),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            let members = members
                .iter()
                .map(|(key, value)| (key.clone(), input(value)));
            CstInputValue::Object(members.collect())
        }
    }
}
