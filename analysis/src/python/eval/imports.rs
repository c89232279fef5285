//! Imports. Nothing is ever loaded: a name is part of the library that is understood, a lazy reference,
//! or unknown.

use smol_str::{SmolStr, format_smolstr};

use super::heap::{Kind, Slot};
use super::library::member;
use super::{Import, Interpreter};
use crate::python::syntax::Alias;
use crate::python::value::{Key, ObjectKind};

impl Interpreter<'_> {
    pub fn import(&mut self, import: &Alias) -> Option<()> {
        self.spend(8)?;
        let path = &import.name.text;
        let (name, module) = match &import.alias {
            Some(alias) => (alias.text.clone(), path.clone()),
            None => path.split('.').next().map(|package| (package.into(), package.into()))?,
        };
        let kind = match self.script.host.import(path) {
            Import::Lazy { .. } => Kind::Reference(module),
            Import::Eager | Import::Kept => Kind::Native(module, ObjectKind::Module),
        };
        let range = import.alias.as_ref().unwrap_or(&import.name).range;
        self.bind(self.scope_for(&name), &name, range, self.make(kind))
    }

    pub fn import_from(&mut self, level: u32, module: &str, imports: &[Alias]) -> Option<()> {
        let module = format_smolstr!("{}{module}", ".".repeat(level as usize));
        let manner = self.script.host.import(&module);
        for import in imports {
            self.spend(8)?;
            let bound = import.alias.as_ref().unwrap_or(&import.name);
            let scope = self.scope_for(&bound.text);
            if import.name.text == "*" {
                if manner == (Import::Lazy { certain: true }) {
                    self.raise::<()>("ConfigParsingError", "`import *` is only allowed under `read_base()`");
                }
                return self.open(scope);
            }
            let path: SmolStr = format_smolstr!("{module}.{}", import.name.text);
            let kind =
                if let Import::Lazy { .. } = manner { Some(Kind::Reference(path)) } else { member(&path) };
            // A function or a module would be dropped, and it may be either.
            let optional = kind.is_none() && manner == Import::Eager;
            let value = kind.map(|kind| self.make(kind)).unwrap_or_else(|| self.unknown_among([]));
            let slot = Slot { optional, ..Slot::new(self.tree.location(bound.range), value) };
            self.put(scope, Key::Str(bound.text.clone()), slot)?;
        }
        Some(())
    }
}
