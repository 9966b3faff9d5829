//! A plant file that is being edited, and so comes with the request.

use std::sync::Arc;

use super::Document;
use crate::error::{Result, ensure};
use crate::text::Source;

const KEY: &str = "draft_plant";

impl Document {
    /// Takes the materials from the table `draft_plant`, exactly as if a file held it.
    pub(crate) fn adopt_draft_plant(&mut self) -> Result<()> {
        let Some(plant) = self.take(KEY)? else { return Ok(()) };
        ensure!(self.get("materials").is_none(), KEY, "give this or `materials`, not both");
        self.adopt_plant(
            plant,
            Some(Arc::new(Source::new(Some(KEY.to_owned()), ""))),
            &self.files.clone(),
        )
    }
}
