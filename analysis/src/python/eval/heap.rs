//! The values of a running file. Containers live in an arena, so that they can be shared and edited
//! as in Python, and even contain themselves.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smol_str::SmolStr;

use super::Interpreter;
use super::calls::Closure;
use crate::python::value::number::Number;
use crate::python::value::{Entry, Key, ObjectKind, Variables};
use crate::source::Location;

/// An index into the heap. Older objects have lower ones.
pub(super) type Id = usize;

pub(super) const GLOBALS: Id = 0;

/// The fields are those of a finished [`Value`](crate::python::value::Value).
#[derive(Clone)]
pub(super) struct Val {
    pub kind: Kind,
    pub origin: Location,
    pub written: Location,
    pub derived_from: Variables,
}

#[derive(Clone)]
pub(super) enum Kind {
    None,
    Bool(bool),
    Int(i64),
    LongInt(SmolStr),
    Float(f64),
    Str(SmolStr),
    Range([i64; 3]),
    Reference(SmolStr),
    /// Part of Python or its library, by its dotted name.
    Native(SmolStr, ObjectKind),
    /// A template that the host fills in after the run. Until then it is a string of no use.
    Placeholder(SmolStr),
    Object(Id),
}

impl From<Number> for Kind {
    fn from(number: Number) -> Self {
        match number {
            Number::Bool(truth) => Self::Bool(truth),
            Number::Int(whole) => Self::Int(whole),
            Number::Float(real) => Self::Float(real),
        }
    }
}

