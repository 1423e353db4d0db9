//! Reads the structs of this crate from JSON.
//!
//! The structs are not k8s-openapi's, because a host app chooses that crate's Kubernetes version, and with it the
//! fields that exist. Its types also refuse a whole object for one odd field, and a custom kind may have any.

use serde::{
    Deserializer,
    de::{
        DeserializeOwned, IntoDeserializer, Visitor,
        value::{MapDeserializer, SeqDeserializer},
    },
    forward_to_deserialize_any,
};
use serde_json::{Error, Value as Json};

use crate::untyped::{entries, list};

/// Deserializes a struct, and never fails.
///
/// A field that is absent, null or of another type gets its zero value, as in Go. A number or a boolean can be read as
/// a `String`, which is how an int-or-string and a quantity are declared.
pub fn parse<T: DeserializeOwned + Default>(json: &Json) -> T {
    let parsed = T::deserialize(Lenient(json));
    debug_assert!(parsed.is_ok(), "{} has a field of a type that cannot be read", std::any::type_name::<T>());
    parsed.unwrap_or_default()
}

struct Lenient<'a>(&'a Json);

impl<'de> IntoDeserializer<'de, Error> for Lenient<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Lenient<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.0.deserialize_any(visitor)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.0.as_bool().unwrap_or_default())
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_i64(self.0.as_i64().unwrap_or_default())
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u64(self.0.as_u64().unwrap_or_default())
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Json::String(text) => visitor.visit_str(text),
            Json::Number(_) | Json::Bool(_) => visitor.visit_string(self.0.to_string()),
            _ => visitor.visit_str(""),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(list(self.0).iter().map(Lenient)))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(MapDeserializer::new(entries(self.0).map(|(key, value)| (key, Lenient(value)))))
    }

    /// Passes the fields in the order of their declaration, so no other field of the JSON is visited.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        debug_assert!(!fields.iter().any(|field| field.contains('_')), "{name} lacks rename_all = \"camelCase\"");
        visitor.visit_seq(SeqDeserializer::new(fields.iter().map(|field| Lenient(&self.0[field]))))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        i8 i16 i32 u8 u16 u32 f32 f64 char str bytes byte_buf unit unit_struct tuple tuple_struct enum identifier
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[derive(Debug, Default, Deserialize, PartialEq)]
    #[serde(rename_all = "camelCase")]
    struct Example {
        target_port: String,
        replicas: Option<u64>,
        paused: bool,
        items: Vec<Example>,
    }

    #[test]
    fn an_absent_null_or_mistyped_field_gets_its_zero_value() {
        for json in [json!({}), json!("text"), json!({ "targetPort": {}, "paused": "yes", "items": null })] {
            assert_eq!(parse::<Example>(&json), Example::default(), "{json}");
        }
    }

    #[test]
    fn a_mistyped_field_leaves_the_others_readable() {
        let example: Example = parse(&json!({ "items": [7, { "targetPort": 80, "replicas": 0, "other": 1 }] }));
        let expected = Example { target_port: "80".into(), replicas: Some(0), ..Example::default() };
        assert_eq!(example.items, [Example::default(), expected]);
    }
}
