//! A strength class as registers write it.

use crate::concrete::{Specimen, Spelling, StrengthClass};

/// It may have its exposure after it. A number, bare or in MPa, is on the register's own specimen
/// unless it names another.
pub fn read_class(text: &str, specimen: Option<Specimen>) -> Result<StrengthClass, String> {
    let on_own_specimen = |text: &str| {
        let class: StrengthClass = text.parse()?;
        let is_of_cubes =
            class.spelling() == Spelling::Megapascal && specimen == Some(Specimen::Cube);
        Ok(format!("{text} cube").parse().ok().filter(|_| is_of_cubes).unwrap_or(class))
    };
    let mut ends = text.match_indices([' ', ',', ';', '-', '(']).map(|(at, _)| at).rev();
    let number = text.trim_start_matches(['C', 'B', 'H', 'c', 'b', 'h', 'С', 'В', '-', ' ']);
    let number = number.replace(',', ".").parse::<f64>();
    let bare = || match *number.as_ref().ok()? {
        psi if psi >= 1000.0 => format!("{psi} psi").parse().ok(),
        mpa => format!("{mpa} MPa {}", specimen?).parse().ok(),
    };
    on_own_specimen(text).or_else(|cause| {
        let shortened = ends.find_map(|end| on_own_specimen(&text[..end]).ok());
        shortened.or_else(bare).ok_or_else(|| match number {
            Ok(_) => format!("the class `{text}` could be on cubes or on cylinders; say which with the option `specimen`"),
            Err(_) => cause,
        })
    })
}
