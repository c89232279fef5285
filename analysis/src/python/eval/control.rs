//! Branches and loops, whether or not their conditions are known.

use rustc_hash::FxHashSet;

use super::Interpreter;
use super::heap::{Id, SequenceKind, Val};

use super::named_assignment;
use crate::python::syntax::{Block, ExprId, Handler, Identifier, StmtId, WithItem};

/// How a block ends.
pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return(Val),
}

impl Interpreter<'_> {
    pub fn branch(&mut self, branches: &[(ExprId, Block)], orelse: &[StmtId]) -> Flow {
        let outer = self.control.clone();
        let flow = self.choose_branch(branches, orelse);
        self.control = outer;
        flow
    }

    fn choose_branch(&mut self, branches: &[(ExprId, Block)], orelse: &[StmtId]) -> Flow {
        for (index, (test, body)) in branches.iter().enumerate() {
            match self.condition(*test) {
                Some(true) => return self.block(body),
                Some(false) => {}
                None => {
                    self.perhaps_run(|this| this.block(body));
                    for (test, body) in &branches[index + 1..] {
                        self.perhaps_run(|this| match this.condition(*test) {
                            Some(false) => Flow::Next,
                            _ => this.block(body),
                        });
                    }
                    self.perhaps_run(|this| this.block(orelse));
                    self.confirm_names(&branches[index..], orelse);
                    return Flow::Next;
                }
            }
        }
        self.block(orelse)
    }

    /// A name that every branch assigns is bound, though to what is unknown.
    fn confirm_names(&mut self, branches: &[(ExprId, Block)], orelse: &[StmtId]) -> Option<()> {
        let tree = self.tree;
        self.spend(tree[*orelse.last()?].end.0 as usize - tree[branches.first()?.0].stmt.0 as usize)?;
        let assigned = |block: &[StmtId]| -> FxHashSet<&str> {
            block.iter().filter_map(|&id| Some(named_assignment(tree, id)?.0)).collect()
        };
        let everywhere = branches.iter().fold(assigned(orelse), |names, (_, body)| &names & &assigned(body));
        let locals = Some(self.frame.locals).filter(|locals| *locals >= self.fence)?;
        for name in everywhere {
            if let Some(slot) = self.table_mut(locals)?.slots.get_mut(name) {
                slot.optional = false;
            }
        }
        Some(())
    }

    fn condition(&mut self, test: ExprId) -> Option<bool> {
        let test = self.eval(test);
        self.control.join(&test.derived_from);
        self.truth(&test)
    }

    pub fn for_loop(&mut self, target: ExprId, iter: ExprId, body: &[StmtId], orelse: &[StmtId]) -> Flow {
        let iterable = self.eval(iter);
        // A list is read as the loop goes, since the body may edit it.
        let is_list = matches!(self.sequence(&iterable), Some((SequenceKind::List, _)));
        let items = if is_list { None } else { self.items(&iterable) };
        let mut index = 0;
        self.repeat(body, orelse, |this| {
            let next = match &items {
                Some(items) => Some(items.get(index).cloned()),
                None if is_list => this.sequence(&iterable).map(|(_, items)| items.get(index).cloned()),
                None => None,
            };
            index += 1;
            // Once the body may have left the loop, it is unknown how far it gets.
            let next = next.filter(|_| !this.frame.may_leave);
            match next {
                Some(None) => return Some(false),
                Some(Some(mut item)) => {
                    item.derived_from.join(&iterable.derived_from);
                    this.assign(target, item, None);
                    return Some(true);
                }
                None => {}
            }
            let item = this.unknown_among([&iterable]);
            this.perhaps(|this| this.assign(target, item, None));
            None
        })
    }

    pub fn while_loop(&mut self, test: ExprId, body: &[StmtId], orelse: &[StmtId]) -> Flow {
        self.repeat(body, orelse, |this| {
            let test = this.eval(test);
            this.truth(&test)
        })
    }

    /// Runs a loop. `advance` starts a turn, and says whether there is one.
    fn repeat(
        &mut self,
        body: &[StmtId],
        orelse: &[StmtId],
        mut advance: impl FnMut(&mut Self) -> Option<bool>,
    ) -> Flow {
        let (fence, returns) = (self.fence, self.frame.possible_results.len());
        let outer_may_leave = std::mem::take(&mut self.frame.may_leave);
        let certain_end = loop {
            let flow = match self.at(self.site.range, |this| this.spend(1).and_then(|()| advance(this))) {
                Some(true) => self.block(body),
                Some(false) => break Some(None),
                None => break None,
            };
            match flow {
                _ if self.frame.may_leave => {
                    self.note_exit(flow);
                    break None;
                }
                Flow::Next | Flow::Continue => {}
                Flow::Break => break Some(Some(Flow::Next)),
                Flow::Return(_) => break Some(Some(flow)),
            }
        };
        if certain_end.is_none() {
            self.frame.may_leave = true;
            self.until_settled(|this| {
                advance(this);
                let flow = this.block(body);
                this.note_exit(flow);
            });
        }
        let may_return = self.frame.possible_results.len() > returns;
        self.frame.may_leave = outer_may_leave || may_return;
        self.fence = if may_return { self.heap.len() } else { fence };
        match certain_end {
            Some(Some(flow)) => flow,
            Some(None) => self.block(orelse),
            None => {
                self.perhaps_run(|this| this.block(orelse));
                Flow::Next
            }
        }
    }

    /// Runs code that may run any number of times, until another turn makes nothing more unknown.
    pub fn until_settled(&mut self, mut turn: impl FnMut(&mut Self)) {
        let (existing, mut oldest_loss) = (self.heap.len(), self.oldest_loss);
        // The second turn lets the unknowns that the first one stored pass on what they refer to.
        for number in 1.. {
            self.oldest_loss = Id::MAX;
            self.perhaps(&mut turn);
            oldest_loss = oldest_loss.min(self.oldest_loss);
            if number >= 2 && self.oldest_loss >= existing || self.spend(1).is_none() {
                break;
            }
        }
        self.oldest_loss = oldest_loss;
    }

    pub fn try_block(
        &mut self,
        body: &[StmtId],
        handlers: &[Handler],
        orelse: &[StmtId],
        finally: &[StmtId],
    ) -> Flow {
        let mut flow = Flow::Next;
        if handlers.is_empty() {
            flow = self.block(body);
        } else {
            // Exceptions are not followed, so any statement of the body may be the last to run.
            self.perhaps_run(|this| this.block(body));
            for handler in handlers {
                self.perhaps_run(|this| {
                    if let Some(target) = handler.target {
                        let exception = this.unknown();
                        this.assign(target, exception, None);
                    }
                    this.block(&handler.body)
                });
            }
            self.perhaps_run(|this| this.block(orelse));
        }
        match self.block(finally) {
            Flow::Next => flow,
            overriding => overriding,
        }
    }

    pub fn match_block(&mut self, subject: ExprId, cases: &[(Box<[Identifier]>, Block)]) -> Flow {
        self.eval(subject);
        for (captures, body) in cases {
            for name in captures {
                self.doubt_name(self.scope_for(&name.text), &name.text, name.range);
            }
            self.perhaps_run(|this| this.block(body));
        }
        Flow::Next
    }

    pub fn with_block(&mut self, items: &[WithItem], body: &[StmtId]) -> Flow {
        for item in items {
            let manager = self.eval(item.context);
            if let Some(target) = item.target {
                let value = self.unknown_among([&manager]);
                self.assign(target, value, None);
            }
        }
        self.block(body)
    }

    /// Runs a block that may not run. If it may leave its loop or function, the rest of that is in doubt too.
    fn perhaps_run(&mut self, run: impl FnOnce(&mut Self) -> Flow) {
        let flow = self.perhaps(run);
        self.note_exit(flow);
        if self.frame.may_leave {
            self.fence = self.heap.len();
        }
    }

    fn note_exit(&mut self, flow: Flow) {
        self.frame.may_leave |= !matches!(flow, Flow::Next);
        if let Flow::Return(value) = flow {
            self.frame.possible_results.push(value);
        }
    }
}
