//! `design`, `check` and `adjust`.

use std::borrow::Cow;

use schemars::SchemaGenerator;

use crate::design::{Design, Verdict};
use crate::engine::content::{Content, Output};
use crate::engine::definition::{Call, Definition, Subject};
use crate::engine::format::Format::{self, *};
use crate::erp::BatchRecipe;
use crate::error::{Error, ErrorKind, Result};
#[cfg(feature = "report")]
use crate::report::Report;
use crate::sheet::CsvRows;
use crate::spec::{Job, Spec};

pub const DESIGN: Definition = Definition {
    subject: Subject::Spec,
    #[cfg(feature = "cli")]
    flags: Vec::new,
    formats: &[Table, Json, Csv, Html, Submittal, Ticket, Bom, Odoo, Odoo20, Erpnext, Batch, View],
    is_quick: true,
    request_schema: SchemaGenerator::subschema_for::<Spec>,
    answer_schema: SchemaGenerator::subschema_for::<Design>,
    example: "id = 7\nbrief = true\nconcrete = { class = 'C25/30', exposure = ['XC2'] }",
    run: |call| answer(call, |job| call.base.shelf.design(job)),
};

pub const CHECK: Definition = Definition {
    example: "concrete.class = 'C20/25'
        recipe = { cem_i = 320, water = 175, sand = 760, gravel_8 = 300, gravel_16 = 790 }",
    run: |call| answer(call, |job| job.check()),
    ..DESIGN
};

pub const ADJUST: Definition = Definition {
    #[cfg(feature = "cli")]
    flags: crate::engine::flags::measured,
    example: "concrete.class = 'C20/25'\nmeasured.slump = 80
        recipe = { cem_i = 320, water = 175, sand = 760, gravel_8 = 300, gravel_16 = 790 }",
    run: |call| answer(call, |job| job.adjust()),
    ..DESIGN
};

fn answer(call: &Call<'_>, work: impl Fn(Job) -> Result<Design>) -> Result<Box<dyn Content>> {
    let mut keys = Cow::Borrowed(call.keys);
    if call.format == Some(Submittal) {
        keys.to_mut().set("brief", false.into())?;
    }
    let job = call.base.job(&keys, call.model)?.limited_to(&call.allowance);
    Ok(Box::new(work(job).map_err(|error| keys.locate(error))?))
}

impl Content for Design {
    fn write(&self, format: Format, output: Output<'_>) -> Result<()> {
        // These formats cannot say that a recipe is missing or breaks a rule, and so would pass for a
        // good one. Nor is a recipe that is only unproven for the mixer or the ERP.
        let is_true = match format {
            Json => return output.json(self),
            Csv | Submittal | Ticket => self.succeeded() || self.status == Verdict::Unproven,
            _ => self.succeeded(),
        };
        match (format, format.layout()) {
            _ if !is_true => Err(Error::new(ErrorKind::NoRecipe, self.shortfall())),
            (_, Some(layout)) => output.bytes(CsvRows::of(
                [vec![layout.headers()], self.bill(&self.product(), layout)].concat(),
            )),
            (Csv, _) => output.bytes(self.to_csv()),
            #[cfg(feature = "report")]
            (Submittal, _) => match Report::submittal(self) {
                Some(page) => output.bytes(page.to_html()),
                None => Err(Error::invalid("brief", "a submittal cannot be brief")),
            },
            #[cfg(feature = "report")]
            (Ticket, _) => match self.ticket {
                Some(_) => output.bytes(Report::ticket(self).to_html()),
                None => Err(Error::invalid("batch.volume", "a ticket needs this key")),
            },
            _ => Err(format.not_built()),
        }
    }

    #[cfg(feature = "report")]
    fn report(&self) -> Result<Report> {
        Ok(self.into())
    }

    fn shortfall(&self) -> Option<String> {
        (!self.succeeded()).then(|| Design::shortfall(self))
    }

    fn for_batching(&self) -> Result<Vec<BatchRecipe>> {
        Ok(Vec::from_iter(self.succeeded().then(|| BatchRecipe::of_design(self.product(), self))))
    }

    fn remarks(&self, format: Format, _: bool) -> Vec<String> {
        if matches!(format, Table | Json | Html | Ticket | View) {
            return Vec::new();
        }
        let assumed = format.layout().and_then(|layout| self.assumed_in_bill(layout));
        assumed.iter().chain(&self.warnings).map(|each| format!("warning: {each}")).collect()
    }
}
