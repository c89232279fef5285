//! Where a value comes from. Every other question is built on this one.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::node::FrameId;
use super::origins::MAX_ORIGINS;
use super::{Call, Class, Expr, File, Function, LibraryName, Origins, Stmt};
use crate::python::hooks;
use crate::python::index::{DefId, DefKind};
use crate::python::syntax::{BinaryOp, ExprKind, StmtKind};

/// How many expressions [`Expr::dependencies`] visits.
const MAX_DEPENDENCIES: usize = 1500;

const BUILTINS: [&str; 30] = [
    "abs",
    "all",
    "any",
    "bool",
    "dict",
    "enumerate",
    "float",
    "getattr",
    "hasattr",
    "int",
    "isinstance",
    "iter",
    "len",
    "list",
    "map",
    "max",
    "min",
    "next",
    "object",
    "print",
    "range",
    "reversed",
    "round",
    "setattr",
    "sorted",
    "str",
    "sum",
    "super",
    "tuple",
    "zip",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin<'p> {
    /// A literal, an operation or a call; or an attribute, an item or a lambda's parameter that cannot be looked up.
    Expr(Expr<'p>),
    /// This use's value, after the [`Update`] that its statement makes.
    Updated(Expr<'p>),
    /// `target` got an item of `whole`, at `position` if it was unpacked.
    Part {
        whole: Expr<'p>,
        target: Expr<'p>,
        position: Option<usize>,
    },
    /// A parameter whose argument cannot be seen.
    Param(Function<'p>, usize),
    Library(LibraryName<'p>),
    /// A module or package of the project, by its path without `.py`.
    Module(&'p Path),
    Function(Function<'p>),
    Class(Class<'p>),
    /// `self`, where the object's construction cannot be seen.
    Instance(Class<'p>),
    /// The other origins are defaults, which a caller or a command line may replace.
    Overridable,
    Unknown,
}

impl<'p> Origin<'p> {
    pub fn as_expr(self) -> Option<Expr<'p>> {
        if let Self::Expr(expr) = self { Some(expr) } else { None }
    }

    pub fn as_call(self) -> Option<Call<'p>> {
        self.as_expr()?.as_call()
    }

    pub fn as_library(self) -> Option<LibraryName<'p>> {
        if let Self::Library(name) = self { Some(name) } else { None }
    }

    pub fn is_none(self) -> bool {
        self.as_expr().is_some_and(|expr| matches!(expr.kind(), ExprKind::None))
    }

    /// The project class of which this is an instance.
    pub fn instance_of(self) -> Option<Class<'p>> {
        match self {
            Self::Instance(class) => Some(class),
            _ => self.as_call()?.callee().values().agree(|callee| match callee {
                Origin::Class(class) => Some(class),
                _ => None,
            }),
        }
    }
}

/// A change made in place.
#[derive(Clone, Copy)]
pub enum Update<'p> {
    /// `x += value`
    Augment { op: BinaryOp, value: Expr<'p> },
    /// `x[index] = value`, or `x[index] += value` with an `op`. The value is absent if it was unpacked.
    Store { index: Expr<'p>, op: Option<BinaryOp>, value: Option<Expr<'p>> },
    /// `x.append(value)`, `x.clamp_(0)` and the like.
    Method(Call<'p>),
}

impl<'p> Update<'p> {
    /// What it puts in the container.
    pub fn added(self) -> Vec<Expr<'p>> {
        match self {
            Self::Method(call) => call.arg_values().collect(),
            Self::Augment { value, .. } => vec![value],
            Self::Store { value, .. } => Vec::from_iter(value),
        }
    }
}

impl<'p> Expr<'p> {
    /// Follows names, attributes, items and parameters back to what made the value. It stops at calls.
    pub fn origins(self) -> Origins<'p> {
        let program = self.file.program();
        match self.kind() {
            ExprKind::Name(_)
            | ExprKind::Attribute { .. }
            | ExprKind::Subscript { .. }
            | ExprKind::Conditional { .. }
            | ExprKind::Or(..)
            | ExprKind::Named { .. } => {
                program.origins.get(&program.budget, self, Origins::unknown, || self.find_origins())
            }
            _ => Origins::One(Origin::Expr(self)),
        }
    }

    /// As [`Self::origins`], and on through what the project's functions return and wrappers of a model.
    pub fn values(self) -> Origins<'p> {
        let (program, origins) = (self.file.program(), self.origins());
        if origins.iter().all(|origin| origin.as_call().is_none()) {
            return origins;
        }
        program.values.get(&program.budget, self, Origins::unknown, || {
            let through = |origin: Origin<'p>| {
                let call = origin.as_call()?;
                let results =
                    hooks::wrapped_model(call).map(|model| vec![model]).or_else(|| call.results())?;
                Some(results.into_iter().flat_map(Self::values).collect())
            };
            origins.iter().flat_map(|&origin| through(origin).unwrap_or(Origins::One(origin))).collect()
        })
    }

    pub fn library_name(self) -> Option<LibraryName<'p>> {
        // `try: import a  except ImportError: import b` may give two paths to one thing.
        let values = self.values();
        values.agree(|origin| origin.as_library().map(|name| (name.package(), name.leaf())))?;
        values.present().next()?.as_library()
    }

    /// For the use that an [`Origin::Updated`] holds, what is done to it.
    pub fn update(self) -> Option<Update<'p>> {
        let indexed = |item: &Self| {
            item.parent().filter(|outer| outer.as_subscript().is_some_and(|(of, _)| of == *item))
        };
        let target = std::iter::successors(Some(self), indexed).last()?;
        let index = target.as_subscript().map(|(_, index)| index);
        if let Some(method) = target.parent().filter(|outer| outer.as_attribute().is_some()) {
            return method.parent()?.as_call().map(Update::Method);
        }
        match (self.stmt().kind(), index) {
            (&StmtKind::AugAssign { op, value, .. }, None) => {
                Some(Update::Augment { op, value: self.at(value) })
            }
            (&StmtKind::AugAssign { op, value, .. }, Some(index)) => {
                Some(Update::Store { index, op: Some(op), value: Some(self.at(value)) })
            }
            (_, index) => Some(Update::Store { index: index?, op: None, value: target.assigned_value() }),
        }
    }

    /// Its alternatives as they were made, before any update.
    pub fn initial_values(self) -> Origins<'p> {
        let (mut pending, mut seen, mut initial) = (vec![self], vec![self], Vec::new());
        while let Some(expr) = pending.pop().filter(|_| seen.len() <= MAX_ORIGINS) {
            for &origin in expr.values().iter() {
                match origin {
                    Origin::Updated(earlier) if seen.contains(&earlier) => {}
                    Origin::Updated(earlier) => {
                        seen.push(earlier);
                        pending.push(earlier);
                    }
                    _ => initial.push(origin),
                }
            }
        }
        if seen.len() > MAX_ORIGINS { Origins::unknown() } else { initial.into() }
    }

    /// Whether the two may be one object.
    pub fn may_be(self, other: Self) -> bool {
        let (ours, theirs) = (self.identities(0), other.identities(0));
        ours.iter().any(|our| theirs.iter().any(|their| same_object(*our, *their)))
    }

    /// Whether it may be a new object each time that `stmt`, a loop, comes round.
    pub fn is_made_in(self, stmt: Stmt<'p>) -> bool {
        self.identities(0).into_iter().any(|origin| match origin {
            Origin::Expr(made) if made.as_call().is_none() => false,
            Origin::Expr(made) | Origin::Part { target: made, .. } => {
                made.call_stack().any(|it| stmt.contains(it.stmt()))
            }
            _ => false,
        })
    }

    fn identities(self, depth: u8) -> Vec<Origin<'p>> {
        let identity = |origin: Origin<'p>| match origin.as_expr().and_then(hooks::same_model) {
            Some(object) if depth < 3 => object.identities(depth + 1),
            _ => vec![origin],
        };
        self.initial_values()
            .present()
            .filter(|origin| *origin != Origin::Unknown)
            .flat_map(identity)
            .collect()
    }

    /// Every expression that takes part in computing this one, itself included.
    pub fn dependencies(self) -> Vec<Self> {
        let (mut found, mut seen, mut next) = (vec![self], FxHashSet::from_iter([self]), 0);
        let mut inputs = Vec::new();
        while let Some(&expr) = found.get(next).filter(|_| found.len() < MAX_DEPENDENCIES) {
            next += 1;
            inputs.extend(expr.children());
            for origin in expr.origins().iter() {
                match *origin {
                    Origin::Expr(source) | Origin::Part { whole: source, .. } => inputs.push(source),
                    Origin::Updated(earlier) => inputs.extend(earlier.stmt().exprs()),
                    _ => {}
                }
            }
            found.extend(inputs.drain(..).filter(|input| seen.insert(*input)));
        }
        found
    }

    /// A cheap test that loads no file: false for what is plainly an import, a function or a class.
    pub(super) fn may_be_instance(self) -> bool {
        match self.kind() {
            ExprKind::Name(name) => {
                let index = self.file.index();
                let defs = index.reaching_name(self.file.tree(), self.id, name);
                defs.iter()
                    .any(|&def| !matches!(index.def(def).kind, DefKind::Import(_) | DefKind::Definition))
            }
            ExprKind::Attribute { .. } => self.self_class().is_some(),
            _ => true,
        }
    }

    fn find_origins(self) -> Origins<'p> {
        let both =
            |first, second| [self.at(first).origins(), self.at(second).origins()].into_iter().flatten();
        match self.kind() {
            ExprKind::Name(name) => self.name_origins(name),
            ExprKind::Attribute { value, name } => self.attribute_origins(self.at(*value), name).into(),
            ExprKind::Subscript { value, index } => {
                self.at(*value).item(self.at(*index)).unwrap_or(Origins::One(Origin::Expr(self)))
            }
            &ExprKind::Conditional { test, body, orelse } => match self.at(test).fixed_truth() {
                Some(truth) => self.at(if truth { body } else { orelse }).origins(),
                None => both(body, orelse).collect(),
            },
            &ExprKind::Or(left, right) => both(left, right).filter(|origin| !origin.is_none()).collect(),
            ExprKind::Named { value, .. } => self.at(*value).origins(),
            _ => Origins::One(Origin::Expr(self)),
        }
    }

    fn name_origins(self, name: &'p smol_str::SmolStr) -> Origins<'p> {
        match self.file.index().reaching_name(self.file.tree(), self.id, name)[..] {
            [] => {}
            [first, ..] if matches!(self.file.index().def(first).kind, DefKind::Unknown) => {
                return self.lambda_param_origins().unwrap_or_else(Origins::unknown);
            }
            [only] => return self.file.def_origins(only, self.frame),
            ref defs => return defs.iter().flat_map(|&def| self.file.def_origins(def, self.frame)).collect(),
        }
        if BUILTINS.contains(&name.as_str()) {
            return Origins::One(self.file.program().library("builtins", name));
        }
        let from_library = || {
            self.file
                .star_library()
                .map_or(Origin::Unknown, |module| self.file.program().library(module.0, name))
        };
        Some(self.file.star_imported(name))
            .filter(|found| !found.is_empty())
            .map_or_else(|| Origins::One(from_library()), Origins::from)
    }
}

