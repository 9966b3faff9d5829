//! Studies, each against single designs.

use calamine::{Data, Reader};
use mixwright::study::{Cell, Findings, StudyRow};
use mixwright::{Design, Document, Study, Verdict};
use serde_json::Value;

use crate::common::{
    Scratch, assert_contains, assert_near, design, document, kg, optimum, recheck, root,
};

const JOB: &str = "concrete = { class = 'C30/37', exposure = ['XC4'] }\n";

struct Done {
    columns: Vec<String>,
    rows: Vec<StudyRow>,
    findings: Findings,
}

impl Done {
    fn cell(&self, row: usize, column: &str) -> &Cell {
        &self.rows[row].cells[self.columns.iter().position(|name| name == column).unwrap()]
    }

    fn number(&self, row: usize, column: &str) -> f64 {
        let Cell::Number(number) = self.cell(row, column) else {
            panic!("{column} of row {row} is no number")
        };
        *number
    }

    fn design(&self, row: usize) -> &Design {
        self.rows[row].design.as_ref().unwrap()
    }

    fn figure(&self, pointer: &str) -> Value {
        serde_json::json!(self.findings).pointer(pointer).unwrap().clone()
    }
}

fn finish(document: &Document) -> Done {
    let study = Study::new(document).unwrap();
    let (rows, findings) = study.collect();
    assert!(rows.iter().all(|row| row.cells.len() == study.columns().len()));
    Done { columns: study.columns(), rows, findings }
}

fn run(study: &str) -> Done {
    finish(&document(&format!("{JOB}{study}"), &[]))
}

#[test]
fn each_row_of_a_grid_is_the_single_design() {
    let done = run(
        "[study.vary]\n'concrete.class' = ['C30/37', 'C60/75']\nmaterials.pce.price = { from = 1.1, to = 1.7, step = 0.3 }",
    );
    assert_eq!(
        done.columns[..7],
        ["concrete.class", "materials.pce.price", "status", "cost", "optimum", "co2", "cem_i"]
    );
    assert_eq!(done.rows.len(), 6);
    for (row, price) in [1.1, 1.4, 1.7].into_iter().enumerate() {
        let single = design(JOB, &[&format!("materials.pce.price={price}")]);
        assert_eq!(
            (done.number(row, "materials.pce.price"), done.number(row, "ash")),
            (price, kg(&single, "ash"))
        );
        assert_near(done.number(row, "optimum"), optimum(&single), 1e-6);
        assert_eq!(done.cell(row + 3, "status"), &"infeasible".into());
        assert!(
            matches!(done.cell(row + 3, "reason"), Cell::Text(reason) if reason.contains("strength"))
        );
    }
}

#[test]
fn a_change_of_kind_is_placed_between_the_cases() {
    let done = run("study.vary.'materials.ggbs.price' = [140, 20]");
    let at = done.number(1, "change_at");
    assert!(matches!(done.cell(1, "change"), Cell::Text(change) if change.contains("ggbs enters")));
    let slag = |price: f64| kg(&design(JOB, &[&format!("materials.ggbs.price={price}")]), "ggbs");
    assert!(slag(at + 1.0) == 0.0 && slag(at - 1.0) > 0.0);
}

#[test]
fn scenarios_change_only_their_own_keys_and_a_clash_is_a_row() {
    let done = run(
        "limits.cement.max = 400\n[study]\nscenarios = [{ name = 'a' }, { name = 'b', consistency = 'S1', materials.ash.max = 0 }]\nvary.'limits.cement.min' = [0, 450]",
    );
    assert_eq!(
        done.design(2).cost,
        design(JOB, &["concrete.consistency=S1", "materials.ash.max=0"]).cost
    );
    assert_eq!((done.cell(1, "status"), done.rows[3].label.as_str()), (&"error".into(), "b 450"));
}

