//! An XML file, as Python's `ElementTree` holds it. Entities of the file's own are never expanded.

use std::io;
use std::path::Path;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::file::{self, damaged, unsupported};

const MAX_DEPTH: usize = 100;
const MAX_ELEMENTS: usize = 500_000;

#[derive(Debug, Default)]
pub struct Element {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    /// The text before the first child.
    pub text: Option<String>,
    /// The text between its end and the next tag.
    pub tail: Option<String>,
    pub children: Vec<Element>,
}

pub fn read(path: &Path) -> io::Result<Element> {
    let text = String::from_utf8(file::read(path)?).map_err(|_| unsupported("it is not in UTF-8"))?;
    if text.contains('\0') {
        return Err(unsupported("it is not in UTF-8"));
    }
    let mut reader = Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    let mut open: Vec<Element> = Vec::new();
    let mut elements = 0;
    loop {
        let content = match reader.read_event().map_err(damaged)? {
            Event::Start(_) if open.len() == MAX_DEPTH || elements == MAX_ELEMENTS => {
                return Err(unsupported("it is too deep or too large"));
            }
            Event::Start(start) => {
                elements += 1;
                open.push(Element::of(&start)?);
                continue;
            }
            Event::End(_) => {
                let closed = open.pop().unwrap_or_default();
                let Some(parent) = open.last_mut() else { return Ok(closed) };
                parent.children.push(closed);
                continue;
            }
            Event::Text(text) => text.xml10_content().into_owned(),
            Event::CData(text) => text.xml10_content().into_owned(),
            Event::GeneralRef(name) => unescape(&format!("&{};", &*name)).map_err(unsupported)?.into_owned(),
            Event::Eof => return Err(damaged("no element found")),
            _ => continue,
        };
        if let Some(parent) = open.last_mut() {
            let slot = parent.children.last_mut().map_or(&mut parent.text, |child| &mut child.tail);
            slot.get_or_insert_default().push_str(&content);
        }
    }
}

impl Element {
    fn of(start: &BytesStart) -> io::Result<Self> {
        let mut element = Self { tag: start.name().0.to_owned(), ..Self::default() };
        for attribute in start.attributes() {
            let attribute = attribute.map_err(damaged)?;
            if attribute.key.0.starts_with("xmlns") {
                return Err(unsupported("it has namespaces"));
            }
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(unsupported)?;
            element.attributes.push((attribute.key.0.to_owned(), value.into_owned()));
        }
        Ok(element)
    }
}
