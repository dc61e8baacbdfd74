//! What only bytecode has.

use crate::{find, parse, print, read, version, write};
use irloom_base::Place;
use irloom_mlir::{AttrKind, Bytes, LazyModule, PrintOptions, Printer, ReadOptions, WriteOptions, verify};

const FUNCTIONS: &str = r#"
"func.func"() <{function_type = () -> (), sym_name = "first"}> ({
  %0 = "demo.first"() : () -> i32
  %1 = "llvm.add"(%0, %0) <{overflowFlags = 1 : i32}> : (i32, i32) -> i32
  "func.return"() : () -> ()
}) : () -> ()
"func.func"() <{function_type = () -> (), sym_name = "second"}> ({
  "demo.second"(%0) : (i32) -> ()
  %0 = "demo.late"() : () -> i32
  "func.return"() : () -> ()
}) : () -> ()"#;

fn refusal(bytes: Vec<u8>) -> irloom_base::Diagnostic {
    irloom_mlir::read(bytes.into(), &ReadOptions::default()).unwrap_err().diagnostics.remove(0)
}

#[test]
fn a_newer_version_names_its_producer() {
    let error = refusal(b"ML\xEFR\x0FMLIR31.1.0\0".to_vec());
    assert_eq!((error.code, error.message.contains("`MLIR31.1.0`")), ("newer-version", true));
}

#[test]
fn damage_names_its_section_and_offset() {
    let mut bytes = write(&parse(FUNCTIONS));
    let end_of_string = bytes.windows(7).position(|window| window == b"second\0").unwrap() + 7;
    bytes[end_of_string - 1] = b'!';
    let place = Place::Binary { offset: Some(end_of_string as u64), context: "the string section".into() };
    assert_eq!(refusal(bytes).place, place);
}

#[test]
fn a_broken_rule_names_its_function_and_operation() {
    let report = verify(&read(write(&parse(FUNCTIONS))));
    let context = r#"`@second`, at "demo.second"(%0) : (i32) -> ()"#.into();
    assert_eq!(
        report.diagnostics.iter().map(|error| &error.place).collect::<Vec<_>>(),
        [&Place::Binary { offset: None, context }]
    );
}

#[test]
fn bodies_load_one_at_a_time() {
    let whole = parse(FUNCTIONS);
    let mut lazy = LazyModule::open(write(&whole).into(), &ReadOptions::default()).unwrap();
    let functions: Vec<_> = lazy.unloaded().collect();
    assert_eq!(lazy.module().symbol_name(functions[1]), Some(&b"second"[..]));
    assert_eq!(lazy.module().ir.walk().ops().count(), 3);
    lazy.load(functions[1]).unwrap();
    assert_eq!(lazy.module().ir.walk().ops().count(), 6);
    assert_eq!(Printer::new(lazy.module(), PrintOptions::default()).err().unwrap().code, "not-loaded");
    assert_eq!(print(&lazy.into_module().unwrap()), print(&whole));
}

#[test]
fn an_old_version_does_not_drop_a_property() {
    let error = irloom_mlir::write(&parse(FUNCTIONS), &version(4)).unwrap_err();
    assert!(error.message.contains("`overflowFlags`, which needs bytecode version 5"), "{error}");
}

