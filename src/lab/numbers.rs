//! Numbers as spreadsheets write them, with a decimal point or comma and grouped thousands.

const MARKS: [char; 2] = ['.', ','];
/// What else may group thousands.
const SPACERS: [char; 5] = [' ', '\'', '’', '\u{a0}', '\u{202f}'];

/// Stands for a formula that was saved without its value.
pub const UNSAVED_FORMULA: &str = "#UNSAVED!";

/// How many of a table's numbers show each decimal mark.
#[derive(Clone, Copy, Debug, Default)]
pub struct Marks {
    points: usize,
    commas: usize,
}

pub fn is_number(cell: &str) -> bool {
    Marks::default().read(cell, false).is_some()
}

/// Whether a cell is a spreadsheet's error, such as `#DIV/0!`, where a number was meant.
pub fn is_error(cell: &str) -> bool {
    cell.starts_with('#') && (cell.ends_with(['!', '?']) || ["#N/A", "#NV"].contains(&cell))
}

/// Whether a cell says that there is nothing.
pub fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "-" | "–" | "—" | "--")
}

impl Marks {
    pub fn observe(&mut self, cell: &str) {
        let Some(last) = cell.rfind(MARKS) else { return };
        if doubtful_mark(cell).is_some() || !is_number(cell) {
            return;
        }
        match cell.as_bytes()[last] {
            b'.' => self.points += 1,
            _ => self.commas += 1,
        }
    }

    /// Settles for the decimal point, unless the numbers have decided.
    pub fn presume_point(&mut self) {
        self.points += usize::from(self.points == self.commas);
    }

    /// Whether any number has shown its decimal mark.
    pub fn is_seen(self) -> bool {
        self.points + self.commas > 0
    }

    pub fn is_mixed(self) -> bool {
        self.points > 0 && self.commas > 0
    }

    /// Whether a number such as 1,040 could be read in two ways, for all that the table shows.
    pub fn leave_open(self, cell: &str) -> bool {
        self.points == self.commas && doubtful_mark(cell).is_some()
    }

    /// Reads a number. `large` says whether values of the column run into thousands, which decides
    /// what the marks leave open.
    pub fn read(self, cell: &str, large: bool) -> Option<f64> {
        let number = match doubtful_mark(cell) {
            Some(mark) if self.groups_thousands(mark, cell, large) => {
                cell.replace(mark, "").parse().ok()
            }
            Some(mark) => cell.replace(mark, ".").parse().ok(),
            None => cell.parse().ok().or_else(|| read_formatted(cell)),
        };
        number.filter(|number| number.is_finite())
    }

    fn groups_thousands(self, mark: char, cell: &str, large: bool) -> bool {
        if self.points != self.commas {
            return (mark == ',') == (self.points > self.commas);
        }
        let leading_digits = cell.len() - ",000".len();
        large && (leading_digits == 1 || leading_digits == 2 && mark == ',')
    }
}

/// A lone mark that could be a decimal mark or group thousands, as in 1,040.
fn doubtful_mark(cell: &str) -> Option<char> {
    let (whole, rest) = cell.split_at_checked(cell.len().checked_sub(4)?)?;
    let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let fits = are_digits(rest.strip_prefix(MARKS)?)
        && are_digits(whole)
        && (1..=3).contains(&whole.len())
        && !whole.starts_with('0');
    rest.chars().next().filter(|_| fits)
}

/// Reads a number whose last mark, if it has any, is its decimal mark.
fn read_formatted(cell: &str) -> Option<f64> {
    // Keyboards for Chinese and Japanese type digits of full width.
    let is_wide = |c: char| ('，'..='９').contains(&c);
    if cell.contains(is_wide) && cell.chars().all(|c| c.is_ascii() || is_wide(c)) {
        return read_formatted(&deunicode::deunicode(cell));
    }
    if !cell.ends_with(|c: char| c.is_ascii_digit() || MARKS.contains(&c)) {
        return None;
    }
    let plain = cell.replace('−', "-").replace(SPACERS, "");
    let (whole, decimals) = plain.split_at(plain.rfind(MARKS).unwrap_or(plain.len()));
    let are_groups_whole = whole.split(MARKS).skip(1).all(|group| group.len() == 3)
        && cell.split(' ').skip(1).all(|group| group.find(MARKS).unwrap_or(group.len()) == 3);
    let is_mark_repeated = decimals.chars().next().is_some_and(|mark| whole.contains(mark));
    if !are_groups_whole || is_mark_repeated {
        return None;
    }
    (whole.replace(MARKS, "") + &decimals.replace(',', ".")).parse().ok()
}
