//! Between finished values and those of a running file. Sharing does not survive the way in,
//! just as it does not survive from one file to the next in mmengine.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use text_size::{TextRange, TextSize};

use super::heap::{GLOBALS, Id, Kind, Object, SequenceKind, Slot, Table, Val};
use super::{Assignment, Cause, Interpreter, Outcome, Prelude};
use crate::python::value::{Data, Dict, Entry, Limit, ObjectKind, Value};

/// One pass of finishing values.
#[derive(Default)]
struct Freezer {
    /// The data and the depth of each object, so that a shared one is finished once.
    done: FxHashMap<Id, (Data, usize)>,
    /// Whether the run is over. Until then a placeholder is unknown.
    is_final: bool,
    /// What the run made of the prelude's object.
    prelude: Option<Arc<Dict>>,
    /// The depth of the deepest part of the container in progress.
    deepest: usize,
}

impl Interpreter<'_> {
    pub fn finish(mut self) -> Outcome {
        self.site.range = TextRange::up_to(TextSize::of(self.tree.source.text()));
        let finished = self.finished_values();
        let reads = std::mem::take(&mut self.bindings.reads);
        let prelude_reads = std::mem::take(&mut self.bindings.prelude_reads);
        let outcome = match finished {
            Some(outcome) if !self.halted => outcome,
            _ => {
                let open = Dict::open(self.here());
                Outcome { globals: open.clone(), prelude: Some(open.into()), ..Outcome::default() }
            }
        };
        Outcome { reads, prelude_reads, failures: self.failures, steps: self.steps, ..outcome }
    }

    fn finished_values(&mut self) -> Option<Outcome> {
        self.spend(0)?;
        let prelude = match self.prelude.take() {
            None => None,
            Some((_, object)) => Some(match self.freeze(&object, &mut Freezer::default())?.data {
                Data::Dict(values) => values,
                _ => Dict::open(object.origin).into(),
            }),
        };
        let mut freezer = Freezer { is_final: true, prelude: prelude.clone(), ..Freezer::default() };
        let globals = self.freeze_table(GLOBALS, &mut freezer)?;

        // A value that was overwritten never reaches the host, so it cannot fail there.
        self.fence = self.heap.len();
        let mut assignments = Vec::with_capacity(self.bindings.assignments.len());
        for (range, binding) in std::mem::take(&mut self.bindings.assignments) {
            assignments.push(Assignment {
                value: self.freeze(&binding.value, &mut freezer)?,
                name: binding.name,
                target: self.tree.location(range),
                statement: binding.statement,
                read: binding.read,
                overwritten: binding.overwritten,
            });
        }
        Some(Outcome { globals, prelude, assignments, ..Outcome::default() })
    }

    /// The value as it is now, paid for as if it shared nothing.
    pub fn snapshot(&mut self, value: &Val) -> Option<Value> {
        let (value, mut size) = (self.freeze(value, &mut Freezer::default())?, 0);
        match value.measure(0, &mut size) {
            Ok(()) => self.spend(size).map(|()| value),
            Err(limit) => self.halt(limit),
        }
    }

    fn freeze(&mut self, value: &Val, freezer: &mut Freezer) -> Option<Value> {
        let data = match &value.kind {
            Kind::None => Data::None,
            Kind::Bool(value) => Data::Bool(*value),
            Kind::Int(value) => Data::Int(*value),
            Kind::LongInt(digits) => Data::LongInt(digits.clone()),
            Kind::Float(value) => Data::Float(*value),
            Kind::Str(text) => Data::Str(text.clone()),
            Kind::Range(range) => Data::Range(*range),
            Kind::Reference(name) => Data::Reference(name.clone()),
            Kind::Native(name, kind) => Data::Object(name.clone(), *kind),
            Kind::Object(id) => self.freeze_object(*id, freezer)?,
            Kind::Placeholder(_) if !freezer.is_final => Data::Unknown,
            Kind::Placeholder(path) => {
                match self.script.host.resolve(path, freezer.prelude.as_deref(), &value.origin) {
                    Ok(mut found) => {
                        found.derived_from.join(&value.derived_from);
                        return Some(Value { written: value.written.clone(), ..found });
                    }
                    Err(exception) => self.report(value.origin.clone(), Cause::Raises(exception)),
                }
                Data::Unknown
            }
        };
        let Val { origin, written, derived_from, .. } = value.clone();
        Some(Value { data, origin, written, derived_from })
    }

    fn freeze_object(&mut self, id: Id, freezer: &mut Freezer) -> Option<Data> {
        if !freezer.done.contains_key(&id) {
            let siblings = std::mem::take(&mut freezer.deepest);
            let data = self.nested(|this| this.freeze_parts(id, freezer))?;
            let depth = std::mem::replace(&mut freezer.deepest, siblings) + 1;
            if depth > Limit::Depth.amount() {
                return self.halt(Limit::Depth);
            }
            freezer.done.insert(id, (data, depth));
        }
        let (data, depth) = freezer.done.get(&id)?;
        freezer.deepest = freezer.deepest.max(*depth);
        Some(data.clone())
    }

    fn freeze_parts(&mut self, id: Id, freezer: &mut Freezer) -> Option<Data> {
        let (finish, length): (fn(_) -> _, _) = match &self.heap[id] {
            Object::Sequence(SequenceKind::List, items) => (Data::List, items.len()),
            Object::Sequence(SequenceKind::Tuple, items) => (Data::Tuple, items.len()),
            Object::Sequence(SequenceKind::Set, items) => (Data::Set, items.len()),
            Object::Dict(_) => return Some(Data::Dict(self.freeze_table(id, freezer)?.into())),
            Object::Function(closure) => {
                return Some(Data::Object(closure.name(self.tree), ObjectKind::Function));
            }
            _ => return Some(Data::Unknown),
        };
        self.spend(length / 4)?;
        let mut values = Vec::with_capacity(length);
        for index in 0..length {
            let Object::Sequence(_, items) = &self.heap[id] else { return None };
            values.push(self.freeze(&items[index].clone(), freezer)?);
        }
        Some(finish(values.into()))
    }

    fn freeze_table(&mut self, id: Id, freezer: &mut Freezer) -> Option<Dict> {
        let table = self.table(id)?;
        let length = table.slots.len();
        let mut dict = Dict { opened_by: table.opened_by.clone(), ..Dict::default() };
        self.spend(length / 4)?;
        dict.entries.reserve(length);
        for index in 0..length {
            let (key, slot) = self.table(id)?.slots.get_index(index)?;
            let (key, Slot { key_location, value, optional, inherited, rewritten }) =
                (key.clone(), slot.clone());
            let (overrode, merged) = match inherited {
                Some(entry) if !rewritten => (entry.overrode.clone(), entry.merged),
                replaced => (replaced, false),
            };
            let value = self.freeze(&value, freezer)?;
            dict.insert(Entry { key, key_location, value, overrode, merged, optional });
        }
        Some(dict)
    }

    pub fn load_prelude(&mut self) -> Option<()> {
        match self.script.host.prelude() {
            Prelude::Empty => {}
            Prelude::Globals(values) => {
                let table = self.thaw_dict(values, true)?;
                self.heap[GLOBALS] = Object::Dict(Table { is_config_dict: false, ..table });
            }
            Prelude::Object(name, values) => {
                let table = self.thaw_dict(values, true)?;
                self.prelude = Some((name, self.new_object(Object::Dict(table))));
            }
        }
        Some(())
    }

    pub fn thaw(&mut self, value: &Value, as_config_dict: bool) -> Option<Val> {
        self.spend(1)?;
        let mut sequence = |shape, items: &[Value]| {
            let items = items.iter().map(|item| self.thaw(item, as_config_dict)).collect::<Option<_>>()?;
            Some(self.allocate(Object::Sequence(shape, items)))
        };
        let kind = match &value.data {
            Data::None => Kind::None,
            Data::Bool(value) => Kind::Bool(*value),
            Data::Int(value) => Kind::Int(*value),
            Data::LongInt(digits) => Kind::LongInt(digits.clone()),
            Data::Float(value) => Kind::Float(*value),
            Data::Str(text) => Kind::Str(text.clone()),
            Data::Range(range) => Kind::Range(*range),
            Data::Reference(name) => Kind::Reference(name.clone()),
            Data::Object(name, kind) => Kind::Native(name.clone(), *kind),
            Data::List(items) => sequence(SequenceKind::List, items)?,
            Data::Tuple(items) => sequence(SequenceKind::Tuple, items)?,
            Data::Set(items) => sequence(SequenceKind::Set, items)?,
            Data::Dict(dict) => {
                let table = self.thaw_dict(dict, as_config_dict)?;
                self.allocate(Object::Dict(table))
            }
            Data::Unknown => self.allocate(Object::Unknown(Vec::new())),
        };
        let Value { origin, written, derived_from, .. } = value.clone();
        Some(Val { kind, origin, written, derived_from })
    }

    fn thaw_dict(&mut self, dict: &Dict, is_config_dict: bool) -> Option<Table> {
        let mut table = Table { opened_by: dict.opened_by.clone(), is_config_dict, ..Table::default() };
        table.slots.reserve(dict.entries.len());
        for (key, entry) in &dict.entries {
            let slot = Slot::new(entry.key_location.clone(), self.thaw(&entry.value, is_config_dict)?);
            table.slots.insert(
                key.clone(),
                Slot { optional: entry.optional, inherited: Some(Arc::clone(entry)), ..slot },
            );
        }
        Some(table)
    }
}
