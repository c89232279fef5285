//! Items of lists, tuples and dicts.

use super::{Argument, Expr, Origin, Origins, Update, Value};
use crate::python::index::Projection;
use crate::python::syntax::{ComprehensionKind, ExprKind, ParamKind};

/// How many updates of one container are followed.
const MAX_UPDATES: u8 = 12;

impl<'p> Expr<'p> {
    /// The items of a list or tuple that is written out.
    pub fn as_items(self) -> Option<Vec<Self>> {
        let (ExprKind::List(items) | ExprKind::Tuple(items)) = self.kind() else { return None };
        let items: Vec<_> = items.iter().map(|&id| self.at(id)).collect();
        items.iter().all(|item| !matches!(item.kind(), ExprKind::Starred(_))).then_some(items)
    }

    /// Whether it is a list, a tuple or a comprehension as it is written.
    pub fn is_sequence(self) -> bool {
        matches!(self.kind(), ExprKind::List(_) | ExprKind::Tuple(_) | ExprKind::Comprehension(_))
    }

    /// The items of the one list or tuple that this is.
    pub fn items(self) -> Option<Vec<Self>> {
        self.values().only()?.as_expr()?.as_items()
    }

    /// What `target` gets when the part of this value that `path` leads to is assigned to it.
    pub(super) fn unpack(self, path: &[Projection], target: Self) -> Origins<'p> {
        let Some((&step, rest)) = path.split_first() else { return self.origins() };
        let position = path
            .iter()
            .find_map(|step| if let Projection::Nth(position) = step { Some(*position) } else { None });
        let opaque = Origin::Part { whole: self, target, position };
        let unpack_one = |origin: Origin<'p>| {
            let whole = origin.as_expr()?;
            let items = match (step, whole.kind()) {
                (Projection::Nth(position), _) if whole.as_items().is_some() => {
                    vec![*whole.as_items()?.get(position)?]
                }
                (Projection::Nth(0), _) if whole.as_call()?.name() == Some("parse_known_args") => {
                    return Some(Origins::One(origin));
                }
                (Projection::Each, ExprKind::Call { .. }) => return whole.unpack_iterator(rest, target),
                (Projection::Each, ExprKind::Comprehension(made)) if made.kind != ComprehensionKind::Dict => {
                    vec![whole.at(made.element)]
                }
                (Projection::Each, _) => whole.as_items().filter(|items| !items.is_empty())?,
                _ => return None,
            };
            Some(items.into_iter().flat_map(|item| item.unpack(rest, target)).collect())
        };
        self.values()
            .present()
            .flat_map(|origin| unpack_one(origin).unwrap_or(Origins::One(opaque)))
            .collect()
    }

    /// Sees through `enumerate`, `zip` and progress bars.
    fn unpack_iterator(self, path: &[Projection], target: Self) -> Option<Origins<'p>> {
        let call = self.as_call()?;
        let (source, rest) = match (call.library_name().map_or("", |name| name.leaf()), path) {
            ("enumerate", [Projection::Nth(1), rest @ ..]) => (call.positional(0)?, rest),
            ("zip", [Projection::Nth(position), rest @ ..]) => (call.positional(*position)?, rest),
            ("enumerate" | "zip", _) => return None,
            _ => (*call.iterated().first()?, path),
        };
        // In `loader = tqdm(loader)` within a loop, the source leads back to this call.
        let is_circular = source.values().contains(&Origin::Expr(self));
        (!is_circular).then(|| source.unpack(&[&[Projection::Each], rest].concat(), target))
    }

    /// `self[index]`, if the container and the index are both known.
    pub(super) fn item(self, index: Self) -> Option<Origins<'p>> {
        if matches!(index.kind(), ExprKind::Slice { .. } | ExprKind::Tuple(_)) {
            return None;
        }
        let item = match index.fixed_value()? {
            Value::Str(key) => self.entry(key).given()?,
            Value::Int(0) if self.as_call().is_some_and(|call| call.name() == Some("parse_known_args")) => {
                self
            }
            Value::Int(position) => {
                let items = self.items()?;
                let position = if position < 0 { position + items.len() as i64 } else { position };
                *items.get(usize::try_from(position).ok()?)?
            }
            _ => return None,
        };
        Some(item.origins())
    }

    /// What this dict holds under `key`.
    pub fn entry(self, key: &str) -> Argument<'p> {
        self.entry_within(key, MAX_UPDATES)
    }

    fn entry_within(self, key: &str, updates: u8) -> Argument<'p> {
        let Some(updates) = updates.checked_sub(1) else { return Argument::Unknown };
        let values = self.values();
        // Each alternative is followed in turn, so a long chain of branches is given up.
        let updates = if values.len() > 1 { updates / 2 } else { updates };
        let mut answers = values.present().map(|origin| match origin {
            Origin::Expr(dict) => dict.written_entry(key, updates),
            Origin::Updated(earlier) => earlier.updated_entry(key, updates),
            Origin::Param(function, position) if function.params()[position].kind == ParamKind::Kwargs => {
                let is_named = function.params().iter().any(|param| param.name.text == key);
                let passed =
                    function.call().map_or(Argument::Unknown, |call| call.keyword_within(key, updates));
                if is_named { Argument::Absent } else { passed }
            }
            _ => Argument::Unknown,
        });
        let first = answers.next().unwrap_or(Argument::Unknown);
        // `{"num_workers": 32} if cuda else {}` counts as giving the key.
        answers.fold(first, |so_far, next| match (so_far, next) {
            (Argument::Absent, other) | (other, Argument::Absent) => other,
            _ if so_far == next => next,
            _ => Argument::Unknown,
        })
    }

    fn written_entry(self, key: &str, updates: u8) -> Argument<'p> {
        if let ExprKind::Dict(entries) = self.kind() {
            let answers = entries.iter().rev().map(|&(written, value)| match written {
                Some(written) => self.at(written).keyed(key, Some(self.at(value))),
                None => self.at(value).entry_within(key, updates),
            });
            return Argument::first_of(answers);
        }
        match self
            .as_call()
            .filter(|call| call.library_name().is_some_and(|name| name.is("builtins", "dict")))
        {
            Some(call) => call.merged_entry(key, updates),
            None => Argument::Unknown,
        }
    }

    fn updated_entry(self, key: &str, updates: u8) -> Argument<'p> {
        let change = match self.update() {
            Some(Update::Store { index, op, value }) if index.parent() == self.parent() => {
                index.keyed(key, value.filter(|_| op.is_none()))
            }
            Some(Update::Method(call)) if call.name() == Some("pop") => {
                call.positional(0).map_or(Argument::Unknown, |popped| popped.keyed(key, None))
            }
            Some(Update::Method(call)) if call.name() == Some("update") => call.merged_entry(key, updates),
            _ => Argument::Unknown,
        };
        if change == Argument::Absent { self.entry_within(key, updates) } else { change }
    }

    /// What an entry whose key is this expression says about `key`.
    fn keyed(self, key: &str, value: Option<Self>) -> Argument<'p> {
        match self.fixed_value() {
            Some(Value::Str(written)) if written == key => value.map_or(Argument::Unknown, Argument::Given),
            Some(_) => Argument::Absent,
            None => Argument::Unknown,
        }
    }
}

impl<'p> super::Call<'p> {
    /// For `dict(other, key=value)` and `update`, which take the same arguments.
    fn merged_entry(self, key: &str, updates: u8) -> Argument<'p> {
        let copied = || self.positional(0).map_or(Argument::Absent, |other| other.entry_within(key, updates));
        Argument::first_of(
            std::iter::once(self.keyword_within(key, updates)).chain(std::iter::once_with(copied)),
        )
    }

    /// The keyword argument, written out or in a `**dict`.
    pub fn keyword(self, name: &str) -> Argument<'p> {
        self.keyword_within(name, MAX_UPDATES)
    }

    fn keyword_within(self, name: &str, updates: u8) -> Argument<'p> {
        use crate::python::syntax::ArgKind;
        if let Some(written) = self.written_keyword(name) {
            return Argument::Given(self.expr.at(written.value));
        }
        let spreads = self.args().iter().filter(|arg| arg.kind == ArgKind::DoubleStar);
        Argument::first_of(spreads.map(|arg| self.expr.at(arg.value).entry_within(name, updates)))
    }
}
