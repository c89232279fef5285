//! The last thing that was done to a model's output: a softmax, a sigmoid, or nothing.

use super::library::OpKind;
use super::operation::Operation;
use crate::python::semantic::{Call, Expr, Origin};
use crate::python::syntax::ExprKind;

const MAX_STEPS: u32 = 60;

/// The attributes in which torchvision's classifiers keep their last layers.
const HEADS: [&str; 4] = ["fc", "classifier", "head", "heads"];

#[derive(Clone, Copy)]
pub struct Activation<'p> {
    /// Of the kind `Softmax`, `LogSoftmax`, `Sigmoid` or `Affine`.
    pub operation: Operation<'p>,
    /// The class axis may have changed since.
    pub is_reshaped: bool,
    /// Other branches, or other parts of the value, come from another operation of this kind.
    pub is_one_of_several: bool,
}

impl<'p> Expr<'p> {
    /// What made this value, if every way of reaching it agrees.
    pub fn activation(self) -> Option<Activation<'p>> {
        Search { steps: 0 }.value(self)
    }

    /// The argument that gives the layer behind these scores its number of outputs.
    pub fn class_count(self) -> Option<Self> {
        let last = self.activation().filter(|found| !found.is_reshaped)?.operation;
        let layer = match last.kind {
            OpKind::Affine => last,
            _ if last.is_layer() && last.call.operations().len() > 1 => *last.call.operations().get(1)?,
            _ => last.input?.activation().filter(|found| !found.is_reshaped)?.operation,
        };
        if layer.kind != OpKind::Affine {
            return None;
        }
        ["out_features", "out_channels"].iter().find_map(|name| layer.argument(name).given())
    }
}

struct Search {
    steps: u32,
}

impl Search {
    fn value<'p>(&mut self, expr: Expr<'p>) -> Option<Activation<'p>> {
        self.steps += 1;
        let values = (self.steps < MAX_STEPS).then(|| expr.values())?;
        agreed(values.present().map(|origin| self.made_by(origin.as_expr()?)))
    }

    fn made_by<'p>(&mut self, expr: Expr<'p>) -> Option<Activation<'p>> {
        let found = match expr.kind() {
            ExprKind::Call { .. } => return self.call(expr.as_call()?),
            ExprKind::Subscript { value, .. } => self.value(expr.at(*value)),
            ExprKind::Comprehension(made) => self.value(expr.at(made.element)),
            _ => agreed(expr.as_items()?.into_iter().map(|item| self.value(item))),
        };
        found.map(|found| Activation { is_reshaped: true, ..found })
    }

    fn call<'p>(&mut self, call: Call<'p>) -> Option<Activation<'p>> {
        let layers = replaced_head(call.callee()).unwrap_or(call.callee()).layers().unwrap_or_default();
        let mut is_reshaped = false;
        let mut operations = layers
            .iter()
            .rev()
            .map(|&layer| call.through_layer(layer).ok_or(Some(layer)))
            .collect::<Vec<_>>();
        if operations.is_empty() {
            operations.push(call.operation().ok_or(None));
        }
        for operation in &operations {
            match *operation {
                Ok(operation) if is_final(operation.kind) => {
                    return Some(Activation { operation, is_reshaped, is_one_of_several: false });
                }
                Ok(Operation { kind: OpKind::Convert | OpKind::Resize | OpKind::Dropout, .. }) => {}
                Ok(Operation { kind: OpKind::Reshape | OpKind::Join, .. }) => is_reshaped = true,
                Ok(_) => return None,
                Err(layer) => {
                    let block = Origin::Expr(layer?.expr);
                    let forward = block.instance_of()?.method("forward")?.bound_to(block);
                    let found = agreed(forward.returns().map(|value| self.value(value)))?;
                    return Some(Activation { is_reshaped: is_reshaped || found.is_reshaped, ..found });
                }
            }
        }
        // The layers before the known ones of a `Sequential` could do anything.
        let [Ok(only)] = operations[..] else { return None };
        let is_whole = !only.is_layer() || call.callee().values().only()?.as_call() == Some(only.settings);
        let found = self.value(only.input.filter(|_| is_whole)?)?;
        Some(Activation { is_reshaped: is_reshaped || found.is_reshaped, ..found })
    }
}

fn is_final(kind: OpKind) -> bool {
    matches!(kind, OpKind::Softmax | OpKind::LogSoftmax | OpKind::Sigmoid | OpKind::Affine)
}

fn agreed<'p>(mut alternatives: impl Iterator<Item = Option<Activation<'p>>>) -> Option<Activation<'p>> {
    let first = alternatives.next()??;
    alternatives.try_fold(first, |so_far, next| {
        let next = next.filter(|next| next.operation.kind == first.operation.kind)?;
        let differs = next.operation.settings != first.operation.settings;
        let is_elsewhere = !next.operation.call.expr.is(first.operation.call.expr);
        Some(Activation {
            is_reshaped: so_far.is_reshaped || next.is_reshaped || differs,
            is_one_of_several: so_far.is_one_of_several || next.is_one_of_several || is_elsewhere,
            ..so_far
        })
    })
}

/// For a torchvision classifier, the layers that the project puts in place of its head.
fn replaced_head(model: Expr<'_>) -> Option<Expr<'_>> {
    let made = model.values().only()?.as_call()?;
    let name = made.library_name()?;
    let is_classifier =
        name.package() == "torchvision" && !name.is_in("segmentation") && !name.is_in("detection");
    let stores = HEADS.iter().filter(|_| is_classifier).flat_map(|head| made.expr.file.stores_to(head));
    let own = stores.filter(|store| store.as_attribute().is_some_and(|(object, _)| object.may_be(model)));
    let [store] = own.collect::<Vec<_>>()[..] else { return None };
    store.assigned_value()
}
