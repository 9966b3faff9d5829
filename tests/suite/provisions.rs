//! The rules on materials that people sign for, consistencies and uses, each against hand arithmetic.

use mixwright::{Design, Report, Specimen, StrengthClass, Verdict};

use crate::common::{assert_contains, assert_near, design, document, kg, limit};

const PLANT: &str = r#"
brief = true
concrete = { class = "C25/30", assurance = "trial" }
[materials]
cement = { kind = "cement", type = "CEM I 42.5", density = 3100, price = 150, co2 = 800 }
ash = { kind = "fly_ash", density = 2300, price = 50, co2 = 10 }
slag = { kind = "slag", density = 2900, price = 80, co2 = 90 }
fume = { kind = "silica_fume", density = 2200, price = 500, co2 = 30 }
filler = { kind = "filler", density = 2700, price = 35, co2 = 30 }
water = { kind = "water", density = 1000, price = 2, co2 = 0 }
sand = { kind = "sand", density = 2650, price = 12, co2 = 3 }
gravel = { kind = "coarse", size = [4, 16], density = 2650, price = 20, co2 = 5 }
rubble = { kind = "coarse", name = "Recycled 4/16", size = [4, 16], density = 2400, price = 2, co2 = 2, optional = true }
pce = { kind = "water_reducer", density = 1080, price = 1500, co2 = 1500, max_dose = 1.6, water_reduction = 30 }
aea = { kind = "air_entrainer", density = 1020, price = 1200, co2 = 500 }
"#;
const DIN: &str = "concrete.standard=DIN 1045-2";

/// The sand fills what the other masses leave.
fn check(masses: &str, assignments: &[&str]) -> Design {
    let at = |sand: f64| {
        let recipe = format!("recipe={{water=165,gravel=1000,sand={sand},{masses}}}");
        document(PLANT, &[&[recipe.as_str()], assignments].concat()).job().unwrap().check().unwrap()
    };
    at(700.0 + 2.65 * (1000.0 - at(700.0).yield_litres.unwrap()))
}

#[test]
fn recycled_aggregate_keeps_to_its_share_by_exposure_and_type() {
    let share = |more: &[&str]| {
        let design = design(PLANT, &[&["concrete.with=rubble"], more].concat());
        100.0 * kg(&design, "rubble") / (kg(&design, "rubble") + kg(&design, "gravel"))
    };
    let type_b = "materials.rubble.recycled=B";
    for (more, most) in [
        (&["concrete.exposure=X0"][..], 50.0),
        (&["concrete.exposure=XC4"], 30.0),
        (&["concrete.exposure=XC2", type_b], 20.0),
        (&["concrete.exposure=XC4", type_b], 0.0),
        (&["concrete.exposure=XS1"], 0.0),
        (&["concrete.class=4000 psi"], 30.0),
        (&["concrete.exposure=XC4", "limits.recycled_share.max=15"], 15.0),
        (&[DIN, "concrete.exposure=XC1", "concrete.class=C35/45"], 0.0),
    ] {
        assert!((most - 0.3..=most).contains(&share(more)), "{more:?}");
    }
    assert_eq!(share(&["materials.rubble.recycled=false", "concrete.exposure=XS1"]), 100.0);
}

#[test]
fn din_allows_cements_by_exposure() {
    for (cement, exposure, is_allowed) in [
        ("CEM II/B-V", "XF1", true),
        ("CEM II/B-V", "XF4", false),
        ("CEM II/B-M (S-LL)", "XC2", true),
        ("CEM II/B-M (S-LL)", "XC4", false),
        ("CEM II/B-M (S-LL)-AZ", "XC4", true),
        ("CEM III/C", "XF4", false),
        ("CEM III/A", "XF4", true),
    ] {
        let design = design(
            PLANT,
            &[
                DIN,
                &format!("materials.cement.type={cement} 42.5"),
                &format!("concrete.exposure={exposure}"),
            ],
        );
        assert_eq!(
            design.conflict.contains(&"cement_type".to_owned()),
            !is_allowed,
            "{cement} {exposure}"
        );
        assert_eq!(design.status == Verdict::Optimal, is_allowed);
    }
}

