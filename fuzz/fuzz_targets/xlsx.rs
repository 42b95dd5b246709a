//! The xlsx reader never panics, whatever XML a sound archive holds.
#![no_main]

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
/// Each part's path, and what stands before and after its share of the input.
const PARTS: [[&str; 3]; 6] = [
    ["xl/sheet.xml", r#"<sheetData><row><c t="s"><v>0</v></c></row>"#, "</sheetData>"],
    ["xl/sharedStrings.xml", "<sst><si><t>a", "</t></si></sst>"],
    [
        "xl/styles.xml",
        r#"<numFmts><numFmt numFmtId="0" formatCode=""#,
        r#""/></numFmts><cellXfs><xf/><xf numFmtId="14"/></cellXfs>"#,
    ],
    ["xl/workbook.xml", r#"<workbook><sheets><sheet name="a" id="1"/>"#, "</sheets></workbook>"],
    [
        "xl/_rels/workbook.xml.rels",
        r#"<Relationships><Relationship Id="1" Type="/worksheet" Target="sheet.xml"/>"#,
        "</Relationships>",
    ],
    ["[Content_Types].xml", "", ""],
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut shares = input.split(|&byte| byte == 0);
    for [path, before, after] in PARTS {
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        archive.start_file(path, stored).unwrap();
        let xml = [before.as_bytes(), shares.next().unwrap_or_default(), after.as_bytes()];
        archive.write_all(&xml.concat()).unwrap();
    }
    let _ = regressd_fuzz::read_table(archive.finish().unwrap().get_ref(), XLSX, "");
});
