//! The builtin functions and types.

use std::cmp::Ordering;

use super::super::Interpreter;
use super::super::calls::Arguments;
use super::super::heap::{GLOBALS, Kind, Object, SequenceKind, Val};
use super::is_dict_method;
use crate::python::syntax::BinaryOp;
use crate::python::value::{Key, ObjectKind, all};
use crate::words::is_among;

const CLASSES: &str = "dict bool bytearray bytes classmethod complex enumerate filter float frozenset int \
    list map memoryview object property range reversed set slice staticmethod str super tuple type zip \
    Ellipsis NotImplemented";

const FUNCTIONS: &str = "abs aiter all anext any ascii bin breakpoint callable chr compile delattr dir \
    divmod eval exec exit format getattr globals hasattr hash help hex id input isinstance issubclass iter \
    len locals max min next oct open ord pow print quit repr round setattr sorted sum vars";

const EXCEPTION_ENDINGS: [&str; 6] = ["Error", "Exception", "Warning", "Exit", "Interrupt", "Iteration"];

/// The value of a name that no code binds, if Python itself does.
pub(in super::super) fn builtin(name: &str) -> Option<Kind> {
    let is_exception = || EXCEPTION_ENDINGS.iter().any(|ending| name.ends_with(ending));
    let kind = match name {
        _ if is_among(name, CLASSES) || is_exception() => ObjectKind::Class,
        _ if is_among(name, FUNCTIONS) => ObjectKind::BuiltinFunction,
        _ => return None,
    };
    Some(Kind::Native(name.into(), kind))
}

