//! Links and text in the two kinds of Markdown.

use stages::{document::UnitId, names::{one_line, turns_text}};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Obsidian,
    /// CommonMark, with relative links.
    Plain,
}

impl Dialect {
    /// `path` has no extension, and leads from the top folder. `up` leads there from the linking file.
    pub fn link(self, up: &str, path: &str, line: Option<UnitId>, label: &str) -> String {
        let anchor = |sign| line.map(|line| format!("{sign}l{line}")).unwrap_or_default();
        match self {
            Self::Obsidian => format!("[[{path}{}|{}]]", anchor("#^"), inert(label)),
            Self::Plain => format!("[{}]({up}{path}.md{})", escaped(label), anchor("#")),
        }
    }

    /// A paragraph that [`Self::link`] can lead to.
    pub fn anchored(self, line: UnitId, markdown: &str) -> String {
        match self {
            Self::Obsidian => format!("{markdown} ^l{line}"),
            Self::Plain => format!("<a id=\"l{line}\"></a>{markdown}"),
        }
    }
}

/// `text` as Markdown that shows just that text. Spaces at its ends stay.
pub fn escaped(text: &str) -> String {
    let mut markdown = String::with_capacity(text.len());
    let (mut opens_line, mut last) = (true, ' ');
    for c in text.chars().filter(|&c| !turns_text(c)) {
        match c {
            '<' => markdown.push_str("&lt;"),
            '&' => markdown.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '>' | '#' | '|' | '~' | '$' | '%' | '=' | '^' | '{' => {
                markdown.extend(['\\', c])
            }
            // These would start a list or a rule.
            '-' | '+' | '.' | ')' if opens_line => markdown.extend(['\\', c]),
            // Two colons make a Dataview field.
            ':' if last == ':' => markdown.extend(['\\', c]),
            _ if c.is_control() => markdown.push(' '),
            _ => markdown.push(c),
        }
        opens_line &= c.is_ascii_digit() || c == ' ';
        last = c;
    }
    markdown
}

/// For a wikilink's label or a property, where nothing can be escaped: `text` without what could be markup.
pub fn inert(text: &str) -> String {
    let plain = text.replace(['[', ']', '<', '>', '|', '\\', '`', '*', '#', '^', '%', '$', '{', '}', '=', '~'], " ");
    Some(one_line(&plain.replace(turns_text, ""))).filter(|text| !text.is_empty()).unwrap_or_else(|| "unnamed".to_owned())
}
