//! The methods of lists, tuples and sets, and sorting.

use std::cmp::Ordering;

use super::super::Interpreter;
use super::super::calls::Arguments;
use super::super::heap::{Kind, Object, SequenceKind, Val};
use crate::words::is_among;

const LIST_EDITS: &str = "append clear extend insert pop remove reverse sort";

impl Interpreter<'_> {
    pub fn sequence_method(&mut self, receiver: &Val, name: &str, arguments: Arguments) -> Option<Val> {
        match (name, self.sequence(receiver)?.0) {
            ("copy", _) => self.shallow_copy(receiver),
            ("index", _) => {
                let [item] = arguments.plain()? else { return None };
                self.index_of(receiver, item).map(|index| self.make(Kind::Int(index as i64)))
            }
            ("count", _) => {
                let [item] = arguments.plain()? else { return None };
                let matches = self
                    .items(receiver)?
                    .iter()
                    .map(|other| self.equal(item, other).map(i64::from))
                    .sum::<Option<_>>()?;
                Some(self.make(Kind::Int(matches)))
            }
            (_, SequenceKind::Tuple) => {
                self.raise("AttributeError", format!("a tuple has no method `{name}`"))
            }
            (_, SequenceKind::List) if !name.starts_with("__") && !is_among(name, LIST_EDITS) => {
                self.raise("AttributeError", format!("a list has no method `{name}`"))
            }
            (_, shape) => {
                let result = if shape == SequenceKind::List {
                    self.edit_list_by(receiver, name, arguments)
                } else {
                    None
                };
                if result.is_none() {
                    self.edited_somehow(receiver);
                }
                result
            }
        }
    }

    fn edit_list_by(&mut self, list: &Val, name: &str, mut arguments: Arguments) -> Option<Val> {
        let length = self.length(list)?;
        if name != "append" && name != "extend" {
            self.spend(length / 16)?;
        }
        let (key, reverse) = (arguments.take("key"), arguments.take("reverse"));
        match (name, arguments.plain()?) {
            ("append", [item]) => self.edit_list(list, |items| items.push(item.clone()))?,
            ("extend", [more]) => self.extend(list, more)?,
            ("insert", [index, item]) => {
                let (index, length) = (index.as_int()?, length as i64);
                let position = (if index < 0 { index + length } else { index }).clamp(0, length) as usize;
                self.edit_list(list, |items| items.insert(position, item.clone()))?;
            }
            ("pop", index @ ([] | [_])) => {
                let position = self.position(index.first().map_or(Some(-1), Val::as_int)?, length)?;
                return self.edit_list(list, |items| items.remove(position));
            }
            ("remove", [item]) => {
                let position = self.index_of(list, item)?;
                self.edit_list(list, |items| items.remove(position))?;
            }
            ("clear", []) => self.edit_list(list, |items| items.clear())?,
            ("reverse", []) => self.edit_list(list, |items| items.reverse())?,
            ("sort", []) => {
                let items = self.items(list);
                let sorted = self.sorted(items, key, reverse)?;
                self.edit_list(list, |items| *items = sorted)?;
            }
            _ => return None,
        }
        Some(self.make(Kind::None))
    }

    /// Edits a list, or gives it up if the edit may not happen.
    pub fn edit_list<T>(&mut self, list: &Val, edit: impl FnOnce(&mut Vec<Val>) -> T) -> Option<T> {
        let id = list.id()?;
        match &mut self.heap[id] {
            Object::Sequence(SequenceKind::Tuple, _) => None,
            Object::Sequence(_, items) if id >= self.fence => Some(edit(items)),
            _ => {
                self.blur(id);
                None
            }
        }
    }

    pub fn extend(&mut self, list: &Val, more: &Val) -> Option<()> {
        let more = self.items(more)?;
        self.edit_list(list, |items| items.extend(more))
    }

    fn index_of(&mut self, sequence: &Val, item: &Val) -> Option<usize> {
        for (index, other) in self.items(sequence)?.iter().enumerate() {
            if self.equal(item, other)? {
                return Some(index);
            }
        }
        self.raise("ValueError", "the item is not in the list")
    }

    /// Each item after the key by which it is compared.
    pub fn keyed(&mut self, items: Option<Vec<Val>>, key: Option<Val>) -> Option<Vec<(Val, Val)>> {
        let key = key.filter(|key| !key.is_none());
        let pair = |item: Val| match &key {
            Some(key) => Some((self.call(key, Arguments::of(vec![item.clone()]))?, item)),
            None => Some((item.clone(), item)),
        };
        items
            .and_then(|items| items.into_iter().map(pair).collect())
            .or_else(|| self.unknown_callback(key.as_ref()))
    }

    pub fn sorted(
        &mut self,
        items: Option<Vec<Val>>,
        key: Option<Val>,
        reverse: Option<Val>,
    ) -> Option<Vec<Val>> {
        let pairs = self.keyed(items, key)?;
        let reverse = reverse.map_or(Some(false), |reverse| self.truth(&reverse))?;
        let goes_first = if reverse { Ordering::Greater } else { Ordering::Less };
        Some(self.merge_sort(pairs, goes_first)?.into_iter().map(|(_, item)| item).collect())
    }

    /// The standard sorts cannot stop at a comparison that has no answer, and may panic on one.
    fn merge_sort(&mut self, mut pairs: Vec<(Val, Val)>, goes_first: Ordering) -> Option<Vec<(Val, Val)>> {
        if pairs.len() < 2 {
            return Some(pairs);
        }
        let second_half = pairs.split_off(pairs.len() / 2);
        let mut right = self.merge_sort(second_half, goes_first)?.into_iter().peekable();
        let mut merged = Vec::new();
        for left in self.merge_sort(pairs, goes_first)? {
            while let Some((key, _)) = right.peek()
                && self.order(key, &left.0)? == goes_first
            {
                merged.extend(right.next());
            }
            merged.push(left);
        }
        merged.extend(right);
        Some(merged)
    }
}
