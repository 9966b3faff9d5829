//! From a command's arguments to a request. The id of a flag is the key that it sets.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, arg};
use mixwright::engine::Subject;
use mixwright::{
    Command, Document, ExposureClass, Format, Request, StrengthClass, TableFile, TableOptions,
    TableSource,
};
use serde_json::{Number, Value};

/// More than any spec may hold, so that the library is the one to refuse it.
const LARGEST_INPUT: u64 = 8 << 20;

#[derive(Args)]
struct TableArguments {
    /// A table (CSV, TSV, XLSX, XLS or ODS), or a plant for its book
    table: PathBuf,
    /// More tables, to read as one register with it
    #[arg(value_name = "MORE")]
    more: Vec<PathBuf>,
    #[command(flatten)]
    options: TableOptions,
    /// A spec whose materials the table may name by their ids, codes or names
    #[arg(long, value_name = "SPEC", help_heading = "Reading the table")]
    plant: Option<PathBuf>,
    /// A table with the masses of each mix code, for results that have only codes
    #[arg(long, value_name = "TABLE", help_heading = "Reading the table")]
    recipes: Option<PathBuf>,
}

#[derive(Args)]
struct BookArguments {
    /// A plant file with a `book`
    plant: PathBuf,
    /// CSV, TSV, XLSX, XLS or ODS
    #[arg(required = true, value_name = "TABLE")]
    tables: Vec<PathBuf>,
    #[command(flatten)]
    options: TableOptions,
}

fn spec_flags() -> Vec<Arg> {
    let list = |flag: Arg| flag.value_delimiter(',').action(ArgAction::Append);
    vec![
        arg!(--class <CLASS> "The strength class, in place of the spec's").id("concrete.class"),
        list(arg!(--exposure <CLASSES> "Exposure classes, such as XC4,XF1")).id("concrete.exposure"),
        arg!(--consistency <CLASS> "S1 to S5, F1 to F6, C1 to C3, SF1 to SF3, or K1 to K5 [default: S3]")
            .id("concrete.consistency"),
        arg!(--slump <SLUMP> "The slump in mm, or with its unit: \"4 in\"")
            .id("concrete.slump")
            .conflicts_with("concrete.consistency"),
        arg!(--"max-aggregate" <SIZE> "The largest aggregate allowed, in mm or with its unit")
            .id("concrete.max_aggregate"),
        arg!(--assurance <PERCENT> "The % of results that must reach the class, or \"trial\" for the mix to cast first [default: 95]")
            .id("concrete.assurance"),
        list(arg!(--use <USES> "What it is for: pump, floor, pile, watertight, mass")).id("concrete.use"),
        list(arg!(--with <IDS> "The optional materials that this job uses, by id")).id("concrete.with"),
        arg!(--standard <STANDARD> "\"EN 206\", \"DIN 1045-2\", \"ACI 318\", \"IS 456\", \"BS 8500\", \"NEN 8005\", \"Codigo Estructural\", or the file of an annex")
.id("concrete.standard"),
arg!(--cover <MM> "The least cover to the steel, for a standard that asks").id("concrete.cover"),
arg!(--recipe <CODE> "A recipe of the plant's book, with its job"),
arg!(--details "Also show Bolomey's recipe and the nearest published mixes"),
        arg!(--materials <FILE> "A file of materials, in place of the spec's or the sample plant's"),
        arg!(--prices <FILE> "An ERP's price list, matched by each material's code"),
        arg!(--model <NAME_OR_FILE> "builtin, bolomey, feret, ziolkowski-2019, or a model file"),
        arg!(--volume <M3> "Add a batch ticket for this volume: m³ (yd³ if the spec's units are US), or with its unit: \"9 yd3\"")
            .id("batch.volume")
            .allow_negative_numbers(true),
        arg!(--mixer <M3> "Split the batch into equal loads of at most this volume; alone, a ticket for one load")
            .id("batch.mixer"),
        arg!(--brief "Leave out the reasons: prices of limits, entry prices, comparisons and remedies"),
    ]
}

/// The flags that set keys. A command's own takes the place of the spec's of that name.
fn flags_of(command: Command) -> Vec<Arg> {
    let own = command.flags();
    let mut shared = if command.subject() == Subject::Spec { spec_flags() } else { Vec::new() };
    shared.retain(|flag| own.iter().all(|own| own.get_long() != flag.get_long()));
    [shared, own].concat()
}

