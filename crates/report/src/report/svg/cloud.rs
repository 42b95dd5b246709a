//! Rows as dots. Many rows are counted into cells, which bounds the size and hides no outlier.

use super::{Chart, PALETTE};
use crate::report::figures::grouped;
use crate::report::markup::put;

/// Up to this many rows each get a dot of their own.
pub const MOST_DOTS: usize = 2000;
/// The spacing of the cells' dots. Each colour has its own corner of a cell, so none covers
/// another.
const DOT: f64 = 4.0;
const SHADES: usize = 8;
/// The opacity of a cell with one row, which must still be plain to see.
const FAINTEST: f64 = 0.4;

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// A place in the palette.
    pub colour: usize,
}

impl Chart {
    /// Draws `count` rows, of the first `colours` colours.
    pub fn points(&mut self, count: usize, colours: usize, point: impl Fn(usize) -> Point) {
        let placed = |row| {
            let Point { x, y, colour } = point(row);
            let (x, y) = self.place((x, y));
            let is_inside = (0.0..=self.width).contains(&x) && (0.0..=self.height).contains(&y);
            is_inside.then_some(Point { x, y, colour })
        };
        let points = (0..count).filter_map(placed);
        if count <= MOST_DOTS {
            let dots = dots(count, points);
            return self.marks.push_str(&dots);
        }
        let cells = Cells::count(points, (self.width, self.height), colours);
        let fullest = cells.counts.iter().max().map_or(1, |&count| count.max(2));
        self.marks.push_str(&cells.draw(fullest));
        let fullest = grouped(fullest.into());
        self.note(format!(
            "Rows are binned: the darker a dot, the more it holds, up to {fullest}."
        ));
    }
}

fn dots(count: usize, points: impl Iterator<Item = Point>) -> String {
    let (radius, opacity) = match count {
        0..=100 => (3.6, 0.75),
        101..=700 => (2.7, 0.55),
        _ => (2.2, 0.5),
    };
    let mut svg = format!(r#"<g class="points" fill="{}" fill-opacity="{opacity}">"#, PALETTE[0]);
    for Point { x, y, colour } in points {
        let fill =
            if colour == 0 { String::new() } else { format!(r#" fill="{}""#, PALETTE[colour]) };
        put!(svg, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}"{fill}/>"#);
    }
    svg + "</g>"
}

/// A grid of dots, on which neighbouring dots belong to different colours.
struct Cells {
    columns: usize,
    /// The colours take turns within squares of this many dots each way.
    side: usize,
    counts: Vec<u32>,
    colours: Vec<usize>,
}

impl Cells {
    fn count(
        points: impl Iterator<Item = Point>,
        (width, height): (f64, f64),
        colours: usize,
    ) -> Self {
        let side = (colours as f64).sqrt().ceil() as usize;
        let along = |length: f64| (length / DOT) as usize + 2 * side;
        let (columns, size) = (along(width), along(width) * along(height));
        let mut cells = Self { columns, side, counts: vec![0; size], colours: vec![0; size] };
        for (row, point) in points.enumerate() {
            // Two colours make a chequerboard, in which each has two corners to share out.
            let corner =
                if colours == 2 { [[0, 3], [1, 2]][point.colour][row % 2] } else { point.colour };
            let slot = |at: f64, offset: usize| (at / (DOT * side as f64)) as usize * side + offset;
            let cell = slot(point.y, corner / side) * columns + slot(point.x, corner % side);
            cells.counts[cell] += 1;
            cells.colours[cell] = point.colour;
        }
        cells
    }

    /// One path for each colour and shade. Shades go by the root of the count.
    fn draw(&self, fullest: u32) -> String {
        let mut paths =
            vec![[const { String::new() }; SHADES]; self.side.pow(2).min(PALETTE.len())];
        for (cell, &count) in self.counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            let depth = (f64::from(count).sqrt() - 1.0) / (f64::from(fullest).sqrt() - 1.0);
            let shade = (depth * (SHADES - 1) as f64).round() as usize;
            let centre = |index: usize| (index as f64 + 0.5) * DOT;
            let (x, y) = (centre(cell % self.columns), centre(cell / self.columns));
            put!(paths[self.colours[cell]][shade], "M{x} {y}h0");
        }
        let mut svg = r#"<g class="cells" stroke-linecap="round">"#.to_owned();
        for (shades, colour) in paths.iter().zip(PALETTE) {
            for (shade, path) in shades.iter().enumerate().filter(|(_, path)| !path.is_empty()) {
                let depth = shade as f64 / (SHADES - 1) as f64;
                let (opacity, width) =
                    (FAINTEST + (1.0 - FAINTEST) * depth, DOT * (0.75 + 0.5 * depth));
                put!(
                    svg,
                    r#"<path stroke="{colour}" stroke-width="{width:.1}" opacity="{opacity:.2}" d="{path}"/>"#
                );
            }
        }
        svg + "</g>"
    }
}
