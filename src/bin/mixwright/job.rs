//! The flags that say which job is meant, and the spec that they add up to.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use mixwright::Document;

/// More than any spec may hold, so that the library is the one to refuse it.
const LARGEST_INPUT: u64 = 8 << 20;

#[derive(Args)]
pub struct JobArguments {
    /// A spec in TOML or JSON (- for standard input), or a class such as C30/37, "4000 psi" or M30
    #[arg(value_name = "SPEC_OR_CLASS")]
    pub target: String,
    /// The strength class, in place of the spec's
    #[arg(long)]
    pub class: Option<String>,
    /// Exposure classes, such as XC4,XF1
    #[arg(long, value_delimiter = ',', value_name = "CLASSES")]
    pub exposure: Vec<String>,
    /// S1 to S5, F1 to F6, C1 to C3, SF1 to SF3, or K1 to K5 [default: S3]
    #[arg(long, conflicts_with = "slump", value_name = "CLASS")]
    pub consistency: Option<String>,
    /// The slump in mm, or with its unit: "4 in"
    #[arg(long)]
    pub slump: Option<String>,
    /// The largest aggregate allowed, in mm or with its unit
    #[arg(long, value_name = "SIZE")]
    pub max_aggregate: Option<String>,
    /// The % of results that must reach the class, or "trial" for the mix to cast first [default: 95]
    #[arg(long, value_name = "PERCENT")]
    pub assurance: Option<String>,
    /// What it is for: pump, floor, pile, watertight, mass
    #[arg(long = "use", value_delimiter = ',', value_name = "USES")]
    pub uses: Vec<String>,
    /// The optional materials that this job uses, by id
    #[arg(long, value_delimiter = ',', value_name = "IDS")]
    pub with: Vec<String>,
    /// "EN 206", "DIN 1045-2", "ACI 318", "IS 456", or the file of an annex
    #[arg(long)]
    pub standard: Option<String>,
    /// A file of materials, in place of the spec's or the sample plant's
    #[arg(long, value_name = "FILE")]
    pub materials: Option<String>,
    /// An ERP's price list, matched by each material's code
    #[arg(long, value_name = "FILE")]
    pub prices: Option<String>,
    /// builtin, bolomey, feret, ziolkowski-2019, or a model file
    #[arg(long, value_name = "NAME_OR_FILE")]
    pub model: Option<String>,
    /// Add a batch ticket for this volume: m³ (yd³ if the spec's units are US), or with its unit: "9 yd3"
    #[arg(long, value_name = "M3", allow_negative_numbers = true)]
    pub volume: Option<String>,
    /// Split the batch into equal loads of at most this volume; alone, a ticket for one load
    #[arg(long, value_name = "M3")]
    pub mixer: Option<String>,
    /// Leave out the reasons: prices of limits, entry prices, comparisons and remedies
    #[arg(long)]
    pub brief: bool,
    /// Override any spec key, such as materials.cem_i.price=160; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

pub fn read_document(arguments: &JobArguments) -> Result<Document> {
    let target = &arguments.target;
    let mut document = if target == "-" {
        Document::parse(
            &io::read_to_string(io::stdin().take(LARGEST_INPUT)).context("standard input")?,
        )?
    } else if names_a_file(target) {
        Document::read(target)?
    } else {
        let mut document = Document::default();
        document.set_from("concrete.class", target.as_str().into(), "the command line")?;
        document
    };
    let list = |items: &[String]| (!items.is_empty()).then(|| items.join(","));
    let flags = [
        ("--class", "concrete.class", &arguments.class),
        ("--exposure", "concrete.exposure", &list(&arguments.exposure)),
        ("--use", "concrete.use", &list(&arguments.uses)),
        ("--with", "concrete.with", &list(&arguments.with)),
        ("--assurance", "concrete.assurance", &arguments.assurance),
        ("--consistency", "concrete.consistency", &arguments.consistency),
        ("--slump", "concrete.slump", &arguments.slump),
        ("--max-aggregate", "concrete.max_aggregate", &arguments.max_aggregate),
        ("--standard", "concrete.standard", &arguments.standard.as_ref().map(from_here)),
        ("--materials", "materials", &arguments.materials.as_ref().map(from_here)),
        ("--prices", "prices", &arguments.prices.as_ref().map(from_here)),
        ("--model", "model", &arguments.model.as_ref().map(from_here)),
        ("--volume", "batch.volume", &arguments.volume),
        ("--mixer", "batch.mixer", &arguments.mixer),
    ];
    for (flag, key, value) in flags {
        value.iter().try_for_each(|value| document.set_from(key, value.as_str().into(), flag))?;
    }
    if arguments.brief {
        document.set_from("brief", true.into(), "--brief")?;
    }
    arguments.set.iter().try_for_each(|assignment| document.assign(assignment, "--set"))?;
    Ok(document)
}

/// A class such as C30/37 looks like a path too, so only an existing file or a word for an ending counts.
fn names_a_file(target: &str) -> bool {
    let ending = Path::new(target).extension().and_then(|ending| ending.to_str());
    Path::new(target).exists()
        || ending.is_some_and(|ending| ending.starts_with(char::is_alphabetic))
}

/// A file named on the command line is relative to the working directory, not to the spec.
pub fn from_here(name: impl AsRef<str>) -> String {
    let name = name.as_ref();
    let absolute = std::path::absolute(name).ok().filter(|_| names_a_file(name));
    absolute
        .as_ref()
        .map_or_else(|| name.to_owned(), |path: &PathBuf| path.to_string_lossy().into_owned())
}
