//! The flags that commands have of their own. The id of each is the key of a request that it sets.

use clap::{Arg, Args, arg, value_parser};

/// The flags of a type of options, which a request has under the key `table`.
pub fn of<Options: Args>(table: &str) -> Vec<Arg> {
    let keyed = |flag: &Arg| flag.clone().id(format!("{table}.{}", flag.get_id()));
    Options::augment_args(clap::Command::new("")).get_arguments().map(keyed).collect()
}
/// The same for options that are keys of the request itself.
pub fn at_top<Options: Args>() -> Vec<Arg> {
    Options::augment_args(clap::Command::new("")).get_arguments().cloned().collect()
}

pub fn measured() -> Vec<Arg> {
    vec![
        arg!(--slump <SLUMP> "The batch's measured slump in mm, or with its unit")
            .id("measured.slump"),
        arg!(--flow <FLOW> "The batch's measured flow in mm, in place of its slump")
            .id("measured.flow")
            .conflicts_with("measured.slump"),
        arg!(--air <PERCENT> "Its measured air, in % of the volume").id("measured.air"),
        arg!(--density <DENSITY> "Its measured density in kg/m³, or with its unit: \"145 lb/ft3\"")
            .id("measured.density"),
    ]
}

pub fn model() -> Vec<Arg> {
    vec![
        arg!(--model <NAME_OR_FILE> "builtin, bolomey, feret, ziolkowski-2019, or a model file [default: builtin]"),
    ]
}

/// What a fitted model says of itself.
pub fn provenance() -> Vec<Arg> {
    vec![
        arg!(--name <NAME> "The model's name [default: that of its file]").id("training.name"),
        arg!(--data <TEXT> "Where the results come from [default: the table's name]").id("training.data"),
        arg!(--credit <TEXT> "Who must be credited for them").id("training.credit"),
        arg!(--"cement-class" <CLASS> "The strength class of the cement in the results: 32.5, 42.5 or 52.5 [default: the table's, or 42.5]")
            .id("training.cement_class")
            .value_parser(value_parser!(f64)),
    ]
}

pub fn method() -> Vec<Arg> {
    vec![
        arg!(--method <METHOD> "monotone, or a paper's procedure: 2019, mlm1 to mlm5, or 2023 for all five depths [default: monotone]")
            .id("training.method"),
        arg!(--seed <SEED> "The same results and seed give the same model [default: 1]")
            .id("training.seed")
            .value_parser(value_parser!(u64)),
    ]
}
