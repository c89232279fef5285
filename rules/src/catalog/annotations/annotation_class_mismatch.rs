use trainlint_data::annotations::{Class, Format, Id};

use crate::engine::annotations::{Consumer, Dataset, Hits};
use crate::engine::masks::Fault;
use crate::engine::masks::advice::prose;
use crate::engine::rule::rule;
use crate::spelling::is_typo;
use crate::wording::{agree, counted, listed_code};
use crate::{Rule, Severity};

pub(super) static RULE: Rule = rule!("annotation-class-mismatch", Error).on_annotations(check);

const NAMED: usize = 4;
/// A name is a slip of the pen, and not a class of its own, if the name that it resembles is so much more common.
const SLIP_RATIO: usize = 5;

fn check(datasets: &[Dataset]) -> Vec<Fault> {
    let of_names = absent_names(datasets).or_else(|| stray_names(datasets));
    // A name that is not found also shifts the numbers.
    let of_order =
        of_names.is_none().then(|| numbered_apart(datasets).or_else(|| reordered(datasets))).flatten();
    [of_names, of_order, wrong_count(datasets), out_of_range(datasets)].into_iter().flatten().collect()
}

fn names_in(dataset: &Dataset) -> impl Iterator<Item = &str> {
    dataset.annotations.classes.iter().filter_map(|class| class.name.as_deref())
}

/// The names of a COCO file in the order of their labels: mmdetection keeps the file's, and YOLOX sorts by id.
fn labelled(dataset: &Dataset) -> Vec<&str> {
    let mut classes = Vec::from_iter(&dataset.annotations.classes);
    if dataset.consumer != Consumer::Mmdet {
        classes.sort_by_key(|class| &class.id);
    }
    let names = classes.into_iter().filter_map(|class| class.name.as_deref());
    names.filter(|name| dataset.names.is_empty() || dataset.expects(name)).collect()
}

fn differ_only_in_form(first: &str, second: &str) -> bool {
    let bare = |name: &str| name.to_lowercase().replace([' ', '\t', '\n', '_', '-'], "");
    bare(first) == bare(second)
}

/// `class1` and `class2`, or `type_a` and `type_b`, are as close as a typo, but are meant to differ.
fn resembles(first: &str, second: &str) -> bool {
    let is_of_series = |name: &str| {
        name.contains(|letter: char| letter.is_ascii_digit() || !letter.is_ascii())
            || name.split([' ', '_', '-']).any(|word| word.len() == 1)
    };
    differ_only_in_form(first, second)
        || is_typo(first, second) && !is_of_series(first) && !is_of_series(second)
}

/// A class of the run that the annotations do not have.
fn absent_names(datasets: &[Dataset]) -> Option<Fault> {
    let (mut hits, mut absent) = (Hits::default(), indexmap::IndexSet::new());
    let (mut severity, mut misspelled) = (Severity::Info, None);
    for dataset in datasets.iter().filter(|dataset| dataset.annotations.is_whole()) {
        let (found, others): (Vec<_>, Vec<_>) = names_in(dataset).partition(|name| dataset.expects(name));
        if found.is_empty() && others.is_empty() {
            continue;
        }
        for (position, (name, place)) in dataset.names.iter().enumerate() {
            if found.contains(&name.as_str()) {
                continue;
            }
            // Another dataset's long list has some name that is close by chance.
            let is_related = !found.is_empty() || dataset.names.len() <= others.len();
            let meant = others.iter().find(|other| is_related && resembles(name, other));
            let shifts_labels = position < found.len() || dataset.is_split("val");
            let own = match dataset.consumer {
                Consumer::Mmdet | Consumer::Yolox if found.is_empty() => Severity::Error,
                Consumer::Mmdet if meant.is_some() && dataset.is(Format::Coco) => Severity::Error,
                _ if meant.is_some() => Severity::Warning,
                // A VOC split declares nothing, and may just have no object of a rare class.
                _ if !dataset.is(Format::Coco) => continue,
                Consumer::Mmdet if shifts_labels => Severity::Warning,
                _ => Severity::Info,
            };
            severity = severity.max(own);
            misspelled = misspelled.or(meant.map(|meant| (name, *meant)));
            if absent.insert(name) {
                let has = listed_code(NAMED, names_in(dataset));
                hits.add(dataset, &dataset.annotations.files[0], || format!("no `{name}` among {has}"));
                hits.blame(place.as_ref());
            }
        }
    }
    let has = listed_code(NAMED, names_in(hits.first()?));
    let reason = match misspelled {
        Some((name, meant)) => prose!(
            "They spell `{name}` as `{meant}`, and names must match exactly",
            "标注中把 `{name}` 写作 `{meant}`，而名称必须完全一致"
        ),
        None => prose!(
            "They have {has}, so the list may be another dataset's, or the default",
            "标注中的类别是 {has}，所用的类别列表可能来自别的数据集，或仍是默认值"
        ),
    };
    let (verb, splits) = (agree(absent.len(), "is", "are"), hits.in_splits());
    let summary =
        format!("{} {verb} not among the classes of the annotations{splits}", listed_code(NAMED, absent));
    let remedy = prose!("List the classes as the annotations spell them", "按标注中的写法列出类别");
    hits.fault(&RULE, severity, summary, reason, remedy)
}

