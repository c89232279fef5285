//! Pascal VOC XML: one file for each image.

use std::path::{Path, PathBuf};

use super::{Annotations, FlawKind, Format, Id, Image, Object, Place, Record};
use crate::xml::{self, Element};

const CORNERS: [&str; 4] = ["xmin", "ymin", "xmax", "ymax"];

/// Reads each XML file, which comes with the path of its image if that is known.
pub fn read(samples: impl IntoIterator<Item = (PathBuf, Option<PathBuf>)>) -> Annotations {
    let mut all = Annotations::new(Format::Voc);
    for (path, image) in samples {
        let file = all.add_file(&path);
        match xml::read(&path) {
            Ok(root) => all.add_sample(file, &root, image),
            Err(error) => all.add_error(file, &error),
        }
    }
    all
}

/// Whether the file's root is `<annotation>`.
pub fn is_voc(path: &Path) -> bool {
    xml::read(path).is_ok_and(|root| root.tag == "annotation")
}

impl Annotations {
    fn add_sample(&mut self, file: Place, root: &Element, path: Option<PathBuf>) {
        let size =
            child(root, "size").and_then(|size| Some([number(size, "width")?, number(size, "height")?]));
        let image = Some(self.images.len());
        self.images.push(Image { path, size, place: Some(file) });
        for (object, position) in root.children.iter().filter(|child| child.tag == "object").zip(1..) {
            let place = file.at(Record::Object(position));
            let Some(name) = text(object, "name") else {
                self.add_flaw(place, FlawKind::Lacks("name"));
                continue;
            };
            let numbers = corners(object).map_err(|tag| self.add_flaw(place, FlawKind::Lacks(tag))).ok();
            let class = self.count(Id::Text(name.into()));
            self.objects.push(Object { place, class, image, numbers, area: None, is_long: false });
        }
    }
}

/// Fails with the tag that is missing.
fn corners(object: &Element) -> Result<[f32; 4], &'static str> {
    let bounds = child(object, "bndbox").ok_or("bndbox")?;
    let [left, top, right, bottom] = CORNERS.map(|tag| number(bounds, tag).ok_or(tag));
    Ok([left?, top?, right?, bottom?])
}

fn child<'e>(parent: &'e Element, tag: &str) -> Option<&'e Element> {
    parent.children.iter().find(|child| child.tag == tag)
}

fn text<'e>(parent: &'e Element, tag: &str) -> Option<&'e str> {
    child(parent, tag)?.text.as_deref()
}

fn number(parent: &Element, tag: &str) -> Option<f32> {
    text(parent, tag)?.trim().parse().ok().filter(|number: &f32| number.is_finite())
}
