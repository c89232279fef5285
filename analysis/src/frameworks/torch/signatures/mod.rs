//! The parameters of the libraries' functions, classes and methods, so that an argument is asked for by name.
//!
//! Each line of the two tables is one overload, written as in Python and without `self`.
//! `scripts/generate_signatures.py` writes `generated.txt` from the installed libraries.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Framework;
use crate::python::semantic::{Argument, Call, LibraryName, Origin, Parameter, Value};
use crate::python::syntax::ParamKind;

/// The classes whose method a call may be, when the receiver's class cannot be seen.
const RECEIVERS: [&str; 4] = ["torch.Tensor", "numpy.ndarray", "PIL.Image.Image", "PIL.ImageDraw.ImageDraw"];

#[derive(Default)]
struct Table {
    overloads: FxHashMap<&'static str, SmallVec<[Signature; 1]>>,
    /// The modules and classes whose members are listed.
    owners: FxHashSet<&'static str>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    let lines = include_str!("generated.txt").lines().chain(include_str!("megengine.txt").lines());
    for line in lines.filter(|line| !line.starts_with('#')) {
        let (path, parameters) = line.split_once('(').expect("a test reads the table");
        table.overloads.entry(path).or_default().push(Signature(parameters.trim_end_matches(')')));
        table.owners.extend(path.rsplit_once('.').map(|(owner, _)| owner));
    }
    table
});

/// One overload's parameter list. It stays text, since a check asks about very few of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature(&'static str);

impl Signature {
    pub fn parameters(self) -> impl Iterator<Item = Parameter<'static>> + Clone {
        let mut plain = ParamKind::Positional;
        self.0.split_terminator(", ").filter_map(move |written| {
            if let Some(name) = written.strip_prefix("**") {
                return Some(Parameter { name, kind: ParamKind::Kwargs });
            }
            if let Some(name) = written.strip_prefix('*') {
                plain = ParamKind::KeywordOnly;
                return (!name.is_empty()).then_some(Parameter { name, kind: ParamKind::Args });
            }
            Some(Parameter { name: written.split('=').next()?, kind: plain })
        })
    }

    /// The default of the parameter `name`, if it is a plain literal.
    pub fn default_of(self, name: &str) -> Option<Value<'static>> {
        let literal = self.0.split(", ").find_map(|written| written.strip_prefix(name)?.strip_prefix('='))?;
        Some(match literal {
            "None" => Value::None,
            "True" | "False" => Value::Bool(literal == "True"),
            _ if literal.starts_with('\'') => Value::Str(literal.trim_matches('\'')),
            _ => literal.parse().map(Value::Int).or_else(|_| literal.parse().map(Value::Float)).ok()?,
        })
    }

    fn has(self, name: &str) -> bool {
        self.parameters().any(|parameter| parameter.name == name)
    }
}

fn listed(owner: &str, member: &str) -> &'static [Signature] {
    TABLE.overloads.get(format!("{owner}.{member}").as_str()).map_or(&[], SmallVec::as_slice)
}

impl<'p> LibraryName<'p> {
    /// The overloads of this function, or of this class's constructor.
    pub fn signatures(self) -> &'static [Signature] {
        self.listed_module().map_or(&[], |module| listed(module, self.leaf()))
    }

    /// A package exports what its inner modules define, so `torch.nn.modules.loss.L1Loss` is listed in `torch.nn`.
    fn listed_module(self) -> Option<&'p str> {
        if self.framework() == Some(Framework::MegEngine) {
            return Some(self.package());
        }
        let parent = |path: &&'p str| Some(path.rsplit_once('.')?.0);
        let mut modules = std::iter::successors(parent(&self.0), parent).enumerate();
        let (levels_up, module) = modules.find(|(_, module)| TABLE.owners.contains(module))?;
        // `numpy.linalg.trace` is not `numpy.trace`.
        (levels_up == 0 || module != self.package()).then_some(module)
    }
}

impl<'p> Call<'p> {
    /// What the parameter `name` receives, whether the callee is the project's, a library's or a tensor's method.
    /// Of a callee that is none of these, only keywords can be read.
    pub fn argument_named(self, name: &str) -> Argument<'p> {
        if self.written_keyword(name).is_some() {
            return self.keyword(name);
        }
        let entries = self.entries();
        let answers: Vec<_> = if entries.is_empty() {
            let overloads = self.overloads(|signature| signature.has(name)).into_iter();
            overloads.map(|signature| self.bind(signature.parameters(), name)).collect()
        } else {
            entries.into_iter().map(|function| function.argument(name)).collect()
        };
        match answers[..] {
            [] => self.keyword(name),
            [first, ref others @ ..] if others.iter().all(|other| *other == first) => first,
            _ => Argument::Unknown,
        }
    }

    /// What a library's parameter at `position` receives, whatever that library calls it.
    pub fn nth_argument(self, position: usize) -> Argument<'p> {
        if let Some(written) = self.positional(position) {
            return Argument::Given(written);
        }
        let parameter = self.overloads(|_| true).first().and_then(|it| it.parameters().nth(position));
        parameter.map_or(Argument::Unknown, |parameter| self.argument_named(parameter.name))
    }

    /// What a library's parameter `name` holds when the call leaves it out.
    pub fn default_of(self, name: &str) -> Option<Value<'static>> {
        self.overloads(|signature| signature.has(name))
            .into_iter()
            .find_map(|signature| signature.default_of(name))
    }

    /// The overloads that it may run, of the first possible callee that has a relevant one.
    fn overloads(self, is_relevant: impl Fn(Signature) -> bool) -> Vec<Signature> {
        let mut callees = self.library_callees().into_iter();
        let all = callees.find(|all| all.iter().copied().any(&is_relevant)).unwrap_or_default();
        let fitting: Vec<_> = all.iter().copied().filter(|it| self.fits(it.parameters())).collect();
        // Another release may take a keyword that none of them has.
        if fitting.is_empty() { all.to_vec() } else { fitting }
    }

    fn library_callees(self) -> Vec<&'static [Signature]> {
        if let Some(name) = self.library_name() {
            return vec![name.signatures()];
        }
        let callee = self.callee().values().only();
        if let Some(Origin::Class(class)) = callee {
            return class.library_bases().into_iter().map(LibraryName::signatures).collect();
        }
        if let Some(layer) = callee.and_then(Origin::as_call).and_then(Call::library_name) {
            let class = format!("{}.{}", layer.listed_module().unwrap_or_default(), layer.leaf());
            return vec![listed(&class, "forward")];
        }
        let Some((_, method)) = self.callee().as_attribute() else { return Vec::new() };
        RECEIVERS.iter().map(|class| listed(class, method)).collect()
    }
}
