//! Equality, order and membership. Each answer is `None` where it rests on an unknown.

use std::cmp::Ordering;

use super::Interpreter;
use super::heap::{Id, Kind, Object, SequenceKind, Val, View};
use crate::python::syntax::CompareOp;
use crate::python::value::{all, number};

impl Interpreter<'_> {
    pub fn compare(&mut self, left: &Val, op: CompareOp, right: &Val) -> Option<bool> {
        match op {
            CompareOp::Eq => self.equal(left, right),
            CompareOp::NotEq => self.equal(left, right).map(|equal| !equal),
            CompareOp::Less | CompareOp::LessEq | CompareOp::Greater | CompareOp::GreaterEq => {
                number::holds(op, self.order(left, right)?)
            }
            CompareOp::In => self.contains(right, left),
            CompareOp::NotIn => self.contains(right, left).map(|found| !found),
            CompareOp::Is => self.identical(left, right),
            CompareOp::IsNot => self.identical(left, right).map(|same| !same),
        }
    }

    fn identical(&mut self, left: &Val, right: &Val) -> Option<bool> {
        if let (Kind::Native(a, _), Kind::Native(b, _)) = (&left.kind, &right.kind) {
            return (a == b || !a.contains('.') && !b.contains('.')).then_some(a == b);
        }
        match (self.type_name(left)?, self.type_name(right)?) {
            _ if [left, right].iter().any(|side| matches!(side.kind, Kind::Placeholder(_))) => None,
            (a, b) if a != b => Some(false),
            ("NoneType" | "bool", _) => self.equal(left, right),
            ("list" | "dict" | "set", _) => Some(left.id() == right.id()),
            // Whether equal numbers, strings and tuples are one object is up to the interpreter.
            _ => self.equal(left, right).filter(|equal| !equal),
        }
    }

    pub fn equal(&mut self, left: &Val, right: &Val) -> Option<bool> {
        self.spend(1)?;
        match (&left.kind, &right.kind) {
            (Kind::Placeholder(_), _) | (_, Kind::Placeholder(_)) => return None,
            (Kind::Native(..), Kind::Native(..)) => return self.identical(left, right),
            _ if left.as_float().is_some() && right.as_float().is_some() => {
                return Some(self.order(left, right) == Some(Ordering::Equal));
            }
            _ => {}
        }
        match (self.type_name(left)?, self.type_name(right)?) {
            (a, b) if a != b => Some(false),
            ("NoneType", _) => Some(true),
            ("str", _) => self.order(left, right).map(Ordering::is_eq),
            ("dict", _) => self.nested(|this| this.equal_dicts(left.id()?, right.id()?)),
            _ if self.length(left)? != self.length(right)? => Some(false),
            ("set", _) => all(self.items_in_any_order(left)?.iter().map(|item| self.contains(right, item))),
            _ => {
                let (left, right) = (self.items(left)?, self.items(right)?);
                self.nested(|this| all(left.iter().zip(&right).map(|(a, b)| this.equal(a, b))))
            }
        }
    }

    fn equal_dicts(&mut self, left: Id, right: Id) -> Option<bool> {
        let (left, right) = (self.exact_table(left)?.clone().slots, self.exact_table(right)?.clone().slots);
        if left.len() != right.len() {
            return Some(false);
        }
        all(left.iter().map(|(key, ours)| {
            right.get(key).map_or(Some(false), |theirs| self.equal(&ours.value, &theirs.value))
        }))
    }

    pub fn order(&mut self, left: &Val, right: &Val) -> Option<Ordering> {
        self.spend(1)?;
        if let Some((a, b)) = left.as_number().zip(right.as_number()) {
            return a.order(b);
        }
        if let Some((a, b)) = left.as_str().zip(right.as_str()) {
            return self.spend_on_text(a.len().min(b.len())).map(|()| a.cmp(b));
        }
        let (("list", "list") | ("tuple", "tuple")) = (self.type_name(left)?, self.type_name(right)?) else {
            return None;
        };
        let (left, right) = (self.items(left)?, self.items(right)?);
        for (a, b) in left.iter().zip(&right) {
            if !self.equal(a, b)? {
                return self.nested(|this| this.order(a, b));
            }
        }
        Some(left.len().cmp(&right.len()))
    }

    pub fn contains(&mut self, container: &Val, item: &Val) -> Option<bool> {
        match (&container.kind, self.object(container)) {
            (Kind::Str(text), _) => Some(text.contains(item.as_str()?)),
            (Kind::Native(path, _), _) if path == "os.environ" => {
                self.environment_variable(item.as_str()?).map(|value| value.is_some())
            }
            (&Kind::Object(dict), Some(Object::Dict(_))) | (_, Some(&Object::View(dict, View::Keys))) => {
                let key = self.key(item)?;
                self.look_up(dict, &key).map(|value| value.is_some())
            }
            // The search would use up part of it.
            (&Kind::Object(id), Some(Object::Sequence(SequenceKind::Iterator, _))) => {
                self.blur(id);
                None
            }
            _ => {
                let items = self.items_in_any_order(container)?;
                all(items.iter().map(|other| self.equal(item, other).map(|equal| !equal)))
                    .map(|absent| !absent)
            }
        }
    }
}
