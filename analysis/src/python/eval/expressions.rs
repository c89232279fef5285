//! Expressions.

use std::sync::Arc;

use super::heap::{Id, Kind, Object, SequenceKind, Slot, Table, Val};
use super::host::PlainPython;
use super::{Interpreter, Script, Template};
use crate::python::syntax::{
    self, CompareOp, Comprehension, ComprehensionKind, ExprId, ExprKind, FStringPart, Generator, StmtKind,
};
use crate::python::value::Value;
use crate::source::Source;

impl Interpreter<'_> {
    pub fn eval(&mut self, id: ExprId) -> Val {
        let outer_flow = std::mem::take(&mut self.flow);
        let mut value = self.at(self.tree[id].range, |this| {
            let mut value = this.spend(1).and_then(|()| this.compute(id)).unwrap_or_else(|| this.unknown());
            this.spend_on_text(value.as_str().map_or(0, str::len));
            if value.written.range != this.site.range
                || !Arc::ptr_eq(&value.written.source, &this.tree.source)
            {
                value.written = this.here();
            }
            value
        });
        value.derived_from.join(&std::mem::replace(&mut self.flow, outer_flow));
        self.flow.join(&value.derived_from);
        self.operands.extend(value.id());
        value
    }

    /// A container that is written out is not itself derived from what its parts read.
    pub fn written_out(&mut self, container: Val) -> Val {
        self.flow = Default::default();
        container
    }

    fn compute(&mut self, id: ExprId) -> Option<Val> {
        let tree = self.tree;
        match &tree[id].kind {
            ExprKind::None => Some(self.make(Kind::None)),
            ExprKind::Bool(value) => Some(self.make(Kind::Bool(*value))),
            ExprKind::Int(value) => Some(self.make(Kind::Int(*value))),
            ExprKind::Float(value) => Some(self.make(Kind::Float(*value))),
            ExprKind::Str(text) => match tree.text(tree[id].range) {
                written if !written.contains("{{") => Some(self.make(Kind::Str(text.clone()))),
                written if written.starts_with(['f', 'F']) => {
                    self.formatted_text(text).and_then(|text| self.new_text(text))
                }
                _ => self.new_text(self.script.host.fill(text)?),
            },
            ExprKind::FString(parts) => self.f_string(parts).and_then(|text| self.new_text(text)),
            ExprKind::Name(name) => self.read_name(name),
            ExprKind::List(items) => self.display(SequenceKind::List, items),
            ExprKind::Tuple(items) => self.display(SequenceKind::Tuple, items),
            ExprKind::Set(items) => self.set_display(items),
            ExprKind::Dict(pairs) => self.dict_display(pairs),
            ExprKind::Comprehension(comprehension) => self.comprehension(id, comprehension),
            ExprKind::Attribute { .. } | ExprKind::Subscript { .. } => {
                self.place(id).and_then(|place| self.load(&place))
            }
            ExprKind::Call { callee, args } => self.call_expression(*callee, args),
            ExprKind::Unary { op, operand } => {
                let operand = self.eval(*operand);
                self.unary(*op, &operand)
            }
            ExprKind::Binary { left, op, right } => {
                let (left, right) = (self.eval(*left), self.eval(*right));
                self.binary(&left, *op, &right)
            }
            ExprKind::And(left, right) => self.short_circuit(*left, false, *right),
            ExprKind::Or(left, right) => self.short_circuit(*left, true, *right),
            ExprKind::Compare { left, rest } => self.comparison_chain(*left, rest),
            ExprKind::Conditional { test, body, orelse } => {
                let test = self.eval(*test);
                match self.truth(&test) {
                    Some(truth) => Some(self.eval(if truth { *body } else { *orelse })),
                    None => self.perhaps_eval(&[*body, *orelse]),
                }
            }
            ExprKind::Lambda { params, .. } => Some(self.define_lambda(id, params)),
            ExprKind::Named { target, value } => {
                let value = self.eval(*value);
                self.assign(*target, value.clone(), None);
                Some(value)
            }
            ExprKind::Other => {
                let number: u128 = tree.text(tree[id].range).parse().ok()?;
                Some(self.make(Kind::LongInt(number.to_string().into())))
            }
            ExprKind::Slice { .. } | ExprKind::Starred(_) | ExprKind::Yield(_) | ExprKind::Await(_) => None,
        }
    }

    fn perhaps_eval(&mut self, exprs: &[ExprId]) -> Option<Val> {
        for &expr in exprs {
            self.perhaps(|this| this.eval(expr));
        }
        None
    }

    fn short_circuit(&mut self, left: ExprId, stops_on: bool, right: ExprId) -> Option<Val> {
        let left = self.eval(left);
        match self.truth(&left) {
            Some(truth) => Some(if truth == stops_on { left } else { self.eval(right) }),
            None => self.perhaps_eval(&[right]),
        }
    }

    fn comparison_chain(&mut self, left: ExprId, rest: &[(CompareOp, ExprId)]) -> Option<Val> {
        let mut left = self.eval(left);
        for (index, &(op, right)) in rest.iter().enumerate() {
            let right = self.eval(right);
            match self.compare(&left, op, &right) {
                Some(true) => left = right,
                Some(false) => return Some(self.make(Kind::Bool(false))),
                None => {
                    return self
                        .perhaps_eval(&rest[index + 1..].iter().map(|link| link.1).collect::<Vec<_>>());
                }
            }
        }
        Some(self.make(Kind::Bool(true)))
    }

    fn display(&mut self, shape: SequenceKind, exprs: &[ExprId]) -> Option<Val> {
        let (mut items, mut complete) = (Vec::with_capacity(exprs.len()), true);
        for &expr in exprs {
            if let ExprKind::Starred(inner) = self.tree[expr].kind {
                complete &= self.spread(inner, &mut items);
            } else {
                items.push(self.eval(expr));
            }
        }
        let sequence = self.new_sequence(shape, complete.then_some(items)?)?;
        Some(self.written_out(sequence))
    }

    /// Appends the items of `*expr`, and says whether they are known.
    pub fn spread(&mut self, expr: ExprId, items: &mut Vec<Val>) -> bool {
        let value = self.eval(expr);
        self.items(&value).map(|more| items.extend(more)).is_some()
    }

    /// To Python's parser, a template outside a string is a set in a set.
    fn set_display(&mut self, items: &[ExprId]) -> Option<Val> {
        if !matches!(items, [only] if matches!(self.tree[*only].kind, ExprKind::Set(_))) {
            return self.display(SequenceKind::Set, items);
        }
        match self.script.host.template(self.tree.text(self.site.range)) {
            Template::Placeholder(path) => Some(self.placeholder(path)),
            Template::Code(code) => self.literal(code),
            Template::Unknown => None,
            Template::Raises((class, message)) => self.raise(class, message),
        }
    }

    /// The value of the code that a template stands for.
    fn literal(&mut self, code: String) -> Option<Val> {
        // Parsing costs far more than a step, and a template in the code could go on for ever.
        self.spend(100 + code.len()).filter(|()| !code.contains("{{"))?;
        let source = Source::decode("literal.py".as_ref(), code.into_bytes()).ok()?;
        let tree = syntax::parse(source.into()).ok()?;
        let &[statement] = &*tree.body else { return None };
        let StmtKind::Expr(expr) = tree[statement].kind else { return None };
        let script = Script { tree: &tree, host: &PlainPython, environment: None, replaced: None, steps: 0 };
        let (value, steps) = script.evaluate(expr);
        self.spend(steps)?;
        let value: Value = value.ok()?.moved_to(&self.here());
        self.thaw(&value, false)
    }

    fn dict_display(&mut self, pairs: &[(Option<ExprId>, ExprId)]) -> Option<Val> {
        let dict = self.new_object(Object::Dict(Table::default()));
        for &(key, value) in pairs {
            match key {
                Some(key) => self.add_pair(dict.id()?, key, value),
                None => {
                    let other = self.eval(value);
                    self.update(dict.id()?, &other)
                }
            };
        }
        Some(self.written_out(dict))
    }

    fn add_pair(&mut self, dict: Id, key: ExprId, value: ExprId) -> Option<()> {
        let (key, value) = (self.eval(key), self.eval(value));
        match self.key(&key) {
            Some(known) => self.put(dict, known, Slot::new(key.written, value)),
            None => self.open(dict),
        }
    }

    fn comprehension(&mut self, id: ExprId, comprehension: &Comprehension) -> Option<Val> {
        let result = self.new_object(match comprehension.kind {
            ComprehensionKind::Dict => Object::Dict(Table::default()),
            _ => Object::Sequence(SequenceKind::List, Vec::new()),
        });
        let scope = self.new_scope();
        let outer = self.frame.scopes.clone();
        self.frame.scopes = outer.iter().copied().chain([scope]).collect();
        self.generate(comprehension, &comprehension.generators, scope, &result);
        self.frame.scopes = outer;

        let parent = self.tree[id].parent.map(|parent| &self.tree[parent].kind);
        let is_unpacked = matches!(&self.tree[self.tree[id].stmt].kind, StmtKind::Assign { targets, .. }
            if parent.is_none() && matches!(self.tree[targets[0]].kind, ExprKind::Tuple(_)));
        let shape = match comprehension.kind {
            ComprehensionKind::List | ComprehensionKind::Dict => return Some(result),
            ComprehensionKind::Set => SequenceKind::Set,
            ComprehensionKind::Generator
                if is_unpacked || matches!(parent, Some(ExprKind::Call { .. } | ExprKind::Starred(_))) =>
            {
                SequenceKind::Iterator
            }
            // A generator that is kept runs later, when its variables may have changed.
            ComprehensionKind::Generator => return Some(self.unknown_among([&result])),
        };
        self.operands.extend(result.id());
        let items = self.items(&result)?;
        self.new_sequence(shape, items)
    }

    fn generate(
        &mut self,
        comprehension: &Comprehension,
        generators: &[Generator],
        scope: Id,
        result: &Val,
    ) -> Option<()> {
        let Some((generator, inner)) = generators.split_first() else {
            return self.at(self.site.range, |this| match comprehension.key {
                Some(key) => this.add_pair(result.id()?, key, comprehension.element),
                None => {
                    let element = this.eval(comprehension.element);
                    this.edit_list(result, |items| items.push(element))
                }
            });
        };
        let iterable = self.eval(generator.iter);
        let turn = |this: &mut Self, item: Val| {
            this.at(this.site.range, |this| {
                this.spend(1)?;
                this.assign(generator.target, item, Some(scope));
                let fence = this.fence;
                let passes = generator.conditions.iter().all(|&condition| {
                    let condition = this.eval(condition);
                    this.truth(&condition).unwrap_or_else(|| {
                        this.fence = this.heap.len();
                        true
                    })
                });
                if passes {
                    this.generate(comprehension, inner, scope, result);
                }
                this.fence = fence;
                Some(())
            })
        };
        match self.items(&iterable) {
            Some(items) => items.into_iter().try_for_each(|item| turn(self, item))?,
            None => self.until_settled(|this| {
                let item = this.unknown_among([&iterable]);
                turn(this, item);
            }),
        }
        Some(())
    }

    fn f_string(&mut self, parts: &[FStringPart]) -> Option<String> {
        // Every field is evaluated even after an unknown one, for what it may edit.
        let pieces: Vec<_> = parts.iter().map(|part| self.f_string_part(part)).collect();
        pieces.into_iter().collect()
    }

    fn f_string_part(&mut self, part: &FStringPart) -> Option<String> {
        match part {
            FStringPart::Text(text) => self.formatted_text(text),
            FStringPart::Field { value, conversion, spec } => {
                let (value, spec) = (self.eval(*value), self.f_string(spec));
                self.format_field(&value, *conversion, &spec?)
            }
        }
    }

    /// The parser has already halved the braces of a template in an f-string.
    fn formatted_text(&mut self, text: &str) -> Option<String> {
        self.spend_on_text(text.len())?;
        let written = text.replace('{', "{{").replace('}', "}}");
        Some(self.script.host.fill(&written)?.replace("{{", "{").replace("}}", "}"))
    }
}
