//! Values as JSON. What JSON lacks is an object with one key that starts with `$`.

use serde::ser::{Error, Serialize, SerializeMap, Serializer};

use super::scalars::float_repr;
use super::text::quoted_source;
use crate::python::value::{Data, Dict, Key, Value};

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.data {
            Data::None => serializer.serialize_none(),
            Data::Bool(value) => serializer.serialize_bool(*value),
            Data::Int(value) => serializer.serialize_i64(*value),
            Data::LongInt(digits) => serializer.serialize_u128(digits.parse().map_err(S::Error::custom)?),
            Data::Float(value) if value.is_finite() => serializer.serialize_f64(*value),
            Data::Float(value) => serializer.collect_map([("$float", float_repr(*value))]),
            Data::Str(text) => serializer.serialize_str(text),
            Data::List(items) | Data::Tuple(items) => serializer.collect_seq(items.iter()),
            Data::Set(items) => {
                let mut items: Vec<_> = items.iter().collect();
                items.sort_by_cached_key(ToString::to_string);
                serializer.collect_map([("$set", items)])
            }
            Data::Range(range) => serializer.collect_map([("$range", range)]),
            Data::Dict(dict) => dict.serialize(serializer),
            Data::Reference(name) => serializer.collect_map([("$ref", name.as_str())]),
            Data::Object(..) => serializer.collect_map([("$object", self.type_name())]),
            Data::Unknown => serializer.collect_map([("$unknown", quoted_source(&self.origin))]),
        }
    }
}

impl Serialize for Dict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for entry in self.entries() {
            match entry.key.as_str() {
                Some(key) => map.serialize_entry(key, &entry.value)?,
                None => map.serialize_entry(&key_json(&entry.key), &entry.value)?,
            }
        }
        let doubt = || self.entries().find(|entry| entry.optional).map(|entry| &entry.value.origin);
        if let Some(cause) = self.opened_by.as_ref().or_else(doubt) {
            map.serialize_entry("$unknown", &quoted_source(cause))?;
        }
        map.end()
    }
}

/// A key's JSON text, as Python's `json.dumps` writes it.
fn key_json(key: &Key) -> String {
    match key {
        Key::None => "null".to_owned(),
        Key::Bool(value) => value.to_string(),
        Key::Int(_) | Key::Float(_) => key.to_string(),
        Key::Str(text) => serde_json::Value::from(text.as_str()).to_string(),
        Key::Tuple(keys) => format!("[{}]", keys.iter().map(key_json).collect::<Vec<_>>().join(", ")),
    }
}
