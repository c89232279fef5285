//! Applications of the libraries' losses.

use super::library::{Framework, LossKind};
use super::{Role, names};
use crate::python::semantic::{Argument, Call, Expr, File, Origin, Value};

/// How many criteria within criteria are entered for one call.
const MAX_CRITERIA: u32 = 64;

#[derive(Clone, Copy)]
pub struct Loss<'p> {
    pub call: Call<'p>,
    pub kind: LossKind,
    pub framework: Framework,
    /// The library's name for it.
    pub name: &'p str,
    /// The call that holds its options: the criterion's constructor, or else `call`.
    pub settings: Call<'p>,
    /// The callee may also be a loss of another kind.
    pub is_one_of_several: bool,
}

impl<'p> Loss<'p> {
    pub fn input(self) -> Option<Expr<'p>> {
        self.call.nth_argument(0).given()
    }

    pub fn target(self) -> Option<Expr<'p>> {
        self.call.nth_argument(usize::from(self.kind != LossKind::OneHot)).given()
    }

    pub fn is_criterion(self) -> bool {
        self.settings != self.call
    }

    pub fn option(self, name: &str) -> Argument<'p> {
        let is_set_later = |store: Expr<'p>| {
            store
                .as_attribute()
                .is_some_and(|(owner, _)| owner.as_name() != Some("self") && owner.may_be(self.call.callee()))
        };
        if self.is_criterion() && self.call.expr.file.stores_to(name).any(is_set_later) {
            return Argument::Unknown;
        }
        self.settings.argument_named(name)
    }

    /// `mean`, `sum` or `none`, if it is known.
    pub fn reduction(self) -> Option<&'p str> {
        let has_old_option =
            ["size_average", "reduce"].iter().any(|old| self.option(old) != Argument::Absent);
        match self.option("reduction") {
            Argument::Given(reduction) => reduction.string(),
            Argument::Absent if !has_old_option => Some("mean"),
            _ => None,
        }
    }
}

impl<'p> Call<'p> {
    /// The library losses that it may apply.
    pub fn losses(self) -> Vec<Loss<'p>> {
        if !self.may_be_loss() {
            return Vec::new();
        }
        let callees = self.callee().values();
        let mut losses: Vec<_> = callees.present().filter_map(|callee| self.loss_of(callee)).collect();
        let is_mixed =
            losses.len() < callees.present().count() || losses.iter().any(|loss| loss.kind != losses[0].kind);
        losses.iter_mut().for_each(|loss| loss.is_one_of_several = is_mixed);
        losses
    }

    /// A test of how it is written, since resolving a callee follows its whole history and may load files.
    fn may_be_loss(self) -> bool {
        let callee = self.callee();
        match (callee.as_attribute(), callee.self_class()) {
            (Some((_, name)), Some(class)) => {
                class.own_method(name).is_none_or(|it| it.has_decorator("property"))
            }
            (Some((owner, name)), None) => {
                let is_of_class = owner.as_name().is_some_and(|it| it.starts_with(char::is_uppercase));
                names::may_apply_loss(name) || is_of_class || callee.file.stores_to(name).next().is_some()
            }
            (None, _) => callee.imported_name().is_none_or(names::may_apply_loss),
        }
    }

    fn loss_of(self, callee: Origin<'p>) -> Option<Loss<'p>> {
        let settings = callee.as_call().unwrap_or(self);
        let name = callee.as_library().or_else(|| callee.as_call()?.library_name())?;
        // A class is constructed first and then called, and a function is called at once.
        let is_class = name.leaf().starts_with(char::is_uppercase);
        let (mut kind, framework) =
            (name.loss_kind().filter(|_| is_class == (settings != self))?, name.framework()?);
        if framework == Framework::MegEngine && kind != LossKind::Other && kind != LossKind::OneHot {
            let with_logits = self.argument_named("with_logits");
            if with_logits != Argument::Absent
                && with_logits.given().and_then(Expr::value) != Some(Value::Bool(true))
            {
                kind = LossKind::Other;
            }
        }
        Some(Loss { call: self, kind, framework, name: name.leaf(), settings, is_one_of_several: false })
    }
}

impl<'p> File<'p> {
    /// Each application of a loss in this file, once for each way of reaching it; and those in other files'
    /// criteria that it calls, and functions and trainers to which it hands a criterion or a model.
    pub fn losses(self) -> Vec<Loss<'p>> {
        let mut losses = Vec::new();
        for call in self.calls().filter(|call| !call.args().is_empty()) {
            if !call.losses().is_empty() {
                let reached =
                    call.expr.in_each_context().into_iter().filter(|expr| !expr.stmt().is_skipped());
                losses.extend(reached.filter_map(Expr::as_call).flat_map(Call::losses));
            } else if call.args().len() > 1 && call.leads_to_losses_elsewhere() {
                let reached = call.expr.in_each_context().into_iter().filter_map(Expr::as_call);
                let mut criteria_left = MAX_CRITERIA;
                losses.extend(reached.flat_map(|call| call.losses_within(&mut criteria_left)));
            }
        }
        losses
    }
}

impl<'p> Call<'p> {
    fn leads_to_losses_elsewhere(self) -> bool {
        let is_foreign = || self.entries().iter().any(|function| function.stmt.file != self.expr.file);
        let hands_module = || self.arg_values().any(|arg| arg.values().all(Origin::is_module));
        if self.applies_criterion() {
            return is_foreign();
        }
        let gives_loss = || {
            self.name().is_some_and(names::may_apply_loss)
                || self.expr.assigned_to().and_then(Expr::written_name).is_some_and(names::is_loss)
        };
        if self.callee().imported_name().is_some() {
            return (gives_loss() || hands_module()) && is_foreign();
        }
        // A bare name may also come from `import *`.
        self.callee().as_name().is_some() && is_foreign() && (gives_loss() || hands_module())
    }

    fn applies_criterion(self) -> bool {
        self.may_be_loss() && self.callee().has_role(Role::Criterion)
    }

    /// The losses that the project's code applies on behalf of this call. For a construction, as of a trainer,
    /// they are those of the methods that are then called on the object.
    fn losses_within(self, criteria_left: &mut u32) -> Vec<Loss<'p>> {
        let mut entries = self.entries();
        if Origin::Expr(self.expr).instance_of().is_some() {
            let later = self.expr.assigned_to().into_iter().flat_map(Expr::later_uses);
            let methods = later.chain([self.expr]).filter_map(|object| {
                object.parent()?.parent()?.as_call().filter(|method| method.receiver() == Some(object))
            });
            entries = methods.flat_map(Call::entries).collect();
        }
        let mut losses = Vec::new();
        let effects = entries.into_iter().flat_map(|function| function.stmt.effects());
        for call in effects.filter(|effect| !effect.stmt().is_skipped()).filter_map(Expr::as_call) {
            losses.extend(call.losses());
            // The effects include those of functions, but not of objects that are called.
            let is_object = || call.callee().values().all(|callee| callee.instance_of().is_some());
            if *criteria_left > 0 && call.applies_criterion() && is_object() {
                *criteria_left -= 1;
                losses.extend(call.losses_within(criteria_left));
            }
        }
        losses
    }
}
