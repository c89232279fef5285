//! The history of one tensor: the operations that it came through, back into the dataset if need be.

use rustc_hash::FxHashSet;

use super::transform::Transform;
use super::{DataLoader, OpKind, Operation};
use crate::python::semantic::{Argument, Call, Expr, Function, Origin, Update};
use crate::python::syntax::{BinaryOp, ExprKind};

const MAX_LINKS: usize = 200;

#[derive(Clone, Copy)]
pub enum Link<'p> {
    /// A variable or attribute that held it.
    Named(Expr<'p>),
    Operation(Operation<'p>),
    Update(Update<'p>),
    /// It was indexed with this.
    Item(Expr<'p>),
    /// Arithmetic with another value.
    Arithmetic {
        op: BinaryOp,
        other: Expr<'p>,
    },
    /// It was put in a batch by this loader.
    Batch(DataLoader<'p>),
    /// Where the history ends.
    Source(Origin<'p>),
}

impl<'p> Link<'p> {
    pub fn operation(self) -> Option<Operation<'p>> {
        if let Self::Operation(operation) = self { Some(operation) } else { None }
    }

    /// The expression at which the history ends.
    pub fn source(self) -> Option<Expr<'p>> {
        if let Self::Source(origin) = self { origin.as_expr() } else { None }
    }

    pub fn is_made_by(self, package: &str, leaf: &str) -> bool {
        self.source().and_then(Expr::as_call).is_some_and(|call| call.is_library(package, leaf))
    }

    pub fn is_comparison(self) -> bool {
        self.source().is_some_and(|made| matches!(made.kind(), ExprKind::Compare { .. }))
    }

    /// For Pillow's `convert`, the mode that it converts to.
    pub fn image_mode(self) -> Option<&'p str> {
        self.operation().filter(|step| step.name == "convert")?.argument("mode").given()?.string()
    }
}

impl<'p> Expr<'p> {
    /// Visits its history, latest first, along each branch for as long as `visit` returns true.
    pub fn trace(self, mut visit: impl FnMut(Link<'p>) -> bool) {
        let mut trace = Trace { seen: FxHashSet::default(), inputs: Vec::new(), visit: &mut visit };
        trace.value(self);
    }

    /// Whether any link of its history passes the test.
    pub fn history_has(self, mut test: impl FnMut(Link<'p>) -> bool) -> bool {
        let mut found = false;
        self.trace(|link| {
            found |= test(link);
            !found
        });
        found
    }
}

struct Trace<'p, 'v> {
    seen: FxHashSet<Origin<'p>>,
    /// The parameters of the transforms that are being followed, innermost last.
    inputs: Vec<Input<'p>>,
    visit: &'v mut dyn FnMut(Link<'p>) -> bool,
}

/// No call in the source applies a step of a `Compose`, so the step is followed with its parameters open.
/// Where the history reaches this parameter, it goes on in the step before.
struct Input<'p> {
    of: Origin<'p>,
    position: usize,
    is_reached: bool,
}

impl<'p> Input<'p> {
    fn is(&self, origin: Origin<'p>) -> bool {
        match origin {
            Origin::Param(function, position) => {
                position == function.implicit_params() + self.position
                    && self.of.called_function().is_some_and(|called| called.is(function))
            }
            Origin::Expr(name) => name.as_lambda_param().is_some_and(|(lambda, position)| {
                position == self.position && self.of.as_expr().is_some_and(|called| called.is(lambda))
            }),
            _ => false,
        }
    }
}

impl<'p> Trace<'p, '_> {
    fn value(&mut self, expr: Expr<'p>) {
        if expr.written_name().is_some() && !(self.visit)(Link::Named(expr)) {
            return;
        }
        for origin in expr.values().present() {
            if let Some(input) = self.inputs.last_mut().filter(|input| input.is(origin)) {
                input.is_reached = true;
            } else if self.seen.len() < MAX_LINKS && self.seen.insert(origin) && self.follow(origin).is_none()
            {
                (self.visit)(Link::Source(origin));
            }
        }
    }

    fn step(&mut self, link: Link<'p>, earlier: Expr<'p>) {
        if (self.visit)(link) {
            self.value(earlier);
        }
    }

    /// `None` if the history cannot be followed further.
    fn follow(&mut self, origin: Origin<'p>) -> Option<()> {
        let expr = match origin {
            Origin::Expr(expr) => expr,
            Origin::Updated(earlier) => {
                let update = earlier.update()?;
                if (self.visit)(Link::Update(update)) {
                    let is_list = |call: &Call| matches!(call.name(), Some("append" | "extend"));
                    let added =
                        if let Update::Method(call) = update { Some(call).filter(is_list) } else { None };
                    added
                        .into_iter()
                        .flat_map(Call::arg_values)
                        .chain([earlier])
                        .for_each(|value| self.value(value));
                }
                return Some(());
            }
            Origin::Part { whole, position, .. } => return self.part(whole, position),
            _ => return None,
        };
        match *expr.kind() {
            ExprKind::Call { .. } => return self.call(expr.as_call()?),
            ExprKind::Subscript { value, index } => {
                let (whole, index) = (expr.at(value), expr.at(index));
                match (batch_loaders(whole), index.kind()) {
                    (loaders, ExprKind::Int(_) | ExprKind::Str(_)) if !loaders.is_empty() => {
                        return self.field(
                            &loaders,
                            index.int().and_then(|at| at.try_into().ok()),
                            |sample| field_of(sample, index),
                        );
                    }
                    // An entry of a dict is another value than the dict.
                    (_, ExprKind::Str(_)) => return None,
                    _ => self.step(Link::Item(index), whole),
                }
            }
            ExprKind::Binary { left, op, right } => {
                let (left, right) = (expr.at(left), expr.at(right));
                let (main, other) = if left.value().is_some() { (right, left) } else { (left, right) };
                self.step(Link::Arithmetic { op, other }, main);
            }
            ExprKind::Comprehension(ref made) => self.value(expr.at(made.element)),
            ExprKind::Attribute { value, ref name } if name == "data" => self.value(expr.at(value)),
            _ => expr.as_items()?.into_iter().for_each(|item| self.value(item)),
        }
        Some(())
    }

    fn call(&mut self, call: Call<'p>) -> Option<()> {
        let alternatives = call.custom_transforms();
        if !alternatives.is_empty() {
            let input = call.positional(0)?;
            for steps in alternatives {
                if self.transforms(&steps, call, input, None)? {
                    self.value(input);
                }
            }
            return Some(());
        }
        let operations = call.operations();
        let first = *operations.last()?;
        if operations.into_iter().all(|operation| (self.visit)(Link::Operation(operation))) {
            match first.kind {
                OpKind::Create | OpKind::Describe => {}
                OpKind::Wrap => self.value(call.positional(0)?),
                _ => self.value(first.input?),
            }
        }
        Some(())
    }

    fn part(&mut self, whole: Expr<'p>, position: Option<usize>) -> Option<()> {
        let loaders = [whole.loaders(), batch_loaders(whole)].concat();
        match position {
            Some(position) if !loaders.is_empty() => {
                self.field(&loaders, Some(position), |sample| sample.items()?.get(position).copied())
            }
            // A joint transform hands back what it was given, in the same order.
            Some(position) => {
                let transform =
                    whole.as_call().filter(|call| call.library_name().is_none() && call.args().len() > 1)?;
                (self.visit)(Link::Source(Origin::Part { whole, target: whole, position: Some(position) }));
                self.value(transform.positional(position)?);
                Some(())
            }
            None if loaders.is_empty() => {
                self.value(whole);
                Some(())
            }
            None => None,
        }
    }

    /// Follows `steps` from the last to the first, and says whether the history reaches their input.
    /// `None` if one of them is unknown. Joint transforms take and return a tuple, of which `position` is followed.
    fn transforms(
        &mut self,
        steps: &[Transform<'p>],
        call: Call<'p>,
        input: Expr<'p>,
        position: Option<usize>,
    ) -> Option<bool> {
        for step in steps.iter().rev() {
            let goes_on = match *step {
                Transform::Layer(layer) => (self.visit)(Link::Operation(Operation {
                    input: Some(input),
                    ..call.through_layer(layer)?
                })),
                Transform::Custom(callee) => self.custom_transform(callee, position)?,
                Transform::Unknown => return None,
            };
            if !goes_on {
                return Some(false);
            }
        }
        Some(true)
    }

    fn custom_transform(&mut self, callee: Origin<'p>, position: Option<usize>) -> Option<bool> {
        let results: Vec<_> = match callee.called_function() {
            Some(function) => function.returns().collect(),
            None => vec![callee.as_expr()?.lambda_body()?],
        };
        let pick = |result: Expr<'p>| position.map_or(Some(result), |at| result.items()?.get(at).copied());
        let results: Vec<_> = results.into_iter().map(pick).collect::<Option<_>>()?;
        self.inputs.push(Input { of: callee, position: position.unwrap_or(0), is_reached: false });
        results.into_iter().for_each(|result| self.value(result));
        Some(self.inputs.pop()?.is_reached)
    }

    /// The targets of a torchvision dataset, back through what it is told to do to them.
    fn library_targets(&mut self, dataset: Call<'p>) -> Option<()> {
        let name = dataset.library_name()?;
        for (parameter, position) in [("target_transform", None), ("transforms", Some(1))] {
            let transform = match dataset.argument_named(parameter) {
                Argument::Given(transform) => transform,
                Argument::Absent => continue,
                Argument::Unknown => return None,
            };
            let mut is_reached = transform.values().present().next().is_none();
            for callee in transform.values().present() {
                is_reached |= self.transforms(&Transform::steps_of(callee), dataset, transform, position)?;
            }
            if !is_reached {
                return None;
            }
        }
        if name.has_void_labels() {
            (self.visit)(Link::Source(Origin::Expr(dataset.expr)));
        }
        Some(())
    }

    /// One field of a batch. It always ends in `None`, since the labels themselves lie in files.
    fn field(
        &mut self,
        loaders: &[DataLoader<'p>],
        position: Option<usize>,
        pick: impl Fn(Expr<'p>) -> Option<Expr<'p>>,
    ) -> Option<()> {
        for &loader in loaders.iter().filter(|loader| (self.visit)(Link::Batch(**loader))).collect::<Vec<_>>()
        {
            for dataset in
                loader.datasets().into_iter().filter(|made| made.is_library("torch", "TensorDataset"))
            {
                position
                    .and_then(|at| dataset.positional(at))
                    .into_iter()
                    .for_each(|tensor| self.value(tensor));
            }
            for dataset in loader.datasets().into_iter().filter(|_| position == Some(1)) {
                self.library_targets(dataset);
            }
            let makers = loader.collator().map_or_else(|| loader.item_getters(), |collator| vec![collator]);
            makers
                .into_iter()
                .flat_map(Function::returns)
                .filter_map(&pick)
                .for_each(|field| self.value(field));
        }
        None
    }
}

/// The loaders of which `batch` is one batch.
fn batch_loaders(batch: Expr<'_>) -> Vec<DataLoader<'_>> {
    let values = batch.values();
    let sources = values.iter().filter_map(|origin| match *origin {
        Origin::Part { whole, position: None, .. } => Some(whole),
        _ => origin.as_call().filter(|call| call.is_library("builtins", "next"))?.positional(0),
    });
    sources.flat_map(Expr::loaders).collect()
}

fn field_of<'p>(sample: Expr<'p>, index: Expr<'p>) -> Option<Expr<'p>> {
    match index.string() {
        Some(key) => sample.entry(key).given(),
        None => sample.items()?.get(usize::try_from(index.int()?).ok()?).copied(),
    }
}
