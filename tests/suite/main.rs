//! The tests of the library and of the command line, as one binary.

mod batch;
mod check;
mod cli;
mod common;
mod design;
mod docs;
mod lab;
mod model;
mod random_specs;
mod reasons;
mod solver;
mod specs;
mod standards;
mod three_equations;
