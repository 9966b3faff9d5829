//! A standard as its file states it. Users' own annexes have the same shape.

use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use include_dir::{Dir, File, include_dir};
use indexmap::IndexMap;
use serde::Deserialize;

use super::conformity::ConformityRules;
use super::exposure::{Exposure, ShareCap};
use super::provisions::{
    AdditionRule, AirRule, AshForSulfates, ByCement, CementUse, ChlorideRule, FinesRule,
    RecycledRule,
};
use super::target::TargetRule;
use crate::concrete::{Ingredient, Specimen, Spelling, StrengthClass};
use crate::error::{Error, Result, ensure, within};
use crate::text::{Source, fold, unknown};

/// A standard is shipped by putting its file there: `din-1045-2.toml` is called `DIN 1045-2`.
static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/standards/shipped");
static SHIPPED: LazyLock<Vec<Shipped>> =
    LazyLock::new(|| FILES.files().map(Shipped::new).collect());

struct Shipped {
    name: String,
    text: &'static str,
    read: OnceLock<Arc<Standard>>,
}

impl Shipped {
    fn new(file: &'static File<'static>) -> Self {
        let stem = file.path().file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.replacen('-', " ", 1).to_uppercase();
        Self { name, text: file.contents_utf8().unwrap_or_default(), read: OnceLock::new() }
    }

    fn standard(&self) -> Arc<Standard> {
        let read = || {
            let source = Source::new(Some(self.name.clone()), self.text);
            let standard = Standard::read(&source).expect("the shipped standards are tested");
            Arc::new(Standard { short_name: self.name.clone(), ..standard })
        };
        self.read.get_or_init(read).clone()
    }
}

/// A rule for the target mean, or the name of a shipped one.
#[derive(Clone, Debug)]
struct Target(TargetRule);

impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: serde::Deserializer<'de>>(source: D) -> std::result::Result<Self, D::Error> {
        let rule = match serde_json::Value::deserialize(source)? {
            serde_json::Value::String(name) => {
                let rules =
                    Vec::from_iter(SHIPPED.iter().map(|each| each.standard().target().clone()));
                let known = Vec::from_iter(rules.iter().map(|rule| rule.name.as_str()));
                let rule = rules.iter().find(|rule| fold(&rule.name) == fold(&name));
                rule.cloned().ok_or_else(|| unknown("target rule", &name, &known))
            }
            table => TargetRule::deserialize(table).map_err(|error| error.to_string()),
        };
        rule.map(Self).map_err(serde::de::Error::custom)
    }
}

/// How an addition counts as cement.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Credit {
    /// In the water/cement ratio, and in the least cement unless `k_for_content` says otherwise.
    pub k: f64,
    pub k_for_content: Option<f64>,
    /// How much counts, as a share of the cement, by its type. A cement not named earns none.
    /// Left out, all of it counts.
    pub cap: Option<ByCement>,
    /// The most that counts, in kg/m³.
    pub most: Option<f64>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Standard {
    /// With the edition.
    pub name: String,
    /// Without it, if the standard is shipped.
    #[serde(skip)]
    pub short_name: String,
    /// A shipped standard that this one changes.
    base: Option<String>,
    /// Where the exposure classes' limits stand.
    clause: String,
    target: Option<Target>,
    pub conformity: Option<ConformityRules>,
    /// The exposure that applies when the job names none.
    pub default_exposure: Option<String>,
    pub most_cement: Option<(f64, String)>,
    /// kg/m³ to add to the least cement, from each largest aggregate up.
    pub cement_by_size: Vec<(f64, f64)>,
    /// The kg/m³ beyond which that raises no least cement, and the source of the raised figures.
    pub cement_by_size_up_to: Option<(f64, String)>,
    /// The kinds of binder that exposures may tell apart, each by its shares.
    pub combination: IndexMap<String, Vec<ShareCap>>,
    /// The classes that it has, and whose figures we lack.
    missing: Vec<String>,
    pub credit: IndexMap<Ingredient, Credit>,
    pub exposure: IndexMap<String, Exposure>,
    /// What its users test and report strengths on, unless that is their choice.
    pub specimen: Option<Specimen>,
    pub air: Option<AirRule>,
    pub additions: Option<AdditionRule>,
    pub cement_use: Vec<CementUse>,
    pub chloride: Option<ChlorideRule>,
    pub fines: Vec<FinesRule>,
    pub recycled: Option<RecycledRule>,
    pub ash_for_sulfates: Option<AshForSulfates>,
}

