//! The one walk from a model's raw columns to its scores, in any language.

use std::f64::consts::PI;

use indexmap::IndexMap;

use super::functions;
use super::language::{Categories, Language, Missing};
use crate::design::Operator::{Divide, Multiply, Power, Subtract};
use crate::design::{
    Cells, Curve, DesignColumn, Expression, Factor, Function, Input, InputKind, Node, Recurrence,
    Role,
};
use crate::model::absorbed::{Absorbed, MODULUS};
use crate::model::{Model, Predictor};
use crate::table::ColumnType;

/// What a design's columns are products of, in the places that the encoding gives them.
enum Variable<L: Language> {
    Numbers(L::Value),
    Codes(L::Codes),
}

struct Walk<'a, L: Language> {
    language: &'a mut L,
    inputs: &'a [Input],
    variables: Vec<Variable<L>>,
}

/// Each row's exposure, if the model has one. The scores leave it out, since it may be zero.
pub(super) fn exposure<L: Language>(language: &mut L, model: &Model) -> Option<L::Value> {
    role(language, model, Role::Exposure, &Missing::of(model.rules()))
}

/// One for a linear or logistic model, and one for each class after the first for a multinomial.
pub(super) fn scores<L: Language>(language: &mut L, model: &Model) -> Vec<L::Value> {
    let (predictor, missing) = (model.predictor(), Missing::of(model.rules()));
    let mut walk = Walk::new(language, model.inputs(), &missing);
    predictor.encoding.factors.iter().for_each(|factor| walk.derive(factor));
    if let Some(curve) = predictor.curve() {
        return vec![walk.curve(curve, predictor)];
    }
    let offset = role(walk.language, model, Role::Offset, &missing);
    let effects = predictor
        .absorbed
        .as_ref()
        .map(|absorbed| walk.effects(&predictor.encoding.absorbed, absorbed));
    let voids = predictor.encoding.cells.iter().map(|cells| walk.void_where_empty(cells));
    let common: Vec<_> = voids.chain(effects).chain(offset).collect();

    // Columns of one term that differ only in their levels become one look-up.
    let columns = predictor.encoding.columns();
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for (place, column) in columns.iter().enumerate() {
        groups.entry((column.term, &column.values)).or_default().push((place, column));
    }
    let score = |coefficients: &[f64]| {
        let share = |group: &Vec<_>| walk.share(group, coefficients, &predictor.centres);
        let shares: Vec<_> = groups.values().map(share).chain(common.clone()).collect();
        walk.language.sum(&shares)
    };
    predictor.coefficients.chunks(columns.len()).map(score).collect()
}

/// A role's column, or its expression.
fn role<L: Language>(
    language: &mut L,
    model: &Model,
    role: Role,
    missing: &Missing,
) -> Option<L::Value> {
    let name = model.role(role)?;
    Some(match model.computed(role) {
        Some(by) => Walk::new(language, &by.inputs, missing).evaluate(&by.expression),
        None => language.column(name, &ColumnType::Number, &missing.numbers),
    })
}

impl<'a, L: Language> Walk<'a, L> {
    fn new(language: &'a mut L, inputs: &'a [Input], missing: &Missing) -> Self {
        let mut walk = Self { language, inputs, variables: Vec::new() };
        walk.read_inputs(missing);
        walk
    }

    fn read_inputs(&mut self, missing: &Missing) {
        for input in self.inputs {
            self.variables.push(match &input.kind {
                InputKind::Numeric { column_type, fill } => {
                    let value = self.language.column(&input.name, column_type, &missing.numbers);
                    let imputed = fill.map(|fill| self.language.impute(&input.name, &value, fill));
                    Variable::Numbers(imputed.unwrap_or(value))
                }
                InputKind::Categorical { levels, missing_level } => {
                    let missing = missing_level.then_some(missing);
                    let categories = Categories { name: &input.name, labels: levels, missing };
                    Variable::Codes(self.language.codes(&categories))
                }
            });
        }
    }

    fn derive(&mut self, factor: &Factor) {
        let Some((expression, count)) = factor.derived() else { return };
        let x = self.evaluate(expression);
        let values = match factor {
            Factor::Orthogonal { recurrence, .. } => self.orthogonal(&x, recurrence),
            Factor::Spline { spline, .. } => functions::spline(self.language, &x, &spline.pieces()),
            &Factor::Scaled { mean, deviation, .. } => {
                let centred = self.less(x, mean);
                vec![self.language.with(&centred, Divide, deviation)]
            }
            Factor::Numeric(_) | Factor::Powers { .. } | Factor::Categorical { .. } => {
                let higher = (2..=count).map(|power| self.language.with(&x, Power, power as f64));
                [x.clone()].into_iter().chain(higher).collect()
            }
        };
        self.variables.extend(values.into_iter().map(Variable::Numbers));
    }

    fn evaluate(&mut self, expression: &Expression) -> L::Value {
        let value = expression.fold(|node| match node {
            Node::Column(input) => self.numbers(input),
            Node::Level(input, level) => {
                self.look_up(&[input], self.inputs[input].indicator(level).into_iter().enumerate())
            }
            Node::Number(value) => self.language.number(value),
            Node::Call(function, value) => self.language.call(function, &value),
            Node::Binary(operator, left, right) => self.language.binary(operator, &left, &right),
        });
        value.expect("a validated model's expressions are whole")
    }

