//! Arithmetic, and the operators of strings and containers.

use super::Interpreter;
use super::heap::{Kind, Object, SequenceKind, Val};
use crate::python::syntax::{BinaryOp, UnaryOp};
use crate::python::value::Limit;
use crate::python::value::number::NoResult;

impl Interpreter<'_> {
    pub fn unary(&mut self, op: UnaryOp, operand: &Val) -> Option<Val> {
        let kind = match op {
            UnaryOp::Not => Kind::Bool(!self.truth(operand)?),
            _ => operand.as_number()?.unary(op)?.into(),
        };
        Some(self.make(kind))
    }

    pub fn binary(&mut self, left: &Val, op: BinaryOp, right: &Val) -> Option<Val> {
        if let Some((a, b)) = left.as_number().zip(right.as_number()) {
            return match a.binary(op, b) {
                Ok(result) => Some(self.make(result.into())),
                Err(NoResult::DivisionByZero) => self.raise("ZeroDivisionError", "division by zero"),
                Err(NoResult::Endless) => self.halt(Limit::Steps),
                Err(NoResult::Unknown) => None,
            };
        }
        if let (Kind::Str(template), BinaryOp::Mod) = (&left.kind, op) {
            return self.percent_format(template, right).and_then(|text| self.new_text(text));
        }
        match (self.type_name(left)?, op, self.type_name(right)?) {
            ("str", BinaryOp::Add, "str") => self.new_text([left.as_str()?, right.as_str()?].concat()),
            ("list", BinaryOp::Add, "list") | ("tuple", BinaryOp::Add, "tuple") => {
                let items = [self.items(left)?, self.items(right)?].concat();
                self.new_sequence(self.sequence(left)?.0, items)
            }
            ("str" | "list" | "tuple", BinaryOp::Mul, "int" | "bool") => self.repeated(left, right.as_int()?),
            ("int" | "bool", BinaryOp::Mul, "str" | "list" | "tuple") => self.repeated(right, left.as_int()?),
            ("set", BinaryOp::Or | BinaryOp::And | BinaryOp::Sub, "set") => {
                self.set_operation(left, op, right)
            }
            ("dict", BinaryOp::Or, "dict") if !self.table(right.id()?)?.is_config_dict => {
                let table = self.copy_table(left).filter(|table| !table.is_config_dict)?;
                let union = self.new_object(Object::Dict(table));
                self.update(union.id()?, right).map(|()| union)
            }
            // A `ConfigDict` has operators of its own.
            ("dict", ..) | (.., "dict") => None,
            (a, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::FloorDiv, b) => {
                self.raise("TypeError", format!("the operator does not take '{a}' and '{b}'"))
            }
            _ => None,
        }
    }

    /// `left op= right`, which edits a container instead of making a new one.
    pub fn in_place(&mut self, left: &Val, op: BinaryOp, right: &Val) -> Option<Val> {
        let edited = match (self.type_name(left), op) {
            (Some("list"), BinaryOp::Add) => self.extend(left, right),
            (Some("list" | "set"), _) => {
                let items = self.binary(left, op, right).and_then(|result| self.items_in_any_order(&result));
                items.and_then(|items| self.edit_list(left, |old| *old = items))
            }
            (Some("dict"), BinaryOp::Or) => self.update(left.id()?, right),
            // Only a number takes a number, apart from `*=`, so no container can have changed.
            (None, _) if right.as_float().is_none() || op == BinaryOp::Mul => None,
            _ => return self.binary(left, op, right),
        };
        if edited.is_none() {
            self.edited_somehow(left);
        }
        edited.map(|()| left.clone())
    }

    fn repeated(&mut self, sequence: &Val, times: i64) -> Option<Val> {
        let times = usize::try_from(times).unwrap_or(0);
        if let Kind::Str(text) = &sequence.kind {
            self.spend_on_text(text.len().saturating_mul(times))?;
            return Some(self.make(Kind::Str(text.repeat(times).into())));
        }
        let (shape, items) = (self.sequence(sequence)?.0, self.items(sequence)?);
        let length = items.len().saturating_mul(times);
        self.spend(length)?;
        self.new_sequence(shape, items.iter().cycle().take(length).cloned().collect())
    }

    fn set_operation(&mut self, left: &Val, op: BinaryOp, right: &Val) -> Option<Val> {
        let mut items = Vec::new();
        for item in self.items_in_any_order(left)? {
            if op == BinaryOp::Or || self.contains(right, &item)? == (op == BinaryOp::And) {
                items.push(item);
            }
        }
        if op == BinaryOp::Or {
            items.extend(self.items_in_any_order(right)?);
        }
        self.new_sequence(SequenceKind::Set, items)
    }
}
