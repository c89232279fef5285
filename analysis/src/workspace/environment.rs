//! Finds a Python environment and the folders that it imports from, without starting it.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::{Reader, Workspace, normalize};
use crate::cache_key;

const INTERPRETERS: [&str; 3] = ["python", "python3", "python.exe"];
/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// What the user and the shell say about where Python is. All paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// An interpreter or an environment's folder. If there is one, no other environment is consulted.
    named: Option<PathBuf>,
    /// `VIRTUAL_ENV` and `CONDA_PREFIX`.
    active: Vec<PathBuf>,
    path: Vec<PathBuf>,
    python_path: Vec<PathBuf>,
    home: Option<PathBuf>,
}

impl Machine {
    pub fn of_process() -> Arc<Self> {
        static PROCESS: LazyLock<Arc<Machine>> = LazyLock::new(|| {
            let folders = |names: &[&str]| {
                let lists: Vec<_> = names.iter().filter_map(env::var_os).collect();
                let folders = lists.iter().flat_map(env::split_paths);
                folders.filter(|folder| folder.is_absolute()).map(|folder| normalize(&folder)).collect()
            };
            Arc::new(Machine {
                named: None,
                active: folders(&["VIRTUAL_ENV", "CONDA_PREFIX"]),
                path: folders(&["PATH"]),
                python_path: folders(&["PYTHONPATH"]),
                home: env::home_dir(),
            })
        });
        Arc::clone(&PROCESS)
    }

    /// The same machine, on which `python` is the one environment: an interpreter or an environment's folder.
    pub fn with_python(&self, python: &Path) -> Self {
        Self { named: Some(python.to_owned()), ..self.clone() }
    }
}

impl Workspace {
    /// The same files with `python` as the environment, unless the user has named one.
    pub fn preferring(&self, python: &Path) -> Option<Self> {
        self.machine
            .named
            .is_none()
            .then(|| Self::on(self.machine.with_python(python), Arc::clone(&self.files)))
    }
}

cache_key!(InstalledFor(PathBuf) -> Arc<[PathBuf]>);
cache_key!(ImportFoldersOf(PathBuf) -> Arc<[PathBuf]>);

impl Reader<'_> {
    /// The folders that hold the installed packages for the project at `root`, in the order of search.
    pub(super) fn installed_folders(&self, root: &Path) -> Arc<[PathBuf]> {
        self.memo(InstalledFor(root.to_owned()), |reader| {
            let machine = &reader.workspace.machine;
            let environments = match &machine.named {
                Some(named) => vec![named.clone()],
                None => {
                    let own = [".venv", "venv"].map(|name| root.join(name));
                    machine
                        .active
                        .iter()
                        .cloned()
                        .chain(own)
                        .chain(reader.program_on_path(&INTERPRETERS))
                        .collect()
                }
            };
            let installed = environments.iter().flat_map(|python| reader.import_folders(python).to_vec());
            machine.python_path.iter().cloned().chain(installed).collect()
        })
    }

    /// The first of the programs that a shell would start by one of these names.
    pub fn program_on_path(&self, names: &[&str]) -> Option<PathBuf> {
        let folders = &self.workspace.machine.path;
        let mut programs = names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
        programs.find(|program| self.is_file(program))
    }

    /// The folders that hold the packages of `python`, which is an interpreter or an environment's folder.
    /// Empty if it is neither.
    pub fn import_folders(&self, python: &Path) -> Arc<[PathBuf]> {
        self.memo(ImportFoldersOf(python.to_owned()), |reader| {
            let environment = Environment::of(reader, python);
            let base = environment.shared_base(reader);
            let mut folders = Vec::new();
            for site in [environment].iter().chain(&base).flat_map(|environment| environment.sites(reader)) {
                let entries = reader.list(&site);
                let editable = entries.iter().flat_map(|(file, _)| editable_roots(reader, &site, file));
                folders.extend([site.clone()].into_iter().chain(editable));
            }
            folders.into()
        })
    }
}

struct Environment {
    prefix: PathBuf,
    /// `python3.10`, if the interpreter's name tells. A system has the folders of several versions.
    version: Option<String>,
}

impl Environment {
    /// Python takes a `pyvenv.cfg` near the path by which it was started, and otherwise follows the links.
    fn of(reader: &Reader, python: &Path) -> Self {
        if !reader.is_file(python) {
            return Self { prefix: python.to_owned(), version: None };
        }
        let mut interpreter = python.to_owned();
        for _ in 0..MAX_LINKS {
            let is_virtual = reader.is_file(&prefix_of(&interpreter).join("pyvenv.cfg"));
            match reader.link_target(&interpreter) {
                Some(target) if !is_virtual => {
                    interpreter = normalize(&interpreter.with_file_name("").join(target))
                }
                _ => break,
            }
        }
        let name = interpreter.file_name().unwrap_or_default().to_string_lossy();
        let version =
            if name.starts_with("python3.") && !name.ends_with(".exe") { Some(name.into()) } else { None };
        Self { prefix: prefix_of(&interpreter).to_owned(), version }
    }

