//! A rule's page as readers get it.

use crate::crashes::{Link, crashes_of};
use crate::{Finding, Lang, Rule};

impl Rule {
    /// The page in Markdown, with the rule's level, a caption over each example, and the crashes that it is linked to.
    pub fn reference(&self, lang: Lang) -> String {
        let level = format!("{}`{}`", lang.pick("Level: ", "级别："), self.severity.name());
        let page = self.page(lang).replacen("\n## ", &format!("\n{level}\n\n## "), 1);
        let mut reference: String = page.lines().map(|line| with_caption(line, lang) + "\n").collect();

        let links = crashes_of(self.name);
        if !links.is_empty() {
            reference += lang.pick("\n## Crashes\n\n", "\n## 相关报错\n\n");
        }
        for link in links {
            let (id, title, evidence) = (link.crash.id, link.crash.title(lang), link.evidence.label(lang));
            reference += &format!("- **{evidence}** `{id}`{}{title}\n", lang.pick(": ", "："));
        }
        reference
    }
}

/// Markdown viewers hide what follows a fence's language: its file, and whether it is `bad` or `good`.
fn with_caption(line: &str, lang: Lang) -> String {
    let Some((language, words)) = line.strip_prefix("```").and_then(|info| info.split_once(' ')) else {
        return line.to_owned();
    };
    let caption = |word| match word {
        "bad" => lang.pick("**Reported**", "**有问题的写法**").to_owned(),
        "good" => lang.pick("**Corrected**", "**改正后**").to_owned(),
        file => format!("`{file}`"),
    };
    let captions: Vec<_> = words.split_whitespace().rev().map(caption).collect();
    format!("{}\n\n```{language}", captions.join(" "))
}

impl Finding {
    /// The crashes that it can lead to.
    pub fn crashes(&self) -> Vec<Link> {
        if self.is_silent { Vec::new() } else { crashes_of(self.rule.name) }
    }
}
