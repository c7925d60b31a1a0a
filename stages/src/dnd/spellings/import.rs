//! Reading the names and spellings that a user already keeps: a table, a list, or the names of notes.

use super::Spelling;
use crate::{
    names::{bare_key, capitalized, key, likeness, one_line},
    read::ReadError,
};
use regex::Regex;
use std::{collections::HashSet, sync::LazyLock};

/// What a file says, a spelling for each right name. A name that comes alone has nothing `heard`.
///
/// In a table without headings the wrong spelling comes first, unless the first column has more of the `known` names.
pub fn read_list(file: &str, text: &str, known: &[String]) -> Result<Vec<Spelling>, ReadError> {
    let refuse = |line: Option<usize>, cause: &str, hint: &str| ReadError {
        file: file.into(),
        line,
        cause: cause.into(),
        hint: hint.into(),
    };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let is_markdown = [".md", ".markdown"].iter().any(|end| file.to_lowercase().ends_with(end));
    let tables = if is_markdown || has_marks(&text) { marked_tables(&text) } else { Ok(vec![spreadsheet(&text)]) };
    let tables = tables.map_err(|line| {
        let hint = "write it as `wrong -> right`, or put `#` before it";
        refuse(Some(line), "this line has no arrow, unlike those above it", hint)
    })?;
    let known: HashSet<_> = known.iter().map(|name| bare_key(name)).collect();
    let (mut pairs, mut unclear) = (Vec::new(), None);
    for table in tables.iter().filter(|table| !table.is_empty()) {
        match Columns::of(table, &known) {
            Some(columns) => pairs.extend(table[columns.first_row..].iter().filter_map(|row| columns.read(row))),
            None => unclear = unclear.or(Some(table[0].line)),
        }
    }
    match unclear {
        Some(_) => Err(refuse(
            unclear,
            "it is not clear which columns of this table hold the spellings",
            "head them `wrong` and `right`, or head a column of names `name`",
        )),
        None if pairs.is_empty() => {
            Err(refuse(None, "it holds no names", "give a name on each line, or a table of wrong and right spellings"))
        }
        None => Ok(by_name(pairs)),
    }
}

/// The subject that a note is named after, given its file's name without the extension.
pub fn name_of_note(stem: &str) -> Option<String> {
    let spaced = if stem.contains(' ') { stem.to_owned() } else { stem.replace('_', " ") };
    let name = match spaced.contains(char::is_uppercase) {
        true => plain(&spaced),
        false => Vec::from_iter(plain(&spaced).split([' ', '-']).map(capitalized)).join(" "),
    };
    // Numbered notes are about sessions and dates.
    let is_subject = is_name(&name) && !name.contains(char::is_numeric) && !NO_SUBJECTS.contains(&&*key(&name));
    is_subject.then_some(name)
}

const NO_SUBJECTS: [&str; 6] = ["readme", "index", "untitled", "home", "template", "todo"];
const WRONG: &str = "wrong wrongly incorrect heard misheard mishearing mishearings misspelling misspellings misspelled \
    misspelt error errors typo typos variant variants transcribed transcript transcription raw original from find bad";
const RIGHT: &str = "right correct corrected correction canonical proper actual meant should fix fixed to replace \
    replacement good";
const NAME: &str = "name names npc npcs character characters term spelling";
/// More words than this are a remark.
const MOST_WORDS: usize = 8;
/// A title and a few blank rows may stand above the headings.
const MOST_ROWS_ABOVE: usize = 6;
/// Without headings, two columns are spellings only if most rows sound this much alike.
const LEAST_LIKENESS: f32 = 0.45;

struct Row {
    line: usize,
    cells: Vec<String>,
}

struct Columns {
    first_row: usize,
    wrong: Option<usize>,
    right: usize,
}

