//! Writes a value as its author would: through the variable or the expression that it comes from.

use trainlint_analysis::config::{BASE_KEY, Mode, Value, is_identifier};
use trainlint_analysis::frameworks::openmmlab::Node;
use trainlint_analysis::python::syntax::ExprKind;

use super::{Literal, Patch};

/// The names that mean the same anywhere in a config.
const ALWAYS_IN_SCOPE: &[&str] = &[BASE_KEY, "float", "int", "len", "list", "max", "min", "range", "tuple"];

impl Patch<'_> {
    /// `value`, to be written at or below `target`. `None` if it cannot be written there.
    pub fn spell(&self, value: &Value, target: &Node) -> Option<Literal> {
        match self.variable_of(value, target).or_else(|| self.expression_of(value, target)) {
            Some(code) => Some(Literal::Code(code)),
            None => Literal::with_parts(value, &|part| self.spell(part, target)),
        }
    }

    /// Whether a variable of this file is set before any place at which `target` could be written.
    pub fn can_use(&self, variable: &str, target: &Node) -> bool {
        let Some(assignment) = self.config.assignments.iter().rfind(|it| it.name == variable) else {
            return false;
        };
        let holders = target.ancestors().map(|node| &node.value.origin);
        let mut written_here = holders.filter(|origin| self.expr_at(origin).is_some());
        written_here.all(|origin| origin.range.start() > assignment.target.range.start())
    }

    /// The variable that `value` is written as, here or in a base, if it still has that value at `target`.
    pub fn variable_of(&self, value: &Value, target: &Node) -> Option<String> {
        let name = value.written.text();
        let holds_it = |variable: Option<&Value>| variable.and_then(|it| it.same_as(value)) == Some(true);
        if !is_identifier(name) || !holds_it(self.config.values.get(name)) {
            return None;
        }
        match self.times_assigned(name) {
            0 if self.config.mode == Mode::Lazy => Some(name.to_owned()),
            0 if self.can_edit_bases => Some(format!("{BASE_KEY}.{name}")),
            1 if self.can_use(name, target) && holds_it(self.config.own.get(name)) => Some(name.to_owned()),
            _ => None,
        }
    }

    /// The text of a value such as `base_lr * 2` or `1e-4`, if this file writes it and it means the same at `target`.
    fn expression_of(&self, value: &Value, target: &Node) -> Option<String> {
        let (tree, id, text) = (self.tree()?, self.expr_at(&value.written)?, value.written.text());
        // The text of a dict shows neither what was merged into it nor what was done to it later.
        if value.as_dict().is_some()
            || value.parts().any(|part| part.as_dict().is_some())
            || text.contains('\n')
        {
            return None;
        }
        let is_settled = |name: &str| match self.times_assigned(name) {
            0 => ALWAYS_IN_SCOPE.contains(&name),
            1 => self.can_use(name, target),
            _ => false,
        };
        let mut parts = tree.exprs[tree[id].first.0 as usize..=id.0 as usize].iter();
        let is_movable = parts.all(|part| !matches!(&part.kind, ExprKind::Name(name) if !is_settled(name)));
        if is_movable { Some(text.to_owned()) } else { None }
    }

    fn times_assigned(&self, name: &str) -> usize {
        self.config.assignments.iter().filter(|assignment| assignment.name == name).count()
    }
}
