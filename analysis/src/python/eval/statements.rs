//! Statements, apart from branches, loops and imports.

use smol_str::SmolStr;
use text_size::{TextRange, TextSize};

use super::control::Flow;
use super::heap::{GLOBALS, Id, Kind, Object, SequenceKind, Val};
use super::{Cause, Interpreter, Unbound};
use crate::python::syntax::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind, Tree};
use crate::python::value::{Key, is_identifier};

impl Interpreter<'_> {
    pub fn block(&mut self, block: &[StmtId]) -> Flow {
        for &id in block {
            if self.frame.locals == GLOBALS {
                self.flow = Default::default();
            }
            match self.at(self.tree[id].range, |this| this.statement(id)) {
                Flow::Next => {}
                flow => return flow,
            }
        }
        Flow::Next
    }

    fn statement(&mut self, id: StmtId) -> Flow {
        if self.spend(1).is_none() {
            return Flow::Return(self.unknown());
        }
        match &self.tree[id].kind {
            _ if self.script.host.handles(id) => Flow::Next,
            StmtKind::If { branches, orelse } => self.branch(branches, orelse),
            StmtKind::For { target, iter, body, orelse } => self.for_loop(*target, *iter, body, orelse),
            StmtKind::While { test, body, orelse } => self.while_loop(*test, body, orelse),
            StmtKind::Try { body, handlers, orelse, finally } => {
                self.try_block(body, handlers, orelse, finally)
            }
            StmtKind::Match { subject, cases } => self.match_block(*subject, cases),
            StmtKind::With { items, body } => self.with_block(items, body),
            StmtKind::Return(Some(value)) => Flow::Return(self.eval(*value)),
            StmtKind::Return(None) => Flow::Return(self.make(Kind::None)),
            StmtKind::Break => Flow::Break,
            StmtKind::Continue => Flow::Continue,
            _ => {
                self.simple_statement(id);
                Flow::Next
            }
        }
    }

    fn simple_statement(&mut self, id: StmtId) -> Option<()> {
        let tree = self.tree;
        match &tree[id].kind {
            StmtKind::Expr(expr) => drop(self.eval(*expr)),
            StmtKind::Assign { targets, value } => self.assignment(targets, *value),
            StmtKind::AnnAssign { target, value } => self.assignment(&[*target], (*value)?),
            StmtKind::AugAssign { target, op, value } => self.augmented_assignment(*target, *op, *value)?,
            StmtKind::Delete(targets) => targets.iter().for_each(|target| self.delete(*target)),
            StmtKind::Assert(test) => {
                let test = self.eval(*test);
                if !self.truth(&test)? {
                    return self.raise("AssertionError", "the assertion is false");
                }
            }
            StmtKind::Raise(_) => return self.raise("Exception", "the config raises it here"),
            StmtKind::Function(function) => {
                let mut value = self.define_function(id, function);
                if !function.decorators.is_empty() {
                    value = self.unknown_among([&value]);
                }
                self.bind(
                    self.scope_for(&function.name.text),
                    &function.name.text,
                    function.name.range,
                    value,
                )?;
            }
            StmtKind::Class(class) => {
                let reach = self.mentioned(tree[id].exprs.clone(), &self.frame.scopes.clone());
                let value = self.new_object(Object::Unknown(reach));
                self.bind(self.scope_for(&class.name.text), &class.name.text, class.name.range, value)?;
            }
            StmtKind::Import(aliases) => aliases.iter().try_for_each(|alias| self.import(alias))?,
            StmtKind::ImportFrom { level, module, names } => self.import_from(*level, &module.text, names)?,
            StmtKind::Global(names) => {
                let is_global = tree.text(tree[id].range).starts_with("global");
                for name in names {
                    let enclosing = self.scope_of(&name.text, &self.frame.scopes).filter(|_| !is_global);
                    self.frame.declared.insert(name.text.clone(), enclosing.unwrap_or(GLOBALS));
                }
            }
            StmtKind::Error => self.broken_statement(),
            _ => {}
        }
        Some(())
    }

    fn assignment(&mut self, targets: &[ExprId], value: ExprId) {
        let mut value = self.eval(value);
        value.derived_from.join(&self.control);
        for &target in targets {
            self.assign(target, value.clone(), None);
        }
    }

    /// `scope` is that of a comprehension, whose variables are its own.
    pub fn assign(&mut self, target: ExprId, value: Val, scope: Option<Id>) {
        self.at(self.tree[target].range, |this| {
            this.operands.extend(value.id());
            match &this.tree[target].kind {
                ExprKind::Name(name) => {
                    this.assign_name(scope.unwrap_or_else(|| this.scope_for(name)), name, target, value)
                }
                ExprKind::Tuple(targets) | ExprKind::List(targets) => this.unpack(targets, &value, scope),
                _ => this.place(target).map(|place| this.store(&place, value)),
            }
        });
    }

    fn unpack(&mut self, targets: &[ExprId], value: &Val, scope: Option<Id>) -> Option<()> {
        let tree = self.tree;
        let starred = targets.iter().position(|target| matches!(tree[*target].kind, ExprKind::Starred(_)));
        let mut parts = self.unpacked(value, targets.len(), starred).unwrap_or_default().into_iter();
        for &target in targets {
            let part = parts.next().unwrap_or_else(|| self.unknown_among([value]));
            let target = if let ExprKind::Starred(inner) = tree[target].kind { inner } else { target };
            self.assign(target, part, scope);
        }
        self.spend(targets.len())
    }

    fn unpacked(&mut self, value: &Val, count: usize, starred: Option<usize>) -> Option<Vec<Val>> {
        let mut items = self.items(value)?;
        match starred {
            None if items.len() == count => {}
            Some(star) if items.len() + 1 >= count => {
                let rest = items.drain(star..star + items.len() + 1 - count).collect();
                items.insert(star, self.new_sequence(SequenceKind::List, rest)?);
            }
            _ => {
                return self
                    .raise("ValueError", format!("cannot unpack {} values into {count}", items.len()));
            }
        }
        Some(items)
    }

    fn augmented_assignment(&mut self, target: ExprId, op: BinaryOp, value: ExprId) -> Option<()> {
        let place = self.place(target);
        let left = match &place {
            Some(place) => self.load(place).unwrap_or_else(|| self.unknown()),
            None => self.eval(target),
        };
        let right = self.eval(value);
        let mut result =
            self.in_place(&left, op, &right).unwrap_or_else(|| self.unknown_among([&left, &right]));
        for variables in [&left.derived_from, &right.derived_from, &self.control] {
            result.derived_from.join(variables);
        }
        match place {
            Some(place) => self.store(&place, result),
            None => self.assign(target, result, None),
        }
        Some(())
    }

    fn delete(&mut self, target: ExprId) {
        self.at(self.tree[target].range, |this| match &this.tree[target].kind {
            ExprKind::Name(name) => this.remove(this.scope_for(name), &Key::Str(name.clone())),
            ExprKind::Tuple(targets) | ExprKind::List(targets) => {
                targets.iter().for_each(|target| this.delete(*target));
                None
            }
            _ => this.place(target).map(|place| this.erase(&place)),
        });
    }

    /// Whatever name starts a line of the broken text may have been assigned or edited there.
    fn broken_statement(&mut self) {
        let (here, scopes) = (self.here(), self.frame.scopes.clone());
        self.report(here.clone(), Cause::Syntax);
        let mut line_start = here.range.start();
        for line in here.text().split_inclusive('\n') {
            let code = line.trim_start();
            let (name, rest) = code.split_at(
                code.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(code.len()),
            );
            let (name, rest) = (SmolStr::new(name), rest.trim_start());
            let known = self.find(&name, &scopes);
            let starts_statement = code.len() == line.len() && !name.is_empty();
            let is_hosts = matches!(self.script.host.unbound(&name), Unbound::Unknown);
            if !is_hosts && (known.is_some() || starts_statement && rest.starts_with('=')) {
                let start = line_start + TextSize::of(line) - TextSize::of(code);
                self.doubt_name(
                    self.scope_for(&name),
                    &name,
                    TextRange::at(start, TextSize::of(name.as_str())),
                );
            }
            self.obscure(known.and_then(|value| value.id()).into_iter().collect());
            // An import, a block or an unpacking may bind any name.
            if starts_statement && (!is_identifier(&name) || !rest.starts_with(['=', '.', '['])) {
                self.table_mut(GLOBALS)
                    .into_iter()
                    .for_each(|globals| globals.opened_by = Some(here.clone()));
            }
            line_start += TextSize::of(line);
        }
    }
}

/// The name and the value of a plain `name = value`.
pub(crate) fn named_assignment(tree: &Tree, statement: StmtId) -> Option<(&str, ExprId)> {
    let StmtKind::Assign { targets, value } = &tree[statement].kind else { return None };
    let ExprKind::Name(name) = &tree[*targets.first()?].kind else { return None };
    Some((name, *value))
}
