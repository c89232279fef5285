//! Handles on expressions and statements, and how to get from one to another in the same file.

use std::iter::successors;

use smallvec::SmallVec;

use super::{Call, Class, File, Function};
use crate::python::syntax::{Block, ExprId, ExprKind, StmtId, StmtKind};
use crate::source::Location;

/// The call through which the surrounding function was entered, if any.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FrameId(pub u32);

impl FrameId {
    pub const NONE: Self = Self(u32::MAX);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Expr<'p> {
    pub file: File<'p>,
    pub id: ExprId,
    pub(super) frame: FrameId,
}

impl<'p> Expr<'p> {
    pub fn kind(self) -> &'p ExprKind {
        &self.file.tree()[self.id].kind
    }

    /// Another expression of the same function.
    pub fn at(self, id: ExprId) -> Self {
        Self { id, ..self }
    }

    pub fn location(self) -> Location {
        self.file.tree().location(self.file.tree()[self.id].range)
    }

    pub fn text(self) -> &'p str {
        self.file.tree().text(self.file.tree()[self.id].range)
    }

    /// Whether both are the same piece of source, however they were reached.
    pub fn is(self, other: Self) -> bool {
        self.file == other.file && self.id == other.id
    }

    /// Whether both are the same code, apart from layout, comments and the style of quotes.
    pub fn is_written_like(self, other: Expr) -> bool {
        // Children come first, so the parts and their sizes, in order, give the whole tree.
        let size = |expr: Expr| expr.id.0 - expr.file.tree()[expr.id].first.0;
        let is_alike = |(ours, theirs): (Self, Expr)| size(ours) == size(theirs) && ours.is_same_node(theirs);
        is_alike((self, other)) && self.walk().zip(other.walk()).all(is_alike)
    }

    /// Compares what each holds besides its children.
    fn is_same_node(self, other: Expr) -> bool {
        use ExprKind::{Attribute, Binary, Call, Compare, Name, Slice, Str, Unary};
        match (self.kind(), other.kind()) {
            (Name(ours), Name(theirs)) | (Str(ours), Str(theirs)) => ours == theirs,
            (Attribute { name: ours, .. }, Attribute { name: theirs, .. }) => ours == theirs,
            (Unary { op: ours, .. }, Unary { op: theirs, .. }) => ours == theirs,
            (Binary { op: ours, .. }, Binary { op: theirs, .. }) => ours == theirs,
            (Call { args: ours, .. }, Call { args: theirs, .. }) => {
                ours.iter().map(|arg| &arg.kind).eq(theirs.iter().map(|arg| &arg.kind))
            }
            (Compare { rest: ours, .. }, Compare { rest: theirs, .. }) => {
                ours.iter().map(|(op, _)| op).eq(theirs.iter().map(|(op, _)| op))
            }
            (Slice { lower, upper, .. }, Slice { lower: their_lower, upper: their_upper, .. }) => {
                (lower.is_some(), upper.is_some()) == (their_lower.is_some(), their_upper.is_some())
            }
            (
                ExprKind::Bool(_)
                | ExprKind::Int(_)
                | ExprKind::Float(_)
                | ExprKind::FString(_)
                | ExprKind::Other,
                _,
            ) => self.text() == other.text(),
            (ours, theirs) => std::mem::discriminant(ours) == std::mem::discriminant(theirs),
        }
    }

    pub fn parent(self) -> Option<Self> {
        self.file.tree()[self.id].parent.map(|id| self.at(id))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |expr| expr.parent())
    }

    /// Its parts at every depth, and then itself.
    pub fn walk(self) -> impl Iterator<Item = Self> {
        (self.file.tree()[self.id].first.0..=self.id.0).map(move |id| self.at(ExprId(id)))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let (tree, mut children) = (self.file.tree(), SmallVec::<[_; 4]>::new());
        let mut next = self.id;
        while next > tree[self.id].first {
            children.push(self.at(ExprId(next.0 - 1)));
            next = tree[ExprId(next.0 - 1)].first;
        }
        children.into_iter().rev()
    }

    pub fn stmt(self) -> Stmt<'p> {
        Stmt { file: self.file, id: self.file.tree()[self.id].stmt, frame: self.frame }
    }

    pub fn function(self) -> Option<Function<'p>> {
        self.stmt().function()
    }

    pub fn as_call(self) -> Option<Call<'p>> {
        Call::new(self)
    }

    pub fn as_name(self) -> Option<&'p str> {
        if let ExprKind::Name(name) = self.kind() { Some(name) } else { None }
    }

    pub fn as_attribute(self) -> Option<(Self, &'p str)> {
        if let ExprKind::Attribute { value, name } = self.kind() {
            Some((self.at(*value), name))
        } else {
            None
        }
    }

    /// The object and the index.
    pub fn as_subscript(self) -> Option<(Self, Self)> {
        if let ExprKind::Subscript { value, index } = *self.kind() {
            Some((self.at(value), self.at(index)))
        } else {
            None
        }
    }

    /// What the author calls it: `mask` for `mask`, `self.mask`, `batch["mask"]` and `mask[0]`.
    pub fn written_name(self) -> Option<&'p str> {
        match self.kind() {
            ExprKind::Name(name) | ExprKind::Attribute { name, .. } => Some(name),
            ExprKind::Subscript { value, index } => match self.at(*index).kind() {
                ExprKind::Str(key) => Some(key),
                _ => self.at(*value).written_name(),
            },
            _ => None,
        }
    }

    /// The target that receives the statement's value, if this is part of a plain assignment's value.
    pub fn assigned_to(self) -> Option<Self> {
        let (target, value) = self.stmt().as_assignment()?;
        (value == self || self.ancestors().any(|outer| outer == value)).then_some(target)
    }

    /// The value that a plain assignment stores in this target.
    pub fn assigned_value(self) -> Option<Self> {
        match self.stmt().kind() {
            StmtKind::Assign { targets, value } if targets.contains(&self.id) => Some(self.at(*value)),
            StmtKind::AnnAssign { target, value } if *target == self.id => value.map(|value| self.at(value)),
            _ => None,
        }
    }

    /// This expression, then each call through which its function was entered, innermost first.
    pub fn call_stack(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |expr| Some(expr.file.program().frame(expr.frame)?.call?.expr))
    }

    /// The innermost place of its call stack that lies in `file`.
    pub fn seen_from(self, file: File<'p>) -> Option<Self> {
        self.call_stack().find(|expr| expr.file == file)
    }

    /// This expression with nothing assumed of how it is reached.
    pub fn out_of_context(self) -> Self {
        self.file.expr(self.id)
    }

    /// This expression as each call in its file reaches it, or as it stands if none does.
    pub fn in_each_context(self) -> Vec<Self> {
        let entered = self.function().filter(|_| self.frame == FrameId::NONE).map(Function::in_each_context);
        entered.map_or(vec![self], |all| all.iter().map(|function| function.stmt.expr(self.id)).collect())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stmt<'p> {
    pub file: File<'p>,
    pub id: StmtId,
    pub(super) frame: FrameId,
}

