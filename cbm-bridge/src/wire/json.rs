//! JSON kept as the text that was received.

use std::fmt;

use bytes::Bytes;
use serde::de::{DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// One valid JSON value on one line, exactly as its sender wrote it. Cloning is cheap.
///
/// Unknown members, their order and numbers of any size survive, because nothing is decoded until
/// [`parse`](Self::parse) is called.
#[derive(Clone, PartialEq, Eq)]
pub struct Json(Bytes);

impl Json {
    /// The JSON text, which is valid UTF-8.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Decodes the value.
    ///
    /// # Errors
    /// If the value does not have the shape of `T`.
    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_slice(&self.0)
    }

    pub(crate) fn into_bytes(self) -> Bytes {
        self.0
    }

    pub(crate) fn array<'a>(items: impl IntoIterator<Item = &'a Json>) -> Self {
        let items: Vec<&[u8]> = items.into_iter().map(Json::as_bytes).collect();
        Self([b"[", items.join(&b',').as_slice(), b"]"].concat().into())
    }

    /// The items, if this is an array.
    pub(crate) fn items(&self) -> Option<Vec<Json>> {
        let items: Vec<&RawValue> = serde_json::from_slice(&self.0).ok()?;
        Some(
            items
                .into_iter()
                .map(|item| Self::within(&self.0, item))
                .collect(),
        )
    }

    /// The members, if this is an object.
    pub(crate) fn object(&self) -> Option<Object> {
        Object::parse(&self.0)
    }

    /// Whether two ids or tokens are the same, however each is escaped.
    pub(crate) fn same_value(&self, other: &Json) -> bool {
        self == other
            || matches!((self.parse::<Value>(), other.parse::<Value>()), (Ok(a), Ok(b)) if a == b)
    }

    fn within(buffer: &Bytes, value: &RawValue) -> Self {
        Self(buffer.slice_ref(value.get().as_bytes()))
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        Self(value.to_string().into())
    }
}

impl fmt::Display for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&String::from_utf8_lossy(&self.0))
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// The top level of a JSON object, in order, with every value left as text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Object(Vec<(String, Json)>);

impl Object {
    /// Reads bytes that hold one object and nothing else.
    pub fn parse(buffer: &Bytes) -> Option<Self> {
        let text = simdutf8::basic::from_utf8(buffer).ok()?;
        let (object, length) = Self::parse_prefix(buffer, text).ok()?;
        text[length..].trim_ascii().is_empty().then_some(object)
    }

    /// Reads the object that `text`, a part of `buffer`, starts with. Also returns its length.
    pub fn parse_prefix(buffer: &Bytes, text: &str) -> serde_json::Result<(Self, usize)> {
        let mut deserializer = serde_json::Deserializer::from_str(text);
        let object = deserializer.deserialize_map(Members(buffer))?;
        Ok((object, deserializer.into_iter::<()>().byte_offset()))
    }

    /// The members of optional params; none if they are absent or not an object.
    pub fn of(params: Option<&Json>) -> Self {
        params.and_then(Json::object).unwrap_or_default()
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        self.0
            .iter()
            .rfind(|(name, _)| name == key)
            .map(|(_, value)| value)
    }

    /// The member `key`, if it is there and has the shape of `T`.
    pub fn read<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.get(key)?.parse().ok()
    }

    pub fn remove(&mut self, key: &str) -> Option<Json> {
        self.0
            .extract_if(.., |(name, _)| name == key)
            .last()
            .map(|(_, value)| value)
    }

    pub fn set(&mut self, key: &str, value: impl Into<Json>) {
        match self.0.iter_mut().rfind(|(name, _)| name == key) {
            Some((_, slot)) => *slot = value.into(),
            None => self.0.push((key.to_owned(), value.into())),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<Object> for Json {
    fn from(object: Object) -> Self {
        let mut text = vec![b'{'];
        for (key, value) in object.0 {
            if text.len() > 1 {
                text.push(b',');
            }
            text.extend_from_slice(Value::String(key).to_string().as_bytes());
            text.push(b':');
            text.extend_from_slice(value.as_bytes());
        }
        text.push(b'}');
        Self(text.into())
    }
}

struct Members<'a>(&'a Bytes);

impl<'de> Visitor<'de> for Members<'_> {
    type Value = Object;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<String, &RawValue>()? {
            members.push((key, Json::within(self.0, value)));
        }
        Ok(Object(members))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn editing_one_member_leaves_the_text_of_the_others() {
        let text = r#"{"z":123456789012345678901234567890,"id":1,"a":[1.50, "\ud800"],"gone":0}"#;
        let mut object = Json(text.into()).object().unwrap();
        object.set("id", json!("x"));
        object.remove("gone");
        assert_eq!(
            Json::from(object).to_string(),
            r#"{"z":123456789012345678901234567890,"id":"x","a":[1.50, "\ud800"]}"#
        );
    }

    #[test]
    fn ids_match_across_escapes_but_not_across_types() {
        assert!(Json(r#""\u00e9""#.into()).same_value(&json!("é").into()));
        assert!(!Json::from(json!(1)).same_value(&json!("1").into()));
    }
}
