//! One start of Python, as a command describes it.

use std::path::PathBuf;

use crate::source::Location;

#[derive(Clone, Debug)]
pub struct Launch {
    pub entry: Entry,
    /// `sys.argv`, whose first word names the entry.
    pub arguments: Vec<Word>,
    /// The working folder, which is absolute.
    pub folder: PathBuf,
    /// The environment variables that the command or its launcher sets.
    pub variables: Vec<(String, String)>,
    /// How many processes the launcher starts. The first of them is followed.
    pub ranks: u32,
}

#[derive(Clone, Debug)]
pub enum Entry {
    /// A script or a notebook, by its absolute path.
    File(PathBuf),
    /// `python -m`.
    Module(String),
}

#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    /// Where a shell script or a settings file has it.
    pub location: Option<Location>,
}
