//! The layout of a TIFF with any number of bands, as `tifffile` and GDAL read it.

use std::io::BufReader;
use std::path::Path;

use ::tiff::decoder::Decoder;
use ::tiff::tags::{PlanarConfiguration, SampleFormat, Tag};

use super::{Size, Undecodable, catching};
use crate::file;

const DESCRIPTION_CHARACTERS: usize = 200;

/// What the tags of the first page say.
#[derive(Clone, Debug)]
pub struct Bands {
    pub size: Size,
    pub count: u16,
    /// Each band is stored whole, and not pixel by pixel.
    pub is_planar: bool,
    /// NumPy's name for the type of a sample, such as `uint16`.
    pub dtype: String,
    pub has_more_pages: bool,
    /// The start of the text in which writers keep the shape of a stack.
    pub description: String,
}

pub fn read_bands(path: &Path) -> Result<Bands, Undecodable> {
    let file = BufReader::new(file::open(path).map_err(Undecodable::Io)?);
    catching(|| {
        let mut tiff = Decoder::new(file)?;
        let (width, height) = tiff.dimensions()?;
        let mut first = |tag| tiff.find_tag_unsigned_vec::<u16>(tag).map(|all| all?.first().copied());
        let bits = first(Tag::BitsPerSample)?.unwrap_or(1);
        let stored_bits = u32::from(bits).next_power_of_two().max(8);
        let dtype = match first(Tag::SampleFormat)?.and_then(SampleFormat::from_u16) {
            _ if bits == 1 => "bool".to_owned(),
            Some(SampleFormat::Int) => format!("int{stored_bits}"),
            Some(SampleFormat::IEEEFP) => format!("float{stored_bits}"),
            _ => format!("uint{stored_bits}"),
        };
        let count = first(Tag::SamplesPerPixel)?.unwrap_or(1);
        let is_planar = first(Tag::PlanarConfiguration)? == Some(PlanarConfiguration::Planar.to_u16());
        let description = tiff.get_tag_ascii_string(Tag::ImageDescription).unwrap_or_default();
        Ok(Bands {
            size: Size::new(width, height),
            count,
            is_planar,
            dtype,
            has_more_pages: tiff.more_images(),
            description: description.chars().take(DESCRIPTION_CHARACTERS).collect(),
        })
    })
}
