//! Modules built from nothing.

use irloom::llvm::text::to_text;
use irloom::llvm::*;
use std::collections::BTreeSet;

type Done = Result<(), BuildError>;

/// The text of a module that verifies, and that is the same after the way through text and through bitcode.
pub fn settled(module: &Module) -> String {
    let text = to_text(module);
    assert_eq!(verify(module), [], "{text}");
    let parsed = text::parse(text.as_bytes(), text::Options::default());
    assert_eq!(parsed.diagnostics, [], "{text}");
    assert_eq!(to_text(&parsed.module), text);
    let bytes = bitcode::write(module).unwrap();
    assert_eq!(to_text(&bitcode::read(&bytes).unwrap()), text);
    text
}

fn define(module: &mut Module, name: &str, params: &[TypeId], build: impl FnOnce(&mut Builder) -> Done) -> GlobalId {
    let function = module.declare_function(name, module.types.function(TypeId::VOID, params, false)).unwrap();
    let start = |b: &mut Builder| {
        let entry = b.append_block("entry");
        b.position_at_end(entry)?;
        build(b)
    };
    edit(module, function, start).unwrap();
    function
}

fn values(b: &mut Builder) -> Done {
    let (int, float, pointer) = (b.argument(0)?, b.argument(1)?, b.argument(2)?);
    let (far, types) = (b.module.types.ptr(1), [TypeId::I8, TypeId::I64, TypeId::HALF, TypeId::DOUBLE, TypeId::FLOAT]);
    for &opcode in Opcode::ALL {
        if opcode.is_binary() {
            b.binary(opcode, int, int).or_else(|_| b.binary(opcode, float, float))?;
        } else if opcode.is_cast() {
            let targets = types
                .into_iter()
                .rev()
                .chain([TypeId::PTR, far])
                .filter(|&to| to != TypeId::I8 || opcode == Opcode::Trunc);
            let mut tries = targets.flat_map(|to| [int, float, pointer].map(|from| (from, to)));
            assert!(tries.any(|(from, to)| b.cast(opcode, from, to).is_ok()), "{opcode}");
        }
    }
    let less = b.compare(Predicate::SLT, int, b.int(TypeId::I32, -1)?)?;
    b.compare(Predicate::OEQ, float, b.float(TypeId::FLOAT, 0.1)?)?;
    b.fneg(float)?;
    let chosen = b.select(less, int, int)?;
    b.freeze(chosen)?;

    let (lanes, pair) = (b.module.types.vector(2, TypeId::I32), b.module.types.structure(&[TypeId::I8, TypeId::I32]));
    let vector = b.insert_element(b.poison(lanes)?, int, int)?;
    let vector = b.shuffle_vector(vector, vector, b.int(lanes, 3)?)?;
    b.extract_element(vector, int)?;
    let both = b.insert_value(b.zero(pair)?, int, &[1])?;
    b.extract_value(both, &[0])?;

    let slot = b.alloca(pair)?;
    let field = b.field_address(pair, slot, 1)?;
    let store = b.store(int, field)?;
    b.set_atomic(store, Atomic::new(b.module.strings.intern("agent"), Ordering::Release))?;
    let load = b.load(TypeId::I32, field)?;
    b.set_flags(load, Flags::VOLATILE)?;
    b.set_align(load, 16)?;
    b.fence(Ordering::SeqCst)?;
    b.cmpxchg(pointer, int, load, Ordering::AcqRel, Ordering::Monotonic)?;
    b.atomic_rmw(RmwOp::FAdd, pointer, float, Ordering::Monotonic)?;
    b.va_arg(pointer, TypeId::DOUBLE)?;
    let largest = b.call_intrinsic("llvm.smax", TypeId::I32, &[int, load])?;
    b.set_tail(largest, Some(TailKind::Tail))?;
    b.ret_void().map(drop)
}

