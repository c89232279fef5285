//! The values that training differentiates, and the terms of them that cannot be.

use rustc_hash::FxHashSet;

use super::{Cut, CutKind, GradMode, OpKind, Role, ValueType, torch_equivalent};
use crate::python::semantic::{Call, Expr, File, Function, Origin, Update};
use crate::python::syntax::{BinaryOp, ExprKind};

const MAX_TERMS: usize = 400;

/// What `backward` is called on, or what a loss function returns.
#[derive(Clone, Copy)]
pub struct Objective<'p> {
    pub expr: Expr<'p>,
    /// It may be a figure for a log, so only a term added to a live one counts against it.
    may_be_report: bool,
}

impl<'p> File<'p> {
    pub fn objectives(self) -> Vec<Objective<'p>> {
        let differentiated =
            self.backwards().map(|backward| Objective { expr: backward.loss, may_be_report: false });
        let returned =
            self.functions().filter(|function| function.computes_loss()).flat_map(Function::objectives);
        differentiated
            .chain(returned)
            .filter(|objective| objective.expr.grad_mode() != GradMode::Off)
            .collect()
    }
}

impl<'p> Function<'p> {
    /// Whether it is a loss function that shows a cut by itself, whoever calls it.
    pub fn loses_gradient(self) -> bool {
        self.computes_loss() && self.objectives().into_iter().any(|objective| !objective.cuts().is_empty())
    }

    fn objectives(self) -> Vec<Objective<'p>> {
        let callers = self.callers();
        let only_watches = |entered: &Self| {
            let call = entered.call().map(|call| call.expr);
            call.is_some_and(|call| {
                call.grad_mode() == GradMode::Off || call.function().is_some_and(Self::only_reports)
            })
        };
        if self.drives_a_run() || (!callers.is_empty() && callers.iter().all(only_watches)) {
            return Vec::new();
        }
        let is_answer = |result: &Expr| {
            matches!(result.kind(), ExprKind::Compare { .. } | ExprKind::And(..) | ExprKind::Or(..))
        };
        let results: Vec<_> =
            self.opened().returns().flat_map(loss_results).filter(|result| !is_answer(result)).collect();
        let any_is_live = results.iter().any(|result| result.gradient().may_be_live());
        let must_train = matches!(self.name(), "forward" | "training_step");
        let may_be_helper = !must_train && !["loss", "losses"].iter().any(|end| self.name().ends_with(end));
        let objective = |expr| Objective {
            expr,
            may_be_report: any_is_live
                || (may_be_helper && holds_no_loss(expr))
                || !(must_train || self.returns_for_training(expr)),
        };
        results.into_iter().map(objective).collect()
    }
}

impl<'p> Function<'p> {
    /// Whether it trains or evaluates by itself, so that what it returns is only a figure.
    fn drives_a_run(self) -> bool {
        let is_step = self.name() == "training_step";
        let is_argument =
            |expr: Expr<'p>| expr.parent().and_then(Expr::as_call).is_some_and(|it| it.callee() != expr);
        let has_data_or_optimizer = |expr: Expr<'p>| match expr.written_name() {
            Some(_) if expr.is_iterated() => expr.has_role(Role::Loader),
            Some(_) => is_step && is_argument(expr) && expr.has_role(Role::Optimizer),
            None => false,
        };
        self.stmt.calls().any(|call| call.as_backward().is_some() || call.method_on("eval").is_some())
            || self.stmt.exprs().any(has_data_or_optimizer)
            || (is_step && self.stmt.file.stores_to("automatic_optimization").next().is_some())
    }

    /// Whether a result is meant to be differentiated. A plain number is more often a metric or a search's score.
    fn returns_for_training(self, result: Expr<'p>) -> bool {
        let gradient = result.gradient();
        let conversion = gradient.cut.filter(|cut| cut.kind == CutKind::NumPy);
        let Some(cut) = conversion.filter(|cut| !cut.operand.is_loss_value()) else {
            return gradient.form == ValueType::Tensor;
        };
        let takes_argument_apart = cut.source.as_name().is_some()
            && cut.source.has_role(Role::Prediction)
            && !cut.operand.is_reduced();
        let is_one_loss = self.class().is_none() && self.name().ends_with("_loss");
        gradient.form == ValueType::Tensor
            || cut.is_applied_directly()
            || (is_one_loss && takes_argument_apart)
    }
}

/// Whether it is a dict with no key that names a loss, such as the weights for one.
fn holds_no_loss(result: Expr) -> bool {
    result.values().all(|origin| {
        origin.as_expr().is_some_and(|made| match made.kind() {
            ExprKind::Dict(entries) => entries.iter().all(|&(key, _)| {
                key.and_then(|key| made.at(key).string()).is_some_and(|key| !Role::Loss.is_suggested_by(key))
            }),
            _ => false,
        })
    })
}

