//! Exact derivatives of expressions and factors in one of their inputs.

use std::f64::consts::{LN_2, LN_10};

use super::{Expression, Factor, Function, Input, Node, Operator, Source, Variable, spline};

/// A value, and its derivative.
type Dual = (f64, f64);

/// An operand that does not move adds nothing, even where its factor is infinite.
fn chain(factor: impl FnOnce() -> f64, slope: f64) -> f64 {
    if slope == 0.0 { 0.0 } else { factor() * slope }
}

impl Function {
    /// At `x`, where its value is `y`.
    pub(crate) fn derivative(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Identity => 1.0,
            Self::Negate => -1.0,
            Self::Not => 0.0,
            Self::Abs => f64::from(x > 0.0) - f64::from(x < 0.0),
            Self::Log => x.recip(),
            Self::Log1p => (1.0 + x).recip(),
            Self::Log10 => (x * LN_10).recip(),
            Self::Log2 => (x * LN_2).recip(),
            Self::Exp => y,
            Self::Sqrt => 0.5 / y,
            Self::Sin => x.cos(),
            Self::Cos => -x.sin(),
            Self::Tan => 1.0 + y * y,
            Self::Atan => (1.0 + x * x).recip(),
            Self::Tanh => x.cosh().powi(-2),
        }
    }
}

impl Operator {
    /// At a kink, the derivative is the mean of those on its two sides.
    fn of_duals(self, (a, da): Dual, (b, db): Dual) -> Dual {
        let y = self.of(a, b);
        let slope = match self {
            Self::Add => da + db,
            Self::Subtract => da - db,
            Self::Multiply => chain(|| b, da) + chain(|| a, db),
            Self::Divide => (da - chain(|| y, db)) / b,
            Self::Power => {
                chain(|| chain(|| a.powf(b - 1.0), b), da) + chain(|| chain(|| a.ln(), y), db)
            }
            Self::Min | Self::Max if a == b => da.midpoint(db),
            Self::Min | Self::Max if y == a => da,
            Self::Min | Self::Max => db,
            _ => 0.0,
        };
        (y, slope)
    }

    fn jumps(self) -> bool {
        use Operator::{Add, Divide, Max, Min, Multiply, Power, Subtract};
        !matches!(self, Add | Subtract | Multiply | Divide | Power | Min | Max)
    }
}

impl Expression {
    /// Each row's value, and its derivative in `input`.
    pub(crate) fn with_slopes(&self, inputs: &[Input], source: &Source, input: usize) -> Vec<Dual> {
        let duals = self.fold(|node: Node<Vec<Dual>>| match node {
            Node::Column(place) => {
                let slope = f64::from(place == input);
                source.variables[place].numbers().iter().map(|value| (value, slope)).collect()
            }
            Node::Level(place, level) => {
                let (table, codes) =
                    (inputs[place].indicator(level), source.variables[place].codes());
                codes.iter().map(|&code| (table[code as usize], 0.0)).collect()
            }
            Node::Number(value) => vec![(value, 0.0); source.rows],
            Node::Call(function, operand) => {
                let call = |(x, slope): Dual| {
                    let y = function.of(x);
                    (y, chain(|| function.derivative(x, y), slope))
                };
                operand.into_iter().map(call).collect()
            }
            Node::Binary(operator, left, right) => {
                left.into_iter().zip(right).map(|(a, b)| operator.of_duals(a, b)).collect()
            }
        });
        duals.unwrap_or_default()
    }

    /// Whether it compares something that depends on `input`, so that no slope tells all.
    pub(crate) fn jumps_in(&self, input: usize) -> bool {
        let found = self.fold(|node: Node<(bool, bool)>| match node {
            Node::Column(place) => (place == input, false),
            Node::Level(..) | Node::Number(_) => (false, false),
            Node::Call(function, (moves, jumps)) => {
                (moves, jumps || (moves && function == Function::Not))
            }
            Node::Binary(operator, left, right) => {
                let moves = left.0 || right.0;
                (moves, left.1 || right.1 || (moves && operator.jumps()))
            }
        });
        found.is_some_and(|(_, jumps)| jumps)
    }
}

impl Factor {
    /// The derivative in a numeric `input` of each of its variables.
    pub(crate) fn slopes(&self, inputs: &[Input], source: &Source, input: usize) -> Vec<Variable> {
        let Some((expression, count)) = self.derived() else {
            return vec![Variable::Numbers(vec![1.0; source.rows].into())];
        };
        let pieces =
            if let Self::Spline { spline, .. } = self { spline.pieces() } else { Vec::new() };
        let mut variables = vec![Vec::with_capacity(source.rows); count];
        for (x, slope) in expression.with_slopes(inputs, source, input) {
            let push = |(run, own): (&mut Vec<f64>, f64)| run.push(own * slope);
            let runs = variables.iter_mut();
            match self {
                Self::Orthogonal { recurrence, .. } => {
                    runs.zip(recurrence.slopes_at(x)).for_each(push);
                }
                Self::Spline { .. } => runs.zip(spline::slopes(&pieces, x)).for_each(push),
                Self::Scaled { deviation, .. } => runs.zip([deviation.recip()]).for_each(push),
                Self::Numeric(_) | Self::Powers { .. } | Self::Categorical { .. } => {
                    let powers = (1..).map(|degree| f64::from(degree) * x.powi(degree - 1));
                    runs.zip(powers).for_each(push);
                }
            }
        }
        variables.into_iter().map(|run| Variable::Numbers(run.into())).collect()
    }
}
