//! Expressions, from tuples down to attributes and calls. No tree is built, so precedence matters only
//! where it decides what is allowed.

use text_size::TextRange;

use super::lexer::{Kind, Lexeme};
use super::parser::{Enclosure, Parsed, Parser, Scope};
use super::targets::{Expr, Noun};
use super::{SyntaxError, SyntaxErrorKind};

pub(super) const AWAIT_OUTSIDE: &str = "'await' outside";

impl Lexeme<'_> {
    pub fn starts_expression(self) -> bool {
        self.starts_operand() || matches!(self.text, "(" | "[" | "-" | "+" | "*" | "not")
    }

    /// Whether it starts an expression, and cannot continue one.
    fn starts_operand(self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Number | Kind::String)
            || matches!(self.text, "{" | "~" | "..." | "None" | "True" | "False" | "lambda" | "await")
    }
}

impl Parser<'_> {
    /// What may follow `=` or stand as a statement.
    pub fn yield_or_tuple(&mut self) -> Parsed<Expr> {
        if self.is_at("yield") { self.yield_expression() } else { self.bare_tuple() }
    }

    pub fn bare_tuple(&mut self) -> Parsed<Expr> {
        self.tuple_of(|this| this.starred_or(Self::expression))
    }

    /// One `item`, or several as a tuple without brackets.
    pub fn tuple_of(&mut self, item: impl Fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let first = item(self)?;
        if !self.is_at(",") {
            return Ok(first);
        }
        let mut tuple = Expr::new(Noun::Tuple, first.range);
        tuple.add(first);
        while self.eat(",") && self.current().starts_expression() {
            tuple.add(item(self)?);
        }
        Ok(Expr { range: self.since(first.range), ..tuple })
    }

    pub fn starred_or(&mut self, plain: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let first = self.current().range;
        if !self.eat("*") {
            return plain(self);
        }
        let value = self.arithmetic()?;
        Ok(Expr { noun: Noun::Starred, range: self.since(first), ..value })
    }

    pub fn yield_expression(&mut self) -> Parsed<Expr> {
        let first = self.advance().range;
        let keyword = if self.eat("from") { "yield from" } else { "yield" };
        if keyword == "yield from" {
            self.expression()?;
        } else if self.current().starts_expression() {
            self.bare_tuple()?;
        }
        if matches!(self.enclosure.scope, Scope::Module | Scope::Class) {
            self.forbid(self.since(first), format!("'{keyword}' outside function"));
        }
        Ok(Expr::other("yield expression", self.since(first)))
    }

    /// An expression or `name := value`, where no `=` can follow.
    pub fn named_expression(&mut self) -> Parsed<Expr> {
        let expr = self.walrus_or_expression()?;
        self.check_for_comparison(expr)?;
        Ok(expr)
    }

    pub fn walrus_or_expression(&mut self) -> Parsed<Expr> {
        let expr = self.expression()?;
        if !self.eat(":=") {
            return Ok(expr);
        }
        self.expression()?;
        if expr.noun != Noun::Name {
            return self
                .fail(expr.range, format!("cannot use assignment expressions with {}", expr.noun.text()));
        }
        Ok(Expr::other("named expression", self.since(expr.range)))
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|this| {
            if this.is_at("lambda") {
                return this.lambda(Self::expression);
            }
            let first = this.current();
            let body = this.disjunction()?;
            if !this.eat("if") {
                this.check_for_second_operand(first, body)?;
                return Ok(body);
            }
            this.disjunction()?;
            if !this.is_at("else") && !this.is_at(":") {
                return this.fail(this.since(body.range), "expected 'else' after 'if' expression");
            }
            this.expect("else")?;
            this.expression()?;
            Ok(Expr::other("conditional expression", this.since(first.range)))
        })
    }

    /// Explains two expressions side by side: `print 'a'`, or items that lack their comma.
    fn check_for_second_operand(&mut self, first: Lexeme, left: Expr) -> Parsed {
        let next = self.current();
        if !next.starts_operand() {
            return Ok(());
        }
        let both = left.range.cover(next.range);
        if left.noun == Noun::Name && matches!(first.text, "print" | "exec") {
            let name = first.text;
            return self.obsolete(
                both,
                format!("Missing parentheses in call to '{name}'. Did you mean {name}(...)?"),
            );
        }
        let may_be_prefix = left.noun == Noun::Name && next.kind == Kind::String;
        if !next.is_in_brackets || may_be_prefix || matches!(first.text, "_" | "case" | "match" | "type") {
            return Ok(());
        }
        let gap = TextRange::new(self.previous().range.end(), next.range.start());
        let error = SyntaxError::new(both, "invalid syntax. Perhaps you forgot a comma?");
        self.reject(error.of_kind(SyntaxErrorKind::MissingComma(gap)))
    }

    pub fn lambda(&mut self, body: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let first = self.advance().range;
        self.parameters(":")?;
        self.within(Enclosure { scope: Scope::Function, is_in_loop: false }, body)?;
        Ok(Expr::other("lambda", self.since(first)))
    }

    /// Comparisons joined by `not`, `and` and `or`.
    pub fn disjunction(&mut self) -> Parsed<Expr> {
        let (first, mut is_plain) = (self.current().range, true);
        loop {
            while self.eat("not") {
                is_plain = false;
            }
            let operand = self.comparison()?;
            if !self.eat("and") && !self.eat("or") {
                return Ok(if is_plain { operand } else { Expr::other("expression", self.since(first)) });
            }
            is_plain = false;
        }
    }

    fn comparison(&mut self) -> Parsed<Expr> {
        let first = self.current().range;
        let mut expr = self.arithmetic()?;
        loop {
            if self.is_at("not") && self.peek().text != "in" && !self.current().is_in_brackets {
                self.position += 1;
                return self.unexpected();
            }
            self.position += match self.current().text {
                "is" if self.peek().text == "not" => 2,
                "not" if self.peek().text == "in" => 2,
                "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "is" => 1,
                _ => return Ok(expr),
            };
            self.arithmetic()?;
            expr = Expr::other("comparison", self.since(first));
        }
    }

    /// Operands with unary and binary operators.
    pub fn arithmetic(&mut self) -> Parsed<Expr> {
        let (first, mut is_plain) = (self.current().range, true);
        loop {
            while matches!(self.current().text, "+" | "-" | "~") {
                (self.position, is_plain) = (self.position + 1, false);
            }
            let operand = if self.is_at("await") { self.await_expression()? } else { self.primary()? };
            let operator = self.current().text;
            if !matches!(
                operator,
                "+" | "-" | "*" | "/" | "//" | "%" | "@" | "**" | "<<" | ">>" | "&" | "|" | "^"
            ) {
                return Ok(if is_plain { operand } else { Expr::other("expression", self.since(first)) });
            }
            (self.position, is_plain) = (self.position + 1, false);
        }
    }

    fn await_expression(&mut self) -> Parsed<Expr> {
        let first = self.advance().range;
        self.primary()?;
        match self.enclosure.scope {
            Scope::AsyncFunction => {}
            Scope::Function => self.forbid(self.since(first), format!("{AWAIT_OUTSIDE} async function")),
            Scope::Module | Scope::Class => {
                self.forbid(self.since(first), format!("{AWAIT_OUTSIDE} function"))
            }
        }
        Ok(Expr::other("await expression", self.since(first)))
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let first = self.current().range;
        let mut expr = self.atom()?;
        loop {
            let noun = if self.eat(".") {
                self.expect_kind(Kind::Name)?;
                Noun::Attribute
            } else if self.eat("(") {
                self.arguments()?;
                Noun::Other("function call")
            } else if self.eat("[") {
                if self.is_at("]") {
                    return self.unexpected();
                }
                self.list_until("]", Self::slice)?;
                Noun::Subscript
            } else {
                return Ok(expr);
            };
            expr = Expr::new(noun, self.since(first));
        }
    }

    fn slice(&mut self) -> Parsed {
        if self.eat("*") {
            return self.expression().map(drop);
        }
        if !self.is_at(":") {
            self.named_expression()?;
        }
        for _ in 0..2 {
            if self.eat(":") && self.current().starts_expression() {
                self.expression()?;
            }
        }
        Ok(())
    }
}
