//! Finds a sheet's XML among a workbook's parts, by the relationships that lead to it.

use std::borrow::Cow;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::XLSX;
use super::slices::Parts;
use crate::error::Result;

pub struct Sheet<'a> {
    pub xml: Cow<'a, str>,
    /// The workbook asks to be calculated when it is opened, as those that libraries write do.
    pub awaits_calculation: bool,
}

pub fn sheet(parts: &Parts, index: usize) -> Result<Sheet<'_>> {
    let text = |path: &str| Some(encoding_rs::UTF_8.decode(parts.named(path)?).0);
    let target = |list: &str, is_wanted: &dyn Fn(&BytesStart) -> bool| {
        let list = text(list)?;
        let link = tags(&list, "Relationship").find(|tag| is_wanted(tag))?;
        attribute(&link, "Target").map(Cow::into_owned)
    };
    let find = || {
        let is_main = |tag: &BytesStart| {
            attribute(tag, "Type").is_some_and(|kind| kind.ends_with("/officeDocument"))
        };
        let path = target("_rels/.rels", &is_main).unwrap_or("xl/workbook.xml".into());
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let workbook = text(&path)?;
        let entry = tags(&workbook, "sheet").nth(index)?;
        let id = attribute(&entry, "id");
        let path =
            target(&format!("{folder}_rels/{name}.rels"), &|tag| attribute(tag, "Id") == id)?;
        let xml = text(&if path.starts_with('/') { path } else { format!("{folder}{path}") })?;
        let awaits_calculation =
            tags(&workbook, "calcPr").any(|tag| is_set(&tag, "fullCalcOnLoad"));
        Some(Sheet { xml, awaits_calculation })
    };
    find().ok_or_else(|| XLSX.damaged("a sheet that it lists is not there"))
}

/// Reads from anywhere between two tags, and gives `<a/>` as it does `<a></a>`.
pub fn reader(xml: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(xml);
    let config = reader.config_mut();
    (config.expand_empty_elements, config.allow_unmatched_ends) = (true, true);
    config.check_end_names = false;
    reader
}

/// Whatever its namespace's prefix is.
pub fn attribute<'a>(tag: &'a BytesStart, name: &str) -> Option<Cow<'a, str>> {
    let mut all = tag.attributes();
    let found =
        all.with_checks(false).flatten().find(|each| each.key.local_name().as_ref() == name);
    found?.normalized_value(XmlVersion::Implicit1_0).ok()
}

pub fn is_set(tag: &BytesStart, name: &str) -> bool {
    attribute(tag, name).is_some_and(|value| value == "1" || value == "true")
}

fn tags<'a>(xml: &'a str, name: &'a str) -> impl Iterator<Item = BytesStart<'a>> {
    let mut reader = reader(xml);
    let events =
        std::iter::from_fn(move || reader.read_event().ok().filter(|event| *event != Event::Eof));
    events.filter_map(move |event| match event {
        Event::Start(tag) if tag.local_name().as_ref() == name => Some(tag),
        _ => None,
    })
}
