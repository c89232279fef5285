//! The one interpreter: runs a Python file forwards, without running anything for real.
//!
//! Nothing here unwinds. An operation that is not understood, or that would raise, gives `None`, and the
//! expression around it becomes unknown. Code that may or may not run is run with [`Interpreter::perhaps`],
//! under which each write leaves an unknown behind. What a config loader adds to the language, such as
//! `_base_`, comes from a [`Host`].

mod access;
mod calls;
mod compare;
mod control;
mod convert;
mod expressions;
mod heap;
mod host;
mod imports;
mod library;
mod names;
mod operators;
mod statements;
mod uncertainty;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use text_size::TextRange;

use self::calls::Frame;
use self::heap::{Id, Kind, Object, Table, Val};
pub(crate) use self::host::{Exception, Host, Import, Prelude, Template, Unbound};
pub(crate) use self::library::DELETE_KEY;
pub use self::names::Assignment;
use self::names::Bindings;
pub(crate) use self::statements::named_assignment;
use crate::python::syntax::{ExprId, Tree};
use crate::python::value::{Data, Dict, Limit, Value, Variables};
use crate::source::Location;

/// More would tell the user nothing new.
const MAX_FAILURES: usize = 100;

/// Environment variables by name.
pub(crate) type Environ = BTreeMap<String, String>;

/// One file, ready to be run.
pub(crate) struct Script<'a> {
    pub tree: &'a Tree,
    pub host: &'a dyn Host,
    /// `None` leaves environment variables unknown.
    pub environment: Option<&'a Environ>,
    /// A top-level name, and the value that every assignment to it is to give instead.
    pub replaced: Option<(&'a str, &'a Value)>,
    /// The steps that count against the limit before it starts.
    pub steps: usize,
}

/// What running a file leaves behind.
#[derive(Default)]
pub(crate) struct Outcome {
    pub globals: Dict,
    /// What the run made of [`Prelude::Object`], if there was one.
    pub prelude: Option<Arc<Dict>>,
    pub assignments: Vec<Assignment>,
    /// The globals that were read.
    pub reads: FxHashSet<SmolStr>,
    /// The prelude's names that were read or edited, through its object or a placeholder.
    pub prelude_reads: FxHashSet<SmolStr>,
    pub failures: Vec<Failure>,
    pub steps: usize,
}

/// A place at which the file would certainly stop.
pub(crate) struct Failure {
    pub location: Location,
    pub cause: Cause,
}

pub(crate) enum Cause {
    Syntax,
    /// The file was given up, and all its values are unknown.
    Limit(Limit),
    Raises(Exception),
}

impl Script<'_> {
    pub fn run(self) -> Outcome {
        let mut interpreter = Interpreter::new(self);
        interpreter.load_prelude();
        interpreter.block(&interpreter.tree.body);
        interpreter.finish()
    }

    /// The value of one expression, with only the builtins in scope, and the steps that it took.
    pub fn evaluate(self, expr: ExprId) -> (Result<Value, Failure>, usize) {
        let mut interpreter = Interpreter::new(self);
        let value = interpreter.eval(expr);
        let value = interpreter.snapshot(&value).unwrap_or_else(|| Value::new(Data::Unknown, value.origin));
        (interpreter.failures.pop().map_or(Ok(value), Err), interpreter.steps)
    }
}

/// The expression or statement that is being run.
#[derive(Clone, Copy, Default)]
struct Site {
    range: TextRange,
    /// Where its operands start in [`Interpreter::operands`].
    first_operand: usize,
}

struct Interpreter<'a> {
    script: Script<'a>,
    tree: &'a Tree,
    heap: Vec<Object>,
    /// The host's [`Prelude::Object`], with its name.
    prelude: Option<(&'static str, Val)>,
    frame: Frame,
    bindings: Bindings,
    site: Site,
    /// The objects that the expressions in progress were given. An unknown result may refer to any of them.
    operands: Vec<Id>,
    /// The variables that the expression in progress has read.
    flow: Variables,
    /// The variables that decided to run the current block.
    control: Variables,
    /// Objects below this id are older than the innermost uncertain code. Zero while the code is certain.
    fence: Id,
    /// The oldest object that has lost something known, by which a loop sees that it has settled.
    oldest_loss: Id,
    steps: usize,
    depth: usize,
    halted: bool,
    failures: Vec<Failure>,
}

impl<'a> Interpreter<'a> {
    fn new(script: Script<'a>) -> Self {
        Self {
            tree: script.tree,
            heap: vec![Object::Dict(Table::default())],
            prelude: None,
            frame: Frame::default(),
            bindings: Bindings::default(),
            site: Site::default(),
            operands: Vec::new(),
            flow: Variables::default(),
            control: Variables::default(),
            fence: 0,
            oldest_loss: Id::MAX,
            steps: script.steps,
            depth: 0,
            halted: false,
            failures: Vec::new(),
            script,
        }
    }

    fn here(&self) -> Location {
        self.tree.location(self.site.range)
    }

    /// A value that the current expression made.
    fn make(&self, kind: Kind) -> Val {
        Val { kind, origin: self.here(), written: self.here(), derived_from: Variables::default() }
    }

    /// Runs the code at `range` one level deeper, as the current site.
    fn at<T>(&mut self, range: TextRange, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.site, Site { range, first_operand: self.operands.len() });
        self.depth += 1;
        if self.depth > Limit::Recursion.amount() {
            self.halt::<()>(Limit::Recursion);
        }
        let result = run(self);
        self.depth -= 1;
        self.operands.truncate(self.site.first_operand);
        self.site = outer;
        result
    }

    /// Descends into a value, which may contain itself.
    fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.spend(1)?;
        if self.depth > Limit::Recursion.amount() {
            return self.halt(Limit::Depth);
        }
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        result
    }

    /// Call it before doing the work, so that nothing huge is ever allocated.
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.halted || self.steps > Limit::Steps.amount() { self.halt(Limit::Steps) } else { Some(()) }
    }

    fn spend_on_text(&mut self, bytes: usize) -> Option<()> {
        self.spend(bytes / Limit::BYTES_PER_VALUE)
    }

    fn halt<T>(&mut self, limit: Limit) -> Option<T> {
        if !std::mem::replace(&mut self.halted, true) {
            self.failures.push(Failure { location: self.here(), cause: Cause::Limit(limit) });
        }
        None
    }

    fn raise<T>(&mut self, class: &'static str, message: impl Into<String>) -> Option<T> {
        self.report(self.here(), Cause::Raises((class, message.into())));
        None
    }

    /// Keeps a failure if the code that has it certainly runs.
    fn report(&mut self, location: Location, cause: Cause) {
        let is_new = || !self.failures.iter().any(|known| known.location == location);
        if self.fence == 0 && !self.halted && self.failures.len() < MAX_FAILURES && is_new() {
            self.failures.push(Failure { location, cause });
        }
    }
}
