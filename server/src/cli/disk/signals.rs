//! Holds back Ctrl-C and its like while a file is being written.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};

static STATE: LazyLock<io::Result<State>> = LazyLock::new(State::install);

struct State {
    /// While it is set, a signal ends the process at once, as it does by default.
    is_idle: Arc<AtomicBool>,
    /// The last signal, or 0.
    received: Arc<AtomicUsize>,
}

impl State {
    fn install() -> io::Result<Self> {
        let state = Self { is_idle: Arc::new(AtomicBool::new(true)), received: Arc::default() };
        #[cfg(unix)]
        {
            // A write past `ulimit -f` then fails, in place of ending the process halfway.
            flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
            state.watch(signal_hook::consts::SIGHUP)?;
        }
        TERM_SIGNALS.iter().try_for_each(|&signal| state.watch(signal))?;
        Ok(state)
    }

    fn watch(&self, signal: c_int) -> io::Result<()> {
        flag::register_usize(signal, Arc::clone(&self.received), signal as usize)?;
        flag::register_conditional_default(signal, Arc::clone(&self.is_idle))?;
        Ok(())
    }
}

/// Runs `work` to its end. A signal that arrives meanwhile ends the process afterwards.
pub fn deferred(work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    let state = STATE.as_ref().map_err(|error| io::Error::new(error.kind(), error.to_string()))?;
    state.is_idle.store(false, SeqCst);
    let result = work();
    state.is_idle.store(true, SeqCst);
    match state.received.load(SeqCst) {
        0 => result,
        signal => low_level::emulate_default_handler(signal as c_int),
    }
}
