//! Values that are known without running anything.

use std::cmp::Ordering;

use super::{Call, Expr, LibraryName, Origin, Stmt, Update};
use crate::python::syntax::{BinaryOp, CompareOp, ExprKind, StmtKind, UnaryOp};
use crate::python::value::number::{self, Number};
use crate::words::is_among;

/// How many expressions one constant may be computed from.
const MAX_STEPS: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'p> {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(&'p str),
    /// The training machine's number of cores, times this.
    Cores(f64),
}

impl Value<'_> {
    pub fn is_truthy(self) -> bool {
        !matches!(self, Self::None | Self::Bool(false) | Self::Int(0) | Self::Float(0.0) | Self::Str(""))
    }

    fn as_number(self) -> Option<Number> {
        match self {
            Self::Bool(truth) => Some(Number::Bool(truth)),
            Self::Int(whole) => Some(Number::Int(whole)),
            Self::Float(real) => Some(Number::Float(real)),
            _ => None,
        }
    }
}

impl From<Number> for Value<'_> {
    fn from(number: Number) -> Self {
        match number {
            Number::Bool(truth) => Self::Bool(truth),
            Number::Int(whole) => Self::Int(whole),
            Number::Float(real) => Self::Float(real),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Constant<'p> {
    pub value: Value<'p>,
    /// The literal or the calculation that gives it.
    pub source: Expr<'p>,
    /// It rests on a default that a caller or a command line may replace.
    pub is_default: bool,
}

impl<'p> Expr<'p> {
    /// Each value that it may have, if all of them are known.
    pub fn constants(self) -> Option<Vec<Constant<'p>>> {
        Evaluation { steps: 0 }.alternatives(self)
    }

    /// Its one value, taking defaults as they stand.
    pub fn constant(self) -> Option<Constant<'p>> {
        Evaluation { steps: 0 }.single(self)
    }

    pub fn value(self) -> Option<Value<'p>> {
        Some(self.constant()?.value)
    }

    /// Its one value, if nothing outside the code can change it.
    pub fn fixed_value(self) -> Option<Value<'p>> {
        self.constant().filter(|constant| !constant.is_default).map(|constant| constant.value)
    }

    pub fn fixed_truth(self) -> Option<bool> {
        self.fixed_value().map(Value::is_truthy)
    }

    /// Whether it is always `float("inf")`, or a library's `inf`.
    pub fn is_infinite(self) -> bool {
        let is_inf = |text: &str| ["inf", "infinity"].iter().any(|word| text.eq_ignore_ascii_case(word));
        let values = self.values();
        !values.contains(&Origin::Overridable)
            && values.all(|origin| match origin.as_call() {
                Some(call) => {
                    call.is_library("builtins", "float")
                        && call.positional(0).and_then(Self::string).is_some_and(is_inf)
                }
                None => origin.as_library().is_some_and(|name| is_inf(name.leaf())),
            })
    }

    pub fn int(self) -> Option<i64> {
        if let Value::Int(number) = self.value()? { Some(number) } else { None }
    }

    pub fn string(self) -> Option<&'p str> {
        if let Value::Str(text) = self.value()? { Some(text) } else { None }
    }
}

impl Stmt<'_> {
    /// Whether it lies in a branch that a constant condition rules out.
    pub fn is_skipped(self) -> bool {
        self.ancestors().any(|outer| {
            let StmtKind::If { branches, .. } = outer.kind() else { return false };
            for (test, body) in branches {
                let is_ours = body.iter().any(|&id| outer.at(id).contains(self));
                match (is_ours, outer.expr(*test).fixed_truth()) {
                    (true, truth) => return truth == Some(false),
                    (false, Some(true)) => return true,
                    _ => {}
                }
            }
            false
        })
    }
}

struct Evaluation {
    steps: u32,
}

impl Evaluation {
    fn alternatives<'p>(&mut self, expr: Expr<'p>) -> Option<Vec<Constant<'p>>> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return None;
        }
        // `cpu_count() or 1` only guards against a platform that cannot count.
        if let ExprKind::Or(left, _) = *expr.kind()
            && let Some(left) = self.single(expr.at(left)).filter(|left| left.value.is_truthy())
        {
            return Some(vec![left]);
        }
        let values = expr.values();
        let is_default = values.contains(&Origin::Overridable);
        let evaluate = |origin| {
            let constant = self.evaluate(origin)?;
            Some(Constant { is_default: is_default || constant.is_default, ..constant })
        };
        values.given().map(evaluate).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
    }

    fn single<'p>(&mut self, expr: Expr<'p>) -> Option<Constant<'p>> {
        let all = self.alternatives(expr)?;
        let is_default = all.iter().any(|constant| constant.is_default);
        all.iter().all(|constant| constant.value == all[0].value).then_some(Constant { is_default, ..all[0] })
    }

    fn evaluate<'p>(&mut self, origin: Origin<'p>) -> Option<Constant<'p>> {
        let mut is_default = false;
        let mut operand = |expr: Expr<'p>| {
            let constant = self.single(expr)?;
            is_default |= constant.is_default;
            Some(constant.value)
        };
        let (source, value) = match origin {
            Origin::Expr(expr) => (expr, value_of(expr, &mut operand)?),
            Origin::Updated(earlier) => {
                let Update::Augment { op, value } = earlier.update()? else { return None };
                (value, arithmetic(operand(earlier)?, op, operand(value)?)?)
            }
            _ => return None,
        };
        Some(Constant { value, source, is_default })
    }
}

