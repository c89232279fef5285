//! Matches a call's arguments with parameters, for the project's functions and the libraries' alike.

use super::{Argument, Call, Function};
use crate::python::syntax::{ArgKind, Param, ParamKind};

/// What binding needs to know of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter<'a> {
    pub name: &'a str,
    pub kind: ParamKind,
}

impl<'a> From<&'a Param> for Parameter<'a> {
    fn from(param: &'a Param) -> Self {
        Self { name: &param.name.text, kind: param.kind }
    }
}

impl<'p> Call<'p> {
    /// What the parameter `name` receives, given all the `parameters` that a caller can fill.
    /// A name that is not among them may still arrive as a keyword, through `**kwargs`.
    pub fn bind<'a>(self, parameters: impl IntoIterator<Item = Parameter<'a>>, name: &str) -> Argument<'p> {
        let mut positional = parameters.into_iter().take_while(|it| it.kind == ParamKind::Positional);
        self.argument(positional.position(|parameter| parameter.name == name), name)
    }

    /// Whether each argument that is written out has a parameter to go to. This tells overloads apart.
    pub fn fits<'a>(self, parameters: impl Iterator<Item = Parameter<'a>> + Clone) -> bool {
        let has = |kind| parameters.clone().any(|parameter| parameter.kind == kind);
        let places = parameters.clone().filter(|it| it.kind == ParamKind::Positional).count();
        self.args().iter().enumerate().all(|(position, arg)| match &arg.kind {
            ArgKind::Positional => position < places || has(ParamKind::Args),
            ArgKind::Keyword(name) => parameters.clone().any(|it| it.name == name) || has(ParamKind::Kwargs),
            ArgKind::Star | ArgKind::DoubleStar => true,
        })
    }
}

impl<'p> Function<'p> {
    /// What the parameter `name` receives from the call through which the function was entered.
    pub fn argument(self, name: &str) -> Argument<'p> {
        match self.call() {
            Some(call) => call.bind(self.explicit_params(), name),
            None => Argument::Unknown,
        }
    }

    /// The parameters that its caller fills: all but the `self` of a bound method.
    pub fn explicit_params(self) -> impl Iterator<Item = Parameter<'p>> + Clone {
        let is_bound = self.frame().is_none_or(|frame| frame.call.is_none() || frame.receiver.is_some());
        let explicit = &self.params()[if is_bound { self.implicit_params() } else { 0 }..];
        explicit.iter().map(Parameter::from)
    }
}
