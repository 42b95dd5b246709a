//! Recursive descent over a formula's terms. Inside a call, the grammar is that of arithmetic.

use super::lexer::{Lexeme, Token, split};
use super::{Atom, DEEPEST, Formula, ImpliedOptions, Join, LONGEST, Names, Tree, error_at};
use crate::error::{Code, Error, Result};

/// The operators on terms, loosest first. `^` binds tighter than all of them.
const JOINS: [&[(char, Join)]; 3] = [
    &[('+', Join::Add), ('-', Join::Remove)],
    &[('*', Join::Cross), ('/', Join::Nest)],
    &[(':', Join::Interact)],
];

pub(super) const TERM_FUNCTIONS: [&str; 7] =
    ["poly", "ns", "bs", "scale", "factor", "as.factor", "C"];
pub(super) const NUMERIC_NAME: &str = "A column whose name is a number needs back-ticks.";

pub fn parse(text: &str) -> Result<Formula<'_>> {
    let mut parser = Parser::new(text)?;
    let target =
        if parser.call() == Some("cbind") { parser.successes()? } else { parser.target()? };
    let terms = parser.chain(0)?;
    parser.refuse_logic()?;
    if parser.peek().token != Token::End {
        return Err(parser.error("expected + or the end of the formula."));
    }
    Ok(Formula { names: parser.names, target, terms, implied: parser.implied })
}

