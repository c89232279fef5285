//! How unknowns spread, so that no known value is ever wrong.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Interpreter;
use super::heap::{GLOBALS, Id, Object, SequenceKind, Slot, Val};
use crate::python::syntax::{Expr, ExprKind, StmtKind};
use crate::python::value::{Key, Variables};

impl Interpreter<'_> {
    /// The unknown result of the current expression, which may share objects with its operands.
    pub fn unknown(&mut self) -> Val {
        let reach = self.operands[self.site.first_operand..].to_vec();
        self.spend(reach.len() / 16);
        self.new_object(Object::Unknown(reach))
    }

    /// An unknown that may be, or hold, any of `values`.
    pub fn unknown_among<'v>(&mut self, values: impl IntoIterator<Item = &'v Val>) -> Val {
        let (mut reach, mut derived_from) = (Vec::new(), Variables::default());
        for value in values {
            reach.extend(value.id());
            derived_from.join(&value.derived_from);
        }
        Val { derived_from, ..self.new_object(Object::Unknown(reach)) }
    }

    pub fn is_unknown(&self, value: &Val) -> bool {
        matches!(self.object(value), Some(Object::Unknown(_)))
    }

    /// Runs code that may not run. What it writes to older objects becomes unknown, and what it raises is
    /// not reported.
    pub fn perhaps<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.fence, self.heap.len());
        let result = run(self);
        self.fence = outer;
        result
    }

    /// Sets a key of a dict or a name of a scope.
    pub fn put(&mut self, dict: Id, key: Key, mut slot: Slot) -> Option<()> {
        self.spend(key.weight())?;
        let old = self.table(dict)?.slots.get(&key).cloned();
        if dict < self.fence || slot.optional {
            slot.optional = old.as_ref().is_none_or(|old| old.optional);
            if !old.as_ref().is_some_and(|old| self.is_unknown(&old.value)) {
                self.oldest_loss = self.oldest_loss.min(dict);
            }
            let written = slot.value.written.clone();
            slot.value = self.unknown_among(old.iter().map(|old| &old.value).chain([&slot.value]));
            slot.value.origin = written;
        }
        if let Some(Slot { inherited: Some(inherited), .. }) = old
            && inherited.key_location != slot.key_location
        {
            (slot.inherited, slot.rewritten) = (Some(inherited), true);
        }
        self.table_mut(dict)?.slots.insert(key, slot);
        Some(())
    }

    pub fn remove(&mut self, dict: Id, key: &Key) -> Option<()> {
        let slot = self.table(dict)?.slots.get(key)?.clone();
        if dict < self.fence {
            self.put(dict, key.clone(), slot)?;
            self.table_mut(dict)?.slots.get_mut(key)?.optional = true;
        } else {
            let slots = &mut self.table_mut(dict)?.slots;
            let (index, ..) = slots.shift_remove_full(key)?;
            let moved = slots.len() - index;
            self.spend(moved / 16)?;
        }
        Some(())
    }

    /// Any key of the dict may have been set, though its present keys are still there.
    pub fn open(&mut self, dict: Id) -> Option<()> {
        let table = self.table(dict)?.clone();
        self.spend(table.slots.len())?;
        let unknown = self.unknown();
        for (key, slot) in table.slots {
            self.put(dict, key, Slot { value: unknown.clone(), optional: true, ..slot })?;
        }
        let cause = self.here();
        if self.table_mut(dict)?.opened_by.replace(cause).is_none() {
            self.oldest_loss = self.oldest_loss.min(dict);
        }
        Some(())
    }

    /// The container was edited in an unknown way with the current operands. What it held is unharmed.
    pub fn blur(&mut self, id: Id) {
        if matches!(self.heap[id], Object::Unknown(_)) {
            self.obscure(vec![id]);
        }
        let mut reach = self.heap[id].references();
        reach.extend(&self.operands[self.site.first_operand..]);
        reach.sort_unstable();
        reach.dedup();
        self.spend(reach.len());
        self.forget(id, reach);
    }

    /// Unknown code was given these objects, and may have edited anything that they lead to.
    pub fn obscure(&mut self, mut pending: Vec<Id>) {
        let mut seen = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if self.spend(1).is_none() {
                return;
            }
            if !seen.insert(id) {
                continue;
            }
            pending.extend(self.heap[id].references());
            match &self.heap[id] {
                Object::Sequence(SequenceKind::Tuple, _) | Object::View(..) | Object::Unknown(_) => {}
                Object::Function(closure) => {
                    let (exprs, scopes) = (closure.exprs(self.tree), closure.scopes.clone());
                    pending.extend(self.mentioned(exprs, &scopes));
                }
                Object::Dict(_) if id == GLOBALS => drop(self.open(GLOBALS)),
                Object::Sequence(..) | Object::Dict(_) => self.forget(id, Vec::new()),
            }
        }
    }

    /// The objects that code which is not followed refers to by name. The names that it declares `global`
    /// or `nonlocal` become unknown.
    pub fn mentioned(&mut self, exprs: Range<u32>, scopes: &[Id]) -> Vec<Id> {
        let tree = self.tree;
        let exprs = &tree.exprs[exprs.start as usize..exprs.end as usize];
        self.spend(exprs.len());
        let mut objects = Vec::new();
        for expr in exprs {
            if let ExprKind::Name(name) = &expr.kind {
                objects.extend(self.find(name, scopes).and_then(|value| value.id()));
            }
        }
        // A function's declarations lie between its `def` and its last expression.
        let outermost = |expr: &Expr| std::iter::successors(Some(expr.stmt), |id| tree[*id].parent).last();
        let first = exprs.first().and_then(outermost).map_or(0, |id| id.0 as usize);
        let statements = &tree.stmts[first..exprs.last().map_or(0, |expr| expr.stmt.0 as usize).max(first)];
        self.spend(statements.len());
        for statement in statements {
            let StmtKind::Global(names) = &statement.kind else { continue };
            for name in names {
                self.doubt_name(self.scope_of(&name.text, scopes).unwrap_or(GLOBALS), &name.text, name.range);
            }
        }
        objects
    }

    fn forget(&mut self, id: Id, reach: Vec<Id>) {
        if !matches!(std::mem::replace(&mut self.heap[id], Object::Unknown(reach)), Object::Unknown(_)) {
            self.oldest_loss = self.oldest_loss.min(id);
        }
    }
}
