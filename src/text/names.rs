//! Names as people spell them, and types that are read from a name.

/// Says that a name is unknown, and suggests the nearest known one or lists them all.
pub fn unknown(what: &str, found: &str, known: &[impl AsRef<str>]) -> String {
    let shown: String = found.chars().take(60).collect();
    let likeness = |name: &&str| strsim::jaro_winkler(&fold(&shown), &fold(name));
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    match known.iter().copied().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(&nearest) > 0.85 => {
            format!("unknown {what} `{shown}`; did you mean `{nearest}`?")
        }
        _ => format!("unknown {what} `{shown}`; expected one of {}", known.join(", ")),
    }
}

/// A name without what people vary freely: letter case, spaces, hyphens and superscripts.
pub fn fold(text: &str) -> String {
    let plain = text
        .chars()
        .filter(|c| !c.is_whitespace() && !"_-^".contains(*c))
        .flat_map(char::to_lowercase);
    plain
        .map(|c| match c {
            '²' => '2',
            '³' => '3',
            other => other,
        })
        .collect()
}

/// The choice that `text` names, in any letter case.
pub fn choose<T: Copy>(what: &str, text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let named = choices.iter().find(|(name, _)| *name == text).or_else(|| {
        let folded = fold(text);
        choices.iter().find(|(name, _)| fold(name) == folded)
    });
    named
        .map(|(_, choice)| *choice)
        .ok_or_else(|| unknown(what, text, &Vec::from_iter(choices.iter().map(|(name, _)| name))))
}

/// Makes a type that has `FromStr` and `Display` read from a string or a number in a file.
macro_rules! spelled {
    ($type:ty, $description:expr $(, $example:literal)*) => {
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> std::result::Result<Self, D::Error> {
                let text = $crate::text::scalar_text(serde_json::Value::deserialize(source)?);
                text.and_then(|text| text.parse()).map_err(serde::de::Error::custom)
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
                out.collect_str(self)
            }
        }

        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": ["string", "number"], "description": $description, "examples": [$($example),*] })
            }
        }
    };
}
pub(crate) use spelled;

/// Defines an enum whose variants have names in files, read in any letter case.
macro_rules! named {
    ($(#[doc = $doc:literal])* $(#[derive($more:ident)])? $type:ident, $what:literal {
        $($(#[$attribute:meta])* $variant:ident = $name:literal $(| $alias:literal)*,)+
    }) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash $(, $more)?)]
        pub enum $type {
            $($(#[$attribute])* $variant,)+
        }

        impl $type {
            /// Its name in files.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl std::str::FromStr for $type {
            type Err = String;

            fn from_str(text: &str) -> std::result::Result<Self, String> {
                $crate::text::choose($what, text, &[$(($name, Self::$variant), $(($alias, Self::$variant),)*)+])
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(self.name())
            }
        }

        $crate::text::spelled!($type, concat!("One of:", $(" ", $name),+) $(, $name)+);
    };
}
pub(crate) use named;
