//! Markdown as plain text, for an editor that cannot show it.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// It is not wrapped, since the editor does that.
pub fn text(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(part) | Event::Html(part) | Event::InlineHtml(part) => text += &part,
            Event::Code(code) => text += &format!("`{code}`"),
            Event::SoftBreak => text += " ",
            Event::Start(Tag::Item) => text += "- ",
            Event::HardBreak | Event::End(TagEnd::Item | TagEnd::List(_) | TagEnd::CodeBlock) => text += "\n",
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) => text += "\n\n",
            _ => {}
        }
    }
    text.trim_end().to_owned()
}