pub(super) enum Object {
    Sequence(SequenceKind, Vec<Val>),
    Dict(Table),
    View(Id, View),
    Function(Box<Closure>),
    /// It may be, or hold, any of these objects.
    Unknown(Vec<Id>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SequenceKind {
    List,
    Tuple,
    Set,
    /// What is left of a `zip`, a `map` or a generator.
    Iterator,
}

#[derive(Clone, Copy)]
pub(super) enum View {
    Keys,
    Values,
    Items,
}

/// A dict, or the names of a scope.
#[derive(Clone, Default)]
pub(super) struct Table {
    pub slots: IndexMap<Key, Slot, FxBuildHasher>,
    pub opened_by: Option<Location>,
    /// mmengine's `ConfigDict`, which has attributes, updates recursively and copies what it is given.
    pub is_config_dict: bool,
}

#[derive(Clone)]
pub(super) struct Slot {
    pub key_location: Location,
    pub value: Val,
    pub optional: bool,
    /// The entry of a base that this slot is or, if it is `rewritten`, took the place of.
    pub inherited: Option<Arc<Entry>>,
    pub rewritten: bool,
}

impl Slot {
    pub fn new(key_location: Location, value: Val) -> Self {
        Self { key_location, value, optional: false, inherited: None, rewritten: false }
    }
}

impl Val {
    pub fn with(&self, kind: Kind) -> Self {
        Self { kind, ..self.clone() }
    }

    pub fn id(&self) -> Option<Id> {
        if let Kind::Object(id) = self.kind { Some(id) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Kind::Str(text) = &self.kind { Some(text) } else { None }
    }

    pub fn as_number(&self) -> Option<Number> {
        match self.kind {
            Kind::Bool(truth) => Some(Number::Bool(truth)),
            Kind::Int(whole) => Some(Number::Int(whole)),
            Kind::Float(real) => Some(Number::Float(real)),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        self.as_number()?.as_int()
    }

    pub fn as_float(&self) -> Option<f64> {
        self.as_number().map(Number::as_float)
    }

    pub fn is_none(&self) -> bool {
        matches!(self.kind, Kind::None)
    }
}

impl Object {
    /// The objects that it refers to directly.
    pub fn references(&self) -> Vec<Id> {
        match self {
            Self::Sequence(_, items) => items.iter().filter_map(Val::id).collect(),
            Self::Dict(table) => table.slots.values().filter_map(|slot| slot.value.id()).collect(),
            Self::View(dict, _) => vec![*dict],
            Self::Function(closure) => closure.defaults.iter().flatten().filter_map(Val::id).collect(),
            Self::Unknown(reach) => reach.clone(),
        }
    }
}

pub(super) fn range_length([start, stop, step]: [i64; 3]) -> usize {
    let (span, step) = (i128::from(stop) - i128::from(start), i128::from(step));
    usize::try_from(((span + step - step.signum()) / step).max(0)).unwrap_or(usize::MAX)
}

impl Interpreter<'_> {
    pub fn allocate(&mut self, object: Object) -> Kind {
        self.heap.push(object);
        Kind::Object(self.heap.len() - 1)
    }

    pub fn new_object(&mut self, object: Object) -> Val {
        let kind = self.allocate(object);
        self.make(kind)
    }

    pub fn new_text(&mut self, text: impl AsRef<str>) -> Option<Val> {
        self.spend_on_text(text.as_ref().len())?;
        Some(self.make(Kind::Str(SmolStr::new(text))))
    }

    pub fn new_sequence(&mut self, shape: SequenceKind, mut items: Vec<Val>) -> Option<Val> {
        if shape == SequenceKind::Set {
            let keys: Vec<_> = items.iter().map(|item| self.key(item)).collect::<Option<_>>()?;
            let (mut keys, mut seen) = (keys.into_iter(), FxHashSet::default());
            items.retain(|_| seen.insert(keys.next()));
        }
        Some(self.new_object(Object::Sequence(shape, items)))
    }

    pub fn object(&self, value: &Val) -> Option<&Object> {
        Some(&self.heap[value.id()?])
    }

    pub fn sequence(&self, value: &Val) -> Option<(SequenceKind, &[Val])> {
        if let Object::Sequence(shape, items) = self.object(value)? { Some((*shape, items)) } else { None }
    }

    pub fn table(&self, id: Id) -> Option<&Table> {
        if let Object::Dict(table) = &self.heap[id] { Some(table) } else { None }
    }

    pub fn table_mut(&mut self, id: Id) -> Option<&mut Table> {
        if let Object::Dict(table) = &mut self.heap[id] { Some(table) } else { None }
    }

    pub fn dict_id(&self, value: &Val) -> Option<Id> {
        value.id().filter(|id| self.table(*id).is_some())
    }

    /// A shallow copy of a dict. Its entries are derived from whatever the dict was.
    pub fn copy_table(&mut self, dict: &Val) -> Option<Table> {
        self.spend(self.table(dict.id()?)?.slots.len())?;
        let mut table = self.table(dict.id()?)?.clone();
        for slot in table.slots.values_mut() {
            slot.value.derived_from.join(&dict.derived_from);
        }
        Some(table)
    }

    /// The name of the value's type, if it is plain data.
    pub fn type_name(&self, value: &Val) -> Option<&'static str> {
        Some(match value.kind {
            Kind::None => "NoneType",
            Kind::Bool(_) => "bool",
            Kind::Int(_) => "int",
            Kind::Float(_) => "float",
            Kind::Str(_) | Kind::Placeholder(_) => "str",
            Kind::Range(_) => "range",
            _ => match self.object(value)? {
                Object::Sequence(SequenceKind::List, _) => "list",
                Object::Sequence(SequenceKind::Tuple, _) => "tuple",
                Object::Sequence(SequenceKind::Set, _) => "set",
                Object::Dict(_) => "dict",
                _ => return None,
            },
        })
    }

    pub fn key(&mut self, value: &Val) -> Option<Key> {
        Some(match &value.kind {
            Kind::None => Key::None,
            Kind::Bool(value) => Key::Bool(*value),
            Kind::Int(value) => Key::Int(*value),
            Kind::Float(value) if !value.is_nan() => Key::Float(*value),
            Kind::Str(text) => self.spend_on_text(text.len()).map(|()| Key::Str(text.clone()))?,
            _ => {
                let (SequenceKind::Tuple, items) = self.sequence(value)? else { return None };
                let items = items.to_vec();
                self.spend(items.len())?;
                Key::Tuple(self.nested(|this| items.iter().map(|item| this.key(item)).collect())?)
            }
        })
    }

    fn key_value(&mut self, key: &Key, location: &Location) -> Option<Val> {
        self.spend(key.weight())?;
        let kind = match key {
            Key::None => Kind::None,
            Key::Bool(value) => Kind::Bool(*value),
            Key::Int(value) => Kind::Int(*value),
            Key::Float(value) => Kind::Float(*value),
            Key::Str(text) => Kind::Str(text.clone()),
            Key::Tuple(keys) => {
                let items = keys.iter().map(|key| self.key_value(key, location)).collect::<Option<_>>()?;
                self.allocate(Object::Sequence(SequenceKind::Tuple, items))
            }
        };
        Some(Val { origin: location.clone(), ..self.make(kind) })
    }

    /// What iterating gives. The order of a set changes from run to run, so it is unknown.
    pub fn items(&mut self, value: &Val) -> Option<Vec<Val>> {
        match self.sequence(value) {
            Some((SequenceKind::Set, [_, _, ..])) => None,
            _ => self.items_in_any_order(value),
        }
    }

    pub fn items_in_any_order(&mut self, value: &Val) -> Option<Vec<Val>> {
        let mut items = match value.kind {
            Kind::Str(ref text) => {
                self.spend(text.len())?;
                text.chars().map(|letter| self.make(Kind::Str([letter].into_iter().collect()))).collect()
            }
            Kind::Range(range @ [start, _, step]) => {
                self.spend(range_length(range))?;
                let numbers =
                    (0..range_length(range) as i64).map(|n| start.wrapping_add(n.wrapping_mul(step)));
                numbers.map(|number| self.make(Kind::Int(number))).collect()
            }
            Kind::Object(id) => self.object_items(id)?,
            _ => return None,
        };
        for item in &mut items {
            self.spend_on_text(item.as_str().map_or(0, str::len))?;
            self.flow.join(&item.derived_from);
            item.derived_from.join(&value.derived_from);
        }
        Some(items)
    }

    fn object_items(&mut self, id: Id) -> Option<Vec<Val>> {
        let items = match &mut self.heap[id] {
            Object::Sequence(SequenceKind::Iterator, items) if id >= self.fence => std::mem::take(items),
            Object::Sequence(SequenceKind::Iterator, _) => {
                self.blur(id);
                return None;
            }
            Object::Sequence(_, items) => items.clone(),
            Object::Dict(_) => return self.view_items(id, View::Keys),
            &mut Object::View(dict, view) => return self.view_items(dict, view),
            Object::Function(_) | Object::Unknown(_) => return None,
        };
        self.spend(items.len()).map(|()| items)
    }

    pub fn view_items(&mut self, dict: Id, view: View) -> Option<Vec<Val>> {
        let table = self.exact_table(dict)?.clone();
        let item = |(key, slot): (Key, Slot)| match view {
            View::Keys => self.key_value(&key, &slot.key_location),
            View::Values => Some(slot.value),
            View::Items => {
                let key = self.key_value(&key, &slot.key_location)?;
                self.new_sequence(SequenceKind::Tuple, vec![key, slot.value])
            }
        };
        table.slots.into_iter().map(item).collect()
    }

    /// The dict, if all its keys are known.
    pub fn exact_table(&mut self, dict: Id) -> Option<&Table> {
        self.spend(self.table(dict)?.slots.len())?;
        self.table(dict)
            .filter(|table| table.opened_by.is_none() && !table.slots.values().any(|slot| slot.optional))
    }

    pub fn length(&mut self, value: &Val) -> Option<usize> {
        match value.kind {
            Kind::Str(ref text) => Some(text.chars().count()),
            Kind::Range(range) => Some(range_length(range)),
            _ => match *self.object(value)? {
                Object::Sequence(shape, ref items) if shape != SequenceKind::Iterator => Some(items.len()),
                Object::View(dict, _) => Some(self.exact_table(dict)?.slots.len()),
                _ => Some(self.exact_table(value.id()?)?.slots.len()),
            },
        }
    }

    pub fn truth(&mut self, value: &Val) -> Option<bool> {
        match value.kind {
            Kind::None => Some(false),
            Kind::Native(..) => Some(true),
            _ => match value.as_float() {
                Some(number) => Some(number != 0.0),
                None => self.length(value).map(|length| length > 0),
            },
        }
    }
}
