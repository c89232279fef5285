//! Python's arithmetic and comparison of numbers. Both readers of Python compute through it, so a
//! calculation means the same in a config and in code.

use std::cmp::Ordering;

use crate::python::syntax::{BinaryOp, CompareOp, UnaryOp};

/// A power with more bits than this keeps Python itself busy for seconds, or for ever.
const MAX_POWER_BITS: f64 = 1e7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Bool(bool),
    Int(i64),
    Float(f64),
}

/// Why a calculation gives no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoResult {
    DivisionByZero,
    /// Python would not finish it.
    Endless,
    /// It is beyond 64 bits, complex, or not defined for these numbers.
    Unknown,
}

impl Number {
    pub fn as_int(self) -> Option<i64> {
        match self {
            Self::Bool(truth) => Some(truth.into()),
            Self::Int(whole) => Some(whole),
            Self::Float(_) => None,
        }
    }

    pub fn as_float(self) -> f64 {
        match self {
            Self::Bool(truth) => truth.into(),
            Self::Int(whole) => whole as f64,
            Self::Float(real) => real,
        }
    }

    pub fn unary(self, op: UnaryOp) -> Option<Self> {
        Some(match (op, self) {
            (UnaryOp::Not, _) => Self::Bool(self.as_float() == 0.0),
            (UnaryOp::Minus, Self::Float(real)) => Self::Float(-real),
            (UnaryOp::Plus, Self::Float(_)) => self,
            (UnaryOp::Minus, _) => Self::Int(self.as_int()?.checked_neg()?),
            (UnaryOp::Plus, _) => Self::Int(self.as_int()?),
            (UnaryOp::Invert, _) => Self::Int(!self.as_int()?),
        })
    }

    pub fn binary(self, op: BinaryOp, other: Self) -> Result<Self, NoResult> {
        let (left, right) = (self.as_float(), other.as_float());
        if right == 0.0 && matches!(op, BinaryOp::Div | BinaryOp::FloorDiv | BinaryOp::Mod) {
            return Err(NoResult::DivisionByZero);
        }
        let stays_whole = op != BinaryOp::Div && (op != BinaryOp::Pow || right >= 0.0);
        let (Some(a), Some(b), true) = (self.as_int(), other.as_int(), stays_whole) else {
            return float_arithmetic(left, op, right).map(Self::Float).ok_or(NoResult::Unknown);
        };
        if op == BinaryOp::Pow && left.abs().log2() * right > MAX_POWER_BITS {
            return Err(NoResult::Endless);
        }
        let result = integer_arithmetic(a, op, b).ok_or(NoResult::Unknown)?;
        Ok(match (self, op, other) {
            (Self::Bool(_), BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, Self::Bool(_)) => {
                Self::Bool(result != 0)
            }
            _ => Self::Int(result),
        })
    }

    /// `None` if either is NaN.
    pub fn order(self, other: Self) -> Option<Ordering> {
        match (self.as_int(), other.as_int()) {
            (Some(a), Some(b)) => Some(a.cmp(&b)),
            _ => self.as_float().partial_cmp(&other.as_float()),
        }
    }

    /// The integer that `rounding` leads to.
    pub fn whole(self, rounding: fn(f64) -> f64) -> Option<Self> {
        let Self::Float(real) = self else { return self.as_int().map(Self::Int) };
        let rounded = rounding(real);
        if rounded.abs() < i64::MAX as f64 { Some(Self::Int(rounded as i64)) } else { None }
    }

    fn round_to(self, places: i64) -> Option<Self> {
        match (self.as_int(), usize::try_from(places)) {
            (Some(whole), Ok(_)) => Some(Self::Int(whole)),
            (Some(whole), Err(_)) => {
                let unit = 10_i64.checked_pow(places.unsigned_abs().try_into().ok()?)?;
                let (units, rest) = (whole.div_euclid(unit), whole.rem_euclid(unit));
                let up = rest > unit / 2 || rest == unit / 2 && units % 2 != 0;
                (units + i64::from(up)).checked_mul(unit).map(Self::Int)
            }
            // Python rounds the exact decimal value, half to even, and so does Rust's formatting.
            (None, Ok(places @ ..=323)) => {
                format!("{:.places$}", self.as_float()).parse().ok().map(Self::Float)
            }
            (None, _) => None,
        }
    }
}

/// Whether `a op b` is true of two values in this order. `None` for an operator that asks about no order.
pub fn holds(op: CompareOp, order: Ordering) -> Option<bool> {
    Some(match op {
        CompareOp::Eq => order.is_eq(),
        CompareOp::NotEq => order.is_ne(),
        CompareOp::Less => order.is_lt(),
        CompareOp::LessEq => order.is_le(),
        CompareOp::Greater => order.is_gt(),
        CompareOp::GreaterEq => order.is_ge(),
        CompareOp::Is | CompareOp::IsNot | CompareOp::In | CompareOp::NotIn => return None,
    })
}

