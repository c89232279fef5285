//! Calls: their arguments, and the project functions that they run.

use super::{Class, Expr, Function, LibraryName, Origin};
use crate::python::hooks;
use crate::python::syntax::{Arg, ArgKind, ExprKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Call<'p> {
    pub expr: Expr<'p>,
}

/// Whether a call passes an argument, or a dict has a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Argument<'p> {
    Given(Expr<'p>),
    Absent,
    /// It may be hidden in `*args` or `**kwargs`.
    Unknown,
}

impl<'p> Argument<'p> {
    pub fn given(self) -> Option<Expr<'p>> {
        if let Self::Given(value) = self { Some(value) } else { None }
    }

    pub(super) fn first_of(mut answers: impl Iterator<Item = Self>) -> Self {
        answers.find(|answer| *answer != Self::Absent).unwrap_or(Self::Absent)
    }
}

impl<'p> Call<'p> {
    pub(super) fn new(expr: Expr<'p>) -> Option<Self> {
        matches!(expr.kind(), ExprKind::Call { .. }).then_some(Self { expr })
    }

    fn parts(self) -> (Expr<'p>, &'p [Arg]) {
        let ExprKind::Call { callee, args } = self.expr.kind() else { unreachable!("made only from a call") };
        (self.expr.at(*callee), args)
    }

    pub fn callee(self) -> Expr<'p> {
        self.parts().0
    }

    pub fn args(self) -> &'p [Arg] {
        self.parts().1
    }

    pub fn arg_values(self) -> impl Iterator<Item = Expr<'p>> {
        self.args().iter().map(move |arg| self.expr.at(arg.value))
    }

    /// The callee's last name, as it is written.
    pub fn name(self) -> Option<&'p str> {
        let callee = self.callee();
        callee.as_name().or_else(|| Some(callee.as_attribute()?.1))
    }

    /// What stands before the dot.
    pub fn receiver(self) -> Option<Expr<'p>> {
        Some(self.callee().as_attribute()?.0)
    }

    /// Whether it is written as a lower-case method, and so constructs no class.
    pub fn is_method_call(self) -> bool {
        self.callee().as_attribute().is_some_and(|(_, name)| !name.starts_with(char::is_uppercase))
    }

    /// The receiver, if the method has that name.
    pub fn method_on(self, name: &str) -> Option<Expr<'p>> {
        self.receiver().filter(|_| self.name() == Some(name))
    }

    pub fn library_name(self) -> Option<LibraryName<'p>> {
        self.callee().library_name()
    }

    pub fn is_library(self, package: &str, leaf: &str) -> bool {
        self.library_name().is_some_and(|name| name.is(package, leaf))
    }

    pub fn positional(self, position: usize) -> Option<Expr<'p>> {
        let mut plain = self.args().iter().take_while(|arg| arg.kind == ArgKind::Positional);
        plain.nth(position).map(|arg| self.expr.at(arg.value))
    }

    pub fn written_keyword(self, name: &str) -> Option<&'p Arg> {
        self.args().iter().find(|arg| matches!(&arg.kind, ArgKind::Keyword(written) if written == name))
    }

    /// The argument for a parameter called `name`, which may also be passed at `position`.
    pub fn argument(self, position: impl Into<Option<usize>>, name: &str) -> Argument<'p> {
        let position = position.into();
        let has_star = position.is_some() && self.args().iter().any(|arg| arg.kind == ArgKind::Star);
        match position
            .and_then(|position| self.positional(position))
            .map_or_else(|| self.keyword(name), Argument::Given)
        {
            Argument::Absent if has_star => Argument::Unknown,
            argument => argument,
        }
    }

    /// Whether it may be handed an object that passes the test, alone or inside something else.
    pub fn passes(self, test: impl Fn(Expr<'p>) -> bool) -> bool {
        // In `f(x.rate)`, `f(x(y))` and `f(rate_of(x))`, `x` itself does not arrive.
        let is_taken_apart = |part: Expr<'p>| {
            part.parent().is_some_and(|outer| match outer.as_call() {
                Some(inner) => inner != self && (inner.callee() == part || !inner.entries().is_empty()),
                None => outer.as_attribute().is_some(),
            })
        };
        self.arg_values().flat_map(Expr::walk).any(|part| test(part) && !is_taken_apart(part))
    }

    /// What a wrapper such as `enumerate(…)`, `zip(…)`, `tqdm(…)` or a progress logger of the project iterates over.
    pub fn iterated(self) -> Vec<Expr<'p>> {
        let Some(name) = self.library_name() else {
            return self.entries().into_iter().filter_map(Function::yielded_iterable).collect();
        };
        let first = || Vec::from_iter(self.argument(0, "iterable").given());
        match (name.package(), name.leaf()) {
            ("builtins", "zip") => self.arg_values().collect(),
            ("builtins", "enumerate" | "iter" | "list" | "reversed" | "tuple")
            | ("itertools", "cycle" | "islice") => first(),
            _ if hooks::is_progress_bar(name) => first(),
            _ => Vec::new(),
        }
    }

    /// The project functions that it runs, entered with its arguments; empty unless all alternatives are such.
    /// A class runs its `__init__`, and an instance its `__call__` or `forward`.
    pub fn entries(self) -> Vec<Function<'p>> {
        let callees = self.callee().values();
        callees.present().map(|callee| self.enter(callee)).collect::<Option<_>>().unwrap_or_default()
    }

    fn enter(self, callee: Origin<'p>) -> Option<Function<'p>> {
        match callee {
            Origin::Function(function) => {
                function.entered(self, function.frame().and_then(|frame| frame.receiver))
            }
            Origin::Class(class) => class.method("__init__")?.entered(self, Some(Origin::Expr(self.expr))),
            _ => callee.instance_of()?.called_method()?.entered(self, Some(callee)),
        }
    }

    /// The expressions that it returns, if it runs only functions and lambdas of the project.
    pub fn results(self) -> Option<Vec<Expr<'p>>> {
        let mut results = Vec::new();
        for callee in self.callee().values().present() {
            results.extend(self.results_of(callee)?);
        }
        if results.is_empty() { None } else { Some(results) }
    }

    /// What `callee` returns when it is given this call's arguments.
    pub fn results_of(self, callee: Origin<'p>) -> Option<Vec<Expr<'p>>> {
        if let Some(result) = callee.as_expr().and_then(|lambda| lambda.lambda_result(self)) {
            return Some(vec![result]);
        }
        let function = self.enter(callee)?;
        if function.name() == "__init__" || function.is_generator() {
            return None;
        }
        Some(function.returns().filter(|result| !result.stmt().is_skipped()).collect())
    }
}

impl<'p> Class<'p> {
    /// The method that calling one of its instances runs.
    pub fn called_method(self) -> Option<Function<'p>> {
        hooks::CALLED_METHODS.iter().find_map(|name| self.method(name))
    }
}
