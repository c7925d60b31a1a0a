//! Links and text in the two kinds of Markdown.

use stages::{
    document::UnitId,
    names::{one_line, turns_text},
};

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

    /// `markdown`, which the reader sees once they open `summary`. Nothing, if it is empty.
    pub fn folded(self, summary: &str, markdown: &str) -> String {
        match self {
            _ if markdown.is_empty() => String::new(),
            Self::Obsidian => {
                markdown.lines().fold(format!("\n> [!note]- {summary}\n"), |all, line| all + "> " + line + "\n")
            }
            Self::Plain => format!("\n<details><summary>{summary}</summary>\n\n{markdown}\n</details>\n"),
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
    escaped_from(true, text)
}

/// As [`escaped`]. Less needs escaping unless the text `opens_line`.
pub fn escaped_from(mut opens_line: bool, text: &str) -> String {
    let mut markdown = String::with_capacity(text.len());
    let mut last = ' ';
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
    Some(one_line(&plain.replace(turns_text, "")))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| "unnamed".to_owned())
}
