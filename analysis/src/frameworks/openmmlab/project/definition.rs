//! A class or function that a project registers.

use std::path::Path;
use std::sync::Arc;

use crate::TextRange;
use crate::python::syntax::{
    Arg, ArgKind, Class, Expr, ExprId, ExprKind, Function, ParamKind, StmtId, StmtKind, Tree,
};
use crate::source::{Location, Source};
use memchr::memmem;

use super::Project;
use crate::frameworks::openmmlab::facts::Facts;

pub(super) const REGISTER: &str = "register_module";

/// Ends a chain of classes that inherit from each other in a circle.
const MAX_ANCESTORS: usize = 16;

#[derive(Clone)]
pub struct Definition {
    pub(super) tree: Arc<Tree>,
    name: TextRange,
    /// Its class statement, if it is a class of this file.
    class: Option<StmtId>,
}

/// A class with those that it inherits from.
pub struct Lineage {
    /// The project's own, the class itself first.
    pub(super) classes: Vec<Definition>,
    /// The name of the first class that is not the project's, unless several bases leave that unclear.
    pub(super) root: Option<String>,
}

impl Definition {
    /// Finds `@X.register_module()` over the name, `@X.register_module('name')`, and the plain call.
    pub(super) fn registered(tree: &Arc<Tree>, name: &str) -> Option<Self> {
        tree.exprs.iter().zip((0..).map(ExprId)).find_map(|(expr, id)| {
            let (callee, args) = match &expr.kind {
                ExprKind::Call { callee, args } => (*callee, &**args),
                // The oldest releases take the decorator without parentheses.
                ExprKind::Attribute { .. } if expr.parent.is_none() => (id, &[][..]),
                _ => return None,
            };
            let callee = if let ExprKind::Call { callee, .. } = tree[callee].kind { callee } else { callee };
            last_name(tree, callee).filter(|&it| it == REGISTER)?;

            let own = match &tree[expr.stmt].kind {
                StmtKind::Class(class) => Some(Self::new(tree, class.name.range, Some(expr.stmt))),
                StmtKind::Function(function) => Some(Self::new(tree, function.name.range, None)),
                _ => args.iter().rev().find_map(|arg| {
                    let target = last_name(tree, arg.value)?;
                    Self::class_in(tree, target).or_else(|| Some(Self::new(tree, arg.range, None)))
                }),
            }?;
            let mut stated = args.iter().flat_map(|arg| strings(tree, arg.value)).peekable();
            let is_named = match stated.peek() {
                Some(_) => stated.any(|it| it == name),
                None => tree.text(own.name).rsplit(['.', '=']).next() == Some(name),
            };
            is_named.then_some(own)
        })
    }

    pub fn location(&self) -> Location {
        self.tree.location(self.name)
    }

    pub fn path(&self) -> &Path {
        self.tree.source.path()
    }

    fn new(tree: &Arc<Tree>, name: TextRange, class: Option<StmtId>) -> Self {
        Self { tree: Arc::clone(tree), name, class }
    }

    fn class_in(tree: &Arc<Tree>, name: &str) -> Option<Self> {
        tree.body.iter().find_map(|&id| match &tree[id].kind {
            StmtKind::Class(class) if class.name.text == name => {
                Some(Self::new(tree, class.name.range, Some(id)))
            }
            _ => None,
        })
    }

    pub(super) fn class(&self) -> Option<&Class> {
        if let StmtKind::Class(class) = &self.tree[self.class?].kind { Some(class) } else { None }
    }

    /// Every expression in the class.
    pub(super) fn exprs(&self) -> &[Expr] {
        self.class.map_or(&[], |class| self.exprs_of(class))
    }

    fn exprs_of(&self, statement: StmtId) -> &[Expr] {
        let ids = &self.tree[statement].exprs;
        &self.tree.exprs[ids.start as usize..ids.end as usize]
    }

    fn method(&self, name: &str) -> Option<(StmtId, &Function)> {
        self.class()?.body.iter().find_map(|&id| match &self.tree[id].kind {
            StmtKind::Function(function) if function.name.text == name => Some((id, &**function)),
            _ => None,
        })
    }

    /// `__init__`, and the arguments that it passes to its parent's.
    pub(super) fn constructor(&self) -> Option<(&Function, &[Arg])> {
        let (id, function) = self.method("__init__")?;
        let passed = self.exprs_of(id).iter().find_map(|expr| match &expr.kind {
            ExprKind::Call { callee, args } if last_name(&self.tree, *callee) == Some("__init__") => {
                Some(&**args)
            }
            _ => None,
        });
        Some((function, passed.unwrap_or_default()))
    }

