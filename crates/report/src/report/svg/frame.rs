//! What surrounds the marks: the title, legend, grid, tick labels and notes.

use super::chart::{Chart, LINE, PADDING, WIDTH};
use super::label::{shortened, width, wrapped};
use super::{INK, MUTED};
use crate::report::markup::{Escaped, put};

const FONT: &str = "Inter,system-ui,-apple-system,Segoe UI,Helvetica,Arial,sans-serif";
const GRID: &str = "#e6eaee";
const FRAME: &str = "#b4bdc7";
const TEXT_ROOM: f64 = WIDTH - 2.0 * PADDING;
/// How much wider than the usual type the title and the notes are.
const TITLE_SCALE: f64 = 1.2;
const NOTE_SCALE: f64 = 0.88;
const WIDEST_KEY: f64 = 220.0;
/// Names with no room side by side are turned by this many degrees.
const SLANT: f64 = 50.0;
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
        let (middle, title) = (sheet.next_line(), shortened(&self.title, TEXT_ROOM / TITLE_SCALE));
        sheet.text(
            (PADDING, middle),
            &format!(r#"font-size="15" font-weight="600" fill="{INK}""#),
            &title,
        );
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
        for line in wrapped(&notes, TEXT_ROOM / NOTE_SCALE) {
            let middle = sheet.next_line();
            sheet.text((PADDING, middle), r#"font-size="11.5""#, &line);
            sheet.bottom -= 2.0;
        }
        let height = (sheet.bottom + PADDING).round();
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img" font-family="{FONT}" font-size="12.5" fill="{MUTED}"><title>{}</title><desc>{}</desc><rect width="100%" height="100%" fill="#fff"/>{}</svg>"##,
            Escaped(&title),
            Escaped(&notes),
            sheet.svg
        )
    }

    /// Keeps its first line when empty, so that charts side by side have level frames.
    fn draw_legend(&self, sheet: &mut Sheet) {
        const SWATCH: f64 = 15.0;
        let (mut x, mut y) = (PADDING, sheet.next_line());
        for (name, colour) in &self.legend {
            let name = shortened(name, WIDEST_KEY);
            if x + SWATCH + width(&name) > WIDTH - PADDING {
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
            sheet.text((WIDTH - PADDING, height_of(*value)), r#"text-anchor="end""#, text);
        }
        let look = format!(r#"transform="rotate(-90)" text-anchor="middle" fill="{INK}""#);
        let title = shortened(&self.y.title, self.height + 2.0 * LINE);
        sheet.text((-top - self.height / 2.0, PADDING + 6.0), &look, &title);
    }

    fn draw_x_axis(&self, sheet: &mut Sheet, top: f64) {
        let ticks = self.x.ticks(self.width, true);
        let widest = ticks.iter().map(|tick| width(&tick.label)).fold(0.0, f64::max);
        let is_slanted = self.x.has_names() && widest > self.width / ticks.len() as f64;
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
                    r#"class="x" text-anchor="end" transform="rotate(-{SLANT} {x:.1} {y:.1})""#
                );
                sheet.text(
                    (x + 4.0, y),
                    &look,
                    &shortened(&tick.label, WIDEST_SLANTED.min(x / SLANT.to_radians().cos())),
                );
            } else if (half..WIDTH - half).contains(&x) {
                sheet.text((x, y), r#"class="x" text-anchor="middle""#, &tick.label);
            }
        }
        if is_slanted {
            sheet.bottom += SLANT.to_radians().sin() * widest.min(WIDEST_SLANTED) - 8.0;
        }
        let middle = (self.left + self.width / 2.0, sheet.next_line());
        let title = shortened(&self.x.title, self.width);
        sheet.text(middle, &format!(r#"text-anchor="middle" fill="{INK}""#), &title);
    }
}
