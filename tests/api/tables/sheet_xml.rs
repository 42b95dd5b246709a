//! Workbooks whose XML is written here, in each of the spellings that the format allows.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{assert_the_line, fit};
use crate::harness::{Api, assert_close, url};

const SHEETS: &str =
    r#"<sheets><sheet name="A &amp; B" r:id="one"/><sheet name="Pie" r:id="three"/></sheets>"#;
const LINKS: &str = r#"<Relationships>
    <Relationship Id="one" Type="a/worksheet" Target="/XL/sheet.xml"/>
    <Relationship Id="two" Type="a/sharedStrings" Target="../xl/./texts.xml"/>
    <Relationship Id="three" Type="a/chartsheet" Target="chart.xml"/></Relationships>"#;
const STRINGS: &str = r#"<sst><si><t>x</t></si><si/>
    <si><r><rPr><b/></rPr><t>R&amp;</t></r><r><t>D&#xE9;</t></r><rPh><t>sound</t></rPh></si>
    <si><t>a_x000A_b_xD83D__xDE00__x005F_x0041_</t></si></sst>"#;
const STYLES: &str = r##"<styleSheet>
    <numFmts><numFmt numFmtId="164" formatCode="#,##0.0 kg"/></numFmts>
    <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
    <cellXfs><xf/><xf numFmtId="22"/><xf numFmtId="164"/><xf numFmtId="9"/></cellXfs>
    <dxfs><dxf><numFmt numFmtId="164" formatCode="yyyy"/></dxf></dxfs></styleSheet>"##;
const HEADER: &str = r#"<row r="1"><c r="A1" t="s"><v>0</v></c>
    <c r="B1" t="inlineStr"><is><t>y</t></is></c></row>"#;

fn parts(settings: &str, rows: &str) -> Vec<(&'static str, Vec<u8>)> {
    let parts = [
        ("[Content_Types].xml", "<Types/>".to_owned()),
        ("xl/workbook.xml", format!("<workbook>{settings}{SHEETS}</workbook>")),
        ("xl/_rels/workbook.xml.rels", LINKS.to_owned()),
        ("xl/texts.xml", STRINGS.to_owned()),
        ("xl/styles.xml", STYLES.to_owned()),
        ("xl/sheet.xml", format!("<worksheet><sheetData>{HEADER}{rows}</sheetData></worksheet>")),
    ];
    parts.map(|(name, xml)| (name, xml.into_bytes())).into()
}

fn zipped(parts: Vec<(&str, Vec<u8>)>) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        archive.start_file(name, stored).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A row for each pair, by a template in which `#` is its number, and `X` and `Y` its values.
fn rows(template: &str, pairs: impl IntoIterator<Item = (i32, i32)>) -> Vec<String> {
    let row = |(number, (x, y)): (i32, (i32, i32))| {
        let filled = template.replace('X', &x.to_string()).replace('Y', &y.to_string());
        filled.replace('#', &number.to_string())
    };
    (2..).zip(pairs).map(row).collect()
}

const PLAIN: &str =
    r##"<row r="#"><c r="A#"><v>X</v></c><c r="B#" s="0" t="n"><v>Y</v></c></row>"##;
const LINE: [(i32, i32); 4] = [(1, 2), (2, 4), (3, 5), (4, 9)];

#[test]
fn every_spelling_of_a_row_gives_the_same_cells() {
    let api = Api::new();
    for template in [
        PLAIN,
        "<row><c><v>X</v></c><c t='n'><is><t/></is><v>Y</v></c></row>",
        r##"<row><c r="A#" s="2"><v>X</v></c><c><v>Y</v></c><c s="1"/></row>"##,
        r##"<row r="#"><c r="B#"><v>Y</v></c><c r="a#"><v>X.0E+0</v></c></row>"##,
        "<x:row r='#'>\r\n <x:c t='n' r='A#'>\r\n <x:v> X </x:v></x:c><x:c><x:v>Y</x:v></x:c></x:row>",
        r##"<row r="#"><c r="A#"><f>1&lt;2</f><v>X</v></c><c r="B#"><v><![CDATA[Y]]></v></c></row>"##,
        r##"<row r="#"><!--<c r="C#"><v>7</v></c>--><c r="A#"><v>X</v></c><c><v>Y</v></c></row>"##,
    ] {
        let mut rows = rows(template, LINE);
        assert_the_line(&fit(&api, "sheet=a+%26+b", zipped(parts("", &rows.concat()))), template);
        rows.reverse();
        assert_the_line(&fit(&api, "", zipped(parts("", &rows.concat()))), template);
    }
}

