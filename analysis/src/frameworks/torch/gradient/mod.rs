//! Whether a gradient can flow from a value back to a model, and where it is cut if not.

mod calls;
mod narrowing;

use super::library::{OpKind, TENSOR_METADATA};
use super::{GradMode, Link, Role};
use crate::python::semantic::{Call, Expr, Origin, Update};
use crate::python::syntax::{CompareOp, ExprKind, UnaryOp};

const MAX_SOURCES: usize = 6;

/// The default is a value that owes nothing to a model.
#[derive(Clone, Default)]
pub struct Gradient<'p> {
    /// The predictions to which a path survives: model calls, or uses of a parameter.
    pub sources: Vec<Expr<'p>>,
    /// The sources are only likely ones.
    pub is_doubtful: bool,
    /// Something unknown takes part, which may carry a gradient.
    pub is_opaque: bool,
    /// A place at which a path to a prediction was lost.
    pub cut: Option<Cut<'p>>,
    /// A `.numpy()` call whose numbers take part.
    pub host_copy: Option<Call<'p>>,
    pub form: ValueType,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ValueType {
    #[default]
    Unknown,
    /// An array or a Python number.
    Host,
    Tensor,
}

#[derive(Clone, Copy)]
pub struct Cut<'p> {
    pub kind: CutKind,
    pub at: Expr<'p>,
    /// What still had its gradient.
    pub operand: Expr<'p>,
    pub source: Expr<'p>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CutKind {
    NumPy,
    /// `.detach()` or `.data`
    Detach,
    /// `.item()` or `float()`
    Scalar,
    /// `torch.tensor(…)` or `Variable(…)`
    Rewrap,
    /// `argmax`, `round` or a comparison
    Discrete,
    NoGrad,
}

impl<'p> Gradient<'p> {
    pub fn is_live(&self) -> bool {
        !self.sources.is_empty()
    }

    pub fn is_surely_live(&self) -> bool {
        self.is_live() && !self.is_doubtful
    }

    pub fn may_be_live(&self) -> bool {
        self.is_live() || self.is_opaque
    }

    /// The cut, if the value depends on a prediction and no path back to one can survive.
    pub fn fatal_cut(&self) -> Option<Cut<'p>> {
        self.cut.filter(|_| !self.may_be_live())
    }

    fn prediction(source: Expr<'p>, is_doubtful: bool) -> Self {
        Self { sources: vec![source], is_doubtful, form: ValueType::Tensor, ..Self::default() }
    }

    fn opaque() -> Self {
        Self { is_opaque: true, ..Self::default() }
    }

    /// For the operands of one calculation.
    fn and(mut self, other: Self) -> Self {
        self.is_doubtful = !self.is_surely_live() && !other.is_surely_live();
        let new: Vec<_> = other.sources.into_iter().filter(|source| !self.sources.contains(source)).collect();
        self.sources.extend(new);
        self.sources.truncate(MAX_SOURCES);
        let numpy = [self.cut, other.cut].into_iter().flatten().find(|cut| cut.kind == CutKind::NumPy);
        Self {
            is_opaque: self.is_opaque || other.is_opaque,
            cut: numpy.or(self.cut).or(other.cut),
            host_copy: self.host_copy.or(other.host_copy),
            form: self.form.max(other.form),
            ..self
        }
    }

    /// For the alternatives of one value.
    fn or(self, other: Self) -> Self {
        let spoils = |it: &Self| !it.is_surely_live() && (it.may_be_live() || it.cut.is_some());
        Self { is_doubtful: spoils(&self) || spoils(&other), ..self.and(other) }
    }

    fn cut_by(self, kind: CutKind, at: Expr<'p>, operand: Expr<'p>, form: ValueType) -> Self {
        let fresh = self.sources.first().map(|&source| Cut { kind, at, operand, source });
        // `.detach().cpu().numpy()` is one step, and NumPy is the reason for it.
        let earlier = self.cut.map(|cut| {
            if kind == CutKind::NumPy && cut.kind != kind { Cut { kind, at, ..cut } } else { cut }
        });
        Self { cut: fresh.or(earlier), host_copy: self.host_copy, form, ..Self::default() }
    }
}

fn of_all<'p>(operands: impl IntoIterator<Item = Expr<'p>>) -> Gradient<'p> {
    operands.into_iter().map(Expr::gradient).fold(Gradient::default(), Gradient::and)
}

