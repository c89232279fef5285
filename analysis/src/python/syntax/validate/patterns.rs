//! The `match` statement.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};

impl Parser<'_> {
    /// `match` is a keyword only in a line that this accepts.
    pub fn match_header(&mut self) -> Parsed {
        self.expect("match")?;
        self.tuple_of(|this| this.starred_or(Self::named_expression))?;
        self.expect(":")?;
        self.expect_kind(Kind::Newline).map(drop)
    }

    pub fn match_statement(&mut self) -> Parsed {
        let keyword = self.current();
        self.match_header()?;
        if !self.expect_indent(keyword) {
            return Ok(());
        }
        while !self.is_exhausted() && !self.eat_kind(Kind::Dedent) {
            if self.case().is_err() {
                self.skip_statement();
            }
        }
        Ok(())
    }

    fn case(&mut self) -> Parsed {
        let keyword = self.current();
        self.expect("case")?;
        self.sequence_item()?;
        while self.eat(",") && !self.is_at(":") && !self.is_at("if") {
            self.sequence_item()?;
        }
        if self.eat("if") {
            self.named_expression()?;
        }
        self.block(keyword)
    }

    fn sequence_item(&mut self) -> Parsed {
        if self.eat("*") { self.expect_kind(Kind::Name).map(drop) } else { self.pattern() }
    }

    fn pattern(&mut self) -> Parsed {
        self.nested(Self::closed_pattern)?;
        while self.eat("|") {
            self.nested(Self::closed_pattern)?;
        }
        self.alias()
    }

    fn closed_pattern(&mut self) -> Parsed {
        if self.eat("(") {
            return self.list_until(")", Self::sequence_item);
        }
        if self.eat("[") {
            return self.list_until("]", Self::sequence_item);
        }
        if self.eat("{") {
            return self.list_until("}", Self::mapping_item);
        }
        let is_named = self.is_at_kind(Kind::Name);
        self.constant_pattern()?;
        if is_named && self.eat("(") { self.list_until(")", Self::class_item) } else { Ok(()) }
    }

    /// A literal, or a name that may be dotted.
    fn constant_pattern(&mut self) -> Parsed {
        if self.is_at_kind(Kind::Name) {
            return self.names(".");
        }
        if self.is_at_kind(Kind::String) || matches!(self.current().text, "None" | "True" | "False") {
            return self.atom().map(drop);
        }
        self.eat("-");
        self.expect_kind(Kind::Number)?;
        if self.eat("+") || self.eat("-") {
            self.expect_kind(Kind::Number)?;
        }
        Ok(())
    }

    fn mapping_item(&mut self) -> Parsed {
        if self.eat("**") {
            return self.expect_kind(Kind::Name).map(drop);
        }
        self.constant_pattern()?;
        self.expect(":")?;
        self.pattern()
    }

    fn class_item(&mut self) -> Parsed {
        if self.is_at_kind(Kind::Name) && self.peek().text == "=" {
            self.position += 2;
        }
        self.pattern()
    }
}
