//! The masks of a config, in both generations of mmsegmentation.

use png::{BitDepth, ColorType};
use serde_json::json;

use super::{JPEG_OF_0_AND_255, JPEG_OF_IDS, assert_findings, grey, png};
use crate::project::{Project, Run};

const SIDEWAYS_PHOTO: &[u8] = include_bytes!("../../masks/formats/sideways-jpeg.jpg");
/// As large as the JPEG files, and of 0, 1, 2 and 255.
const LARGE_MASK: &[u8] = include_bytes!("../../masks/formats/grey8.png");

const NEW: &str = "
default_scope = 'mmseg'
model = dict(type='EncoderDecoder', decode_head=dict(type='FCNHead', num_classes=3))
def dataset(split):
    return dict(
        type='BaseSegDataset', data_root='data', metainfo=dict(classes=('soil', 'crop', '杂草')),
        data_prefix=dict(img_path=f'img/{split}', seg_map_path=f'ann/{split}'),
        pipeline=[dict(type='LoadImageFromFile'), dict(type='LoadAnnotations')])
train_dataloader = dict(dataset=dataset('train'))
val_dataloader = dict(dataset=dataset('val'))
test_dataloader = val_dataloader
train, val = train_dataloader['dataset'], val_dataloader['dataset']
";

const OLD: &str = "
model = dict(type='EncoderDecoder', decode_head=dict(type='FCNHead', num_classes=3))
def dataset(split):
    return dict(
        type='CustomDataset', data_root='data', classes=('soil', 'crop', '杂草'),
        img_dir=f'img/{split}', ann_dir=f'ann/{split}',
        pipeline=[dict(type='LoadImageFromFile'), dict(type='LoadAnnotations')])
data = dict(train=dataset('train'), val=dataset('val'), test=dataset('val'))
train, val = data['train'], data['val']
";

const TWO_CLASSES: &str = "model['decode_head']['num_classes'] = 2";

/// Two training samples and one for validation. Each file serves as its own image, so the sizes agree.
fn project(config: &str, edits: &str, mask: &[u8]) -> Project {
    let project = Project::new(&[("configs/mine.py", &format!("{config}{edits}\n"))]);
    for name in ["train/a", "train/deep/b", "val/c"] {
        add(&project, name, mask);
    }
    project
}

fn add(project: &Project, name: &str, mask: &[u8]) {
    project.write(&format!("data/img/{name}.jpg"), mask);
    project.write(&format!("data/ann/{name}.png"), mask);
}

fn scan(project: &Project) -> Run {
    project.run(&["labels", "configs/mine.py", "--output-format=json"])
}

#[track_caller]
fn assert_both(edits: &str, mask: &[u8], expected: &[(&str, &str)]) {
    for config in [NEW, OLD] {
        assert_findings(&scan(&project(config, edits, mask)), expected);
    }
}

#[test]
fn each_file_is_counted_once() {
    for config in [NEW, OLD] {
        let run = scan(&project(config, "", &png(ColorType::Indexed, BitDepth::Eight, &[0, 1, 2])));
        assert_eq!(
            run.json(),
            json!({"masks": 3, "pixels": {"0": 3, "1": 3, "2": 3}, "findings": [], "notes": []})
        );
    }
}

#[test]
fn masks_of_0_and_255() {
    assert_both(
        TWO_CLASSES,
        &grey(&[0, 255]),
        &[("foreground-ignored", "in train, val and test hold only 0 and 255")],
    );
}

#[test]
fn masks_of_0_and_1_with_reduce_zero_label() {
    let edits = "
for each in (train, val):
    each['reduce_zero_label'] = each['pipeline'][1]['reduce_zero_label'] = True";
    assert_both(edits, &grey(&[0, 1]), &[("foreground-ignored", "after `reduce_zero_label`")]);
}

#[test]
fn blank_masks_of_a_test_split_are_no_mistake() {
    let project = project(NEW, "test_dataloader = dict(dataset=dataset('test'))", &grey(&[0, 1, 2]));
    add(&project, "test/e", &grey(&[255]));
    assert_findings(&scan(&project), &[]);
}

