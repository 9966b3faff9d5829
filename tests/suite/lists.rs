//! Price lists and tables of products as they are saved, and bills of materials.

use std::collections::HashMap;

use mixwright::{Command, Design, Document, Engine, Format, Request};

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
    assert_contains(&in_pounds, &["Walls,,unproven"]);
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

fn sand_price(list: &str) -> f64 {
    let design = priced(list).unwrap_or_else(|error| panic!("{error}\n{list}"));
    let sand = design.recipe.iter().find(|line| line.id == "sand").unwrap();
    1000.0 * sand.cost / sand.kg
}

#[test]
fn only_a_buying_price_of_today_is_a_cost() {
    let lists = [
        "item_code,price_list_rate,buying,selling\nS1,30,0,1\nS1,15,1,0",
        "Item Code,Rate,Buying,Selling\nS1,15,1,1\nS1,30,,1",
        "Item Code,Rate,Selling\nS1,30,Yes\nS1,15,No",
        "Item Code,Price List,Rate\nS1,Standard Selling,30\nS1,Standard Buying,15",
        "item_code,rate,valid_upto\nS1,9,2020-12-31\nS1,15,",
        "Item Code;Rate;Valid From;Valid Up To\nS1;9;01.01.2019;\nS1;15;01.02.2021;31.12.2190\nS1;30;01.01.2191;",
        "default_code,price,date_start,date_end\nS1,9,,12/31/2020\nS1,15,,12/31/2190\nother,1,soon,",
        "Internal Reference,Cost,Unit of Measure\nS1,15,Ton",
    ];
    lists.into_iter().for_each(|list| assert_near(sand_price(list), 15.0, 1e-6));
    let faults = [
        ("code,rate,buying\nS1,30,0", "list.csv:2: this is a selling price"),
        ("code,rate,valid_upto\nS1,9,2020-12-31", "list.csv:2: this price ended on 2020-12-31"),
        ("code,rate,valid_upto\nS1,9,01/02/2020", "`01/02/2020` is no certain date"),
        ("code,rate,buying\nS1,9,perhaps", "found `perhaps`"),
        ("code,price,unit\nS1,15,Ton", "`Ton` may be 1000 kg or 2000 lb"),
    ];
    for (list, message) in faults {
        assert_contains(&priced(list).unwrap_err().to_string(), &[message]);
    }
}

#[test]
fn a_material_whose_listed_price_has_ended_keeps_its_own_with_a_warning() {
    let scratch = Scratch::new();
    scratch.write("list.csv", "code,rate,valid_upto\nS1,5,2020-12-31\nG1,21,");
    let materials = crate::common::FOUR_MATERIALS
        .replace("\"sand\",", "\"sand\", code = 'S1',")
        .replace("\"coarse\",", "\"coarse\", code = 'G1',");
    let spec = format!("prices = 'list.csv'\nconcrete.class = 'C20/25'{materials}");
    let design =
        Document::read(scratch.write("spec.toml", &spec)).unwrap().job().unwrap().design().unwrap();
    assert_near(design.recipe[2].cost / design.recipe[2].kg, 0.012, 1e-9);
    assert_contains(&design.warnings.concat(), &["sand (S1)"]);
    let unpriced =
        Document::read(scratch.write("spec.toml", spec.replace(", price = 12", ""))).unwrap();
    assert_contains(
        &unpriced.job().unwrap_err().to_string(),
        &["list.csv:2: S1: this price ended"],
    );
}

/// A bill's rows, each by its headers.
fn bill(design: &Design, format: Format) -> Vec<HashMap<String, String>> {
    let text = design.render(format).unwrap();
    csv::Reader::from_reader(&text[..]).deserialize().map(Result::unwrap).collect()
}