impl<'p> Stmt<'p> {
    pub fn kind(self) -> &'p StmtKind {
        &self.file.tree()[self.id].kind
    }

    pub fn at(self, id: StmtId) -> Self {
        Self { id, ..self }
    }

    pub fn expr(self, id: ExprId) -> Expr<'p> {
        Expr { file: self.file, id, frame: self.frame }
    }

    pub fn location(self) -> Location {
        self.file.tree().location(self.file.tree()[self.id].range)
    }

    /// Its first line, which is all of a compound statement that should be underlined.
    pub fn header(self) -> Location {
        let mut location = self.location();
        let length = location.text().lines().next().unwrap_or_default().trim_end().len() as u32;
        location.range = text_size::TextRange::at(location.range.start(), length.into());
        location
    }

    pub fn parent(self) -> Option<Self> {
        self.file.tree()[self.id].parent.map(|id| self.at(id))
    }

    /// The compound statements around it, innermost first, up to its function.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |stmt| stmt.parent()).take_while(|stmt| stmt.as_function().is_none())
    }

    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && (self.id..self.file.tree()[self.id].end).contains(&other.id)
    }

    /// Itself and the statements nested in it, nested functions included.
    pub fn walk(self) -> impl Iterator<Item = Self> {
        (self.id.0..self.file.tree()[self.id].end.0).map(move |id| self.at(StmtId(id)))
    }

    /// Every expression in it, nested functions included.
    pub fn exprs(self) -> impl Iterator<Item = Expr<'p>> {
        self.file.tree()[self.id].exprs.clone().map(move |id| self.expr(ExprId(id)))
    }

    pub fn calls(self) -> impl Iterator<Item = Call<'p>> {
        self.exprs().filter_map(Expr::as_call)
    }

    pub fn function(self) -> Option<Function<'p>> {
        let index = self.file.index();
        successors(index.scope_of(self.id), |&id| index.scope_of(id)).find_map(|id| self.at(id).as_function())
    }

    pub fn as_function(self) -> Option<Function<'p>> {
        matches!(self.kind(), StmtKind::Function(_)).then_some(Function { stmt: self })
    }

    pub fn as_class(self) -> Option<Class<'p>> {
        matches!(self.kind(), StmtKind::Class(_)).then_some(Class { stmt: self.file.stmt(self.id) })
    }

    /// The first target and the value.
    pub fn as_assignment(self) -> Option<(Expr<'p>, Expr<'p>)> {
        match self.kind() {
            StmtKind::Assign { targets, value } => Some((self.expr(*targets.first()?), self.expr(*value))),
            StmtKind::AnnAssign { target, value } => Some((self.expr(*target), self.expr((*value)?))),
            _ => None,
        }
    }

    pub fn is_loop(self) -> bool {
        matches!(self.kind(), StmtKind::For { .. } | StmtKind::While { .. })
    }

    /// Whether it is a `for` loop that has `name` among its targets.
    pub fn binds(self, name: Expr<'p>) -> bool {
        matches!(self.kind(), StmtKind::For { target, .. } if self.expr(*target).walk().any(|it| it.is_written_like(name)))
    }

    /// The loops around it, innermost first.
    pub fn loops(self) -> impl Iterator<Item = Self> {
        self.ancestors().filter(|outer| outer.is_loop())
    }

    /// The tests of each `if` around it, innermost first.
    pub fn conditions(self) -> impl Iterator<Item = Expr<'p>> {
        self.ancestors().filter(|outer| matches!(outer.kind(), StmtKind::If { .. })).flat_map(Self::tests)
    }

    /// What it tests: the conditions of an `if` or an `assert`, or of the conditional expressions in it.
    pub fn tests(self) -> Vec<Expr<'p>> {
        let test_of = |expr: Expr<'p>| {
            if let ExprKind::Conditional { test, .. } = *expr.kind() { Some(expr.at(test)) } else { None }
        };
        match self.kind() {
            StmtKind::If { branches, .. } => branches.iter().map(|&(test, _)| self.expr(test)).collect(),
            StmtKind::Assert(test) => vec![self.expr(*test)],
            _ if self.blocks().is_empty() => self.exprs().filter_map(test_of).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether its block ends by leaving the loop or the function.
    pub fn is_followed_by_exit(self) -> bool {
        let last = self.block().last().map(|&id| self.at(id).kind());
        matches!(last, Some(StmtKind::Return(_) | StmtKind::Raise(_) | StmtKind::Break))
    }

    /// Whether a `return`, `continue` or `break` between the two may keep control from reaching `later`.
    pub fn may_leave_before(self, later: Self) -> bool {
        let between = (self.id.0..later.id.0).map(|id| self.at(StmtId(id)));
        between.filter(|stmt| !self.excludes(*stmt)).any(|stmt| match stmt.kind() {
            StmtKind::Return(_) => stmt.function() == later.function(),
            StmtKind::Continue | StmtKind::Break => stmt.loops().next().is_some_and(|it| it.contains(later)),
            _ => false,
        })
    }

    /// The block that holds it directly.
    pub fn block(self) -> &'p [StmtId] {
        let blocks = self.parent().map_or_else(|| vec![&self.file.tree().body], Self::blocks);
        blocks.into_iter().find(|block| block.binary_search(&self.id).is_ok()).map_or(&[], |block| block)
    }

    pub fn blocks(self) -> Vec<&'p Block> {
        match self.kind() {
            StmtKind::If { branches, orelse } => {
                branches.iter().map(|(_, body)| body).chain([orelse]).collect()
            }
            StmtKind::For { body, orelse, .. } | StmtKind::While { body, orelse, .. } => vec![body, orelse],
            StmtKind::With { body, .. } => vec![body],
            StmtKind::Try { body, handlers, orelse, finally } => [body, orelse, finally]
                .into_iter()
                .chain(handlers.iter().map(|handler| &handler.body))
                .collect(),
            StmtKind::Match { cases, .. } => cases.iter().map(|(_, body)| body).collect(),
            StmtKind::Function(function) => vec![&function.body],
            StmtKind::Class(class) => vec![&class.body],
            _ => Vec::new(),
        }
    }

    /// Whether control cannot pass from this statement on to the later `other`: they are in different
    /// branches, or this one's branch ends by leaving.
    pub fn excludes(self, other: Self) -> bool {
        let mut enclosing =
            std::iter::once(self).chain(self.ancestors()).take_while(|own| !own.contains(other));
        enclosing.any(|own| {
            let Some(choice) =
                own.parent().filter(|it| matches!(it.kind(), StmtKind::If { .. } | StmtKind::Match { .. }))
            else {
                return false;
            };
            let block = own.block();
            let leaves = own.is_followed_by_exit()
                || block.last().is_some_and(|&id| matches!(own.at(id).kind(), StmtKind::Continue));
            !block.iter().any(|&id| own.at(id).contains(other)) && (choice.contains(other) || leaves)
        })
    }
}