/// The builtin function `name`, called with numbers.
pub fn builtin(name: &str, arguments: &[Number]) -> Option<Number> {
    match (name, arguments) {
        ("int", []) => Some(Number::Int(0)),
        ("int", [value]) => value.whole(f64::trunc),
        ("float", []) => Some(Number::Float(0.0)),
        ("float", [value]) => Some(Number::Float(value.as_float())),
        ("abs", [Number::Float(real)]) => Some(Number::Float(real.abs())),
        ("abs", [value]) => value.as_int()?.checked_abs().map(Number::Int),
        ("round", [value]) => value.whole(f64::round_ties_even),
        ("round", [value, places]) => value.round_to(places.as_int()?),
        ("pow", [base, exponent]) => base.binary(BinaryOp::Pow, *exponent).ok(),
        _ => None,
    }
}

/// `int(text)`, `int(text, radix)` or `float(text)`.
pub fn parse(name: &str, text: &str, rest: &[Number]) -> Option<Number> {
    let digits = digits(text)?;
    match (name, rest) {
        ("int", []) => digits.parse().ok().map(Number::Int),
        ("int", [Number::Int(radix @ 2..=36)]) => {
            i64::from_str_radix(&digits, *radix as u32).ok().map(Number::Int)
        }
        ("float", []) => digits.parse().ok().map(Number::Float),
        _ => None,
    }
}

/// The function `math.name`, called with numbers.
pub fn math(name: &str, arguments: &[Number]) -> Option<Number> {
    match (name, arguments) {
        ("ceil", [value]) => value.whole(f64::ceil),
        ("floor", [value]) => value.whole(f64::floor),
        ("trunc", [value]) => value.whole(f64::trunc),
        ("isinf", [value]) => Some(Number::Bool(value.as_float().is_infinite())),
        ("isnan", [value]) => Some(Number::Bool(value.as_float().is_nan())),
        ("gcd", [a, b]) => {
            let (mut a, mut b) = (a.as_int()?.checked_abs()?, b.as_int()?.checked_abs()?);
            while b != 0 {
                (a, b) = (b, a % b);
            }
            Some(Number::Int(a))
        }
        _ => {
            let reals: Vec<_> = arguments.iter().map(|number| number.as_float()).collect();
            let result = real_function(name, &reals)?;
            // Python raises where the result would not be finite.
            if result.is_finite() { Some(Number::Float(result)) } else { None }
        }
    }
}

fn real_function(name: &str, numbers: &[f64]) -> Option<f64> {
    Some(match (name, numbers) {
        ("sqrt", [x]) => x.sqrt(),
        ("exp", [x]) => x.exp(),
        ("log", [x]) => x.ln(),
        ("log", [x, base]) => x.ln() / base.ln(),
        ("log2", [x]) => x.log2(),
        ("log10", [x]) => x.log10(),
        ("pow", [x, y]) => x.powf(*y),
        ("fabs", [x]) => x.abs(),
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("atan", [x]) => x.atan(),
        ("atan2", [y, x]) => y.atan2(*x),
        ("radians", [x]) => x.to_radians(),
        ("degrees", [x]) => x.to_degrees(),
        _ => return None,
    })
}

/// A number's text without the spaces and separators that Python allows in it.
fn digits(text: &str) -> Option<String> {
    let text = text.trim();
    let between_digits = |(at, _)| {
        text[..at].ends_with(|c: char| c.is_ascii_digit())
            && text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
    };
    text.match_indices('_').all(between_digits).then(|| text.replace('_', ""))
}

/// `None` beyond 64 bits.
fn integer_arithmetic(a: i64, op: BinaryOp, b: i64) -> Option<i64> {
    // Python rounds towards negative infinity, and Rust towards zero.
    let rounds_down = || Some(a.checked_rem(b)? != 0 && (a < 0) != (b < 0));
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::FloorDiv => Some(a.checked_div(b)? - i64::from(rounds_down()?)),
        BinaryOp::Mod => Some(a.checked_rem(b)? + if rounds_down()? { b } else { 0 }),
        BinaryOp::Pow => a.checked_pow(b.try_into().ok()?),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        BinaryOp::ShiftLeft => a.checked_mul(2_i64.checked_pow(b.try_into().ok()?)?),
        BinaryOp::ShiftRight => (b >= 0).then(|| a >> b.min(63)),
        BinaryOp::Div | BinaryOp::MatMul => None,
    }
}

fn float_arithmetic(a: f64, op: BinaryOp, b: f64) -> Option<f64> {
    match op {
        BinaryOp::Add => Some(a + b),
        BinaryOp::Sub => Some(a - b),
        BinaryOp::Mul => Some(a * b),
        BinaryOp::Div => Some(a / b),
        BinaryOp::FloorDiv => Some(divide_with_remainder(a, b).0),
        BinaryOp::Mod => Some(divide_with_remainder(a, b).1),
        // Python raises on overflow, and gives a complex root of a negative number.
        BinaryOp::Pow => Some(a.powf(b)).filter(|power| power.is_finite()),
        _ => None,
    }
}

/// The quotient comes from the exact remainder, so that `1 // 0.1` is 9 as in Python.
fn divide_with_remainder(a: f64, b: f64) -> (f64, f64) {
    let remainder = a % b;
    let quotient = ((a - remainder) / b).round();
    if remainder == 0.0 {
        (quotient.copysign(a / b), 0.0_f64.copysign(b))
    } else if (remainder < 0.0) == (b < 0.0) {
        (quotient.copysign(a / b), remainder)
    } else {
        (quotient - 1.0, remainder + b)
    }
}
