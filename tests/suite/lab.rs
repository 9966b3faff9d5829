//! Laboratory tables as they are saved: the same results, or a message that names the cause.

use mixwright::Ingredient::{
    Cement, CoarseAggregate, FineAggregate, FlyAsh, Superplasticizer, Water,
};
use mixwright::concrete::TestResult;
use mixwright::lab::Usable;
use mixwright::{ErrorKind, Ingredient, LabTable, Mix, Specimen, TableOptions};
use rust_xlsxwriter::{Format, Workbook};
use serde_json::json;

use crate::common::{Scratch, assert_contains, assert_near};

const HEADER: &str =
    "cement,fly_ash,water,superplasticizer,fine_aggregate,coarse_aggregate,age,strength";
const ROWS: &str = "300,100,170.5,4,750,1040,7,28.5\n300,100,170.5,4,750,1040,28,41.25\n350,0,180,0,760,1075,28,38";

fn expected() -> Vec<TestResult> {
    let result = |row: &str| {
        let numbers: Vec<f64> = row.split(',').map(|number| number.parse().unwrap()).collect();
        let mix = Mix::from_iter(
            [Cement, FlyAsh, Water, Superplasticizer, FineAggregate, CoarseAggregate]
                .into_iter()
                .zip(numbers.clone()),
        );
        TestResult { mix, age: numbers[6], strength: numbers[7] }
    };
    ROWS.lines().map(result).collect()
}

fn read(bytes: impl AsRef<[u8]>, options: serde_json::Value) -> mixwright::Result<Usable> {
    LabTable::from_bytes(
        "lab",
        bytes.as_ref(),
        &serde_json::from_value::<TableOptions>(options).unwrap(),
    )?
    .usable()
}

#[track_caller]
fn assert_reads(bytes: impl AsRef<[u8]>, options: serde_json::Value) {
    let text = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    let table = read(bytes, options).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(table.results.len(), 3, "{text}\n{table:?}");
    for (found, expected) in table.results.iter().zip(expected()) {
        let mut pairs = Ingredient::ALL
            .into_iter()
            .map(|each| (found.mix[each], expected.mix[each]))
            .chain([(found.age, expected.age), (found.strength, expected.strength)]);
        assert!(
            pairs.all(|(found, expected)| (found - expected).abs() <= 1e-3 * expected),
            "{text}\n{found:?}"
        );
    }
}

#[track_caller]
fn assert_asks(text: &str, parts: &[&str]) {
    assert_contains(&read(text, json!({})).unwrap_err().to_string(), parts);
}

/// The rows with their cells rewritten.
fn rows(rewrite: impl Fn(Vec<f64>) -> Vec<String>) -> String {
    ROWS.lines()
        .map(|row| {
            rewrite(row.split(',').map(|cell| cell.parse().unwrap()).collect()).join(",") + "\n"
        })
        .collect()
}

fn texts(numbers: impl IntoIterator<Item = f64>) -> Vec<String> {
    numbers.into_iter().map(|number| number.to_string()).collect()
}

#[test]
fn separators_decimal_marks_and_clutter_make_no_difference() {
    let clean = format!("{HEADER}\n{ROWS}\n");
    let continental = clean.replace(',', ";").replace('.', ",");
    let quoted: String =
        continental.lines().map(|line| format!("\"{}\"\n", line.replace(';', "\",\""))).collect();
    let cluttered = format!(
        "Plant 2, cement and water log\n\n{HEADER}\n,,,\n{}\nAverage,1,2,3\nSigned: the laboratory\n",
        ROWS.replacen('\n', &format!("\n\n{HEADER}\n"), 1)
    );
    let forms = [
        clean.replace(',', "\t"),
        clean.replace(',', " | "),
        clean.replace(',', "   "),
        clean.replace('\n', "\r"),
        format!("\u{feff}sep=;\r\n{}", continental.replace('\n', " \r\n")),
        continental.replace("1040", "1.040").replace("1075", "1 075"),
        clean.replace("1040", "\"1,040\"").replace(",0,", ",-,").to_uppercase(),
        format!(
            "{HEADER}\nkg/m3,kg/m3,kg/m3,kg/m3,kg/m3,kg/m3,days,MPa\n{}",
            ROWS.replace(",7,", ",7 days,")
        ),
        format!(
            "{}\n{}",
            Vec::from_iter(HEADER.split(',').rev()).join(","),
            rows(|row| texts(row.into_iter().rev()))
        ),
        continental,
        quoted,
        cluttered,
    ];
    forms.iter().for_each(|form| assert_reads(form, json!({})));
    assert_reads(
        Vec::from_iter(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes)),
        json!({}),
    );
}