#[test]
fn masks_of_0_128_and_255() {
    assert_both("", &grey(&[0, 128, 255]), &[("label-out-of-range", "the value 128")]);
}

#[test]
fn masks_saved_as_rgb() {
    let rgb = |row| png(ColorType::Rgb, BitDepth::Eight, row);
    assert_both("", &rgb(&[0, 0, 0, 0, 128, 0]), &[("mask-has-channels", "are colours")]);
    assert_both("", &rgb(&[0, 0, 0, 1, 1, 1, 2, 2, 2]), &[("mask-has-channels", "are equal")]);
}

#[test]
fn masks_saved_as_jpeg() {
    assert_both("", JPEG_OF_IDS, &[("label-out-of-range", "the value 3"), ("lossy-mask", "3 masks")]);
    assert_both(
        TWO_CLASSES,
        JPEG_OF_0_AND_255,
        &[("label-out-of-range", "values 2, 3"), ("lossy-mask", "3 masks")],
    );
}

#[test]
fn jpeg_masks_with_the_suffix_left_at_png() {
    let project = Project::new(&[("configs/mine.py", NEW)]);
    project.write("data/img/train/a.jpg", JPEG_OF_IDS);
    project.write("data/ann/train/a.jpg", JPEG_OF_IDS);
    assert_findings(&scan(&project), &[("missing-mask", "`seg_map_suffix='.jpg'`")]);
}

#[test]
fn one_stray_value_is_traced_to_its_file() {
    for (name, splits) in
        [("train/stray", "1 mask in train holds"), ("val/stray", "1 mask in val and test holds")]
    {
        let project = project(NEW, "", &grey(&[0, 1, 2]));
        add(&project, name, &grey(&[0, 7]));
        let run = scan(&project);
        assert_findings(&run, &[("label-out-of-range", splits)]);
        assert_eq!(run.json()["findings"][0]["paths"], json!([format!("data/ann/{name}.png")]));
    }
}

#[test]
fn ids_of_16_bits_are_wrapped() {
    let wide = |row| png(ColorType::Grayscale, BitDepth::Sixteen, row);
    assert_both("", &wide(&[0, 0, 1, 0, 1, 1]), &[("label-out-of-range", "256 silently becomes 0")]);
    assert_both("", &wide(&[0, 0, 0, 1, 0, 2, 255, 255]), &[]);
}

#[test]
fn a_mask_of_half_the_size() {
    let project = project(NEW, "", &grey(&[0, 1, 2]));
    project.write("data/img/val/c.jpg", grey(&[9; 6]));
    assert_findings(&scan(&project), &[("mask-size-mismatch", "1 mask in val and test")]);
}

#[test]
fn a_photograph_is_turned_unless_the_pipeline_says_otherwise() {
    let unchanged = "train['pipeline'][0]['color_type'] = 'unchanged'";
    for (edits, expected) in [("", &[("mask-size-mismatch", "EXIF")][..]), (unchanged, &[])] {
        let project = project(NEW, edits, LARGE_MASK);
        project.write("data/img/train/a.jpg", SIDEWAYS_PHOTO);
        assert_findings(&scan(&project), expected);
    }
}

#[test]
fn a_split_file_names_the_samples() {
    for (config, edits) in [(NEW, "train['ann_file'] = 'train.txt'"), (OLD, "train['split'] = ['train.txt']")]
    {
        let project = project(config, edits, &grey(&[0, 1, 2]));
        add(&project, "train/unlisted", &grey(&[9]));
        project.write("data/train.txt", "a\r\ndeep/b \r\n");
        assert_findings(&scan(&project), &[]);
        project.write("data/train.txt", "a\n\n");
        assert_findings(&scan(&project), &[("missing-mask", "blank line")]);
    }
}

