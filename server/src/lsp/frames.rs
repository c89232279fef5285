//! Stands between the client and tower-lsp, which ends at the first frame that it cannot decode, refuses
//! `shutdown` with null parameters, never answers an unknown `$/` request, and goes on after `exit`.

use std::io::{self, Read};
use std::sync::LazyLock;

use regex::{Captures, Regex, bytes};
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tower_lsp::jsonrpc::Request;

use super::unc;

/// JSON cannot hold this, since its strings have no raw line ends, so it marks a frame wherever it stands.
static HEADER: LazyLock<bytes::Regex> = LazyLock::new(|| {
    bytes::Regex::new(r"(?i-u)content-length:[ \t]*(\d+)[ \t]*\r?\n(?:[\w-]+:[^\r\n]*\r?\n)*\r?\n")
        .expect("the pattern is valid")
});
const MAX_HEADER_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// `exit` after `shutdown`, or the end of the input.
    Orderly,
    Abrupt,
}

/// Passes on each message that can be decoded, until `exit` or the end of the input.
pub fn relay(input: impl Read, mut pass_on: impl FnMut(&[u8]) -> io::Result<()>) -> Ending {
    let mut shut_down = false;
    for body in (Bodies { input, buffer: Vec::new() }) {
        let mut message = match decode(&body) {
            Ok(message) => message,
            Err(error) => {
                tracing::warn!("dropped a message that is not JSON-RPC: {error}");
                continue;
            }
        };
        match message.get("method").and_then(Value::as_str) {
            Some("exit") => return if shut_down { Ending::Orderly } else { Ending::Abrupt },
            Some("shutdown") => {
                shut_down = true;
                message.remove("params");
            }
            Some(method) if method.starts_with("$/") && message.contains_key("id") => {
                message["method"] = method["$".len()..].into();
            }
            _ => {}
        }
        let mut message = Value::Object(message);
        unc::disguise(&mut message);
        if pass_on(frame(&message.to_string()).as_bytes()).is_err() {
            return Ending::Abrupt;
        }
    }
    Ending::Orderly
}

/// Passes on the frames that tower-lsp writes, until it ends.
pub async fn relay_back(frames: impl AsyncRead + Unpin, mut out: impl AsyncWrite + Unpin) -> io::Result<()> {
    let (mut frames, mut header) = (BufReader::new(frames), String::new());
    while frames.read_line(&mut header).await? > 0 {
        let Some(length) = HEADER.captures(header.as_bytes()) else { continue };
        let mut body = vec![0; String::from_utf8_lossy(&length[1]).parse().map_err(io::Error::other)?];
        frames.read_exact(&mut body).await?;
        out.write_all(frame(&unc::reveal(&String::from_utf8_lossy(&body))).as_bytes()).await?;
        out.flush().await?;
        header.clear();
    }
    Ok(())
}

fn frame(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

/// What is not Unicode becomes U+FFFD, which is one UTF-16 unit too, so that later edits still fit.
fn decode(body: &[u8]) -> serde_json::Result<serde_json::Map<String, Value>> {
    let text = String::from_utf8_lossy(body);
    let message = serde_json::from_str(&text).or_else(|_| serde_json::from_str(&mend_surrogates(&text)))?;
    // A response passes as well: it is a request without a method.
    Request::deserialize(&message)?;
    Ok(message)
}

fn mend_surrogates(json: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))").expect("the pattern is valid")
    });
    let mend = |escape: &Captures| if escape.get(1).is_some() { r"\ufffd" } else { &escape[0] }.to_owned();
    ESCAPE.replace_all(json, mend).into_owned()
}

/// The bodies of the frames. A frame with a wrong length costs only itself.
struct Bodies<R> {
    input: R,
    buffer: Vec<u8>,
}

impl<R: Read> Iterator for Bodies<R> {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        let length = self.take_header()?;
        let mut searched = 0;
        let end = loop {
            if let Some(next) = HEADER.find_at(&self.buffer, searched) {
                break next.start().min(length);
            }
            if self.buffer.len() >= length {
                break length;
            }
            searched = self.buffer.len().saturating_sub(MAX_HEADER_BYTES);
            self.fill()?;
        };
        Some(self.buffer.drain(..end).collect())
    }
}

impl<R: Read> Bodies<R> {
    fn take_header(&mut self) -> Option<usize> {
        loop {
            if let Some(header) = HEADER.captures(&self.buffer) {
                let length = String::from_utf8_lossy(&header[1]).parse().unwrap_or(usize::MAX);
                self.buffer.drain(..header.get(0)?.end());
                return Some(length);
            }
            self.buffer.drain(..self.buffer.len().saturating_sub(MAX_HEADER_BYTES));
            self.fill()?;
        }
    }

    fn fill(&mut self) -> Option<()> {
        let mut chunk = [0; 8192];
        loop {
            match self.input.read(&mut chunk) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => return None,
                Ok(count) => {
                    self.buffer.extend_from_slice(&chunk[..count]);
                    return Some(());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let mended = mend_surrogates(r#""\ud83d \uD83D\uDE00 \\ud83d \ude00\ud83d\ud83d\ude00""#);
        assert_eq!(
            serde_json::from_str::<String>(&mended).unwrap(),
            "\u{fffd} 😀 \\ud83d \u{fffd}\u{fffd}😀"
        );
    }

    #[test]
    fn frames_are_found_wherever_the_reads_end() {
        let stream = b"junk Content-Length: 99\r\n\r\ncutcontent-length:2\r\nContent-Type: a\r\n\r\n{}\
                       Content-Length: 1\r\n\r\nlongContent-Length: 2\n\n[]";
        for split in 0..stream.len() {
            let input = Read::chain(&stream[..split], &stream[split..]);
            let bodies: Vec<_> = Bodies { input, buffer: Vec::new() }.collect();
            assert_eq!(bodies, [&b"cut"[..], b"{}", b"l", b"[]"], "split at {split}");
        }
    }
}
