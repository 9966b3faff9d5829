//! Each standard's limits and target strengths, against published figures.

use mixwright::{Design, Specimen, StrengthClass, Verdict};

use crate::common::{Scratch, assert_contains, assert_near, design, document, kg, limit};

const PSI: f64 = 0.006_894_757;

/// The 2019 network has no margin of its own, so its required mean is the standard's, on cylinders.
fn cylinder_target(class: &str, std_dev: &str) -> f64 {
    design(
        "model = 'ziolkowski-2019'\nbrief = true",
        &[&format!("concrete.class={class}"), &format!("concrete.std_dev={std_dev}")],
    )
    .strength
    .required
}

#[test]
fn required_average_strengths_match_published_examples() {
    assert_near(cylinder_target("5500 psi", "400 psi") / PSI, 6036.0, 0.5);
    assert_near(cylinder_target("3000 psi", "350 psi") / PSI, 3469.0, 0.5);
    // 3.5 MPa from 20 tests counts 1.08 times.
    assert_near(cylinder_target("30 MPa", "3.78"), 35.31, 0.005);
    assert_near(cylinder_target("40 MPa", "4"), 45.36, 0.005);
    assert_near(cylinder_target("C30/37", "4"), 38.0, 1e-9);
    // IS 10262:2019, annex A, on cubes.
    assert_near(
        design("model = 'bolomey'\nconcrete.class = 'M40'", &[]).strength.required,
        48.25,
        1e-9,
    );
}

#[test]
fn cubes_and_cylinders_are_kept_apart() {
    let class = |text: &str| text.parse::<StrengthClass>();
    assert_eq!(class("M20").unwrap().on(Specimen::Cylinder), 16.0);
    assert_eq!(class("20 MPa").unwrap().on(Specimen::Cube), 25.0);
    assert_contains(&class("C30").unwrap_err(), &["ambiguous", "C30/37", "C25/30"]);
    assert_contains(&class("C30/35").unwrap_err(), &["no class", "C30/37"]);
    for text in ["30", "", "M", "C", "-30 MPa", "4000 MPa", "30 psi", "Mnan"] {
        assert!(class(text).is_err(), "{text}");
    }
    assert_eq!(class("4,000 PSI"), class("4000 psi"));
    assert_eq!(class(" c 30 / 37"), class("C30/37"));
    let [network, bolomey] = ["builtin", "bolomey"]
        .map(|model| design("concrete.class = 'M30'", &[&format!("model={model}")]).strength);
    assert_eq!((network.characteristic, bolomey.characteristic), (Some(25.0), Some(30.0)));
}

/// Checks 1 m³ with these binders and 165 kg of water.
fn checked(
    standard: &str,
    exposure: &str,
    cement_type: &str,
    [cement, ash, fume]: [f64; 3],
) -> Design {
    let aggregate = 2.65 * (980.0 - 165.0 - cement / 3.1 - (ash + fume) / 2.2);
    let spec = format!(
        "concrete = {{ class = 'C30/37', standard = '{standard}', exposure = ['{exposure}'] }}
        recipe = {{ cement = {cement}, ash = {ash}, fume = {fume}, water = 165, gravel = {aggregate} }}
        [materials]
        cement = {{ kind = 'cement', type = '{cement_type}', density = 3100, price = 150 }}
        ash = {{ kind = 'fly_ash', density = 2200, price = 40 }}
        fume = {{ kind = 'silica_fume', density = 2200, price = 400 }}
        water = {{ kind = 'water', density = 1000, price = 2 }}
        gravel = {{ kind = 'coarse', density = 2650, price = 20 }}"
    );
    document(&spec, &[]).job().unwrap().check().unwrap()
}

#[test]
fn additions_count_by_their_k_values_up_to_their_caps() {
    let counted = |design: Design| 165.0 / design.water_cement.unwrap();
    assert_near(counted(checked("EN 206", "XC4", "CEM I", [300.0, 100.0, 0.0])), 339.6, 1e-9);
    assert_near(counted(checked("EN 206", "XC4", "CEM II/A-S", [300.0, 100.0, 0.0])), 330.0, 1e-9);
    assert_near(counted(checked("EN 206", "XC4", "CEM III/A", [300.0, 100.0, 0.0])), 300.0, 1e-9);
    assert_near(counted(checked("DIN 1045-2", "XC4", "CEM I", [300.0, 120.0, 20.0])), 359.6, 1e-9);
    assert_near(counted(checked("ACI 318", "W2", "Type I", [300.0, 120.0, 20.0])), 440.0, 1e-9);
}

