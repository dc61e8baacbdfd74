//! Changing a body with the editor.

use irloom_llvm_ir::{Editor, Inst, InstId, Module, Opcode, Origin, Value};
use irloom_llvm_text::to_text;

const FUNCTION: &str = "
define i8 @f(i8 %n) {
entry:
  %a = add i8 %n, 1, !note !0
  br label %exit

exit:                                             ; preds = %entry
  %b = phi i8 [ %a, %entry ]
  %c = mul i8 %b, %a, !note !1
  ret i8 %c
}

!0 = !{i8 0}
!1 = !{i8 1}
";

/// The instructions of the function after `change`, with ` | ` between them. `change` gets the first four.
fn edited(change: impl Fn(&Module, &mut Editor, [InstId; 4]) + Sync) -> String {
    let mut module = crate::module(FUNCTION);
    module.change_bodies(|module, _, body| {
        let mut editor = Editor::new(std::mem::take(body));
        change(module, &mut editor, [0, 1, 2, 3].map(InstId::from_u32));
        *body = editor.finish(|ty| module.constants.poison(ty));
    });
    let text = to_text(&module);
    text.lines().filter_map(|line| line.strip_prefix("  ")).collect::<Vec<_>>().join(" | ")
}

fn freeze(module: &Module, editor: &mut Editor, next: InstId, operand: Value, name: &str) -> InstId {
    let new = editor.insert_before(next, Inst::new(Opcode::Freeze, module.types.int(8)), &[operand], Origin::NONE);
    editor.set_unique_name(new.into(), name.as_bytes());
    new
}

#[test]
fn insertions_keep_their_order_and_move_no_name_or_attachment() {
    let text = edited(|module, editor, [a, branch, ..]| {
        let first = freeze(module, editor, branch, a.into(), "first");
        let last = freeze(module, editor, branch, first.into(), "last");
        freeze(module, editor, last, Value::argument(0), "between");
    });
    let expected = "%a = add i8 %n, 1, !note !0 | %first = freeze i8 %a | %between = freeze i8 %n | \
                    %last = freeze i8 %first | br label %exit | \
                    %b = phi i8 [ %a, %entry ] | %c = mul i8 %b, %a, !note !1 | ret i8 %c";
    assert_eq!(text, expected);
}

#[test]
fn a_use_of_an_erased_instruction_becomes_poison() {
    let expected = "br label %exit | %b = phi i8 [ poison, %entry ] | %c = mul i8 %b, poison, !note !0 | ret i8 %c";
    assert_eq!(edited(|_, editor, [a, ..]| editor.erase(a)), expected);
}

#[test]
fn replacements_chain() {
    let text = edited(|_, editor, [a, _, b, _]| {
        editor.replace_uses(b.into(), a.into());
        editor.replace_uses(a.into(), Value::argument(0));
        editor.erase(a);
        editor.erase(b);
    });
    assert_eq!(text, "br label %exit | %c = mul i8 %n, %n, !note !0 | ret i8 %c");
}

#[test]
fn a_name_in_use_gets_a_number_and_an_erased_one_is_free() {
    let text = edited(|module, editor, [.., b, c]| {
        let first = freeze(module, editor, c, b.into(), "c");
        editor.erase(c);
        let second = freeze(module, editor, c, first.into(), "c");
        editor.replace_uses(c.into(), second.into());
    });
    assert!(text.ends_with("%c1 = freeze i8 %b | %c = freeze i8 %c1 | ret i8 %c"), "{text}");
}
