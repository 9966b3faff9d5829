//! The tests of the library and of the command line, as one binary.

mod batch;
mod calibration;
mod check;
mod choices;
mod cli;
mod common;
mod control;
mod design;
mod docs;
mod doors;
mod lab;
mod lists;
mod model;
mod paperwork;
mod plants;
mod provisions;
mod random_specs;
mod reasons;
mod register;
mod serve;
mod simulated;
mod solver;
mod specs;
mod standards;
mod study;
mod three_equations;
