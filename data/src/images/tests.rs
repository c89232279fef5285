use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;

use super::*;

/// What `tests/masks/record.py` saw through Pillow.
#[derive(Debug, PartialEq, Deserialize)]
struct Recorded {
    size: (u64, u64),
    channels: usize,
    /// Absent for colours.
    counts: Option<BTreeMap<i64, u64>>,
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/masks/formats").join(name)
}

fn recorded() -> BTreeMap<String, Recorded> {
    serde_json::from_str(include_str!("../../../tests/masks/pillow.json")).unwrap()
}

fn bytes_of(name: &str) -> Vec<u8> {
    fs::read(fixture(name)).unwrap()
}

#[test]
fn counts_equal_pillows_in_every_format() {
    let recorded = recorded();
    assert_eq!(recorded.len(), fs::read_dir(fixture("")).unwrap().count());
    for (name, expected) in recorded {
        let mask = read_mask(&fixture(&name)).unwrap_or_else(|error| panic!("{name}: {error}"));
        let counts = Some(mask.counts.into_iter().collect());
        let (channels, counts) = match mask.channels {
            Channels::One => (1, counts),
            Channels::Equal(channels) => (channels, counts),
            Channels::Colours(channels, _) => (channels, None),
            Channels::Palette => unreachable!("Pillow gives the indices"),
        };
        let size = (mask.size.width, mask.size.height);
        assert_eq!(Recorded { size, channels, counts }, expected, "{name}");
        assert_eq!(mask.lossy, name.contains("jpeg"), "{name}");
        assert_eq!(read_header(&fixture(&name)).map(|header| header.size), Some(mask.size), "{name}");
    }
}

#[test]
fn opencv_has_the_same_channels_and_values() {
    let recorded: BTreeMap<String, Option<Recorded>> =
        serde_json::from_str(include_str!("../../../tests/masks/opencv.json")).unwrap();
    for (name, expected) in recorded {
        let mask = read_mask(&fixture(&name)).unwrap();
        assert_eq!(mask.refusal(Library::OpenCv).is_some(), expected.is_none(), "{name}");
        let (mask, Some(expected)) = (mask.as_read_by(Library::OpenCv), expected) else { continue };
        assert_eq!(mask.channels == Channels::One, expected.channels == 1, "{name}");
        if mask.channels == Channels::One {
            // They differ in the sign of a signed byte, which mmsegmentation's cast removes.
            let unsigned = |(value, pixels)| (if name == "int8.tif" { value & 255 } else { value }, pixels);
            let expected = BTreeMap::from_iter(expected.counts.unwrap().into_iter().map(unsigned));
            assert_eq!(mask.counts, Vec::from_iter(expected), "{name}");
        }
    }
}

#[test]
fn a_file_is_refused_just_where_its_library_refuses_it() {
    #[derive(Deserialize)]
    struct Verdicts {
        pillow: Option<String>,
        opencv: bool,
    }
    let doubtful: BTreeMap<String, Verdicts> =
        serde_json::from_str(include_str!("../../../tests/masks/doubtful.json")).unwrap();
    for (name, expected) in doubtful {
        let mask =
            read_mask(&fixture("../doubtful").join(&name)).unwrap_or_else(|error| panic!("{name}: {error}"));
        let refused = [Library::Pillow, Library::OpenCv].map(|library| mask.refusal(library).is_some());
        assert_eq!(refused, [expected.pillow.is_some(), expected.opencv], "{name}");
    }
    for name in recorded().keys() {
        assert_eq!(read_mask(&fixture(name)).unwrap().refusal(Library::Pillow), None, "{name}");
    }
}

#[test]
fn every_png_filter_is_undone() {
    use ::png::{BitDepth, Encoder, Filter};

    // Slanted stripes with a few specks give both long runs and edges of every direction.
    let value = |index: usize| {
        if index.is_multiple_of(211) { index } else { (index % 200 + index / 200 * 3) / 70 * 90 }
    };
    let bytes = Vec::from_iter((0..200 * 40).map(|index| value(index) as u8));
    for filter in [Filter::NoFilter, Filter::Sub, Filter::Up, Filter::Avg, Filter::Paeth, Filter::Adaptive] {
        for (depth, width) in [(BitDepth::Eight, 1), (BitDepth::Sixteen, 2)] {
            let mut file = Vec::new();
            let mut encoder = Encoder::new(&mut file, 200 / width as u32, 40);
            encoder.set_depth(depth);
            encoder.set_filter(filter);
            encoder.write_header().unwrap().write_image_data(&bytes).unwrap();

            let mut expected = BTreeMap::new();
            for sample in bytes.chunks(width) {
                *expected
                    .entry(sample.iter().fold(0, |value, &byte| value << 8 | i64::from(byte)))
                    .or_default() += 1;
            }
            assert_eq!(decode(file).unwrap().counts, Vec::from_iter(expected), "{filter:?}, {depth:?}");
        }
    }
}

#[test]
fn a_truncated_file_says_so() {
    for name in ["grey8.png", "grey8-jpeg.jpg", "grey8.tif", "palette8.bmp"] {
        let mut bytes = bytes_of(name);
        bytes.truncate(bytes.len() - 60);
        assert_eq!(decode(bytes).unwrap_err().to_string(), "it is truncated", "{name}");
    }
}

#[test]
fn a_png_needs_its_checksum_but_not_its_closing_chunk() {
    let mut bytes = bytes_of("grey8.png");
    bytes.truncate(bytes.len() - 12);
    assert!(decode(bytes).is_ok());

    let mut bytes = bytes_of("grey8.png");
    let checksum = bytes.len() - 17;
    bytes[checksum] ^= 1;
    assert!(matches!(decode(bytes), Err(Undecodable::Corrupt(_))));
}

#[test]
fn a_huge_header_is_refused_before_any_pixel_is_read() {
    let mut bytes = Vec::new();
    drop(::png::Encoder::new(&mut bytes, 100_000, 100_000).write_header());
    assert_eq!(decode(bytes).unwrap_err().to_string(), "its size of 100000x100000 is past the limit");
}

#[test]
fn a_file_past_the_limit_is_too_large_and_not_damaged() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(crate::file::MAX_FILE_BYTES + 1).unwrap();
    assert_eq!(read_mask(file.path()).unwrap_err().obstacle(), Obstacle::TooLarge);
}

#[test]
fn only_a_quarter_turn_is_sideways() {
    assert!(read_header(&fixture("sideways-jpeg.jpg")).unwrap().sideways);
    assert!(!read_header(&fixture("grey8-jpeg.jpg")).unwrap().sideways);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_counted_whole(
        name in prop::sample::select(Vec::from_iter(recorded().into_keys())),
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let mut bytes = bytes_of(&name);
        for (index, byte) in damage {
            *index.get_mut(&mut bytes) = byte;
        }
        if let Ok(mask) = decode(bytes) && !matches!(mask.channels, Channels::Colours(..)) {
            let pixels: u64 = mask.counts.iter().map(|(_, pixels)| pixels).sum();
            prop_assert_eq!(pixels, mask.size.width * mask.size.height);
        }
    }
}