pub fn augment(arguments: clap::Command, command: Command) -> clap::Command {
    let template = arg!(--template <FILE> "The layout of the format batch")
        .requires("format")
        .value_parser(clap::value_parser!(PathBuf));
    let arguments = arguments
        .args(flags_of(command))
        .args(command.formats().contains(&Format::Batch).then_some(template));
    match command.subject() {
        Subject::Spec => arguments
            .arg(arg!(spec: <SPEC_OR_CLASS> "A spec in TOML or JSON (- for standard input), or a class such as C30/37, \"4000 psi\", M30 or RC28/35"))
            .arg(arg!(--set <"KEY=VALUE"> ... "Override any spec key, such as materials.cem_i.price=160; repeatable"))
            .args((command == Command::Design).then(|| {
                arg!(--"emit-problem" <FILE> "Also write the problems as they are solved, a JSON line for each candidate")
            })),
        Subject::Table => TableArguments::augment_args(arguments),
Subject::Book => arguments.arg(arg!(plant: <PLANT> "A plant file with a `book`")),
Subject::BookAndTables => BookArguments::augment_args(arguments),
        Subject::Model => arguments
            .arg(arg!(name: [MODEL] "The same as --model").conflicts_with("model")),
    }
}

pub fn request(command: Command, matches: &ArgMatches) -> Result<Request> {
    let text = |id: &str| matches.get_one::<String>(id).map(String::as_str);
    let mut request = Request::new(command, Document::default());
    match command.subject() {
        Subject::Spec => request.keys = spec(text("spec").unwrap_or_default())?,
        Subject::Table => {
            let given = TableArguments::from_arg_matches(matches)?;
            let source = request.table.insert(TableSource::new(TableFile::Path(given.table)));
            source.more = given.more.into_iter().map(TableFile::Path).collect();
            source.options = given.options;
            source.plant = given.plant.map(Document::read).transpose()?;
            source.recipes = given.recipes.map(TableFile::Path);
        }
        Subject::Book => request.keys.set_by_flag("plant", text("plant").into(), "PLANT")?,
        Subject::BookAndTables => {
            let given = BookArguments::from_arg_matches(matches)?;
            let mut tables = given.tables.into_iter().map(TableFile::Path);
            let source =
                request.table.insert(TableSource::new(tables.next().unwrap_or(TableFile::Book)));
            (source.more, source.options) = (tables.collect(), given.options);
            source.plant = Some(Document::read(given.plant)?);
        }
        Subject::Model => request.keys.set_by_flag("model", text("name").into(), "MODEL")?,
    }
    request.template = matches.try_get_one::<PathBuf>("template").ok().flatten().cloned();
    for flag in flags_of(command) {
        let Some(value) = value_of(&flag, matches) else { continue };
        let origin = format!("--{}", flag.get_long().unwrap_or_default());
        request.keys.set_by_flag(flag.get_id().as_str(), value, &origin)?;
    }
    let assignments = matches.try_get_many::<String>("set").ok().flatten().into_iter();
    assignments.flatten().try_for_each(|assignment| request.keys.assign(assignment, "--set"))?;
    Ok(request)
}

/// What a flag was given, as a spec would have it.
fn value_of(flag: &Arg, matches: &ArgMatches) -> Option<Value> {
    let id = flag.get_id().as_str();
    if let Ok(is_set) = matches.try_get_one::<bool>(id) {
        return is_set.filter(|is_set| **is_set).map(|_| true.into());
    }
    let texts = Vec::from_iter(matches.get_raw(id)?.map(|text| text.to_string_lossy()));
    let number = (matches.try_get_one(id).ok().flatten().and_then(|&x| Number::from_f64(x)))
        .or_else(|| Some(Number::from(*matches.try_get_one::<u64>(id).ok()??)))
        .or_else(|| Some(Number::from(*matches.try_get_one::<usize>(id).ok()??)));
    Some(number.map_or_else(|| texts.join(",").into(), Value::from))
}

fn spec(target: &str) -> Result<Document> {
    // A class such as C30/37 looks like a path too, so only an existing file or a word for an ending counts.
    let ending = Path::new(target).extension().and_then(|ending| ending.to_str());
    let is_file = Path::new(target).exists()
        || ending.is_some_and(|ending| ending.starts_with(char::is_alphabetic));
    if target == "-" {
        let text = io::read_to_string(io::stdin().take(LARGEST_INPUT)).context("standard input")?;
        return Ok(Document::parse(&text)?);
    } else if is_file {
        return Ok(Document::read(target)?);
    }
    let mut document = Document::default();
    let mut set =
        |key: &str, value: &str| document.set_by_flag(key, value.into(), "the command line");
    match target
        .parse::<StrengthClass>()
        .err()
        .and_then(|_| ExposureClass::from(target).designated_by())
    {
        Some(standard) => {
            set("concrete.standard", standard).and(set("concrete.exposure", target))?
        }
        None => set("concrete.class", target)?,
    }
    Ok(document)
}