/// Objects of a VOC dataset whose name is no class. Leaving a class out is fine, except in YOLOX.
fn stray_names(datasets: &[Dataset]) -> Option<Fault> {
    let mut hits = Hits::default();
    for dataset in datasets.iter().filter(|dataset| dataset.is(Format::Voc)) {
        let strays = Vec::from_iter(dataset.annotations.classes.iter().map(|class| is_stray(dataset, class)));
        for object in dataset.annotations.objects.iter().filter(|object| strays[object.class]) {
            hits.add_record(dataset, object.place, || format!("its name is {}", dataset.class_of(object).id));
        }
    }
    let severity =
        if hits.first()?.consumer == Consumer::Yolox { Severity::Error } else { Severity::Warning };
    let summary =
        format!("{} {} a name that is no class", hits.counted("object"), agree(hits.count, "has", "have"));
    let reason = prose!(
        "It is probably misspelled; mmdetection drops such objects without a word, and YOLOX stops",
        "多半是拼写有误；mmdetection 会悄悄丢弃这些目标，YOLOX 则会报错"
    );
    let remedy = prose!("Correct the names, or add the class", "改正名称，或把它加入类别列表");
    hits.fault(&RULE, severity, summary, reason, remedy)
}

fn is_stray(dataset: &Dataset, class: &Class) -> bool {
    let Some(name) = class.name.as_deref().filter(|name| !dataset.expects(name)) else { return false };
    if dataset.consumer == Consumer::Yolox {
        // Its releases strip the name, and the older ones lower its case.
        let is_known = dataset.expects(name.trim()) || dataset.expects(&name.trim().to_lowercase());
        return !dataset.names.is_empty() && !is_known;
    }
    dataset.annotations.classes.iter().any(|common| {
        let Some(meant) = common.name.as_deref().filter(|meant| *meant != name) else { return false };
        let is_rare = class.objects * SLIP_RATIO <= common.objects;
        if dataset.names.is_empty() {
            return is_rare && differ_only_in_form(name, meant) && name.chars().count() > 1;
        }
        dataset.expects(meant) && (differ_only_in_form(name, meant) || is_rare && resembles(name, meant))
    })
}

/// Two COCO files that give a class different labels.
fn numbered_apart(datasets: &[Dataset]) -> Option<Fault> {
    let is_numbered = |dataset: &&Dataset| dataset.is(Format::Coco) && dataset.consumer != Consumer::Other;
    let mut files = datasets.iter().filter(is_numbered);
    let first = files.next()?;
    let trained = labelled(first);
    let has_same_list =
        |other: &&Dataset| other.names.iter().map(|it| &it.0).eq(first.names.iter().map(|it| &it.0));
    let (other, name, label, own) = files.filter(has_same_list).find_map(|other| {
        labelled(other).into_iter().enumerate().find_map(|(own, name)| {
            let label = trained.iter().position(|trained| *trained == name)?;
            (trained.get(own) != Some(&name)).then_some((other, name, label, own))
        })
    })?;
    let mut hits = Hits::default();
    for dataset in [other, first] {
        let order = listed_code(NAMED, labelled(dataset));
        hits.add(dataset, &dataset.annotations.files[0], || format!("its classes come as {order}"));
    }
    let [first, other] =
        [first, other].map(|it| it.annotations.files[0].file_name().unwrap_or_default().display());
    let summary = format!("`{name}` is class {label} in {first}, but class {own} in {other}");
    let reason = prose!(
        "Each file is numbered by its own `categories`, so one class is taken for another",
        "每个文件按各自的 `categories` 编号，类别会被张冠李戴"
    );
    let remedy = prose!(
        "Give all files the same `categories`, with the same ids and in the same order",
        "让所有文件使用相同的 `categories`，id 和顺序都保持一致"
    );
    hits.fault(&RULE, Severity::Error, summary, reason, remedy)
}

