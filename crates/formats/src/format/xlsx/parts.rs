//! The parts of a workbook's archive, each inflated once.
//!
//! An archive's declared sizes may be false, and its checksums are verified only at a part's end.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use foldhash::HashMap;
use zip::ZipArchive;

use super::XLSX;
use crate::error::{Code, Error, Result};
use crate::format::Limits;
use crate::job::{Job, Reservation};

/// Inflated at a time, between looks at the limit and at whether the client is still there.
const STEP_BYTES: usize = 1 << 20;
/// The main parts of xlsb, docx and pptx files, which are packaged as a workbook is.
const OTHER_DOCUMENTS: [&str; 3] = ["xl/workbook.bin", "word/document.xml", "ppt/presentation.xml"];

pub struct Parts {
    by_path: HashMap<String, Vec<u8>>,
    _claim: Reservation,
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
        let (mut by_path, mut total, mut claim) = (HashMap::default(), 0, job.reserve(0)?);
        for index in 0..archive.len() {
            let mut part = archive.by_index(index).map_err(|error| XLSX.damaged(error))?;
            let path = plain_path(&part.name().map_err(|error| XLSX.damaged(error))?);
            let mut bytes = Vec::new();
            while let step @ 1.. = (part.by_ref().take(STEP_BYTES as u64).read_to_end(&mut bytes))
                .map_err(|error| XLSX.damaged(error))?
            {
                total += step;
                limits.check_bytes(total as u64)?;
                claim.grow_to(total)?;
            }
            by_path.insert(path, bytes);
        }
        Ok(Self { by_path, _claim: claim })
    }

    pub fn has(&self, path: &str) -> bool {
        self.by_path.contains_key(&plain_path(path))
    }

    /// Empty if there is no such part.
    pub fn text(&self, path: &str) -> Result<Cow<'_, str>> {
        let bytes = self.by_path.get(&plain_path(path)).map_or(&[][..], Vec::as_slice);
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
        if is_garbled { Err(XLSX.damaged("its text is not Unicode")) } else { Ok(text) }
    }

    pub fn bytes(&self) -> usize {
        self.by_path.values().map(Vec::len).sum()
    }
}

/// Without `.` and `..`. Paths are compared as Windows does, where some writers have made them.
pub fn plain_path(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.join("/").to_ascii_lowercase()
}
