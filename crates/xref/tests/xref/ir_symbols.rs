//! The symbols of LLVM IR, MLIR and AMDGPU assembly.

use irloom_xref::Language;
use irloom_xref::symbols::{Kind, Occurrence, Symbols, pieces};

struct Read<'t> {
    text: &'t str,
    symbols: Symbols,
}

fn read(language: Language, text: &str) -> Read<'_> {
    Read { text, symbols: Symbols::of(language, text.as_bytes()) }
}

impl Read<'_> {
    fn line(&self, it: &Occurrence) -> usize {
        self.text[..it.span.start as usize].matches('\n').count() + 1
    }

    fn spelling(&self, it: &Occurrence) -> String {
        format!("{}{}", char::from(it.sigil), &self.text[it.span.range()]).replace('\0', "")
    }

    fn definitions(&self) -> String {
        let all = self.symbols.occurrences.iter().filter(|it| it.is_definition);
        all.map(|it| self.spelling(it)).collect::<Vec<_>>().join(" ")
    }

    /// The lines of each thing that is spelled so, with a star at a definition.
    fn things(&self, spelling: &str) -> Vec<String> {
        let mut things = Vec::<(_, Vec<String>)>::new();
        for it in self.symbols.occurrences.iter().filter(|it| self.spelling(it) == spelling) {
            let line = format!("{}{}", self.line(it), if it.is_definition { "*" } else { "" });
            match things.iter_mut().find(|(scope, _)| *scope == it.scope) {
                Some((_, lines)) => lines.push(line),
                None => things.push((it.scope, vec![line])),
            }
        }
        things.into_iter().map(|(_, lines)| lines.join(" ")).collect()
    }

    fn kind(&self, spelling: &str) -> Kind {
        self.symbols.occurrences.iter().find(|it| it.is_definition && self.spelling(it) == spelling).unwrap().kind
    }

    fn function_at(&self, needle: &str) -> Option<&str> {
        self.symbols.function_at(self.text.find(needle).unwrap() as u32).map(|name| &self.text[name.range()])
    }
}

const LLVM: &str = r#"%pair = type { i32, i32 }
$f = comdat any
@text = constant [6 x i8] c"@f %5\00" ; @f
@other = external global %pair
define { i32, i32 } @f(%pair %p, ptr byval(%pair) %"q r") #0 comdat($f) !dbg !0 {
entry:
  %pair = alloca %pair
  %5 = load i32, ptr %pair, !dbg !DILocation(line: 1, scope: !0)
  br label %7
7:
  %8 = phi i32 [ %5, %entry ], [ %8, %7 ]
  br label %7
}
declare void @g(%pair, i32 %n)
define amdgpu_kernel void @"h h"() { start: %5 = call i32 @f()  ret void }
attributes #0 = { "a"="@f" }
!named = !{!0}
!0 = distinct !DISubprogram(name: "f")
"#;

#[test]
fn llvm_names_have_their_scopes() {
    let read = read(Language::Llvm, LLVM);
    assert_eq!(read.definitions(), "%pair $f @text @f %p %q r %entry %pair %5 %7 %8 @h h %start %5 #0 !named !0");
    assert_eq!(read.things("%5"), ["8* 11", "15*"]);
    assert_eq!(read.things("%pair"), ["1* 4 5 5 7 14", "7* 8"]);
    assert_eq!(read.things("%7"), ["9 10* 11 12"]);
    assert_eq!(read.things("@f"), ["5* 15"]);
    assert_eq!(read.things("!0"), ["5 8 17 18*"]);
    assert_eq!([read.kind("@f"), read.kind("@h h"), read.kind("%p")], [Kind::Function, Kind::Kernel, Kind::Parameter]);
    assert_eq!(
        [read.function_at("phi"), read.function_at("declare"), read.function_at("attr")],
        [Some("f"), None, None]
    );
}

