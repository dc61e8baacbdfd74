//! Building and changing modules.

use crate::{dice, find, parse, print, read, write};
use irloom_mlir::{Attr, DEFAULT_PRODUCER, Ir, Module, NewOp, Tables, verify};

#[test]
fn an_operation_is_replaced() {
    let mut module = parse(
        r#"%0 = "demo.old"() : () -> i32
           "demo.user"(%0, %0) : (i32, i32) -> ()"#,
    );
    let (old, user) = (find(&module, "demo.old"), find(&module, "demo.user"));
    let (name, ty) = (module.context.add_op_name("arith.constant"), module.context.add_integer_type(32));
    let (ir, value) = (&mut module.ir, module.context.add_integer(32, 5));
    let block = ir.parent_block(old).unwrap();
    let new = ir.append(block, NewOp { result_types: &[ty], ..NewOp::named(name) });
    ir.move_to(new, block, Some(user));
    ir.remove(old);
    assert_eq!(verify(&module).diagnostics[0].code, "out-of-scope");
    assert_eq!(irloom_mlir::write(&module, &Default::default()).unwrap_err().code, "unwritable");

    let [old_value, new_value] = [old, new].map(|op| module.ir.results(op).next().unwrap());
    module.ir.replace_uses(old_value, new_value);
    assert_eq!(module.ir.uses(new_value).collect::<Vec<_>>(), [(user, 0), (user, 1)]);
    module.set_attribute(new, "value", Some(value));
    module.set_attribute(new, "note", Some(Attr::UNIT));
    let expected = parse(
        r#"%0 = "arith.constant"() <{value = 5 : i32}> {note} : () -> i32
           "demo.user"(%0, %0) : (i32, i32) -> ()"#,
    );
    assert_eq!(print(&read(write(&module))), print(&expected));
}

/// Whether the entry reaches `target` without going through `avoided`.
fn reaches(edges: &[Vec<usize>], target: usize, avoided: Option<usize>) -> bool {
    let (mut seen, mut stack) = (vec![false; edges.len()], vec![0]);
    while let Some(block) = stack.pop() {
        if Some(block) != avoided && !std::mem::replace(&mut seen[block], true) {
            stack.extend(&edges[block]);
        }
    }
    seen[target]
}

#[test]
fn dominance_agrees_with_its_definition() {
    let mut roll = dice(7);
    for _ in 0..300 {
        let count = 2 + roll(12);
        let edges: Vec<Vec<_>> = (0..count).map(|_| (0..1 + roll(2)).map(|_| 1 + roll(count - 1)).collect()).collect();
        let mut module = Module::new(&Tables::default(), DEFAULT_PRODUCER);
        let (name, ty, ir) =
            (module.context.add_op_name("demo.op"), module.context.add_integer_type(1), &mut module.ir);
        let holder = ir.append(Ir::TOP, NewOp { regions: 1, ..NewOp::named(name) });
        let region = ir.regions(holder)[0];
        let blocks: Vec<_> = (0..count).map(|_| ir.add_block(region)).collect();
        let values: Vec<_> = blocks.iter().map(|&block| ir.add_argument(block, ty, Attr::UNKNOWN_LOCATION)).collect();
        let mut expected = Vec::new();
        for (user, targets) in edges.iter().enumerate() {
            let successors: Vec<_> = targets.iter().map(|&target| blocks[target]).collect();
            ir.append(blocks[user], NewOp { operands: &values, successors: &successors, ..NewOp::named(name) });
            expected.extend(
                (0..count)
                    .filter(|&definer| reaches(&edges, user, Some(definer)))
                    .map(|definer| format!("operand #{definer} ")),
            );
        }
        let report = verify(&module);
        assert_eq!(report.diagnostics.len(), expected.len(), "{edges:?}");
        assert!(
            report.diagnostics.iter().zip(expected).all(|(error, operand)| error.message.contains(&operand)),
            "{edges:?}"
        );
    }
}

#[test]
fn an_index_of_uses_follows_edits() {
    let mut module = parse(
        r#"%0:2 = "demo.pair"() : () -> (i32, i32)
           "demo.outer"(%0#1) ({ "demo.inner"(%0#0) : (i32) -> () }) : (i32) -> ()"#,
    );
    let [pair, outer, inner] = ["demo.pair", "demo.outer", "demo.inner"].map(|name| find(&module, name));
    let (mut uses, values) = (irloom_mlir::Uses::new(&module.ir), module.ir.results(pair).collect::<Vec<_>>());
    uses.replace(&mut module.ir, values[0], values[1]);
    assert_eq!((uses.of(&module.ir, values[0]).len(), uses.of(&module.ir, values[1]).len()), (0, 2));
    module.ir.erase(outer);
    assert!(uses.of(&module.ir, values[1]).is_empty() && module.ir.parent_block(inner).is_none());
}

#[test]
fn a_dense_attribute_is_the_one_that_text_gives() {
    let mut context = Module::new(&Tables::default(), DEFAULT_PRODUCER).context;
    for (data, elements, ty) in [([7, 7], "7", "i8"), ([1, 2], "[1, 2]", "i8"), ([0, 9], "[false, true]", "i1")] {
        let shaped = context.parse_type(&format!("tensor<2x{ty}>")).unwrap();
        let parsed = context.parse_attr(&format!("dense<{elements}> : tensor<2x{ty}>")).ok();
        assert_eq!((context.add_dense(shaped, data.into()), context.add_dense(shaped, vec![1])), (parsed, None));
    }
}

#[test]
fn an_operation_that_no_table_has_can_be_given_properties() {
    let mut module = parse(r#""demo.op"() : () -> ()"#);
    let (op, properties) = (find(&module, "demo.op"), module.context.parse_attr("{size = 3}").unwrap());
    module.ir.set_properties(op, Some(properties));
    assert!(print(&read(write(&module))).contains(r#""demo.op"() <{size = 3 : i64}>"#));
}

#[test]
fn a_resource_is_found_after_the_list_of_them_has_changed() {
    let text = r#""demo.op"() {w = dense_resource<b> : tensor<1xi8>} : () -> ()
        {-# dialect_resources: { builtin: { a: "0x0100000007", b: "0x0100000009" } } #-}"#;
    let mut module = parse(text);
    let weight = module.attribute(find(&module, "demo.op"), "w").unwrap();
    for _ in 0..2 {
        assert_eq!(module.elements(weight).unwrap().data, [9]);
        module.resources.reverse();
    }
}