/// Training and scores are right, but predictions are shown under the wrong names.
fn reordered(datasets: &[Dataset]) -> Option<Fault> {
    let mut lists = datasets.iter().filter(|it| it.is(Format::Coco) && it.consumer == Consumer::Mmdet);
    let (dataset, (name, place), found) = lists.find_map(|dataset| {
        let mut pairs = dataset.names.iter().zip(labelled(dataset));
        pairs.find(|((name, _), found)| name != found).map(|(name, found)| (dataset, name, found))
    })?;
    let mut hits = Hits::default();
    let order = listed_code(NAMED, labelled(dataset));
    hits.add(dataset, &dataset.annotations.files[0], || format!("its classes come as {order}"));
    hits.blame(place.as_ref());
    let summary = format!("Predictions of `{found}` will be named `{name}`");
    let reason = prose!(
        "Labels follow the order of `categories` in the file, and names that of the list",
        "标签按文件中 `categories` 的顺序编号，名称却按类别列表的顺序"
    );
    let remedy = prose!("List the classes in the order of the file", "按文件中的顺序列出类别");
    hits.fault(&RULE, Severity::Info, summary, reason, remedy)
}

/// YOLOX has no list of names: every category of the file is a class.
fn wrong_count(datasets: &[Dataset]) -> Option<Fault> {
    datasets.iter().filter(|it| it.is(Format::Coco) && it.consumer == Consumer::Yolox).find_map(|dataset| {
        let (count, place) = dataset.class_count.as_ref()?;
        let mut classes =
            Vec::from_iter(dataset.annotations.classes.iter().filter(|class| class.is_declared));
        classes.sort_by_key(|class| &class.id);
        let declared = classes.len();
        let (severity, reason) = match classes.get(*count..) {
            Some(beyond) if beyond.iter().any(|class| class.objects > 0) && !dataset.is_split("val") => (
                Severity::Error,
                prose!(
                    "The loss fails on a box whose class has no output",
                    "遇到没有对应输出的类别时，损失计算会报错"
                ),
            ),
            None if declared > 0 => (
                Severity::Warning,
                prose!(
                    "Evaluation fails as soon as the model predicts a class that the file lacks",
                    "模型一旦预测出文件中没有的类别，评估就会报错"
                ),
            ),
            _ => return None,
        };
        let mut hits = Hits::default();
        let has = listed_code(NAMED, labelled(dataset));
        hits.add(dataset, &dataset.annotations.files[0], || format!("its classes are {has}"));
        hits.blame(place.as_ref());
        let summary = format!(
            "`num_classes` is {count}, but the annotations{} have {}",
            hits.in_splits(),
            counted(declared, "class")
        );
        let remedy = prose!("Set `self.num_classes = {declared}`", "设置 `self.num_classes = {declared}`");
        hits.fault(&RULE, severity, summary, reason, remedy)
    })
}

fn out_of_range(datasets: &[Dataset]) -> Option<Fault> {
    let count_of = |dataset: &Dataset| {
        let listed = Some(dataset.names.len()).filter(|&count| count > 0);
        dataset.class_count.as_ref().map(|(count, _)| *count).or(listed).map(|count| count as i64)
    };
    let hits = Hits::of_objects(
        datasets.iter().filter(|dataset| dataset.is(Format::Yolo)),
        |dataset, object| matches!(dataset.class_of(object).id, Id::Whole(id) if !(0..count_of(dataset).unwrap_or(i64::MAX)).contains(&id)),
        |dataset, object| format!("class {}", dataset.class_of(object).id),
    );
    let dataset = hits.first()?;
    let ids = || dataset.annotations.classes.iter().map(|class| &class.id);
    let count = count_of(dataset);
    let (reason, remedy) = if ids().min() == Some(&Id::Whole(1))
        && ids().max() == count.map(Id::Whole).as_ref()
    {
        (
            prose!(
                "The labels probably count from 1, which shifts every class",
                "多半是标签从 1 开始编号，所有类别都会错位"
            ),
            prose!("Subtract 1 from every class id", "把所有类别编号减 1"),
        )
    } else {
        (
            prose!(
                "Ultralytics drops every image that has such a box",
                "Ultralytics 会丢弃含有这种框的整张图片"
            ),
            prose!("Correct the ids, or add the class to `names`", "改正类别编号，或把该类别加入 `names`"),
        )
    };
    let range = count.map_or_else(|| "below 0".to_owned(), |count| format!("outside 0 to {}", count - 1));
    let summary = format!("{} {} a class {range}", hits.counted("box"), agree(hits.count, "has", "have"));
    hits.fault(&RULE, Severity::Error, summary, reason, remedy)
}
