//! Attributes, items and slices: reading, writing and deleting them.

use smol_str::{SmolStr, format_smolstr};
use text_size::{TextRange, TextSize};

use super::Interpreter;
use super::heap::{Id, Kind, Object, SequenceKind, Slot, Val, range_length};
use super::library::{is_dict_method, member};
use super::names::variable_value;
use crate::python::syntax::{ExprId, ExprKind};
use crate::python::value::Key;
use crate::source::Location;

/// `owner.name` or `owner[index]`, evaluated once.
pub(super) struct Target {
    owner: Val,
    selector: Selector,
}

enum Selector {
    Attribute(SmolStr, Location),
    Index(Val),
    /// Start, stop and step. `None` if one of them is unknown.
    Slice(Option<[Option<i64>; 3]>),
}

impl Interpreter<'_> {
    pub fn place(&mut self, id: ExprId) -> Option<Target> {
        let tree = self.tree;
        match &tree[id].kind {
            ExprKind::Attribute { value, name } => {
                let owner = self.eval(*value);
                Some(self.attribute_place(owner, name, id))
            }
            ExprKind::Subscript { value, index } => {
                let owner = self.eval(*value);
                let selector = match tree[*index].kind {
                    ExprKind::Slice { lower, upper, step } => {
                        let bounds =
                            [lower, upper, step].map(|bound| match bound.map(|bound| self.eval(bound)) {
                                Some(bound) if !bound.is_none() => bound.as_int().map(Some),
                                _ => Some(None),
                            });
                        let known = bounds.iter().all(Option::is_some);
                        Selector::Slice(known.then(|| bounds.map(Option::flatten)))
                    }
                    _ => Selector::Index(self.eval(*index)),
                };
                Some(Target { owner, selector })
            }
            _ => None,
        }
    }

    /// The place of the attribute expression `id`, whose owner is already evaluated.
    fn attribute_place(&self, owner: Val, name: &SmolStr, id: ExprId) -> Target {
        let end = self.tree[id].range.end();
        let location = self.tree.location(TextRange::new(end - TextSize::of(name.as_str()), end));
        Target { owner, selector: Selector::Attribute(name.clone(), location) }
    }

    pub fn load(&mut self, Target { owner, selector }: &Target) -> Option<Val> {
        match selector {
            Selector::Attribute(name, _) => self.attribute(owner, name),
            Selector::Index(index) => self.item(owner, index),
            Selector::Slice(bounds) => self.slice(owner, (*bounds)?),
        }
    }

    pub fn attribute(&mut self, owner: &Val, name: &SmolStr) -> Option<Val> {
        match &owner.kind {
            Kind::Reference(path) => Some(self.make(Kind::Reference(format_smolstr!("{path}.{name}")))),
            Kind::Native(path, _) => Some(self.make(member(&format!("{path}.{name}"))?)),
            _ => {
                let dict = self.attribute_owner(owner, name)?;
                self.required(dict, &Key::Str(name.clone()), "AttributeError")
            }
        }
    }

    /// The `ConfigDict` whose key an attribute stands for.
    fn attribute_owner(&mut self, owner: &Val, name: &str) -> Option<Id> {
        let dict = self.dict_id(owner)?;
        if is_dict_method(name) || name.starts_with("__") {
            None
        } else if self.table(dict)?.is_config_dict {
            // mmengine keeps attributes of its own under these names.
            (!matches!(name, "scope" | "lazy")).then_some(dict)
        } else {
            let message = format!("a plain dict has no attribute '{name}'; write ['{name}']");
            self.raise("AttributeError", message)
        }
    }

    pub fn item(&mut self, owner: &Val, index: &Val) -> Option<Val> {
        if let Some(dict) = self.dict_id(owner) {
            let key = self.key(index)?;
            return self.required(dict, &key, "KeyError");
        }
        match &owner.kind {
            Kind::Native(path, _) if path == "os.environ" => {
                let name = index.as_str()?;
                let message = format!("the environment variable `{name}` is not set");
                self.environment_variable(name)?.or_else(|| self.raise("KeyError", message))
            }
            Kind::Placeholder(_) if index.as_str().is_some() => self.placeholder_misuse(),
            Kind::Str(text) => {
                let position = self.position(index.as_int()?, text.chars().count())?;
                self.new_text(text.chars().nth(position)?.to_string())
            }
            &Kind::Range(range @ [start, _, step]) => {
                let position = i64::try_from(self.position(index.as_int()?, range_length(range))?).ok()?;
                Some(self.make(Kind::Int(start.checked_add(position.checked_mul(step)?)?)))
            }
            _ => {
                let (SequenceKind::List | SequenceKind::Tuple, items) = self.sequence(owner)? else {
                    return None;
                };
                let position = self.position(index.as_int()?, items.len())?;
                Some(self.sequence(owner)?.1[position].clone())
            }
        }
    }

    /// The value of a key, `Some(None)` if it is certainly absent, or `None` if that is unknown.
    pub fn look_up(&mut self, dict: Id, key: &Key) -> Option<Option<Val>> {
        let top_level_name = self.note_prelude_read(dict, key);
        let table = self.table(dict)?;
        match (table.slots.get(key), top_level_name) {
            (Some(slot), _) if slot.optional => None,
            (Some(slot), Some(name)) => Some(Some(variable_value(&name, slot))),
            (Some(slot), None) => Some(Some(slot.value.clone())),
            (None, _) => table.opened_by.is_none().then_some(None),
        }
    }

    fn note_prelude_read(&mut self, dict: Id, key: &Key) -> Option<SmolStr> {
        let Key::Str(name) = key else { return None };
        if self.prelude_id() != Some(dict) {
            return None;
        }
        self.bindings.prelude_reads.insert(name.clone());
        Some(name.clone())
    }

    pub fn required(&mut self, dict: Id, key: &Key, error: &'static str) -> Option<Val> {
        match self.look_up(dict, key) {
            Some(Some(value)) => Some(value),
            Some(None) if self.prelude_id() == Some(dict) => {
                self.raise::<()>(error, self.script.host.lacks(&key.to_string()));
                Some(self.unknown_among([]))
            }
            Some(None) => {
                self.raise::<()>(error, format!("the dict has no key `{key}`"));
                Some(self.unknown_among([]))
            }
            // Editing this unknown must not cost the dict its other keys.
            None => {
                let possible = self.table(dict)?.slots.get(key).map(|slot| slot.value.clone());
                Some(self.unknown_among(&possible))
            }
        }
    }

    /// Where an index, which may count from the end, falls.
    pub fn position(&mut self, index: i64, length: usize) -> Option<usize> {
        let position =
            if index < 0 { length.checked_sub(index.unsigned_abs() as usize) } else { Some(index as usize) };
        position.filter(|position| *position < length).or_else(|| {
            self.raise("IndexError", format!("index {index} is out of range for a length of {length}"))
        })
    }

    fn slice(&mut self, owner: &Val, bounds: [Option<i64>; 3]) -> Option<Val> {
        let positions = self.slice_positions(owner, bounds)?;
        if let Kind::Str(text) = &owner.kind {
            let letters: Vec<_> = text.chars().collect();
            return self
                .new_text(positions.into_iter().map(|position| letters[position]).collect::<String>());
        }
        let (shape @ (SequenceKind::List | SequenceKind::Tuple), items) = self.sequence(owner)? else {
            return None;
        };
        let items = positions.into_iter().map(|position| items[position].clone()).collect();
        self.new_sequence(shape, items)
    }

    fn slice_positions(&mut self, owner: &Val, bounds: [Option<i64>; 3]) -> Option<Vec<usize>> {
        let range @ [start, _, step] = slice_range(bounds, self.length(owner)?)?;
        self.spend(range_length(range))?;
        Some((0..range_length(range) as i64).map(|count| (start + count * step) as usize).collect())
    }

    pub fn store(&mut self, place: &Target, value: Val) {
        self.operands.extend(value.id());
        if self.try_store(place, value).is_none() {
            self.edited_somehow(&place.owner);
        }
    }

    fn try_store(&mut self, Target { owner, selector }: &Target, value: Val) -> Option<()> {
        if let Some(dict) = self.dict_id(owner) {
            let (key, location) = self.dict_key(owner, selector)?;
            self.note_prelude_read(dict, &key);
            return self.set(dict, key, Slot::new(location, value));
        }
        match (selector, self.type_name(owner)) {
            _ if matches!(owner.kind, Kind::Placeholder(_)) => self.placeholder_misuse(),
            (Selector::Index(_), Some(name @ ("tuple" | "str" | "NoneType"))) => {
                self.raise("TypeError", format!("'{name}' object does not support item assignment"))
            }
            (Selector::Index(index), Some("list")) => {
                let length = self.length(owner)?;
                let position = self.position(index.as_int()?, length)?;
                let stored = if owner.id()? < self.fence {
                    let old = self.sequence(owner)?.1[position].clone();
                    if !self.is_unknown(&old) {
                        self.oldest_loss = self.oldest_loss.min(owner.id()?);
                    }
                    self.unknown_among([&old, &value])
                } else {
                    value
                };
                let Object::Sequence(_, items) = &mut self.heap[owner.id()?] else { return None };
                items[position] = stored;
                Some(())
            }
            (Selector::Slice(bounds), Some("list")) => {
                let (length, new) = (self.length(owner)?, self.items(&value)?);
                let [start, stop, 1] = slice_range((*bounds)?, length)? else { return None };
                self.spend(length / 16)?;
                self.edit_list(owner, |items| {
                    drop(items.splice(start as usize..stop.max(start) as usize, new))
                })
            }
            _ => None,
        }
    }

    pub fn erase(&mut self, place: &Target) {
        if self.try_erase(place).is_none() {
            self.edited_somehow(&place.owner);
        }
    }

    fn try_erase(&mut self, Target { owner, selector }: &Target) -> Option<()> {
        if let Some(dict) = self.dict_id(owner) {
            let (key, _) = self.dict_key(owner, selector)?;
            self.required(dict, &key, "KeyError");
            self.remove(dict, &key);
            return Some(());
        }
        let length = self.length(owner)?;
        let mut doomed = match selector {
            Selector::Index(index) => vec![self.position(index.as_int()?, length)?],
            Selector::Slice(bounds) => self.slice_positions(owner, (*bounds)?)?,
            Selector::Attribute(..) => return None,
        };
        doomed.sort_unstable();
        self.spend(length / 4)?;
        let mut positions = 0..;
        let keep =
            |_: &Val| positions.next().is_some_and(|position| doomed.binary_search(&position).is_err());
        self.edit_list(owner, |items| items.retain(keep))
    }

    fn dict_key(&mut self, owner: &Val, selector: &Selector) -> Option<(Key, Location)> {
        match selector {
            Selector::Attribute(name, location) => {
                self.attribute_owner(owner, name).map(|_| (Key::Str(name.clone()), location.clone()))
            }
            Selector::Index(index) => Some((self.key(index)?, index.written.clone())),
            Selector::Slice(_) => None,
        }
    }

    /// Gives up on an object that was edited in a way that is not followed.
    pub fn edited_somehow(&mut self, owner: &Val) {
        match &owner.kind {
            Kind::Object(id) => self.blur(*id),
            Kind::Native(path, _) if path == "os.environ" => self.script.environment = None,
            _ => {}
        }
    }

    fn placeholder_misuse<T>(&mut self) -> Option<T> {
        self.raise("TypeError", self.script.host.placeholder_misuse())
    }
}

/// The positions that a slice takes from a sequence, as a range.
fn slice_range([start, stop, step]: [Option<i64>; 3], length: usize) -> Option<[i64; 3]> {
    let (length, step) = (i64::try_from(length).ok()?, step.unwrap_or(1));
    let (low, high) = if step < 0 { (-1, length - 1) } else { (0, length) };
    let clamp = |bound: i64| (if bound < 0 { bound + length } else { bound }).clamp(low, high);
    let (first, last) = if step < 0 { (high, low) } else { (low, high) };
    (step != 0).then(|| [start.map_or(first, clamp), stop.map_or(last, clamp), step])
}