fn branches(b: &mut Builder) -> Done {
    let (entry, [head, jump, asm, end]) =
        (b.current_block()?, ["head", "jump", "asm", "end"].map(|name| b.append_block(name)));
    b.br(head)?;
    b.position_at_end(head)?;
    let count = b.phi(TypeId::I32, &[(b.int(TypeId::I32, 0)?, entry)])?;
    let next = b.add(count, b.int(TypeId::I32, 1)?)?;
    b.add_incoming(count, next, head)?;
    let switch = b.switch(next, head, &[])?;
    (1..6).try_for_each(|case| b.add_case(switch, b.int(TypeId::I32, case)?, jump))?;
    b.position_at_end(jump)?;
    let address = b.block_address(asm)?;
    b.indirect_br(address, &[asm])?;
    b.position_at_end(asm)?;
    let goto = InlineAsm {
        ty: b.module.types.function(TypeId::VOID, &[], false),
        template: b.module.strings.intern("nop"),
        constraints: StringId::EMPTY,
        has_side_effects: true,
        aligns_stack: false,
        is_intel: false,
        can_unwind: false,
    };
    b.call_br(CallTarget::Asm(goto), &[], end, &[])?;
    b.position_at_end(end)?;
    b.unreachable()?;
    b.move_block_before(asm, head)
}

fn landing(b: &mut Builder) -> Done {
    let [fine, thrown] = ["fine", "thrown"].map(|name| b.append_block(name));
    b.invoke(b.function(), &[], fine, thrown)?;
    b.position_at_end(fine)?;
    b.ret_void()?;
    b.position_at_end(thrown)?;
    let exception = b.landing_pad(TypeId::PTR, true, &[b.zero(TypeId::PTR)?])?;
    b.resume(exception).map(drop)
}

fn funclets(b: &mut Builder) -> Done {
    let [fine, dispatch, handler, cleanup] =
        ["fine", "dispatch", "handler", "cleanup"].map(|name| b.append_block(name));
    b.invoke(b.function(), &[], fine, dispatch)?;
    b.position_at_end(fine)?;
    b.ret_void()?;
    b.position_at_end(dispatch)?;
    let switch = b.catch_switch(None, &[handler], Some(cleanup))?;
    b.position_at_end(handler)?;
    let pad = b.catch_pad(switch, &[])?;
    let call = b.call(b.function(), &[])?;
    b.add_bundle(call, "funclet", &[pad])?;
    b.catch_ret(pad, fine)?;
    b.position_at_end(cleanup)?;
    let pad = b.cleanup_pad(None, &[])?;
    b.cleanup_ret(pad, None).map(drop)
}

#[test]
fn every_instruction_can_be_built_and_viewed() {
    let mut module = Module::for_target("x86_64-unknown-linux-gnu", "e-i64:64-i128:128").unwrap();
    let first = define(&mut module, "values", &[TypeId::I32, TypeId::FLOAT, TypeId::PTR], values);
    define(&mut module, "branches", &[], branches);
    for function in [define(&mut module, "landing", &[], landing), define(&mut module, "funclets", &[], funclets)] {
        module[function].function_mut().unwrap().personality = Some(module[first].address());
    }
    let text = settled(&module);
    for line in [
        "fcmp oeq float %1, 0x3FB99999A0000000",
        "getelementptr inbounds nuw { i8, i32 }, ptr",
        "syncscope(\"agent\") release, align 4",
        "= tail call i32 @llvm.smax.i32(",
        "indirectbr ptr blockaddress(@branches, %asm), [label %asm]",
        "i32 5, label %jump",
        "call void @funclets() [ \"funclet\"(token",
    ] {
        assert!(text.contains(line), "{line} in {text}");
    }
    let mut opcodes = BTreeSet::new();
    for (_, body) in module.bodies() {
        for (id, inst) in body.insts() {
            opcodes.insert(inst.opcode);
            match body.view(id, &module) {
                InstView::Malformed => panic!("{} is malformed", inst.opcode),
                InstView::Switch { cases, .. } => assert_eq!(cases.count(), 5),
                InstView::CatchSwitch { handlers, unwind, .. } => assert!(handlers.count() == 1 && unwind.is_some()),
                _ => {}
            }
        }
    }
    assert!(opcodes.iter().eq(Opcode::ALL), "{opcodes:?}");
}