#[test]
fn a_mistyped_study_is_refused_with_its_line() {
    let faults = [
        (
            "[study.vary]\n'materials.ash.prise' = [1, 2]",
            "line 3: study.vary.materials.ash.prise: unknown key `prise`; did you mean `price`?",
        ),
        ("[study.vary]\n'materials.ashes.price' = [1, 2]", "unknown material `ashes`"),
        (
            "[study.vary]\n'concrete.exposure' = ['XC1', 'XC7']",
            "line 3: study.vary.concrete.exposure: `XC7` is no exposure class",
        ),
        ("[study.vary]\n'concrete.age' = { from = 56, to = 28, step = 7 }", "does not lead"),
        (
            "[study.vary]\n'concrete.std_dev' = { from = 0, to = 9, step = 1e-12 }",
            "the limit is 10000000",
        ),
        ("[study.scenarios]\nx = { clas = 'M30' }", "line 3: study.scenarios.x.clas: unknown key"),
        ("[study]\npareto = 5\nvary.age = [28]", "exactly one kind"),
        (
            "[study.risk.prices]\nash = { min = 9, max = 1 }",
            "line 3: study.risk.prices.ash: expected min ≤ max",
        ),
    ];
    for (study, message) in faults {
        assert_contains(
            &Study::new(&document(&format!("{JOB}{study}"), &[])).err().unwrap().to_string(),
            &[message],
        );
    }
}

#[test]
fn the_front_is_the_cheapest_under_each_cap() {
    let done = run("study.pareto = 5");
    assert_near(done.number(0, "optimum"), optimum(&design(JOB, &[])), 0.01);
    assert_near(done.number(4, "co2"), optimum(&design(JOB, &["objective.minimise=co2"])), 1.0);
    for row in 1..5 {
        let (cap, before) = (done.number(row, "co2_limit"), done.number(row - 1, "co2_limit"));
        assert!(done.design(row).status == Verdict::Optimal && done.number(row, "co2") <= cap);
        assert_near(
            done.number(row, "optimum"),
            optimum(&design(JOB, &[&format!("limits.co2.max={cap}")])),
            1e-6,
        );
        let slope = 1000.0 * (done.number(row, "optimum") - done.number(row - 1, "optimum"))
            / (before - cap);
        assert_near(done.number(row, "cost_per_tonne_avoided"), slope, 0.02 * slope + 0.1);
    }
}

#[test]
fn price_risk_matches_what_a_fixed_recipe_would_cost() {
    // Water's price moves no recipe, and sand's hardly does: cost is then linear in them.
    let done = run(
        "[study.risk]\nsamples = 600\nprices = { water = { min = 1, max = 3 }, sand = { std_dev = 0.3 } }",
    );
    let base = design(JOB, &[]);
    assert_near(done.figure("/cost/mean").as_f64().unwrap(), optimum(&base), 0.04);
    let expected =
        (0.3 * kg(&base, "sand") / 1000.0).hypot(2.0 / 12_f64.sqrt() * kg(&base, "water") / 1000.0);
    assert_near(done.figure("/cost/std_dev").as_f64().unwrap(), expected, 0.08 * expected);
    assert_eq!(done.figure("/price_that_matters_most"), "sand");

    let dear = run("[study.risk]\nsamples = 2\nprices.ash = { min = 300, max = 300 }");
    let kept = optimum(&base) + 0.255 * kg(&base, "ash");
    assert_near(
        dear.number(0, "regret"),
        kept - optimum(&design(JOB, &["materials.ash.price=300"])),
        0.3,
    );
}

const TWO_PRODUCTS: &str = "[study.order_book]\nproducts = [{ name = 'a', volume = 1000 }, { name = 'b', volume = 2000, class = 'C20/25', exposure = [] }]\n";

#[test]
fn a_tiny_order_book_agrees_with_trying_every_split() {
    // Ash that is free and has no rival is worth having more of.
    let scarce = ["materials.ash.price=0", "materials.ggbs.max=0", "materials.cem_ii.max=0"];
    let done = finish(&document(&format!("{JOB}{TWO_PRODUCTS}supply.ash = 120"), &scarce));
    let total = |tonnes: f64| {
        let split = |first: f64| {
            let cost = |kg: f64, more: &[&str]| {
                optimum(&design(
                    JOB,
                    &[
                        &["brief=true", format!("materials.ash.max={kg}").as_str()],
                        &scarce[..],
                        more,
                    ]
                    .concat(),
                ))
            };
            1000.0 * cost(first, &[])
                + 2000.0
                    * cost(
                        (tonnes - first) / 2.0,
                        &["concrete.class=C20/25", "concrete.exposure=[]"],
                    )
        };
        (0..=110).map(|first| split(f64::from(first))).fold(f64::INFINITY, f64::min)
    };
    let best = total(120.0);
    assert_eq!(done.figure("/status"), "optimal");
    assert!(done.figure("/bound").as_f64().unwrap() <= best);
    assert_near(done.figure("/total_cost").as_f64().unwrap(), best, 0.002 * best);
    assert!(kg(done.design(0), "ash") + 2.0 * kg(done.design(1), "ash") <= 120.0);
    let value = (total(116.0) - total(124.0)) / 8.0;
    assert!(value > 1.0);
    assert_near(
        done.figure("/scarce/ash/value_of_one_more_tonne").as_f64().unwrap(),
        value,
        0.25 * value,
    );
    assert_eq!(recheck(&document(JOB, &[]), done.design(0)).status, Verdict::Pass);
}

