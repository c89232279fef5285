//! `dict`, and mmengine's `ConfigDict`.

use rustc_hash::FxHashMap;

use super::super::Interpreter;
use super::super::calls::Arguments;
use super::super::heap::{Id, Kind, Object, SequenceKind, Slot, Table, Val, View};
use crate::python::value::Key;
use crate::words::is_among;

/// In a dict that is merged into a `ConfigDict`, it discards what was there.
pub(crate) const DELETE_KEY: &str = "_delete_";

/// Whether an attribute of this name is a method, even where a `ConfigDict` has such a key.
pub(in super::super) fn is_dict_method(name: &str) -> bool {
    is_among(
        name,
        "clear copy deepcopy freeze fromkeys get items keys merge pop popitem setdefault to_dict \
         unfreeze update values",
    )
}

impl Interpreter<'_> {
    pub fn new_dict(&mut self, arguments: Arguments) -> Option<Val> {
        let Arguments { positional, keywords, has_unknown_items: false } = arguments else { return None };
        let dict = match positional.as_slice() {
            [] => self.new_object(Object::Dict(keywords)),
            [source] => {
                let dict = self.new_object(Object::Dict(Table::default()));
                self.update(dict.id()?, source)?;
                self.update_from(dict.id()?, keywords)?;
                dict
            }
            _ => return self.raise("TypeError", "dict() takes at most one positional argument"),
        };
        Some(self.written_out(dict))
    }

    pub fn dict_method(&mut self, receiver: &Val, name: &str, arguments: Arguments) -> Option<Val> {
        let dict = receiver.id()?;
        let is_config_dict = self.table(dict)?.is_config_dict;
        let view = match name {
            "keys" => View::Keys,
            "values" => View::Values,
            "items" => View::Items,
            "copy" => return self.shallow_copy(receiver),
            "deepcopy" if is_config_dict => return self.deep_copy(receiver, &mut FxHashMap::default()),
            "to_dict" if is_config_dict => {
                return self.snapshot(receiver).and_then(|value| self.thaw(&value, false));
            }
            "get" => return self.get(dict, arguments),
            "merge" | "deepcopy" | "to_dict" if !is_config_dict => {
                return self.raise(
                    "AttributeError",
                    format!("a plain dict has no method `{name}`; only inherited dicts do"),
                );
            }
            _ if !is_dict_method(name) => return self.unknown_call(),
            _ => {
                let result = self.edit_dict(dict, name, arguments);
                if result.is_none() && is_config_dict {
                    return self.unknown_call();
                }
                return result.or_else(|| {
                    self.blur(dict);
                    None
                });
            }
        };
        if is_config_dict && name != "keys" {
            let items = self.view_items(dict, view)?;
            return self.new_sequence(SequenceKind::List, items);
        }
        Some(self.new_object(Object::View(dict, view)))
    }

    fn get(&mut self, dict: Id, mut arguments: Arguments) -> Option<Val> {
        let (key, default) = arguments.by_position(1, &["default"])?.split_first()?;
        let key = self.key(key)?;
        Some(match self.look_up(dict, &key) {
            Some(value) => {
                value.or_else(|| default.first().cloned()).unwrap_or_else(|| self.make(Kind::None))
            }
            None => {
                let possible = self.required(dict, &key, "KeyError")?;
                self.unknown_among(default.iter().chain([&possible]))
            }
        })
    }

    fn edit_dict(&mut self, dict: Id, name: &str, mut arguments: Arguments) -> Option<Val> {
        match (name, arguments.positional.as_slice()) {
            _ if arguments.has_unknown_items => return None,
            ("update", [] | [_]) => {
                // The keywords win over the positional dict before either reaches a `ConfigDict`.
                let flow = self.flow.clone();
                let changes = self.new_dict(arguments)?;
                self.flow = flow;
                self.update(dict, &changes)?;
            }
            ("merge", [other]) => {
                let other = self.deep_copy(other, &mut FxHashMap::default())?;
                // mmengine rebuilds the whole dict, which parts it from any name for something inside it.
                let ours = self.deep_copy(&self.make(Kind::Object(dict)), &mut FxHashMap::default())?;
                self.merge(ours.id()?, &other).filter(|()| dict >= self.fence)?;
                self.heap[dict] = Object::Dict(self.table(ours.id()?)?.clone());
            }
            ("clear", []) if dict >= self.fence => self.clear(dict)?,
            ("pop", [key, ..]) => {
                let key = self.key(key)?;
                let is_lenient = arguments.positional.len() > 1 || self.table(dict)?.is_config_dict;
                let value = if is_lenient {
                    self.get(dict, arguments)
                } else {
                    self.required(dict, &key, "KeyError")
                };
                self.remove(dict, &key);
                return value;
            }
            ("setdefault", [key, ..]) => {
                let (location, key) = (key.written.clone(), self.key(key)?);
                let default = arguments.by_position(1, &["default"])?.get(1).cloned();
                let default = default.unwrap_or_else(|| self.make(Kind::None));
                return match self.look_up(dict, &key)? {
                    Some(value) => Some(value),
                    None => self.set(dict, key, Slot::new(location, default.clone())).map(|()| default),
                };
            }
            _ => return None,
        }
        Some(self.make(Kind::None))
    }

    fn clear(&mut self, dict: Id) -> Option<()> {
        let table = self.table_mut(dict)?;
        *table = Table { is_config_dict: table.is_config_dict, ..Table::default() };
        Some(())
    }

    /// `dict[key] = value`.
    pub fn set(&mut self, dict: Id, key: Key, mut slot: Slot) -> Option<()> {
        if self.table(dict)?.is_config_dict {
            slot.value = self.as_config_value(&slot.value)?;
        }
        self.put(dict, key, slot)
    }

    /// What a `ConfigDict` stores for a value: a copy with each plain dict turned into a `ConfigDict`.
    pub fn as_config_value(&mut self, value: &Val) -> Option<Val> {
        let copy = match self.object(value) {
            Some(Object::Dict(table)) if !table.is_config_dict => {
                let mut table = Table { is_config_dict: true, ..table.clone() };
                self.convert_values(&mut table)?;
                Object::Dict(table)
            }
            Some(Object::Sequence(shape @ (SequenceKind::List | SequenceKind::Tuple), items)) => {
                let (shape, items) = (*shape, items.clone());
                Object::Sequence(
                    shape,
                    self.nested(|this| items.iter().map(|item| this.as_config_value(item)).collect())?,
                )
            }
            _ => return self.spend(1).map(|()| value.clone()),
        };
        Some(value.with(self.allocate(copy)))
    }

    pub fn convert_values(&mut self, table: &mut Table) -> Option<()> {
        self.nested(|this| {
            table
                .slots
                .values_mut()
                .try_for_each(|slot| this.as_config_value(&slot.value).map(|value| slot.value = value))
        })
    }

    /// `dict.update(source)`, where `source` is a dict, pairs, or unknown.
    pub fn update(&mut self, dict: Id, source: &Val) -> Option<()> {
        let table = self.copy_table(source).or_else(|| self.pairs(source));
        let unknown = || Table { opened_by: Some(source.written.clone()), ..Table::default() };
        self.update_from(dict, table.unwrap_or_else(unknown))
    }

    fn pairs(&mut self, source: &Val) -> Option<Table> {
        let mut table = Table::default();
        for pair in self.items(source)? {
            let [key, value] = self.items(&pair)?.try_into().ok()?;
            table.slots.insert(self.key(&key)?, Slot::new(key.origin, value));
        }
        Some(table)
    }

    fn update_from(&mut self, dict: Id, changes: Table) -> Option<()> {
        let is_recursive = self.table(dict)?.is_config_dict;
        if changes.opened_by.is_some() {
            if is_recursive {
                self.obscure(self.heap[dict].references());
            }
            self.open(dict)?;
        }
        for (key, mut slot) in changes.slots {
            let old = self.table(dict)?.slots.get(&key).map(|old| old.value.clone());
            let may_be_dict = |value: &Val| self.dict_id(value).is_some() || self.is_unknown(value);
            let old_may_be_dict = old.as_ref().map_or(self.table(dict)?.opened_by.is_some(), may_be_dict);
            if is_recursive && old_may_be_dict && may_be_dict(&slot.value) {
                if let Some(inner) = old.as_ref().and_then(|old| self.dict_id(old))
                    && self.dict_id(&slot.value).is_some()
                {
                    self.nested(|this| this.update(inner, &slot.value))?;
                    continue;
                }
                self.obscure(old.and_then(|old| old.id()).into_iter().collect());
                slot.value = self.unknown_among([&slot.value]);
            }
            self.set(dict, key, slot)?;
        }
        Some(())
    }

    /// `ConfigDict.merge`. Unlike the merge of a file into its bases, it lets a dict replace anything.
    fn merge(&mut self, dict: Id, other: &Val) -> Option<()> {
        self.exact_table(other.id()?)?;
        let mut changes = self.copy_table(other)?;
        if let Some(delete) = changes.slots.shift_remove(DELETE_KEY)
            && self.truth(&delete.value)?
        {
            self.clear(dict)?;
        }
        for (key, mut slot) in changes.slots {
            let old = self.look_up(dict, &key).unwrap_or_else(|| Some(self.unknown_among([])));
            match (self.dict_id(&slot.value), old) {
                (None, _) => {}
                (Some(_), Some(old)) if self.is_unknown(&old) => slot.value = old,
                (Some(_), Some(old)) if self.dict_id(&old).is_some() => {
                    self.nested(|this| this.merge(old.id()?, &slot.value))?;
                    continue;
                }
                (Some(new), _) => drop(self.remove(new, &DELETE_KEY.into())),
            }
            self.set(dict, key, slot)?;
        }
        Some(())
    }
}
