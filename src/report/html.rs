//! Renders a report as one self-contained page.

use minijinja::Environment;

use super::Report;

impl Report {
    /// One HTML file with no outside references, laid out for A4 and Letter.
    pub fn to_html(&self) -> String {
        // The name's ending turns on the escaping of every value.
        let page = Environment::new().render_named_str(
            "page.html",
            include_str!("page.html"),
            minijinja::value::Serde(self),
        );
        page.expect("the template is tested") + "\n"
    }
}