#[test]
fn a_long_book_costs_as_much_as_the_short_one_that_it_repeats() {
    let pair = "{ volume = 4 }, { volume = 8, class = 'C20/25', exposure = [] },";
    let long =
        run(&format!("[study.order_book]\nproducts = [{}]\nsupply.ash = 120", pair.repeat(250)));
    let short =
        run(&format!("{TWO_PRODUCTS}supply.ash = 120")).figure("/total_cost").as_f64().unwrap();
    assert_near(long.figure("/total_cost").as_f64().unwrap(), short, 0.002 * short);
    let ash: f64 = (0..500).map(|row| long.number(row, "volume") * long.number(row, "ash")).sum();
    assert!(long.figure("/status") == "optimal" && ash <= 120_000.001);
}

#[test]
fn a_carbon_budget_is_kept_or_proven_too_small() {
    let kept = run(&format!("{TWO_PRODUCTS}carbon_budget = 600"));
    assert!(
        kept.findings.succeeded && kept.number(0, "co2") + 2.0 * kept.number(1, "co2") <= 600.0
    );
    let broken = run(&format!("{TWO_PRODUCTS}carbon_budget = 300"));
    assert_eq!((broken.figure("/status"), broken.findings.succeeded), ("infeasible".into(), false));
    let least =
        |more: &[&str]| optimum(&design(JOB, &[&["objective.minimise=co2"], more].concat()));
    let needed = least(&[]) + 2.0 * least(&["concrete.class=C20/25", "concrete.exposure=[]"]);
    assert_near(broken.figure("/scarce/co2/least_needed").as_f64().unwrap(), needed, 0.1);

    // Each of these two is enough alone, but not with the other.
    let book = |budget: f64, slag: f64| {
        run(&format!("{TWO_PRODUCTS}carbon_budget = {budget}\nsupply.ggbs = {slag}"))
    };
    let both = book(1.1 * needed, 10.0);
    let [budget, slag] = ["co2", "ggbs"]
        .map(|id| both.figure(&format!("/scarce/{id}/least_needed")).as_f64().unwrap());
    assert!(!both.findings.succeeded && !book(0.99 * budget, 10.0).findings.succeeded);
    assert!(book(1.01 * budget, 10.0).findings.succeeded);
    assert_eq!(book(1.1 * needed, 0.98 * slag).figure("/status"), "infeasible");
    assert!(book(1.1 * needed, 1.25 * slag).findings.succeeded);
}

#[test]
fn a_book_with_a_product_out_of_reach_is_infeasible_and_the_rest_is_designed() {
    let one = run(&TWO_PRODUCTS.replace("C20/25", "C80/95"));
    assert_eq!(
        (one.figure("/status"), one.design(0).status),
        ("infeasible".into(), Verdict::Optimal)
    );
    let both =
        run(&TWO_PRODUCTS.replace("C20/25", "C80/95").replace("1000", "1000, class = 'C80/95'"));
    assert_eq!(
        (both.figure("/status"), both.figure("/without_a_recipe")),
        ("infeasible".into(), 2.into())
    );
}

#[test]
fn a_us_study_is_printed_in_us_units_and_written_in_si() {
    let scratch = Scratch::new();
    let job = "units = 'us'\nconcrete.class = '4000 psi'\n";
    scratch.write(
        "spec.toml",
        format!("{job}[study.order_book]\nproducts = [{{ volume = 1000 }}]\nsupply.ash = 500"),
    );
    let single = design(job, &[]);
    let printed = scratch.run(&["study", "spec.toml"]).out;
    let cost = format!(" {:.2} ", single.cost.unwrap() * 0.764_555);
    assert_contains(&printed, &["lb/yd³", " 1000 ", "500 short tons", &cost]);
    let written = scratch.run(&["study", "spec.toml", "--format", "json"]).json();
    assert_near(written["summary"]["scarce"]["ash"]["supply"].as_f64().unwrap(), 453.592, 1e-3);
}