#[test]
fn din_caps_the_fines_in_frost_by_the_cement() {
    // The typical sand has 3 % under 0.125 mm.
    for (masses, powder, allowed) in [
        ("cement=280,filler=60", 340.0, 400.0),
        ("cement=330,ash=20", 350.0, 450.0),
        ("cement=280,ash=80", 360.0, 450.0),
        ("cement=420", 420.0, 500.0),
    ] {
        let checked = check(masses, &[DIN, "concrete.exposure=XF1"]);
        assert_near(
            limit(&checked, "fines_allowed").value.unwrap(),
            100.0 * (powder + 0.03 * kg(&checked, "sand")) / allowed,
            1e-6,
        );
    }
    let rich = design(
        PLANT,
        &[
            DIN,
            "concrete.exposure=XF1",
            "materials.filler.price=0",
            "materials.ash.max=0",
            "materials.slag.max=0",
        ],
    );
    let fines = kg(&rich, "cement") + kg(&rich, "filler") + 0.03 * kg(&rich, "sand");
    assert_near(fines, 400.0 + (kg(&rich, "cement") - 300.0).max(0.0), 1.5);
}

#[test]
fn din_keeps_slag_from_ash_and_ash_from_much_fume() {
    let is_met = |masses: &str, name: &str| limit(&check(masses, &[DIN]), name).met;
    assert!(!is_met("cement=280,slag=50,ash=40", "slag_alone"));
    // 0.66 × 300 − 3 × 30 = 108 kg.
    assert!(
        is_met("cement=300,fume=30,ash=105", "ash_with_fume")
            && !is_met("cement=300,fume=30,ash=112", "ash_with_fume")
    );
    let cheap = design(PLANT, &[DIN, "materials.slag.price=40", "materials.ash.max=30"]);
    assert!((kg(&cheap, "slag") > 0.0) != (kg(&cheap, "ash") > 0.0));
}

#[test]
fn additions_count_as_each_standard_says() {
    let ratio = |masses: &str, more: &[&str]| 165.0 / check(masses, more).water_cement.unwrap();
    assert_near(ratio("cement=300,slag=60", &[DIN, "concrete.exposure=XF1"]), 324.0, 1e-6);
    assert_near(ratio("cement=300,slag=60", &[DIN, "concrete.exposure=XF2-no-air"]), 300.0, 1e-6);
    let on_slag_cement = ["materials.cement.type=CEM III/A 42.5", "concrete.exposure=XC4"];
    assert_near(ratio("cement=300,ash=60", &[on_slag_cement[0], DIN]), 324.0, 1e-6);
    assert_near(ratio("cement=300,ash=60", &on_slag_cement), 300.0, 1e-6);
    assert!(
        kg(
            &design(PLANT, &[on_slag_cement[0], on_slag_cement[1], DIN, "materials.slag.max=0"]),
            "ash"
        ) > 0.0
    );
    // IS 456 counts ash up to 35 % of the binder.
    assert_near(ratio("cement=200,ash=150", &["concrete.class=M20"]), 200.0 / 0.65, 0.1);
}

#[test]
fn din_raises_the_air_with_the_flow_and_lowers_the_class_with_the_air() {
    let with = |consistency: &str| {
        design(
            PLANT,
            &[DIN, "concrete.exposure=XF4,XD3", &format!("concrete.consistency={consistency}")],
        )
    };
    let (stiff, flowing) = (with("F3"), with("F4"));
    assert_eq!(
        (limit(&stiff, "air").min, limit(&flowing, "air").min, limit(&stiff, "air").max),
        (Some(4.5), Some(5.5), Some(8.5))
    );
    assert_eq!(stiff.job.class.unwrap().to_string(), "C30/37");
}

#[test]
fn chloride_and_alkali_are_summed_and_never_guessed() {
    let salty = [
        "materials.cement.chloride=0.1",
        "materials.sand.chloride=0.15",
        "materials.cement.alkali=0.8",
        "limits.alkali.max=2.5",
    ];
    let checked = check("cement=340", &salty);
    assert_near(
        limit(&checked, "chloride").value.unwrap(),
        0.1 + 0.15 * kg(&checked, "sand") / 340.0,
        1e-9,
    );
    assert_near(limit(&checked, "alkali").value.unwrap(), 2.72, 1e-9);
    assert!(limit(&checked, "chloride").fails() && limit(&checked, "alkali").fails());
    assert_contains(&checked.warnings.concat(), &["chloride leaves out gravel"]);
    for (more, most) in [
        ("concrete.reinforced=false", 1.0),
        ("concrete.prestressed=true", 0.2),
        ("limits.chloride.max=0.1", 0.1),
    ] {
        assert_eq!(limit(&check("cement=340", &[salty[0], more]), "chloride").max, Some(most));
    }
}

