//! The element type that an operation gives its result.

use super::{Link, OpKind, Operation, Role};
use crate::python::semantic::{Argument, Expr, Origin, Update};
use crate::python::syntax::ExprKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dtype {
    Float,
    Int32,
    Int64,
    /// Another type, or one that cannot be seen.
    Other,
}

impl Dtype {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "float" | "float16" | "float32" | "float64" | "double" | "half" | "bfloat16" | "FloatTensor"
            | "DoubleTensor" | "HalfTensor" => Self::Float,
            "int" | "int32" | "IntTensor" => Self::Int32,
            "long" | "int64" | "LongTensor" => Self::Int64,
            "type_as" | "ByteTensor" => Self::Other,
            _ if is_small_integer(name) => Self::Other,
            _ => return None,
        })
    }

    /// From `torch.float32`, `np.int64`, `int` or `"int32"`.
    fn spelled(expr: Expr) -> Option<Self> {
        match expr.library_name() {
            // Python's own integer is 64 bits wide to NumPy and PyTorch.
            Some(name) if name.leaf() == "int" && name.package() != "torch" => Some(Self::Int64),
            Some(name) => Self::named(name.leaf()),
            None => Self::named(expr.string()?),
        }
    }
}

fn is_small_integer(name: &str) -> bool {
    matches!(name, "uint8" | "byte" | "bool" | "short" | "int8" | "int16")
}

impl Operation<'_> {
    /// Whether it converts to integers or truth values, which never have a gradient.
    pub fn makes_integers(self) -> bool {
        matches!(self.dtype(), Some(Dtype::Int32 | Dtype::Int64))
            || is_small_integer(self.name)
            || self.call.arg_values().filter_map(Expr::library_name).any(|name| is_small_integer(name.leaf()))
    }

    /// `None` if the result has the type of the input.
    pub fn dtype(self) -> Option<Dtype> {
        let is_cast = matches!(self.name, "to" | "type" | "astype");
        if let Argument::Given(dtype) = self.argument("dtype") {
            return Some(Dtype::spelled(dtype).unwrap_or(Dtype::Other));
        }
        let is_torch = self.package() == Some("torch");
        match (self.kind, self.name) {
            _ if is_cast => {
                let names_device =
                    |arg: Expr| arg.may_be_cuda() || arg.has_role(Role::Device) || arg.int().is_some();
                let written = (0..)
                    .map_while(|position| self.call.positional(position))
                    .find(|arg| !names_device(*arg));
                written.map(|dtype| Dtype::spelled(dtype).unwrap_or(Dtype::Other))
            }
            (OpKind::Wrap, "Tensor") if is_torch => {
                self.input?.items().map_or(Some(Dtype::Other), |_| Some(Dtype::Float))
            }
            (OpKind::Wrap, "tensor") => {
                let has_float =
                    self.input?.items()?.iter().any(|item| matches!(item.kind(), ExprKind::Float(_)));
                has_float.then_some(Dtype::Float)
            }
            (OpKind::Convert | OpKind::Wrap, name) => Dtype::named(name),
            (OpKind::Create, "zeros" | "ones" | "rand" | "randn" | "empty") if is_torch => Some(Dtype::Float),
            (OpKind::Reshape | OpKind::Join | OpKind::Pad | OpKind::Resize | OpKind::Detach, _) => None,
            _ => Some(Dtype::Other),
        }
    }
}

impl<'p> Expr<'p> {
    /// Its element type and the operation that gave it, if every branch of its history agrees.
    pub fn dtype(self) -> Option<(Dtype, Operation<'p>)> {
        let (mut found, mut is_unknown) = (Vec::new(), false);
        self.trace(|link| match link {
            Link::Operation(operation) => {
                found.extend(operation.dtype().map(|dtype| (dtype, operation)));
                operation.dtype().is_none()
            }
            Link::Named(_) | Link::Item(_) | Link::Batch(_) | Link::Update(Update::Store { .. }) => true,
            Link::Source(_) | Link::Arithmetic { .. } | Link::Update(_) => {
                is_unknown |= !matches!(link, Link::Source(Origin::Part { .. })) || found.is_empty();
                false
            }
        });
        found
            .first()
            .copied()
            .filter(|(first, _)| !is_unknown && found.iter().all(|(dtype, _)| dtype == first))
    }
}