    /// Whether `**kwargs` goes to the parent's constructor and nowhere else.
    fn only_forwards(&self, kwargs: &str) -> bool {
        let (Some((id, _)), Some((_, passed))) = (self.method("__init__"), self.constructor()) else {
            return false;
        };
        let is_kwargs = |expr: &Expr| matches!(&expr.kind, ExprKind::Name(name) if name == kwargs);
        self.exprs_of(id).iter().filter(|expr| is_kwargs(expr)).count() == 1
            && passed.iter().any(|arg| arg.kind == ArgKind::DoubleStar && is_kwargs(&self.tree[arg.value]))
    }

    /// The name that its one base class had where it was defined.
    fn base_name(&self) -> Option<&str> {
        let [base] = *self.class()?.bases else { return None };
        let name = last_name(&self.tree, base)?;
        let imports = self.tree.stmts.iter().flat_map(|stmt| match &stmt.kind {
            StmtKind::ImportFrom { names, .. } => &**names,
            _ => &[],
        });
        let mut renamed = imports.filter(|it| it.alias.as_ref().is_some_and(|alias| alias.text == name));
        Some(renamed.next().map_or(name, |import| &import.name.text))
    }
}

impl Project<'_> {
    pub fn lineage(&self, definition: Definition, facts: Facts) -> Lineage {
        let mut classes = vec![definition];
        while let Some(child) = classes.last()
            && let Some(name) = child.base_name().filter(|_| classes.len() < MAX_ANCESTORS)
        {
            let is_new =
                |parent: &Definition| classes.iter().all(|seen| seen.location() != parent.location());
            let local = Definition::class_in(&child.tree, name).filter(is_new);
            let registered = || {
                let may_be_own =
                    !facts.has_type(name) || facts.framework.is_some_and(|it| self.has_copy_of(it));
                may_be_own.then(|| self.definition(name, facts.framework))?.filter(is_new)
            };
            match local.or_else(registered) {
                Some(parent) => classes.push(parent),
                None => return Lineage { root: Some(name.to_owned()), classes },
            }
        }
        Lineage { classes, root: None }
    }
}

impl Lineage {
    /// Whether one of the project's classes defines any of the methods.
    pub fn overrides(&self, methods: &[&str]) -> bool {
        self.classes.iter().any(|class| methods.iter().any(|name| class.method(name).is_some()))
    }

    /// Whether any of the classes, or the root, has one of the names.
    pub fn includes(&self, names: &[&str]) -> bool {
        self.names().any(|name| names.contains(&name))
    }

    /// Whether it builds on a head of the framework, and not on `nn.Module` or on code out of sight.
    pub fn is_rooted_in(&self, facts: Facts) -> bool {
        self.includes(&["BaseDecodeHead", "BaseCascadeDecodeHead"])
            || self.names().any(|name| facts.has_type(name))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.classes.iter().map(|class| class.tree.text(class.name)).chain(self.root.as_deref())
    }

    /// As [`Facts::keywords`].
    pub fn keywords(&self, facts: Facts) -> Option<Vec<String>> {
        let mut keywords = Vec::new();
        for class in &self.classes {
            let Some((function, _)) = class.constructor() else { continue };
            keywords.extend(function.params.iter().map(|param| param.name.text.to_string()));
            match function.params.iter().find(|param| param.kind == ParamKind::Kwargs) {
                _ if !function.decorators.is_empty() => return None,
                Some(kwargs) if class.only_forwards(&kwargs.name.text) => {}
                Some(_) => return None,
                None => return Some(keywords),
            }
        }
        keywords.extend(facts.keywords(self.root.as_deref()?)?.into_iter().map(str::to_owned));
        Some(keywords)
    }
}

/// Whether `name` follows `class` or `def`, or stands in a register call. This spares most files a parse.
pub(super) fn may_define(source: &Source, name: &str) -> bool {
    let text = source.text();
    memmem::find_iter(text.as_bytes(), name).any(|start| {
        let (before, after) = (&text[..start], &text[start + name.len()..]);
        let mut recent_lines = before.rsplit('\n').take(3);
        !after.starts_with(|next: char| next.is_alphanumeric() || next == '_')
            && (before.ends_with("class ")
                || before.ends_with("def ")
                || recent_lines.any(|line| line.contains(REGISTER)))
    })
}

/// The `c` of `a.b.c`.
fn last_name(tree: &Tree, id: ExprId) -> Option<&str> {
    match &tree[id].kind {
        ExprKind::Name(name) | ExprKind::Attribute { name, .. } => Some(name),
        _ => None,
    }
}

/// A string, or the strings in a list.
fn strings(tree: &Tree, id: ExprId) -> Vec<&str> {
    match &tree[id].kind {
        ExprKind::Str(text) => vec![text],
        ExprKind::List(items) | ExprKind::Tuple(items) => {
            items.iter().flat_map(|&item| strings(tree, item)).collect()
        }
        _ => Vec::new(),
    }
}
