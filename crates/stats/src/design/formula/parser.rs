//! Recursive descent over the two grammars of a formula: terms outside calls, arithmetic inside.

use super::lexer::{Lexeme, Token, split};
use super::{Atom, DEEPEST, Formula, HIGHEST_DEGREE, Join, LONGEST, MOST_STEPS, Tree, error_at};
use crate::design::expression::{Expression, Function, Operator, Step};
use crate::error::{Code, Error, Result};

/// The operators on terms, loosest first. `^` binds tighter than all of them.
const JOINS: [&[(char, Join)]; 3] = [
    &[('+', Join::Add), ('-', Join::Remove)],
    &[('*', Join::Cross), ('/', Join::Nest)],
    &[(':', Join::Interact)],
];

const OPERATORS: [[(char, Operator); 2]; 2] = [
    [('+', Operator::Add), ('-', Operator::Subtract)],
    [('*', Operator::Multiply), ('/', Operator::Divide)],
];

const TERM_FUNCTIONS: [&str; 3] = ["poly", "factor", "C"];
const NUMERIC_NAME: &str = "A column whose name is a number needs back-ticks.";

pub fn parse(text: &str) -> Result<Formula<'_>> {
    if text.len() > LONGEST {
        let detail = format!("The formula is longer than {LONGEST} bytes. Use `.` or features.");
        return Err(Error::new(Code::InvalidFormula, detail));
    }
    let mut parser = Parser { text, lexemes: split(text)?, next: 0, depth: 0, names: Vec::new() };
    let target = parser.atom("the target")?;
    parser.expect('~', "expected ~ after one target. Arithmetic on it goes inside I().")?;
    let terms = parser.chain(0)?;
    if parser.peek().token != Token::End {
        return Err(parser.error("expected + or the end of the formula."));
    }
    Ok(Formula { text, names: parser.names, target, terms })
}