#[test]
fn each_release_gets_its_own_layouts() {
    let module = parse(r#""func.call"() <{callee = @f}> : () -> ()"#);
    let for_19 = WriteOptions { producer: Some("MLIR19.1.7".into()), version: None };
    let (new, old) = (write(&module), irloom_mlir::write(&module, &for_19).unwrap().to_vec());
    assert!(old.len() < new.len());
    assert_eq!(print(&read(old.clone())), print(&module));
    let as_if_22 = ReadOptions { producer: Some("MLIR22.1.8".into()), ..ReadOptions::default() };
    assert!(irloom_mlir::read(old.into(), &as_if_22).unwrap().opaque_note().is_some());
}

#[test]
fn weights_are_shared_with_the_file_wherever_it_lies() {
    let hex: String = (0..=255).cycle().take(40_000).map(|byte| format!("{byte:02X}")).collect();
    let text = format!(
        r#""demo.op"() {{inline = dense<"0x{hex}"> : tensor<40000xui8>, apart = dense_resource<w> : tensor<40000xui8>}} : () -> ()
        {{-# dialect_resources: {{ builtin: {{ w: "0x00100000{hex}" }} }} #-}}"#
    );
    let file = Bytes::from([&[0][..], &write(&parse(&text))].concat()).slice(1..);
    let module = irloom_mlir::read(file.clone(), &ReadOptions::default()).unwrap();
    for name in ["inline", "apart"] {
        let attr = module.attribute(find(&module, "demo.op"), name).unwrap();
        let elements = module.elements(attr).unwrap();
        assert!(file.as_ptr_range().contains(&elements.data.as_ptr()));
        assert_eq!(elements.get(300), irloom_mlir::Number::Integer(44.into()));
        if let AttrKind::DenseResource { .. } = module.context.attr(attr) {
            assert_eq!((elements.data.as_ptr().addr() - file.as_ptr().addr()) % 4096, 0);
        }
    }
    assert_eq!(print(&module).matches(&hex).count(), 2);
    assert_eq!(module.info().dense_bytes, 40_000);
}

#[test]
fn text_that_does_not_parse_is_reported_and_can_still_be_looked_at() {
    let module = parse(r#""demo.op"() {a = #demo.pair<[1, 2]>} : () -> ()"#);
    for (producer, code, is_error) in [("MLIR22.1.8", "damaged", true), ("MLIR30.1.0", "unknown-syntax", false)] {
        let options = WriteOptions { producer: Some(producer.into()), version: None };
        let mut bytes = irloom_mlir::write(&module, &options).unwrap().to_vec();
        let bracket = bytes.windows(3).position(|window| window == b"2]>").unwrap() + 1;
        bytes[bracket] = b')';
        let damaged = read(bytes);
        let report = verify(&damaged);
        assert_eq!((report.diagnostics[0].code, report.has_errors()), (code, is_error));
        assert!(print(&damaged).contains("#demo.pair<[1, 2)>"));
    }
}

#[test]
fn a_type_that_text_would_refuse_is_reported_in_bytecode_too() {
    let mut module = parse(r#"%0 = "demo.op"() : () -> i32"#);
    let element = module.context.parse_type("() -> ()").unwrap();
    let tensor = module.context.add_type(irloom_mlir::TypeKind::UnrankedTensor(element));
    let result = module.ir.results(find(&module, "demo.op")).next().unwrap();
    module.ir.set_type(result, tensor);
    assert_eq!(verify(&read(write(&module))).diagnostics[0].message, "a `tensor` cannot hold this type");
}

#[test]
fn names_that_bytecode_would_confuse_are_refused() {
    let error = irloom_mlir::write(&parse(r#""x."() : () -> ()"#), &WriteOptions::default()).unwrap_err();
    assert_eq!(error.code, "unwritable");
    let mut bytes = write(&parse(r#"{-# dialect_resources: { builtin: { key1: true, key2: false } } #-}"#));
    let digit = bytes.windows(4).position(|window| window == b"key2").unwrap() + 3;
    bytes[digit] = b'1';
    assert_eq!(refusal(bytes).message, "two resources have one key");
}

#[test]
fn sparse_coordinates_of_another_rank_are_reported() {
    let mut module = parse(r#""demo.op"() : () -> ()"#);
    let (op, context) = (find(&module, "demo.op"), &mut module.context);
    let [indices, values] =
        ["dense<[[0, 1]]> : tensor<1x2xi64>", "dense<7> : tensor<1xi8>"].map(|text| context.parse_attr(text).unwrap());
    for (ty, is_error) in [("tensor<2x2xi8>", false), ("tensor<4xi8>", true)] {
        let ty = module.context.parse_type(ty).unwrap();
        let sparse = module.context.add_attr(irloom_mlir::AttrKind::Sparse { ty, indices, values });
        module.set_attribute(op, "a", Some(sparse));
        assert_eq!(verify(&read(write(&module))).has_errors(), is_error);
    }
}
