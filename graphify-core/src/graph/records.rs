//! The records of `graph.json` as they stand in the file.

use std::borrow::Cow;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Confidence, Kind};

/// The lists are left as text here, so that their records need not all be in memory at once.
#[derive(Deserialize)]
pub struct Document<'a> {
    #[serde(default)]
    pub graph: serde_json::Value,
    #[serde(borrow)]
    pub nodes: Option<&'a RawValue>,
    #[serde(borrow)]
    pub links: Option<&'a RawValue>,
    #[serde(borrow)]
    pub edges: Option<&'a RawValue>,
}

#[derive(Deserialize)]
pub struct NodeRecord<'a> {
    #[serde(borrow)]
    pub id: Text<'a>,
    #[serde(borrow, default)]
    pub label: Text<'a>,
    #[serde(borrow, default)]
    pub file_type: Text<'a>,
    #[serde(borrow, default)]
    pub source_file: Text<'a>,
    #[serde(borrow, default)]
    pub source_location: Text<'a>,
    #[serde(borrow, default)]
    pub community: Text<'a>,
    #[serde(borrow, default)]
    pub community_name: Text<'a>,
    #[serde(borrow, default, rename = "type")]
    pub package_type: Text<'a>,
    #[serde(borrow, default)]
    pub rationale: Text<'a>,
    #[serde(borrow, default, rename = "_origin")]
    pub origin: Text<'a>,
    #[serde(default, rename = "_callable_class")]
    pub is_class: Option<bool>,
    #[serde(borrow, default)]
    pub dsh: Option<Details<'a>>,
}

/// What our indexer knows of a node beyond Graphify's keys.
#[derive(Deserialize, serde::Serialize)]
pub struct Details<'a> {
    pub kind: Kind,
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    pub lines: (u32, u32),
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub owner: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub signature: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub doc: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub keywords: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unresolved_calls: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub test: bool,
}

#[derive(Deserialize)]
pub struct EdgeRecord<'a> {
    #[serde(borrow)]
    pub source: Text<'a>,
    #[serde(borrow)]
    pub target: Text<'a>,
    #[serde(borrow, rename = "_src")]
    pub true_source: Option<Box<Text<'a>>>,
    #[serde(borrow, rename = "_tgt")]
    pub true_target: Option<Box<Text<'a>>>,
    #[serde(borrow, default)]
    pub relation: Text<'a>,
    #[serde(borrow, default)]
    pub context: Text<'a>,
    #[serde(default, deserialize_with = "confidence")]
    pub confidence: Confidence,
    #[serde(borrow, default)]
    pub source_file: Text<'a>,
    #[serde(default, deserialize_with = "line")]
    pub source_location: u32,
}

/// A scalar as text. A language model wrote some of these, so a number or a null may stand for a string.
#[derive(Default)]
pub struct Text<'a>(pub Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Scalar;

        impl<'de> Visitor<'de> for Scalar {
            type Value = Cow<'de, str>;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a string")
            }
            fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
                Ok(text.into())
            }
            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                Ok(text.to_owned().into())
            }
            fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
                Ok(number.to_string().into())
            }
            fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
                Ok(number.to_string().into())
            }
            fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
                Ok(number.to_string().into())
            }
            fn visit_unit<E>(self) -> Result<Self::Value, E> {
                Ok("".into())
            }
        }

        deserializer.deserialize_any(Scalar).map(Text)
    }
}

fn confidence<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Confidence, D::Error> {
    Ok(match Text::deserialize(deserializer)?.0 {
        word if word.is_empty() || word.eq_ignore_ascii_case("extracted") => Confidence::Extracted,
        word if word.eq_ignore_ascii_case("inferred") => Confidence::Inferred,
        _ => Confidence::Ambiguous,
    })
}

fn line<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    Ok(line_of(&Text::deserialize(deserializer)?.0))
}

pub fn for_each_record<'a, T: Deserialize<'a>>(
    list: &'a RawValue,
    take: impl FnMut(T),
) -> serde_json::Result<()> {
    struct Records<T, F>(F, PhantomData<T>);

    impl<'de, T: Deserialize<'de>, F: FnMut(T)> Visitor<'de> for Records<T, F> {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a list")
        }
        fn visit_seq<A: SeqAccess<'de>>(mut self, mut records: A) -> Result<(), A::Error> {
            std::iter::from_fn(|| records.next_element().transpose())
                .try_for_each(|record| record.map(&mut self.0))
        }
    }

    list.deserialize_seq(Records(take, PhantomData))
}

/// 81 of `L81` or `L81-L90`.
pub fn line_of(location: &str) -> u32 {
    let digits = location
        .trim_start_matches(['L', 'l'])
        .split(|letter: char| !letter.is_ascii_digit())
        .next();
    digits.and_then(|digits| digits.parse().ok()).unwrap_or(0)
}
