//! What an unquoted scalar means in JSON and in YAML.

use std::sync::LazyLock;

use regex::Regex;

use crate::config::Data;

pub(crate) fn json_scalar(text: &str) -> Data {
    match text {
        "null" => Data::None,
        "true" | "false" => Data::Bool(text == "true"),
        _ if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') => {
            text.parse().map_or(Data::Unknown, Data::Int)
        }
        _ => text.parse().map_or(Data::Unknown, Data::Float),
    }
}

/// PyYAML follows YAML 1.1, in which `yes` is true, `010` is eight and `1e-3` is a string.
pub(crate) fn yaml_scalar(text: &str) -> Data {
    static FORMS: LazyLock<Regex> = LazyLock::new(|| {
        let integer = "[-+]?(?:0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*)";
        let float = r"(?:[-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)(?:[eE][-+][0-9]+)?";
        let time =
            r"[-+]?[0-9][0-9_]*(?::[0-5]?[0-9])+(?:\.[0-9_]*)?|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[Tt ].*)?";
        Regex::new(&format!("^(?:({integer})|({float})|({time}))$")).expect("the pattern is valid")
    });
    match text {
        "" | "~" | "null" | "Null" | "NULL" => return Data::None,
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => return Data::Bool(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => return Data::Bool(false),
        ".nan" | ".NaN" | ".NAN" => return Data::Float(f64::NAN),
        "-.inf" | "-.Inf" | "-.INF" => return Data::Float(f64::NEG_INFINITY),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => return Data::Float(f64::INFINITY),
        _ => {}
    }
    let Some(form) = FORMS.captures(text) else { return Data::Str(text.into()) };
    let number = text.replace('_', "");
    if form.get(1).is_none() {
        return number.parse().map_or(Data::Unknown, Data::Float);
    }
    let digits = number.trim_start_matches(['+', '-']);
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0b", rest)) => (2, rest),
        Some(("0x", rest)) => (16, rest),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    let sign = if number.starts_with('-') { -1 } else { 1 };
    i64::from_str_radix(digits, radix).map_or(Data::Unknown, |value| Data::Int(sign * value))
}
