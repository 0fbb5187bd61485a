//! Reads YAML without respelling it. A server must get `0x1F`, `True` and `1.10` as they were written.

use std::fmt;
use std::path::Path;

use dsh_graphs::{config, dsh};
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_yaml::Value;

/// Like [`config::read_yaml`], but a number or a boolean that would not print as written is a string.
/// `ours` picks the part that may not hold DSH's expressions.
pub fn read_yaml(path: &Path, ours: impl Fn(Value) -> Value) -> anyhow::Result<Value> {
    let text = config::read_text(path)?;
    dsh::refuse_expressions(&text, ours)?;
    let mut document: Value = serde_yaml::from_str(&text)?;
    if document.is_mapping() {
        Spelling(&mut document).deserialize(serde_yaml::Deserializer::from_str(&text))?;
    }
    document.apply_merge()?;
    Ok(document)
}

/// A second pass over a parsed value. The parser gives a scalar's text only when it is asked for a string,
/// so the first pass has to tell where the scalars are.
struct Spelling<'a>(&'a mut Value);

impl<'de> DeserializeSeed<'de> for Spelling<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let printed = match &*self.0 {
            Value::Mapping(_) | Value::Sequence(_) => return deserializer.deserialize_any(self),
            Value::Bool(switch) => Some(switch.to_string()),
            Value::Number(number) => (!number.is_f64()).then(|| number.to_string()),
            _ => return IgnoredAny::deserialize(deserializer).map(drop),
        };
        let written = String::deserialize(deserializer)?;
        if printed.as_ref() != Some(&written) {
            *self.0 = written.into();
        }
        Ok(())
    }
}

impl<'de> Visitor<'de> for Spelling<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a mapping or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        for (_, value) in self.0.as_mapping_mut().into_iter().flatten() {
            entries.next_key::<IgnoredAny>()?;
            entries.next_value_seed(Spelling(value))?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        for item in self.0.as_sequence_mut().into_iter().flatten() {
            items.next_element_seed(Spelling(item))?;
        }
        Ok(())
    }
}