/// The losses among what a function returns: a tuple's first item, and whatever is named as one.
fn loss_results(returned: Expr<'_>) -> Vec<Expr<'_>> {
    let dict = returned
        .as_call()
        .filter(|call| call.name() == Some("OrderedDict"))
        .and_then(|call| call.positional(0));
    if let Some(loss) = dict
        .unwrap_or(returned)
        .entry("loss")
        .given()
        .filter(|_| returned.function().is_some_and(|it| it.name() == "training_step"))
    {
        return vec![loss];
    }
    let Some(items) = returned.items() else { return vec![returned] };
    let is_loss = |&(position, item): &(usize, Expr)| {
        position == 0 || item.has_role(Role::Loss) || item.gradient().is_live()
    };
    items.into_iter().enumerate().filter(is_loss).map(|(_, item)| item).collect()
}

impl<'p> Objective<'p> {
    /// Where the gradient of the whole, or of one of the terms that are added up in it, is cut.
    pub fn cuts(self) -> Vec<Cut<'p>> {
        let gradient = self.expr.gradient();
        if let Some(cut) = gradient.fatal_cut() {
            return if self.may_be_report { Vec::new() } else { vec![cut] };
        }
        let mut search = Terms { seen: FxHashSet::default(), cuts: Vec::new() };
        search.sum(self.expr);
        // A helper may be written for arrays and tensors alike, so only loss code is judged.
        let refused = gradient.cut.filter(|cut| {
            (cut.at.function() == self.expr.function()
                || cut.at.function().is_some_and(Function::computes_loss))
                && gradient.sources.iter().any(|live| live.origins()[..] == cut.source.origins()[..])
                && cut.is_refused()
        });
        if search.cuts.is_empty() { Vec::from_iter(refused) } else { search.cuts }
    }
}

struct Terms<'p> {
    seen: FxHashSet<Expr<'p>>,
    cuts: Vec<Cut<'p>>,
}

impl<'p> Terms<'p> {
    /// Looks for the terms of a value that is still live.
    fn sum(&mut self, expr: Expr<'p>) {
        if expr.gradient().cut.is_none() || self.seen.len() > MAX_TERMS || !self.seen.insert(expr) {
            return;
        }
        for origin in expr.values().present() {
            match origin {
                Origin::Expr(made) => self.parts(made),
                Origin::Updated(earlier) => match earlier.update() {
                    Some(Update::Augment { op, value }) => self.binary(earlier, op, value),
                    Some(Update::Method(call)) if call.name() == Some("append") => {
                        call.arg_values().chain([earlier]).for_each(|term| self.term(term));
                    }
                    Some(Update::Store { index, value: Some(value), .. }) => {
                        self.named_term(index.string(), value);
                        self.sum(earlier);
                    }
                    _ => {}
                },
                _ => {}
            }
        }
    }

    fn parts(&mut self, expr: Expr<'p>) {
        match expr.kind() {
            &ExprKind::Binary { left, op, right } => self.binary(expr.at(left), op, expr.at(right)),
            ExprKind::Unary { operand, .. } => self.sum(expr.at(*operand)),
            ExprKind::Dict(entries) => entries.iter().for_each(|&(key, value)| {
                self.named_term(key.and_then(|key| expr.at(key).string()), expr.at(value));
            }),
            ExprKind::List(_) => expr.children().for_each(|item| self.term(item)),
            // A tuple that is returned holds figures for the log beside the loss.
            ExprKind::Tuple(_) => expr.children().for_each(|item| self.sum(item)),
            _ => {
                let is_linear =
                    |kind| matches!(kind, OpKind::Sum | OpKind::Mean | OpKind::Convert | OpKind::Join);
                if let Some(input) = expr.operation().filter(|it| is_linear(it.kind)).and_then(|it| it.input)
                {
                    self.sum(input);
                }
            }
        }
    }

    fn binary(&mut self, left: Expr<'p>, op: BinaryOp, right: Expr<'p>) {
        match op {
            BinaryOp::Add => {
                for (term, other) in [(left, right), (right, left)] {
                    let is_penalty = |cut: &Cut| cut.kind == CutKind::Detach && cut.operand.is_reduced();
                    match term.gradient().fatal_cut().filter(is_penalty) {
                        Some(cut) if other.is_loss_value() => self.cuts.push(cut),
                        _ => self.term(term),
                    }
                }
            }
            // In `hard.detach() + soft - soft.detach()` one term gives the value and the other the gradient.
            BinaryOp::Sub
                if right.gradient().fatal_cut().is_some_and(|cut| {
                    cut.kind == CutKind::Detach
                        && left.children().any(|term| term.is_written_like(cut.operand))
                }) => {}
            // What is subtracted is more often a target or a baseline than a term.
            BinaryOp::Sub
                if right.gradient().fatal_cut().is_some_and(|cut| cut.kind == CutKind::NumPy)
                    && left.is_loss_value() =>
            {
                self.term(right);
            }
            BinaryOp::Sub | BinaryOp::Div | BinaryOp::Mul if !right.gradient().is_live() => self.sum(left),
            BinaryOp::Mul | BinaryOp::Sub if !left.gradient().is_live() => self.sum(right),
            _ => {}
        }
    }