#[test]
fn national_classes_and_specimens_are_known() {
    for (name, cube) in [("C28/35", 35.0), ("C32/40", 40.0)] {
        let class: StrengthClass = name.parse().unwrap();
        assert_eq!((class.to_string().as_str(), class.on(Specimen::Cube)), (name, cube));
    }
    // IS 10262 aims M40 at 48.25 MPa on cubes.
    assert_contains(
        &Report::from(&design(PLANT, &["concrete.class=M40"])).to_text(),
        &["48.3 MPa required (cubes"],
    );
    assert_contains(&Report::from(&design(PLANT, &[DIN])).to_text(), &["38 MPa required (cubes"]);
    for (class, psi) in [(2500, 3500.0), (4000, 5200.0), (5000, 6200.0), (6000, 7300.0)] {
        assert_near(
            design(PLANT, &[&format!("concrete.class={class} psi")]).strength.required
                / 0.006_894_757,
            psi,
            0.01,
        );
    }
}

#[test]
fn flow_classes_go_as_slump_classes_and_self_compaction_has_its_own_bands() {
    let with = |class: &str| design(PLANT, &[&format!("concrete.consistency={class}")]);
    assert_eq!([with("F3").cost, with("C3").cost], [with("S3").cost; 2]);
    for class in ["SF1", "SF2", "SF3"] {
        let scc = with(class);
        let powder =
            ["cement", "ash", "slag", "fume", "filler"].map(|id| kg(&scc, id)).iter().sum::<f64>();
        let stone = scc.recipe.iter().find(|line| line.id == "gravel").unwrap().litres;
        // EFNARC's typical ranges.
        assert!(
            (400.0..=600.0).contains(&powder)
                && (150.0..=210.0).contains(&kg(&scc, "water"))
                && (255.0..=360.0).contains(&stone),
            "{class}"
        );
        assert!(kg(&scc, "pce") > 0.0);
    }
}

#[test]
fn a_use_is_a_list_of_limits_that_can_be_overridden() {
    for (name, quantity, least, most) in [
        ("pump", "fine_mortar", Some(450.0), None),
        ("floor", "water_cement", None, Some(0.55)),
        ("pile", "equivalent_cement", Some(325.0), None),
        ("watertight", "paste", None, Some(300.0)),
        ("mass", "temperature_rise", None, Some(50.0)),
    ] {
        let design = design(PLANT, &[&format!("concrete.use={name}")]);
        let own = limit(&design, quantity);
        assert_eq!((own.min, own.max, own.met), (least, most, true), "{name}");
        assert_contains(&own.source, &[name]);
    }
    assert_eq!(
        limit(
            &design(PLANT, &["concrete.use=floor", "limits.water_cement.max=0.6"]),
            "water_cement"
        )
        .max,
        Some(0.6)
    );
    assert_eq!(design(PLANT, &["concrete.use=pile"]).job.consistency.to_string(), "F5");
    let heat = check("cement=250,ash=80,slag=50", &["limits.temperature_rise.max=99"]);
    assert_near(
        limit(&heat, "temperature_rise").value.unwrap(),
        0.15 * (250.0 + 40.0 + 45.0),
        1e-9,
    );
}

#[test]
fn warm_curing_counts_by_maturity() {
    let early = |keys: &str| {
        check("cement=400", &[&format!("concrete.second_strength={{class='10 MPa',{keys}}}")])
            .second_strength
            .unwrap()
            .predicted
            .unwrap()
    };
    // EN 1992-1-1, B.10 gives 2.39 at 40 °C. In the cold, a binder with much slag gains only 0.42.
    assert_near(early("age='18 h',temperature=40"), early("age=1.793"), 0.02);
    assert_near(early("age=3,temperature='50 F'"), early("age=1.26"), 0.02);
    assert_eq!(early("age='36 h'"), early("age=1.5"));
}

#[test]
fn every_class_has_a_trial_recipe_and_none_is_cheaper_than_a_lower_one() {
    let european = [8, 12, 16, 20, 25, 30, 35, 40, 45, 50, 55, 60, 70, 80]
        .into_iter()
        .zip([10, 15, 20, 25, 30, 37, 45, 50, 55, 60, 67, 75, 85, 95]);
    let catalogues = [
        Vec::from_iter(european.map(|(cylinder, cube)| format!("C{cylinder}/{cube}"))),
        Vec::from_iter((5..=20).map(|step| format!("{} psi", 500 * step))),
        Vec::from_iter((3..=14).map(|step| format!("M{}", 5 * step))),
    ];
    for classes in catalogues {
        let mut cheaper = 0.0;
        for class in classes {
            let design = design(PLANT, &[&format!("concrete.class={class}")]);
            let proof =
                design.proof.as_ref().unwrap_or_else(|| panic!("{class}: {}", design.shortfall()));
            assert!(proof.optimum >= cheaper, "{class}");
            cheaper = proof.bound;
        }
    }
}