#[test]
fn a_mistake_is_an_error_that_changes_nothing() {
    let mut module = Module::default();
    define(&mut module, "f", &[TypeId::I32, TypeId::I64], |b| {
        let (int, long, entry) = (b.argument(0)?, b.argument(1)?, b.current_block()?);
        let sum = b.add(int, int)?;
        let double = b.add(sum, sum)?;
        let mut messages = [
            b.add(int, long),
            b.fadd(int, int),
            b.cast(Opcode::Trunc, int, TypeId::I64),
            b.load(TypeId::I8, int),
            b.alloca(TypeId::VOID),
            b.ret(int),
            b.cond_br(int, entry, entry),
            b.br(BlockId::from_u32(7)),
            b.freeze(InstId::from_u32(7)),
            b.zero(TypeId::from_u32(7000)),
            b.call(b.function(), &[int]),
            b.call(b.function(), &[int, int]),
            b.call_intrinsic("llvm.smax", TypeId::I32, &[int, long]),
            b.set_flags(sum, Flags::EXACT),
            b.erase(sum).map(|()| sum),
            b.replace_uses(sum, long).map(|()| sum),
        ]
        .map(|result| result.unwrap_err().to_string())
        .to_vec();
        b.erase(double)?;
        b.ret_void()?;
        messages.extend([b.set_name(double, "x"), b.ret_void()].map(|result| result.unwrap_err().to_string()));
        let expected = "\
`add` cannot take `i32`, `i64`
`fadd` cannot take `i32`, `i32`
`trunc` cannot turn `i32` into `i64`
an address has to be a pointer, not `i32`
`void` has no size
the function's result has to be `void`, not `i32`
a condition has to be `i1`, not `i32`
a value has been erased, or is from another function or module
a value has been erased, or is from another function or module
a type is from another module
the number of arguments of `void (i32, i64)` is 2, not 1
argument 1 has to be `i64`, not `i32`
argument 1 of `llvm.smax` cannot be `i64`
`add` cannot be `exact`
this `add` is still used by `add`: replace its uses first
the replacement has to be `i32`, not `i64`
a value has been erased, or is from another function or module
the block has ended with `ret`, so nothing can follow";
        assert_eq!(messages.join("\n"), expected);
        Ok(())
    });
    assert!(settled(&module).ends_with("entry:\n  %2 = add i32 %0, %0\n  ret void\n}\n"));
    assert!(module.declare_function("f", module.types.function(TypeId::I1, &[], false)).is_err());
}

#[test]
fn a_malformed_constant_or_type_is_a_finding() {
    let makers: [fn(&Module) -> ConstId; 7] = [
        |m| m.constants.int(&m.types, TypeId::DOUBLE, 1),
        |m| m.constants.intern(TypeId::I32, ConstantKind::Float(1)),
        |m| m.constants.data(m.types.array(9, TypeId::I32), vec![1]),
        |m| m.constants.splat(m.types.vector(2, TypeId::I32), m.constants.int(&m.types, TypeId::I8, 1)),
        |m| m.constants.poison(m.types.int(0)),
        |m| m.constants.poison(m.types.vector(0, TypeId::I8)),
        |m| m.constants.poison(m.types.vector(2, m.types.structure(&[]))),
    ];
    for (index, make) in makers.into_iter().enumerate() {
        let mut module = Module::default();
        module.add_variable("v", make(&module));
        assert_ne!(verify(&module), [], "{index}: {}", to_text(&module));
    }
}

