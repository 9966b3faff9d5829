//! The words that laboratories head their columns with, in five languages and in ASCII.
//!
//! In a list of words, one that ends in `*` matches by its start.

use super::Role;
use crate::concrete::Ingredient::*;

/// A ratio, a total, a property, or another test.
pub const OTHER: &str = "ratio wc wb cw wz wcm wcr stosunek wskaznik verhaltnis verhaeltnis relacion rapport binder \
    cementitious spoiwo bindemittel liant cementante paste sum suma summe somme std stdev sd dev deviation odchylenie \
    standardabweichung desviacion ecart cov cv price cost cena preis precio prix gwp co id count measurements density \
    gestosc dichte rohdichte densidad densite gravity moisture wilgotnosc feuchte humedad humidite absorption absorcion \
    nasiakliwosc wasseraufnahme modulus fineness size dmax temp temperatur* design diseno projekt* target specified \
    required nominal predicted tensile split* flexural bending rozciaganie zginanie zugfest* spaltzug* biege* traccion \
    traction flexion flow spread ausbreit* domain yield ts fs zementart zementfest* wasserzement* mixing setting";
/// Admixtures that are no water reducer.
pub const OTHER_ADMIXTURES: &str = "air powietrze luft* aire ae aea lp vma retard* accelerat* acelerante napowietrz* entrain* opozn* verzoger*";
/// These make a column a label, as in "Cement type", unless they describe: "Class F fly ash".
pub const LABELS: &str = "type typ tipo rodzaj class klasa klasse clase classe category grade brand name nr no number \
    source supplier fm low high";
/// Ingredients that no model of ours knows, which must not vanish from a mix unasked.
pub const STRANGE_INGREDIENTS: &str = "metakaolin* pozzolan* puzolan* pucolan* pouzzolan* trass zeolit* husk rha bottom steel mineral rca rfa glass rubber limestone";

/// The first role that a header has a word of is its role.
pub const ROLES: [(Role, &str); 15] = [
    (Role::Slump, "slump opad setzmass asentamiento revenimiento affaissement"),
    (
        Role::Strength,
        "strength* compressive wytrzym* festigkeit druckfest* wurfeldruck* wuerfeldruck* zylinderdruck* resistance* \
         resistencia* resist compresion compression fc fck fcm fcu fci cs ccs ucs rc",
    ),
    (
        Role::Mass(Superplasticizer),
        "superplas* plastici* plastif* plastyf* superfluid* fluidif* fliessmittel verfluss* verfluess* betonverfl* reducer \
         reducing reductor reducteur hrwr* mrwr* wra wr bv sp pce admixture* domieszk* zusatzmittel aditivo* adjuvant*",
    ),
    (Role::Mass(FlyAsh), "ash flyash pfa sfa popiol* flugasche steinkohlenflug* ceniza* cendre*"),
    (
        Role::Mass(SilicaFume),
        "fume microsil* mikrosil* mikrokrzem* krzemionkowy silikastaub humo fumee sf silicafume",
    ),
    (
        Role::Mass(Slag),
        "slag ggbs ggbfs bfs blast* zuzel zuzla huttensand* huettensand* hochofen* schlacke escoria laitier",
    ),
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
        "coarse* cagg ca gravel stone zwir grys grube kies splitt grob* grueso* grava gravilla piedra gravier* gravillon* gros grossier*",
    ),
    (Role::Mass(Water), "water woda wody wasser wassergehalt wassermenge zugabewasser agua eau"),
    (Role::Mass(Cement), CEMENT),
    (Role::Mass(CoarseAggregate), ANY_AGGREGATE),
    (
        Role::CastDate,
        "cast* pour* made mixed batched production molded moulded sampl* wykonania betonowania produkcji pobrania herstell* betonier* \
         fabricacion elaboracion muestreo vaciado moldeo colado hormigonado coulage fabrication confection prelevement",
    ),
    (
        Role::TestDate,
        "test tested testing break* crush* badania pruf* pruef* ensayo rotura ruptura essai ecrasement",
    ),
    (Role::Age, "age wiek alter prufalter pruefalter edad time curing czas"),
];
pub const CEMENT: &str = "cement* zement* ciment cem opc ppc psc portland";
pub const ANY_AGGREGATE: &str =
    "aggregate* agg kruszywo gesteinskorn* zuschlag agregado* arido* granulat*";
pub const AGE: &str = "age wiek alter prufalter pruefalter edad";
/// A header that is only one of these.
pub const LETTERS: [(&str, Role); 8] = [
    ("c", Role::Mass(Cement)),
    ("z", Role::Mass(Cement)),
    ("w", Role::Mass(Water)),
    ("g", Role::Mass(CoarseAggregate)),
    ("fa", Role::SandOr(FlyAsh)),
    ("s", Role::SandOr(Slag)),
    ("f", Role::Strength),
    ("r", Role::Strength),
];
/// Units of time, with their length in days and their name.
pub const TIMES: [(&str, f64, &str); 5] = [
    ("d day days dni dniach tag tage tagen dia dias j jour jours", 1.0, "days"),
    ("h hr hrs hour* godz* stunde* hora* heure*", 1.0 / 24.0, "hours"),
    ("week* woche* semana* semaine* tygod*", 7.0, "weeks"),
    ("month* monat* mes meses mois miesia*", 30.0, "months"),
    ("year* jahr* ano anos an ans rok lat", 365.0, "years"),
];
pub const AIR: &str = "air aire powietrz* luft luftgehalt luftporen luftporengehalt";
pub const AROUND_AIR: &str =
    "content measured fresh total entrained vol zawartosc contenido de teneur en occlus";
pub const TOTAL: &str = "total totale gesamt* razem calkowita";
pub const DATE: &str =
    "date data datum fecha herstelldatum prufdatum pruefdatum betonierdatum herstellungsdatum";
pub const MEAN: &str = "mean average avg srednia mittel* media promedio moyenne";
pub const CUBE: &str = "cube* fcu kostk* szescien* wurfel* wuerfel* cubo* cubica cubique";
pub const CYLINDER: &str = "cyl* walec walc* zylinder* cilind*";
/// Details that change nothing.
pub const HARMLESS: &str = "a b i ii iii n r l t x mm of de del la le en in na po w component content mass weight amount \
    dosage dose concrete mixture mix natural crushed river washed rounded manufactured recycled fly furnace ground \
    granulated silica limestone range mid lotny volante* volatil* haut fourneau alto horno super period duration calcium";

pub fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace()
        .any(|known| known.strip_suffix('*').map_or(known == word, |start| word.starts_with(start)))
}
