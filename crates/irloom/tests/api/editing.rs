//! Changes to modules that were read.

use crate::building::settled;
use irloom::llvm::text::to_text;
use irloom::llvm::*;

const LOOP: &str = r#"
@exit = global ptr blockaddress(@f, %exit)

define i32 @f(i32 %n) !dbg !2 {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
    #dbg_value(i32 %next, !4, !DIExpression(), !5)
  %more = icmp slt i32 %next, %n, !dbg !5
  br i1 %more, label %loop, label %exit

dead:
  br label %exit

exit:
  %last = phi i32 [ %next, %loop ], [ 7, %dead ]
  ret i32 %last
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !3)
!2 = distinct !DISubprogram(name: "f", unit: !1)
!3 = !DIFile(filename: "f.c", directory: "")
!4 = !DILocalVariable(name: "i", scope: !2)
!5 = !DILocation(line: 2, scope: !2)
"#;

fn parsed(text: &str) -> Module {
    irloom::File::from_bytes("a.ll", text).unwrap().llvm().unwrap().value
}

fn local(b: &Builder, name: &str) -> Value {
    b.body().locals().find(|&value| b.body().name(value) == name.as_bytes()).unwrap()
}

fn block(b: &Builder, name: &str) -> BlockId {
    local(b, name).as_block().unwrap()
}

/// The text after `change`, on one line and without comments.
fn edited(change: impl FnOnce(&mut Builder) -> Result<(), BuildError>) -> String {
    let mut module = parsed(LOOP);
    let function = module.find_global("f").unwrap();
    edit(&mut module, function, change).unwrap();
    let text = settled(&module);
    assert!(text.contains("blockaddress(@f, %exit)"), "{text}");
    text.lines().flat_map(|line| line.split(';').next().unwrap().split_whitespace()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_split_block_takes_its_records_and_keeps_the_phis_right() {
    let text = edited(|b| b.split_block(local(b, "more"), "latch").map(drop));
    let expected = "%i = phi i32 [ 0, %entry ], [ %next, %latch ] %next = add i32 %i, 1 br label %latch, !dbg !4 \
                    latch: #dbg_value(i32 %next";
    assert!(text.contains(expected), "{text}");
    assert!(text.contains("[ %next, %latch ], [ 7, %dead ]"), "{text}");
}

#[test]
fn a_split_edge_and_an_erased_block_keep_the_phis_right() {
    let text = edited(|b| {
        b.split_edge(block(b, "loop"), block(b, "exit"), "between")?;
        assert!(b.erase_blocks(&[block(b, "loop")]).is_err());
        b.erase_blocks(&[block(b, "dead")])
    });
    assert!(
        text.contains("label %between between: br label %exit exit: %last = phi i32 [ %next, %between ] ret"),
        "{text}"
    );
}

#[test]
fn a_replacement_that_wraps_a_value_keeps_its_operand() {
    let text = edited(|b| {
        let next = local(b, "next");
        b.position_after(next)?;
        let frozen = b.freeze(next)?;
        b.replace_uses(next, frozen)?;
        assert_eq!((b.uses(next).len(), b.uses(frozen).len()), (1, 3));
        b.set_name(next, "raw")?;
        b.set_name(frozen, "next").map(drop)
    });
    assert!(text.contains("%raw = add i32 %i, 1 %next = freeze i32 %raw #dbg_value(i32 %next,"), "{text}");
}

#[test]
fn a_failed_edit_leaves_the_body_as_it_was() {
    let mut module = parsed(LOOP);
    let (before, function) = (to_text(&module), module.find_global("f").unwrap());
    let result = edit(&mut module, function, |b| {
        b.erase_blocks(&[block(b, "dead")])?;
        b.ret_void()
    });
    assert_eq!(result.unwrap_err().to_string(), "the function has to return `i32`");
    assert_eq!(to_text(&module), before);
}

#[test]
fn a_replaced_global_loses_all_its_uses() {
    let text = "@old = global i8 0\n@new = global i8 1\n@p = global ptr getelementptr (i8, ptr @old, i64 1)\n\
                define ptr @f() {\n  ret ptr @old\n}\n!list = !{!0}\n!0 = !{ptr @old}";
    let mut module = parsed(text);
    let [old, new] = ["old", "new"].map(|name| module.find_global(name).unwrap());
    module.replace_global(old, new).unwrap();
    let text = settled(&module);
    assert_eq!((text.matches("@old").count(), text.matches("@new").count()), (1, 4), "{text}");
}

/// One call of the builder, on whatever the function has had, and often a wrong one.
fn random_step(b: &mut Builder, random: &mut fastrand::Rng) -> Result<(), BuildError> {
    let known: Vec<_> = Body::locals(b.body()).chain([b.int(TypeId::I32, 1)?, b.zero(TypeId::PTR)?]).collect();
    let [x, y] = [(); 2].map(|()| known[random.usize(..known.len())]);
    let [from, to] = [(); 2].map(|()| BlockId::from_u32(random.u32(..=Body::blocks(b.body()).len() as u32)));
    match random.u8(..19) {
        0 => b.position_before(x),
        1 => b.position_after(x),
        2 => b.position_after_phis(to),
        3 => b.add(x, y).map(drop),
        4 => b.store(x, y).map(drop),
        5 => b.cond_br(x, from, to).map(drop),
        6 => b.phi(TypeId::I32, &[(x, from)]).map(drop),
        7 => b.add_incoming(x, y, from),
        8 => b.replace_uses(x, y),
        9 => b.erase(x),
        10 => b.split_block(x, "split").map(drop),
        11 => b.split_edge(from, to, "").map(drop),
        12 => b.erase_blocks(&[from, to]),
        13 => b.move_block_after(from, to),
        14 => b.move_here(x),
        15 => b.set_operand(x, random.usize(..3), y),
        16 => b.set_name(x, "i").map(drop),
        17 => b.remove_incoming(x, from),
        _ => b.block_address(to).and_then(|address| b.freeze(address)).map(drop),
    }
}

#[test]
fn any_edits_give_a_module_that_is_refused_or_can_be_read_back() {
    let mut valid = 0;
    for seed in 0..1500 {
        let (mut module, mut random) = (parsed(LOOP), fastrand::Rng::with_seed(seed));
        let function = module.find_global("f").unwrap();
        let mut editor = module.editor(function).unwrap();
        for _ in 0..3 {
            let mut builder = Builder::new(&mut module, function, &mut editor);
            (0..random.u8(..16)).for_each(|_| _ = random_step(&mut builder, &mut random));
            let ids = module.commit(function, &editor);
            let Some(body) = module[function].body() else { break };
            let uses = analysis::Uses::new(body);
            for value in body.locals() {
                assert_eq!(ids.in_body(ids.in_editor(value)), Some(value));
                assert_eq!(editor.uses(ids.in_editor(value)).len(), uses.of(value).len(), "seed {seed}");
            }
            if verify(&module).is_empty() {
                settled(&module);
                valid += 1;
            } else {
                assert!(to_text(&module).contains("define"));
            }
        }
    }
    assert!(valid > 1000, "only {valid} were valid");
}
