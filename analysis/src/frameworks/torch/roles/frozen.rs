//! Whether a model is a teacher or another copy that is not trained.

use super::{Role, names};
use crate::python::semantic::{Call, Expr};

impl<'p> Expr<'p> {
    /// Whether this model takes part in training without being trained. What the optimizers of its file are
    /// given outranks its name.
    pub fn is_frozen_model(self) -> bool {
        let optimised: Vec<_> = self.file.calls_named("parameters").filter_map(optimised_model).collect();
        if optimised.iter().any(|part| part.is_part_of(self)) {
            return false;
        }
        // A layer of `self`, or of another model, is trained along with its owner.
        let stands_alone = self.as_name().is_some_and(|name| name != "self")
            && self.seen_role() == Some(Role::Model)
            && self.values().all(|made| made.as_call().is_some());
        if !stands_alone {
            return self.written_name().is_some_and(names::is_frozen_model);
        }
        let may_hold_it = |other: &Self| {
            other.seen_role() != Some(Role::Model) || other.dependencies().iter().any(|it| it.may_be(self))
        };
        !optimised.is_empty() && !optimised.iter().any(may_hold_it)
    }

    /// Whether it is `model`, or one of its attributes at any depth.
    fn is_part_of(self, model: Self) -> bool {
        std::iter::successors(Some(self), |inner| Some(inner.as_attribute()?.0)).any(|it| it.may_be(model))
    }
}

/// For `model.parameters()` among the arguments of an optimizer, or in a variable that is one, the model.
fn optimised_model(parameters: Call<'_>) -> Option<Expr<'_>> {
    let goes_to_optimizer = |expr: Expr| {
        expr.ancestors().any(|outer| outer.as_call().is_some() && outer.has_role(Role::Optimizer))
    };
    let holder = parameters.expr.assigned_to();
    let is_optimised = goes_to_optimizer(parameters.expr)
        || holder.is_some_and(|it| it.has_role(Role::Optimizer) || it.later_uses().any(goes_to_optimizer));
    parameters.receiver().filter(|_| is_optimised)
}
