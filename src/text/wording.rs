//! Options as messages quote them.

/// How messages spell an option: as its user would type it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wording {
    /// `units="us"`, for a program.
    #[default]
    Keywords,
    /// `--units us`, for options that came from a command line.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    Flags,
}

impl Wording {
    pub fn option(self, name: &str, value: &str) -> String {
        let is_bare = value.chars().all(|c| c.is_ascii_alphanumeric() || "/,_-.".contains(c));
        match self {
            Self::Flags if is_bare => format!("--{name} {value}"),
            Self::Flags => format!("--{name} \"{value}\""),
            Self::Keywords => format!("{name}=\"{value}\""),
        }
    }
}

/// A count with its noun: "1 mix", "2 mixes".
pub fn count(number: usize, noun: &str) -> String {
    let plural = if noun.ends_with('x') { "es" } else { "s" };
    format!("{number} {noun}{}", if number == 1 { "" } else { plural })
}