#[test]
fn an_audit_checks_each_row_as_it_was_saved() {
    let scratch = Scratch::new();
    let spec = scratch.write("spec.toml", "study.audit = 'recipes.csv'");
    let table = "Plant 2\n\nProduct;Volume (m3/year);Class;Exposure;CEM I 42.5 R;ash;Water;sand;gravel_16;pce\nWalls;14.000;C30/37;XC4, XF1;335;60;168;735;1.040;4,5\nThin;500;C30/37;XC4;250;;178;820;1.095;2\n";
    scratch.write("recipes.csv", table);
    let done = finish(&Document::read(&spec).unwrap());
    let recipe = "recipe={cem_i=335,ash=60,water=168,sand=735,gravel_16=1040,pce=4.5}";
    let single = document(JOB, &[recipe]).job().unwrap().check().unwrap();
    assert_near(done.number(0, "saving_a_year"), 14_000.0 * single.saving().unwrap(), 1e-3);
    assert!(
        matches!(done.cell(1, "fails_on"), Cell::Text(names) if names.contains("water_cement"))
    );
    assert_eq!((done.figure("/pass"), done.figure("/fail")), (1.into(), 1.into()));
    for (sound, faulty, message) in [
        (";ash;", ";asch;", "recipes.csv:3: unknown column `asch`"),
        ("Thin;500;C30/37", "Thin;500;C30", "recipes.csv:5: concrete.class"),
    ] {
        scratch.write("recipes.csv", table.replace(sound, faulty));
        assert_contains(&scratch.run(&["study", "spec.toml"]).err, &[message]);
    }
}

#[test]
fn every_shipped_study_gives_the_same_on_any_thread_count() {
    let scratch = Scratch::new();
    let paths =
        std::fs::read_dir(root().join("specs/studies")).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().unwrap() == "toml") {
        let run =
            |flags: &[&str]| scratch.run(&[&["study", path.to_str().unwrap()], flags].concat());
        let [one, three] =
            ["1", "3"].map(|threads| run(&["--format", "json", "--threads", threads]));
        assert_eq!((one.code, &one.out), (0, &three.out), "{path:?}: {}", one.err);
        assert_eq!(
            run(&["--format", "csv"]).out.lines().count(),
            1 + one.json()["rows"].as_array().unwrap().len()
        );
        assert_contains(&run(&["--format", "html"]).out, &["<svg", "<table"]);
    }
}

#[test]
fn text_stays_text_in_spreadsheets() {
    let scratch = Scratch::new();
    scratch.write("spec.toml", format!("{JOB}study.scenarios.'=1+1' = {{}}"));
    assert_contains(
        &scratch.run(&["study", "spec.toml", "--format", "csv"]).out,
        &["'=1+1,optimal"],
    );
    let hostile = "materials.<b>_<i>={kind='filler',density=2700,price=1,min=5}";
    let page = scratch.run(&["study", "spec.toml", "--format", "html", "--set", hostile]).out;
    assert_contains(&page, &["&lt;b&gt;_<wbr>&lt;i&gt;"]);
    assert_eq!(scratch.run(&["study", "spec.toml", "-o", "out.xlsx"]).code, 0);
    let mut workbook = calamine::open_workbook_auto(scratch.path("out.xlsx")).unwrap();
    let cases = workbook.worksheet_range("Cases").unwrap();
    assert_eq!(
        (&cases[(1, 0)], &cases[(1, 2)]),
        (&Data::String("=1+1".to_owned()), &Data::Float(design(JOB, &[]).cost.unwrap()))
    );
    assert!(workbook.worksheet_formula("Cases").unwrap().is_empty());
}

#[cfg(unix)]
#[test]
fn an_interrupted_study_leaves_whole_rows_and_the_earlier_result() {
    let scratch = Scratch::new();
    scratch.write(
        "spec.toml",
        format!("{JOB}study.vary.'materials.sand.price' = {{ from = 10, to = 20, step = 1e-5 }}"),
    );
    scratch.write("out.csv", "earlier");
    let mut child = scratch
        .command(&["study", "spec.toml", "-o", "out.csv"])
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let partial = || {
        let paths = std::fs::read_dir(scratch.path("")).unwrap().map(|entry| entry.unwrap().path());
        paths
            .filter(|path| path.extension().unwrap() == "partial")
            .find_map(|path| std::fs::read_to_string(path).ok().filter(|text| !text.is_empty()))
    };
    while partial().is_none() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .status()
        .unwrap();
    assert_eq!(
        (child.wait().unwrap().code(), scratch.read("out.csv").as_str()),
        (Some(130), "earlier")
    );
    let rows = partial().unwrap();
    assert!(rows.ends_with('\n') && rows.lines().all(|row| row.split(',').count() == 21));
}