fn value_of<'p>(expr: Expr<'p>, operand: &mut dyn FnMut(Expr<'p>) -> Option<Value<'p>>) -> Option<Value<'p>> {
    Some(match expr.kind() {
        ExprKind::None => Value::None,
        ExprKind::Bool(truth) => Value::Bool(*truth),
        ExprKind::Int(number) => Value::Int(*number),
        ExprKind::Float(number) => Value::Float(*number),
        ExprKind::Str(text) => Value::Str(text),
        &ExprKind::Unary { op, operand: inner } => match (op, operand(expr.at(inner))?) {
            (UnaryOp::Not, value) => Value::Bool(!value.is_truthy()),
            (_, value) => value.as_number()?.unary(op)?.into(),
        },
        &ExprKind::Binary { left, op, right } => {
            arithmetic(operand(expr.at(left))?, op, operand(expr.at(right))?)?
        }
        ExprKind::Compare { left, rest } => {
            let [(op, right)] = **rest else { return None };
            Value::Bool(compare(operand(expr.at(*left))?, op, operand(expr.at(right))?)?)
        }
        _ => call_value(expr.as_call()?, operand)?,
    })
}

fn call_value<'p>(
    call: Call<'p>,
    operand: &mut dyn FnMut(Expr<'p>) -> Option<Value<'p>>,
) -> Option<Value<'p>> {
    let name = call.library_name()?;
    if matches!(name.leaf(), "cpu_count" | "process_cpu_count") {
        return Some(Value::Cores(1.0));
    }
    if !matches!(name.package(), "builtins" | "math") {
        return None;
    }
    // Each argument by position, since a keyword such as `key=` would change the result.
    let arguments: Vec<_> =
        (0..call.args().len()).map(|index| call.positional(index)).collect::<Option<_>>()?;
    let mut values = |exprs: &[Expr<'p>]| exprs.iter().map(|&expr| operand(expr)).collect::<Option<Vec<_>>>();
    match (name.0, &arguments[..]) {
        ("builtins.len", [set])
            if set.as_call().is_some_and(|set| set.is_library("os", "sched_getaffinity")) =>
        {
            Some(Value::Cores(1.0))
        }
        ("builtins.len", [sequence]) => Some(Value::Int(sequence.items()?.len() as i64)),
        ("builtins.sum", [sequence]) => values(&sequence.items()?)?
            .into_iter()
            .try_fold(Value::Int(0), |sum, term| arithmetic(sum, BinaryOp::Add, term)),
        ("builtins.min", [sequence]) => extreme(Ordering::Less, values(&sequence.items()?)?),
        ("builtins.max", [sequence]) => extreme(Ordering::Greater, values(&sequence.items()?)?),
        ("builtins.min", _) => extreme(Ordering::Less, values(&arguments)?),
        ("builtins.max", _) => extreme(Ordering::Greater, values(&arguments)?),
        _ if name.package() == "math" || is_among(name.leaf(), "abs float int pow round") => {
            number_function(name, &values(&arguments)?)
        }
        _ => None,
    }
}

fn number_function<'p>(name: LibraryName, arguments: &[Value<'p>]) -> Option<Value<'p>> {
    let numbers = |values: &[Value]| values.iter().map(|value| value.as_number()).collect::<Option<Vec<_>>>();
    let result = match (name.package(), name.leaf(), arguments) {
        (_, "int" | "round" | "ceil" | "floor", [cores @ Value::Cores(_)]) => return Some(*cores),
        ("math", function, _) => number::math(function, &numbers(arguments)?),
        (_, function, [Value::Str(text), rest @ ..]) => number::parse(function, text, &numbers(rest)?),
        (_, function, _) => number::builtin(function, &numbers(arguments)?),
    };
    result.map(Value::from)
}

/// The least of the values, or the greatest. `max(cpu_count(), 1)` only guards against a count of zero.
fn extreme(wanted: Ordering, values: Vec<Value<'_>>) -> Option<Value<'_>> {
    let mut values = values.into_iter();
    let first = values.next()?;
    values.try_fold(first, |best, next| match (best, next) {
        (cores @ Value::Cores(_), Value::Int(_)) | (Value::Int(_), cores @ Value::Cores(_))
            if wanted.is_gt() =>
        {
            Some(cores)
        }
        _ => Some(if next.as_number()?.order(best.as_number()?)? == wanted { next } else { best }),
    })
}

fn arithmetic<'p>(left: Value<'p>, op: BinaryOp, right: Value<'p>) -> Option<Value<'p>> {
    use BinaryOp::{Add, Div, FloorDiv, Mul};
    match (left, op, right) {
        (Value::Cores(times), Mul, factor) | (factor, Mul, Value::Cores(times)) => {
            Some(Value::Cores(times * factor.as_number()?.as_float()))
        }
        (Value::Cores(times), Div | FloorDiv, divisor) => {
            let divisor = divisor.as_number()?.as_float();
            if divisor > 0.0 { Some(Value::Cores(times / divisor)) } else { None }
        }
        (Value::Cores(2.0..), Add, Value::Int(0..)) => Some(left),
        _ => left.as_number()?.binary(op, right.as_number()?).ok().map(Value::from),
    }
}

fn compare(left: Value, op: CompareOp, right: Value) -> Option<bool> {
    let order = match (left, right) {
        (Value::Str(a), Value::Str(b)) => a.cmp(b),
        (Value::None, Value::None) => Ordering::Equal,
        (Value::None, _) | (_, Value::None) => Ordering::Less,
        _ => left.as_number()?.order(right.as_number()?)?,
    };
    let is_identical = order.is_eq() && std::mem::discriminant(&left) == std::mem::discriminant(&right);
    match op {
        CompareOp::Is => Some(is_identical),
        CompareOp::IsNot => Some(!is_identical),
        _ => number::holds(op, order),
    }
}
