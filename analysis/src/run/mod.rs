//! From a command to a trace of what the run would do.

mod formats;
mod launch;
mod trace;

pub use self::launch::{Entry, Launch, Word};
pub use self::trace::{Crash, Datum, Event, Fact, Gap, Origin, Stage, Trace};
