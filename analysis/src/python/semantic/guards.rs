//! The tests that decide whether an expression runs.

use super::{Expr, Stmt};
use crate::python::syntax::{ExprKind, StmtKind, UnaryOp};

impl<'p> Expr<'p> {
    /// Each test that decides whether it runs, less any `not`, with the truth that lets it run: those of the
    /// branches and conditional expressions around it and of early exits, here and at the calls that lead here.
    pub fn guards(self) -> Vec<(Self, bool)> {
        let mut guards = Vec::new();
        for expr in self.call_stack() {
            for (inner, outer) in std::iter::once(expr).chain(expr.ancestors()).zip(expr.ancestors()) {
                if let ExprKind::Conditional { test, body, .. } = *outer.kind()
                    && inner.id != test
                {
                    guards.push((outer.at(test), inner.id == body));
                }
            }
            for own in std::iter::once(expr.stmt()).chain(expr.stmt().ancestors()) {
                guards.extend(own.branch_tests());
                let earlier = own.block().iter().take_while(|&&id| id < own.id);
                guards.extend(earlier.filter_map(|&id| Some((own.at(id).exit_test()?, false))));
            }
        }
        for (test, truth) in &mut guards {
            while let ExprKind::Unary { op: UnaryOp::Not, operand } = *test.kind() {
                (*test, *truth) = (test.at(operand), !*truth);
            }
        }
        guards
    }

    /// Whether one of the two runs only if some test holds, and the other only if it fails.
    pub fn contradicts(self, other: Self) -> bool {
        let theirs = other.guards();
        self.guards().into_iter().any(|(test, truth)| {
            theirs.iter().any(|&(their, their_truth)| truth != their_truth && test.is_same_test(their))
        })
    }

    /// Whether the two tests are one, or are written alike and read the same values.
    pub fn is_same_test(self, other: Self) -> bool {
        let reads_same = |(ours, theirs): (Self, Self)| match ours.kind() {
            ExprKind::Call { .. } => false,
            ExprKind::Name(_) => ours.origins()[..] == theirs.origins()[..],
            _ => true,
        };
        self == other || (self.is_written_like(other) && self.walk().zip(other.walk()).all(reads_same))
    }
}

impl<'p> Stmt<'p> {
    /// If it lies directly in an `if`, the tests up to its own branch, each with the truth that leads there.
    fn branch_tests(self) -> Vec<(Expr<'p>, bool)> {
        let Some(StmtKind::If { branches, .. }) = self.parent().map(Self::kind) else { return Vec::new() };
        let reached = branches.iter().take_while(|(_, body)| body.first().is_none_or(|&id| id <= self.id));
        reached.map(|(test, body)| (self.expr(*test), body.contains(&self.id))).collect()
    }

    /// For an `if` whose first branch ends in `return`, `continue` or `break`, that branch's test.
    fn exit_test(self) -> Option<Expr<'p>> {
        let StmtKind::If { branches, .. } = self.kind() else { return None };
        let (test, body) = branches.first()?;
        matches!(self.at(*body.last()?).kind(), StmtKind::Return(_) | StmtKind::Continue | StmtKind::Break)
            .then(|| self.expr(*test))
    }
}
