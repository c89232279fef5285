use encoding_rs::{Encoding, GBK, SHIFT_JIS, WINDOWS_1252};

use super::*;
use crate::python::syntax;

fn script(bytes: &[u8]) -> Source {
    Source::decode(Path::new("/p/a.py"), bytes.to_vec()).unwrap()
}

fn notebook(bytes: &[u8]) -> Source {
    Source::decode(Path::new("/p/a.ipynb"), bytes.to_vec()).unwrap()
}

fn cells(cells: &[&str]) -> Source {
    notebook(&notebook_from_cells(cells.iter().copied().map(Some)))
}

fn range_of(source: &Source, text: &str) -> TextRange {
    TextRange::at(source.written_text().find(text).unwrap().try_into().unwrap(), TextSize::of(text))
}

fn replace(source: &Source, bytes: &[u8], old: &str, new: &str) -> Result<Vec<u8>, Unwritable> {
    source.rewrite(bytes, vec![source.fit(range_of(source, old), new)])
}

fn encoded(encoding: &'static Encoding, text: &str) -> Vec<u8> {
    encoding.encode(text).0.into_owned()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn every_encoding_is_read_and_written_back() {
    type Save = fn(&str) -> Vec<u8>;
    let forms: [(&str, Save); 11] = [
        ("s = '训练😀'", |text| format!("\u{feff}{text}").into()),
        ("s = '训练😀'", |text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes)),
        ("s = '训练😀'", |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
        ("s = '训练😀'", |text| utf16(text, u16::to_le_bytes)),
        ("s = '训练'", |text| encoded(GBK, text)),
        ("# coding: utf-8\ns = '训练'", |text| encoded(GBK, text)),
        ("# coding: gbk\ns = '训练'", |text| text.into()),
        ("s = ('背景', '道路')", |text| encoded(GBK, text)),
        ("s = 'données à côté'", |text| encoded(WINDOWS_1252, text)),
        ("#!/bin/python\n# -*- coding: latin-1 -*-\ns = 'créée'", |text| encoded(WINDOWS_1252, text)),
        ("# coding=cp932\ns = '表'", |text| encoded(SHIFT_JIS, text)),
    ];
    for (start, save) in forms {
        let text = format!("{start}; n = 32; t = s\n");
        let source = script(&save(&text));
        assert_eq!(source.text(), text);
        assert_eq!(
            replace(&source, &save(&text), "n = 32", "n = 8"),
            Ok(save(&text.replace("n = 32", "n = 8")))
        );
    }
}

#[test]
fn bytes_that_would_be_spelled_another_way_are_kept() {
    // GBK has two spellings of the euro sign, and its encoder gives the other.
    let bytes = b"s = '\xa2\xe3'; n = 32\n";
    assert_eq!(replace(&script(bytes), bytes, "32", "8").unwrap(), b"s = '\xa2\xe3'; n = 8\n");
}

#[test]
fn a_file_of_mixed_encodings_is_read_and_keeps_its_bytes() {
    let file = |start: &[u8], value: &[u8]| {
        [start, "# 训练\ns = '".as_bytes(), b"\xb1\xe9\x81'; n = ", value].concat()
    };
    for start in [&b""[..], "\u{feff}".as_bytes()] {
        let bytes = file(start, b"32");
        assert_eq!(replace(&script(&bytes), &bytes, "32", "8"), Ok(file(start, b"8")));
    }
}

#[test]
fn a_converted_file_is_plain_utf8_and_says_so() {
    let convert = |bytes: &[u8]| {
        let (source, replacement) = script(bytes).converted_to_utf8();
        String::from_utf8(source.rewrite(bytes, vec![replacement]).unwrap()).unwrap()
    };
    assert_eq!(convert(&encoded(GBK, "# coding: gbk\r\ns = '训练'\r")), "# coding: utf-8\r\ns = '训练'\r");
    assert_eq!(convert(&utf16("\u{feff}s = '训练'", u16::to_le_bytes)), "s = '训练'");
}

#[test]
fn half_of_an_emoji_costs_only_itself() {
    let json = |value: &str| {
        format!(
            r#"{{"cells": [{{"cell_type": "code", "source": ["a = '\ud83d \ud83d\ude00 \\ud83d'\n", "n = {value}"]}}]}}"#
        )
    };
    let source = notebook(json("32").as_bytes());
    assert_eq!(source.text(), "a = '\u{fffd} 😀 \\ud83d'\nn = 32\n");
    assert_eq!(replace(&source, json("32").as_bytes(), "32", "8"), Ok(json("8").into()));
}

#[test]
fn text_that_the_encoding_lacks_is_refused() {
    let bytes = encoded(WINDOWS_1252, "s = 'é'");
    assert_eq!(replace(&script(&bytes), &bytes, "s", "训"), Err(Unwritable::Encoding("windows-1252")));
}

#[test]
fn new_lines_end_as_the_line_that_they_join() {
    let bytes = b"a\r\nb\rc\nd\r\ne";
    let source = script(bytes);
    assert_eq!(source.text(), "a\r\nb\nc\nd\r\ne");
    let edits = ["a", "b", "c", "e"].map(|name| source.fit(range_of(&source, name), "x\ny"));
    assert_eq!(source.rewrite(bytes, edits.into()).unwrap(), b"x\r\ny\r\nx\ry\rx\ny\nd\r\nx\r\ny");
}

#[test]
fn a_file_that_changed_is_not_rewritten() {
    assert_eq!(replace(&script(b"n = 32"), b"m = 1; n = 32", "32", "8"), Err(Unwritable::Changed));
}

#[test]
fn binary_and_oversized_files_are_refused() {
    let decode = |bytes: &[u8]| Source::decode(Path::new("/a.py"), bytes.to_vec());
    assert!(matches!(decode(b"\x89PNG\r\n\x1a\n\0\0"), Err(Unreadable::NotText)));
    assert!(matches!(decode(b"\xff\xfea"), Err(Unreadable::NotText)));
    assert!(matches!(decode(&vec![b'#'; MAX_TEXT_BYTES + 1]), Err(Unreadable::TooLarge)));
}

#[test]
fn positions_count_within_the_cell() {
    let source = notebook(&notebook_from_cells([Some("a = 1"), None, Some("!echo 训练\n'😀'; here")]));
    let offset = range_of(&source, "here").start();
    assert_eq!(source.position(offset), Position { cell: Some(3), line: 2, column: 6 });
    assert_eq!(source.utf16_position(offset), Position { cell: Some(3), line: 2, column: 7 });
    assert_eq!(source.offset_at_utf16(source.utf16_position(offset)), Some(offset));
    assert_eq!(source.offset_at_utf16(Position { cell: Some(1), line: 1, column: 99 }), Some(5.into()));
    assert_eq!(source.offset_at_utf16(Position { cell: Some(1), line: 2, column: 1 }), None);
}

#[test]
fn magics_are_hidden_and_python_is_not() {
    let hidden = |code: &str| {
        let source = cells(&[code]);
        assert_eq!(source.written_text(), format!("{code}\n"));
        source.text().trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
    };
    assert_eq!(hidden("%matplotlib inline\nif x:\n    !echo it's \\\n  (训练\ny"), "_\nif x:\n    _\n\ny");
    assert_eq!(hidden("%%time\nn = !nproc\na, b = %sx ls"), "_\nn = _\na, b = _");
    assert_eq!(hidden("torch.load?\n??nn.Module\npip install -U mmcv\ncd /content"), "_\n_\n_\n_");
    assert_eq!(hidden("%time a = f(b)\nc = %time g()\n%timeit d = 1"), "_;    a = f(b)\nc =       g()\n_");
    assert_eq!(hidden("%time for a in b: f(a)\n%time !ls"), "_\n_");
    for python in
        ["a = (b\n% c\n!= d)", "s = '''\n!ls\n'''", "x = 1  # why?", "a = b \\\n% c", "cat = env - 1"]
    {
        assert_eq!(hidden(python), python);
    }
}

#[test]
fn a_notebook_is_known_by_its_extension_in_any_case() {
    let source = Source::decode(Path::new("/p/A.IPYNB"), notebook_from_cells([Some("x = 1")])).unwrap();
    assert_eq!(source.text(), "x = 1\n");
}

#[test]
fn other_languages_are_left_out() {
    assert_eq!(cells(&["%%bash\nls *", "%%writefile a.py\nx = 1", "y = 2"]).text(), "y = 2\n");
    let julia = br#"{"metadata": {"kernelspec": {"language": "julia"}}, "cells": [{"cell_type": "code", "source": "x"}]}"#;
    assert_eq!(notebook(julia).text(), "");
}

#[test]
fn a_syntax_error_stays_in_its_cell() {
    for broken in ["f(1,", "s = '''open", "for x in", "x = [1, \\", "@", "if x:\n    y = {"] {
        let source = Arc::new(cells(&[broken, "def sound():\n    '''Doc.'''\n    return (1)", broken]));
        let tree = syntax::parse(Arc::clone(&source)).unwrap();
        let mut cells: Vec<_> =
            tree.errors().flat_map(|it| [it.start(), it.end()]).map(|at| source.position(at).cell).collect();
        cells.dedup();
        assert_eq!(cells, [Some(1), Some(3)], "{broken}");
    }
}

#[test]
fn only_the_lines_that_changed_are_respelled() {
    let json = |lines: &str| {
        format!(
            "{{\r\n \"cells\": [{{\"outputs\": [1.50, NaN, -Infinity, \"\\u00e9\"], \"cell_type\": \"code\",\r\n  \
             \"source\": [\r\n   \"a = '\\u8bad\\/'\\n\",\r\n   {lines}\r\n  ]}}]}}"
        )
    };
    let before = json(r#""n = 32""#);
    let after = replace(&notebook(before.as_bytes()), before.as_bytes(), "32", "8\n# 练").unwrap();
    assert_eq!(String::from_utf8(after).unwrap(), json("\"n = 8\\n\",\r\n   \"# \\u7ec3\""));
}

#[test]
fn an_edit_stays_in_its_cell() {
    let bytes = notebook_from_cells([Some("import a"), Some("%timeit b\nc")]);
    let source = notebook(&bytes);
    let after_first_line = source.fit(TextRange::empty(9.into()), "import z\n");
    let expected = notebook_from_cells([Some("import a\nimport z"), Some("%timeit b\nc")]);
    assert_eq!(source.rewrite(&bytes, vec![after_first_line]), Ok(expected));
    assert_eq!(replace(&source, &bytes, "b\nc", "c"), Err(Unwritable::NotOneCell));
    assert_eq!(replace(&source, &bytes, "a\n\n%", ""), Err(Unwritable::NotOneCell));
}

#[test]
fn a_broken_notebook_says_why() {
    let reason = |json: &str| Source::decode(Path::new("/a.ipynb"), json.into()).unwrap_err().to_string();
    assert!(reason("{\"cells\": [\n").contains("line 2"));
    assert!(reason(r#"{"worksheets": []}"#).contains("nbformat 4"));
    assert!(reason(r#"{"cells": [{"cell_type": "code", "source": 1}]}"#).contains("cell 1"));
    assert_eq!(notebook(b"").text(), "");
}
