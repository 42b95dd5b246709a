//! What a filled cell holds, once its type and its number format are heeded.

use std::borrow::Cow;

use super::workbook::Workbook;
use super::{XLSX, xml};
use crate::error::Result;
use crate::table::Cell;

pub enum Value<'a> {
    Cell(Cell<'a>),
    /// Text that the file has in pieces or with escapes.
    Joined(Box<str>),
}

/// A cell as it is written.
pub struct Saved<'a, 'k> {
    pub kind: &'k str,
    pub style: usize,
    pub text: Option<Cow<'a, str>>,
    pub inline: Option<Cow<'a, str>>,
}

impl<'a> Value<'a> {
    /// No spreadsheet has opened the workbook since the formula was written.
    pub const UNCALCULATED: Self = Self::Cell(Cell::Unusable(
        "(a formula never calculated: recalculate the workbook and save it)",
    ));

    pub fn cell(&self) -> Cell<'_> {
        match self {
            Self::Cell(cell) => *cell,
            Self::Joined(text) => Cell::Text(text),
        }
    }

    fn text(text: Cow<'a, str>) -> Self {
        match text {
            Cow::Borrowed(text) => Self::Cell(Cell::Text(text)),
            Cow::Owned(text) => Self::Joined(text.into()),
        }
    }
}

impl<'a> Saved<'a, '_> {
    /// `None` if the cell is empty.
    #[inline(always)]
    pub fn value(self, workbook: &'a Workbook) -> Result<Option<Value<'a>>> {
        let text = match (self.inline, self.text) {
            (Some(inline), text) if self.kind == "inlineStr" || text.is_none() => {
                return Ok(Some(Value::text(inline)));
            }
            (_, Some(text)) => text,
            (_, None) => return Ok(None),
        };
        let cell = match (self.kind, text.trim_ascii()) {
            ("str", _) => return Ok(Some(Value::text(xml::unescaped(text)))),
            (_, "") => return Ok(None),
            ("n" | "", digits) if let Ok(number) = fast_float2::parse(digits) => {
                workbook.styles.cell(self.style, number)
            }
            ("" | "d" | "inlineStr", _) => return Ok(Some(Value::text(text))),
            ("s", place)
                if let Some(text) =
                    place.parse().ok().and_then(|place: usize| workbook.strings.get(place)) =>
            {
                Cell::Text(text)
            }
            ("b", word) if word == "1" || word.eq_ignore_ascii_case("true") => Cell::Boolean(true),
            ("b", word) if word == "0" || word.eq_ignore_ascii_case("false") => {
                Cell::Boolean(false)
            }
            // Both mean missing: the second is how SPSS writes that.
            ("e", "#N/A" | "#NULL!") => return Ok(Some(Value::text(text))),
            ("e", "#GETTING_DATA" | "#DATA!") => return Ok(Some(Value::UNCALCULATED)),
            ("e", "#DIV/0!") => Cell::Unusable("#DIV/0!"),
            ("e", _) => Cell::Unusable("(a formula's error, such as #VALUE! or #REF!)"),
            _ => return Err(XLSX.damaged("a cell's value is not of its type")),
        };
        Ok(Some(Value::Cell(cell)))
    }
}
