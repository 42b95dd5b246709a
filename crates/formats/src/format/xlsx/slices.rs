//! Cuts a workbook into smaller ones, each with a run of every sheet's rows, for all cores to read.
//!
//! Every part is inflated here, once. An archive's declared sizes may be false, and the library
//! neither bounds what it reads nor reads far enough to verify a checksum.

use std::io::{Cursor, Read, Write};
use std::ops::Range;

use memchr::memmem;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::XLSX;
use crate::error::{Code, Error, Result};
use crate::format::Limits;
use crate::job::{Job, Reservation};

/// Inflated at a time, between looks at the limit and at whether the client is still there.
const STEP_BYTES: usize = 1 << 20;
/// Fewer bytes of rows are read in about the time that it takes to open one more workbook.
const SMALLEST_SLICE: usize = 64 << 10;
/// What the archive adds to a part beside its name, which it holds twice.
const ENTRY_BYTES: usize = 256;
/// The main parts of xlsb, docx and pptx files, which are packaged as a workbook is.
const OTHER_DOCUMENTS: [&str; 3] = ["xl/workbook.bin", "word/document.xml", "ppt/presentation.xml"];

pub struct Parts {
    parts: Vec<Part>,
    _claim: Reservation,
}

struct Part {
    name: String,
    bytes: Vec<u8>,
    /// Where a sheet's rows lie. Empty if it is no sheet, or one that cannot be cut.
    rows: Range<usize>,
}

impl Parts {
    pub fn inflate(file: &[u8], limits: Limits, job: &Job) -> Result<Self> {
        let mut archive =
            ZipArchive::new(Cursor::new(file)).map_err(|error| XLSX.damaged(error))?;
        let has = |name: &str| archive.index_for_name(name).is_some();
        if !has("[Content_Types].xml") || OTHER_DOCUMENTS.into_iter().any(has) {
            let detail =
                "This zip archive is not an xlsx workbook. Send the table itself, or gzip it.";
            return Err(Error::new(Code::UnsupportedMediaType, detail));
        }
        if archive.offset() > 0 {
            return Err(XLSX.joined());
        }
        let (mut parts, mut total, mut claim) = (Vec::new(), 0, job.reserve(0)?);
        for index in 0..archive.len() {
            let mut part = archive.by_index(index).map_err(|error| XLSX.damaged(error))?;
            let name = part.name().map_err(|error| XLSX.damaged(error))?.into_owned();
            let mut bytes = Vec::new();
            while let step @ 1.. = (part.by_ref().take(STEP_BYTES as u64).read_to_end(&mut bytes))
                .map_err(|error| XLSX.damaged(error))?
            {
                total += step;
                limits.check_bytes(total as u64)?;
                claim.grow_to(total)?;
            }
            parts.push(Part { name, rows: rows_of(&bytes).unwrap_or_default(), bytes });
        }
        Ok(Self { parts, _claim: claim })
    }

    /// Names are compared as Windows does, where some writers have made them.
    pub fn named(&self, path: &str) -> Option<&[u8]> {
        let path = path.trim_start_matches('/');
        let is_it = |part: &&Part| part.name.replace('\\', "/").eq_ignore_ascii_case(path);
        self.parts.iter().find(is_it).map(|part| part.bytes.as_slice())
    }

    pub fn bytes(&self) -> usize {
        self.parts.iter().map(|part| part.bytes.len() + 2 * part.name.len() + ENTRY_BYTES).sum()
    }

    /// The bytes that every slice repeats, such as the shared strings.
    pub fn common_bytes(&self) -> usize {
        self.bytes() - self.parts.iter().map(|part| part.rows.len()).sum::<usize>()
    }

    /// So few that a slice's rows outweigh what it repeats.
    pub fn slice_count(&self) -> usize {
        let rows = self.bytes() - self.common_bytes();
        (rows / self.common_bytes().max(SMALLEST_SLICE)).clamp(1, rayon::current_num_threads())
    }

    /// A whole workbook, not compressed.
    pub fn slice(&self, index: usize) -> ZipResult<Vec<u8>> {
        let count = self.slice_count();
        let room = Vec::with_capacity(self.bytes() / count + self.common_bytes());
        let mut archive = ZipWriter::new(Cursor::new(room));
        for part in &self.parts {
            let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
            archive.start_file(&part.name, stored.large_file(true))?;
            let own = part.cut(index, count)..part.cut(index + 1, count);
            for range in [0..part.rows.start, own, part.rows.end..part.bytes.len()] {
                archive.write_all(&part.bytes[range])?;
            }
        }
        Ok(archive.finish()?.into_inner())
    }
}

impl Part {
    /// Where this slice starts: at a row that says its own number.
    fn cut(&self, index: usize, count: usize) -> usize {
        let from = self.rows.start + self.rows.len() * index / count;
        let next = || memmem::find(&self.bytes[from..self.rows.end], b"<row r=");
        if index == 0 { from } else { next().map_or(self.rows.end, |length| from + length) }
    }
}

fn rows_of(xml: &[u8]) -> Option<Range<usize>> {
    const OPENING: &[u8] = b"<sheetData>";
    let rows = memmem::find(xml, OPENING)? + OPENING.len()..memmem::rfind(xml, b"</sheetData>")?;
    // Only inside a comment, CDATA or an instruction can `<` be anything but the start of a tag.
    let lacks = |text, start| memmem::find(text, start).is_none();
    (lacks(xml, b"<!") && lacks(xml.get(rows.clone())?, b"<?")).then_some(rows)
}