    fn curve(&mut self, curve: &Curve, predictor: &Predictor) -> L::Value {
        let mut columns: Vec<_> =
            predictor.coefficients.iter().map(|&value| self.language.number(value)).collect();
        columns.extend(predictor.encoding.variables().map(|places| self.numbers(places.start)));
        let value = curve.expression.fold(|node| match node {
            Node::Column(place) | Node::Level(place, _) => columns[place].clone(),
            Node::Number(value) => self.language.number(value),
            Node::Call(function, value) => self.language.call_extended(function, &value),
            Node::Binary(operator, a, b) => self.language.binary_extended(operator, &a, &b),
        });
        self.language.bounded(&value.expect("a validated model's expressions are whole"))
    }

    fn orthogonal(
        &mut self,
        x: &L::Value,
        Recurrence { shifts, norms }: &Recurrence,
    ) -> Vec<L::Value> {
        let language = &mut *self.language;
        let mut values = vec![language.number(0.0), language.number(norms[0].recip())];
        for (degree, &shift) in shifts.iter().enumerate() {
            let shifted = language.with(x, Subtract, shift);
            let raised = language.binary(Multiply, &shifted, &values[degree + 1]);
            let overlap = language.with(&values[degree], Multiply, norms[degree]);
            let next = language.binary(Subtract, &raised, &overlap);
            values.push(language.with(&next, Divide, norms[degree + 1]));
        }
        values.split_off(2)
    }

    /// Σ coefficient × (column − centre) over a group's columns.
    fn share(
        &mut self,
        group: &[(usize, &DesignColumn)],
        coefficients: &[f64],
        centres: &[f64],
    ) -> L::Value {
        let (place, first) = group[0];
        let values: Vec<_> = first.values.iter().map(|&variable| self.numbers(variable)).collect();
        let product =
            values.into_iter().reduce(|all, next| self.language.binary(Multiply, &all, &next));
        if first.levels.is_empty() {
            let Some(product) = product else { return self.language.number(coefficients[place]) };
            let centred = self.less(product, centres[place]);
            return self.language.with(&centred, Multiply, coefficients[place]);
        }
        let entry = self.coefficient(group, coefficients);
        let share = product
            .map_or(entry.clone(), |product| self.language.binary(Multiply, &entry, &product));
        self.less(share, group.iter().map(|&(place, _)| coefficients[place] * centres[place]).sum())
    }

    /// The coefficient of a row's levels, which is zero for those that have no column.
    fn coefficient(&mut self, group: &[(usize, &DesignColumn)], coefficients: &[f64]) -> L::Value {
        let all = self.inputs;
        let digit =
            |cell, &(input, code): &(usize, u32)| cell * all[input].level_count() + code as usize;
        let inputs: Vec<_> = group[0].1.levels.iter().map(|&(input, _)| input).collect();
        let entries = group
            .iter()
            .map(|(place, column)| (column.levels.iter().fold(0, digit), coefficients[*place]));
        self.look_up(&inputs, entries)
    }

    /// The sum of a row's absorbed effects, which is undefined across unconnected sets.
    fn effects(&mut self, inputs: &[usize], absorbed: &Absorbed) -> L::Value {
        // Between the rounding of a multiple of π, and the sine of π / MODULUS.
        const NEARLY_ZERO: f64 = 1e-10;
        let mut parts = vec![self.language.number(absorbed.constant)];
        for (&input, effects) in inputs.iter().zip(&absorbed.effects) {
            parts.push(self.look_up(&[input], effects.0.iter().copied().enumerate()));
        }
        if !absorbed.shifts.is_empty() {
            let angle = |shift: &u32| f64::from(*shift) * PI / f64::from(MODULUS);
            let angles: Vec<_> = (inputs.iter().zip(&absorbed.shifts))
                .map(|(&input, all)| self.look_up(&[input], all.iter().map(angle).enumerate()))
                .collect();
            let language = &mut *self.language;
            let (sum, bound) = (language.sum(&angles), language.number(NEARLY_ZERO));
            let sine = language.call(Function::Sin, &sum);
            let distance = language.call(Function::Abs, &sine);
            let slack = language.binary(Subtract, &bound, &distance);
            let defined = language.call(Function::Sqrt, &slack);
            parts.push(language.with(&defined, Multiply, 0.0));
        }
        self.language.sum(&parts)
    }

    /// Zero, but undefined for a combination of levels that training did not see.
    fn void_where_empty(&mut self, cells: &Cells) -> L::Value {
        self.look_up(&cells.inputs, cells.empty.iter().map(|&cell| (cell as usize, f64::NAN)))
    }

    /// The entry for a row's combination of levels, or zero if it has none.
    fn look_up(
        &mut self,
        inputs: &[usize],
        entries: impl Iterator<Item = (usize, f64)>,
    ) -> L::Value {
        let counts = inputs.iter().map(|&input| self.inputs[input].level_count());
        let mut table = vec![0.0; counts.product()];
        entries.for_each(|(cell, entry)| table[cell] = entry);
        let codes = inputs.iter().map(|&input| match &self.variables[input] {
            Variable::Codes(codes) => codes,
            Variable::Numbers(_) => {
                unreachable!("a validated model has levels only for categories")
            }
        });
        self.language.look_up(&codes.collect::<Vec<_>>(), &table)
    }

    fn less(&mut self, value: L::Value, constant: f64) -> L::Value {
        if constant == 0.0 { value } else { self.language.with(&value, Subtract, constant) }
    }

    fn numbers(&self, variable: usize) -> L::Value {
        match &self.variables[variable] {
            Variable::Numbers(value) => value.clone(),
            Variable::Codes(_) => unreachable!("a validated model computes only with numbers"),
        }
    }
}
