//! Network shares whose host is no valid host of a `file:` URL, such as `\\nas box` or WebDAV's `\\server@8080`.
//!
//! lsp-types refuses a message with such a URI. URLs of other schemes may have any host, so inside the server
//! these URIs have a scheme of our own, and get `file` back on their way out.

use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use tower_lsp::lsp_types::Url;

const THEIRS: &str = "file://";
const OURS: &str = "trainlint-unc://";

/// Gives our scheme to the URIs in a message from the client that need it.
pub fn disguise(value: &mut Value) {
    match value {
        Value::String(uri) if uri.starts_with(THEIRS) && Url::parse(uri).is_err() => {
            uri.replace_range(..THEIRS.len(), OURS);
        }
        Value::Array(items) => items.iter_mut().for_each(disguise),
        Value::Object(fields) => {
            fields.iter_mut().filter(|(name, _)| *name != "text").for_each(|(_, field)| disguise(field));
        }
        _ => {}
    }
}

/// A message for the client, with its URIs as the client spelled them.
pub fn reveal(message: &str) -> String {
    message.replace(OURS, THEIRS)
}

/// The path on Windows of a URI with our scheme.
pub fn path(uri: &Url) -> Option<PathBuf> {
    let rest = percent_decode_str(uri.as_str().strip_prefix(OURS)?).decode_utf8().ok()?;
    Some(format!(r"\\{}", rest.replace('/', r"\")).into())
}

/// The reverse of [`path`].
pub fn uri(path: &Path) -> Option<Url> {
    let parts = path.to_str()?.strip_prefix(r"\\")?.split('\\');
    let parts: Vec<_> = parts.map(|part| utf8_percent_encode(part, NON_ALPHANUMERIC).to_string()).collect();
    Url::parse(&format!("{OURS}{}", parts.join("/"))).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_keeps_its_spelling_and_has_a_path() {
        for (spelled, share) in [
            ("file://nas%20box/share/%E8%AE%AD.py", r"\\nas box\share\训.py"),
            ("file://server%408080/dav/a.py", r"\\server@8080\dav\a.py"),
            ("file://server@8080/dav/a.py", r"\\server@8080\dav\a.py"),
        ] {
            let mut message = Value::from(spelled);
            disguise(&mut message);
            let ours: Url = serde_json::from_value(message).unwrap();
            assert_eq!(reveal(ours.as_str()), spelled);
            assert_eq!(path(&ours).unwrap(), Path::new(share));
            assert_eq!(path(&uri(Path::new(share)).unwrap()).unwrap(), Path::new(share));
        }
    }
}
