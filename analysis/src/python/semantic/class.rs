//! Classes and inheritance.

use std::rc::Rc;

use super::{Expr, Function, LibraryName, Origin, Origins, Stmt};
use crate::python::syntax::{self, StmtKind};

/// A class with more is taken to have unknown bases.
const MAX_ANCESTORS: usize = 40;

/// Bases that give a class no attribute.
const EMPTY_BASES: [&str; 2] = ["object", "ABC"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Class<'p> {
    pub stmt: Stmt<'p>,
}

impl<'p> Class<'p> {
    fn syntax(self) -> &'p syntax::Class {
        let StmtKind::Class(class) = self.stmt.kind() else { unreachable!("made only from a `class`") };
        class
    }

    pub fn name(self) -> &'p str {
        &self.syntax().name.text
    }

    pub fn bases(self) -> impl Iterator<Item = Expr<'p>> {
        self.syntax().bases.iter().map(move |&id| self.stmt.expr(id))
    }

    pub(super) fn body(self) -> impl Iterator<Item = Stmt<'p>> {
        self.syntax().body.iter().map(move |&id| self.stmt.at(id))
    }

    pub fn methods(self) -> impl Iterator<Item = Function<'p>> {
        self.body().filter_map(Stmt::as_function)
    }

    /// Whether a syntax error hides one of its members.
    pub fn is_incomplete(self) -> bool {
        self.body().any(|stmt| matches!(stmt.kind(), StmtKind::Error))
    }

    /// Itself, then its bases depth first: project classes, library names, and whatever is unknown.
    pub(super) fn lineage(self) -> Rc<[Origin<'p>]> {
        let program = self.stmt.file.program();
        let unknown = || [Origin::Class(self), Origin::Unknown].into();
        program.lineages.get(&program.budget, self, unknown, || {
            let mut lineage = vec![Origin::Class(self)];
            for base in self.bases().flat_map(Expr::origins) {
                let inherited = if let Origin::Class(class) = base { class.lineage() } else { [base].into() };
                // A shared ancestor comes after all of its heirs.
                lineage.retain(|seen| !inherited.contains(seen));
                lineage.extend(inherited.iter());
                if lineage.len() > MAX_ANCESTORS {
                    return unknown();
                }
            }
            lineage.into()
        })
    }

    /// Itself and its ancestors in the project, nearest first.
    pub fn ancestry(self) -> Vec<Self> {
        self.lineage()
            .iter()
            .filter_map(|origin| if let Origin::Class(class) = origin { Some(*class) } else { None })
            .collect()
    }

    /// Itself and its ancestors as far as they can be seen, in the order in which an attribute is looked up, and
    /// the name of the base at which sight ends. Whatever comes after that base may be hidden by it.
    pub fn up_to_first_outside_base(self) -> (Vec<Self>, Option<&'p str>) {
        let mut visible = Vec::new();
        for &origin in self.lineage().iter() {
            match origin {
                Origin::Class(class) => visible.push(class),
                Origin::Library(name) if EMPTY_BASES.contains(&name.leaf()) => {}
                Origin::Library(name) => return (visible, Some(name.leaf())),
                _ => {
                    let mut bases = visible.iter().rev().flat_map(|class| class.bases());
                    let name =
                        bases.find(|base| base.origins().contains(&origin)).and_then(Expr::written_name);
                    return (visible, name);
                }
            }
        }
        (visible, None)
    }

    /// What its own body binds `name` to.
    pub fn own_attribute(self, name: &str) -> Option<Origins<'p>> {
        self.member(name, None).map(Origins::from)
    }

    pub fn library_bases(self) -> Vec<LibraryName<'p>> {
        self.lineage().iter().filter_map(|origin| origin.as_library()).collect()
    }

    /// The method of that name, its own or inherited from the project.
    pub fn method(self, name: &str) -> Option<Function<'p>> {
        self.ancestry().into_iter().find_map(|class| class.own_method(name))
    }

    pub fn own_method(self, name: &str) -> Option<Function<'p>> {
        self.methods().filter(|method| method.name() == name).last()
    }

    /// Each `self.name` that one of its own methods assigns or updates.
    pub fn stores_to(self, name: &str) -> impl Iterator<Item = Expr<'p>> + use<'p> {
        let file = self.stmt.file;
        let stores = file.index().stores_within(name, &file.tree()[self.stmt.id].exprs).iter();
        stores
            .map(move |&(target, _)| file.expr(target))
            .filter(move |target| target.self_class() == Some(self))
    }
}

impl<'p> Expr<'p> {
    /// For `self.name` in a method, the method's class.
    pub fn self_class(self) -> Option<Class<'p>> {
        let (object, method) = (self.as_attribute()?.0.as_name()?, self.function()?);
        method.class().filter(|_| method.implicit_params() == 1 && method.params()[0].name.text == object)
    }
}
