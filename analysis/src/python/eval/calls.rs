//! Calls, and the config's own functions.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use text_size::{TextRange, TextSize};

use super::control::Flow;
use super::heap::{Id, Kind, Object, SequenceKind, Slot, Table, Val};
use super::library::is_harmless_method;
use super::{Import, Interpreter};
use crate::python::syntax::{
    Arg, ArgKind, ExprId, ExprKind, Function, Param, ParamKind, StmtId, StmtKind, Tree,
};
use crate::python::value::{Key, ObjectKind};

/// The state of the function that is running, or of the file itself.
#[derive(Default)]
pub(super) struct Frame {
    /// Where names are bound.
    pub locals: Id,
    /// Where they are looked for before the globals, innermost last.
    pub scopes: Rc<[Id]>,
    /// The scopes of the names declared `global` or `nonlocal`.
    pub declared: FxHashMap<SmolStr, Id>,
    /// Whether uncertain code may have left the innermost loop, or the function.
    pub may_leave: bool,
    /// What uncertain code may have returned.
    pub possible_results: Vec<Val>,
}

#[derive(Clone)]
pub(super) struct Closure {
    code: Code,
    pub defaults: Rc<[Option<Val>]>,
    pub scopes: Rc<[Id]>,
}

#[derive(Clone, Copy)]
enum Code {
    Def { statement: StmtId, is_generator: bool },
    Lambda(ExprId),
}

impl Closure {
    pub fn name(&self, tree: &Tree) -> SmolStr {
        match self.code {
            Code::Def { statement, .. } => match &tree[statement].kind {
                StmtKind::Function(function) => function.name.text.clone(),
                _ => SmolStr::default(),
            },
            Code::Lambda(_) => "lambda".into(),
        }
    }

    pub fn exprs(&self, tree: &Tree) -> Range<u32> {
        match self.code {
            Code::Def { statement, .. } => tree[statement].exprs.clone(),
            Code::Lambda(expr) => tree[expr].first.0..expr.0,
        }
    }
}

#[derive(Default)]
pub(super) struct Arguments {
    pub positional: Vec<Val>,
    /// It is open after an unknown `**x`.
    pub keywords: Table,
    /// Whether there is an unknown `*x`.
    pub has_unknown_items: bool,
}

impl Arguments {
    pub fn of(positional: Vec<Val>) -> Self {
        Self { positional, ..Self::default() }
    }

    pub fn is_exact(&self) -> bool {
        !self.has_unknown_items && self.keywords.opened_by.is_none()
    }

    /// The arguments of a call that has no keywords.
    pub fn plain(&self) -> Option<&[Val]> {
        (self.is_exact() && self.keywords.slots.is_empty()).then_some(&self.positional)
    }

    /// Takes out a keyword, so that [`Self::plain`] can vouch for the rest.
    pub fn take(&mut self, keyword: &str) -> Option<Val> {
        self.keywords.slots.shift_remove(keyword).map(|slot| slot.value)
    }

    /// Moves keywords to the positions that they name, the first of them being at `first`.
    pub fn by_position(&mut self, first: usize, keywords: &[&str]) -> Option<&[Val]> {
        for (position, keyword) in (first..).zip(keywords) {
            if self.positional.len() == position {
                let value = self.take(keyword);
                self.positional.extend(value);
            }
        }
        self.plain()
    }
}

