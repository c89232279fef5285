//! Reading and binding names, and the record of it that rules consult.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smol_str::SmolStr;
use text_size::TextRange;

use super::heap::{GLOBALS, Id, Kind, Slot, Val};
use super::library::builtin;
use super::{Interpreter, Unbound};
use crate::python::syntax::{ExprId, StmtId};
use crate::python::value::{Key, Value, Variable};
use crate::source::Location;

#[derive(Default)]
pub(super) struct Bindings {
    /// By their target, so that an assignment in a loop is listed once.
    pub assignments: IndexMap<TextRange, Binding, FxBuildHasher>,
    /// The assignment that each top-level name had last.
    latest: FxHashMap<SmolStr, usize>,
    pub reads: FxHashSet<SmolStr>,
    pub prelude_reads: FxHashSet<SmolStr>,
}

/// An assignment to a top-level name.
#[derive(Debug)]
pub struct Assignment {
    pub name: SmolStr,
    /// The name that is assigned to.
    pub target: Location,
    pub statement: StmtId,
    /// The value, with whatever edits the file goes on to make to it.
    pub value: Value,
    /// Whether the name was read while it held this value.
    pub read: bool,
    /// Whether a later assignment certainly replaced it.
    pub overwritten: bool,
}

/// An [`Assignment`] whose value may still be edited.
pub(super) struct Binding {
    pub name: SmolStr,
    pub statement: StmtId,
    pub value: Val,
    pub read: bool,
    pub overwritten: bool,
}

impl Interpreter<'_> {
    pub fn read_name(&mut self, name: &SmolStr) -> Option<Val> {
        if let Some(value) = self.find(name, &self.frame.scopes.clone()) {
            return Some(value);
        }
        if let Some(builtin) = builtin(name) {
            return Some(self.make(builtin));
        }
        if name == "__name__" {
            return self.new_text("builtins");
        }
        match self.script.host.unbound(name) {
            Unbound::Text(text) => self.new_text(text),
            Unbound::Unknown => None,
            _ if name.starts_with("__") || self.table(GLOBALS)?.opened_by.is_some() => None,
            Unbound::Undefined { hint } => {
                self.raise("NameError", format!("name '{name}' is not defined{hint}"))
            }
        }
    }

    pub fn prelude_id(&self) -> Option<Id> {
        self.prelude.as_ref()?.1.id()
    }

    /// The value of a name that the file binds, or of the prelude's object.
    pub fn find(&mut self, name: &SmolStr, scopes: &[Id]) -> Option<Val> {
        let Some(scope) = self.scope_of(name, scopes) else {
            let (own_name, object) = self.prelude.as_ref()?;
            return if name == own_name { Some(object.clone()) } else { None };
        };
        let slot = self.table(scope)?.slots.get(name.as_str())?;
        if scope != GLOBALS {
            return Some(slot.value.clone());
        }
        let value = variable_value(name, slot);
        self.bindings.reads.insert(name.clone());
        if let Some(&latest) = self.bindings.latest.get(name) {
            self.bindings.assignments[latest].read = true;
        }
        Some(value)
    }

    /// The innermost of `scopes`, and then the globals, that has the name.
    pub fn scope_of(&self, name: &str, scopes: &[Id]) -> Option<Id> {
        let has_name = |scope: &Id| self.table(*scope).is_some_and(|table| table.slots.contains_key(name));
        scopes.iter().rev().copied().chain([GLOBALS]).find(has_name)
    }

    /// The scope in which the current function binds the name.
    pub fn scope_for(&self, name: &str) -> Id {
        self.frame.declared.get(name).copied().unwrap_or(self.frame.locals)
    }

    /// Assigns to the name that is written at `target`.
    pub fn assign_name(&mut self, scope: Id, name: &SmolStr, target: ExprId, mut value: Val) -> Option<()> {
        let (range, statement) = (self.tree[target].range, self.tree[target].stmt);
        if scope == GLOBALS {
            if let Some((_, replacement)) = self.script.replaced.filter(|(replaced, _)| name == replaced) {
                value = self.thaw(replacement, false)?;
            }
            let Bindings { assignments, latest, .. } = &mut self.bindings;
            let read = assignments.get(&range).is_some_and(|earlier| earlier.read);
            let binding =
                Binding { name: name.clone(), statement, value: value.clone(), read, overwritten: false };
            let (index, _) = assignments.insert_full(range, binding);
            if let Some(earlier) = latest.insert(name.clone(), index).filter(|earlier| *earlier != index) {
                assignments[earlier].overwritten = self.fence == 0;
            }
        }
        self.bind(scope, name, range, value)
    }

    pub fn bind(&mut self, scope: Id, name: &SmolStr, range: TextRange, value: Val) -> Option<()> {
        self.put(scope, Key::Str(name.clone()), Slot::new(self.tree.location(range), value))
    }

    /// The name may have been bound to anything, or left as it was.
    pub fn doubt_name(&mut self, scope: Id, name: &SmolStr, range: TextRange) {
        let unknown = self.unknown();
        self.perhaps(|this| this.bind(scope, name, range, unknown));
    }

    pub fn placeholder(&mut self, path: &str) -> Val {
        self.bindings.prelude_reads.extend(path.split('.').next().map(SmolStr::new));
        self.make(Kind::Placeholder(path.into()))
    }
}

/// The value of a top-level name, marked as derived from it.
pub(super) fn variable_value(name: &SmolStr, slot: &Slot) -> Val {
    let mut value = slot.value.clone();
    value.derived_from.add(&[Variable { name: name.clone(), definition: slot.key_location.clone() }]);
    value
}
