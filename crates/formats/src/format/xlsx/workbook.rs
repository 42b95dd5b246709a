//! What a workbook's sheets have in common, found by the relationships between its parts.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::XLSX;
use super::parts::{Parts, plain_path};
use super::styles::Styles;
use super::xml::{self, attribute, is_set};
use crate::error::Result;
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
    /// It is not a chart or a dialogue.
    pub has_cells: bool,
    pub is_hidden: bool,
    pub path: String,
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
        let main = parts.text(&path)?;
        let links = links(parts, &path, job)?;
        let linked = |kind: &str| {
            let usual = format!("{}{kind}.xml", folder_and_name(&path).0);
            parts.text(&of_kind(&links, kind, usual))
        };
        let is_on = |element, flag| {
            let mut is_on = false;
            xml::each(&main, ("workbook", element), |tag, _| {
                is_on |= is_set(&tag, flag);
                Ok(())
            })
            .map(|()| is_on)
        };

        let (mut sheets, mut paths, mut strings) = (Vec::new(), HashSet::default(), Vec::new());
        xml::each(&main, ("sheets", "sheet"), |tag, _| {
            let link = attribute(&tag, "id").and_then(|id| links.get(&*id));
            let link = link.filter(|link| link.kind != "worksheet" || parts.has(&link.path));
            let link = link.filter(|link| paths.insert(&link.path));
            let link = link.ok_or_else(|| XLSX.damaged("a sheet has no part of its own"))?;
            sheets.push(Tab {
                name: xml::unescaped(attribute(&tag, "name").unwrap_or_default()).into_owned(),
                has_cells: link.kind == "worksheet",
                is_hidden: attribute(&tag, "state").is_some_and(|state| state != "visible"),
                path: link.path.clone(),
            });
            Ok(())
        })?;
        if sheets.is_empty() {
            return Err(XLSX.damaged("it lists no sheets"));
        }
        xml::each(&linked("sharedStrings")?, ("sst", "si"), |_, events| {
            strings.push(xml::rich_text(events, "si")?.into());
            job.check()
        })?;
        let styles = Styles::read(&linked("styles")?, is_on("workbookPr", "date1904")?)?;
        Ok(Self { sheets, strings, styles, awaits_calculation: is_on("calcPr", "fullCalcOnLoad")? })
    }
}

fn folder_and_name(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// By their ids.
type Links = BTreeMap<String, Link>;

/// Those of the part at `from`, or of the package if that is empty.
fn links(parts: &Parts, from: &str, job: &Job) -> Result<Links> {
    let ((folder, name), mut links) = (folder_and_name(from), Links::new());
    let list = parts.text(&format!("{folder}_rels/{name}.rels"))?;
    xml::each(&list, ("Relationships", "Relationship"), |tag, _| {
        let [id, kind, target] =
            ["Id", "Type", "Target"].map(|name| attribute(&tag, name).unwrap_or_default());
        let path =
            plain_path(&[if target.starts_with('/') { "" } else { folder }, &target].concat());
        job.charge(path.len())?;
        links.insert(id.into(), Link { kind: folder_and_name(&kind).1.to_owned(), path });
        Ok(())
    })?;
    Ok(links)
}