    /// A dict of losses also holds detached figures for the log, but nobody wraps those in a tensor again.
    fn named_term(&mut self, key: Option<&str>, value: Expr<'p>) {
        let gradient = value.gradient();
        let is_figure = gradient
            .fatal_cut()
            .is_some_and(|cut| cut.kind != CutKind::NumPy || gradient.form != ValueType::Tensor);
        if key.is_some_and(|key| Role::Loss.is_suggested_by(key)) && !is_figure {
            self.term(value);
        }
    }

    fn term(&mut self, term: Expr<'p>) {
        let Some(cut) = term.gradient().fatal_cut() else { return self.sum(term) };
        let is_loss_term = match cut.kind {
            CutKind::NumPy => true,
            CutKind::Detach => cut.operand.is_loss_value(),
            CutKind::Scalar | CutKind::Rewrap => cut.operand.is_loss_value() || cut.operand.is_reduced(),
            CutKind::Discrete => term.unscaled().is_loss_value(),
            CutKind::NoGrad => false,
        };
        if is_loss_term {
            self.cuts.push(cut);
        }
    }
}

impl<'p> Expr<'p> {
    /// Whether it is a loss, or the result of something that is taken for a criterion.
    pub fn is_loss_value(self) -> bool {
        let applies_loss = |origin: Origin| {
            origin
                .as_call()
                .is_some_and(|call| !call.losses().is_empty() || call.callee().has_role(Role::Criterion))
        };
        let value = self.before(&[OpKind::Convert, OpKind::Sum, OpKind::Mean]);
        [self, value].iter().any(|it| it.has_role(Role::Loss) || it.origins().all(applies_loss))
    }

    fn is_reduced(self) -> bool {
        self.operation().is_some_and(|it| matches!(it.kind, OpKind::Sum | OpKind::Mean) || it.name == "norm")
    }

    /// The factor that matters in `weight * x` or `x / count`.
    pub fn unscaled(self) -> Self {
        let ExprKind::Binary { left, op: op @ (BinaryOp::Mul | BinaryOp::Div), right } = *self.kind() else {
            return self;
        };
        let matters = |factor: Self| {
            let gradient = factor.gradient();
            gradient.is_live() || gradient.cut.is_some() || factor.has_role(Role::Loss)
        };
        self.at(if op == BinaryOp::Mul && !matters(self.at(left)) { right } else { left }).unscaled()
    }
}

impl<'p> Cut<'p> {
    /// Whether what was cut is a tensor at all. Losses are also written for NumPy arrays alone.
    pub fn is_of_tensor(self, objective: Objective<'p>) -> bool {
        // That the file imports PyTorch is not enough: metrics on arrays often stand beside a model.
        let uses_framework = |function: Function| {
            let annotations = function.params().iter().filter_map(|param| param.annotation);
            let is_tensor_call = |call: Call| {
                call.library_name().is_some_and(|name| name.framework().is_some())
                    || matches!(
                        call.name(),
                        Some(
                            "cpu"
                                | "cuda"
                                | "float"
                                | "unsqueeze"
                                | "softmax"
                                | "sigmoid"
                                | "clamp"
                                | "pow"
                                | "abs"
                                | "item"
                        )
                    ) && call.library_name().is_none()
            };
            annotations.map(|range| function.stmt.file.tree().text(range)).any(|text| text.contains("Tensor"))
                || function.stmt.calls().any(is_tensor_call)
        };
        let is_tensor_method = self
            .at
            .as_call()
            .and_then(Call::operation)
            .is_some_and(|it| matches!(it.kind, OpKind::ToNumpy | OpKind::Detach));
        let is_in_module = objective
            .expr
            .function()
            .and_then(Function::class)
            .is_some_and(|class| class.module_framework().is_some());
        let is_model_output = self.source.as_call().is_some() && self.at.file.backwards().next().is_some();
        is_tensor_method
            || is_in_module
            || is_model_output
            || self.at.call_stack().filter_map(Expr::function).any(uses_framework)
    }

    /// Whether it is `np.f(tensor)`, for an `f` that PyTorch has too. These hand a tensor back as a tensor.
    fn is_applied_directly(self) -> bool {
        self.at.as_call().is_some_and(|call| {
            call.arg_values().any(|arg| arg == self.operand)
                && call.library_name().and_then(torch_equivalent).is_some()
        })
    }

    /// Whether PyTorch raises an error here, since NumPy is handed a prediction that was never detached.
    fn is_refused(self) -> bool {
        let operand = self.operand.gradient();
        self.is_applied_directly()
            && operand.form == ValueType::Tensor
            && !operand.is_opaque
            && !self.operand.is_tested()
            && !self.operand.values().all(|it| it.as_expr().is_some_and(Expr::is_sequence))
            && self.at.grad_mode() == GradMode::On
    }

    /// Whether `step` would cut the same gradient, were this cut undone.
    pub fn is_followed_by(self, step: Expr<'p>) -> bool {
        let Some(operation) = step.as_call().and_then(Call::operation) else { return false };
        let cuts = operation.wraps()
            || operation.is_stepwise()
            || matches!(operation.kind, OpKind::Detach | OpKind::ToScalar | OpKind::Index);
        let earlier = operation.input.and_then(|input| input.gradient().cut);
        cuts && step != self.at && earlier.is_some_and(|cut| cut.at == self.at)
    }
}
