//! A sheet's filled cells, and what else it says of them. Runs of its rows are read on all cores.

use std::borrow::Cow;

use foldhash::HashSet;
use memchr::memmem;
use quick_xml::events::{BytesStart, Event};

use super::XLSX;
use super::reference::{self, Area, Position};
use super::value::{Saved, Value};
use super::workbook::Workbook;
use super::xml::{self, Events, attribute, is_set};
use crate::error::{Error, Result};
use crate::job::Job;

/// XML that a worker takes at once.
const RUN_BYTES: usize = 256 << 10;

type Filled<'a> = (Position, Value<'a>);

/// Each list is in order. Only filled cells are held, so a stray one in a far corner costs nothing.
#[derive(Default)]
pub struct Sheet<'a> {
    /// Each has whole rows.
    runs: Vec<Vec<Filled<'a>>>,
    pub merged: Vec<Area>,
    pub hidden: Vec<u32>,
}

struct Run<'a> {
    xml: &'a str,
    workbook: &'a Workbook,
    cells: Vec<Filled<'a>>,
    merged: Vec<Area>,
    hidden: Vec<u32>,
    /// Of the next cell, unless it says otherwise.
    at: Position,
    /// The cells of the latest array formula, of which only the first says that it is one.
    array: Option<Area>,
    /// The places of the formulas that may only seem to be 0, and the columns where some are not.
    zeros: Vec<usize>,
    calculated_columns: HashSet<u32>,
    has_last_row: bool,
}

impl<'a> Sheet<'a> {
    pub fn read(xml: &'a str, workbook: &'a Workbook, job: &Job) -> Result<Self> {
        let starts = starts_of_runs(xml.as_bytes());
        let runs = job.map(starts.len(), |run| {
            let end = starts.get(run + 1).copied().unwrap_or(xml.len());
            Run::read(&xml[starts[run]..end], workbook, u32::MAX, job)
        })?;
        if !runs.iter().any(|run| run.has_last_row) {
            return Err(XLSX.damaged("a sheet's rows have no end"));
        }
        let calculated: HashSet<u32> =
            runs.iter().flat_map(|run| &run.calculated_columns).copied().collect();
        let mut whole = Self::default();
        for Run { mut cells, merged, hidden, zeros, .. } in runs {
            // XlsxWriter saves 0 for every formula, unless its caller gave it the results.
            for place in zeros {
                if !calculated.contains(&cells[place].0.1) {
                    cells[place].1 = Value::UNCALCULATED;
                }
            }
            whole.runs.push(cells);
            whole.merged.extend(merged);
            whole.hidden.extend(hidden);
        }
        if !whole.rows().is_sorted_by(|above, below| above[0].0.0 < below[0].0.0) {
            let mut cells: Vec<_> = whole.runs.drain(..).flatten().collect();
            cells.sort_by_key(|cell| cell.0);
            whole.runs.push(cells);
        }
        whole.merged.sort_unstable_by_key(|area| area.start);
        whole.hidden.sort_unstable();
        Ok(whole)
    }

    pub fn cells(&self) -> impl Iterator<Item = &Filled<'a>> {
        self.runs.iter().flatten()
    }

    /// Those that have a filled cell.
    pub fn rows(&self) -> impl Iterator<Item = &[Filled<'a>]> + Clone {
        self.runs.iter().flat_map(|run| run.chunk_by(|left, right| left.0.0 == right.0.0))
    }

    /// The values in so many rows from the first filled one.
    pub fn preview(
        xml: &'a str,
        workbook: &'a Workbook,
        rows: u32,
        job: &Job,
    ) -> Result<Vec<Value<'a>>> {
        let cells = Run::read(xml, workbook, rows, job)?.cells;
        Ok(cells.into_iter().map(|cell| cell.1).collect())
    }
}

/// Each run but the first starts at a row that says its own number.
fn starts_of_runs(xml: &[u8]) -> Vec<usize> {
    let next_row = |&start: &usize| {
        let from = start + RUN_BYTES;
        Some(from + memmem::find(xml.get(from..)?, b"<row r=")?)
    };
    // A comment or an instruction may hide such a row, and an array formula reaches over rows.
    let body = xml.strip_prefix(b"<?xml").unwrap_or(xml);
    let is_entangled =
        ["<!", "<?", "array"].iter().any(|text| memmem::find(body, text.as_bytes()).is_some());
    if is_entangled { vec![0] } else { std::iter::successors(Some(0), next_row).collect() }
}