/// The entry of a table by size that applies to aggregate of `size` mm.
pub fn by_size(table: &[(f64, f64)], size: f64) -> Option<f64> {
    // Inch sizes fall a hair to either side of the metric ones that stand for them.
    table.iter().rfind(|entry| entry.0 <= size * 1.02).or(table.first()).map(|entry| entry.1)
}

/// A file may change between two readings, so each reading is a standard of its own.
impl PartialEq for Standard {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Standard {
    pub fn shipped_names() -> Vec<&'static str> {
        SHIPPED.iter().map(|each| each.name.as_str()).collect()
    }

    /// A shipped standard by its name, with or without the edition.
    pub fn named(name: &str) -> Option<Arc<Self>> {
        let folded = fold(name);
        let standard =
            SHIPPED.iter().find(|each| folded.starts_with(&fold(&each.name)))?.standard();
        let is_named =
            folded == fold(&standard.short_name) || fold(&standard.name).starts_with(&folded);
        is_named.then_some(standard)
    }

    pub fn implied_by(class: Option<StrengthClass>) -> Arc<Self> {
        let name = match class.map(StrengthClass::spelling) {
            None | Some(Spelling::European) => "EN 206",
            Some(Spelling::Psi | Spelling::Megapascal) => "ACI 318",
            Some(Spelling::Indian) => "IS 456",
        };
        Self::named(name).expect("these are shipped")
    }

    pub fn is_file(name: &str) -> bool {
        [".toml", ".json"].iter().any(|ending| name.to_lowercase().ends_with(ending))
    }

    /// A shipped standard, or a user's own in a file.
    pub fn load(name: &str) -> Result<Arc<Self>> {
        if Self::is_file(name) {
            return Self::read(&Source::read(Path::new(name))?).map(Arc::new);
        }
        let known = Self::shipped_names().join(", ");
        let message = format!("expected one of {known}, or a .toml file, found `{name}`");
        Self::named(name).ok_or_else(|| Error::invalid("concrete.standard", message))
    }

    pub fn target(&self) -> &TargetRule {
        &self.target.as_ref().expect("reading gives every standard one").0
    }

    /// An exposure class by name in any letter case, with the name as the standard spells it.
    pub fn exposure(&self, name: &str) -> std::result::Result<(&str, &Exposure), String> {
        let folded = fold(name);
        let found = self.exposure.iter().find(|(known, _)| fold(known) == folded);
        if found.is_none() && self.missing.iter().any(|own| fold(own) == folded) {
            let remedy = "state them in an annex of your own, with this standard as its `base`";
            return Err(format!(
                "the limits of `{name}` in {} are not known here; {remedy}",
                self.short_name
            ));
        }
        found.map(|(name, exposure)| (name.as_str(), exposure)).ok_or_else(|| {
            let known = Vec::from_iter(self.exposure.keys().map(String::as_str)).join(", ");
            format!("`{name}` is no exposure class of {}; expected one of {known}", self.name)
        })
    }

    fn read(source: &Source) -> Result<Self> {
        let mut own: Self = source.deserialize()?;
        own.validate().map_err(|error| source.locate(error))?;
        for (name, exposure) in &mut own.exposure {
            let source = [&own.name, &own.clause, name]
                .map(String::as_str)
                .into_iter()
                .filter(|part| !part.is_empty());
            let source = source.collect::<Vec<_>>().join(", ");
            exposure.source = if exposure.unverified {
                format!("unverified figures for {} {name}", own.name)
            } else {
                source
            };
            for (other, what) in
                [(&mut exposure.plain, "unreinforced"), (&mut exposure.prestressed, "prestressed")]
            {
                other
                    .iter_mut()
                    .for_each(|other| other.source = format!("{}, {what}", exposure.source));
            }
        }
        own.short_name.clone_from(&own.name);
        let Some(base) = own.base.as_deref().and_then(Self::named) else {
            own.target = own.target.or_else(|| Self::implied_by(None).target.clone());
            return own.with_known_combinations().map_err(|error| source.locate(error));
        };
        let mut merged = Self::clone(&base);
        (merged.name, merged.short_name) = (own.name, own.short_name);
        merged.conformity = own.conformity.or(merged.conformity);
        merged.target = own.target.or(merged.target);
        merged.default_exposure = own.default_exposure.or(merged.default_exposure);
        merged.most_cement = own.most_cement.or(merged.most_cement);
        if !own.cement_by_size.is_empty() {
            (merged.cement_by_size, merged.cement_by_size_up_to) =
                (own.cement_by_size, own.cement_by_size_up_to);
        }
        merged.specimen = own.specimen.or(merged.specimen);
        merged.air = own.air.or(merged.air);
        merged.additions = own.additions.or(merged.additions);
        merged.chloride = own.chloride.or(merged.chloride);
        merged.ash_for_sulfates = own.ash_for_sulfates.or(merged.ash_for_sulfates);
        merged.recycled = own.recycled.or(merged.recycled);
        merged.cement_use.extend(own.cement_use);
        merged.fines.splice(0..0, own.fines);
        merged.credit.extend(own.credit);
        merged.combination.extend(own.combination);
        merged.exposure.retain(|name, _| !own.missing.contains(name));
        merged.missing.extend(own.missing);
        for (name, exposure) in own.exposure {
            let name = base.exposure(&name).map_or(name.clone(), |(known, _)| known.to_owned());
            merged.exposure.insert(name, exposure);
        }
        merged.with_known_combinations().map_err(|error| source.locate(error))
    }

