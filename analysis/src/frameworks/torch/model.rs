//! Models, and the functions that compute a loss.

use super::library::{self, Framework, OpKind, SELF_RETURNING};
use super::names;
use crate::python::semantic::{Call, Class, Expr, Function, Origin};
use crate::python::syntax::ExprKind;

/// How many blocks and lists deep a layer with weights is looked for.
const MAX_NESTING: u8 = 5;

/// The model that `call` hands back: `model.to(device)`, `DataParallel(model)` and the like.
pub(crate) fn wrapped_model(call: Call<'_>) -> Option<Expr<'_>> {
    moved_object(call)
        .filter(|model| call.library_name().is_some() || model.values().iter().all(|it| it.is_module()))
}

/// What `expr` would be another handle on, were it a model: as [`wrapped_model`], and a wrapper's `.module`.
pub(crate) fn same_model(expr: Expr<'_>) -> Option<Expr<'_>> {
    match expr.as_attribute() {
        Some((wrapper, "module")) if wrapper.as_name() != Some("self") => Some(wrapper),
        _ => moved_object(expr.as_call()?),
    }
}

fn moved_object(call: Call<'_>) -> Option<Expr<'_>> {
    if call.name().is_some_and(|name| SELF_RETURNING.contains(&name)) && call.library_name().is_none() {
        return call.receiver();
    }
    call.library_name().filter(|name| name.wraps_model()).and_then(|_| call.argument(0, "module").given())
}

impl Origin<'_> {
    /// Whether it is a layer, a model or a criterion.
    pub fn is_module(self) -> bool {
        let made = self.as_call().and_then(Call::library_name);
        let is_layer = made.is_some_and(|name| {
            name.is_module_base() && (name.is_in("models") || name.leaf().starts_with(char::is_uppercase))
        });
        (is_layer && made.is_some_and(|name| name.leaf() != "Parameter"))
            || self.instance_of().is_some_and(|class| class.module_framework().is_some())
    }
}

impl Class<'_> {
    /// The framework of which it is a module.
    pub fn module_framework(self) -> Option<Framework> {
        let base = self.library_bases().into_iter().find(|base| base.is_module_base())?;
        Some(base.framework().unwrap_or(Framework::Torch))
    }

    pub fn is_lightning_module(self) -> bool {
        self.library_bases().iter().any(|base| base.is_lightning_module())
    }

    /// Whether it supplies its own gradient.
    fn is_autograd_function(self) -> bool {
        self.method("backward").is_some() && self.method("forward").is_some()
            || self.library_bases().iter().any(|base| base.framework().is_some() && base.leaf() == "Function")
    }
}

impl Call<'_> {
    /// Whether it runs a model, or layers with weights, on some input.
    pub fn runs_model(self) -> bool {
        let callee = self.method_on("forward").unwrap_or(self.callee());
        let is_loss = callee.written_name().is_some_and(names::is_loss);
        let is_loss_class = |class: Class| names::is_loss(class.name());
        let is_in_model = || callee.function().is_some_and(|it| !it.class().is_some_and(is_loss_class));
        let gives_prediction = || {
            let result = self.expr.assigned_to().and_then(Expr::written_name);
            result.is_some_and(names::is_prediction) && self.operation().is_none()
        };
        let has_parameters = || {
            let mut asked = callee.calls_near("parameters", 8).filter_map(Call::receiver);
            asked.any(|owner| owner.text() == callee.text() && owner.function() == callee.function())
        };
        !self.args().is_empty()
            && callee.values().all(|origin| match (origin.instance_of(), origin) {
                (Some(_), Origin::Instance(_)) => origin.is_module() && is_in_model(),
                (Some(class), _) => {
                    origin.is_module() && !is_loss && !is_loss_class(class) && has_weights(origin)
                }
                (_, Origin::Function(_) | Origin::Class(_) | Origin::Library(_)) => false,
                _ if origin.is_module() => has_weights(origin),
                // What cannot be seen is judged by its name, its result's name, or its other uses.
                _ => {
                    !is_loss
                        && (callee.written_name().is_some_and(names::is_model)
                            || gives_prediction()
                            || has_parameters())
                }
            })
    }

    /// Whether it constructs a PyTorch layer that has weights.
    pub fn makes_weights(self) -> bool {
        self.makes_weights_within(MAX_NESTING)
    }

    fn makes_weights_within(self, depth: u8) -> bool {
        let Some(depth) = depth.checked_sub(1) else { return false };
        let is_given_weights = || self.arg_values().any(|arg| arg.holds_weights(depth));
        match (
            self.library_name().filter(|name| name.package() == "torch"),
            Origin::Expr(self.expr).instance_of(),
        ) {
            (Some(name), _) if matches!(name.leaf(), "Sequential" | "ModuleList" | "ModuleDict") => {
                is_given_weights()
            }
            (Some(name), _) => {
                matches!(library::op_kind(name.leaf()), Some(OpKind::Affine | OpKind::Weighted))
            }
            (_, Some(class)) if class.module_framework() == Some(Framework::Torch) => {
                let mut made = class.method("__init__").into_iter().flat_map(|init| init.stmt.calls());
                made.any(|call| call.expr.holds_weights(depth)) || is_given_weights()
            }
            _ => false,
        }
    }
}

