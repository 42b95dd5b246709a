//! A model as one SQL expression, in which NULL is the undefined value.
//!
//! PostgreSQL raises an error where SQLite gives NULL, so every partial function has a guard.

use std::collections::HashSet;
use std::rc::Rc;

use super::dialect::Dialect;
use super::functions;
use super::language::{Categories, Language};
use crate::design::{Function, Operator};
use crate::error::{Code, Error, Result, quoted};
use crate::job::Job;
use crate::table::{ColumnType, Label};

/// An expression cannot name its parts, so a guard repeats its operand and nesting multiplies.
/// This bounds all the text made on the way.
const MOST_BYTES: usize = 64 << 20;
/// PostgreSQL refuses an exponential that overflows, or underflows to zero.
const LARGEST_EXPONENT: f64 = 709.0;
const SMALLEST_EXPONENT: f64 = -700.0;
const HUGE: f64 = 1e300;
/// These give a date, a timestamp and ISO text the same spelling.
const DATE_SHORTENINGS: [(&str, &str); 2] = [("T", " "), (" 00:00:00", "")];

/// Safe to use as an operand as it stands.
type Text = Rc<str>;

pub(super) struct Sql<'a> {
    dialect: Dialect,
    written: usize,
    refusal: Option<Error>,
    job: &'a Job,
}

pub(super) struct Cases {
    key: String,
    labels: Vec<String>,
    is_missing: Option<String>,
    count: usize,
}

impl<'a> Sql<'a> {
    pub fn new(dialect: Dialect, job: &'a Job) -> Self {
        Self { dialect, written: 0, refusal: None, job }
    }

    pub fn finish(self, expression: &Text) -> Result<String> {
        self.refusal.map_or_else(|| Ok(format!("{expression}\n")), Err)
    }

    /// After a refusal every value is NULL, so that the rest of the walk costs nothing.
    fn text(&mut self, write: impl FnOnce(&mut Self) -> String) -> Text {
        if self.refusal.is_some() {
            return "NULL".into();
        }
        let text = write(self);
        self.written += text.len();
        if let Err(refusal) = self.job.check().and_then(|()| self.job.charge(text.len())) {
            self.refusal = Some(refusal);
        } else if self.written > MOST_BYTES {
            let detail = "This model is too large for one SQL expression. Use format=onnx.";
            self.refusal = Some(Error::new(Code::TooLarge, detail));
        }
        text.into()
    }

    fn quote(&mut self, text: &str, mark: &str) -> String {
        // Databases differ on whether a backslash escapes, and drivers end a query at a zero.
        let is_variable = self.dialect == Dialect::Spark && mark == "`" && text.contains("${");
        if is_variable
            || text.contains('\0')
            || text.contains(&format!("\\{mark}"))
            || text.ends_with('\\')
        {
            let detail = format!(
                "The name or level {} cannot be quoted safely in SQL. Rename it, or use \
                 format=onnx.",
                quoted(text)
            );
            self.refusal = Some(Error::new(Code::InvalidValue, detail));
        }
        if self.dialect == Dialect::Spark && mark == "'" {
            // Spark reads backslashes in a string, and substitutes ${name} anywhere.
            return format!(
                "'{}'",
                text.replace('\\', "\\\\").replace('\'', "\\'").replace("${", "$\\{")
            );
        }
        format!("{mark}{}{mark}", text.replace(mark, &mark.repeat(2)))
    }

    /// SQLite takes a double-quoted name that no column has for a string, so it gets backticks.
    fn identifier(&mut self, name: &str) -> String {
        match self.dialect {
            Dialect::Postgresql | Dialect::Duckdb => self.quote(name, "\""),
            Dialect::Sqlite | Dialect::Spark => self.quote(name, "`"),
        }
    }

    fn literal(&mut self, label: &Label, as_text: bool) -> String {
        match label {
            Label::Number(number) if !as_text => number.to_string(),
            Label::Boolean(value) if !as_text => value.to_string().to_uppercase(),
            _ => self.quote(&label.to_string(), "'"),
        }
    }