impl Columns {
    fn of(rows: &[Row], known: &HashSet<String>) -> Option<Self> {
        let filled = |row: &Row| Vec::from_iter((0..row.cells.len()).filter(|&at| !row.cells[at].is_empty()));
        let width = rows.iter().map(|row| filled(row).len()).max()?;
        let top = rows.iter().enumerate().take(if width > 1 { MOST_ROWS_ABOVE } else { 1 });
        let mut headings = top.filter(|(_, row)| filled(row).len() >= width.min(2));
        let headed = headings.find_map(|(at, row)| Self::headed(row, at + 1));
        let (first_row, row) = rows.iter().enumerate().find(|(_, row)| filled(row).len() >= width.min(2))?;
        match (headed, &filled(row)[..]) {
            (Some(columns), _) => Some(columns),
            (None, &[right]) => Some(Self { first_row, wrong: None, right }),
            (None, &[a, b, ..]) => {
                let cells = |column: usize| rows[first_row..].iter().map(move |row| row.cell(column));
                let first = |cell: &str| variants(cell).next().unwrap_or_default();
                let alike = cells(a).zip(cells(b)).filter(|(a, b)| likeness(&first(a), &first(b)) >= LEAST_LIKENESS);
                // The right column has the names that are known, and no lists.
                let rightness = |column| {
                    let score = |cell| i64::from(known.contains(&bare_key(cell))) - variants(cell).count() as i64;
                    cells(column).map(score).sum::<i64>()
                };
                let (wrong, right) = if rightness(a) > rightness(b) { (b, a) } else { (a, b) };
                (2 * alike.count() > rows.len() - first_row).then_some(Self { first_row, wrong: Some(wrong), right })
            }
            (None, []) => None,
        }
    }

    fn headed(row: &Row, first_row: usize) -> Option<Self> {
        let column = |words: &str, other: Option<usize>| {
            let is_listed = |word: &str| words.split(' ').any(|listed| listed == key(word));
            let is_headed =
                |cell: &str| cell.split(' ').count() <= 4 && cell.split([' ', '_', '-', '/']).any(is_listed);
            (0..row.cells.len()).find(|&at| Some(at) != other && is_headed(row.cell(at)))
        };
        let wrong = column(WRONG, None);
        let whole = |words: &str| row.cells.iter().position(|cell| words.split(' ').any(|word| word == key(cell)));
        // Alone, only the bare word is a heading: "Right Hand of Dawn" is a name.
        let right = if wrong.is_some() {
            column(RIGHT, wrong).or(column(NAME, wrong))
        } else {
            whole(NAME).or(whole("right correct"))
        };
        Some(Self { first_row, wrong, right: right? })
    }

    fn read(&self, row: &Row) -> Option<Spelling> {
        let name = plain(row.cell(self.right));
        let heard = self.wrong.into_iter().flat_map(|column| variants(row.cell(column)));
        let heard = heard.filter(|heard| *heard != name).collect();
        // Headings come again where tables were pasted together.
        (is_name(&name) && Self::headed(row, 0).is_none_or(|it| it.wrong.is_none())).then_some(Spelling { name, heard })
    }
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

static ARROW: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\s*(?:-+>|=>|→|⇒)\s*").expect("it is valid"));
static BULLET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?").expect("it is valid"));

fn has_marks(text: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with('|') || ARROW.is_match(line) || BULLET.is_match(line))
}

/// Markdown's tables, and its lines of `wrong -> right`. With neither, its list of names. The error is the number
/// of a line among the arrows that has none, and is too short to be a remark.
fn marked_tables(text: &str) -> Result<Vec<Vec<Row>>, usize> {
    let headings = Row { line: 1, cells: vec!["wrong".into(), "right".into()] };
    let (mut tables, mut arrows) = (vec![Vec::new()], vec![headings]);
    let (mut listed, mut other) = (Vec::new(), Vec::new());
    let is_rule = |line: &str| line.contains('-') && line.chars().all(|c| "|-: ".contains(c));
    for (text, line) in text.lines().map(str::trim).zip(1..).filter(|(text, _)| !is_rule(text)) {
        let row = |cells: Vec<&str>| Row { line, cells: cells.into_iter().map(one_line).collect() };
        let text = LINK.replace_all(text, "$1$2");
        if text.contains('|') {
            tables.last_mut().expect("there is one").push(row(text.trim_matches('|').split('|').collect()));
            continue;
        }
        tables.push(Vec::new());
        let item = BULLET.replace(&text, "");
        if ARROW.is_match(&item) {
            arrows.push(row(ARROW.splitn(&item, 2).collect()));
        } else if !text.starts_with('#') && !item.is_empty() {
            if arrows.len() > 1 && item.split(' ').count() <= MOST_WORDS && !item.ends_with([':', '.', '*']) {
                return Err(line);
            }
            // What follows a colon or a dash describes the name.
            let name =
                [": ", " - ", " – ", " — "].iter().fold(&*item, |name, mark| name.split(mark).next().unwrap_or(name));
            if item.len() < text.len() { &mut listed } else { &mut other }.push(row(vec![name]));
        }
    }
    tables.extend((arrows.len() > 1).then_some(arrows));
    tables.retain(|table| !table.is_empty());
    Ok(if tables.is_empty() { vec![if listed.is_empty() { other } else { listed }] } else { tables })
}

