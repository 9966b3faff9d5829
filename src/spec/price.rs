//! A price as people write it: a number, perhaps with a currency and a unit.

use crate::text::fold;

/// Signs and words for money, with the codes that each may stand for.
const SIGNS: [(&str, &str); 10] = [
    ("€ euro euros", "eur"),
    ("$", "usd cad aud nzd sgd hkd mxn ars clp cop"),
    ("us$", "usd"),
    ("r$", "brl"),
    ("£", "gbp"),
    ("zł zl", "pln"),
    ("₹ rs", "inr"),
    ("kr", "dkk nok sek isk"),
    ("kč", "czk"),
    ("fr sfr", "chf"),
];

/// What stands around a price, or in its column's header: `€`, `USD/t`, `per kg`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terms {
    /// All that is before the unit: a currency, if it is anything.
    pub money: Option<String>,
    pub unit: Option<String>,
}

impl Terms {
    pub fn read(text: &str) -> Self {
        let text =
            format!(" {text}").replace(" per ", "/").replace(" Per ", "/").replace(" PER ", "/");
        let (money, unit) = text.split_once('/').unwrap_or((&text, ""));
        // A sign that was lost with its encoding says nothing.
        let is_filler = |c: char| c.is_whitespace() || "()[].\u{fffd}".contains(c);
        let filled = |part: &str| {
            Some(part.trim_matches(is_filler).to_owned()).filter(|part| !part.is_empty())
        };
        Self { money: filled(money), unit: filled(unit) }
    }
}

/// Parts a cell into its number and what stands around that.
pub fn split(cell: &str) -> Option<(&str, Terms)> {
    // The letter of 1.6E+02 is no currency.
    if cell.parse::<f64>().is_ok_and(|number| number.is_finite() && number >= 0.0) {
        return Some((cell, Terms::default()));
    }
    let first_digit = cell.find(|c: char| c.is_ascii_digit())?;
    // The point of ".5" is the number's, and that of "Rs.500" is not.
    let before = &cell[..first_digit];
    let before = match before.strip_suffix(['.', ',']) {
        Some(rest) if !rest.ends_with(char::is_alphabetic) => rest,
        _ => before,
    };
    let rest = &cell[before.len()..];
    let is_numeric = |c: char| c.is_ascii_digit() || c.is_whitespace() || ".,'’".contains(c);
    let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c)).unwrap_or(rest.len()));
    // Accountants bracket what is negative, and write 150,- for a whole amount.
    if before.ends_with('(') {
        return None;
    }
    let after = if number.ends_with([',', '.']) { after.trim_start_matches('-') } else { after };
    Some((number.trim(), Terms::read(&format!("{} {after}", before.trim_start_matches('\'')))))
}

/// Whether a text is a currency's sign or has the form of its code.
pub fn is_currency(text: &str) -> bool {
    let is_code = text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_uppercase());
    let folded = fold(text);
    let is_known_code = SIGNS.iter().any(|(_, codes)| codes.split(' ').any(|code| code == folded));
    is_code || is_known_code || codes_of_sign(&folded).is_some()
}

/// The ISO 4217 code of a currency, if its sign or name stands for only one.
pub fn currency_code(text: &str) -> Option<String> {
    let folded = fold(text.trim_end_matches('.'));
    let code = codes_of_sign(&folded).unwrap_or(&folded);
    (code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_lowercase()))
        .then(|| code.to_uppercase())
}

/// Whether two signs or codes can mean the same currency.
pub fn may_agree(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|text| fold(text.trim_end_matches('.')));
    let [own, others] = [&one, &other].map(|text| codes_of_sign(text).unwrap_or(text));
    own.split(' ').any(|code| others.split(' ').any(|other| other == code))
}

fn codes_of_sign(folded: &str) -> Option<&'static str> {
    let known = SIGNS.into_iter().find(|(signs, _)| signs.split(' ').any(|sign| sign == folded));
    known.map(|(_, codes)| codes)
}