#[test]
fn erpnext_gets_each_quantity_in_the_unit_of_its_stock() {
    let by_key = |unit: &str| {
        let set = format!("materials.sand.stock_unit={unit}");
        crate::common::design(crate::common::FOUR_MATERIALS, &["concrete.class=C20/25", &set])
    };
    let cases = [
        (priced("code,price\nS1,12").unwrap(), "Kg", 1.0),
        (priced("code,price,unit\nS1,12,t").unwrap(), "Kg", 1.0),
        (priced("Item Code,Rate,UOM,Stock UOM\nS1,12,Tonne,Kg").unwrap(), "Kg", 1.0),
        (priced("Item Code,Rate,UOM,Stock UOM\nS1,0.012,Kg,Tonne").unwrap(), "Tonne", 1000.0),
        (by_key("Kg"), "Kg", 1.0),
        (by_key("t"), "Tonne", 1000.0),
        (by_key("Pound"), "Pound", 0.453_592_37),
    ];
    for (design, unit, kg_in_unit) in cases {
        let rows = bill(&design, Format::Erpnext);
        let number = |row: usize, header: &str| rows[row][header].parse::<f64>().unwrap();
        let in_stock = number(2, "items.qty") * number(2, "items.conversion_factor");
        assert_eq!(rows[2]["items.uom"], unit);
        assert_near(in_stock * kg_in_unit / number(0, "quantity"), design.recipe[2].kg, 0.5);
        assert_near(number(2, "items.rate") / kg_in_unit, 0.012, 1e-8);
    }
}

#[test]
fn erpnext_gets_the_company_and_the_currency_once_and_is_told_what_was_assumed() {
    let sets = [
        "concrete.class=C20/25",
        "currency=€",
        "submittal.producer=Riverside",
        "brief=true",
        "materials.sand.stock_unit=Kg",
    ];
    let design = crate::common::design(crate::common::FOUR_MATERIALS, &sets);
    let rows = bill(&design, Format::Erpnext);
    let accounts =
        |row: usize| ["company", "currency", "conversion_rate"].map(|header| &*rows[row][header]);
    assert_eq!((accounts(0), accounts(1)), (["Riverside", "EUR", "1"], [""; 3]));
    let request = Request::new(
        Command::Design,
        crate::common::document(crate::common::FOUR_MATERIALS, &sets),
    );
    let answer = Engine::new(Document::default()).unwrap().run(&request).unwrap();
    let assumed = answer.remarks(Format::Erpnext, false).concat();
    assert_contains(&assumed, &["cement in Kg, water in Kg, gravel in Kg"]);
}

#[test]
fn a_us_bill_has_units_that_the_erp_has_and_the_decimals_that_it_keeps() {
    let mut document = Document::read(root().join("specs/us-slab.toml")).unwrap();
    document.set("materials.entrainer.per", "gal".into()).unwrap();
    let design = document.job().unwrap().design().unwrap();
    let layouts = [
        (
            Format::Odoo,
            ["product_qty", "bom_line_ids/product_qty", "bom_line_ids/product_uom_id"],
            2,
            "kg",
            "gal (US)",
        ),
        (Format::Erpnext, ["quantity", "items.qty", "items.uom"], 3, "Pound", "Gallon Liquid (US)"),
    ];
    for (layout, [volume, quantity, unit], decimals, mass, gallon) in layouts {
        let rows = bill(&design, layout);
        let volume: f64 = rows[0][volume].parse().unwrap();
        for (row, line) in rows.iter().zip(&design.recipe) {
            assert!(row[quantity].split('.').nth(1).unwrap_or("").len() <= decimals, "{row:?}");
            let (name, kg_in_unit) = match (line.id.as_str(), mass) {
                ("entrainer", _) => (gallon, 3.785_411_784 * 1.02),
                (_, "kg") => (mass, 1.0),
                _ => (mass, 0.453_592_37),
            };
            assert_eq!(row[unit], name);
            assert_near(
                row[quantity].parse::<f64>().unwrap() * kg_in_unit / volume,
                line.kg,
                0.001 * line.kg,
            );
        }
    }
}