#[test]
fn headers_in_five_languages_are_understood() {
    let headers = [
        "Cement (component 1)(kg in a m^3 mixture),Fly Ash,Water,HRWR (kg/m3),Sand,Gravel,Age (day),\"Concrete compressive strength(MPa, megapascals)\"",
        "CEM I 42.5R [kg/m³],Popiół lotny,Woda,Superplastyfikator,Piasek 0/2,Kruszywo grube,Wiek [dni],Wytrzymałość na ściskanie [MPa]",
        "Zement,Flugasche,Wasser [l/m³],Fließmittel,Sand 0/2,Kies 2/16,Prüfalter (Tage),Druckfestigkeit N/mm²",
        "cemento,ceniza_volante,agua,super_plastificante,agregado_fino,agregado_grueso,edad,resistencia_compresion",
        "Ciment,Cendres volantes,Eau,Superplastifiant,Sable,Gravillons,Âge (jours),Résistance à la compression",
        "C,PFA,W,SP,FA,CA,days,csMPa",
        "c,ash,w,SP,s,g8,age,strength",
        "Cement,FA,Water,Water reducer,FineAggregate,CoarseAggregate,Time,f'c",
    ];
    headers.iter().for_each(|header| assert_reads(format!("{header}\n{ROWS}"), json!({})));
}

#[test]
fn derived_and_descriptive_columns_are_never_ingredients() {
    let extras = [
        "water/cement",
        "w/c",
        "W/B ratio",
        "Water-cement ratio",
        "water_cement",
        "Binder (kg/m3)",
        "Total aggregate",
        "Cement type",
        "Cement strength (MPa)",
        "Water absorption (%)",
        "Sand FM",
        "Fly ash (%)",
        "Tensile strength",
        "Strength (Std)",
        "Wasserzementwert",
        "Stosunek woda/cement",
        "Relación a/c",
        "E/C",
        "Cement + fly ash",
        "Design strength",
    ];
    for extra in extras {
        assert_reads(
            format!("{extra},{HEADER}\n{}", rows(|row| texts([0.45].into_iter().chain(row)))),
            json!({}),
        );
    }
}

