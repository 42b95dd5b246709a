//! Reads a linear equation in a model's coefficients, such as `2 * region[east] - 1 = age`.
//!
//! A coefficient's name may hold any character, so the text is matched against the names that the
//! model has, and not split into words.

use crate::error::{Error, Result, listed, quoted};
use crate::numeric::kernels;

/// Brackets and signs nested deeper than this are refused, which bounds the stack.
const DEEPEST: usize = 32;
const OPERATORS: [char; 4] = ['+', '-', '*', '/'];

/// `constant` + Σ weight × coefficient.
pub(super) struct Combination {
    pub constant: f64,
    /// Empty for a plain number.
    pub weights: Vec<f64>,
}

impl Combination {
    fn plus(mut self, sign: f64, other: &Self) -> Self {
        self.weights.resize(self.weights.len().max(other.weights.len()), 0.0);
        kernels::add_scaled(&mut self.weights[..other.weights.len()], sign, &other.weights);
        Self { constant: self.constant + sign * other.constant, ..self }
    }

    fn mapped(mut self, change: impl Fn(f64) -> f64) -> Self {
        self.weights.iter_mut().for_each(|weight| *weight = change(*weight));
        Self { constant: change(self.constant), ..self }
    }
}

/// The left side less the right, which is zero if there is none.
pub(super) fn parse(text: &str, names: &[String]) -> Result<Combination> {
    let mut parser = Parser { text, rest: text.trim(), names };
    let mut difference = parser.sum(0)?;
    if parser.eat("==") || parser.eat("=") {
        difference = difference.plus(-1.0, &parser.sum(0)?);
    }
    if !parser.rest.is_empty() {
        return Err(parser.problem(
            "a hypothesis is one equation of coefficients and numbers, joined by +, -, * and /.",
        ));
    }
    let refuse = |why| Err(Error::invalid_option(format!("The hypothesis {} {why}", quoted(text))));
    if !difference.weights.iter().chain([&difference.constant]).all(|part| part.is_finite()) {
        return refuse("divides by zero, or has too large a number.");
    }
    if difference.weights.iter().all(|weight| *weight == 0.0) {
        return refuse("says nothing about any coefficient.");
    }
    Ok(difference)
}

struct Parser<'a> {
    text: &'a str,
    /// Never starts with a space.
    rest: &'a str,
    names: &'a [String],
}

/// What follows `name`, if `text` starts with it. Spaces within a call's brackets may differ.
fn after_name<'a>(mut text: &'a str, name: &str) -> Option<&'a str> {
    let mut depth = 0_usize;
    for letter in name.chars() {
        if depth > 0 {
            text = text.trim_start();
        }
        if depth == 0 || !letter.is_whitespace() {
            text = text.strip_prefix(letter)?;
        }
        depth = (depth + usize::from(letter == '(')).saturating_sub(usize::from(letter == ')'));
    }
    let rest = text.trim_start();
    (rest.is_empty() || rest.starts_with(OPERATORS) || rest.starts_with([')', '=', '<', '>', '^']))
        .then_some(rest)
}

impl<'a> Parser<'a> {
    fn problem(&self, why: &str) -> Error {
        let place = match self.rest {
            "" => "at its end".to_owned(),
            rest => format!("at {}", quoted(rest)),
        };
        let text = quoted(self.text);
        Error::invalid_option(format!("The hypothesis {text} has a problem {place}: {why}"))
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn sum(&mut self, depth: usize) -> Result<Combination> {
        let mut sum = self.product(depth)?;
        while let Some((_, sign)) = [("+", 1.0), ("-", -1.0)].into_iter().find(|s| self.eat(s.0)) {
            sum = sum.plus(sign, &self.product(depth)?);
        }
        Ok(sum)
    }

    fn product(&mut self, depth: usize) -> Result<Combination> {
        let mut left = self.operand(depth)?;
        while let Some(operator) = ["*", "/"].into_iter().find(|symbol| self.eat(symbol)) {
            let start = self.rest;
            let right = self.operand(depth)?;
            left = match (operator, &left.weights[..], &right.weights[..]) {
                ("*", _, []) => left.mapped(|part| part * right.constant),
                ("/", _, []) => left.mapped(|part| part / right.constant),
                ("*", [], _) => right.mapped(|part| part * left.constant),
                _ => {
                    self.rest = start;
                    return Err(self.problem(
                        "it must be linear, so a coefficient can be multiplied or divided only by \
                         a number. Write a / b = 2 as a = 2 * b.",
                    ));
                }
            };
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Combination> {
        if depth > DEEPEST {
            return Err(self.problem("it is nested too deeply."));
        }
        if let Some(place) = self.coefficient()? {
            let mut weights = vec![0.0; self.names.len()];
            weights[place] = 1.0;
            return Ok(Combination { constant: 0.0, weights });
        }
        if self.eat("-") {
            return Ok(self.operand(depth + 1)?.mapped(|part| -part));
        }
        if self.eat("(") {
            let inner = self.sum(depth + 1)?;
            return if self.eat(")") { Ok(inner) } else { Err(self.problem("a ) is missing.")) };
        }
        let Some((constant, rest)) = number(self.rest) else { return Err(self.unknown()) };
        self.rest = rest.trim_start();
        Ok(Combination { constant, weights: Vec::new() })
    }

    fn unknown(&self) -> Error {
        let stem: String = self.rest.chars().take_while(|c| c.is_alphanumeric()).collect();
        let (alike, others): (Vec<_>, Vec<_>) =
            self.names.iter().partition(|name| name.to_lowercase().contains(&stem.to_lowercase()));
        self.problem(&format!(
            "a number or a coefficient must come here, and a reference level has none. The \
             coefficients are {}.",
            listed(alike.into_iter().chain(others).map(|name| quoted(name)))
        ))
    }

    /// Each name that `text` starts with, and what follows it.
    fn names_at(&self, text: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        let names = self.names.iter().enumerate();
        names.filter_map(move |(place, name)| Some((place, after_name(text, name)?)))
    }

    /// Takes the name that comes next, if one does.
    fn coefficient(&mut self) -> Result<Option<usize>> {
        if let Some((name, rest)) = self.rest.strip_prefix('`').and_then(|on| on.split_once('`')) {
            let place = self.names.iter().position(|known| known == name);
            let place = place.ok_or_else(|| self.unknown())?;
            self.rest = rest.trim_start();
            return Ok(Some(place));
        }
        let mut found: Vec<_> = self.names_at(self.rest).collect();
        found.sort_by_key(|(_, rest)| rest.len());
        let Some(&(place, rest)) = found.first() else { return Ok(None) };
        // `a-b` may be one name or a difference, and `2020` a name or a number.
        let reads_on = |&(_, other): &(usize, &'a str)| {
            let next = other.strip_prefix(OPERATORS).unwrap_or_default().trim_start();
            other.len() == rest.len()
                || number(next).is_some()
                || self.names_at(next).next().is_some()
        };
        let is_number = number(&self.names[place]).is_some_and(|(_, rest)| rest.is_empty());
        if is_number || found[1..].iter().any(reads_on) {
            return Err(self.problem(
                "this can be read in two ways. Put the coefficient's name in back-ticks, or write \
                 a number with its decimal point.",
            ));
        }
        self.rest = rest;
        Ok(Some(place))
    }
}

/// The number that `text` starts with, and what follows it.
fn number(text: &str) -> Option<(f64, &str)> {
    let (value, length) = fast_float2::parse_partial(text).ok()?;
    text.starts_with(|first: char| first.is_ascii_digit() || first == '.')
        .then(|| (value, &text[length..]))
}
