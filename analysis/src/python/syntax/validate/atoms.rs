//! Names, constants, and what stands in brackets.

use super::expressions::AWAIT_OUTSIDE;
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::targets::{Expr, Noun};

impl Parser<'_> {
    pub fn atom(&mut self) -> Parsed<Expr> {
        let first = self.current();
        let noun = match (first.kind, first.text) {
            (Kind::Name, _) => Noun::Name,
            (Kind::Number, _) => Noun::Other("literal"),
            (Kind::String, _) => return self.strings(),
            (_, "(") => return self.parenthesized(),
            (_, "[") => return self.list(),
            (_, "{") => return self.dict_or_set(),
            (_, "None") => Noun::Other("None"),
            (_, "True") => Noun::Other("True"),
            (_, "False") => Noun::Other("False"),
            (_, "...") => Noun::Other("ellipsis"),
            _ => return self.unexpected(),
        };
        Ok(Expr::new(noun, self.advance().range))
    }

    fn parenthesized(&mut self) -> Parsed<Expr> {
        let opening = self.advance().range;
        if self.eat(")") {
            return Ok(Expr::new(Noun::Tuple, self.since(opening)));
        }
        if self.is_at("yield") {
            let value = self.yield_expression()?;
            self.expect(")")?;
            return Ok(value);
        }
        let first = self.item()?;
        // A starred one too, which is allowed up to 3.8.
        if self.eat(")") {
            return Ok(first);
        }
        if !self.is_at_comprehension() {
            return self.items(Expr::new(Noun::Tuple, opening), first, ")");
        }
        self.generator(first)?;
        self.expect(")")?;
        Ok(Expr::other("generator expression", self.since(opening)))
    }

    fn list(&mut self) -> Parsed<Expr> {
        let opening = self.advance().range;
        if self.eat("]") {
            return Ok(Expr::new(Noun::List, self.since(opening)));
        }
        let first = self.item()?;
        if !self.is_at_comprehension() {
            return self.items(Expr::new(Noun::List, opening), first, "]");
        }
        self.comprehension(first)?;
        self.expect("]")?;
        Ok(Expr::other("list comprehension", self.since(opening)))
    }

    fn dict_or_set(&mut self) -> Parsed<Expr> {
        let opening = self.advance().range;
        if self.is_at("}") || self.is_at("**") {
            self.list_until("}", Self::dict_item)?;
            return Ok(Expr::other("dict literal", self.since(opening)));
        }
        let first = self.item()?;
        let is_dict = first.noun != Noun::Starred && self.is_at(":");
        if is_dict {
            self.dict_value()?;
        }
        let noun = if self.is_at_comprehension() {
            self.comprehension(first)?;
            self.expect("}")?;
            if is_dict { "dict comprehension" } else { "set comprehension" }
        } else if !is_dict {
            self.items(Expr::new(Noun::List, opening), first, "}")?;
            "set display"
        } else {
            if self.eat(",") {
                self.list_until("}", Self::dict_item)?
            } else {
                self.expect("}")?
            }
            "dict literal"
        };
        Ok(Expr::other(noun, self.since(opening)))
    }

    fn dict_item(&mut self) -> Parsed {
        if self.eat("**") {
            let stars = self.previous().range;
            self.arithmetic()?;
            if self.is_at_comprehension() {
                return self.fail(stars, "dict unpacking cannot be used in dict comprehension");
            }
            return Ok(());
        }
        let key = self.expression()?;
        if !self.is_at(":") {
            return self.fail(key.range, "':' expected after dictionary key");
        }
        self.dict_value()
    }

    /// From the colon after a key.
    fn dict_value(&mut self) -> Parsed {
        let colon = self.advance().range;
        match self.current().text {
            "}" | "," => self.fail(colon, "expression expected after dictionary key and ':'"),
            "*" => self.fail_here("cannot use a starred expression in a dictionary value"),
            _ => self.expression().map(drop),
        }
    }

    fn item(&mut self) -> Parsed<Expr> {
        self.starred_or(Self::named_expression)
    }

    /// The rest of a `display` after its `first` item.
    fn items(&mut self, mut display: Expr, first: Expr, closing: &str) -> Parsed<Expr> {
        display.add(first);
        while self.eat(",") && !self.is_at(closing) {
            display.add(self.item()?);
        }
        if closing != ")" && self.is_at_comprehension() {
            let message = "did you forget parentheses around the comprehension target?";
            return self.fail(self.since(first.range), message);
        }
        self.expect(closing)?;
        Ok(Expr { range: self.since(display.range), ..display })
    }

    pub fn is_at_comprehension(&self) -> bool {
        self.is_at("for") || (self.is_at("async") && self.peek().text == "for")
    }

    /// The clauses of a generator expression, which may await wherever it stands.
    pub fn generator(&mut self, element: Expr) -> Parsed {
        self.comprehension(element)?;
        let whole = self.since(element.range);
        let errors = &mut self.errors.compiler;
        errors
            .retain(|error| !(whole.contains_range(error.range) && error.message.starts_with(AWAIT_OUTSIDE)));
        Ok(())
    }

    fn comprehension(&mut self, element: Expr) -> Parsed {
        if element.noun == Noun::Starred {
            return self.fail(element.range, "iterable unpacking cannot be used in comprehension");
        }
        while self.is_at_comprehension() {
            self.position += if self.is_at("async") { 2 } else { 1 };
            self.loop_targets()?;
            if !self.eat("in") {
                return self.fail_here("'in' expected after for-loop variables");
            }
            self.nested(Self::disjunction)?;
            while self.eat("if") {
                self.condition()?;
            }
        }
        Ok(())
    }

    /// A lambda is allowed here up to 3.8.
    fn condition(&mut self) -> Parsed<Expr> {
        self.nested(
            |this| if this.is_at("lambda") { this.lambda(Self::condition) } else { this.disjunction() },
        )
    }
}
