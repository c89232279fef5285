//! What a code rule is given: the file, and the searches that several rules share.

use std::cell::OnceCell;

use trainlint_analysis::frameworks::torch::{Cut, DataLoader, Loss, Objective};
use trainlint_analysis::python::semantic::{Call, Expr, File, Stmt};

use crate::Finding;
use crate::engine::settings::Settings;

pub(crate) struct Context<'p> {
    pub file: File<'p>,
    pub settings: &'p Settings,
    losses: OnceCell<Vec<Loss<'p>>>,
    loaders: OnceCell<Vec<DataLoader<'p>>>,
    loops: OnceCell<Vec<(Stmt<'p>, Vec<Expr<'p>>)>>,
    objectives: OnceCell<Vec<Objective<'p>>>,
    cuts: OnceCell<Vec<(Objective<'p>, Cut<'p>)>>,
}

impl<'p> Context<'p> {
    pub fn new(file: File<'p>, settings: &'p Settings) -> Self {
        Self {
            file,
            settings,
            losses: OnceCell::new(),
            loaders: OnceCell::new(),
            loops: OnceCell::new(),
            objectives: OnceCell::new(),
            cuts: OnceCell::new(),
        }
    }

    pub fn losses(&self) -> &[Loss<'p>] {
        self.losses.get_or_init(|| self.file.losses())
    }

    /// Each construction of a loader, once for each way of reaching it.
    pub fn loaders(&self) -> &[DataLoader<'p>] {
        self.loaders.get_or_init(|| self.file.loaders())
    }

    pub fn training_loops(&self) -> &[(Stmt<'p>, Vec<Expr<'p>>)] {
        self.loops.get_or_init(|| self.file.training_loops())
    }

    pub fn objectives(&self) -> &[Objective<'p>] {
        self.objectives.get_or_init(|| self.file.objectives())
    }

    /// Where an objective, or a term of one, loses its gradient.
    pub fn cuts(&self) -> &[(Objective<'p>, Cut<'p>)] {
        let cuts_of =
            |&objective: &Objective<'p>| objective.cuts().into_iter().map(move |cut| (objective, cut));
        self.cuts.get_or_init(|| self.objectives().iter().flat_map(cuts_of).collect())
    }

    /// Where to report a step of an objective: in the innermost loss function that leads to it, or else beside
    /// the objective. `None` if that function is in another file, which reports it.
    pub fn in_loss_code(&self, step: Expr<'p>, objective: Objective<'p>) -> Option<Expr<'p>> {
        let home = objective.expr.function().map(|function| function.stmt.id);
        let is_loss_code = |expr: &Expr<'p>| {
            let function = expr.function();
            function.is_some_and(|function| function.computes_loss())
                || (expr.file == self.file && function.map(|function| function.stmt.id) == home)
        };
        let shows_it =
            |expr: &Expr<'p>| expr.file == self.file || expr.function().is_some_and(|it| it.loses_gradient());
        step.call_stack()
            .filter(shows_it)
            .find(is_loss_code)
            .or_else(|| step.seen_from(self.file))
            .filter(|expr| expr.file == self.file)
    }

    /// Judges each application of a loss. A finding in another file's function is moved to the call that
    /// leads there, unless that file shows the mistake by itself.
    pub fn judge_losses(&self, judge: impl Fn(Loss<'p>) -> Option<Finding>) -> Vec<Finding> {
        let judge_from_here = |&loss: &Loss<'p>| {
            let (finding, applied) = (judge(loss)?, loss.call.expr);
            if applied.file == self.file {
                return Some(finding);
            }
            let on_its_own =
                applied.out_of_context().as_call().into_iter().flat_map(Call::losses).find_map(&judge);
            let location = applied.seen_from(self.file)?.location();
            let moved =
                Finding { location, ..finding }.with_related(applied.location(), "the loss is applied here");
            on_its_own.is_none_or(|own| own.severity < moved.severity).then_some(moved)
        };
        self.losses().iter().filter_map(judge_from_here).collect()
    }
}