#[test]
fn wrappers_and_lists_of_folders_are_followed() {
    let wrapped = "train_dataloader = dict(dataset=dict(type='RepeatDataset', times=2, \
        dataset=dict(type='ConcatDataset', datasets=[train, dataset('extra')])))";
    let listed = "train.update(img_dir=['img/train', 'img/extra'], ann_dir=['ann/train', 'ann/extra'])";
    for (config, edits) in [(NEW, wrapped), (OLD, listed)] {
        let project = project(config, edits, &grey(&[0, 1, 2]));
        add(&project, "extra/d", &grey(&[9]));
        assert_eq!(scan(&project).json()["findings"][0]["paths"], json!(["data/ann/extra/d.png"]));
    }
}

#[test]
fn a_built_in_type_brings_its_suffixes_and_classes() {
    let config = "train_dataloader = dict(dataset=dict(type='CityscapesDataset', data_root='./data/',
        data_prefix=dict(img_path='img', seg_map_path='ann'), metainfo=dict(classes=('car', 'road')),
        pipeline=[dict(type='LoadAnnotations'), dict(type='PackSegInputs')]))";
    let project = Project::new(&[("configs/mine.py", config)]);
    project.write("data/img/bonn/0_leftImg8bit.png", grey(&[9; 3]));
    project.write("data/ann/bonn/0_gtFine_labelIds.png", grey(&[7, 26, 8]));
    assert_findings(&scan(&project), &[("missing-mask", "conversion script")]);

    project.write("data/ann/bonn/0_gtFine_labelTrainIds.png", grey(&[0, 13, 1]));
    let run = project.run(&["labels", "configs/mine.py"]);
    let rows = ["   13  0 car ", "    0  1 road ", "    1  ignored "];
    assert!(
        run.code == 0 && run.stdout.lines().skip(1).zip(rows).all(|(line, row)| line.starts_with(row)),
        "{run:#?}"
    );
}

#[test]
fn in_0x_the_pipeline_decides_reduce_zero_label_for_training() {
    let config = "data = dict(train=dict(type='LoveDADataset', img_dir='img', ann_dir='ann',
        pipeline=[dict(type='LoadAnnotations'), dict(type='Pad', seg_pad_val=255)]))";
    let project = Project::new(&[("configs/mine.py", config)]);
    for folder in ["img", "ann"] {
        project.write(&format!("{folder}/a.png"), grey(&[1, 2, 3, 4, 5, 6, 7]));
    }
    assert_findings(&scan(&project), &[("label-out-of-range", "`reduce_zero_label=True`")]);
    project.write(
        "configs/mine.py",
        config.replace("'LoadAnnotations'", "'LoadAnnotations', reduce_zero_label=True"),
    );
    assert_findings(&scan(&project), &[]);
}

#[test]
fn the_projects_own_dataset_class_is_read() {
    let class = "
from mmseg.datasets import BaseSegDataset
from mmseg.registry import DATASETS

@DATASETS.register_module()
class Roads(BaseSegDataset):
    METAINFO = dict(classes=('verge', 'road', 'sign'))

    def __init__(self, **kwargs):
        super().__init__(img_suffix='.tif', seg_map_suffix='_m.png', reduce_zero_label=True, **kwargs)
";
    let config = "default_scope = 'mmseg'
train_dataloader = dict(dataset=dict(type='Roads', data_prefix=dict(img_path='img', seg_map_path='ann')))";
    let project = Project::new(&[("configs/mine.py", config), ("roads.py", class)]);
    project.write("img/a.tif", grey(&[9; 3]));
    project.write("ann/a_m.png", grey(&[0, 1, 2]));
    assert_findings(&scan(&project), &[("class-never-seen", "2 (`sign`)")]);
}

#[test]
fn the_head_gives_ignore_index_and_flags_override_the_config() {
    let mask = grey(&[0, 1, 2, 250]);
    assert_both("model['decode_head']['ignore_index'] = 250", &mask, &[]);
    let project = project(NEW, "", &mask);
    for flag in ["--ignore-index=250", "--map=250=255"] {
        assert_findings(&project.run(&["labels", "configs/mine.py", "--output-format=json", flag]), &[]);
    }
}

