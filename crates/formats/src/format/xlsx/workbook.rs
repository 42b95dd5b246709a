//! What a workbook's sheets have in common, found by the relationships between its parts.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::XLSX;
use super::parts::Parts;
use super::styles::Styles;
use super::xml::{self, attribute, is_set};
use crate::error::{Error, Result};
use crate::job::Job;

pub struct Workbook {
    pub sheets: Vec<Tab>,
    pub strings: Vec<Box<str>>,
    pub styles: Styles,
    /// It asks to be calculated when it is opened, as those that libraries write do.
    pub awaits_calculation: bool,
}

pub struct Tab {
    pub name: String,
    /// It is neither hidden nor a chart.
    pub shows_cells: bool,
    path: String,
}

/// A part that another refers to.
struct Link {
    /// The last word of its type, such as `worksheet`.
    kind: String,
    path: String,
}

impl Workbook {
    pub fn open(parts: &Parts, job: &Job) -> Result<Self> {
        let of_kind = |links: &Links, kind: &str, usual: String| {
            links.values().find(|link| link.kind == kind).map_or(usual, |link| link.path.clone())
        };
        let path = of_kind(&links(parts, "", job)?, "officeDocument", "xl/workbook.xml".into());
        let main = parts.text(&path).ok_or_else(|| XLSX.damaged("it lists no sheets"))?;
        let links = links(parts, &path, job)?;
        let linked = |kind: &str| {
            let usual = format!("{}{kind}.xml", folder_and_name(&path).0);
            parts.text(&of_kind(&links, kind, usual)).unwrap_or_default()
        };
        let is_on = |element, flag| {
            let mut is_on = false;
            xml::each(&main, ("workbook", element), |tag, _| {
                is_on |= is_set(&tag, flag);
                Ok(())
            })
            .map(|()| is_on)
        };

        let (mut sheets, mut strings) = (Vec::new(), Vec::new());
        xml::each(&main, ("sheets", "sheet"), |tag, _| {
            let link = attribute(&tag, "id").and_then(|id| links.get(&*id)).ok_or_else(absent)?;
            let is_hidden = attribute(&tag, "state").is_some_and(|state| state != "visible");
            sheets.push(Tab {
                name: xml::unescaped(attribute(&tag, "name").unwrap_or_default()).into_owned(),
                shows_cells: link.kind == "worksheet" && !is_hidden,
                path: link.path.clone(),
            });
            job.charge(link.path.len())
        })?;
        xml::each(&linked("sharedStrings"), ("sst", "si"), |_, events| {
            strings.push(xml::rich_text(events, "si")?.into());
            job.check()
        })?;
        let styles = Styles::read(&linked("styles"), is_on("workbookPr", "date1904")?)?;
        Ok(Self { sheets, strings, styles, awaits_calculation: is_on("calcPr", "fullCalcOnLoad")? })
    }
}

impl Tab {
    pub fn xml<'a>(&self, parts: &'a Parts) -> Result<Cow<'a, str>> {
        parts.text(&self.path).ok_or_else(absent)
    }
}

fn absent() -> Error {
    XLSX.damaged("a sheet that it lists is not there")
}

fn folder_and_name(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// By their ids.
type Links = BTreeMap<String, Link>;

/// Those of the part at `from`, or of the package if that is empty.
fn links(parts: &Parts, from: &str, job: &Job) -> Result<Links> {
    let ((folder, name), mut links) = (folder_and_name(from), Links::new());
    let list = parts.text(&format!("{folder}_rels/{name}.rels")).unwrap_or_default();
    xml::each(&list, ("Relationships", "Relationship"), |tag, _| {
        let [id, kind, target] =
            ["Id", "Type", "Target"].map(|name| attribute(&tag, name).unwrap_or_default());
        let path: String =
            if target.starts_with('/') { target.into() } else { format!("{folder}{target}") };
        job.charge(path.len())?;
        links.insert(id.into(), Link { kind: folder_and_name(&kind).1.to_owned(), path });
        Ok(())
    })?;
    Ok(links)
}
