//! A model's view of a stock, with the responses that were last asked of it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::build::Outlook;
use super::stock::Stock;
use super::value::{Conditions, Response};
use crate::model::loaded::Model;

const MOST_RESPONSES: usize = 128;

/// The cements, the conditions without their air, and the outlook.
type Asked = (Vec<usize>, Conditions, Outlook);

#[derive(Debug)]
pub struct View {
    pub model: Model,
    pub is_textbook: bool,
    pub stock: Arc<Stock>,
    responses: Mutex<VecDeque<(Asked, Response)>>,
}

impl View {
    pub fn new(model: &Model, materials: &[crate::concrete::Material], is_textbook: bool) -> Self {
        let stock = Arc::new(model.stock(materials, is_textbook));
        Self { model: model.clone(), is_textbook, stock, responses: Mutex::default() }
    }

    /// For recipes that may hold the materials `cements`.
    pub fn response(
        &self,
        cements: &[usize],
        conditions: &Conditions,
        outlook: &Outlook,
    ) -> Response {
        let (known, airless) = (
            || self.responses.lock().unwrap_or_else(PoisonError::into_inner),
            Conditions { air: 0.0, ..*conditions },
        );
        let is_it = |(asked, _): &&(Asked, Response)| {
            asked.0 == cements && asked.1 == airless && asked.2 == *outlook
        };
        if let Some((_, response)) = known().iter().find(is_it) {
            return response.with_air(conditions.air);
        }
        let (response, mut known) =
            (self.model.response(&self.stock, cements, conditions, outlook), known());
        known.truncate(MOST_RESPONSES - 1);
        known.push_front(((cements.to_vec(), airless, *outlook), response.clone()));
        response
    }
}