#[test]
fn a_linkage_that_no_text_can_spell_is_invalid() {
    let cases = [(Linkage::ExternWeak, None), (Linkage::Internal, Some(DllStorage::Export))];
    for (linkage, dll_storage) in cases {
        let mut module = Module::default();
        let variable = module.add_variable("v", module.constants.poison(TypeId::I8));
        (module[variable].linkage, module[variable].dll_storage) = (linkage, dll_storage);
        assert_eq!(Vec::from_iter(verify(&module).iter().map(|error| error.code)), ["bad-linkage"], "{linkage}");
    }
}

#[test]
fn other_things_that_no_text_can_spell_are_invalid() {
    let text = "@a = alias i8, ptr @f  !all = !{!0}  !0 = !{}  declare void @g(ptr)
                define ptr @f() { ret ptr @f  next: ret ptr blockaddress(@f, %next) }";
    fn returned(module: &mut Module, constant: ConstId) {
        module.change_bodies(|_, _, body| body.map_values(|_| constant.into()));
    }
    type Change = fn(&mut Module, [GlobalId; 3]);
    let changes: [(Change, &str); 6] = [
        (|m, [a, ..]| m[a].value_type = TypeId::VOID, "global-type"),
        (|m, [a, ..]| m.rename_global(a, m.strings.intern("a\0b")), "bad-linkage"),
        (
            |m, [a, ..]| {
                let node = m.metadata.named[0].nodes[0];
                m[a].set_attachment(KindId::TYPE, Some(node));
            },
            "metadata-place",
        ),
        (|m, _| returned(m, m.constants.zero(&m.types, m.types.new_struct(StringId::EMPTY))), "bad-constant"),
        (
            |m, [_, f, _]| returned(m, m.constants.intern(m.types.ptr(1), ConstantKind::NoCfi(m[f].address()))),
            "bad-constant",
        ),
        (
            |m, [.., g]| {
                let set =
                    m.attrs.with(AttrSetId::EMPTY, [Attribute::Type(AttrKind::StructRet, TypeId::VOID)], &m.strings);
                m[g].function_mut().unwrap().attrs.set_param(0, set);
            },
            "attribute-value",
        ),
    ];
    for (change, code) in changes {
        let mut module = text::parse(text.as_bytes(), text::Options::default()).module;
        assert_eq!(verify(&module), []);
        let globals = ["a", "f", "g"].map(|name| module.find_global(name).unwrap());
        change(&mut module, globals);
        assert!(verify(&module).iter().any(|error| error.code == code), "{code}: {}", to_text(&module));
    }
}

#[test]
fn metadata_is_no_list_of_arguments() {
    let mut module = text::parse(b"define void @f() { va_arg ptr null, i8  ret void }", <_>::default()).module;
    let text = module.strings.intern("list");
    module.change_bodies(|_, _, body| body.map_values(|_| text.into()));
    assert_eq!(verify(&module)[0].code, "operand-type");
}

#[test]
fn a_variable_cannot_have_an_attribute_of_parameters() {
    let mut module = Module::default();
    let id = module.add_variable("v", module.constants.poison(TypeId::I8));
    let set = module.attrs.with(AttrSetId::EMPTY, [Attribute::Flag(AttrKind::SwiftError)], &module.strings);
    let GlobalKind::Variable(variable) = &mut module[id].kind else { unreachable!() };
    variable.attrs = set;
    assert_eq!(verify(&module)[0].code, "attribute-position");
}

