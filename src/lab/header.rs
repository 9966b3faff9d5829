//! What one header says: in English, Polish, German, Spanish or French, with or without a unit.

use crate::concrete::Ingredient::{self, *};
use crate::concrete::Specimen;
use crate::units::{Dimension, Units};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Mass(Ingredient),
    /// `FA` and `S`: fine aggregate in one file, and this addition in the next.
    SandOr(Ingredient),
    Age,
    CastDate,
    TestDate,
    Strength,
    Slump,
    /// Known not to be an ingredient or a result: a ratio, a total, a label, another test.
    Other,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// With its size in SI and its name.
    Mass(f64, &'static str),
    Stress(f64, &'static str),
    Length(f64, &'static str),
    Time(f64, &'static str),
    /// For an admixture: kilograms for a kilogram of binder.
    OfBinder(f64, &'static str),
}

impl Unit {
    pub fn parts(self) -> (f64, &'static str) {
        let (Self::Mass(size, name)
        | Self::Stress(size, name)
        | Self::Length(size, name)
        | Self::Time(size, name)
        | Self::OfBinder(size, name)) = self;
        (size, name)
    }
}

#[derive(Clone, Debug)]
pub struct Header {
    pub role: Role,
    pub unit: Option<Unit>,
    /// Its words without the unit, which tell whether two columns hold the same thing.
    pub stem: String,
    /// Whether it has words that say neither its role nor a harmless detail.
    pub has_strange_words: bool,
    pub is_mean: bool,
    /// A number in it, and whether that is marked as days.
    pub number: Option<(f64, bool)>,
    pub specimen: Option<Specimen>,
}

/// Words are matched whole, or by their start where they end in `*`.
const OTHER: &str = "ratio wc wb cw wz wcm wcr stosunek wskaznik verhaltnis verhaeltnis relacion rapport binder cementitious spoiwo bindemittel \
    liant cementante paste sum suma summe somme std stdev sd dev deviation odchylenie standardabweichung desviacion ecart cov cv price cost cena preis precio prix \
    gwp co type typ tipo rodzaj class klasa klasse clase classe category grade brand name id nr no number count source supplier density gestosc dichte rohdichte densidad densite \
    gravity moisture wilgotnosc feuchte humedad humidite absorption absorcion nasiakliwosc wasseraufnahme modulus fm fineness size dmax temp temperatur* design target specified \
    required nominal predicted tensile split* flexural bending rozciaganie zginanie zugfest* spaltzug* biege* traccion traction flexion air powietrze luft* aire vma ae aea retard* \
    flow spread ausbreit* low high domain yield ts fs zementart zementfest* wasserzement* measurements";
const ROLES: [(Role, &str); 15] = [
    (Role::Slump, "slump opad setzmass asentamiento revenimiento affaissement"),
    (
        Role::Strength,
        "strength* compressive wytrzym* festigkeit druckfest* wurfeldruck* wuerfeldruck* zylinderdruck* resist* compresion compression fc fck fcm fcu fci cs ccs ucs rc",
    ),
    (
        Role::Mass(Superplasticizer),
        "superplas* plastici* plastif* plastyf* superplasty* fliessmittel verfluss* verfluess* betonverfl* reducer reducing hrwr* mrwr* wra sp pce admixture* domieszk* zusatzmittel aditivo* adjuvant*",
    ),
    (
        Role::Mass(SilicaFume),
        "fume microsil* mikrosil* mikrokrzem* krzemionkowy silikastaub humo fumee sf silicafume",
    ),
    (
        Role::Mass(Slag),
        "slag ggbs ggbfs bfs blast* zuzel zuzla huttensand* huettensand* hochofen* schlacke escoria laitier",
    ),
    (Role::Mass(FlyAsh), "ash flyash pfa popiol* flugasche steinkohlenflug* ceniza* cendre*"),
    (
        Role::Mass(Filler),
        "filler powder maczka wypelniacz kalksteinmehl gesteinsmehl fuller fueller",
    ),
    (
        Role::Mass(FineAggregate),
        "fine fineagg* fagg sand sands piasek drobne fein* fino* arena sable fin fins",
    ),
    (
        Role::Mass(CoarseAggregate),
        "coarse* cagg ca gravel stone zwir grys grube kies splitt grob* grueso* grava gravilla gravier* gravillon* gros grossier*",
    ),
    (Role::Mass(Water), "water woda wody wasser* zugabewasser agua eau"),
    (Role::Mass(Cement), "cement* zement* ciment cem opc portland"),
    (
        Role::Mass(CoarseAggregate),
        "aggregate* agg kruszywo gesteinskorn* zuschlag agregado* arido* granulat*",
    ),
    (
        Role::CastDate,
        "cast* pour* made mixed batched production wykonania betonowania produkcji herstell* betonier* fabricacion vaciado moldeo colado hormigonado coulage fabrication confection",
    ),
    (Role::TestDate, "test tested testing break* crush* badania pruf* pruef* ensayo rotura essai"),
    (Role::Age, "age time curing wiek czas alter prufalter pruefalter edad"),
];
/// A header that is only one of these letters.
const LETTERS: [(&str, Role); 9] = [
    ("c", Role::Mass(Cement)),
    ("z", Role::Mass(Cement)),
    ("w", Role::Mass(Water)),
    ("g", Role::Mass(CoarseAggregate)),
    ("fa", Role::SandOr(FlyAsh)),
    ("s", Role::SandOr(Slag)),
    ("f", Role::Strength),
    ("r", Role::Strength),
    ("t", Role::Age),
];
const DAYS: &str = "d day days dni dniach tag tage tagen dia dias j jour jours";
const DATE: &str =
    "date data datum fecha herstelldatum prufdatum pruefdatum betonierdatum herstellungsdatum";
const MEAN: &str = "mean average avg srednia mittel* media promedio moyenne";
const CUBE: &str = "cube* fcu kostk* szescien* wurfel* wuerfel* cubo* cubica cubique";
const CYLINDER: &str = "cyl* walec walc* zylinder* cilind*";
const HARMLESS: &str = "a b i ii iii n r l mm of de del la le en in na po w component content mass weight amount dosage dose concrete mixture mix natural \
    crushed river washed rounded manufactured recycled fly furnace ground granulated silica limestone high range mid lotny volante* volatil* haut fourneau alto horno super";

/// Spellings of units once spaces are gone, longest first where one holds another.
fn units() -> [(&'static [&'static str], Unit); 14] {
    let size = |dimension: Dimension, name: &str| dimension.size_of(name).unwrap_or(1.0);
    [
        (
            &["kgf/cm2", "kg/cm2", "kgcm2"],
            Unit::Stress(size(Dimension::Strength, "kg/cm2"), "kg/cm²"),
        ),
        (&["mpa,megapascals", "megapascals", "mpa", "n/mm2", "nmm2"], Unit::Stress(1.0, "MPa")),
        (&["psi"], Unit::Stress(Dimension::Strength.size(Units::Us), "psi")),
        (&["ksi"], Unit::Stress(size(Dimension::Strength, "ksi"), "ksi")),
        // Fluid ounces for 100 lb of binder, and litres, at a typical admixture's density.
        (
            &["floz/cwtbinder", "oz/cwtbinder", "floz/cwt", "oz/cwt"],
            Unit::OfBinder(0.029_573_53 * 1.08 / 45.359_237, "oz/cwt"),
        ),
        (
            &["lbs/yd3", "lb/yd3", "lbyd3", "lb/cuyd", "lb/cy", "pcy", "lbs", "lb"],
            Unit::Mass(Dimension::Content.size(Units::Us), "lb/yd³"),
        ),
        (&["kginam3mixture", "kg/m3", "kgm3", "kg/cum", "kg"], Unit::Mass(1.0, "kg/m³")),
        (&["dm3/m3", "l/m3", "litres", "liters"], Unit::Mass(1.0, "L/m³")),
        (
            &[
                "%ofbinder",
                "%binder",
                "%ofcement",
                "%cement",
                "%m.c.",
                "%mc",
                "%",
                "percent",
                "pct",
            ],
            Unit::OfBinder(0.01, "% of the binder"),
        ),
        (&["(mm)", "[mm]"], Unit::Length(1.0, "mm")),
        (&["(cm)", "[cm]", "cm"], Unit::Length(10.0, "cm")),
        (&["(in)", "[in]", "(in.)", "inches", "inch"], Unit::Length(25.4, "in")),
        (
            &["hours", "hour", "(h)", "[h]", "hrs", "stunden", "horas", "heures"],
            Unit::Time(1.0 / 24.0, "hours"),
        ),
        (&["weeks", "wochen", "semanas", "semaines", "tygodnie"], Unit::Time(7.0, "weeks")),
    ]
}

/// Lower-case ASCII, with words that were run together in capitals set apart.
fn plain(text: &str) -> String {
    let ascii = deunicode::deunicode(text)
        .replace("MPa", "mpa")
        .replace("Mpa", "mpa")
        .replace("csmpa", "cs mpa");
    let mut plain = String::new();
    for (before, letter) in [' '].into_iter().chain(ascii.chars()).zip(ascii.chars()) {
        if before.is_ascii_lowercase()
            && letter.is_ascii_uppercase()
            && !plain.ends_with(['k', ' '])
        {
            plain.push(' ');
        }
        plain.extend(
            (!"^'`".contains(letter))
                .then(|| if letter == '_' { ' ' } else { letter.to_ascii_lowercase() }),
        );
    }
    plain
}

/// The first unit in the text, which is cut out. It may hold spaces but not start or end inside a word.
fn take_unit(text: &mut String) -> Option<Unit> {
    let places: Vec<usize> = text
        .char_indices()
        .filter(|(_, letter)| !letter.is_whitespace())
        .map(|(place, _)| place)
        .collect();
    let compact: String = text.split_whitespace().collect();
    let letter_at = |text: &str, place: Option<usize>| {
        place.and_then(|place| text.as_bytes().get(place)).is_some_and(u8::is_ascii_alphabetic)
    };
    let (span, unit) = units().into_iter().find_map(|(spellings, unit)| {
        let mut spans = spellings.iter().flat_map(|spelling| compact.match_indices(spelling));
        let span = spans.find_map(|(start, found)| {
            let span = places[start]..places[start + found.len() - 1] + 1;
            let splits = |outside: Option<usize>, inside: usize| {
                letter_at(text, outside) && letter_at(text, Some(inside))
            };
            (!splits(span.start.checked_sub(1), span.start)
                && !splits(Some(span.end), span.end - 1))
            .then_some(span)
        });
        Some((span?, unit))
    })?;
    text.replace_range(span, " ");
    Some(unit)
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace()
        .any(|known| known.strip_suffix('*').map_or(known == word, |start| word.starts_with(start)))
}

impl Header {
    pub fn read(text: &str) -> Self {
        let mut text = plain(&text[..text.floor_char_boundary(300)]);
        let unit = take_unit(&mut text);
        let words: Vec<&str> = text
            .split(|letter: char| !letter.is_ascii_alphabetic())
            .filter(|word| !word.is_empty())
            .collect();
        let says = |list: &str| words.iter().any(|word| is_in(list, word));
        let unit = unit.or(match words.last() {
            Some(&"mm") => Some(Unit::Length(1.0, "mm")),
            Some(&"in") => Some(Unit::Length(25.4, "in")),
            _ => None,
        });
        let number = text
            .split(|letter: char| !letter.is_ascii_digit() && letter != '.')
            .filter_map(|number| number.parse::<f64>().ok());
        let numbers: Vec<f64> = number
            .filter(|number| {
                !(says(CUBE) || says(CYLINDER)) || ![100.0, 150.0, 200.0, 300.0].contains(number)
            })
            .collect();
        let hours =
            matches!(unit, Some(Unit::Time(..))).then(|| unit.map_or(1.0, |unit| unit.parts().0));
        let number = numbers
            .first()
            .map(|number| (number * hours.unwrap_or(1.0), says(DAYS) || hours.is_some()));

        let role = role(&text, &words, unit, number);
        let explained = |word: &&str| {
            is_in(HARMLESS, word)
                || ROLES.iter().any(|(_, list)| is_in(list, word))
                || LETTERS.iter().any(|(letter, _)| letter == word)
        };
        let specimen = [(CUBE, Specimen::Cube), (CYLINDER, Specimen::Cylinder)]
            .into_iter()
            .find(|(list, _)| says(list));
        Self {
            role,
            unit,
            stem: text.replace(|letter: char| !letter.is_ascii_alphanumeric(), ""),
            has_strange_words: !words.iter().all(explained),
            is_mean: says(MEAN),
            number,
            specimen: specimen.map(|(_, specimen)| specimen),
        }
    }

    /// Whether it names something that a table of results needs.
    pub fn is_telling(&self) -> bool {
        !matches!(self.role, Role::Other | Role::Unknown)
    }
}

fn role(text: &str, words: &[&str], unit: Option<Unit>, number: Option<(f64, bool)>) -> Role {
    let says = |list: &str| words.iter().any(|word| is_in(list, word));
    let named: Vec<Role> =
        ROLES.iter().filter(|(_, list)| says(list)).map(|(role, _)| *role).collect();
    let is = |ingredient: Ingredient| named.contains(&Role::Mass(ingredient));
    let sizeless =
        |side: &str| side.trim().ends_with(|c: char| c.is_ascii_alphabetic() || c == ')');
    let is_quotient = text.split_once(['/', ':']).is_some_and(|(top, bottom)| {
        sizeless(top) && bottom.trim().starts_with(|c: char| c.is_ascii_alphabetic() || c == '(')
    });
    let is_cement_name = words.first() == Some(&"cem") || words.get(1) == Some(&"cem");
    let is_reducer = is(Superplasticizer)
        && !says("air ae aea vma retard* type typ name brand price cost ratio");
    let is_total = says("total gesamt* razem")
        && (named.is_empty()
            || says("aggregate* agg kruszywo granulat* agregado*") && !says("fine coarse*"));
    let mixes_ingredients =
        is(Water) && is(Cement) || is(Cement) && [FlyAsh, Slag, SilicaFume].into_iter().any(is);
    let is_two_letters =
        matches!(words, ["w" | "a" | "e" | "c" | "s", "c" | "b" | "z" | "w" | "cm" | "l" | "a"]);
    let is_other = says(OTHER)
        || is_quotient && !is_cement_name
        || is_total
        || mixes_ingredients && !is_cement_name
        || is_two_letters;
    if is_other && !(is_reducer && !is_quotient)
        || named.contains(&Role::Strength) && (is(Cement) || words.contains(&"cem"))
    {
        return Role::Other;
    }
    if says(DATE) {
        return named
            .into_iter()
            .find(|role| matches!(role, Role::CastDate | Role::TestDate))
            .unwrap_or(Role::Other);
    }
    let bare: Vec<&str> =
        words.iter().copied().filter(|word| !is_in(DAYS, word) && !is_in(MEAN, word)).collect();
    let by_letter = LETTERS.iter().find(|(letter, _)| bare == [*letter]).map(|(_, role)| *role);
    let is_stress = matches!(unit, Some(Unit::Stress(..)));
    let by_name =
        named.iter().copied().find(|role| !matches!(role, Role::CastDate | Role::TestDate));
    match by_name.or(by_letter) {
        Some(Role::Mass(_) | Role::SandOr(_)) if is_stress => Role::Other,
        Some(Role::Age) if is_stress => Role::Strength,
        Some(Role::Mass(_)) if is_cement_name => Role::Mass(Cement),
        Some(role) => role,
        None if bare.iter().all(|word| {
            is_in(CUBE, word) || is_in(CYLINDER, word) || is_in("result* measured actual at", word)
        }) && (is_stress || number.is_some_and(|(_, in_days)| in_days)) =>
        {
            Role::Strength
        }
        None if bare.is_empty() && says(DAYS) => Role::Age,
        None if words.len() == 1 && !named.is_empty() && words != ["test"] => named[0],
        None => Role::Unknown,
    }
}
