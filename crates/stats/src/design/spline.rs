//! Spline bases with the columns of R's `bs` and `ns`, as polynomials between their knots.

use serde::{Deserialize, Serialize};

use super::formula::{HIGHEST_SPLINE_DEGREE, MOST_KNOTS};
use crate::numeric::kernels;

/// What a formula asks of a spline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// Cubic, and straight beyond the boundary knots.
    pub natural: bool,
    pub degree: usize,
    pub df: Option<usize>,
    pub knots: Option<Vec<f64>>,
    pub boundary: Option<[f64; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spline {
    pub(super) shape: Shape,
    /// Ascending, with the boundary knots first and last. Empty until they are learned.
    pub(super) knots: Vec<f64>,
}

/// Where `start` ≤ x < `end`, each column is a polynomial in (x − `origin`) / `width`.
pub struct Piece {
    pub start: f64,
    pub end: f64,
    pub origin: f64,
    pub width: f64,
    /// For each column, the coefficients from the constant up.
    pub columns: Vec<Vec<f64>>,
}

impl Shape {
    /// The columns that it has without interior knots.
    pub(super) fn fewest_columns(&self) -> usize {
        if self.natural { 1 } else { self.degree }
    }

    pub(super) fn columns(&self) -> usize {
        self.df.unwrap_or(self.fewest_columns() + self.knots.as_ref().map_or(0, Vec::len))
    }

    pub(super) fn name(&self, of: &str) -> String {
        let list = |values: &[f64]| {
            format!("c({})", values.iter().map(f64::to_string).collect::<Vec<_>>().join(", "))
        };
        let arguments = [
            Some(of.to_owned()),
            self.df.map(|df| df.to_string()),
            self.knots.as_ref().map(|knots| format!("knots = {}", list(knots))),
            (self.degree != 3).then(|| format!("degree = {}", self.degree)),
            self.boundary.map(|ends| format!("Boundary.knots = {}", list(&ends))),
        ];
        let arguments: Vec<_> = arguments.into_iter().flatten().collect();
        format!("{}({})", if self.natural { "ns" } else { "bs" }, arguments.join(", "))
    }
}

impl Spline {
    pub(super) fn is_sound(&self) -> bool {
        let (Self { shape, knots }, count) = (self, self.knots.len());
        (1..=HIGHEST_SPLINE_DEGREE).contains(&shape.degree)
            && (!shape.natural || shape.degree == 3)
            && (2..=MOST_KNOTS + 2).contains(&count)
            && shape.columns() == shape.fewest_columns() + count - 2
            && knots.is_sorted()
            && knots[0] < knots[1]
            && knots[count - 2] < knots[count - 1]
    }

    /// In order. Between them they cover every number.
    pub fn pieces(&self) -> Vec<Piece> {
        let (degree, knots) = (self.shape.degree, &self.knots);
        let ends = [knots[0], knots[knots.len() - 1]].map(|end| vec![end; degree]);
        let all = [&ends[0][..], knots, &ends[1]].concat();
        let spans = (degree..all.len() - degree - 1).filter(|&span| all[span] < all[span + 1]);
        let mut pieces: Vec<Piece> = spans.map(|span| b_splines(&all, degree, span)).collect();
        if self.shape.natural {
            make_natural(&mut pieces);
        }
        let last = pieces.len() - 1;
        (pieces[0].start, pieces[last].end) = (f64::NEG_INFINITY, f64::INFINITY);
        pieces
    }
}

/// Each column's value at `x`.
pub(super) fn values(pieces: &[Piece], x: f64) -> impl Iterator<Item = f64> {
    let (piece, at) = locate(pieces, x);
    let horner = move |column: &Vec<f64>| column.iter().rfold(0.0, |sum, term| sum * at + term);
    piece.columns.iter().map(horner)
}

/// Each column's derivative at `x`.
pub(super) fn slopes(pieces: &[Piece], x: f64) -> impl Iterator<Item = f64> {
    let (piece, at) = locate(pieces, x);
    piece.columns.iter().map(move |column| {
        let terms = column.iter().enumerate().skip(1);
        terms.rfold(0.0, |sum, (power, term)| sum * at + power as f64 * term) / piece.width
    })
}

fn locate(pieces: &[Piece], x: f64) -> (&Piece, f64) {
    let piece = &pieces[pieces[1..].partition_point(|piece| piece.start <= x)];
    (piece, (x - piece.origin) / piece.width)
}

/// Cox and de Boor's recursion on one span. The first B-spline is left out, for the intercept.
fn b_splines(knots: &[f64], degree: usize, span: usize) -> Piece {
    let (origin, width) = (knots[span], knots[span + 1] - knots[span]);
    let mut columns = vec![vec![0.0; degree + 1]; knots.len() - degree - 1];
    columns[span][0] = 1.0;
    for order in 1..=degree {
        // Each B-spline gives a share that rises with x to its successor, and the rest to the left.
        for place in span + 1 - order..=span {
            let (first, last) = (knots[place], knots[place + order]);
            let lower = std::mem::replace(&mut columns[place], vec![0.0; degree + 1]);
            for (power, term) in lower[..order].iter().enumerate() {
                let share = term / (last - first);
                columns[place][power] += share * (origin - first);
                columns[place][power + 1] += share * width;
                columns[place - 1][power] += share * (last - origin);
                columns[place - 1][power + 1] -= share * width;
            }
        }
    }
    columns.remove(0);
    Piece { start: origin, end: knots[span + 1], origin, width, columns }
}

/// Keeps the combinations of cubic B-splines that have no curvature at either end, and continues
/// them in straight lines. They are R's, which come from two Householder reflections.
fn make_natural(pieces: &mut Vec<Piece>) {
    let (first, last) = (&pieces[0], &pieces[pieces.len() - 1]);
    let count = first.columns.len();
    // Only three B-splines bend at an end. The others' zeros must be exact: they decide signs.
    let curvature = |piece: &Piece, at: f64, bending: std::ops::Range<usize>| -> Vec<f64> {
        let of = |cubic: &[f64]| cubic[2] + 3.0 * at * cubic[3];
        let entry = |place| if bending.contains(&place) { of(&piece.columns[place]) } else { 0.0 };
        (0..count).map(entry).collect()
    };
    let mut constraints = [curvature(first, 0.0, 0..2), curvature(last, 1.0, count - 3..count)];
    for step in 0..2 {
        let mut normal = constraints[step].split_off(step);
        let length = kernels::norm(&normal);
        normal[0] += if normal[0] < 0.0 { -length } else { length };
        let reflect = |vector: &mut [f64]| {
            let share = -2.0 * kernels::dot(&normal, vector) / kernels::dot(&normal, &normal);
            kernels::add_scaled(vector, share, &normal);
        };
        constraints[step + 1..].iter_mut().for_each(|later| reflect(later));
        for piece in pieces.iter_mut() {
            for power in 0..4 {
                let mut terms: Vec<f64> = piece.columns.iter().map(|cubic| cubic[power]).collect();
                reflect(&mut terms);
                piece.columns.iter_mut().zip(terms).for_each(|(cubic, term)| cubic[power] = term);
            }
            piece.columns.remove(0);
        }
    }
    let tangent = |piece: &Piece, origin: f64, at: f64| {
        let line = |cubic: &Vec<f64>| {
            let height = cubic[0] + at * (cubic[1] + cubic[2] + cubic[3]);
            vec![height, cubic[1] + at * (2.0 * cubic[2] + 3.0 * cubic[3])]
        };
        let columns = piece.columns.iter().map(line).collect();
        Piece { start: origin, end: origin, origin, width: piece.width, columns }
    };
    let (first, last) = (&pieces[0], &pieces[pieces.len() - 1]);
    let (before, after) = (tangent(first, first.start, 0.0), tangent(last, last.end, 1.0));
    pieces.insert(0, before);
    pieces.push(after);
}
