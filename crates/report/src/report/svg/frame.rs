//! What surrounds the marks: the title, legend, grid, tick labels and notes.

use super::axis::Tick;
use super::chart::{Chart, LINE, PADDING};
use super::label::{shortened, told_apart, width, wrapped};
use super::{INK, MUTED};
use crate::report::markup::{Escaped, put};

const FONT: &str = "Inter,system-ui,-apple-system,Segoe UI,Helvetica,Arial,sans-serif";
const GRID: &str = "#e6eaee";
const FRAME: &str = "#b4bdc7";
/// How much wider than the usual type the title and the notes are.
const TITLE_SCALE: f64 = 1.3;
const NOTE_SCALE: f64 = 0.96;
/// A longer title is cut, since a name may be of any length.
const LONGEST_TITLE: f64 = 900.0;
/// Names with no room side by side are turned by this many degrees, or if crowded by more.
const SLANT: f64 = 50.0;
const STEEP_SLANT: f64 = 90.0;
const WIDEST_SLANTED: f64 = 110.0;

/// The drawing so far, and how far down it reaches.
struct Sheet {
    svg: String,
    bottom: f64,
}

impl Sheet {
    fn text(&mut self, (x, y): (f64, f64), look: &str, text: &str) {
        put!(self.svg, r#"<text x="{x:.1}" y="{y:.1}" dy=".35em" {look}>{}</text>"#, Escaped(text));
    }

    /// Makes room for a line of text, and gives the height of its middle.
    fn next_line(&mut self) -> f64 {
        self.bottom += LINE;
        self.bottom - LINE / 2.0
    }
}

impl Chart {
    pub fn finish(self) -> String {
        let mut sheet = Sheet { svg: String::new(), bottom: PADDING };
        let (sheet_width, title) = (self.sheet_width, shortened(&self.title, LONGEST_TITLE));
        let room = sheet_width - 2.0 * PADDING;
        for line in wrapped(&title, room / TITLE_SCALE) {
            let look = format!(r#"font-size="15" font-weight="600" fill="{INK}""#);
            let middle = sheet.next_line();
            sheet.text((PADDING, middle), &look, &line);
        }
        sheet.bottom += 4.0;
        self.draw_legend(&mut sheet);
        let top = sheet.bottom + 6.0;
        self.draw_y_axis(&mut sheet, top);
        self.draw_x_axis(&mut sheet, top);
        let (left, across, down) = (self.left, self.width, self.height);
        let frame = format!(r#"x="{left}" y="{top}" width="{across}" height="{down}""#);
        // An inner svg clips what it holds, and needs no id to do so.
        put!(sheet.svg, r#"<svg {frame} stroke-linejoin="round">{}</svg>"#, self.marks);
        put!(sheet.svg, r#"<rect {frame} fill="none" stroke="{FRAME}"/>"#);
        let notes = self.notes.join(" ");
        sheet.bottom += 4.0;
        for line in wrapped(&notes, room / NOTE_SCALE) {
            let middle = sheet.next_line();
            sheet.text((PADDING, middle), r#"font-size="12""#, &line);
            sheet.bottom -= 2.0;
        }
        let height = (sheet.bottom + PADDING).round();
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{sheet_width}" height="{height}" viewBox="0 0 {sheet_width} {height}" role="img" font-family="{FONT}" font-size="12.5" fill="{MUTED}"><title>{}</title><desc>{}</desc><rect width="100%" height="100%" fill="#fff"/>{}</svg>"##,
            Escaped(&title),
            Escaped(&notes),
            sheet.svg
        )
    }

    /// Keeps its first line when empty, so that charts side by side have level frames.
    fn draw_legend(&self, sheet: &mut Sheet) {
        const SWATCH: f64 = 15.0;
        let (mut x, mut y) = (PADDING, sheet.next_line());
        let names: Vec<_> = self.legend.iter().map(|(name, _)| name.as_str()).collect();
        let names = told_apart(&names, self.sheet_width - 2.0 * PADDING - SWATCH);
        for (name, (_, colour)) in names.into_iter().zip(&self.legend) {
            if x + SWATCH + width(&name) > self.sheet_width - PADDING {
                (x, y) = (PADDING, sheet.next_line());
            }
            put!(
                sheet.svg,
                r#"<rect x="{x:.1}" y="{}" width="10" height="10" rx="3" fill="{colour}"/>"#,
                y - 5.0
            );
            sheet.text((x + SWATCH, y), r#"class="key""#, &name);
            x += SWATCH + width(&name) + PADDING;
        }
    }

    fn draw_y_axis(&self, sheet: &mut Sheet, top: f64) {
        let height_of = |value| top + self.place((0.0, value)).1;
        for tick in &self.y_ticks {
            let y = height_of(tick.value);
            if !self.y.has_names() || !self.x.has_names() {
                put!(
                    sheet.svg,
                    r#"<path stroke="{GRID}" d="M{} {y:.1}h{}"/>"#,
                    self.left,
                    self.width
                );
            }
            sheet.text((self.left - 6.0, y), r#"class="y" text-anchor="end""#, &tick.label);
        }
        for (value, text) in &self.asides {
            sheet.text(
                (self.sheet_width - PADDING, height_of(*value)),
                r#"text-anchor="end""#,
                text,
            );
        }
        let look = format!(r#"transform="rotate(-90)" text-anchor="middle" fill="{INK}""#);
        let title = shortened(&self.y.title, self.height + 2.0 * LINE);
        sheet.text((-top - self.height / 2.0, PADDING + 6.0), &look, &title);
    }

    fn draw_x_axis(&self, sheet: &mut Sheet, top: f64) {
        let mut ticks = self.x.ticks(self.width, true);
        let widest = ticks.iter().map(|tick| width(&tick.label)).fold(0.0, f64::max);
        let is_slanted = self.x.has_names() && widest > self.width / ticks.len() as f64;
        let is_crowded = self.width / (ticks.len() as f64) < LINE;
        let slant = if is_crowded { STEEP_SLANT } else { SLANT };
        if is_slanted {
            // The first name leans out to the left of its place, and must stay on the sheet.
            let first = self.left + self.place((0.0, 0.0)).0;
            Tick::shorten(&mut ticks, WIDEST_SLANTED.min((first - 4.0) / slant.to_radians().cos()));
        }
        sheet.bottom = top + self.height + 4.0;
        let y = sheet.next_line();
        for tick in ticks {
            let x = self.left + self.place((tick.value, 0.0)).0;
            if !self.x.has_names() {
                put!(sheet.svg, r#"<path stroke="{GRID}" d="M{x:.1} {top}v{}"/>"#, self.height);
            }
            let half = width(&tick.label) / 2.0;
            if is_slanted {
                let look = format!(
                    r#"class="x" text-anchor="end" transform="rotate(-{slant} {x:.1} {y:.1})""#
                );
                sheet.text((x + 4.0, y), &look, &tick.label);
            } else if (half..self.sheet_width - half).contains(&x) {
                sheet.text((x, y), r#"class="x" text-anchor="middle""#, &tick.label);
            }
        }
        if is_slanted {
            sheet.bottom += slant.to_radians().sin() * widest.min(WIDEST_SLANTED) - 8.0;
        }
        let middle = (self.left + self.width / 2.0, sheet.next_line());
        let title =
            shortened(&self.x.title, 2.0 * middle.0.min(self.sheet_width - middle.0) - PADDING);
        sheet.text(middle, &format!(r#"text-anchor="middle" fill="{INK}""#), &title);
    }
}