/// What `keep` gives back of cells with these attributes and values.
fn kept(settings: &str, cells: &[(&str, &str)]) -> Value {
    let api = Api::new();
    let row = |(attributes, value): &(&str, &str)| {
        format!("<row><c {attributes}><v>{value}</v></c><c><v>1</v></c></row>")
    };
    let file = zipped(parts(settings, &cells.iter().map(row).collect::<String>()));
    let model =
        api.fit(json!({"type": "linear", "target": "z", "data": {"y": [1, 2], "z": [1, 2]}}));
    api.upload(&url(&model, "/predict?keep=x"), file).expect(200)["kept"]["x"].take()
}

#[test]
fn text_is_joined_and_unescaped() {
    let cells = [("t='s'", "2"), ("t='s'", "3"), ("t='str'", "1 &lt; 2"), ("t='b'", "true")];
    assert_eq!(kept("", &cells), json!(["R&Dé", "a\nb😀_x0041_", "1 < 2", true]));
}

#[test]
fn dates_count_from_the_workbooks_own_start() {
    let days = ["1", "59", "61", "45351.75"].map(|day| ("s='1'", day));
    let dates = json!(["1900-01-01", "1900-02-28", "1900-03-01", "2024-02-29T18:00:00"]);
    assert_eq!(kept("", &days), dates);
    assert_eq!(kept(r#"<workbookPr date1904="1"/>"#, &days[..1]), json!(["1904-01-02"]));
}

#[test]
fn a_long_sheet_is_read_whole_and_in_order() {
    let mut rows = rows(PLAIN, (0..12_000).map(|x| (x, 3 * x + x % 2)));
    rows[11_000] = rows[11_000].replace("<row r=\"11002\"", "<row r=\"11002\" hidden=\"1\"");
    let api = Api::new();
    let model = fit(&api, "", zipped(parts("", &rows.concat()))).expect(201);
    let hidden = json!({"rows": {"used": 12_000}, "warnings": [{"rows": [11_001]}]});
    assert_close(&model, hidden, 0.0);
    rows.swap(3, 11_500);
    let answer = api.upload(&url(&model, "/predict?keep=x"), zipped(parts("", &rows.concat())));
    assert_eq!(answer.expect(200)["kept"]["x"], json!(Vec::from_iter(0..12_000)));
}

#[test]
fn damaged_xml_in_a_sound_archive_is_refused() {
    let (api, intact) = (Api::new(), parts("", &rows(PLAIN, LINE).concat()));
    for cell in
        ["<c t='s'><v>4</v></c>", "<c t='n'><v>one</v></c>", "<c r='1A'/>", "<c><v>&a;</v></c>"]
    {
        let file = zipped(parts("", &format!("<row>{cell}</row>")));
        fit(&api, "", file).problem(400, "malformed_body", &["xlsx"]);
    }
    for lost in "</worksheet>".len() + 1..300 {
        let mut parts = intact.clone();
        let length = parts[5].1.len();
        parts[5].1.truncate(length - lost);
        fit(&api, "", zipped(parts)).problem(400, "malformed_body", &["xlsx"]);
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1_000 {
        let mut parts = intact.clone();
        let bytes = &mut parts[random.usize(1..intact.len())].1;
        for _ in 0..random.usize(1..4) {
            let (from, to) = (random.usize(..bytes.len()), random.usize(..bytes.len()));
            bytes[to] = if random.bool() { bytes[from] } else { random.u8(..) };
        }
        let reply = fit(&api, "", zipped(parts));
        assert!(matches!(reply.status, 201 | 400 | 413 | 422), "{}", reply.text());
    }
}

#[test]
fn what_is_no_sheet_of_cells_is_refused_by_its_cause() {
    let (api, intact) = (Api::new(), parts("", &rows(PLAIN, LINE).concat()));
    fit(&api, "sheet=Pie", zipped(intact.clone())).problem(422, "invalid_option", &["chart"]);

    let mut latin = intact.clone();
    latin[3].1 = b"<sst><si><t>\xE9</t></si></sst>".into();
    fit(&api, "", zipped(latin)).problem(400, "malformed_body", &["Unicode"]);

    fit(&api, "", zipped(intact[..5].to_vec())).problem(400, "malformed_body", &["of its own"]);

    // Thousands of tabs could otherwise have one large sheet read again and again.
    let mut shared = intact;
    shared[2].1 = LINKS.replace("chart.xml", "./sheet.xml").into();
    fit(&api, "", zipped(shared)).problem(400, "malformed_body", &["of its own"]);
}

#[test]
fn a_blank_row_that_moves_later_results_is_reported() {
    let (api, mut all) = (Api::new(), rows(PLAIN, LINE));
    let whole = zipped(parts("", &all.concat()));
    let path = url(&fit(&api, "", &whole).expect(201), "/predict?strict=true");
    api.upload(&path, whole).expect(200);
    all.remove(2);
    let reply = api.upload(&path, zipped(parts("", &all.concat())));
    assert_eq!(reply.problem(422, "rows_dropped", &["blank"])["row"], 3);
}
