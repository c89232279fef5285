//! Dicts, whose entries remember what they overrode.

use std::iter::successors;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Data, Key, Value, all};
use crate::source::Location;

#[derive(Clone, Debug, Default)]
pub struct Dict {
    pub(crate) entries: IndexMap<Key, Arc<Entry>, FxBuildHasher>,
    /// The code that may have added keys of which nothing is known. The entries are right all the same.
    pub opened_by: Option<Location>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Key,
    /// The keyword, the quoted key, the attribute or the assigned name.
    pub key_location: Location,
    pub value: Value,
    /// The inherited entry that it replaced or was merged into.
    pub overrode: Option<Arc<Entry>>,
    /// Whether it is a dict that was merged into `overrode`, keeping the keys that it does not set.
    pub merged: bool,
    /// Whether the key may not be there at all. Its value is then unknown.
    pub optional: bool,
}

/// What is known of one key.
#[derive(Clone, Copy, Debug)]
pub enum Lookup<'a> {
    /// It is there, and its value is not unknown, though parts of it may be.
    Found(&'a Entry),
    Absent,
    Unknown,
}

impl Dict {
    /// In Python's order.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().map(Arc::as_ref)
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.get(key).map(Arc::as_ref)
    }

    /// The value, which may be unknown. Use [`Self::lookup`] where it matters that a key is omitted.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entry(key).map(|entry| &entry.value)
    }

    pub fn lookup(&self, key: &str) -> Lookup<'_> {
        match self.entry(key) {
            Some(entry) if !entry.value.is_unknown() => Lookup::Found(entry),
            None if !self.is_open() => Lookup::Absent,
            _ => Lookup::Unknown,
        }
    }

    /// Whether a key that it lacks is unknown, rather than omitted.
    pub fn is_open(&self) -> bool {
        self.opened_by.is_some()
    }

    /// Whether it has exactly the keys of its entries.
    pub fn is_exact(&self) -> bool {
        !self.is_open() && !self.entries().any(|entry| entry.optional)
    }

    /// As [`Value::same_as`].
    pub fn same_as(&self, other: &Self) -> Option<bool> {
        let lacking = |entry: &Entry, dict: &Self| (!entry.optional && !dict.is_open()).then_some(false);
        let ours = self.entries().map(|entry| match other.entries.get(&entry.key) {
            Some(theirs) => entry.value.same_as(&theirs.value),
            None => lacking(entry, other),
        });
        let extra = other.entries().filter(|entry| !self.entries.contains_key(&entry.key));
        let closed = (!self.is_open() && !other.is_open()).then_some(true);
        all(ours.chain(extra.map(|entry| lacking(entry, self))).chain([closed]))
    }

    pub(crate) fn open(cause: Location) -> Self {
        Self { entries: IndexMap::default(), opened_by: Some(cause) }
    }

    pub(crate) fn insert(&mut self, entry: impl Into<Arc<Entry>>) {
        let entry = entry.into();
        self.entries.insert(entry.key.clone(), entry);
    }
}

impl Entry {
    pub(crate) fn new(key: Key, key_location: Location, value: Value) -> Self {
        Self { key, key_location, value, overrode: None, merged: false, optional: false }
    }

    /// The entry after `cause` may have changed or removed it.
    pub(crate) fn obscured(&self, cause: &Location) -> Self {
        Self { value: Value::new(Data::Unknown, cause.clone()), optional: true, ..self.clone() }
    }

    /// This entry, then the one that it overrode, and so on up the bases.
    pub fn history(&self) -> impl Iterator<Item = &Self> {
        successors(Some(self), |entry| entry.overrode.as_deref())
    }
}
