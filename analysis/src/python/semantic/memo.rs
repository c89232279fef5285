//! Remembers answers to questions that may depend on themselves, and bounds the work spent on one.
//!
//! Loops make questions circular: the value of `total` in `total = total + x` depends on that very statement.
//! A question that meets itself gets an empty answer, and the search goes on along its other paths. The
//! question at the head of the cycle sees every path, so its answer is whole and is kept. Those inside the
//! cycle have seen only a part, so they are forgotten and worked out again if they are asked by themselves.
//! As in Tarjan's search for components, depth tells the two apart: each question notes the outermost
//! unfinished question that it met.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

const MAX_DEPTH: u32 = 200;
const STEPS_PER_QUESTION: u32 = 3000;

/// Shared by all memos of a program, since their questions nest.
pub(crate) struct Budget {
    depth: Cell<u32>,
    steps_left: Cell<u32>,
    /// The depth of the outermost unfinished question on which the current answer has relied.
    relied_on: Cell<u32>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { depth: Cell::new(0), steps_left: Cell::new(0), relied_on: Cell::new(u32::MAX) }
    }
}

enum Entry<V> {
    Open,
    Asked { depth: u32 },
    Answered(V),
}

pub(crate) struct Memo<K, V> {
    /// Each question's position among the entries, so that it is hashed once and the table stays small.
    slots: RefCell<FxHashMap<K, u32>>,
    entries: RefCell<Vec<Entry<V>>>,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self { slots: RefCell::default(), entries: RefCell::default() }
    }
}

impl<K: Copy + Eq + Hash, V: Clone + Default> Memo<K, V> {
    /// A question that meets itself gets the default, which must add nothing to the answer.
    /// One that takes too long gets `unknown`.
    pub fn get(&self, budget: &Budget, key: K, unknown: impl FnOnce() -> V, answer: impl FnOnce() -> V) -> V {
        let slot = self.slot(key);
        match &self.entries.borrow()[slot] {
            Entry::Answered(value) => return value.clone(),
            &Entry::Asked { depth } => {
                budget.relied_on.set(budget.relied_on.get().min(depth));
                return V::default();
            }
            Entry::Open => {}
        }
        let depth = budget.depth.get();
        let steps_left = if depth == 0 { STEPS_PER_QUESTION } else { budget.steps_left.get() };
        if steps_left == 0 || depth > MAX_DEPTH {
            budget.relied_on.set(0);
            return unknown();
        }
        budget.steps_left.set(steps_left - 1);

        self.entries.borrow_mut()[slot] = Entry::Asked { depth };
        let relied_before = budget.relied_on.replace(u32::MAX);
        budget.depth.set(depth + 1);
        let value = answer();
        budget.depth.set(depth);

        // An answer that leans on an unfinished question is partial, so it must not be reused.
        if budget.relied_on.get() >= depth {
            self.entries.borrow_mut()[slot] = Entry::Answered(value.clone());
            budget.relied_on.set(relied_before);
        } else {
            self.entries.borrow_mut()[slot] = Entry::Open;
            budget.relied_on.set(budget.relied_on.get().min(relied_before));
        }
        value
    }

    fn slot(&self, key: K) -> usize {
        let add = || {
            let mut entries = self.entries.borrow_mut();
            entries.push(Entry::Open);
            entries.len() as u32 - 1
        };
        *self.slots.borrow_mut().entry(key).or_insert_with(add) as usize
    }
}