#[test]
fn a_number_in_an_attribute_is_invalid_or_comes_back() {
    let text = b"declare void @f(ptr, i8, i8)";
    let parsed = text::parse(text, text::Options::default()).module;
    let function = parsed.find_global("f").unwrap();
    for number in 1..256 {
        let bound = parsed.constants.int(&parsed.types, TypeId::I8, number as i64);
        let cases = [
            (Some(0), Attribute::Int(AttrKind::Captures, number)),
            (Some(1), Attribute::Range(bound, bound)),
            (None, Attribute::Int(AttrKind::AllocKind, number)),
            (None, Attribute::Int(AttrKind::AllocSize, (number / 16) << 32 | (number % 16))),
        ];
        for (position, attribute) in cases {
            let mut module = parsed.clone();
            let set = module.attrs.with(AttrSetId::EMPTY, [attribute], &module.strings);
            let attrs = &mut module[function].function_mut().unwrap().attrs;
            match position {
                Some(position) => attrs.set_param(position, set),
                None => attrs.function = set,
            }
            if verify(&module).is_empty() {
                settled(&module);
            }
        }
    }
}

#[test]
fn debug_info_is_built_and_read_by_field() -> Done {
    let mut module = Module::default();
    let mut debug = DebugInfo::new(&mut module, "DW_LANG_C11", "list.c", "/src", "a test")?;
    let int = debug.basic_type(&mut module, "int", 32, "DW_ATE_signed")?;
    let list = debug.struct_type(&mut module, "list", 1, 64)?;
    let pointer = debug.pointer_type(&mut module, Some(list))?;
    debug.set_members(&mut module, list, &[DebugMember { name: "next", line: 1, ty: pointer, size: 64, offset: 0 }])?;
    let sign = debug.enum_type(&mut module, "sign", 2, int, &[("MINUS", -1), ("PLUS", 1)])?;
    let signs = debug.array_type(&mut module, sign, 64, &[2])?;
    let signs = debug.typedef(&mut module, "signs", 3, signs)?;
    let table = module.add_variable("table", module.constants.zero(&module.types, TypeId::I64));
    debug.global(&mut module, table, "table", 3, signs)?;
    let ty = debug.function_type(&mut module, None, &[pointer])?;
    define(&mut module, "_Z4walkP4list", &[TypeId::PTR], |b| {
        let function = b.function();
        let scope = debug.function(b.module, function, "walk", 4, ty)?;
        let inner = debug.lexical_block(b.module, scope, 5, 3)?;
        let first = debug.parameter(b.module, scope, 0, "first", 4, pointer)?;
        let (count, label) = (debug.variable(b.module, inner, "n", 5, int)?, debug.label(b.module, inner, "out", 6)?);
        assert_eq!(b.locate(inner, 5, 7)?, b.locate(inner, 5, 7)?);
        let slot = b.alloca(TypeId::I32)?;
        b.debug_value(b.argument(0)?, first)?;
        b.debug_declare(slot, count)?;
        b.debug_label(label)?;
        b.ret_void().map(drop)
    });
    debug.finish(&mut module)?;
    let text = settled(&module);
    for part in ["#dbg_declare(ptr %1, ", "name: \"walk\", linkageName: \"_Z4walkP4list\"", "enums: !", "globals: !"] {
        assert!(text.contains(part), "{part} in {text}");
    }

    assert!(matches!(module.field(list, Field::Tag), FieldValue::Named(_, "DW_TAG_structure_type")));
    assert_eq!(module.field(pointer, Field::BaseType), FieldValue::Node(list));
    assert_eq!(module.field(int, Field::Size), FieldValue::Integer(32));
    assert_eq!(module.field(int, Field::Name), FieldValue::Text(b"int"));
    let refusals = [
        module.add_node(NodeKind::Location, &[(Field::Line, 1.into())]).unwrap_err(),
        module.set_field(int, Field::Scope, list.into()).unwrap_err(),
        module.set_field(int, Field::Encoding, "signed".into()).unwrap_err(),
    ];
    let expected = [
        "`!DILocation` needs the field `scope`",
        "`!DIBasicType` has no field `scope`",
        "`encoding` of `!DIBasicType` takes a DWARF encoding",
    ];
    assert_eq!(refusals.map(|error| error.to_string()), expected);
    Ok(())
}