impl<'p> Expr<'p> {
    pub fn gradient(self) -> Gradient<'p> {
        let program = self.file.program();
        program.caches.gradients.get(&program.budget, self, Gradient::opaque, || {
            let origins = self.narrowed_origins();
            let found = origins.given().map(|origin| self.gradient_from(origin)).reduce(Gradient::or);
            match found.unwrap_or_default() {
                // Whatever is unknown about it, a loss that the function reduces is meant to have a gradient.
                unknown
                    if unknown.is_opaque
                        && !unknown.is_live()
                        && unknown.cut.is_none()
                        && self.is_reduced_loss() =>
                {
                    unknown.and(Gradient::prediction(self, true))
                }
                known => known,
            }
        })
    }

    /// Whether this variable is later given to an optimizer, or has its gradient read.
    fn is_optimised(self) -> bool {
        self.later_uses().any(|used| {
            let mut around = used.ancestors().filter_map(Self::as_call).filter_map(Call::library_name);
            used.parent().and_then(Self::written_name) == Some("grad")
                || around.any(|name| name.is_optimizer())
        })
    }

    fn is_reduced_loss(self) -> bool {
        let is_weight = |name: &str| Role::Setting.is_suggested_by(name) && !name.ends_with("loss");
        self.as_name().is_some_and(|name| !is_weight(name))
            && self.operation().is_some_and(|made| matches!(made.kind, OpKind::Sum | OpKind::Mean))
            && self.has_role(Role::Loss)
    }

    fn gradient_from(self, origin: Origin<'p>) -> Gradient<'p> {
        match origin {
            Origin::Expr(made) if made != self => made.gradient(),
            Origin::Expr(_) => self.own_gradient(),
            Origin::Updated(earlier) => match earlier.update() {
                Some(Update::Augment { value, .. } | Update::Store { value: Some(value), .. }) => {
                    of_all([earlier, value])
                }
                Some(Update::Method(call))
                    if call.name() == Some("requires_grad_")
                        && earlier.gradient().cut.is_some()
                        && !earlier.is_optimised() =>
                {
                    earlier.gradient()
                }
                Some(Update::Method(call)) if matches!(call.name(), Some("requires_grad_" | "detach_")) => {
                    Gradient::opaque()
                }
                Some(Update::Method(call)) => earlier.gradient().and(of_all(call.arg_values())),
                _ => Gradient::opaque(),
            },
            Origin::Part { whole, position: Some(1), .. } if whole.gives_indices() => whole.discrete(whole),
            Origin::Part { whole, target, .. } => match whole.gradient() {
                unknown
                    if unknown.is_opaque
                        && !unknown.is_live()
                        && target.written_name().is_some_and(|name| Role::Data.is_suggested_by(name)) =>
                {
                    Gradient::default()
                }
                known => known,
            },
            Origin::Param(function, position) => match function.param_role(position) {
                Some(Role::Prediction) => Gradient::prediction(self, true),
                Some(_) => Gradient::default(),
                None => Gradient::opaque(),
            },
            Origin::Library(_) | Origin::Module(_) | Origin::Function(_) | Origin::Class(_) => {
                Gradient::default()
            }
            Origin::Instance(_) | Origin::Overridable | Origin::Unknown => Gradient::opaque(),
        }
    }

    /// Whether it is `max`, `topk` or the like, whose second result is indices.
    fn gives_indices(self) -> bool {
        self.operation().is_some_and(|operation| operation.kind == OpKind::Reduce)
    }

    fn discrete(self, operand: Self) -> Gradient<'p> {
        let gradient = operand.gradient();
        let form = gradient.form;
        gradient.cut_by(CutKind::Discrete, self, operand, form)
    }

    fn own_gradient(self) -> Gradient<'p> {
        let gradient = match self.kind() {
            ExprKind::Call { .. } => self.as_call().map(Call::result_gradient).unwrap_or_default(),
            ExprKind::Attribute { value, name } => self.attribute_gradient(self.at(*value), name),
            &ExprKind::Subscript { value, index } => match (self.at(value), self.at(index).kind()) {
                (whole, ExprKind::Int(1)) if whole.gives_indices() => self.discrete(whole),
                (whole, _) => whole.gradient(),
            },
            ExprKind::Unary { op: UnaryOp::Not, .. } => Gradient::default(),
            ExprKind::Compare { rest, .. }
                if rest.iter().any(|(op, _)| {
                    matches!(op, CompareOp::Is | CompareOp::IsNot | CompareOp::In | CompareOp::NotIn)
                }) =>
            {
                Gradient::default()
            }
            ExprKind::Compare { .. } => {
                let operands = of_all(self.children());
                let form = operands.form;
                operands.cut_by(CutKind::Discrete, self, self, form)
            }
            ExprKind::Comprehension(made) => self.at(made.element).gradient(),
            ExprKind::Name(_) | ExprKind::Lambda { .. } | ExprKind::Await(_) | ExprKind::Yield(_) => {
                Gradient::opaque()
            }
            _ => of_all(self.children()),
        };
        let computes =
            matches!(self.kind(), ExprKind::Call { .. } | ExprKind::Binary { .. } | ExprKind::Unary { .. });
        match (computes && gradient.may_be_live()).then(|| self.grad_mode()) {
            Some(GradMode::Off) => gradient.cut_by(CutKind::NoGrad, self, self, ValueType::Tensor),
            Some(GradMode::Unknown) => Gradient { is_doubtful: true, ..gradient },
            _ => gradient,
        }
    }

    fn attribute_gradient(self, object: Self, name: &str) -> Gradient<'p> {
        match name {
            // A packed sequence keeps its live tensor under this name.
            "data" if object.history_has(is_packed) => object.gradient(),
            "data" => object.gradient().cut_by(CutKind::Detach, self, object, ValueType::Tensor),
            "indices" => self.discrete(object),
            "weight" | "bias" | "grad" => Gradient::opaque(),
            _ if TENSOR_METADATA.contains(&name) || Role::Setting.is_suggested_by(name) => {
                Gradient::default()
            }
            _ => Gradient { is_doubtful: true, ..object.gradient() },
        }
    }
}

fn is_packed(link: Link) -> bool {
    let Link::Source(Origin::Part { whole, .. }) = link else { return false };
    whole.file.calls_named("pack_padded_sequence").next().is_some()
}