#[test]
fn a_block_s_address_is_a_use_of_that_block() {
    let text = "define void @a() {\n$b:\n  store ptr blockaddress(@c, %$b), ptr null\n}\ndefine void @c() {\n$b:\n}";
    assert_eq!(read(Language::Llvm, text).things("%$b"), ["2*", "3 6*"]);
}

#[test]
fn llvm_with_errors_is_still_read() {
    let text = "define void @a(i32 %x {\n  %y = add (i32 %x, \"oops\nnext:\n  %z = { %y\n\ndefine void @b() {\n  %y = ?\n}\n@c = x";
    let read = read(Language::Llvm, text);
    assert_eq!(read.things("%y"), ["2* 4", "7*"]);
    assert_eq!([read.kind("@b"), read.kind("@c"), read.kind("%next")], [Kind::Function, Kind::Global, Kind::Label]);
}

#[test]
fn generic_mlir_names_have_their_regions() {
    let text = r#"#loc = loc("a":1:2)
!t = i32
"builtin.module"() ({
  "func.func"() <{function_type = (!t) -> (), sym_name = "f"}> ({
  ^bb0(%arg0: !t loc(#loc)):
    %0:2 = "scf.if"(%arg0) ({
      %1 = "a.b"(%arg0) {callee = @g} : (!t) -> !llvm.ptr // %1
      "cf.br"(%1)[^bb1] : () -> ()
    ^bb1:
      "scf.yield"() : () -> ()
    }, {
      %1 = "a.b"(%0#1) : () -> ()
    }) : () -> ()
  }) : () -> ()
  "func.func"() <{sym_name = "g"}> ({
  }) : () -> ()
  "func.func"() ({
  ^bb0(%arg0: i32):
    "old.style"(%arg0, %missing) : () -> ()
  }) {sym_name = "h"} : () -> ()
}) : () -> ()
"#;
    let read = read(Language::Mlir, text);
    assert_eq!(read.definitions(), "#loc !t @f ^bb0 %arg0 %0 %1 ^bb1 %1 ^bb0 %arg0 @h");
    assert_eq!(read.things("%1"), ["7* 8", "12*"]);
    assert_eq!(read.things("%arg0"), ["5* 6 7", "18* 19"]);
    assert_eq!(read.things("^bb1"), ["8 9*"]);
    assert_eq!(read.things("@g"), ["7 15"]);
    assert_eq!([read.function_at("cf.br"), read.function_at("old.style")], [Some("f"), Some("h")]);
}

#[test]
fn mlir_in_custom_syntax_is_read_by_its_habits() {
    let text = r#"module @m {
  memref.global "private" @table : memref<4xf32>
  func.func private @outside(i32)
  func.func @f(%n: index,
               %a: memref<?xf32> {a.b}) -> f32
      attributes {llvm.emit_c_interface} {
    %c0, %c1 = some.pair
    %sum = scf.for %i = %c0 to %n step %c1
        iter_args(%x = %c0) -> (f32) {
      scf.yield %x, %i : f32
    }
    scf.forall (%i, %j) in (%n, 4) {
      func.call @outside(%i) : (i32) -> ()
    }
    %t = memref.get_global @table : memref<4xf32>
    cf.br ^end(%sum : f32)
  ^end(%r: f32):
    return %r : f32
  }
  func.func @g(%n: index) { return }
}
"#;
    let read = read(Language::Mlir, text);
    assert_eq!(read.definitions(), "@m @table @f %n %a %c0 %c1 %sum %i %x %i %j %t ^end %r @g %n");
    assert_eq!(read.things("%i"), ["8* 10", "12* 13"]);
    assert_eq!(read.things("%n"), ["4* 8 12", "20*"]);
    assert_eq!(read.things("%sum"), ["8* 16"]);
    assert_eq!([read.function_at("scf.yield"), read.function_at("memref.global")], [Some("f"), None]);
}

#[test]
fn assembly_has_symbols_labels_macros_and_kernels() {
    let text = r#".set LIMIT, 4 ; LIMIT
v0_sum = 3
.macro .twice op, count:req, step=LIMIT
  .irp op, 1, 2
    s_nop \op
  .endr
  \op v[v0_sum], \count
.endm
.globl k
.type k,@function
k:
loop: .twice v_mov_b32, 2
1:  global_load_dword v2, v[2:3], off offset:LIMIT glc
  v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v2
  s_add_u32 s0, s0, k@rel32@lo /* k */
  s_cbranch_scc0 1b
  s_branch loop
.size k, .-k
.amdhsa_kernel k
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .name: k
.end_amdgpu_metadata
"#;
    let read = read(Language::Amdgpu, text);
    assert_eq!(read.definitions(), r"LIMIT v0_sum .twice \op \count \step \op k loop 1");
    assert_eq!(read.things(r"\op"), ["3* 7", "4* 5"]);
    assert_eq!(read.things("LIMIT"), ["1* 3 13"]);
    assert_eq!(read.things("k"), ["9 10 11* 15 18 18 19 23"]);
    assert_eq!([read.things(".twice"), read.things("1"), read.things("v0_sum")], [["3* 12"], ["13* 16"], ["2* 7"]]);
    assert!(["v2", "glc", "offset", "rel32", "v_dual_mov_b32"].iter().all(|word| read.things(word).is_empty()));
    assert_eq!(read.kind("k"), Kind::Kernel);
    assert_eq!([read.function_at("s_branch"), read.function_at("s_nop")], [Some("k"), Some(".twice")]);
    assert_eq!(read.function_at(".amdhsa_kernel"), None);
}

#[test]
fn large_texts_are_cut_between_functions() {
    for (language, function, local) in [
        (Language::Llvm, "define void @f(i32 %x) {\n  ret i32 %x\n}\n", "%x"),
        (Language::Mlir, "  func.func @f(%x: i32) {\n    return %x : i32\n  }\n", "%x"),
        (Language::Amdgpu, ".type f,@function\n.macro m x\n.type \\x,@function\n.endm\n", r"\x"),
    ] {
        let text = function.repeat(2000);
        assert!(pieces(language, text.as_bytes()).count() > 1);
        assert!(pieces(language, text.as_bytes()).all(|piece| piece.start % function.len() == 0));
        let read = read(language, &text);
        let locals: Vec<_> = read.symbols.occurrences.iter().filter(|it| read.spelling(it) == local).collect();
        assert_eq!(locals.len(), 4000);
        assert!(locals.chunks(2).all(|pair| pair[0].scope == pair[1].scope));
    }
}

#[test]
fn any_text_gives_ordered_symbols() {
    let words = [
        "define ", "declare ", "@f", "%x", "%\"", "\"", "!0", "#0", "^b", "=", ":", ",", "(", ")", "{", "}", "<", "\n",
        " ", "\\", "\\a", ";", "//", "/*", "*/", "sym_name", "a.func ", ".macro ", ".endm", ".irp ", ".type ",
        ".size ", "f", "1b", "0x", "é", "*", "@", "\0",
    ];
    let mut seed = 1u64;
    for round in 0..30_000 {
        let mut word = || {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            words[(seed >> 33) as usize % words.len()]
        };
        let text: String = (0..round % 40).map(|_| word()).collect();
        let language = [Language::Llvm, Language::Mlir, Language::Amdgpu][round % 3];
        let mut symbols = Symbols::with_tokens();
        symbols.read_piece(language, text.as_bytes());
        let names = symbols.occurrences.iter().map(|it| it.span);
        assert!(names.clone().is_sorted() && symbols.scopes.is_sorted_by_key(|it| it.span.start), "{text:?}");
        let mut spans: Vec<_> = names.chain(symbols.tokens.iter().map(|it| it.span)).collect();
        spans.sort();
        let edges = spans.iter().flat_map(|span| [span.start, span.end]).chain([text.len() as u32]);
        assert!(edges.is_sorted(), "{language:?} {text:?}");
    }
}