impl<'p> File<'p> {
    /// `frame` is that of the use. It holds for the definition only if that lies in the same function.
    pub(super) fn def_origins(self, id: DefId, frame: FrameId) -> Origins<'p> {
        let def = self.index().def(id);
        let is_inside = self
            .program()
            .frame(frame)
            .is_some_and(|frame| def.scope.is_some_and(|scope| frame.function.contains(self.stmt(scope))));
        let stmt = Stmt { file: self, id: def.stmt, frame: if is_inside { frame } else { FrameId::NONE } };
        match &def.kind {
            DefKind::Value { target, value, path } => stmt.expr(*value).unpack(path, stmt.expr(*target)),
            &DefKind::Updated(earlier) => {
                // `os.environ[key] = value` leaves `os.environ` what it was.
                let before = stmt.expr(earlier);
                let object = before.as_attribute().map_or(before, |(object, _)| object);
                if object.may_be_instance() {
                    Origins::One(Origin::Updated(before))
                } else {
                    before.origins()
                }
            }
            DefKind::Param(position) => {
                stmt.as_function().map(|function| function.param_origins(*position)).unwrap_or_default()
            }
            DefKind::Import(position) => stmt.imported(*position),
            DefKind::Definition => {
                let function = self.stmt(def.stmt).as_function().map(Origin::Function);
                function.or(stmt.as_class().map(Origin::Class)).into_iter().collect()
            }
            DefKind::Merge(_) | DefKind::Unknown => Origins::unknown(),
        }
    }
}

fn same_object<'p>(ours: Origin<'p>, theirs: Origin<'p>) -> bool {
    match (ours, theirs) {
        (Origin::Expr(ours), Origin::Expr(theirs)) => match (ours.kind(), theirs.kind()) {
            _ if ours.is(theirs) => {
                ours == theirs || ours.frame == FrameId::NONE || theirs.frame == FrameId::NONE
            }
            (ExprKind::Attribute { .. }, ExprKind::Attribute { .. })
            | (ExprKind::Subscript { .. }, ExprKind::Subscript { .. }) => {
                ours.file == theirs.file && ours.is_written_like(theirs)
            }
            _ => false,
        },
        (Origin::Part { target: ours, .. }, Origin::Part { target: theirs, .. }) => ours.is(theirs),
        (Origin::Param(ours, our_position), Origin::Param(theirs, their_position)) => {
            ours.is(theirs) && our_position == their_position
        }
        _ => ours == theirs,
    }
}