#[test]
fn units_come_from_headers_or_options_and_are_never_guessed() {
    let us = rows(|row| {
        texts(row[..6].iter().map(|kg| kg / 0.593_276).chain([row[6], row[7] * 145.038]))
    });
    assert_reads(format!("{}\n{us}", HEADER.replacen(',', " (lb/yd³),", 6) + " (psi)"), json!({}));
    assert_reads(format!("{HEADER}\n{us}"), json!({ "units": ["us"] }));
    assert_asks(&format!("{HEADER}\n{us}"), &["lb/yd³", "psi", r#"units="us""#]);
    let technical = rows(|row| {
        texts([
            row[0],
            row[1],
            row[2],
            100.0 * row[3] / (row[0] + row[1]),
            row[4],
            row[5],
            row[6],
            row[7] / 0.098_066_5,
        ])
    });
    assert_reads(
        format!("{} (kg/cm²)\n{technical}", HEADER.replace("izer", "izer (%)")),
        json!({}),
    );
    assert_reads(format!("{HEADER}\n{technical}"), json!({ "units": ["%", "kg/cm2"] }));
    assert_asks(&format!("{HEADER}\n{technical}"), &[r#"units="kg/cm2""#]);
}

#[test]
fn ages_come_from_dates_or_from_a_column_each() {
    let dated = |cast: &'static str, tested: [&'static str; 2]| {
        let rows = rows(|row| {
            [
                texts(row[..6].to_vec()),
                vec![
                    cast.to_owned(),
                    tested[usize::from(row[6] == 28.0)].to_owned(),
                    row[7].to_string(),
                ],
            ]
            .concat()
        });
        format!("{}\n{rows}", HEADER.replace(",age,", ",Cast date,Date tested,"))
    };
    let spellings = [
        ("2024-02-25", ["2024-03-03", "2024-03-24 00:00:00"]),
        ("25.02.2024", ["3.3.2024", "24.03.24"]),
        ("2/25/2024", ["3/3/2024", "3/24/2024"]),
        ("25-Feb-2024", ["3 marca 2024", "\"March 24, 2024\""]),
        ("45347", ["45354", "45375"]),
    ];
    spellings.into_iter().for_each(|(cast, tested)| assert_reads(dated(cast, tested), json!({})));
    let ambiguous = dated("01/02/2023", ["08/02/2023", "01/03/2023"]);
    assert_asks(&ambiguous, &[r#"dates="dmy""#]);
    assert_reads(ambiguous, json!({ "dates": "dmy" }));

    let start = HEADER.replace(",age,strength", "");
    for ages in [
        ",7 days,28 days",
        ",f7 (MPa),f28 (MPa)",
        ",Strength 7d,Strength 28d",
        ",Strength,\n,,,,,,7 d,28 d",
    ] {
        assert_reads(
            format!("{start}{ages}\n300,100,170.5,4,750,1040,28.5,41.25\n350,,180,,760,1075,,38"),
            json!({}),
        );
    }
    assert_asks(
        &format!("{}\n{ROWS}", HEADER.replace(",age,", ",Q,")),
        &["`Q` looks like one", r#"column="Q=age""#],
    );
}

#[test]
fn fractions_are_added_and_single_results_averaged() {
    let header = "cement,fly_ash,water,superplasticizer,Sand 0/2,Gravel 2/8,Gravel 8/16,age,Cube strength 1,Cube strength 2";
    let text = format!(
        "{header}\n{}",
        rows(|row| texts(row[..5].iter().copied().chain([
            400.0,
            row[5] - 400.0,
            row[6],
            row[7] - 1.0,
            row[7] + 1.0
        ])))
    );
    assert_reads(&text, json!({}));
    assert_eq!(read(&text, json!({})).unwrap().specimen, Some(Specimen::Cube));
}

#[test]
fn what_is_ambiguous_names_the_option_that_settles_it() {
    assert_asks(ROWS, &["no header", "columns="]);
    assert_reads(ROWS, json!({ "columns": Vec::from_iter(HEADER.split(',')) }));
    let unknown = format!("{}\n{ROWS}", HEADER.replace("fly_ash", "MA (kg/m3)"));
    assert_asks(&unknown, &["`MA (kg/m3)`", "column="]);
    assert_reads(&unknown, json!({ "column": ["MA=fly_ash"] }));
    assert_asks("cement,water,FA,CA,strength\n300,170,380,1400,35", &["fine aggregate or fly_ash"]);
    assert_asks(
        "Cement type,Age,Strength\nCEM I,28,35",
        &["no column gives the mass of cement, water"],
    );
    assert_asks(
        &format!("{}\n{ROWS}", HEADER.replace("fly_ash", "Cement QX")),
        &["`Cement QX` could be a mass of cement or a property"],
    );
    assert_asks(&format!("{}\n{ROWS}", HEADER.replace("fly_ash", "Fly ash %")), &["is a share"]);
    assert_asks("", &["no table"]);
}

#[test]
fn rows_are_filtered_and_impossible_ones_listed() {
    let text = format!(
        "source,{HEADER}\n{}\nB,1488,0,180,0,760,1075,28,38\nB,350,0,180,0,760,1075,28,\n\nB,350,0,x,0,760,1075,28,38\nB,400,0,200,0,860,1275,28,38",
        Vec::from_iter(ROWS.lines().map(|row| format!("A,{row}"))).join("\n")
    );
    assert_reads(&text, json!({ "where": ["Source=a"] }));
    assert_eq!(
        read(&text, json!({ "where": ["age>=28", "source != B"] })).unwrap().results.len(),
        2
    );
    let table = read(&text, json!({})).unwrap();
    let left_out = Vec::from_iter(table.left_out.iter().map(|row| (row.line, row.reason.as_str())));
    assert_eq!(
        left_out,
        [
            (5, "cement is 1488 kg/m³"),
            (6, "there is no strength"),
            (8, "`water` is `x`, not a number")
        ]
    );
    assert_eq!((table.results.len(), table.wrong_yield), (4, vec![9]));

    let scratch = Scratch::new();
    scratch.write("lab.csv", text.replace("\nA,", "\n=A,"));
    let run = scratch.run(&["predict", "lab.csv", "--format", "csv"]);
    let lines: Vec<Vec<String>> =
        csv::Reader::from_reader(run.out.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert!(
        run.out.lines().next().unwrap().ends_with("predicted,low,high,in_domain")
            && run.err.contains("fly_ash, kg/m³")
    );
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| line[13].as_str())),
        ["true", "true", "true", "false", "true", "false", "true"]
    );
    assert_eq!(lines[0][0], "'=A");
    assert_near(
        lines[1][10].parse().unwrap(),
        mixwright::Model::builtin().strength(&expected()[1].mix, 28.0),
        1e-4,
    );
}

#[test]
fn workbooks_are_read_by_sheet() {
    let workbook = |sheets: &[&str]| {
        let mut workbook = Workbook::new();
        workbook.add_worksheet().write(0, 0, "Notes on the cement").unwrap();
        for name in sheets {
            let sheet = workbook.add_worksheet().set_name(*name).unwrap();
            sheet.write(0, 1, "Results").unwrap().write_row(2, 1, HEADER.split(',')).unwrap();
            for (row, line) in (4..).zip(ROWS.lines()) {
                sheet
                    .write_row(row, 1, line.split(',').map(|cell| cell.parse::<f64>().unwrap()))
                    .unwrap();
            }
        }
        workbook.save_to_buffer().unwrap()
    };
    assert_reads(workbook(&["2025"]), json!({}));
    // Sheets with the same headers are one table, in which a copied row counts once.
    assert_reads(workbook(&["North", "South"]), json!({}));
    assert_reads(workbook(&["North", "South"]), json!({ "sheet": "south" }));
    assert_contains(
        &read(&workbook(&["2025"])[..900], json!({})).unwrap_err().to_string(),
        &["cannot read the workbook"],
    );
}

#[test]
fn look_alike_headers_are_told_apart() {
    let read = |headers: &str, cells: &str| {
        let text = format!("cement,water,sand,gravel,{headers}\n320,170,760,1090,{cells}");
        let table = mixwright::LabTable::from_bytes("lab", text.as_bytes(), &Default::default())?;
        table.usable().map(|usable| {
            Vec::from_iter(usable.results.iter().map(|each| (each.age, each.strength)))
        })
    };
    assert_eq!(read("150 mm cube strength 7 d (MPa)", "30").unwrap(), [(7.0, 30.0)]);
    assert_eq!(read("strength 1,strength 2,strength 3", "40,0,42").unwrap(), [(28.0, 41.0)]);
    assert_eq!(read("strength 3,strength 7", "20,30").unwrap(), [(3.0, 20.0), (7.0, 30.0)]);
    assert_eq!(read("f'c (MPa),measured strength (MPa)", "30,41").unwrap(), [(28.0, 41.0)]);
    assert_eq!(read("age (hours),strength", "48,15").unwrap(), [(2.0, 15.0)]);
    assert_eq!(read("mixing time,strength", "3,41").unwrap(), [(28.0, 41.0)]);
    for (headers, cells) in [
        ("cube strength,cylinder strength", "50,41"),
        ("test date,strength", "2026-03-02,41"),
        ("superplasticizer (%),strength", "0.012,41"),
        ("specimen,strength", "cube,50\n320,170,760,1090,cylinder,41"),
    ] {
        assert!(read(headers, cells).unwrap_err().to_string().contains("=\""), "{headers}");
    }
}

/// A workbook of the three results, in which `change` has the last word.
fn workbook(change: impl Fn(&mut rust_xlsxwriter::Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().write_row(0, 0, HEADER.split(',')).unwrap();
    for (row, line) in (2..).zip(ROWS.lines()) {
        sheet.write_row(row, 0, line.split(',').map(|cell| cell.parse::<f64>().unwrap())).unwrap();
    }
    change(sheet);
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_merged_cell_counts_in_every_row_that_it_spans() {
    let merged = workbook(|sheet| {
        for (column, name) in (0..).zip(HEADER.split(',')) {
            sheet.merge_range(0, column, 1, column, name, &Format::new()).unwrap();
        }
        sheet.write_column(0, 8, ["Remarks", "if any"]).unwrap();
        for (column, kg) in [(1, 100.0), (2, 170.5), (3, 4.0)] {
            sheet.merge_range(2, column, 3, column, "", &Format::new()).unwrap();
            sheet.write(2, column, kg).unwrap();
        }
    });
    assert_reads(merged, json!({}));
}

#[test]
fn a_second_table_is_never_read_under_the_first_ones_columns() {
    let swapped = HEADER.replace("fly_ash", "slag");
    let in_psi = format!("{HEADER} (psi)");
    let longer = format!("{HEADER},slump");
    let foreign = "Gauge,Sensor,Depth,Drift,North,East,Hour,Reading";
    for other in [&swapped, &in_psi, &longer, foreign] {
        assert_asks(
            &format!("{HEADER}\n{ROWS}\n\n{other}\n{ROWS}"),
            &["lab:6: a second table", "line 1"],
        );
    }
    let (first, rest) = ROWS.split_once('\n').unwrap();
    let harmless = [
        HEADER.to_uppercase(),
        "Series B,March".to_owned(),
        ["n/a"; 8].join(","),
        HEADER.replace("fine_aggregate", "Sand"),
    ];
    for between in harmless {
        assert_reads(format!("{HEADER}\n{first}\n{between}\n{rest}"), json!({}));
    }
}

#[test]
fn an_open_quotation_mark_hides_no_rows() {
    let noted =
        |note: &str| format!("{HEADER},note\n{}", ROWS.replace('\n', &format!(",{note}\n")));
    assert_asks(&noted("\"wet"), &["lab:2: a quotation mark"]);
    assert_reads(noted("\"wet,\nsee 12, 13\""), json!({}));
}

#[test]
fn a_slump_is_read_with_its_unit_or_noted_as_unused() {
    let table = |header: &str, cell: &str| {
        read(format!("cement,water,strength,{header}\n300,170,40,{cell}"), json!({})).unwrap()
    };
    assert_eq!(table("slump (mm)", "120 mm").details[0].slump, Some(120.0));
    assert_eq!(table("slump (in)", "5 in").details[0].slump, Some(127.0));
    assert_eq!(table("slump", "5").details[0].slump, None);
    assert_contains(&table("slump", "5").notes.concat(), &["The slump is not used", "units="]);
}

#[test]
fn a_number_with_another_unit_than_its_columns_is_not_read() {
    for strength in ["40 kN", "40 kg", "40 ksi"] {
        assert_asks(
            &format!("cement,water,strength\n300,170,{strength}"),
            &[strength, "not a number"],
        );
    }
}

#[test]
fn a_table_past_a_limit_is_refused() {
    let far_column = workbook(|sheet| _ = sheet.write(1_048_575, 16_383, 1).unwrap());
    // The directory at a workbook's end declares each part's size, 24 bytes into its entry.
    let mut swollen = workbook(|_| {});
    let entry = swollen.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    swollen[entry + 24..entry + 28].copy_from_slice(&(129_u32 << 20).to_le_bytes());
    let ages = String::from_iter((1..=500).map(|days| format!(",strength {days} d")));
    let cases = [
        (far_column, "lab:1048576: columns: there are 16384"),
        (swollen, "unpacked, the workbook is larger than the limit of 128 MiB"),
        (format!("{HEADER}\n{}", ",".repeat(2 << 20)).into(), "a line is longer"),
        (format!("{HEADER}\n{}", "1,".repeat(1001)).into(), "lab:2: columns: there are 1001"),
        (format!("cement,water{ages}{}", "\n300,170,40".repeat(8001)).into(), "once for each age"),
    ];
    for (bytes, message) in cases {
        let error = read(bytes, json!({})).unwrap_err();
        assert_contains(&error.to_string(), &[message]);
        assert_eq!(error.kind(), ErrorKind::TooLarge);
    }
    assert_reads(workbook(|sheet| _ = sheet.write(1_048_575, 900, "end").unwrap()), json!({}));
}

#[test]
fn more_predictions_than_a_page_holds_are_sent_to_csv() {
    let scratch = Scratch::new();
    scratch.write("lab.csv", format!("cement,water{}", "\n300,170".repeat(250_001)));
    let run = scratch.run(&["predict", "lab.csv", "--model", "bolomey"]);
    assert_eq!((run.code, run.out.as_str()), (2, ""));
    assert_contains(&run.err, &["250001", "--format csv"]);
}
