//! The keys of dicts.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use indexmap::Equivalent;
use smol_str::SmolStr;

use super::Limit;

/// As in Python, `1`, `1.0` and `True` are one key.
#[derive(Clone, Debug)]
pub enum Key {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(SmolStr),
    Tuple(Arc<[Key]>),
}

impl Key {
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    /// How many values it is worth beyond a short string, for the limits.
    pub(crate) fn weight(&self) -> usize {
        match self {
            Self::Str(text) => text.len() / Limit::BYTES_PER_VALUE,
            Self::Tuple(keys) => keys.iter().map(|key| 1 + key.weight()).sum(),
            _ => 0,
        }
    }

    fn as_whole_number(&self) -> Option<i64> {
        match *self {
            Self::Bool(value) => Some(value.into()),
            Self::Int(value) => Some(value),
            Self::Float(value) if value as i64 as f64 == value => Some(value as i64),
            _ => None,
        }
    }
}

impl From<&str> for Key {
    fn from(text: &str) -> Self {
        Self::Str(text.into())
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::None, Self::None) => true,
            (Self::Tuple(a), Self::Tuple(b)) => a == b,
            (Self::Float(a), Self::Float(b)) if a.to_bits() == b.to_bits() => true,
            _ => self.as_whole_number().is_some_and(|number| other.as_whole_number() == Some(number)),
        }
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match (self, self.as_whole_number()) {
            (Self::Str(text), _) => text.as_str().hash(state),
            (Self::Tuple(keys), _) => keys.hash(state),
            (Self::Float(value), None) => value.to_bits().hash(state),
            (_, number) => number.hash(state),
        }
    }
}

impl Equivalent<Key> for str {
    fn equivalent(&self, key: &Key) -> bool {
        key.as_str() == Some(self)
    }
}
