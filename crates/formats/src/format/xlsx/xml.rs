//! What all the XML parts of a workbook are read with.

use std::borrow::Cow;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::XLSX;
use crate::error::Result;

pub type Events<'a> = Reader<&'a [u8]>;

/// Reads from anywhere between two tags, and gives `<a/>` as it does `<a></a>`.
pub fn events(xml: &str) -> Events<'_> {
    let mut reader = Reader::from_str(xml);
    let config = reader.config_mut();
    (config.expand_empty_elements, config.allow_unmatched_ends) = (true, true);
    config.check_end_names = false;
    reader
}

/// The next event of an element that has yet to end.
#[inline]
pub fn within<'a>(events: &mut Events<'a>) -> Result<Event<'a>> {
    match events.read_event().map_err(|error| XLSX.damaged(error))? {
        Event::Eof => Err(XLSX.damaged("an element has no end")),
        event => Ok(event),
    }
}

/// Visits each element with this name inside the first `parent`, just after its start.
pub fn each<'a>(
    xml: &'a str,
    (parent, name): (&str, &str),
    mut visit: impl FnMut(BytesStart<'a>, &mut Events<'a>) -> Result<()>,
) -> Result<()> {
    let mut events = events(xml);
    loop {
        match events.read_event().map_err(|error| XLSX.damaged(error))? {
            Event::Start(tag) if tag.local_name().as_ref() == parent => break,
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
    loop {
        match within(&mut events)? {
            Event::Start(tag) if tag.local_name().as_ref() == name => visit(tag, &mut events)?,
            Event::End(tag) if tag.local_name().as_ref() == parent => return Ok(()),
            _ => {}
        }
    }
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

fn append<'a>(text: &mut Cow<'a, str>, more: Cow<'a, str>) {
    if text.is_empty() { *text = more } else { text.to_mut().push_str(&more) }
}

/// The text up to the next end of an element.
pub fn text<'a>(events: &mut Events<'a>) -> Result<Cow<'a, str>> {
    let mut text = Cow::default();
    loop {
        match within(events)? {
            Event::Text(more) => append(&mut text, more.xml10_content()),
            Event::CData(more) => append(&mut text, more.xml10_content()),
            Event::GeneralRef(entity) => {
                let numbered = entity.resolve_char_ref().ok().flatten();
                let letter = numbered.or_else(|| resolve_xml_entity(&entity)?.chars().next());
                text.to_mut().push(letter.ok_or_else(|| XLSX.damaged("an entity is unknown"))?);
            }
            Event::End(_) => return Ok(text),
            _ => {}
        }
    }
}

/// The rest of the element `name`, which holds a string in runs of several fonts.
pub fn rich_text<'a>(events: &mut Events<'a>, name: &str) -> Result<Cow<'a, str>> {
    let mut whole = Cow::default();
    loop {
        match within(events)? {
            Event::Start(tag) if tag.local_name().as_ref() == "t" => {
                append(&mut whole, unescaped(text(events)?))
            }
            // How Japanese text is pronounced.
            Event::Start(tag) if tag.local_name().as_ref() == "rPh" => {
                events.read_to_end(tag.name()).map_err(|error| XLSX.damaged(error))?;
            }
            Event::End(tag) if tag.local_name().as_ref() == name => return Ok(whole),
            _ => {}
        }
    }
}

/// A workbook writes what XML cannot hold as a unit of UTF-16, such as `_x000D_`.
pub fn unescaped(text: Cow<str>) -> Cow<str> {
    fn escape(text: &str) -> Option<(u16, &str)> {
        let (digits, rest) = text.strip_prefix("_x")?.split_at_checked(4)?;
        let unit = u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
        unit.zip(rest.strip_prefix('_'))
    }
    if !text.contains("_x") {
        return text;
    }
    let (mut units, mut rest) = (Vec::new(), &*text);
    while let Some(letter) = rest.chars().next() {
        rest = if let Some((unit, after)) = escape(rest) {
            units.push(unit);
            after
        } else {
            units.extend(&*letter.encode_utf16(&mut [0; 2]));
            &rest[letter.len_utf8()..]
        };
    }
    String::from_utf16_lossy(&units).into()
}
