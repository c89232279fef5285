//! Statements that hold blocks.

use super::lexer::{Kind, Lexeme};
use super::parser::{Enclosure, Parsed, Parser, Scope};
use super::targets::Noun;
use super::{SyntaxError, line_number};

impl Parser<'_> {
    pub fn statement(&mut self) -> Parsed {
        let rule: fn(&mut Self) -> Parsed = match self.current().text {
            "if" => Self::if_statement,
            "while" => Self::while_statement,
            "for" => Self::for_statement,
            "try" => Self::try_statement,
            "with" => Self::with_statement,
            "@" => Self::decorated,
            "def" => Self::function,
            "class" => Self::class,
            "async" => Self::async_statement,
            "match" if self.matches(Self::match_header) => Self::match_statement,
            _ => return self.simple_statements(),
        };
        self.is_in_preamble = false;
        rule(self)
    }

    /// From the colon of the clause that `keyword` starts.
    pub fn block(&mut self, keyword: Lexeme) -> Parsed {
        let is_certain = matches!(keyword.text, "else" | "try" | "finally" | "def");
        if !self.is_at(":") && (is_certain || self.is_at_kind(Kind::Newline)) {
            return self.fail_here("expected ':'");
        }
        self.expect(":")?;
        if !self.eat_kind(Kind::Newline) {
            return self.simple_statements();
        }
        if self.expect_indent(keyword) {
            self.statements();
            self.eat_kind(Kind::Dedent);
        }
        Ok(())
    }

    /// The line that should have been indented is left to be read as the next statement.
    pub fn expect_indent(&mut self, keyword: Lexeme) -> bool {
        if self.eat_kind(Kind::Indent) {
            return true;
        }
        let owner = match keyword.text {
            "def" => "function definition".to_owned(),
            "class" => "class definition".to_owned(),
            other => format!("'{other}' statement"),
        };
        let line = line_number(self.text, keyword.range.start().into());
        let message = format!("expected an indented block after {owner} on line {line}");
        self.reject::<()>(SyntaxError::indentation(self.current().range, message)).is_ok()
    }

    /// The clause that starts with `keyword` and has no header, if it stands here.
    fn clause(&mut self, keyword: &str) -> Parsed<bool> {
        if !self.is_at(keyword) {
            return Ok(false);
        }
        let keyword = self.advance();
        self.block(keyword)?;
        Ok(true)
    }

    fn if_statement(&mut self) -> Parsed {
        loop {
            let keyword = self.advance();
            self.named_expression()?;
            self.block(keyword)?;
            if !self.is_at("elif") {
                return self.clause("else").map(drop);
            }
        }
    }

    fn while_statement(&mut self) -> Parsed {
        let keyword = self.advance();
        self.named_expression()?;
        self.loop_body(keyword)
    }

    fn for_statement(&mut self) -> Parsed {
        let keyword = self.advance();
        self.loop_targets()?;
        self.expect("in")?;
        let values = self.bare_tuple()?;
        self.check_value(values);
        self.loop_body(keyword)
    }

    fn loop_body(&mut self, keyword: Lexeme) -> Parsed {
        self.within(Enclosure { is_in_loop: true, ..self.enclosure }, |this| this.block(keyword))?;
        self.clause("else").map(drop)
    }

    fn try_statement(&mut self) -> Parsed {
        self.clause("try")?;
        let (mut are_starred, mut bare) = (None, None);
        while self.is_at("except") {
            let keyword = self.advance();
            let is_starred = self.eat("*");
            if *are_starred.get_or_insert(is_starred) != is_starred {
                return self.fail(keyword.range, "cannot have both 'except' and 'except*' on the same 'try'");
            }
            if let Some(earlier) = bare.take() {
                self.forbid(earlier, "default 'except:' must be last");
            }
            if is_starred || self.current().starts_expression() {
                self.exception_classes()?;
            } else {
                bare = Some(keyword.range);
            }
            self.block(keyword)?;
        }
        if are_starred.is_some() {
            self.clause("else")?;
        }
        if !self.clause("finally")? && are_starred.is_none() {
            return self.fail_here("expected 'except' or 'finally' block");
        }
        Ok(())
    }

    fn exception_classes(&mut self) -> Parsed {
        let first = self.expression()?;
        if !self.eat(",") {
            return self.alias();
        }
        let others = self.tuple_of(Self::expression)?;
        // Python 3.14 takes several classes without brackets, but `except Error, e` is Python 2.
        let is_variable =
            others.noun == Noun::Name && self.text[others.range].starts_with(char::is_lowercase);
        if is_variable || self.is_at("as") {
            return self.obsolete(self.since(first.range), "multiple exception types must be parenthesized");
        }
        Ok(())
    }

    fn with_statement(&mut self) -> Parsed {
        let keyword = self.advance();
        let wrapped_items = |this: &mut Self| {
            this.expect("(")?;
            this.list_until(")", Self::with_item)?;
            if this.is_at(":") || this.is_at_kind(Kind::Newline) { Ok(()) } else { this.unexpected() }
        };
        if self.is_at("(") && self.matches(wrapped_items) {
            wrapped_items(self)?;
            return self.block(keyword);
        }
        self.with_item()?;
        while self.eat(",") {
            self.with_item()?;
        }
        self.block(keyword)
    }

    fn with_item(&mut self) -> Parsed {
        self.expression()?;
        if !self.eat("as") {
            return Ok(());
        }
        let target = self.starred_or(Self::expression)?;
        self.check_target(target)
    }

    fn async_statement(&mut self) -> Parsed {
        let keyword = self.advance().range;
        let next = self.current().text;
        if matches!(next, "for" | "with") && self.enclosure.scope != Scope::AsyncFunction {
            self.forbid(keyword, format!("'async {next}' outside async function"));
        }
        match next {
            "def" => self.function(),
            "for" => self.for_statement(),
            "with" => self.with_statement(),
            _ => self.unexpected(),
        }
    }

    fn decorated(&mut self) -> Parsed {
        while self.eat("@") {
            self.named_expression()?;
            self.expect_kind(Kind::Newline)?;
        }
        match (self.current().text, self.peek().text) {
            ("def" | "class", _) | ("async", "def") => self.statement(),
            _ => self.unexpected(),
        }
    }

    fn function(&mut self) -> Parsed {
        let scope = if self.previous().text == "async" { Scope::AsyncFunction } else { Scope::Function };
        let keyword = self.advance();
        self.expect_kind(Kind::Name)?;
        self.type_parameters()?;
        if !self.eat("(") {
            return self.fail_here("expected '('");
        }
        self.parameters(")")?;
        if self.eat("->") {
            self.expression()?;
        }
        self.within(Enclosure { scope, is_in_loop: false }, |this| this.block(keyword))
    }

    fn class(&mut self) -> Parsed {
        let keyword = self.advance();
        self.expect_kind(Kind::Name)?;
        self.type_parameters()?;
        if self.eat("(") {
            self.arguments()?;
        }
        self.within(Enclosure { scope: Scope::Class, is_in_loop: false }, |this| this.block(keyword))
    }
}
