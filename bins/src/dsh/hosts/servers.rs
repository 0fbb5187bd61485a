//! A host's config file, as far as its table of servers goes.

use serde_json::Value;

pub trait Servers {
    /// The entry of the server `name`.
    fn get(&self, name: &str) -> Option<Value>;

    /// Sets one key of an entry, which is made if need be.
    fn set(&mut self, name: &str, key: &str, value: &Value) -> anyhow::Result<()>;

    fn remove(&mut self, name: &str);

    /// The whole file.
    fn text(&self) -> String;
}