impl<'p> Expr<'p> {
    /// The call of `model` that gives this prediction. One of several outputs leads on into the model's
    /// `forward`, so the call may be further out.
    pub fn run_of(self, model: Self) -> Option<Self> {
        self.call_stack().find(|it| it.as_call().is_some_and(|call| call.callee().may_be(model)))
    }

    /// Whether it is a newly made layer with weights, or a list with one in it.
    /// One that `self` already holds is not new.
    fn holds_weights(self, depth: u8) -> bool {
        let Some(rest) = depth.checked_sub(1) else { return false };
        let holds = |origin: Origin<'p>| match origin {
            Origin::Expr(made) => match (made.as_call(), made.kind()) {
                (Some(_), _)
                    if !made.is(self) && made.assigned_to().is_some_and(|it| it.self_class().is_some()) =>
                {
                    false
                }
                (Some(call), _) => call.makes_weights_within(depth),
                (_, ExprKind::Comprehension(all)) => made.at(all.element).holds_weights(rest),
                (_, ExprKind::List(_) | ExprKind::Dict(_) | ExprKind::Starred(_)) => {
                    made.children().any(|item| item.holds_weights(rest))
                }
                _ => false,
            },
            Origin::Updated(earlier) => earlier
                .update()
                .is_some_and(|update| update.added().into_iter().any(|it| it.holds_weights(rest))),
            _ => false,
        };
        // A list that is filled in a loop may also still be empty.
        let values = self.values();
        values.all(holds)
            || values.present().any(|origin| matches!(origin, Origin::Updated(_)) && holds(origin))
    }
}

impl Function<'_> {
    /// Whether what it returns is meant to be differentiated.
    pub fn computes_loss(self) -> bool {
        let class = self.class();
        let is_named_so = match (self.name(), class) {
            ("training_step", Some(_)) => true,
            ("__call__", Some(class)) if class.module_framework().is_none() => {
                let name = class.name().trim_end_matches(|letter: char| !letter.is_lowercase());
                ["Loss", "loss", "Criterion"].iter().any(|ending| name.ends_with(ending))
            }
            ("forward" | "__call__", Some(class)) => {
                names::is_loss(class.name()) && !names::is_reporting(class.name())
            }
            (name, _) => names::is_loss(name) && !names::is_part_for_loss(name) && !self.only_reports(),
        };
        is_named_so && !class.is_some_and(Class::is_autograd_function)
    }

    /// Whether its name, or its class's, says that it evaluates or logs.
    pub fn only_reports(self) -> bool {
        names::is_reporting(self.name())
            || self.class().is_some_and(|class| names::is_reporting(class.name()))
    }
}

/// A module of the project has weights unless its `__init__` plainly makes none.
fn has_weights(module: Origin) -> bool {
    match (module.instance_of(), module.as_call()) {
        (Some(class), _) => class
            .method("__init__")
            .is_some_and(|init| init.stmt.calls().count() > 2 || init.params().len() > 1),
        (_, Some(made)) => {
            made.makes_weights()
                || made.library_name().is_some_and(|name| {
                    name.is_in("models")
                        || name.leaf() == "Sequential"
                        || library::op_kind(name.leaf()) == Some(OpKind::Affine)
                })
        }
        _ => false,
    }
}
