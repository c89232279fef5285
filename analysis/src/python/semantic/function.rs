//! Functions, and the calls through which they are entered.

use std::rc::Rc;

use super::node::FrameId;
use super::{Call, Class, Expr, Origin, Origins, Program, Stmt};
use crate::python::hooks;
use crate::python::syntax::{self, ExprKind, Param, ParamKind, StmtKind};

/// How many calls deep a value is followed.
const MAX_FRAMES: u8 = 6;

/// How many ways of reaching one function are told apart.
const MAX_CONTEXTS: usize = 8;

/// One entry into a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Frame<'p> {
    pub function: Stmt<'p>,
    /// Without it, the parameters are open.
    pub call: Option<Call<'p>>,
    /// The object that a method is bound to.
    pub receiver: Option<Origin<'p>>,
    depth: u8,
}

impl<'p> Program<'p> {
    pub(super) fn frame(&self, id: FrameId) -> Option<Frame<'p>> {
        self.frames.borrow().get_index(id.0 as usize).copied()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function<'p> {
    pub stmt: Stmt<'p>,
}

impl<'p> Function<'p> {
    fn syntax(self) -> &'p syntax::Function {
        let StmtKind::Function(function) = self.stmt.kind() else { unreachable!("made only from a `def`") };
        function
    }

    pub fn name(self) -> &'p str {
        &self.syntax().name.text
    }

    pub fn params(self) -> &'p [Param] {
        &self.syntax().params
    }

    /// How many leading parameters the caller does not write: 1 for `self` or `cls`.
    pub fn implicit_params(self) -> usize {
        usize::from(
            self.class().is_some() && !self.has_decorator("staticmethod") && !self.params().is_empty(),
        )
    }

    pub fn decorators(self) -> impl Iterator<Item = Expr<'p>> {
        self.syntax().decorators.iter().map(move |&id| self.stmt.file.expr(id))
    }

    pub fn has_decorator(self, name: &str) -> bool {
        self.decorators().any(|decorator| decorator.written_name() == Some(name))
    }

    pub fn is(self, other: Self) -> bool {
        self.stmt.file == other.stmt.file && self.stmt.id == other.stmt.id
    }

    /// The class of which it is a method.
    pub fn class(self) -> Option<Class<'p>> {
        self.stmt.at(self.stmt.file.index().scope_of(self.stmt.id)?).as_class()
    }

    /// Its statements at any depth, less those of nested functions.
    pub fn stmts(self) -> impl Iterator<Item = Stmt<'p>> {
        self.stmt.walk().filter(move |stmt| stmt.file.index().scope_of(stmt.id) == Some(self.stmt.id))
    }

    pub fn returns(self) -> impl Iterator<Item = Expr<'p>> {
        self.stmts().filter_map(|stmt| match stmt.kind() {
            StmtKind::Return(value) => value.map(|value| stmt.expr(value)),
            _ => None,
        })
    }

    pub fn is_generator(self) -> bool {
        self.stmt.exprs().any(|expr| matches!(expr.kind(), ExprKind::Yield(_)))
    }

    /// For a generator that only hands on the items of something, what it loops over.
    pub(super) fn yielded_iterable(self) -> Option<Expr<'p>> {
        let mut yields = self.stmt.exprs().filter(|expr| matches!(expr.kind(), ExprKind::Yield(_)));
        let item = yields.next().filter(|_| yields.next().is_none())?.children().next()?;
        let loop_stmt = item.stmt().loops().next()?;
        let StmtKind::For { target, iter, .. } = *loop_stmt.kind() else { return None };
        let name = loop_stmt.expr(target).as_name().filter(|name| item.as_name() == Some(name));
        // Any use but the target and the `yield` may change the item.
        let uses = loop_stmt.exprs().filter(|it| name.is_some() && it.as_name() == name);
        (uses.count() == 2).then(|| loop_stmt.expr(iter))
    }

    /// The function with nothing assumed of its arguments.
    pub fn opened(self) -> Self {
        self.with_frame(None, 0)
    }

    /// The method as it runs on `receiver`, with nothing assumed of its arguments.
    pub fn bound_to(self, receiver: Origin<'p>) -> Self {
        let depth = receiver.as_expr().map_or(0, |made| made.depth() + 1);
        self.with_frame((depth <= MAX_FRAMES).then_some(receiver), depth.min(MAX_FRAMES))
    }

    /// The function as `call` runs it. `None` for recursion, or past the limit of depth.
    pub(super) fn entered(self, call: Call<'p>, receiver: Option<Origin<'p>>) -> Option<Self> {
        Some(Self { stmt: Stmt { frame: self.stmt.enter(call, receiver)?, ..self.stmt } })
    }

    fn with_frame(self, receiver: Option<Origin<'p>>, depth: u8) -> Self {
        Self { stmt: Stmt { frame: self.stmt.new_frame(None, receiver, depth), ..self.stmt } }
    }

    pub(super) fn frame(self) -> Option<Frame<'p>> {
        self.stmt.file.program().frame(self.stmt.frame).filter(|frame| frame.function.id == self.stmt.id)
    }

    /// The call through which it was entered.
    pub fn call(self) -> Option<Call<'p>> {
        self.frame()?.call
    }

    /// The function as each call in its own file enters it.
    pub fn callers(self) -> Rc<[Self]> {
        let (file, program) = (self.stmt.file, self.stmt.file.program());
        program.callers.get(&program.budget, file.stmt(self.stmt.id), Rc::default, || {
            let entered = self.possible_calls().into_iter().flat_map(Call::entries);
            entered.filter(|function| function.is(self)).collect()
        })
    }

    /// Resolving a call may load other files, so most are ruled out by how they are written.
    fn possible_calls(self) -> Vec<Call<'p>> {
        let file = self.stmt.file;
        let Some(class) = self.class() else { return file.calls_named(self.name()).collect() };
        // `self.name(…)` and `super().name(…)` can only mean a method of a related class.
        let may_be_ours = |call: &Call<'p>| {
            let is_on_self = call.receiver().is_some_and(|it| {
                it.as_name() == Some("self") || it.as_call().is_some_and(|it| it.name() == Some("super"))
            });
            let heir = call.expr.function().and_then(Self::class);
            !is_on_self
                || heir.is_some_and(|heir| {
                    heir == class || (heir.stmt.id > class.stmt.id && heir.ancestry().contains(&class))
                })
        };
        let mut calls: Vec<_> = file.calls_named(self.name()).filter(may_be_ours).collect();
        match self.name() {
            "__init__" => calls.extend(file.calls_named(class.name())),
            name if hooks::CALLED_METHODS.contains(&name) => {
                calls.extend(class.stmt.calls().filter(|call| call.callee().as_name() == Some("self")));
                calls.extend(file.calls_named(class.name()).flat_map(|made| made.expr.applications(4)));
            }
            _ => {}
        }
        calls
    }

    /// The function as each chain of calls in its file reaches it, or as it stands if none does.
    pub(super) fn in_each_context(self) -> Vec<Self> {
        self.contexts(2)
    }

    fn contexts(self, levels: u8) -> Vec<Self> {
        let callers = self.callers();
        if callers.is_empty() || callers.len() > MAX_CONTEXTS {
            return vec![self];
        }
        let through_outer = |call: Call<'p>| {
            let outer = call.expr.function().filter(|_| levels > 0)?.contexts(levels - 1);
            let calls = outer.into_iter().filter_map(|outer| outer.stmt.expr(call.expr.id).as_call());
            Some(calls.flat_map(Call::entries).filter(|function| function.is(self)).collect::<Vec<_>>())
        };
        let contexts = callers.iter().flat_map(|&entered| {
            entered
                .call()
                .and_then(through_outer)
                .filter(|all| !all.is_empty())
                .unwrap_or_else(|| vec![entered])
        });
        contexts.take(MAX_CONTEXTS).collect()
    }

    /// Where the parameter at `position` gets its value.
    pub(crate) fn param_origins(self, position: usize) -> Origins<'p> {
        let (frame, param) = (self.frame(), &self.params()[position]);
        if position < self.implicit_params()
            && let Some(class) = self.class()
        {
            let own = if self.has_decorator("classmethod") {
                Origin::Class(class)
            } else {
                Origin::Instance(class)
            };
            return Origins::One(frame.and_then(|frame| frame.receiver).unwrap_or(own));
        }
        let open = Origins::One(Origin::Param(self, position));
        if matches!(param.kind, ParamKind::Args | ParamKind::Kwargs) {
            return open;
        }
        let default = param.default.map(|default| self.stmt.file.expr(default).origins());
        if self.call().is_some() {
            return match self.argument(&param.name.text) {
                super::Argument::Given(value) => value.origins(),
                super::Argument::Absent => default.unwrap_or(open),
                super::Argument::Unknown => open,
            };
        }
        let callers = if frame.is_none() { self.callers() } else { Rc::default() };
        if !callers.is_empty() && callers.len() <= MAX_CONTEXTS {
            return callers.iter().flat_map(|entered| entered.param_origins(position)).collect();
        }
        // A default of `None` only marks the argument as optional.
        match default.filter(|default| callers.is_empty() && !default.iter().all(|origin| origin.is_none())) {
            Some(default) => default.iter().copied().chain([Origin::Overridable]).collect(),
            None => open,
        }
    }
}

impl<'p> Stmt<'p> {
    /// The frame in which `call` runs the function or the lambda that this statement defines.
    pub(super) fn enter(self, call: Call<'p>, receiver: Option<Origin<'p>>) -> Option<FrameId> {
        let depth = call.expr.depth().max(receiver.and_then(Origin::as_expr).map_or(0, Expr::depth)) + 1;
        let is_recursive = call.expr.call_stack().skip(1).any(|outer| outer.is(call.expr));
        if depth > MAX_FRAMES || is_recursive {
            return None;
        }
        Some(self.new_frame(Some(call), receiver, depth))
    }

    fn new_frame(self, call: Option<Call<'p>>, receiver: Option<Origin<'p>>, depth: u8) -> FrameId {
        let frame = Frame { function: self.file.stmt(self.id), call, receiver, depth };
        FrameId(self.file.program().frames.borrow_mut().insert_full(frame).0 as u32)
    }
}

impl Expr<'_> {
    fn depth(self) -> u8 {
        self.file.program().frame(self.frame).map_or(0, |frame| frame.depth)
    }
}