    /// The environment that a virtual one was made from, if it sees that one's packages.
    fn shared_base(&self, reader: &Reader) -> Option<Self> {
        let config = reader.source(&self.prefix.join("pyvenv.cfg")).ok()?;
        let value = |key: &str| {
            let mut pairs = config.text().lines().filter_map(|line| line.split_once('='));
            pairs.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim())
        };
        if !value("include-system-site-packages")?.eq_ignore_ascii_case("true") {
            return None;
        }
        let home = Path::new(value("home")?);
        let python = INTERPRETERS.iter().map(|name| home.join(name)).find(|python| reader.is_file(python))?;
        Some(Self::of(reader, &python))
    }

    /// Its `site-packages` in the layouts of POSIX, Debian, Red Hat and Windows, after that of `pip --user`.
    fn sites(&self, reader: &Reader) -> Vec<PathBuf> {
        let versions = match &self.version {
            Some(version) => vec![version.clone()],
            None => {
                let entries = reader.list(&self.prefix.join("lib"));
                let names = entries.iter().filter_map(|(folder, _)| folder.file_name()?.to_str());
                names.filter(|name| name.starts_with("python")).map(str::to_owned).collect()
            }
        };
        let is_virtual = reader.is_file(&self.prefix.join("pyvenv.cfg"));
        let mut sites = Vec::new();
        for version in &versions {
            if let Some(home) = reader.workspace.machine.home.as_ref().filter(|_| !is_virtual) {
                sites.push(home.join(".local/lib").join(version).join("site-packages"));
            }
            for (lib, site) in [
                ("local/lib", "dist-packages"),
                ("local/lib", "site-packages"),
                ("lib", "site-packages"),
                ("lib64", "site-packages"),
                ("lib", "dist-packages"),
            ] {
                sites.push(self.prefix.join(lib).join(version).join(site));
            }
        }
        sites.extend(["lib/python3/dist-packages", "Lib/site-packages"].map(|site| self.prefix.join(site)));
        sites.retain(|site| reader.is_folder(site));
        sites
    }
}

/// An interpreter lies in `bin` or `Scripts`, but conda's on Windows lies in the prefix itself.
fn prefix_of(interpreter: &Path) -> &Path {
    let folder = interpreter.parent().unwrap_or(interpreter);
    match folder.parent() {
        Some(prefix) if folder.ends_with("bin") || folder.ends_with("Scripts") => prefix,
        _ => folder,
    }
}

/// The checkouts to which a file in `site-packages` points, in each form that `pip install -e` has had.
fn editable_roots(reader: &Reader, site: &Path, file: &Path) -> Vec<PathBuf> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_finder = name.starts_with("__editable__") && name.ends_with("_finder.py");
    let is_list = name.ends_with(".pth") || name.ends_with(".egg-link");
    if !is_finder && !is_list {
        return Vec::new();
    }
    let Ok(source) = reader.source(file) else { return Vec::new() };
    let lines = source.text().lines().map(str::trim);
    if is_list {
        let paths =
            lines.filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("import "));
        return paths.map(|path| normalize(&site.join(path))).collect();
    }
    // MAPPING = {'mmseg': '/src/mmsegmentation/mmseg'}
    let strings =
        lines.filter(|line| line.starts_with("MAPPING")).flat_map(|line| line.split('\'').skip(3).step_by(4));
    strings
        .filter_map(|package| Some(normalize(Path::new(&package.replace(r"\\", r"\")).parent()?)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::super::Overlay;
    use super::*;

    const FILES: [(&str, &str); 13] = [
        ("/conda/bin/python", ""),
        ("/conda/lib/python3.10/site-packages/a.py", ""),
        ("/home/.local/lib/python3.10/site-packages/a.py", ""),
        ("/p/.venv/pyvenv.cfg", "home = /usr/bin\ninclude-system-site-packages = false"),
        ("/p/.venv/lib/python3.10/site-packages/a.py", ""),
        ("/shared/pyvenv.cfg", "home = /win\ninclude-system-site-packages = true"),
        ("/shared/Scripts/python.exe", ""),
        ("/shared/Lib/site-packages/a.py", ""),
        ("/win/python.exe", ""),
        ("/win/Lib/site-packages/fork.egg-link", "/src/fork\n."),
        ("/usr/bin/python3.8", ""),
        ("/usr/local/lib/python3.8/dist-packages/a.py", ""),
        ("/usr/local/lib/python3.6/dist-packages/a.py", ""),
    ];

    fn installed(machine: Machine) -> Vec<PathBuf> {
        let workspace = Workspace::on(machine, Arc::new(FILES.into_iter().collect::<Overlay>()));
        workspace.reader().installed_folders(Path::new("/p")).to_vec()
    }

    fn paths(paths: &[&str]) -> Vec<PathBuf> {
        paths.iter().map(PathBuf::from).collect()
    }

    #[test]
    fn the_active_environment_comes_before_the_projects_and_that_before_the_path() {
        let machine = Machine {
            active: paths(&["/conda"]),
            path: paths(&["/nowhere", "/win"]),
            home: Some("/home".into()),
            ..Machine::default()
        };
        let expected = [
            "/home/.local/lib/python3.10/site-packages",
            "/conda/lib/python3.10/site-packages",
            "/p/.venv/lib/python3.10/site-packages",
            "/win/Lib/site-packages",
            "/src/fork",
        ];
        assert_eq!(installed(machine)[..5], paths(&expected));
    }

    #[test]
    fn a_named_interpreter_is_the_only_environment() {
        let machine = Machine { active: paths(&["/conda"]), ..Machine::default() };
        let named = |python: &str| installed(machine.with_python(Path::new(python)));
        assert_eq!(named("/usr/bin/python3.8"), paths(&["/usr/local/lib/python3.8/dist-packages"]));
        assert_eq!(named("/conda/bin/python"), named("/conda"));
        assert_eq!(
            named("/shared/Scripts/python.exe")[..2],
            paths(&["/shared/Lib/site-packages", "/win/Lib/site-packages"])
        );
    }
}
