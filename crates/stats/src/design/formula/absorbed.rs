//! The columns after the bar, in `y ~ x | firm + year`.

use super::error_at;
use super::lexer::{Token, split};
use crate::error::Result;

/// Cuts them off the formula, and gives their names.
pub fn take_absorbed(formula: &mut String) -> Result<Vec<String>> {
    if !formula.contains('|') || formula.len() > super::LONGEST {
        return Ok(Vec::new());
    }
    let (lexemes, mut depth) = (split(formula)?, 0);
    let bar = lexemes.iter().position(|lexeme| {
        depth += i32::from(lexeme.token == Token::Symbol('('));
        depth -= i32::from(lexeme.token == Token::Symbol(')'));
        depth == 0 && lexeme.token == Token::Symbol('|')
    });
    let Some(bar) = bar else { return Ok(Vec::new()) };
    let mut names = Vec::new();
    for pair in lexemes[bar + 1..].chunks(2) {
        let problem = "after |, name the columns to absorb, with + between them. For an effect of \
                       each combination of two columns, send the combination as a column.";
        let (Token::Name(name) | Token::QuotedName(name)) = pair[0].token else {
            return Err(error_at(formula, pair[0].offset, problem));
        };
        if !matches!(pair[1].token, Token::Symbol('+') | Token::End) {
            return Err(error_at(formula, pair[1].offset, problem));
        }
        names.push(name.to_owned());
    }
    let end = lexemes[bar].offset;
    formula.truncate(end);
    Ok(names)
}