    /// The value of the arm that has a row's codes in the `keys` from `column` on. Arms ascend.
    pub fn choose(&mut self, keys: &[Cases], arms: &[(&[u32], Text)], column: usize) -> Text {
        let Some(Cases { key, labels, .. }) = keys.get(column) else { return arms[0].1.clone() };
        let mut cases = String::new();
        for run in arms.chunk_by(|a, b| a.0[column] == b.0[column]) {
            let label = &labels[run[0].0[column] as usize];
            cases += &format!("\nWHEN {label} THEN {}", self.choose(keys, run, column + 1));
        }
        self.text(|_| format!("CASE {key}{cases} END"))
    }

    fn cases(&mut self, codes: &[&Cases], table: &[f64]) -> Text {
        let Some((first, rest)) = codes.split_first() else { return self.number(table[0]) };
        let entries = table.chunks(table.len() / first.count);
        let entries: Vec<_> = entries.map(|entries| self.cases(rest, entries)).collect();
        self.text(|_| {
            let arms = first.labels.iter().zip(&entries);
            let arms: String =
                arms.map(|(label, entry)| format!(" WHEN {label} THEN {entry}")).collect();
            let known = if arms.is_empty() {
                "NULL".into()
            } else {
                format!("CASE {}{arms} END", first.key)
            };
            match (&first.is_missing, entries.last()) {
                (Some(test), Some(entry)) => {
                    format!("CASE WHEN {test} THEN {entry} ELSE {known} END")
                }
                _ => known,
            }
        })
    }
}