#[test]
fn what_is_passed_over_is_said() {
    let edits = "
test_dataloader = dict(dataset=dataset('test'))
val['data_root'] = open('root.txt').read()
train['pipeline'].append(dict(type='MergeClasses'))";
    let project = project(NEW, edits, &grey(&[0, 1, 2]));
    project.write("data/img/test/e.jpg", "");
    let run = scan(&project);
    assert_findings(&run, &[]);
    for note in [
        "val: not checked, as `val_dataloader.dataset.data_root`",
        "train: `MergeClasses`",
        "test: not checked",
    ] {
        assert!(run.stderr.contains(note), "{run:#?}");
    }
}

#[test]
fn relative_paths_are_tried_at_the_projects_root_too() {
    let project = project(NEW, "", &grey(&[0, 1, 2]));
    let output =
        project.command(&["labels", "mine.py"]).current_dir(project.path("configs")).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().ends_with("Found no problems in 3 masks.\n"));
}

#[test]
fn no_masks_is_exit_2_with_the_paths_tried() {
    for (config, cause) in
        [(NEW, "data/ann/train"), ("model = dict()", "`ann_dir`"), ("_base_ = 'gone.py'", "gone.py")]
    {
        let run = scan(&Project::new(&[("configs/mine.py", config)]));
        assert!(run.code == 2 && run.stderr.replace('\\', "/").contains(cause), "{run:#?}");
    }
}

fn with_auxiliary(heads: &str) -> String {
    format!(
        "model['decode_head']['num_classes'] = 5
model['auxiliary_head'] = {heads}
for each in (train, val):
    each.get('metainfo', each)['classes'] = ('a', 'b', 'c', 'd', 'e')
if 'classes' in val:
    data['test'] = val"
    )
}

#[test]
fn training_masks_must_fit_every_head() {
    let (rule, mask) = ("label-out-of-range", grey(&[0, 1, 2, 3, 4, 255]));
    let small =
        with_auxiliary("dict(type='FCNHead', num_classes=3, loss_decode=dict(type='CrossEntropyLoss'))");
    let words = "2 masks in train hold the values 3 and 4, which exceed `model.auxiliary_head.num_classes=3`";
    assert_both(&small, &mask, &[(rule, words)]);
    assert_both(&small, &grey(&[0, 1, 2, 3, 4, 9]), &[(rule, "Set `model.auxiliary_head.num_classes=5`")]);
    assert_both(&small, &grey(&[0, 1, 2]), &[("class-never-seen", "2 classes")]);

    let several = with_auxiliary("[dict(type='FCNHead', num_classes=n) for n in (5, 4)]");
    assert_both(&several, &mask, &[(rule, "value 4, which exceeds `model.auxiliary_head[1].num_classes=4`")]);
    let project = project(NEW, &small, &mask);
    assert_findings(
        &project.run(&["labels", "configs/mine.py", "--output-format=json", "--num-classes=5"]),
        &[],
    );
}

#[test]
fn a_head_that_takes_other_targets_may_be_smaller() {
    for head in [
        "dict(type='STDCHead', num_classes=2)",
        "dict(type='MyEdgeHead', num_classes=2)",
        "dict(type='FCNHead', num_classes=2, loss_decode=dict(type='MyEdgeLoss'))",
        "dict(type='FCNHead', num_classes=4, ignore_index=4)",
    ] {
        assert_both(&with_auxiliary(head), &grey(&[0, 1, 2, 3, 4]), &[]);
    }
}

const SPLIT_FILE: &str = "train['ann_file' if 'metainfo' in train else 'split'] = 'train.txt'";

/// The masks `a` and `b` for training, with these files in the folder of images.
fn with_images(config: &str, edits: &str, images: &[&str]) -> Run {
    let project =
        Project::new(&[("configs/mine.py", &format!("{config}{edits}\n")), ("data/train.txt", "a\nb\n")]);
    for name in images
        .iter()
        .map(|name| format!("img/train/{name}"))
        .chain(["a", "b"].map(|name| format!("ann/train/{name}.png")))
    {
        project.write(&format!("data/{name}"), grey(&[0, 1, 2]));
    }
    scan(&project)
}

