//! COCO JSON. The file is streamed, and polygons are passed over, so memory grows only with the number of records.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Annotations, Class, FlawKind, Format, Id, Image, Object, Place, Record};
use crate::file::{self, LFS_POINTER_START, damaged, unsupported};

const BUFFER_BYTES: usize = 1 << 16;
const TELLING_KEYS: [&str; 4] = ["\"file_name\"", "\"image_id\"", "\"categories\"", "\"licenses\""];
/// Words of the errors for what Python's `json` accepts, be it only under another encoding.
const ACCEPTED_BY_PYTHON: [&str; 6] =
    ["unicode", "surrogate", "escape", "out of range", "recursion", "duplicate field"];

/// Whether the start of the file has a key of the format.
pub fn is_coco(path: &Path) -> bool {
    let mut start = Vec::new();
    file::open(path).and_then(|file| file.take(BUFFER_BYTES as u64).read_to_end(&mut start)).is_ok()
        && TELLING_KEYS.iter().any(|key| memmem::find(&start, key.as_bytes()).is_some())
}

pub fn read(path: &Path) -> Annotations {
    let mut all = Annotations::new(Format::Coco);
    let file = all.add_file(path);
    match parse(path) {
        Ok(document) => {
            for (key, is_absent) in
                [("images", document.images.is_none()), ("categories", document.categories.is_none())]
            {
                all.require(file, key, !is_absent);
            }
            all.add_categories(file, document.categories.unwrap_or_default());
            let images = all.add_images(file, document.images.unwrap_or_default());
            all.add_annotations(file, document.annotations.unwrap_or_default(), &images);
        }
        Err(error) => all.add_error(file, &error),
    }
    all
}

fn parse(path: &Path) -> io::Result<Document> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, file::open(path)?);
    match reader.fill_buf()?.trim_ascii_start() {
        [0xef, 0xbb, 0xbf, ..] => {
            return Err(damaged("it starts with a byte order mark, which `json.load` refuses"));
        }
        [b'[', ..] => return Err(damaged("it is a list, not an object with `images` and `annotations`")),
        start if start.starts_with(LFS_POINTER_START) => {
            return Err(damaged("it is a Git LFS pointer; run `git lfs pull`"));
        }
        _ => {}
    }
    serde_json::from_reader(reader).map_err(|error| {
        let text = error.to_string();
        if error.is_io() || ACCEPTED_BY_PYTHON.iter().any(|words| text.contains(words)) {
            unsupported(text)
        } else if matches!(byte_at(path, error.line(), error.column()), Some(b'N' | b'I')) {
            unsupported(format!("it holds NaN or Infinity at line {}", error.line()))
        } else {
            damaged(text)
        }
    })
}

/// Both count from 1.
fn byte_at(path: &Path, line: usize, column: usize) -> Option<u8> {
    let mut reader = BufReader::new(file::open(path).ok()?);
    for _ in 1..line {
        reader.skip_until(b'\n').ok()?;
    }
    reader.seek_relative(column as i64 - 1).ok()?;
    reader.fill_buf().ok()?.first().copied()
}

impl Annotations {
    fn require(&mut self, place: Place, key: &'static str, is_there: bool) {
        if !is_there {
            self.add_flaw(place, FlawKind::Lacks(key));
        }
    }

    fn add_categories(&mut self, file: Place, categories: Vec<CategoryRecord>) {
        for (category, position) in categories.into_iter().zip(0..) {
            let place = file.at(Record::Category(position));
            let (id, name) = (category.id.id(), category.name.text());
            self.require(place, "id", id.is_some());
            self.require(place, "name", name.is_some());
            let Some(id) = id else { continue };
            if self.class_positions.insert(id.clone(), self.classes.len()).is_some() {
                self.add_flaw(place, FlawKind::RepeatedId(id.clone()));
            }
            self.classes.push(Class { id, name, is_declared: true, objects: 0 });
        }
    }

    /// Gives the position of each id. As in pycocotools, the last image with an id has it.
    fn add_images(&mut self, file: Place, images: Vec<ImageRecord>) -> FxHashMap<Id, usize> {
        let mut positions = FxHashMap::default();
        for (image, position) in images.into_iter().zip(0..) {
            let place = file.at(Record::Image(position));
            let (id, path) = (image.id.id(), image.file_name.text().map(PathBuf::from));
            let (width, height) = (image.width.number(), image.height.number());
            self.require(place, "id", id.is_some());
            self.require(place, "file_name", path.is_some());
            self.require(place, "width", width.is_some());
            self.require(place, "height", height.is_some());
            if let Some(id) = id
                && positions.insert(id.clone(), self.images.len()).is_some()
            {
                self.add_flaw(place, FlawKind::RepeatedId(id));
            }
            self.images.push(Image { path, size: width.zip(height).map(Into::into), place: Some(place) });
        }
        positions
    }

