//! Renders a report as one self-contained page, or as a part of the app's.

use std::sync::LazyLock;

use minijinja::value::Serde;
use minijinja::{Environment, Value};
use serde::Serialize;

use super::Report;

/// The names' endings turn on the escaping of every value.
static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut templates = Environment::new();
    for (name, text) in
        [("page.html", include_str!("page.html")), ("blocks.html", include_str!("blocks.html"))]
    {
        templates.add_template(name, text).expect("the templates are tested");
    }
    templates.add_filter("json", |value: Value| serde_json::to_string(&value).unwrap_or_default());
    templates
});

#[derive(Serialize)]
struct Layout<'a> {
    report: &'a Report,
    most_rows: Option<usize>,
}

impl Report {
    /// One HTML file with no outside references, laid out for A4 and Letter.
    pub fn to_html(&self) -> String {
        self.render("page.html", None) + "\n"
    }

    /// The page's body alone, with no more rows in a table than a browser lays out at once.
    pub(crate) fn to_fragment(&self) -> String {
        self.render("blocks.html", Some(500))
    }

    fn render(&self, template: &str, most_rows: Option<usize>) -> String {
        let layout = Serde(Layout { report: self, most_rows });
        let page = TEMPLATES.get_template(template).and_then(|template| template.render(layout));
        page.expect("the templates are tested")
    }
}