#[test]
fn images_with_another_suffix_fail_the_scan() {
    let rule = "image-suffix-mismatch";
    for (config, edits) in [(NEW, ""), (OLD, ""), (NEW, SPLIT_FILE), (OLD, SPLIT_FILE)] {
        let run = with_images(config, edits, &["a.png", "b.png"]);
        assert_findings(&run, &[(rule, "Set `img_suffix='.png'`")]);
        assert_eq!(
            run.json()["findings"][0]["paths"],
            json!(["data/img/train/a.png", "data/img/train/b.png"])
        );
        assert_findings(
            &with_images(config, edits, &["a_sat.JPG", "b_sat.JPG"]),
            &[(rule, "`img_suffix='_sat.JPG'`")],
        );
        let mended = format!("{edits}\ntrain['img_suffix'] = '.png'");
        assert_findings(&with_images(config, &mended, &["a.png", "b.png"]), &[]);
    }
    assert_findings(&with_images(NEW, "", &["other.tif"]), &[(rule, "`img_suffix='.tif'`")]);
    assert_findings(
        &with_images(NEW, SPLIT_FILE, &["a.jpg", "b.png"]),
        &[(rule, "so that all end in `.jpg`")],
    );
    let fixed = "train['type'] = 'PascalVOCDataset'";
    assert_findings(&with_images(OLD, fixed, &["a.png", "b.png"]), &[(rule, "hard-codes")]);
}

#[test]
fn masks_without_images_are_scanned_alone() {
    let beside = "train['data_prefix']['img_path'] = 'ann/train'";
    let above = "train['data_prefix']['img_path'] = 'ann'";
    for edits in ["", SPLIT_FILE, beside, above] {
        for images in [&[][..], &["a.json", "notes.txt"]] {
            let run = with_images(NEW, edits, images);
            assert_findings(&run, &[]);
            assert_eq!(run.json()["masks"], 2);
        }
    }
    let unknown_class = "train.update(type='Mine', img_suffix='.jpg')";
    assert_findings(&with_images(NEW, unknown_class, &["a.png", "b.png"]), &[]);
    assert_findings(&with_images(NEW, "", &["a.jpg", "b.jpg", "a.png"]), &[]);
}

const WITH_OPENCV: &str = "
for split in train, val:
    split['pipeline'][1]['imdecode_backend'] = 'cv2'
    if 'ann_dir' in split:
        split['gt_seg_map_loader_cfg'] = dict(imdecode_backend='cv2')
";

#[test]
fn opencv_turns_a_palette_into_colours_and_one_bit_into_255() {
    let palette = png(ColorType::Indexed, BitDepth::Eight, &[0, 1, 2]);
    assert_both("", &palette, &[]);
    assert_both(WITH_OPENCV, &palette, &[("mask-has-channels", "Remove `imdecode_backend`")]);
    assert_both(WITH_OPENCV, &grey(&[0, 1, 2]), &[]);

    let bits = png(ColorType::Grayscale, BitDepth::One, &[0b0101_0101]);
    assert_eq!(scan(&project(NEW, "", &bits)).json()["pixels"], json!({"0": 12, "1": 12}));
    assert_eq!(scan(&project(NEW, WITH_OPENCV, &bits)).json()["pixels"], json!({"0": 12, "255": 12}));
}

#[test]
fn a_mask_is_refused_by_the_library_that_loads_it() {
    let doubles = include_bytes!("../../masks/doubtful/float64.tif");
    assert_both("", doubles, &[("unreadable-mask", "astype('uint8')")]);
    assert_findings(&scan(&project(NEW, WITH_OPENCV, doubles)), &[]);
    let own_loader = "for split in train, val:\n    split['pipeline'][1] = dict(type='LoadWithRasterio')";
    assert_findings(&scan(&project(NEW, own_loader, doubles)), &[]);

    let project = project(NEW, "", doubles);
    assert_eq!(scan(&project).json()["findings"][0]["severity"], "error");
    let folder = project.run(&["labels", "data/ann", "--num-classes", "3"]).stdout;
    assert!(folder.contains("warning[unreadable-mask]"), "{folder}");
    assert!(folder.contains("a.png: Pillow refuses it, as its pixels are float64"), "{folder}");
}
