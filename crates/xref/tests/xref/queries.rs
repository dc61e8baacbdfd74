//! The syntax of queries, and what each part means.

use crate::sandbox::{Sandbox, bitcode};
use irloom_xref::{Query, Search};

const IR: &str = "\
; weave is called twice
@note = constant [5 x i8] c\"weave\"
define i32 @_ZN4mill4Loom5weaveEi(i32 %weft) {
  %5 = add i32 %weft, 1, !tag !5
  ret i32 %5
}
define void @\"odd name\"() {
  %weave = call i32 @_ZN4mill4Loom5weaveEi(i32 1)
  ret void
}
!5 = !{}
";

const SOURCE: &str = "\
namespace mill {
struct Loom { int weave(int weft); };
// Weave the weft
// through the warp.
int Loom::weave(int weft) { return weft; }
}
int weave = 1, weaver = puts(\"weave\");
";

fn mill() -> Sandbox {
    Sandbox::new(&[
        ("ir/loom.ll", IR),
        ("src/loom.cpp", SOURCE),
        ("notes.txt", "WEAVE = cloth\nGrüße, ΣΟΦΙΑ\nre-weave_it\n"),
    ])
}

#[test]
fn fields() {
    mill().expect(&[
        ("defs:weave", "ir/loom.ll:3,8 src/loom.cpp:5,7"),
        ("refs:weave", "ir/loom.ll:3,8 src/loom.cpp:2,5,7"),
        ("refs:Weave", ""),
        ("weave", "ir/loom.ll:1,2,8 notes.txt:1 src/loom.cpp:2,3,5,7"),
        ("full:wEAVE type:plain", "notes.txt:1"),
        ("GRÜßE σοφια", "notes.txt:2"),
        ("refs:cloth", ""),
        ("type:llvm", "ir/loom.ll"),
        ("type:(cpp OR plain)", "notes.txt src/loom.cpp"),
    ]);
}

#[test]
fn sigils_and_qualifiers_narrow_a_name() {
    mill().expect(&[
        ("refs:5", "ir/loom.ll:4,5,11"),
        ("defs:%5", "ir/loom.ll:4"),
        ("defs:!5", "ir/loom.ll:11"),
        ("defs:@weave", "ir/loom.ll:3"),
        ("defs:@\"odd name\" defs:\"odd name\" defs:odd\\ name", "ir/loom.ll:7"),
        ("defs:Loom::weave", "ir/loom.ll:3 src/loom.cpp:5"),
        ("defs:mill::Loom::weave", "ir/loom.ll:3 src/loom.cpp:5"),
        ("defs:mill::weave OR defs:Loom::weft", ""),
        ("defs:mill::L*", "ir/loom.ll:3"),
    ]);
}

#[test]
fn phrases() {
    mill().expect(&[
        ("\"the weft through\"", "src/loom.cpp:3,4"),
        ("\"weft the\"", ""),
        ("\"weave =\"", "ir/loom.ll:8 notes.txt:1 src/loom.cpp:7"),
        ("\"add i32 weft\"", ""),
        ("\"add i32 %weft\"", "ir/loom.ll:4"),
        ("re-weave_*", "notes.txt:3"),
        ("\"void define\" OR \"5 define\"", ""),
        ("\"twice weave\"~2", "ir/loom.ll:1"),
        ("\"twice weave\"~1", ""),
    ]);
}

#[test]
fn patterns_match_whole_words() {
    mill().expect(&[
        ("defs:weave?", "src/loom.cpp:7"),
        ("defs:*ver", "src/loom.cpp:7"),
        ("defs:weave\\*", ""),
        ("refs:/we(ft|aver)/ type:cxx", "src/loom.cpp:2,5,7"),
        ("refs:/eft/", ""),
        ("/CL[aeiou]TH|warp/", "notes.txt:1 src/loom.cpp:4"),
        ("colth~1", "notes.txt:1"),
        ("defs:[weaver TO weft}", "src/loom.cpp:7"),
        ("cloth^4", "notes.txt:1"),
    ]);
}

#[test]
fn paths() {
    mill().expect(&[
        ("path:LOOM", "ir/loom.ll src/loom.cpp"),
        ("path:loo", ""),
        ("path:*.ll", "ir/loom.ll"),
        ("path:\". cpp\"", "src/loom.cpp"),
        ("path:loom/src", "src/loom.cpp"),
        ("path:\"loom/src\"", ""),
        ("path:/src/loom.cpp", "src/loom.cpp"),
        ("path:/n.*s/", "notes.txt"),
        ("path:tree", ""),
    ]);
}

#[test]
fn operators_are_about_whole_files() {
    mill().expect(&[
        ("warp weaver", "src/loom.cpp:4,7"),
        ("+warp && weaver", "src/loom.cpp:4,7"),
        ("warp cloth", ""),
        ("warp OR cloth", "notes.txt:1 src/loom.cpp:4"),
        ("warp || cloth path:src", "src/loom.cpp:4"),
        ("cloth OR warp AND path:src", "notes.txt:1 src/loom.cpp:4"),
        ("(warp cloth) OR weaver", "src/loom.cpp:7"),
        ("defs:weft -warp", "ir/loom.ll:3"),
        ("defs:weft NOT warp !cloth", "ir/loom.ll:3"),
        ("-(warp OR cloth)", "ir/loom.ll"),
        ("NOT NOT warp", "src/loom.cpp:4"),
        ("defs:(weaver OR note) -full:or", "ir/loom.ll:2 src/loom.cpp:7"),
    ]);
}

#[test]
fn a_line_has_its_matches_and_its_function() {
    let query = Query::parse("refs:weft OR \"i32 %weft\" OR add").unwrap();
    let found = Search::new(&query).functions(true).in_bytes("a.bc", &bitcode(IR)).unwrap().unwrap();
    let [head, add] = &found.lines[..] else { panic!("{found:?}") };
    let matches: Vec<_> = add.matches.iter().map(|part| &add.text[part.clone()]).collect();
    assert_eq!(matches, [&b"add"[..], b"i32 %weft"]);
    assert_eq!((head.is_definition, add.is_definition), (true, false));
    assert_eq!(add.function.as_deref(), Some("mill::Loom::weave(int)"));
}

#[test]
fn crlf_and_a_byte_order_mark_make_no_difference() {
    let query = Query::parse("defs:* OR \"weft through\"").unwrap();
    let source = format!("#define A \\\n  int not_defined;\n// a \\\n int comment;\n{SOURCE}");
    for (name, text) in [("a.ll", IR), ("a.cpp", &source)] {
        let find = |text: &str| Search::new(&query).functions(true).in_bytes(name, text.as_bytes()).unwrap().unwrap();
        assert_eq!(find(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), find(text));
    }
}

#[test]
fn an_error_points_into_the_query() {
    for (query, culprit, reason) in [
        (" ", " ", "empty"),
        ("a (b", "(", "not closed"),
        ("a) b", ")", "closes nothing"),
        ("a ()", ")", "before this"),
        ("a OR", "OR", "follow"),
        ("AND a", "AND", "before this"),
        ("defs:", "defs:", "follow"),
        ("é hist:x", "hist:", "no field"),
        ("a \"b c", "\"", "closing"),
        ("a /b", "/", "closing"),
        ("a /b(c/", "(", "malformed"),
        ("/x{99999}{99999}/", "/x{99999}{99999}/", "too large"),
        ("a\\", "\\", "escapes nothing"),
        ("a \\+", "\\+", "no word"),
        ("type:cobol", "cobol", "no type"),
        ("a~9", "a~9", "up to 2"),
        ("[a b]", "[a b]", "range"),
    ] {
        let error = Query::parse(query).unwrap_err();
        assert_eq!(&query[error.span.range()], culprit, "{query}");
        assert!(error.message.contains(reason), "{query}: {error}");
    }
}

#[test]
fn a_query_past_a_limit_is_refused() {
    for (query, reason) in [
        ("(".repeat(50_000), "nests"),
        ("-".repeat(50_000), "nests"),
        ("defs:".repeat(10_000), "nests"),
        ("é".repeat(50_000), "longer"),
        ("defs:a ".repeat(2_000), "terms"),
        ("a.".repeat(200), "words"),
        (format!("/{}/", "(".repeat(5_000) + &")".repeat(5_000)), "malformed"),
    ] {
        assert!(Query::parse(&query).unwrap_err().message.contains(reason), "{reason}");
    }
}

#[test]
fn any_query_gives_a_result_or_an_error_inside_it() {
    let parts: Vec<_> = "a weave é İ * ? ~ ^ 2 \" / \\ ( ) [ ] { TO OR - ! + : :: . % @ && defs: path: type: refs:"
        .split(' ')
        .collect();
    let (mut random, mut sound) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..5_000 {
        let query: String = (0..random.usize(..7))
            .flat_map(|_| [parts[random.usize(..parts.len())], ["", "", " "][random.usize(..3)]])
            .collect();
        match Query::parse(&query) {
            Ok(query) => sound += usize::from(Search::new(&query).in_bytes("a.ll", IR.as_bytes()).is_ok()),
            Err(error) => assert!(query.get(error.span.range()).is_some(), "{query}"),
        }
    }
    assert!(sound > 300);
}

#[test]
fn an_escaped_name_finds_itself() {
    for name in ["a.b", "OR", "a b", "x*", "(1+1):2", "a\\5Cb", "-a~"] {
        let query = Query::parse(&format!("defs:{}", Query::escape(name))).unwrap();
        let text = format!("@xy = global i8 0\n@\"{name}\" = global i8 0\n");
        let found = Search::new(&query).in_bytes("a.ll", text.as_bytes()).unwrap().expect(name);
        assert!(matches!(&found.lines[..], [line] if line.number == 2), "{name}");
    }
}