    fn add_annotations(&mut self, file: Place, annotations: Vec<Annotation>, images: &FxHashMap<Id, usize>) {
        let mut ids = FxHashSet::default();
        self.objects.reserve_exact(annotations.len());
        for (annotation, position) in annotations.into_iter().zip(0..) {
            let place = file.at(Record::Annotation(position));
            let Annotation { id, image, category, numbers, area, has_crowd_flag } = annotation;
            self.require(place, "id", id.is_some());
            self.require(place, "image_id", image.is_some());
            self.require(place, "category_id", category.is_some());
            self.require(place, "bbox", numbers.is_some());
            self.require(place, "area", area.is_some());
            self.require(place, "iscrowd", has_crowd_flag);
            if let Some(repeated) = id.and_then(|id| ids.replace(id)) {
                self.add_flaw(place, FlawKind::RepeatedId(repeated));
            }
            let image = image.and_then(|id| {
                let found = images.get(&id).copied();
                if found.is_none() && !images.is_empty() {
                    self.add_flaw(place, FlawKind::UnknownImage(id));
                }
                found
            });
            if let Some(class) = category.map(|id| self.count(id)) {
                self.objects.push(Object { place, class, image, numbers, area, is_long: false });
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `images` and `annotations`")]
struct Document {
    images: Option<Vec<ImageRecord>>,
    categories: Option<Vec<CategoryRecord>>,
    annotations: Option<Vec<Annotation>>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object for each image")]
struct ImageRecord {
    id: Field,
    file_name: Field,
    width: Field,
    height: Field,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object for each category")]
struct CategoryRecord {
    id: Field,
    name: Field,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object for each annotation")]
struct AnnotationRecord {
    id: Field,
    image_id: Field,
    category_id: Field,
    bbox: Field,
    area: Field,
    iscrowd: Field,
}

/// The smaller form in which an annotation waits for the images, which may come after it.
#[derive(Deserialize)]
#[serde(from = "AnnotationRecord")]
struct Annotation {
    id: Option<Id>,
    image: Option<Id>,
    category: Option<Id>,
    numbers: Option<[f32; 4]>,
    area: Option<f32>,
    has_crowd_flag: bool,
}

impl From<AnnotationRecord> for Annotation {
    fn from(record: AnnotationRecord) -> Self {
        Self {
            id: record.id.id(),
            image: record.image_id.id(),
            category: record.category_id.id(),
            numbers: if let Field::Four(numbers) = record.bbox { Some(numbers) } else { None },
            area: record.area.number(),
            has_crowd_flag: !matches!(record.iscrowd, Field::Other),
        }
    }
}

/// Takes a value of any type, so that one odd record does not end the reading.
#[derive(Default)]
enum Field {
    Whole(i64),
    Real(f64),
    Text(String),
    Four([f32; 4]),
    #[default]
    Other,
}

impl Field {
    fn id(self) -> Option<Id> {
        match self {
            Self::Whole(number) => Some(Id::Whole(number)),
            Self::Real(number) if number as i64 as f64 == number => Some(Id::Whole(number as i64)),
            Self::Real(number) => Some(Id::Text(number.to_string().into())),
            Self::Text(text) => Some(Id::Text(text.into())),
            Self::Four(_) | Self::Other => None,
        }
    }

    fn number(&self) -> Option<f32> {
        match *self {
            Self::Whole(number) => Some(number as f32),
            Self::Real(number) => Some(number as f32),
            _ => None,
        }
    }

    fn text(self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text),
            Self::Whole(number) => Some(number.to_string()),
            _ => None,
        }
    }
}

impl<'de> Deserialize<'de> for Field {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FieldVisitor)
    }
}

struct FieldVisitor;

impl<'de> Visitor<'de> for FieldVisitor {
    type Value = Field;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Field, E> {
        Ok(Field::Whole(truth.into()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Field, E> {
        Ok(Field::Whole(number))
    }

    /// Ids that are hashes fill all 64 bits, and stay distinct when they wrap.
    fn visit_u64<E>(self, number: u64) -> Result<Field, E> {
        Ok(Field::Whole(number as i64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Field, E> {
        Ok(Field::Real(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Field, E> {
        Ok(Field::Text(text.to_owned()))
    }

    fn visit_unit<E>(self) -> Result<Field, E> {
        Ok(Field::Other)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Field, A::Error> {
        let (mut numbers, mut length, mut are_numbers) = ([0.0; 4], 0, true);
        while let Some(item) = items.next_element::<Field>()? {
            match (numbers.get_mut(length), item.number()) {
                (Some(slot), Some(number)) => *slot = number,
                _ => are_numbers = false,
            }
            length += 1;
        }
        Ok(if are_numbers && length == 4 { Field::Four(numbers) } else { Field::Other })
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Field, A::Error> {
        IgnoredAny.visit_map(entries).map(|_| Field::Other)
    }
}