/// The delimiter is the one that gives the most rows a second cell. Commas come last, since cells list variants with them.
fn spreadsheet(text: &str) -> Vec<Row> {
    let blank_lines_at = |at: usize| text.bytes().skip(at).take_while(|&byte| byte == b'\n').count();
    let with = |delimiter: u8| {
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader.has_headers(false).flexible(true).comment(Some(b'#')).delimiter(delimiter);
        let rows = reader.from_reader(text.as_bytes()).into_records().flatten().map(|record| Row {
            line: record.position().map_or(1, |at| at.line() as usize + blank_lines_at(at.byte() as usize)),
            cells: record.iter().map(|cell| one_line(&cell.trim().replace('\n', ", "))).collect(),
        });
        let is_data = |row: &Row| row.cells.iter().any(|cell| !cell.is_empty()) && !row.cell(0).starts_with("sep=");
        Vec::from_iter(rows.filter(is_data))
    };
    let split = |rows: &Vec<Row>| rows.iter().filter(|row| row.cells.len() > 1).count();
    let best = [b',', b';', b'|', b'\t'].into_iter().map(with).max_by_key(split).unwrap_or_default();
    // A list of names may have a comma in a few of them.
    if 2 * split(&best) > best.len() { best } else { with(0) }
}

/// A wikilink's target, or the text of a link.
static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[\[([^\]|#\\]*)[^\]]*\]\]|\[([^\]]*)\]\([^)]*\)").expect("it is valid"));

/// Without emphasis, quotation marks, a remark in brackets or a sentence's full stop.
fn plain(cell: &str) -> String {
    static REMARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\([^)]*\)|</?[a-z]+>|[*`]").expect("it is valid"));
    let text = one_line(&html_escape::decode_html_entities(&REMARK.replace_all(cell, "")));
    let text = text.trim_matches(['"', '“', '”', '_', ' ']);
    let is_abbreviated = text.rsplit(' ').next().is_some_and(|word| word.len() <= 4);
    let text = text.strip_suffix('.').filter(|_| !is_abbreviated).unwrap_or(text);
    text.strip_prefix(['\'', '‘']).map_or(text, |rest| rest.trim_end_matches(['\'', '’'])).to_owned()
}

fn variants(cell: &str) -> impl Iterator<Item = String> {
    let cell = plain(&cell.replace("<br>", ","));
    Vec::from_iter(cell.split([',', ';', '/']).map(plain)).into_iter().filter(|variant| is_name(variant))
}

fn is_name(text: &str) -> bool {
    text.contains(char::is_alphabetic) && text.split(' ').count() <= MOST_WORDS
}

fn by_name(pairs: Vec<Spelling>) -> Vec<Spelling> {
    let (mut all, mut places) = (Vec::<Spelling>::new(), foldhash::HashMap::default());
    for Spelling { name, heard } in pairs {
        let at = *places.entry(key(&name)).or_insert(all.len());
        all.extend((at == all.len()).then(|| Spelling { name, heard: Vec::new() }));
        for heard in heard {
            if !all[at].heard.contains(&heard) {
                all[at].heard.push(heard);
            }
        }
    }
    all
}
