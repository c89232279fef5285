//! Lines of simple statements, and going on after an error.

use super::lexer::Kind;
use super::parser::{Enclosure, Parsed, Parser, Scope};
use super::targets::{Expr, Noun};

/// What the block under a broken line is taken to lie in: it refuses no `return`, `await` or `break`.
const UNKNOWN_ENCLOSURE: Enclosure = Enclosure { scope: Scope::AsyncFunction, is_in_loop: true };

impl Parser<'_> {
    /// Up to the end of the block.
    pub fn statements(&mut self) {
        while !self.is_exhausted() && !self.is_at_kind(Kind::Dedent) {
            let _ = self.nested(|this| this.statement().inspect_err(|_| this.skip_statement()));
        }
    }

    /// Passes over the rest of a broken line and its further clauses. Their blocks are still checked.
    pub fn skip_statement(&mut self) {
        loop {
            while !matches!(self.current().kind, Kind::Indent | Kind::Dedent | Kind::End)
                && self.advance().kind != Kind::Newline
            {}
            if self.eat_kind(Kind::Indent) {
                self.within(UNKNOWN_ENCLOSURE, Self::statements);
                self.eat_kind(Kind::Dedent);
            }
            if !matches!(self.current().text, "elif" | "else" | "except" | "finally") {
                return;
            }
        }
    }

    pub fn simple_statements(&mut self) -> Parsed {
        self.simple_statement()?;
        while self.eat(";") && !self.is_at_kind(Kind::Newline) {
            self.simple_statement()?;
        }
        self.expect_kind(Kind::Newline).map(drop)
    }

    fn simple_statement(&mut self) -> Parsed {
        let first = self.current();
        let is_future = first.text == "from" && self.peek().text == "__future__";
        self.is_in_preamble &= is_future || first.kind == Kind::String;
        if is_future && !self.is_in_preamble {
            self.forbid(first.range, "from __future__ imports must occur at the beginning of the file");
        }
        let rest: fn(&mut Self) -> Parsed = match first.text {
            "pass" => |_| Ok(()),
            "break" | "continue" => Self::jump,
            "return" => Self::return_value,
            "raise" => Self::raise_value,
            "assert" => Self::assertion,
            "del" => Self::deleted,
            "global" | "nonlocal" => Self::declared,
            "import" => Self::import,
            "from" => Self::import_from,
            "type" if self.peek().kind == Kind::Name => Self::type_alias,
            _ => return self.assignment_or_expression(),
        };
        self.position += 1;
        rest(self)
    }

    fn jump(&mut self) -> Parsed {
        let keyword = self.previous();
        match keyword.text {
            _ if self.enclosure.is_in_loop => {}
            "break" => self.forbid(keyword.range, "'break' outside loop"),
            _ => self.forbid(keyword.range, "'continue' not properly in loop"),
        }
        Ok(())
    }

    fn return_value(&mut self) -> Parsed {
        if matches!(self.enclosure.scope, Scope::Module | Scope::Class) {
            self.forbid(self.previous().range, "'return' outside function");
        }
        if self.current().starts_expression() {
            let value = self.bare_tuple()?;
            self.check_value(value);
        }
        Ok(())
    }

    fn raise_value(&mut self) -> Parsed {
        if !self.current().starts_expression() {
            return Ok(());
        }
        self.expression()?;
        if self.is_at(",") {
            return self.obsolete(self.current().range, "invalid syntax");
        }
        if self.eat("from") {
            self.expression()?;
        }
        Ok(())
    }

    fn assertion(&mut self) -> Parsed {
        self.expression()?;
        if self.eat(",") {
            self.expression()?;
        }
        Ok(())
    }

    fn deleted(&mut self) -> Parsed {
        let targets = self.bare_tuple()?;
        match targets.unassignable {
            Some((noun, range)) => self.fail(range, format!("cannot delete {noun}")),
            None if targets.noun == Noun::Starred || targets.stars > 0 => {
                self.fail(targets.range, "cannot delete starred")
            }
            None => Ok(()),
        }
    }

    fn declared(&mut self) -> Parsed {
        let keyword = self.previous();
        if keyword.text == "nonlocal" && self.enclosure.scope == Scope::Module {
            self.forbid(keyword.range, "nonlocal declaration not allowed at module level");
        }
        self.names(",")
    }

    /// One or more.
    pub fn names(&mut self, separator: &str) -> Parsed {
        self.expect_kind(Kind::Name)?;
        while self.eat(separator) {
            self.expect_kind(Kind::Name)?;
        }
        Ok(())
    }

    fn import(&mut self) -> Parsed {
        let keyword = self.previous().range;
        self.expect_imported_names()?;
        loop {
            self.names(".")?;
            self.alias()?;
            if self.is_at("from") {
                return self.fail(self.since(keyword), "Did you mean to use 'from ... import ...' instead?");
            }
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    fn import_from(&mut self) -> Parsed {
        let mut is_relative = false;
        while self.eat(".") || self.eat("...") {
            is_relative = true;
        }
        if !is_relative || !self.is_at("import") {
            self.names(".")?;
        }
        self.expect("import")?;
        self.expect_imported_names()?;
        if self.eat("*") {
            if self.enclosure.scope != Scope::Module {
                self.forbid(self.previous().range, "import * only allowed at module level");
            }
            return Ok(());
        }
        let is_wrapped = self.eat("(");
        loop {
            self.expect_kind(Kind::Name)?;
            self.alias()?;
            if !self.eat(",") || (is_wrapped && self.is_at(")")) {
                return if is_wrapped { self.expect(")") } else { Ok(()) };
            }
            if self.is_at_kind(Kind::Newline) {
                return self.fail_here("trailing comma not allowed without surrounding parentheses");
            }
        }
    }

    fn expect_imported_names(&mut self) -> Parsed {
        if self.is_at_kind(Kind::Newline) {
            return self.fail_here("Expected one or more names after 'import'");
        }
        Ok(())
    }

    pub fn alias(&mut self) -> Parsed {
        if self.eat("as") {
            self.expect_kind(Kind::Name)?;
        }
        Ok(())
    }

    fn type_alias(&mut self) -> Parsed {
        self.expect_kind(Kind::Name)?;
        self.type_parameters()?;
        self.expect("=")?;
        self.expression().map(drop)
    }

    fn assignment_or_expression(&mut self) -> Parsed {
        let mut left = self.yield_or_tuple()?;
        match self.current().text {
            ":" => return self.annotated(left),
            "+=" | "-=" | "*=" | "/=" | "//=" | "%=" | "@=" | "**=" | "<<=" | ">>=" | "&=" | "|=" | "^=" => {
                self.position += 1;
                self.assigned_value()?;
                if left.noun.is_single_target() {
                    return Ok(());
                }
                let noun = left.noun.text();
                return self
                    .fail(left.range, format!("'{noun}' is an illegal expression for augmented assignment"));
            }
            "=" if left.unassignable.is_some() => self.check_for_comparison(left)?,
            _ => {}
        }
        while self.is_at("=") {
            self.check_target(left)?;
            self.position += 1;
            left = self.yield_or_tuple()?;
        }
        self.check_value(left);
        Ok(())
    }

    /// From the colon after `target`.
    fn annotated(&mut self, target: Expr) -> Parsed {
        let has_annotation = |this: &mut Self| {
            this.expect(":")?;
            this.expression()
        };
        if !target.noun.is_single_target() && !self.matches(has_annotation) {
            return self.unexpected();
        }
        has_annotation(self)?;
        if matches!(target.noun, Noun::List | Noun::Tuple) {
            let message = format!("only single target (not {}) can be annotated", target.noun.text());
            return self.fail(target.range, message);
        }
        if !target.noun.is_single_target() {
            return self.fail(target.range, "illegal target for annotation");
        }
        if self.eat("=") { self.assigned_value() } else { Ok(()) }
    }

    fn assigned_value(&mut self) -> Parsed {
        let value = self.yield_or_tuple()?;
        self.check_value(value);
        Ok(())
    }
}