#[test]
fn the_caps_of_f3_count_what_a_blended_cement_holds() {
    let share = |cement_type| {
        limit(&checked("ACI 318", "F3", cement_type, [320.0, 80.0, 0.0]), "F3.fly_ash").clone()
    };
    assert_eq!((share("Type I").value, share("Type I").met), (Some(20.0), true));
    assert!(share("Type IP").fails());
}

#[test]
fn the_strictest_exposure_governs_and_raises_the_class() {
    let design = design(
        "concrete = { class = 'C20/25', exposure = 'xc4, XD3; XF1', consistency = 'S2' }",
        &[],
    );
    assert_eq!(design.job.class.unwrap().to_string(), "C35/45");
    assert_contains(&design.notes.join(" "), &["XD3 raises the class from C20/25 to C35/45"]);
    assert_eq!(
        (limit(&design, "water_cement").max, limit(&design, "equivalent_cement").min),
        (Some(0.45), Some(320.0))
    );
    assert_eq!(limit(&design, "water_cement").source, "EN 206:2013+A2:2021, Table F.1, XD3");
}

#[test]
fn air_follows_the_standard_and_the_aggregate() {
    assert_eq!(
        design("concrete = { class = 'C25/30', standard = 'din 1045-2', exposure = 'XF2' }", &[])
            .air,
        6.0
    );
    let aci = design("concrete = { class = '3000 psi', exposure = 'F1' }", &[]);
    assert_eq!((aci.air, aci.job.class.unwrap().to_string()), (5.5, "3500 psi".to_owned()));
    assert_eq!(
        design("concrete = { class = 'C25/30', exposure = 'XF2', air = 3 }", &[]).conflict,
        ["air"]
    );
}

#[test]
fn is_456_tells_plain_from_reinforced() {
    let least = |more: &[&str]| {
        limit(
            &design("concrete = { class = 'M25', exposure = 'Very Severe' }", more),
            "equivalent_cement",
        )
        .min
    };
    assert_eq!(
        (
            least(&["concrete.max_aggregate=8"]),
            least(&["concrete.max_aggregate=8", "concrete.reinforced=false"])
        ),
        (Some(380.0), Some(300.0))
    );
    assert_eq!(design("concrete.class = 'M15'", &[]).job.class.unwrap().to_string(), "M20");
}

#[test]
fn sulfates_need_a_resisting_cement() {
    let spec = "concrete = { class = 'C30/37', exposure = 'XA2' }";
    assert!(kg(&design(spec, &[]), "cem_i_sr") > 0.0);
    assert!(kg(&design(spec, &["concrete.sulfates=false"]), "cem_i") > 0.0);
    assert_ne!(checked("ACI 318", "S1", "Type I/II", [400.0, 0.0, 0.0]).status, Verdict::Fail);
    assert!(
        limit(&checked("ACI 318", "S2", "Type I/II", [400.0, 0.0, 0.0]), "sulfate_resistance")
            .fails()
    );
}

#[test]
fn an_annex_changes_its_base_and_its_faults_are_located() {
    let scratch = Scratch::new();
    scratch.write(
        "job/spec.toml",
        "concrete = { class = 'C25/30', standard = 'annex.toml', exposure = ['XC2', 'XC1'] }",
    );
    scratch.write(
        "job/annex.toml",
        "name = 'Annex 2026'\nbase = 'EN 206'\n[exposure]\nxc2 = { water_cement = 0.52 }",
    );
    let design = mixwright::Document::read(scratch.path("job/spec.toml"))
        .unwrap()
        .job()
        .unwrap()
        .design()
        .unwrap();
    assert_eq!(
        (limit(&design, "water_cement").max, limit(&design, "equivalent_cement").min),
        (Some(0.52), Some(260.0))
    );
    assert_eq!(limit(&design, "water_cement").source, "Annex 2026, xc2");
    scratch.write("job/annex.toml", "name = 'Annex'\n[exposure]\nXC2 = { water_cement = 52 }");
    assert_contains(
        &scratch.run(&["design", "job/spec.toml"]).err,
        &["annex.toml:3: exposure.XC2.water_cement: expected 0.2 to 1.5"],
    );
}
