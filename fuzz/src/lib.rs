//! What the fuzz targets share.

use bytes::Bytes;
use regressd_formats::format::{Source, decode};
use regressd_formats::options::Options;
use regressd_table::error::Result;
use regressd_table::job::Job;
use regressd_table::table::{CellRules, Table, inspect};

/// Decodes a body whole and in small chunks, which must agree, and reads all its columns.
pub fn read_table(body: &[u8], content_type: &str, query: &str) -> Result<Table> {
    let job = Job::default();
    let source = Source {
        content_type: Some(content_type),
        options: &[&["type", "target", "features", "weights"]],
        row_options: &["weights"],
        ..Source::default()
    };
    let in_chunks = |size: usize| {
        let chunks = body.chunks(size).map(|chunk| Ok(Bytes::copy_from_slice(chunk)));
        decode(chunks, &source, &mut Options::from_query(query), &job)
    };
    let (whole, chunked) = (in_chunks(usize::MAX), in_chunks(7));
    assert_eq!(whole.as_ref().map(cells).ok(), chunked.as_ref().map(cells).ok());
    let table = whole?;
    inspect(&table, &CellRules::default(), &job)?;
    table.refuse_other_rows(&Default::default())?;
    Ok(table)
}

fn cells(table: &Table) -> Vec<String> {
    let cells = table.columns().iter().flat_map(|column| column.cells(0..table.rows()));
    cells.map(|cell| cell.to_string()).collect()
}

/// Whether the first bytes would send a body to one of the binary formats' libraries.
pub fn is_binary(body: &[u8]) -> bool {
    !body.first().is_some_and(u8::is_ascii) || matches!(body, [0x1F | b'(' | b'P' | b'A', ..])
}