impl Language for Sql<'_> {
    type Value = Text;
    type Codes = Cases;

    fn number(&mut self, value: f64) -> Text {
        let dialect = self.dialect;
        self.text(|_| if value.is_nan() { dialect.double("NULL") } else { dialect.number(value) })
    }

    fn column(&mut self, name: &str, kind: &ColumnType, missing: &[f64]) -> Text {
        let dialect = self.dialect;
        self.text(|sql| {
            let column = sql.identifier(name);
            let value = match (kind, dialect) {
                (ColumnType::Boolean, _) => dialect.double(&dialect.boolean(&column)),
                (ColumnType::Date(_), Dialect::Postgresql | Dialect::Duckdb) => {
                    format!(
                        "({} / 86400)",
                        dialect.double(&format!("EXTRACT(EPOCH FROM {column})"))
                    )
                }
                // The session's zone would shift a date, so it is counted from a local 1970.
                (ColumnType::Date(_), Dialect::Spark) => {
                    let time = if kind.is_zoned() { "TIMESTAMP" } else { "TIMESTAMP_NTZ" };
                    format!(
                        "(timestampdiff(MICROSECOND, CAST('1970-01-01 00:00:00Z' AS {time}), \
                         CAST({column} AS {time})) / 864e8)"
                    )
                }
                (ColumnType::Date(_), Dialect::Sqlite) => {
                    format!("(strftime('%s', {column}) / 86400.0)")
                }
                // SQLite would cast any text to 0, and PostgreSQL would let NaN through.
                _ => {
                    let (lowest, highest) = (dialect.double("-1e308"), dialect.double("1e308"));
                    format!(
                        "CASE WHEN {column} BETWEEN {lowest} AND {highest} THEN {} END",
                        dialect.double(&column)
                    )
                }
            };
            missing
                .iter()
                .fold(value, |value, &code| format!("NULLIF({value}, {})", dialect.number(code)))
        })
    }

    fn impute(&mut self, name: &str, value: &Text, fill: f64) -> Text {
        let dialect = self.dialect;
        self.text(|sql| match dialect {
            Dialect::Sqlite | Dialect::Duckdb | Dialect::Spark => {
                format!("COALESCE({value}, {})", dialect.number(fill))
            }
            // SQLite runs this dialect too, and reads an absent column as its name in every row.
            Dialect::Postgresql => format!(
                "COALESCE({value}, CASE CAST({} AS TEXT) WHEN {} THEN NULL ELSE {} END)",
                sql.identifier(name),
                sql.quote(name, "'"),
                dialect.number(fill)
            ),
        })
    }

    fn codes(&mut self, categories: &Categories) -> Cases {
        let dialect = self.dialect;
        let column = self.identifier(categories.name);
        let all = |is_kind: fn(&Label) -> bool| categories.labels.iter().all(is_kind);
        let is_boolean = all(|label| matches!(label, Label::Boolean(_)));
        let is_text = !is_boolean && !all(|label| matches!(label, Label::Number(_)));
        let text = format!("trim({})", dialect.text(&column));
        let is_missing = categories.missing.map(|missing| {
            let spellings: Vec<_> =
                missing.texts.iter().map(|text| self.quote(text, "'")).collect();
            let is_spelled = format!("COALESCE({text}, '') IN ({})", spellings.join(", "));
            let codes = missing.numbers.iter().filter(|_| !is_text && !is_boolean);
            codes.fold(is_spelled, |test, &code| {
                format!("{test} OR {column} = {}", dialect.number(code))
            })
        });
        let dates = shortened_dates(categories.labels);
        let labels =
            dates.as_deref().unwrap_or(categories.labels).iter().map(|label| match label {
                Label::Boolean(value) if is_boolean => u8::from(*value).to_string(),
                _ => self.literal(label, is_text),
            });
        let key = if is_boolean {
            dialect.boolean(&column)
        } else if dates.is_some() {
            let replace = |text, (from, to)| format!("replace({text}, '{from}', '{to}')");
            DATE_SHORTENINGS.into_iter().fold(text, replace)
        } else if is_text {
            text
        } else {
            column
        };
        Cases { key, labels: labels.collect(), is_missing, count: categories.count() }
    }

    fn look_up(&mut self, codes: &[&Cases], table: &[f64]) -> Text {
        let dialect = self.dialect;
        let cases = self.cases(codes, table);
        self.text(|_| dialect.double(&cases))
    }

    fn call(&mut self, function: Function, x: &Text) -> Text {
        let dialect = self.dialect;
        self.text(|sql| match function {
            Function::Identity => x.to_string(),
            Function::Negate => format!("(-{x})"),
            Function::Not => dialect.truth(&format!("{x} = 0")),
            Function::Log => format!("CASE WHEN {x} > 0 THEN ln({x}) END"),
            Function::Log1p => functions::log1p(sql, x).to_string(),
            Function::Log10 => format!("CASE WHEN {x} > 0 THEN log10({x}) END"),
            Function::Log2 => functions::log(sql, x, 2.0).to_string(),
            Function::Sqrt => format!("CASE WHEN {x} >= 0 THEN sqrt({x}) END"),
            Function::Exp => exp(x, "NULL"),
            Function::Abs => format!("abs({x})"),
            Function::Sin => format!("sin({x})"),
            Function::Cos => format!("cos({x})"),
            Function::Tan => format!("tan({x})"),
            Function::Atan => format!("atan({x})"),
            Function::Tanh => format!("tanh({x})"),
        })
    }

    fn saturating_exp(&mut self, x: &Text) -> Text {
        let dialect = self.dialect;
        self.text(|_| exp(x, &dialect.number(HUGE)))
    }

    fn binary(&mut self, operator: Operator, a: &Text, b: &Text) -> Text {
        let dialect = self.dialect;
        let is_whole = |power: f64| power.fract() == 0.0;
        self.text(|_| match operator {
            Operator::Add => format!("({a} + {b})"),
            Operator::Subtract => format!("({a} - {b})"),
            Operator::Multiply => format!("({a} * {b})"),
            Operator::Divide => format!("({a} / NULLIF({b}, 0))"),
            Operator::Min => format!("CASE {a} < {b} WHEN TRUE THEN {a} WHEN FALSE THEN {b} END"),
            Operator::Max => format!("CASE {a} > {b} WHEN TRUE THEN {a} WHEN FALSE THEN {b} END"),
            Operator::Less => dialect.truth(&format!("{a} < {b}")),
            Operator::AtMost => dialect.truth(&format!("{a} <= {b}")),
            Operator::Greater => dialect.truth(&format!("{a} > {b}")),
            Operator::AtLeast => dialect.truth(&format!("{a} >= {b}")),
            Operator::Equal => dialect.truth(&format!("{a} = {b}")),
            Operator::Unequal => dialect.truth(&format!("{a} <> {b}")),
            // AND and OR can give an answer although one side is NULL.
            Operator::And => dialect.truth(&format!("sign({a}) * sign({b}) <> 0")),
            Operator::Or => dialect.truth(&format!("abs({a}) + abs({b}) > 0")),
            // A negative constant is in brackets, and does not parse.
            Operator::Power if b.parse().is_ok_and(is_whole) => format!("power({a}, {b})"),
            Operator::Power => format!(
                "CASE WHEN {a} > 0 OR {a} = 0 AND {b} >= 0 OR {a} < 0 AND {b} = floor({b}) \
                 THEN power({a}, {b}) END"
            ),
        })
    }

    fn call_extended(&mut self, function: Function, x: &Text) -> Text {
        let infinity = self.dialect.infinity();
        match function {
            Function::Exp => self.text(|_| exp(x, infinity)),
            Function::Log => self.text(|_| {
                format!("CASE sign({x}) WHEN 1 THEN ln({x}) WHEN 0 THEN -{infinity} END")
            }),
            Function::Log10 | Function::Log2 => functions::extended_log(self, function, x),
            _ => self.call(function, x),
        }
    }

    fn binary_extended(&mut self, operator: Operator, a: &Text, b: &Text) -> Text {
        let (infinity, finite) = (self.dialect.infinity(), self.binary(operator, a, b));
        let at_pole = match operator {
            Operator::Divide => format!("{b} = 0 THEN NULLIF({a}, 0) * {infinity}"),
            Operator::Power if b.parse::<f64>().is_err() => {
                format!("{a} = 0 AND {b} < 0 THEN {infinity}")
            }
            _ => return finite,
        };
        self.text(|_| format!("CASE WHEN {at_pole} ELSE {finite} END"))
    }

    fn bounded(&mut self, x: &Text) -> Text {
        let dialect = self.dialect;
        self.text(|_| format!("CASE WHEN abs({x}) <= {} THEN {x} END", dialect.double("1e308")))
    }

    fn pick(&mut self, values: &[Text], labels: &[Label]) -> Text {
        let as_text = labels.iter().any(|label| matches!(label, Label::Text(_)));
        let mut arms = String::new();
        for (place, (value, label)) in values.iter().zip(labels).enumerate() {
            // Whoever is reached has beaten all before it, unless the values are NULL.
            let rivals =
                if place + 1 == values.len() { &values[..1] } else { &values[place + 1..] };
            let wins: Vec<_> =
                rivals.iter().map(|rival| self.text(|_| format!("{value} >= {rival}"))).collect();
            arms += &format!(" WHEN {} THEN {}", wins.join(" AND "), self.literal(label, as_text));
        }
        self.text(|_| format!("CASE{arms} END"))
    }
}

/// The levels after `DATE_SHORTENINGS`, if all start as ISO dates do and they stay different.
fn shortened_dates(labels: &[Label]) -> Option<Vec<Label>> {
    let shortened = |label: &Label| {
        let Label::Text(text) = label else { return None };
        let shape = text.replace(|c: char| c.is_ascii_digit(), "0");
        let replace = |text: String, (from, to)| text.replace(from, to);
        shape
            .starts_with("0000-00-00")
            .then(|| DATE_SHORTENINGS.into_iter().fold(text.clone(), replace))
    };
    let texts: Vec<String> = labels.iter().map(shortened).collect::<Option<_>>()?;
    let are_different = texts.iter().collect::<HashSet<_>>().len() == texts.len();
    (are_different && !texts.is_empty()).then(|| texts.into_iter().map(Label::Text).collect())
}

fn exp(x: &str, overflow: &str) -> String {
    format!(
        "CASE WHEN {x} < {SMALLEST_EXPONENT} THEN 0.0 WHEN {x} > {LARGEST_EXPONENT} THEN \
         {overflow} ELSE exp({x}) END"
    )
}
