//! Tables of users' dialects, and what happens without them.

use crate::{find, print, read, version, write};
use irloom_mlir::{AttrKind, Field, Module, ReadOptions, Tables, WriteOptions};

const TABLE: &str = "\
dialect toy MLIR22.
enum Colour red green blue=7
attr 0 paint colour:uint/Colour name:string under:attr? = <$colour, $name$( on $under$)>
type 0 box shape:sint[]/dimensions element:type = <$shape$element>
op wrap label size? count:i64 tags:string[] operands=2
";

const TEXT: &str = r#""builtin.module"() ({
  %0 = "toy.wrap"() <{count = -3 : i64, label = #toy.paint<blue, "sky" on #toy.paint<red, "primer" on dense_resource<w> : tensor<1xi8>>>, operandSegmentSizes = array<i32: 0, 0>, tags = ["a", "b"]}> : () -> !toy.box<2x?xf16> loc(#loc)
  "other.op"() {first = "goes", second = "stays"} : () -> () loc(#loc)
}) : () -> () loc(#loc)
#loc = loc(unknown)

{-#
  dialect_resources: {
    builtin: {
      w: "0x0100000007"
    }
  }
#-}
"#;

fn with_table(table: &str) -> ReadOptions {
    let mut options = ReadOptions::default();
    options.tables.add(table).unwrap();
    options
}

fn toy_bytecode() -> Vec<u8> {
    write(&irloom_mlir::parse(TEXT.as_bytes(), &with_table(TABLE)).unwrap())
}

fn read_with(table: &str, bytes: Vec<u8>) -> Module {
    irloom_mlir::read(bytes.into(), &with_table(table)).unwrap()
}

#[test]
fn a_table_gives_fields_and_text() {
    let module = read_with(&format!("\u{FEFF}{}", TABLE.replace('\n', "\r\n")), toy_bytecode());
    assert_eq!(print(&module), TEXT);
    let label = module.attribute(find(&module, "toy.wrap"), "label").unwrap();
    let AttrKind::Encoded(paint) = module.context.attr(label) else { panic!("the row was not used") };
    assert_eq!(paint.field("colour"), Some(&Field::Integer(7)));
}

#[test]
fn opaque_values_stay_right_through_an_edit() {
    let mut module = read(toy_bytecode());
    assert!(module.opaque_note().unwrap().message.contains("`toy`"));
    let (op, added) = (
        find(&module, "other.op"),
        module.context.parse_attr(r#"["new", i7, dense_resource<x> : tensor<1xi8>]"#).unwrap(),
    );
    module.set_attribute(op, "first", Some(added));
    let expected = TEXT.replace(r#""goes""#, r#"["new", i7, dense_resource<x> : tensor<1xi8>]"#);
    assert_eq!(print(&read_with(TABLE, write(&module))), expected);
}

#[test]
fn opaque_values_go_nowhere_that_would_change_their_meaning() {
    let module = read(toy_bytecode());
    let text = print(&module);
    assert!(
        text.contains(r#""toy.wrap"() <#irloom.opaque<"toy", "0x"#) && text.contains("-> !irloom.opaque<"),
        "{text}"
    );
    assert_eq!(
        irloom_mlir::parse(text.as_bytes(), &ReadOptions::default()).unwrap_err().diagnostics[0].code,
        "opaque-value"
    );
    for target in [version(5), WriteOptions { producer: Some("MLIR19.1.7".into()), version: None }] {
        assert!(irloom_mlir::write(&module, &target).unwrap_err().message.contains("opaque"));
    }
}

#[test]
fn a_table_that_may_not_fit_is_not_used() {
    let opaque = print(&read(toy_bytecode()));
    assert_eq!(print(&read_with(&TABLE.replace("MLIR22.", "MLIR21."), toy_bytecode())), opaque);
    let misfit = print(&read_with(&TABLE.replace(" size? ", " size? weight? "), toy_bytecode()));
    assert!(misfit.contains(r#""toy.wrap"() <#irloom.opaque<"#), "{misfit}");
}

#[test]
fn each_malformed_row_is_reported() {
    let table = "op early\ndialect toy\nop fine a?\nop wrong a:float\nattr x y\nattr 1 y a:uint = $b\ntype 1 z a:uint/Nothing\nrow 1\n";
    assert_eq!(Tables::default().add(table).unwrap_err().diagnostics.len(), 6);
}

#[test]
fn text_is_read_with_the_tables_of_the_producer_that_its_operations_choose() {
    let text = |padding: usize, name: &str, note: &str| {
        let hint = "#llvm.loop_annotation<disableNonforced = true>";
        format!("{}\"{name}\"() {{hint = {hint}, note = \"{note}\"}} : () -> ()", " ".repeat(padding))
    };
    let cases = [
        (text(0, "vhlo.step", ""), "StableHLO_v1.17.0"),
        (text(2 << 20, "vhlo.step", ""), "StableHLO_v1.17.0"),
        (text(0, "toy.step", "vhlo.step"), irloom_mlir::DEFAULT_PRODUCER),
    ];
    for (text, producer) in cases {
        let (chosen, named) = (crate::parse(&text), ReadOptions { producer: Some(producer.into()), ..<_>::default() });
        assert_eq!(chosen.producer(), producer);
        assert_eq!(print(&chosen), print(&irloom_mlir::parse(text.as_bytes(), &named).unwrap()));
    }
}

#[test]
fn a_row_that_would_make_a_value_hold_itself_does_not_fit() {
    let table = |kind| format!("dialect toy MLIR22.\nattr 0 box inner:{kind} = <$inner>\n");
    for index in 0..8 {
        let text = format!(r#""toy.op"() {{a = [[#toy.box<{index}>]], b = [#toy.box<{index}>]}} : () -> ()"#);
        let bytes = write(&irloom_mlir::parse(text.as_bytes(), &with_table(&table("uint"))).unwrap());
        let misread = read_with(&table("attr"), bytes);
        assert!(print(&misread).contains("{a = [[#"), "{index}");
    }
}