struct Parser<'a> {
    text: &'a str,
    lexemes: Vec<Lexeme<'a>>,
    next: usize,
    depth: usize,
    names: Vec<(&'a str, usize)>,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Lexeme<'a> {
        self.lexemes[self.next]
    }

    fn error(&self, problem: &str) -> Error {
        error_at(self.text, self.peek().offset, problem)
    }

    fn eat(&mut self, token: Token) -> bool {
        let found = self.peek().token == token;
        self.next += usize::from(found);
        found
    }

    fn eat_symbol(&mut self, symbol: char) -> bool {
        self.eat(Token::Symbol(symbol))
    }

    fn expect(&mut self, symbol: char, problem: &str) -> Result<()> {
        if self.eat_symbol(symbol) { Ok(()) } else { Err(self.error(problem)) }
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST {
            return Err(self.error(&format!("it is nested more than {DEEPEST} deep.")));
        }
        self.depth += 1;
        let parsed = inner(self);
        self.depth -= 1;
        parsed
    }

    /// What follows an opening bracket, and the closing one.
    fn bracketed<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let parsed = self.nested(inner)?;
        self.expect(')', "expected an operator or a closing bracket.")?;
        Ok(parsed)
    }

    fn whole_number(&mut self, most: usize, what: &str) -> Result<usize> {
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
            links.push((join, self.chain(level + 1)?));
            match joins.iter().find(|(symbol, _)| self.eat_symbol(*symbol)) {
                Some((_, Join::Add)) if self.eat_symbol('-') => join = Join::Remove,
                Some(&(_, next)) => join = next,
                None => break,
            }
        }
        Ok(match links[..] {
            [(Join::Add, _)] => links.remove(0).1,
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
            _ if self.eat_symbol('(') => self.bracketed(|parser| parser.chain(0))?,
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
    fn call(&self) -> Option<&'a str> {
        let Token::Name(name) = self.peek().token else { return None };
        (self.lexemes[self.next + 1].token == Token::Symbol('(')).then_some(name)
    }

    fn atom(&mut self, what: &str) -> Result<Atom> {
        match (self.call(), self.peek().token) {
            (Some(name), _) if TERM_FUNCTIONS.contains(&name) => {
                self.next += 2;
                self.bracketed(|parser| match name {
                    "poly" => parser.polynomial(),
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

    fn polynomial(&mut self) -> Result<Atom> {
        let of = self.expression(|parser, steps| parser.arithmetic(0, steps))?;
        self.expect(',', "expected the degree, as in poly(x, 2).")?;
        if self.eat(Token::Name("degree")) {
            self.expect('=', "expected = after degree.")?;
        }
        let degree = self.whole_number(HIGHEST_DEGREE, "the degree")?;
        let mut raw = false;
        if self.eat_symbol(',') {
            let named = self.eat(Token::Name("raw")) && self.eat_symbol('=');
            raw = match self.peek().token {
                Token::Name("TRUE" | "True" | "true" | "T") if named => true,
                Token::Name("FALSE" | "False" | "false" | "F") if named => false,
                _ => return Err(self.error("expected raw=TRUE or raw=FALSE.")),
            };
            self.next += 1;
        }
        Ok(Atom::Polynomial { of, degree, raw })
    }

    fn column(&mut self) -> Result<usize> {
        let Lexeme { token: Token::Name(name) | Token::QuotedName(name), offset, .. } = self.peek()
        else {
            return Err(self.error("expected a column."));
        };
        self.next += 1;
        self.names.push((name, offset));
        Ok(self.names.len() - 1)
    }

    fn expression(
        &mut self,
        parse: impl FnOnce(&mut Self, &mut Vec<Step>) -> Result<()>,
    ) -> Result<Expression> {
        let (start, mut steps) = (self.peek().offset, Vec::new());
        parse(self, &mut steps)?;
        let expression = Expression(steps);
        if expression.0.len() > MOST_STEPS {
            let problem = format!("this term has more than {MOST_STEPS} operations.");
            return Err(error_at(self.text, start, &problem));
        }
        if expression.columns().next().is_none() {
            return Err(error_at(
                self.text,
                start,
                &format!("this uses no column. {NUMERIC_NAME}"),
            ));
        }
        Ok(expression)
    }

    fn arithmetic(&mut self, level: usize, steps: &mut Vec<Step>) -> Result<()> {
        let Some(operators) = OPERATORS.get(level) else { return self.signed(steps) };
        self.arithmetic(level + 1, steps)?;
        while let Some(&(_, operator)) =
            operators.iter().find(|(symbol, _)| self.eat_symbol(*symbol))
        {
            self.arithmetic(level + 1, steps)?;
            steps.push(Step::Binary(operator));
        }
        Ok(())
    }

    fn signed(&mut self, steps: &mut Vec<Step>) -> Result<()> {
        if self.eat_symbol('-') {
            self.nested(|parser| parser.signed(steps))?;
            steps.push(Step::Call(Function::Negate));
            return Ok(());
        }
        self.operand(steps)?;
        if self.eat_symbol('^') {
            self.nested(|parser| parser.signed(steps))?;
            steps.push(Step::Binary(Operator::Power));
        }
        Ok(())
    }

    fn operand(&mut self, steps: &mut Vec<Step>) -> Result<()> {
        if let Some(name) = self.call() {
            let Some(&(_, function)) = Function::NAMED.iter().find(|(named, _)| *named == name)
            else {
                return Err(self.error(match name {
                    "offset" => "give an offset with the offset option.",
                    _ if TERM_FUNCTIONS.contains(&name) => "this cannot stand inside arithmetic.",
                    _ => {
                        "the functions are I, log, exp, sqrt, abs, sin, cos, poly, factor and C. \
                         A column whose name has brackets needs back-ticks."
                    }
                }));
            };
            self.next += 2;
            self.bracketed(|parser| parser.arithmetic(0, steps))?;
            steps.push(Step::Call(function));
        } else if let Token::Number(value) = self.peek().token {
            self.next += 1;
            steps.push(Step::Number(value));
        } else if self.eat_symbol('(') {
            self.bracketed(|parser| parser.arithmetic(0, steps))?;
        } else {
            steps.push(Step::Column(self.column()?));
        }
        Ok(())
    }
}
