//! The part of the frame where a function is positive, traced by marching squares.

use std::collections::BTreeMap;

use super::{Chart, INK};
use crate::report::markup::put;

/// Samples along each axis. Between them the function is taken to be straight.
const SAMPLES: usize = 65;
/// The samples are ringed by ones that count as outside, so that every outline closes.
const RINGED: usize = SAMPLES + 2;

type Node = (usize, usize);
/// Neighbouring nodes, the first inside and the second outside.
type Crossing = (Node, Node);

impl Chart {
    /// The places at which `region` needs its function. The outermost lie just beyond the frame,
    /// which hides the parts of an outline that only close it.
    pub fn samples(&self) -> impl Iterator<Item = (f64, f64)> {
        (0..SAMPLES * SAMPLES).map(|sample| self.at((sample % SAMPLES + 1, sample / SAMPLES + 1)))
    }

    fn at(&self, (column, row): Node) -> (f64, f64) {
        let share = |index: usize| (index as f64 - 1.5) / (SAMPLES - 2) as f64;
        (self.x.value(share(column)), self.y.value(share(row)))
    }

    /// Tints the region where `values`, one for each of the samples, are above zero.
    pub fn region(&mut self, values: &[f64], colour: &str) {
        self.trace(
            values,
            &format!(r#"class="region" fill="{colour}" fill-opacity=".13" fill-rule="evenodd""#),
        );
    }

    /// Draws the edge of that region.
    pub fn outline(&mut self, values: &[f64]) {
        self.trace(
            values,
            &format!(r#"class="boundary" fill="none" stroke="{INK}" stroke-width="1.6""#),
        );
    }

    fn trace(&mut self, values: &[f64], look: &str) {
        let value = |(column, row): Node| match (column, row) {
            (1..=SAMPLES, 1..=SAMPLES) => values[(row - 1) * SAMPLES + column - 1],
            _ => f64::NAN,
        };
        let place = |(inside, outside): Crossing| {
            let part = value(inside) / (value(inside) - value(outside));
            let part = if part.is_nan() { 0.0 } else { part };
            let (from, to) = (self.place(self.at(inside)), self.place(self.at(outside)));
            (from.0 + part * (to.0 - from.0), from.1 + part * (to.1 - from.1))
        };
        let (mut links, mut path) = (links(|node| value(node) > 0.0), String::new());
        while let Some((&start, _)) = links.first_key_value() {
            let (mut crossing, mut command) = (start, 'M');
            while let Some(next) = links.remove(&crossing) {
                let (x, y) = place(std::mem::replace(&mut crossing, next));
                put!(path, "{}{x:.1} {y:.1}", std::mem::replace(&mut command, 'L'));
            }
            path.push('Z');
        }
        put!(self.marks, r#"<path {look} d="{path}"/>"#);
    }
}

/// For each crossing, the next along its outline.
///
/// Going round a square, its sides leave and enter the region by turns. The neighbouring square
/// runs along a shared side the other way, so the side that ends a link there starts one here.
fn links(is_inside: impl Fn(Node) -> bool) -> BTreeMap<Crossing, Crossing> {
    let mut links = BTreeMap::new();
    for (x, y) in (0..RINGED - 1).flat_map(|x| (0..RINGED - 1).map(move |y| (x, y))) {
        let corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)];
        let side = |turn: usize| (corners[turn % 4], corners[(turn + 1) % 4]);
        for turn in (0..4).filter(|&turn| is_inside(side(turn).0) && !is_inside(side(turn).1)) {
            let entering = (turn + 1..turn + 4).map(side).find(|side| is_inside(side.1));
            links.extend(entering.map(|(outside, inside)| (side(turn), (inside, outside))));
        }
    }
    links
}
