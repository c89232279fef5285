//! Paths such as `model.decode_head.loss_decode[0].type`, and the settings that they lead to.

use std::fmt;

use super::{Dict, Entry, Key, Value};
use crate::source::Location;

/// Keys of dicts and positions in lists, from a top-level name down.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KeyPath(pub(super) Vec<Key>);

/// The value at a path, and how it got there.
#[derive(Clone, Copy, Debug)]
pub struct Setting<'a> {
    pub value: &'a Value,
    /// An item of a list has none.
    pub entry: Option<&'a Entry>,
}

/// Where a path stops leading anywhere.
#[derive(Clone, Debug)]
pub enum DeadEnd<'a> {
    /// `parent` certainly lacks `key`. It has the `siblings`, if it is a dict.
    Absent { parent: KeyPath, key: Key, siblings: Vec<&'a str> },
    /// The path goes into something unknown, which this code made.
    Unknown(&'a Location),
}

impl KeyPath {
    /// Reads `a.b[0].c`, or `a.b.0.c` as mmengine's `--cfg-options` writes it. A key with a dot in it
    /// goes in brackets: `custom_keys['.cls_token']`.
    pub fn parse(text: &str) -> Option<Self> {
        let (mut keys, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let (part, after) = match rest.strip_prefix('[') {
                Some(inside) => inside.split_once(']')?,
                None => {
                    let name = if keys.is_empty() { rest } else { rest.strip_prefix('.')? };
                    name.split_at(name.find(['.', '[']).unwrap_or(name.len()))
                }
            };
            let quoted =
                ['\'', '"'].into_iter().find_map(|quote| part.strip_prefix(quote)?.strip_suffix(quote));
            keys.push(match quoted {
                Some(name) => name.into(),
                None if part.is_empty() => return None,
                None => part.parse().map_or_else(|_| part.into(), Key::Int),
            });
            rest = after;
        }
        (!keys.is_empty()).then_some(Self(keys))
    }

    pub fn follow<'a>(&self, root: &'a Dict) -> Result<Setting<'a>, DeadEnd<'a>> {
        let (mut dict, mut current) = (Some(root), None::<Setting>);
        for (depth, key) in self.0.iter().enumerate() {
            let items = current.and_then(|setting| setting.value.as_items());
            let next = match (dict, items, key) {
                (Some(dict), ..) => {
                    let entry = dict.entries.get(key).or_else(|| dict.entries.get(key.to_string().as_str()));
                    entry.map(|entry| Setting { value: &entry.value, entry: Some(entry) })
                }
                (_, Some(items), &Key::Int(index)) => {
                    let position = if index < 0 { index + items.len() as i64 } else { index };
                    usize::try_from(position)
                        .ok()
                        .and_then(|at| items.get(at))
                        .map(|value| Setting { value, entry: None })
                }
                _ => None,
            };
            let Some(next) = next else {
                let unknown =
                    current.filter(|setting| setting.value.is_unknown()).map(|setting| &setting.value.origin);
                let absent = || DeadEnd::Absent {
                    parent: Self(self.0[..depth].to_vec()),
                    key: key.clone(),
                    siblings: dict
                        .into_iter()
                        .flat_map(Dict::entries)
                        .filter_map(|entry| entry.key.as_str())
                        .collect(),
                };
                return Err(unknown
                    .or(dict.and_then(|dict| dict.opened_by.as_ref()))
                    .map_or_else(absent, DeadEnd::Unknown));
            };
            (dict, current) = (next.value.as_dict(), Some(next));
        }
        current.ok_or_else(|| DeadEnd::Absent {
            parent: Self::default(),
            key: Key::None,
            siblings: Vec::new(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, key) in self.0.iter().enumerate() {
            match key.as_str() {
                Some(name) if super::is_identifier(name) => {
                    write!(formatter, "{}{name}", if depth > 0 { "." } else { "" })?
                }
                _ => write!(formatter, "[{}]", crate::python::value::key_repr(key))?,
            }
        }
        Ok(())
    }
}

impl<'a> Setting<'a> {
    /// Its key, or the item itself in a list.
    pub fn location(self) -> &'a Location {
        self.entry.map_or(&self.value.written, |entry| &entry.key_location)
    }

    /// Where the value itself is written, if a variable or `_base_` brought it from elsewhere.
    pub fn distant_origin(self) -> Option<&'a Location> {
        let Value { origin, written, .. } = self.value;
        (origin.path() != written.path() || !written.range.contains_range(origin.range)).then_some(origin)
    }

    /// The inherited entries that it stands over, nearest first, each with whether it was merged into
    /// rather than replaced.
    pub fn overridden(self) -> impl Iterator<Item = (&'a Entry, bool)> {
        let history = self.entry.into_iter().flat_map(Entry::history);
        history.filter_map(|entry| Some((entry.overrode.as_deref()?, entry.merged)))
    }
}
