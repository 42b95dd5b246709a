//! `offset()` and `cbind()`, which are a formula's ways to give the options `offset` and `trials`.

use super::Atom;
use super::lexer::Token;
use super::parser::Parser;
use crate::design::{Expression, Function, Step};
use crate::error::Result;

/// Each is arithmetic, as that option would be written.
#[derive(Debug, Default)]
pub struct ImpliedOptions {
    pub offset: Option<String>,
    pub trials: Option<String>,
}

impl<'a> Parser<'a> {
    /// A function's argument, with its text.
    fn argument_with_text(&mut self) -> Result<(Expression, &'a str)> {
        let start = self.peek().offset;
        let expression = self.expression(Self::arithmetic)?;
        Ok((expression, self.names.text[start..self.peek().offset].trim_end()))
    }

    /// At `offset(`. Several offsets add up.
    pub fn offset(&mut self) -> Result<()> {
        self.next += 2;
        let (_, text) = self.bracketed(Self::argument_with_text)?;
        let sum = self.implied.offset.take().map(|earlier| format!("({earlier}) + ({text})"));
        self.implied.offset = Some(sum.unwrap_or_else(|| text.to_owned()));
        match self.peek().token {
            Token::Symbol('*' | '/' | ':' | '^') => Err(self.error("an offset can only be added.")),
            _ => Ok(()),
        }
    }

    /// At `cbind(`. Gives the successes as the target, and takes the `~`.
    pub fn successes(&mut self) -> Result<Atom> {
        self.next += 2;
        let (mut target, trials) = self.bracketed(|parser| {
            let (target, successes) = parser.argument_with_text()?;
            parser.expect(',', "expected the failures, as in cbind(successes, failures).")?;
            Ok((target, format!("({successes}) + ({})", parser.argument_with_text()?.1)))
        })?;
        self.expect('~', "expected ~ after the target.")?;
        if target.as_column().is_none() {
            target.0.push(Step::Call(Function::Identity));
        }
        self.implied.trials = Some(trials);
        Ok(Atom::Value(target))
    }
}
