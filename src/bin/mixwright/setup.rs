//! `init`, `schema` and `completions`.

use std::path::Path;

use anyhow::{Result, bail};
use mixwright::Format;
use schemars::generate::SchemaSettings;
use schemars::schema_for;

use crate::arguments::{Schema, command_line};
use crate::ending::Ending;
use crate::files;
use crate::output::Output;

const STARTER: &str = include_str!("../../../specs/starter.toml");

pub fn init(file: Option<&Path>, output: &Output) -> Result<Ending> {
    match file.or(output.file.as_deref()) {
        Some(file) if file.is_file() => {
            bail!("{}: the file exists, and a starter spec will not replace it", file.display())
        }
        Some(file) => files::write_file(file, |out| Ok(out.write_all(STARTER.as_bytes())?))?,
        None => output.write_text(STARTER)?,
    }
    Ok(Ending::Done)
}

pub fn schema(of: Schema, output: &Output) -> Result<Ending> {
    output.format(&[Format::Json])?;
    let schema = match of {
        Schema::Spec => schema_for!(mixwright::Spec),
        Schema::Problem => schema_for!(mixwright::solver::Problem),
        Schema::Design => SchemaSettings::default()
            .for_serialize()
            .into_generator()
            .into_root_schema_for::<mixwright::Design>(),
    };
    output.write_text(format!("{:#}\n", schema.as_value()))?;
    Ok(Ending::Done)
}

pub fn completions(shell: clap_complete::Shell, output: &Output) -> Result<Ending> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command_line(), "mixwright", &mut script);
    output.write_text(script)?;
    Ok(Ending::Done)
}