impl Interpreter<'_> {
    pub fn call_native(&mut self, name: &str, mut arguments: Arguments) -> Option<Val> {
        match name {
            "dict" => self.new_dict(arguments),
            "print" => Some(self.make(Kind::None)),
            "sorted" => {
                let (key, reverse) = (arguments.take("key"), arguments.take("reverse"));
                let [iterable] = arguments.plain()? else { return None };
                let items =
                    if key.is_some() { self.items(iterable) } else { self.items_in_any_order(iterable) };
                let items = self.sorted(items, key, reverse)?;
                self.new_sequence(SequenceKind::List, items)
            }
            "min" => self.extreme(arguments, Ordering::Less),
            "max" => self.extreme(arguments, Ordering::Greater),
            "map" | "filter" => self
                .map_or_filter(name == "filter", arguments.plain()?)
                .or_else(|| self.unknown_callback(arguments.positional.first())),
            "enumerate" | "sum" => self.iterable_function(name, arguments.by_position(1, &["start"])?),
            "zip" => {
                arguments.take("strict");
                self.zip(arguments.plain()?)
            }
            "round" => self.number_function(name, arguments.by_position(0, &["number", "ndigits"])?),
            "abs" | "divmod" | "float" | "int" | "pow" => self.number_function(name, arguments.plain()?),
            "all" | "any" | "iter" | "list" | "next" | "reversed" | "set" | "tuple" => {
                self.iterable_function(name, arguments.plain()?)
            }
            "setattr" | "delattr" => self.unknown_call(),
            "globals" | "locals" | "vars" => Some(self.namespaces()),
            "eval" | "exec" => {
                let namespaces = self.namespaces();
                self.operands.extend(namespaces.id());
                self.unknown_call()
            }
            _ if name.contains('.') => self.module_function(name, arguments),
            _ => self.value_function(name, arguments.plain()?),
        }
    }

    /// An unknown through which any global may be rebound, and anything in scope edited.
    fn namespaces(&mut self) -> Val {
        let locals = self.frame.scopes.iter().flat_map(|scope| self.heap[*scope].references());
        let reach: Vec<_> = locals.chain([GLOBALS]).chain(self.prelude_id()).collect();
        self.spend(reach.len());
        self.new_object(Object::Unknown(reach))
    }

    /// A function of the config's may have been called with unknown arguments.
    pub fn unknown_callback<T>(&mut self, function: Option<&Val>) -> Option<T> {
        function.filter(|function| function.id().is_some()).and_then(|_| self.unknown_call())
    }

    fn value_function(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let kind = match (name, arguments) {
            ("bool", []) => Kind::Bool(false),
            ("bool", [value]) => Kind::Bool(self.truth(value)?),
            ("len", [value]) => Kind::Int(self.length(value)?.try_into().ok()?),
            ("str", []) => Kind::Str("".into()),
            ("str", [value]) => Kind::Str(self.format_field(value, Some('s'), "")?.into()),
            ("repr", [value]) => Kind::Str(self.format_field(value, Some('r'), "")?.into()),
            ("format", [value]) => Kind::Str(self.format_field(value, None, "")?.into()),
            ("format", [value, spec]) => Kind::Str(self.format_field(value, None, spec.as_str()?)?.into()),
            ("chr", [code]) => Kind::Str(char::from_u32(code.as_int()?.try_into().ok()?)?.to_string().into()),
            ("ord", [text]) => Kind::Int(u32::from(text.as_str()?.parse::<char>().ok()?).into()),
            ("range", [stop]) => Kind::Range([0, stop.as_int()?, 1]),
            ("range", [start, stop]) => Kind::Range([start.as_int()?, stop.as_int()?, 1]),
            ("range", [start, stop, step]) => {
                Kind::Range([start.as_int()?, stop.as_int()?, step.as_int().filter(|step| *step != 0)?])
            }
            ("type", [value]) if self.dict_id(value).is_none() => builtin(self.type_name(value)?)?,
            ("isinstance", [value, classes]) => {
                let classes =
                    if classes.id().is_some() { self.items(classes)? } else { vec![classes.clone()] };
                Kind::Bool(!all(classes.iter().map(|class| self.is_instance(value, class).map(|is| !is)))?)
            }
            ("getattr", [owner, name]) => return self.attribute(owner, &name.as_str()?.into()),
            ("getattr", [owner, name, default]) => {
                return Some(
                    self.optional_attribute(owner, name.as_str()?)?.unwrap_or_else(|| default.clone()),
                );
            }
            ("hasattr", [owner, name]) => {
                Kind::Bool(self.optional_attribute(owner, name.as_str()?)?.is_some())
            }
            _ => return None,
        };
        Some(self.make(kind))
    }

    fn is_instance(&self, value: &Val, class: &Val) -> Option<bool> {
        let Kind::Native(class, _) = &class.kind else { return None };
        match (class.as_str(), self.type_name(value)?) {
            ("int", "bool") => Some(true),
            ("bool" | "dict" | "float" | "int" | "list" | "range" | "set" | "str" | "tuple", name) => {
                Some(class == name)
            }
            _ => None,
        }
    }

    fn optional_attribute(&mut self, owner: &Val, name: &str) -> Option<Option<Val>> {
        let dict = self.dict_id(owner).filter(|_| !is_dict_method(name) && !name.starts_with("__"))?;
        if self.table(dict)?.is_config_dict { self.look_up(dict, &Key::from(name)) } else { Some(None) }
    }

    fn iterable_function(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let (items, rest) = match arguments.split_first() {
            None => (Vec::new(), arguments),
            Some((first, rest)) if matches!(name, "all" | "any" | "set" | "sum") => {
                (self.items_in_any_order(first)?, rest)
            }
            Some((first, rest)) => (self.items(first)?, rest),
        };
        match (name, rest) {
            ("list", []) => self.new_sequence(SequenceKind::List, items),
            ("tuple", []) => self.new_sequence(SequenceKind::Tuple, items),
            ("set", []) => self.new_sequence(SequenceKind::Set, items),
            ("iter", []) => self.new_sequence(SequenceKind::Iterator, items),
            ("reversed", []) => self.new_sequence(SequenceKind::Iterator, items.into_iter().rev().collect()),
            ("all" | "any", []) => {
                let is_any = name == "any";
                let verdict = all(items.iter().map(|item| self.truth(item).map(|truth| truth != is_any)))?;
                Some(self.make(Kind::Bool(verdict != is_any)))
            }
            ("sum", [] | [_]) => {
                let start = rest.first().cloned().unwrap_or_else(|| self.make(Kind::Int(0)));
                items.iter().try_fold(start, |sum, item| self.binary(&sum, BinaryOp::Add, item))
            }
            ("enumerate", [] | [_]) => {
                let start = rest.first().map_or(Some(0), Val::as_int)?;
                let pair = |(count, item)| {
                    self.new_sequence(
                        SequenceKind::Tuple,
                        vec![self.make(Kind::Int(start.checked_add(count)?)), item],
                    )
                };
                let pairs = (0..).zip(items).map(pair).collect::<Option<_>>()?;
                self.new_sequence(SequenceKind::Iterator, pairs)
            }
            ("next", [] | [_]) => {
                let Object::Sequence(SequenceKind::Iterator, left) =
                    &mut self.heap[arguments.first()?.id()?]
                else {
                    return None;
                };
                let mut items = items.into_iter();
                let next = items.next();
                left.extend(items);
                next.or_else(|| rest.first().cloned())
            }
            _ => None,
        }
    }

    fn zip(&mut self, iterables: &[Val]) -> Option<Val> {
        // One iterator given twice is read in turns.
        let iterators: Vec<_> = iterables
            .iter()
            .filter(|value| matches!(self.sequence(value), Some((SequenceKind::Iterator, _))))
            .filter_map(Val::id)
            .collect();
        let columns: Vec<_> = iterables.iter().map(|iterable| self.items(iterable)).collect::<Option<_>>()?;
        if iterators.windows(2).any(|pair| pair[0] == pair[1]) {
            return None;
        }
        let length = columns.iter().map(Vec::len).min().unwrap_or(0);
        let row = |index: usize| {
            self.new_sequence(
                SequenceKind::Tuple,
                columns.iter().map(|column| column[index].clone()).collect(),
            )
        };
        let rows = (0..length).map(row).collect::<Option<_>>()?;
        self.new_sequence(SequenceKind::Iterator, rows)
    }

    fn map_or_filter(&mut self, is_filter: bool, arguments: &[Val]) -> Option<Val> {
        let (function, iterables) = arguments.split_first()?;
        let (rows, mut results) = (self.zip(iterables)?, Vec::new());
        for row in self.items(&rows)? {
            let row = self.items(&row)?;
            let first = row.first()?.clone();
            let result =
                if function.is_none() { first.clone() } else { self.call(function, Arguments::of(row))? };
            if !is_filter {
                results.push(result);
            } else if self.truth(&result)? {
                results.push(first);
            }
        }
        self.new_sequence(SequenceKind::Iterator, results)
    }

    fn extreme(&mut self, mut arguments: Arguments, wanted: Ordering) -> Option<Val> {
        let (key, default) = (arguments.take("key"), arguments.take("default"));
        let items = match arguments.plain()? {
            [iterable] if key.is_none() => self.items_in_any_order(iterable),
            [iterable] => self.items(iterable),
            items => Some(items.to_vec()),
        };
        let mut best: Option<(Val, Val)> = None;
        for (key, item) in self.keyed(items, key)? {
            if best.as_ref().map_or(Some(wanted), |(best, _)| self.order(&key, best))? == wanted {
                best = Some((key, item));
            }
        }
        best.map(|(_, item)| item).or(default)
    }
}
