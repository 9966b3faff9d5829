//! Price lists and tables of products as they are saved, and bills of materials.

use mixwright::erp::{Bill, Layout};
use mixwright::{Design, Document};

use crate::common::{Scratch, assert_contains, assert_near, root};

/// A design whose sand, of code S1, is priced from a list.
fn priced(list: &str) -> mixwright::Result<Design> {
    let scratch = Scratch::new();
    scratch.write("list.csv", list);
    let materials = crate::common::FOUR_MATERIALS.replace("\"sand\",", "\"sand\", code = 'S1',");
    let spec =
        format!("currency = 'EUR'\nprices = 'list.csv'\nconcrete.class = 'C20/25'{materials}");
    Document::read(scratch.write("spec.toml", spec))?.job()?.design()
}

#[test]
fn a_prices_unit_and_currency_count_wherever_they_stand() {
    let lists = [
        "code;price\nS1;0,0125 €/kg",
        "code;price\nS1;EUR .0125 per kg",
        "code;price\nS1;1.25E+01",
        "code;price (per kg)\nS1;0,0125",
        "code;Price per kg\nS1;0,0125",
        "code;Price (net) [EUR/kg]\nS1;0,0125",
        "code;Price (in eur kg, excl. VAT)\nS1;0,0125",
        "code;price;per;unit\nS1;1,25;100;kg",
        "code;name;price\n;;EUR/kg\nS1;Sand;0,0125",
        "code,price,currency\n'S1,12.500,€\nS1,12.5,€",
    ];
    for list in lists {
        let design = priced(list).unwrap_or_else(|error| panic!("{error}\n{list}"));
        let sand = design.recipe.iter().find(|line| line.id == "sand").unwrap();
        assert_near(sand.cost / sand.kg, 0.0125, 1e-9);
    }
    let faults = [
        ("code;price\nS1;$12.50", "list.csv:2: S1: the price is in $"),
        ("code;price (USD/t)\nS1;12.50", "list.csv:2: S1: the price is in USD"),
        ("code;price (usd/t)\nS1;12.50", "the price is in usd"),
        ("code;price (25 kg bag)\nS1;3", "list.csv:1: `25` in"),
        ("code;price (ct/kg)\nS1;1.25", "list.csv:1: `ct` in"),
        ("code;price\nS1;1.2k", "expected a price above zero, found `1.2k`"),
        ("code;price\nS1;(12.50)", "expected a price above zero"),
        ("code;price\nS1;-12.50", "expected a price above zero"),
        ("code;price\nS1;2.500", "list.csv:2: S1: `2.500` is ambiguous"),
        ("code;price;unit\nS1;12/t;kg", "both per kg and per t"),
        ("code;price;unit\nS1;20;m3", "list.csv:2: S1: a price per m3 is only for liquids"),
        ("code;price (2026);price (2027)\nS1;12;13", "both look like the price"),
        ("code;stock;price\nC1;40;150\ncode;price;stock\nS1;12;90", "list.csv:3: a second table"),
    ];
    for (list, message) in faults {
        assert_contains(&priced(list).unwrap_err().to_string(), &[message]);
    }
}

#[test]
fn a_row_of_units_joins_the_header_of_a_table_of_products() {
    let scratch = Scratch::new();
    let spec = format!("study.audit = 'mixes.csv'\n{}", crate::common::FOUR_MATERIALS);
    scratch.write("spec.toml", spec);
    let audit = |rest: &str| {
        scratch.write("mixes.csv", format!("name,class,cement,water,sand,gravel\n{rest}"));
        scratch.run(&["study", "spec.toml", "--format", "csv"]).out
    };
    let plain = audit("Walls,C20/25,320,180,780,1070");
    assert_contains(&plain, &["Walls"]);
    assert_eq!(audit(",-,kg/m3,kg/m3,[kg],(kg)\nWalls,C20/25,320,180,780,1070"), plain);
    let in_pounds = audit("Walls,C20/25,540 lb/yd3,180,780,1070");
    assert_contains(&in_pounds, &["Walls,,pass"]);
    assert_eq!(audit(",-,lb/yd3,,,\nWalls,C20/25,540,180,780,1070"), in_pounds);
}

#[test]
fn any_column_of_products_takes_the_unit_in_its_header() {
    let scratch = Scratch::new();
    scratch.write("spec.toml", "study.order_book.products = 'book.csv'");
    let book = |columns: &str, cells: &str| {
        scratch.write("book.csv", format!("name,volume,class,{columns}\nWalls,10,C20/25,{cells}"));
        scratch.run(&["study", "spec.toml", "--format", "csv"]).out
    };
    assert_contains(&book("slump,age", "140,56"), &["optimal"]);
    assert_eq!(book("slump (cm),age (days)", "14,56"), book("slump,age", "140,56"));
}

#[test]
fn a_bill_in_pounds_has_the_decimals_that_the_erp_keeps() {
    let design =
        Document::read(root().join("specs/us-slab.toml")).unwrap().job().unwrap().design().unwrap();
    for (layout, column, decimals) in [(Layout::Odoo, 5, 2), (Layout::ErpNext, 3, 3)] {
        let bill = Bill::new("Slab", &design).to_csv(layout);
        let rows: Vec<Vec<String>> =
            csv::Reader::from_reader(&bill[..]).deserialize().map(Result::unwrap).collect();
        let volume: f64 = rows[0][1].parse().unwrap();
        for (row, line) in rows.iter().zip(&design.recipe) {
            assert!(row[column].split('.').nth(1).unwrap_or("").len() <= decimals, "{row:?}");
            let kg = row[column].parse::<f64>().unwrap() * 0.453_592_37 / volume;
            assert_near(kg, line.kg, 0.001 * line.kg);
        }
    }
}
