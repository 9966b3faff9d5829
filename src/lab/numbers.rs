//! Numbers as spreadsheets write them, with a decimal point or comma and grouped thousands.

/// What a table's numbers show of its decimal mark.
#[derive(Clone, Copy, Debug, Default)]
pub struct Marks {
    points: usize,
    commas: usize,
}

/// The position of a lone mark that could be either a decimal mark or group thousands: 1,040.
fn doubtful(cell: &str) -> Option<u8> {
    let (whole, rest) = cell.split_at_checked(cell.len().checked_sub(4)?)?;
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let mark = rest.as_bytes()[0];
    (b".,".contains(&mark)
        && (1..=3).contains(&whole.len())
        && !whole.starts_with('0')
        && digits(whole)
        && digits(&rest[1..]))
    .then_some(mark)
}

pub fn is_number(cell: &str) -> bool {
    Marks::default().read(cell, false).is_some()
}

/// Whether a cell says that there is nothing.
pub fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "-" | "–" | "—" | "--")
}

impl Marks {
    pub fn observe(&mut self, cell: &str) {
        if let Some(last) =
            cell.rfind(['.', ',']).filter(|_| doubtful(cell).is_none() && is_number(cell))
        {
            *(if cell.as_bytes()[last] == b'.' { &mut self.points } else { &mut self.commas }) += 1;
        }
    }

    /// Reads a number. `large` says whether values of the column run into thousands, which decides
    /// a doubtful mark.
    pub fn read(self, cell: &str, large: bool) -> Option<f64> {
        let finite = |number: &f64| number.is_finite();
        if let Some(mark) = doubtful(cell) {
            let (own, other) =
                if mark == b'.' { (self.points, self.commas) } else { (self.commas, self.points) };
            let groups = if own == other {
                large && (cell.len() == 5 || mark == b',' && cell.len() == 6)
            } else {
                other > own
            };
            return cell.replace(char::from(mark), if groups { "" } else { "." }).parse().ok();
        }
        if let Ok(number) = cell.parse() {
            return Some(number).filter(finite);
        }
        let plain: String = cell
            .trim_start_matches('\'')
            .replace('−', "-")
            .chars()
            .filter(|c| !" '’\u{a0}\u{202f}".contains(*c))
            .collect();
        let last = plain.rfind(['.', ',']).unwrap_or(plain.len());
        let (whole, decimals) = plain.split_at(last);
        let grouped = whole.split(['.', ',']).skip(1).all(|group| group.len() == 3)
            && cell
                .split(' ')
                .skip(1)
                .all(|group| group.find(['.', ',']).unwrap_or(group.len()) == 3);
        let repeated = decimals.chars().next().is_some_and(|mark| whole.contains(mark));
        let number = format!("{}{}", whole.replace(['.', ','], ""), decimals.replace(',', "."));
        number.parse().ok().filter(finite).filter(|_| grouped && !repeated)
    }
}

/// The middle value, or the upper of the two.
pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