impl Interpreter<'_> {
    pub fn call_expression(&mut self, callee: ExprId, args: &[Arg]) -> Option<Val> {
        let ExprKind::Attribute { value, name } = &self.tree[callee].kind else {
            let (function, arguments) = (self.eval(callee), self.arguments(args));
            return self.call(&function, arguments);
        };
        let receiver = self.eval(*value);
        let arguments = self.arguments(args);
        match &receiver.kind {
            Kind::Str(text) => self.str_method(text, name, arguments),
            Kind::Object(id) => match self.heap[*id] {
                Object::Dict(_) => self.dict_method(&receiver, name, arguments),
                Object::Sequence(..) => self.sequence_method(&receiver, name, arguments),
                _ if is_harmless_method(name) => None,
                _ => self.unknown_call(),
            },
            Kind::Placeholder(_) => None,
            _ => match self.attribute(&receiver, name) {
                Some(function) => self.call(&function, arguments),
                None => {
                    self.edited_somehow(&receiver);
                    self.unknown_call()
                }
            },
        }
    }

    pub fn call(&mut self, function: &Val, arguments: Arguments) -> Option<Val> {
        match (&function.kind, self.object(function)) {
            // A function that is inherited from a lazy base has lost its code.
            (Kind::Native(name, ObjectKind::Function), _) if !name.contains('.') => self.unknown_call(),
            (Kind::Reference(name), _)
                if self.script.host.import(name) == (Import::Lazy { certain: true }) =>
            {
                self.raise("RuntimeError", format!("`{name}` is imported lazily, so a config cannot call it"))
            }
            (Kind::Native(name, _), _) => self.call_native(name, arguments),
            (_, Some(Object::Function(closure))) => {
                self.call_closure(&closure.clone(), arguments).or_else(|| self.unknown_call())
            }
            _ => self.unknown_call(),
        }
    }

    /// The callee may have edited whatever it was given.
    pub fn unknown_call<T>(&mut self) -> Option<T> {
        self.obscure(self.operands[self.site.first_operand..].to_vec());
        None
    }

    fn arguments(&mut self, args: &[Arg]) -> Arguments {
        let mut arguments = Arguments::default();
        let keywords = args.iter().filter(|arg| matches!(arg.kind, ArgKind::Keyword(_))).count();
        arguments.keywords.slots.reserve(keywords);
        for arg in args {
            match &arg.kind {
                ArgKind::Positional => arguments.positional.push(self.eval(arg.value)),
                ArgKind::Star => {
                    arguments.has_unknown_items |= !self.spread(arg.value, &mut arguments.positional)
                }
                ArgKind::Keyword(name) => {
                    let range = TextRange::at(arg.range.start(), TextSize::of(name.as_str()));
                    let slot = Slot::new(self.tree.location(range), self.eval(arg.value));
                    self.add_keyword(&mut arguments.keywords, Key::Str(name.clone()), slot, range);
                }
                ArgKind::DoubleStar => {
                    let value = self.eval(arg.value);
                    let table = self.copy_table(&value);
                    if table.as_ref().is_none_or(|table| table.opened_by.is_some()) {
                        arguments.keywords.opened_by = Some(self.tree.location(arg.range));
                    }
                    for (key, slot) in table.unwrap_or_default().slots {
                        self.add_keyword(&mut arguments.keywords, key, slot, arg.range);
                    }
                }
            }
        }
        arguments
    }

    fn add_keyword(&mut self, keywords: &mut Table, key: Key, slot: Slot, range: TextRange) {
        let optional = slot.optional;
        if let (index, Some(earlier)) = keywords.slots.insert_full(key, slot)
            && let Some((key, slot)) = keywords.slots.get_index_mut(index)
        {
            slot.value = self.unknown_among([&earlier.value, &slot.value]);
            if !optional && !earlier.optional {
                self.at(range, |this| {
                    this.raise::<()>("TypeError", format!("the keyword `{key}` is given twice"))
                });
            }
        }
    }

    pub fn define_function(&mut self, statement: StmtId, function: &Function) -> Val {
        let Range { start, end } = self.tree[statement].exprs;
        let exprs = &self.tree.exprs[start as usize..end as usize];
        self.spend(exprs.len() / 16);
        let is_generator = exprs.iter().any(|expr| matches!(expr.kind, ExprKind::Yield(_)));
        self.define(Code::Def { statement, is_generator }, &function.params)
    }

    pub fn define_lambda(&mut self, expr: ExprId, params: &[Param]) -> Val {
        self.define(Code::Lambda(expr), params)
    }

    fn define(&mut self, code: Code, params: &[Param]) -> Val {
        self.spend(params.len());
        let defaults = params.iter().map(|param| param.default.map(|default| self.eval(default))).collect();
        let closure = Closure { code, defaults, scopes: self.frame.scopes.clone() };
        self.new_object(Object::Function(closure.into()))
    }

    pub fn new_scope(&mut self) -> Id {
        self.heap.push(Object::Dict(Table::default()));
        self.heap.len() - 1
    }

    fn call_closure(&mut self, closure: &Closure, arguments: Arguments) -> Option<Val> {
        let tree = self.tree;
        match closure.code {
            Code::Def { statement, is_generator } => match &tree[statement].kind {
                StmtKind::Function(function) if !is_generator => {
                    self.run_function(closure, &function.params, arguments, |this| this.block(&function.body))
                }
                _ => None,
            },
            Code::Lambda(expr) => {
                let ExprKind::Lambda { params, body } = &tree[expr].kind else { return None };
                self.run_function(closure, params, arguments, |this| Flow::Return(this.eval(*body)))
            }
        }
    }

    fn run_function(
        &mut self,
        closure: &Closure,
        params: &[Param],
        arguments: Arguments,
        body: impl FnOnce(&mut Self) -> Flow,
    ) -> Option<Val> {
        self.spend(1 + params.len())?;
        let locals = self.new_scope();
        self.bind_parameters(locals, params, &closure.defaults, arguments)?;
        let scopes = closure.scopes.iter().copied().chain([locals]).collect();
        let outer = std::mem::replace(&mut self.frame, Frame { locals, scopes, ..Frame::default() });
        let fence = self.fence;
        let flow = body(self);
        self.fence = fence;
        let Frame { possible_results, .. } = std::mem::replace(&mut self.frame, outer);
        let result = if let Flow::Return(result) = flow { result } else { self.make(Kind::None) };
        Some(if possible_results.is_empty() {
            result
        } else {
            self.unknown_among(possible_results.iter().chain([&result]))
        })
    }

    fn bind_parameters(
        &mut self,
        scope: Id,
        params: &[Param],
        defaults: &[Option<Val>],
        arguments: Arguments,
    ) -> Option<()> {
        if !arguments.is_exact() {
            return None;
        }
        let (mut positional, mut keywords) = (arguments.positional.into_iter(), arguments.keywords);
        for (param, default) in params.iter().zip(defaults) {
            let name = &param.name.text;
            let value = match param.kind {
                ParamKind::Args => self.new_sequence(SequenceKind::Tuple, positional.by_ref().collect())?,
                ParamKind::Kwargs => self.new_object(Object::Dict(std::mem::take(&mut keywords))),
                ParamKind::Positional if positional.len() > 0 => positional.next()?,
                _ => match keywords
                    .slots
                    .shift_remove(name.as_str())
                    .map(|slot| slot.value)
                    .or_else(|| default.clone())
                {
                    Some(value) => value,
                    None => return self.raise("TypeError", format!("the call lacks the argument `{name}`")),
                },
            };
            self.bind(scope, name, param.name.range, value)?;
        }
        if positional.len() > 0 || keywords.slots.values().any(|slot| !slot.optional) {
            return self.raise("TypeError", "the call has an argument that the function does not take");
        }
        Some(())
    }
}
