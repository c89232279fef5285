//! The builtins for numbers, and `math`.

use super::super::Interpreter;
use super::super::heap::{Kind, SequenceKind, Val};
use crate::python::syntax::BinaryOp;
use crate::python::value::number::{self, Number};

impl Interpreter<'_> {
    pub fn number_function(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let result = match (name, arguments) {
            ("pow", [base, exponent]) => return self.binary(base, BinaryOp::Pow, exponent),
            ("divmod", [a, b]) if a.as_number().is_some() => {
                let pair = vec![self.binary(a, BinaryOp::FloorDiv, b)?, self.binary(a, BinaryOp::Mod, b)?];
                return self.new_sequence(SequenceKind::Tuple, pair);
            }
            ("round", [value, places]) if places.is_none() => number::builtin(name, &[value.as_number()?]),
            (_, [Val { kind: Kind::Str(text), .. }, rest @ ..]) => number::parse(name, text, &numbers(rest)?),
            _ => number::builtin(name, &numbers(arguments)?),
        };
        Some(self.make(result?.into()))
    }

    pub fn math_function(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        if let ("prod", [factors]) = (name, arguments) {
            let (factors, one) = (self.items(factors)?, self.make(Kind::Int(1)));
            return factors
                .iter()
                .try_fold(one, |product, factor| self.binary(&product, BinaryOp::Mul, factor));
        }
        Some(self.make(number::math(name, &numbers(arguments)?)?.into()))
    }
}

fn numbers(values: &[Val]) -> Option<Vec<Number>> {
    values.iter().map(Val::as_number).collect()
}