pub(super) struct Parser<'a> {
    lexemes: Vec<Lexeme<'a>>,
    pub next: usize,
    depth: usize,
    pub names: Names<'a>,
    pub implied: ImpliedOptions,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        if text.len() > LONGEST {
            let detail =
                format!("The formula is longer than {LONGEST} bytes. Use `.` or features.");
            return Err(Error::new(Code::InvalidFormula, detail));
        }
        let names = Names { text, found: Vec::new() };
        Ok(Self {
            lexemes: split(text)?,
            next: 0,
            depth: 0,
            names,
            implied: ImpliedOptions::default(),
        })
    }

    /// The left side, with its `~`.
    pub fn target(&mut self) -> Result<Atom> {
        let target = self.atom("the target")?;
        self.expect('~', "expected ~ after one target. Arithmetic on it goes inside I().")?;
        Ok(target)
    }

    /// Between terms, these symbols do not mean what they do in arithmetic.
    fn refuse_logic(&self) -> Result<()> {
        match self.peek().token {
            Token::Symbol('|') => Err(self.error(
                "random effects are not supported. Write y ~ x | firm for fixed ones, and use \
                 the option cluster for correlated errors.",
            )),
            Token::Symbol('<' | '>' | '≤' | '≥' | '≡' | '≠' | '&' | '!') => Err(self
                .error(
                    "a comparison goes inside I(), as in I(x > 0). A name that has this character \
                 needs back-ticks.",
                )),
            _ => Ok(()),
        }
    }

    pub fn peek(&self) -> Lexeme<'a> {
        self.lexemes[self.next]
    }

    pub fn error(&self, problem: &str) -> Error {
        error_at(self.names.text, self.peek().offset, problem)
    }

    pub fn eat(&mut self, token: Token) -> bool {
        let found = self.peek().token == token;
        self.next += usize::from(found);
        found
    }

    pub fn eat_symbol(&mut self, symbol: char) -> bool {
        self.eat(Token::Symbol(symbol))
    }

    pub fn expect(&mut self, symbol: char, problem: &str) -> Result<()> {
        if self.eat_symbol(symbol) { Ok(()) } else { Err(self.error(problem)) }
    }

    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST {
            return Err(self.error(&format!("it is nested more than {DEEPEST} deep.")));
        }
        self.depth += 1;
        let parsed = inner(self);
        self.depth -= 1;
        parsed
    }

    /// What follows an opening bracket, and the closing one.
    pub fn bracketed<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let parsed = self.nested(inner)?;
        self.expect(')', "expected an operator or a closing bracket.")?;
        Ok(parsed)
    }

    pub fn whole_number(&mut self, most: usize, what: &str) -> Result<usize> {
        match self.peek().token {
            Token::Number(value)
                if value.fract() == 0.0 && (1.0..=most as f64).contains(&value) =>
            {
                self.next += 1;
                Ok(value as usize)
            }
            _ => Err(self.error(&format!("{what} must be a whole number from 1 to {most}."))),
        }
    }

    fn chain(&mut self, level: usize) -> Result<Tree> {
        let Some(joins) = JOINS.get(level) else { return self.power() };
        let mut join = Join::Add;
        if level == 0 && !self.eat_symbol('+') && self.eat_symbol('-') {
            join = Join::Remove;
        }
        let mut links = Vec::new();
        loop {
            if (level, self.depth, join, self.call()) == (0, 0, Join::Add, Some("offset")) {
                self.offset()?;
            } else {
                links.push((join, self.chain(level + 1)?));
            }
            match joins.iter().find(|(symbol, _)| self.eat_symbol(*symbol)) {
                Some((_, Join::Add)) if self.eat_symbol('-') => join = Join::Remove,
                Some(&(_, next)) => join = next,
                None => break,
            }
        }
        let has_constant = links.iter().any(|link| matches!(link.1, Tree::Intercept(_)));
        Ok(match links[..] {
            [(Join::Add, _)] => links.remove(0).1,
            _ if level > 0 && has_constant => {
                return Err(self.error("arithmetic with 0 or 1 belongs inside I(), as in I(1/x)."));
            }
            _ => Tree::Chain(links),
        })
    }

    fn power(&mut self) -> Result<Tree> {
        let base = match self.peek().token {
            Token::Number(value) if value == 0.0 || value == 1.0 => {
                self.next += 1;
                Tree::Intercept(value == 1.0)
            }
            _ if self.eat(Token::Dot) => Tree::Dot,
            _ if self.eat_symbol('(') => self.bracketed(|parser| {
                let terms = parser.chain(0)?;
                parser.refuse_logic().map(|()| terms)
            })?,
            _ => Tree::Atom(self.atom("a term")?),
        };
        if self.peek().token != Token::Symbol('^') {
            return Ok(base);
        }
        // R reads x^2 as x without a word, which is never what was meant.
        if matches!(base, Tree::Atom(_)) {
            return Err(self.error("^ crosses terms, as in (a + b)^2. For a power, write I(x^2)."));
        }
        self.next += 1;
        Ok(Tree::Power(Box::new(base), self.whole_number(super::HIGHEST_ORDER, "the order")?))
    }

    /// The name of the function that is being called here.
    pub fn call(&self) -> Option<&'a str> {
        let Token::Name(name) = self.peek().token else { return None };
        (self.lexemes[self.next + 1].token == Token::Symbol('(')).then_some(name)
    }

    fn atom(&mut self, what: &str) -> Result<Atom> {
        match (self.call(), self.peek().token) {
            (Some(name), _) if TERM_FUNCTIONS.contains(&name) => {
                self.next += 2;
                self.bracketed(|parser| match name {
                    "poly" => parser.polynomial(),
                    "ns" | "bs" => parser.spline(name == "ns"),
                    "scale" => parser.measured().map(Atom::Scaled),
                    _ => parser.column().map(Atom::Levels),
                })
            }
            (_, Token::Name(_) | Token::QuotedName(_)) => {
                self.expression(Self::operand).map(Atom::Value)
            }
            (_, Token::Number(_)) => Err(self.error(&format!("expected {what}. {NUMERIC_NAME}"))),
            _ => Err(self.error(&format!("expected {what}."))),
        }
    }

    pub fn column(&mut self) -> Result<usize> {
        let Lexeme { token: Token::Name(name) | Token::QuotedName(name), offset, .. } = self.peek()
        else {
            return Err(self.error("expected a column."));
        };
        self.next += 1;
        self.names.found.push((name, offset));
        Ok(self.names.found.len() - 1)
    }
}
