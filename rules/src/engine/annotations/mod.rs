//! What a rule on the annotations of a detection dataset is given, and how it words what it finds.

mod hits;
pub(crate) mod samples;

use std::path::PathBuf;

use trainlint_analysis::source::Location;
use trainlint_data::annotations::{Annotations, Class, Format, Object};

pub(crate) use self::hits::Hits;
use super::masks::Fault;

/// Gives one fault for each kind that the datasets have.
pub(crate) type Check = fn(&[Dataset]) -> Vec<Fault>;

/// The code that reads the annotations, which decides what they need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Consumer {
    /// mmdetection, and the frameworks that inherit its datasets.
    Mmdet,
    Yolox,
    Ultralytics,
    /// Code that may give the fields any meaning, such as the user's own.
    Other,
    /// The files are checked alone, against the conventions of their format.
    Nobody,
}

pub(crate) struct Dataset {
    pub annotations: Annotations,
    pub consumer: Consumer,
    /// `train`, `val` or `test`.
    pub split: Option<String>,
    /// Where the images of a COCO file lie. The other formats give whole paths.
    pub image_folder: Option<PathBuf>,
    /// YOLO label files that belong to no image.
    pub orphans: Vec<PathBuf>,
    /// The classes that the run expects. Empty if they are not known.
    pub names: Vec<(String, Option<Location>)>,
    pub class_count: Option<(usize, Option<Location>)>,
    /// Where the user names the dataset.
    pub location: Option<Location>,
}

impl Dataset {
    pub fn new(annotations: Annotations, consumer: Consumer) -> Self {
        Self {
            annotations,
            consumer,
            split: None,
            image_folder: None,
            orphans: Vec::new(),
            names: Vec::new(),
            class_count: None,
            location: None,
        }
    }

    pub fn is(&self, format: Format) -> bool {
        self.annotations.format == format
    }

    pub fn is_split(&self, split: &str) -> bool {
        self.split.as_deref() == Some(split)
    }

    pub fn class_of(&self, object: &Object) -> &Class {
        &self.annotations.classes[object.class]
    }

    pub fn expects(&self, name: &str) -> bool {
        self.names.iter().any(|(expected, _)| expected == name)
    }

    /// The objects, without those of the classes that the run leaves out.
    pub fn used_objects(&self) -> impl Iterator<Item = &Object> {
        let is_used = |class: &Class| {
            self.names.is_empty() || class.name.as_deref().is_none_or(|name| self.expects(name))
        };
        let used = Vec::from_iter(self.annotations.classes.iter().map(is_used));
        self.annotations.objects.iter().filter(move |object| used[object.class])
    }
}