    fn with_known_combinations(self) -> Result<Self> {
        let known = Vec::from_iter(self.combination.keys());
        for (name, exposure) in &self.exposure {
            let mut named =
                exposure.variants().flat_map(|own| &own.ways).flat_map(|way| &way.combinations);
            if let Some(stray) = named.find(|own| !known.contains(own)) {
                return Err(Error::invalid(
                    format_args!("exposure.{name}.ways"),
                    unknown("combination", stray, &known),
                ));
            }
        }
        Ok(self)
    }

    fn validate(&self) -> Result<()> {
        ensure!(!self.name.is_empty(), "name", "a standard needs a name, with its edition");
        if let Some(base) = &self.base {
            ensure!(
                Self::named(base).is_some(),
                "base",
                "{}",
                unknown("standard", base, &Self::shipped_names())
            );
        }
        within("most_cement", self.most_cement.as_ref().map(|most| most.0), 100.0..=1000.0)?;
        for (addition, credit) in &self.credit {
            let key = format!("credit.{addition}");
            ensure!(
                Ingredient::POWDERS[1..].contains(addition),
                key,
                "expected an addition, such as fly_ash"
            );
            for factor in [credit.k].into_iter().chain(credit.k_for_content) {
                within(&key, Some(factor), 0.0..=4.0)?;
            }
            within(&format!("{key}.most"), credit.most, 0.0..=1000.0)?;
        }
        for (name, exposure) in &self.exposure {
            let valid = exposure.variants().try_for_each(Exposure::validate);
            valid.map_err(|error| error.under(format_args!("exposure.{name}")))?;
        }
        for (name, shares) in &self.combination {
            shares.iter().try_for_each(|share| share.validate(&format!("combination.{name}")))?;
        }
        self.target
            .iter()
            .try_for_each(|rule| rule.0.validate().map_err(|error| error.under("target")))?;
        let conformity = self.conformity.iter().try_for_each(ConformityRules::validate);
        conformity.map_err(|error| error.under("conformity"))?;
        self.validate_provisions()
    }

    fn validate_provisions(&self) -> Result<()> {
        let shares = self.recycled.iter().flat_map(|rule| rule.shares.values().flatten());
        shares
            .into_iter()
            .try_for_each(|&share| within("recycled.shares", Some(share), 0.0..=100.0))?;
        let chlorides =
            self.chloride.iter().flat_map(|rule| [rule.plain, rule.reinforced, rule.prestressed]);
        chlorides.into_iter().try_for_each(|most| within("chloride", most, 0.0..=10.0))?;
        let fines = self.fines.iter().flat_map(|rule| {
            [
                rule.most,
                rule.base.unwrap_or(0.0),
                rule.from_cement,
                rule.pozzolan,
                rule.fine_grained,
            ]
        });
        fines.into_iter().try_for_each(|kg| within("fines", Some(kg), 0.0..=1000.0))?;
        let air = self.air.iter().flat_map(|rule| [rule.when_flowing, rule.range]);
        air.into_iter().try_for_each(|air| within("air", Some(air), 0.0..=6.0))?;
        within(
            "additions.most_fume",
            self.additions.as_ref().and_then(|rule| rule.most_fume),
            0.0..=100.0,
        )
    }
}
