//! Lambdas. One that is called is entered like a function, with the lambda itself as the frame's receiver.

use super::function::Frame;
use super::{Argument, Call, Expr, Origin, Origins, Parameter};
use crate::python::syntax::{ExprKind, Param};

impl<'p> Expr<'p> {
    /// For a lambda, what it returns.
    pub fn lambda_body(self) -> Option<Self> {
        if let ExprKind::Lambda { body, .. } = *self.kind() { Some(self.at(body)) } else { None }
    }

    /// For a name that a lambda around it binds, that lambda and the parameter's position.
    pub fn as_lambda_param(self) -> Option<(Self, usize)> {
        let name = self.as_name()?;
        self.ancestors().find_map(|outer| {
            Some((outer, outer.lambda_params().iter().position(|param| param.name.text == name)?))
        })
    }

    fn lambda_params(self) -> &'p [Param] {
        if let ExprKind::Lambda { params, .. } = self.kind() { params } else { &[] }
    }

    /// What this lambda returns when `call` runs it.
    pub(super) fn lambda_result(self, call: Call<'p>) -> Option<Self> {
        let body = self.lambda_body()?;
        Some(Self { frame: self.stmt().enter(call, Some(Origin::Expr(self)))?, ..body })
    }

    /// For a lambda's parameter, its argument; or the name itself where no call of the lambda is known.
    pub(super) fn lambda_param_origins(self) -> Option<Origins<'p>> {
        let (lambda, position) = self.as_lambda_param()?;
        let open = Origins::One(Origin::Expr(self));
        let Some(Frame { call: Some(call), receiver: Some(Origin::Expr(entered)), .. }) =
            self.file.program().frame(self.frame)
        else {
            return Some(open);
        };
        let params = lambda.lambda_params();
        let param = &params[position];
        Some(match (call.bind(params.iter().map(Parameter::from), &param.name.text), param.default) {
            _ if !entered.is(lambda) => open,
            (Argument::Given(value), _) => value.origins(),
            (Argument::Absent, Some(default)) => entered.at(default).origins(),
            _ => open,
        })
    }
}
