//! `control`.

use anyhow::Result;

use crate::Ending;
use crate::arguments::ControlArguments;
use crate::output::{Format, Output};

pub fn control(arguments: &ControlArguments, output: &Output) -> Result<Ending> {
    let format = output.format(&[Format::Table, Format::Json, Format::Html])?;
    let control = crate::lab::source(&arguments.table, &[], output)?.control(&arguments.options)?;
    output.write_result(format, &control)?;
    Ok(if control.conforms { Ending::Done } else { Ending::NoRecipe })
}