impl<'a> Run<'a> {
    fn read(xml: &'a str, workbook: &'a Workbook, most_rows: u32, job: &Job) -> Result<Self> {
        let mut run = Self {
            xml,
            workbook,
            cells: Vec::new(),
            merged: Vec::new(),
            hidden: Vec::new(),
            at: (0, 0),
            array: None,
            zeros: Vec::new(),
            calculated_columns: HashSet::default(),
            has_last_row: false,
        };
        let mut events = xml::events(xml);
        loop {
            match events.read_event().map_err(|error| XLSX.damaged(error))? {
                Event::Start(tag) => match tag.local_name().as_ref() {
                    "c" => {
                        run.add_cell(&tag, &mut events)?;
                        run.add_plain_cells(&mut events)?;
                    }
                    "row" => {
                        job.check()?;
                        let number = attribute(&tag, "r").map(|number| reference::row(&number));
                        run.at = (number.unwrap_or(Some(run.at.0)).ok_or_else(misplaced)?, 0);
                        let first = run.cells.first().map_or(run.at, |cell| cell.0);
                        if run.at.0.saturating_sub(first.0) >= most_rows {
                            return Ok(run);
                        }
                        run.hidden.extend(is_set(&tag, "hidden").then_some(run.at.0));
                        run.add_plain_cells(&mut events)?;
                    }
                    "mergeCell" => run.merged.extend(area(&tag)),
                    _ => {}
                },
                Event::End(tag) => match tag.local_name().as_ref() {
                    "row" => run.at.0 = run.at.0.saturating_add(1),
                    "sheetData" => run.has_last_row = true,
                    _ => {}
                },
                Event::Eof => return Ok(run),
                _ => {}
            }
        }
    }

    /// Takes the cells ahead for as long as they are plain, several times as fast as by events.
    fn add_plain_cells(&mut self, events: &mut Events<'a>) -> Result<()> {
        let mut rest = &self.xml[self.xml.len() - events.get_ref().len()..];
        while let Some((at, saved, after)) = plain_cell(rest) {
            (self.at, rest) = (at, after);
            self.add(saved, false)?;
        }
        *events.get_mut() = rest.as_bytes();
        Ok(())
    }

    fn add_cell(&mut self, tag: &BytesStart, events: &mut Events<'a>) -> Result<()> {
        let (mut kind, mut style) = (Cow::default(), 0);
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| XLSX.damaged(error))?;
            match attribute.key.as_ref() {
                "r" => self.at = reference::position(&attribute.value).ok_or_else(misplaced)?,
                "s" => style = attribute.value.parse().unwrap_or(0),
                "t" => kind = attribute.value,
                _ => {}
            }
        }
        let (mut saved, mut is_formula) =
            (Saved { kind: &kind, style, text: None, inline: None }, false);
        loop {
            match xml::within(events)? {
                Event::Start(tag) => match tag.local_name().as_ref() {
                    "v" => saved.text = Some(xml::text(events)?),
                    "is" => saved.inline = Some(xml::rich_text(events, "is")?),
                    "f" => {
                        is_formula = true;
                        if attribute(&tag, "t").is_some_and(|kind| kind == "array") {
                            self.array = area(&tag);
                        }
                    }
                    _ => {}
                },
                Event::End(tag) if tag.local_name().as_ref() == "c" => {
                    return self.add(saved, is_formula);
                }
                _ => {}
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, saved: Saved<'a, '_>, has_formula: bool) -> Result<()> {
        let at = self.at;
        let is_formula = has_formula || self.array.is_some_and(|array| array.contains(at));
        let is_zero = saved.text.as_deref() == Some("0");
        let value = saved.value(self.workbook)?;
        match value {
            None => {}
            Some(_) if !is_formula => {}
            Some(_) if is_zero && self.workbook.awaits_calculation => {
                self.zeros.push(self.cells.len())
            }
            Some(_) => drop(self.calculated_columns.insert(at.1)),
        }
        let value = value.or(is_formula.then_some(Value::UNCALCULATED));
        self.cells.extend(value.map(|value| (at, value)));
        self.at.1 = at.1.saturating_add(1);
        Ok(())
    }
}

/// A cell as nearly every program writes it, `<c r="B2" s="1" t="s"><v>7</v></c>`, and what follows.
#[inline(always)]
fn plain_cell(xml: &str) -> Option<(Position, Saved<'_, '_>, &str)> {
    #[inline(always)]
    fn between<'a>(xml: &'a str, start: &str, end: &str) -> Option<(&'a str, &'a str)> {
        let xml = xml.strip_prefix(start)?;
        let length = xml.bytes().position(|byte| matches!(byte, b'"' | b'<' | b'&' | b'\r'))?;
        let (inside, rest) = xml.split_at(length);
        Some((inside, rest.strip_prefix(end)?))
    }
    let (place, rest) = between(xml, "<c r=\"", "\"")?;
    let (style, rest) = between(rest, " s=\"", "\"").unwrap_or(("0", rest));
    let (kind, rest) = between(rest, " t=\"", "\"").unwrap_or(("", rest));
    let (text, rest) = between(rest, "><v>", "</v></c>")?;
    let saved = Saved { kind, style: style.parse().ok()?, text: Some(text.into()), inline: None };
    Some((reference::position(place)?, saved, rest))
}

fn area(tag: &BytesStart) -> Option<Area> {
    Area::parse(&attribute(tag, "ref")?)
}

fn misplaced() -> Error {
    XLSX.damaged("a cell's place cannot be read")
}
