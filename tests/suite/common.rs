use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use mixwright::design::LimitState;
use mixwright::{Design, Document};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};

pub type Random = Xoshiro256PlusPlus;

pub const FOUR_MATERIALS: &str = r#"
[materials]
cement = { kind = "cement", density = 3100, price = 150 }
water = { kind = "water", density = 1000, price = 2 }
sand = { kind = "sand", density = 2650, price = 12 }
gravel = { kind = "coarse", density = 2650, price = 20 }
"#;

pub fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn document(text: &str, assignments: &[&str]) -> Document {
    let mut document = Document::parse(text).unwrap();
    assignments.iter().for_each(|assignment| document.assign(assignment, "--set").unwrap());
    document
}

/// A design from the sample plant, unless the text has materials.
pub fn design(text: &str, assignments: &[&str]) -> Design {
    document(text, assignments).job().unwrap().design().unwrap()
}

/// Checks a design's own recipe against the same spec.
pub fn recheck(document: &Document, design: &Design) -> Design {
    let mut document = document.clone();
    let recipe =
        design.recipe.iter().map(|line| (line.id.clone(), json!(format!("{} kg/m3", line.kg))));
    document.set("recipe", Value::Object(recipe.collect())).unwrap();
    document.job().unwrap().check().unwrap()
}

pub fn kg(design: &Design, id: &str) -> f64 {
    design.recipe.iter().find(|line| line.id == id).map_or(0.0, |line| line.kg)
}

pub fn limit<'a>(design: &'a Design, name: &str) -> &'a LimitState {
    design
        .limits
        .iter()
        .find(|limit| limit.name == name)
        .unwrap_or_else(|| panic!("no limit {name}"))
}

pub fn optimum(design: &Design) -> f64 {
    design.proof.as_ref().unwrap_or_else(|| panic!("{}", design.shortfall())).optimum
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "found {found}, expected {expected} ± {tolerance}"
    );
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    let flowing = text.split_whitespace().collect::<Vec<_>>().join(" ");
    parts.iter().for_each(|part| assert!(flowing.contains(part), "`{part}` is not in:\n{text}"));
}

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.err))
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A scratch folder that the binary runs in.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mixwright"));
        command.args(arguments).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        finish(&mut self.command(arguments))
    }
}

pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let [out, err] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Run { code: output.status.code().unwrap(), out, err }
}
