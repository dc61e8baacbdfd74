//! The symbols of C, C++ and Rust. In the samples, `§` stands before each name that is defined there.

use crate::sandbox::Sandbox;
use irloom_xref::Language;
use irloom_xref::symbols::{Kind, Symbols};
use std::fmt::Write;

#[track_caller]
fn check(language: Language, marked: &str) {
    let mut text = marked.replace('§', "");
    let symbols = Symbols::of(language, text.as_bytes());
    symbols
        .occurrences
        .iter()
        .rev()
        .filter(|it| it.is_definition)
        .for_each(|it| text.insert(it.span.start as usize, '§'));
    text.lines().zip(marked.lines()).for_each(|(found, expected)| assert_eq!(found, expected));
}

const CXX: &str = r#"
#include <vector>
#define §TWICE(§x) ((x) + (x))
namespace §mill::§inner {
class Forward;
extern int elsewhere;
int prototype(int unused);
int §counter = 0, *§table[4], (*§callback)(int unused);
static Option<bool> §verbose("verbose", describe("more"));
enum class §Thread : char { §Warp = 1, §Weft };
typedef struct { int §width; } §Cloth;
using §Bolt = std::vector<Cloth>;
template <class §T, int §N = 2, class = void> struct §Loom : Base<T> {
  §Loom(int §size) : size{size}, other(1) { int §spare; }
  ~§Loom() = default;
  virtual void pure(int unused) = 0;
  operator bool() const { bool §result; return result; }
  Loom &operator=(const Loom &§from) { operator=(from); }
  auto §get(Options §options = {}) const -> decltype(a, b) { return R"x(int hidden;)x"; }
  unsigned §size : 3;
};
template class Loom<int>;
void Loom<int>::§run(Pattern &&§pattern, int *§count) {
  Shuttle §shuttle(pattern, 1'000);
  const Shuttle &§same(shuttle);
  using §Row = int;
  auto [§low, §high] = split(pattern);
  std::swap(low, high);
  slot<0>() = low;
  for (int §i = 0; i < high; ++i) { Row §row{i}; }
  for (auto &§thread : pattern) MTI->pull(thread);
  if (auto *§knot = find(low)) return {knot}; else { char §quote = '"'; }
  each(pattern, [&, §copy = low](int §item) { int §inside; });
  switch (low) { case Thread::Warp: { int §in_case; } default: break; }
  try { goto done; } catch (const Error &§error) {}
§done:
  struct §Local { int §field; } §local;
}
}
extern "C" { int §in_c(void) { return 0; } }
"#;

const MACROS: &str = r#"
#ifndef LOOM_H
#define §LOOM_H
LOOM_BEGIN_NAMESPACE
DECLARE_HANDLE(Loom, LoomRef)
class LOOM_API LOOM_OWNER [[nodiscard]] §Loom final : public Base {
  LOOM_OBJECT
public:
  LOOM_API explicit Loom(int size);
  LOOM_INLINE §Loom(float §size) : size(size) {}
  LOOM_API bool isEmpty() const;
  LOOM_DEPRECATED("use width", "width") int §breadth() const LOOM_NOEXCEPT { return width(); }
  LOOM_ALWAYS_INLINE static Cloth *LOOM_CALL §width(const T &§from LOOM_BOUND) LOOM_LOCKS(mutex) { return from; }
#define §HANDLE(§Name) bool is##Name() const { return width() == Name; }
#if LOOM_OLD
  void §split(int §a) {
#else
  void split(long a) {
#endif
    FOR_EACH(thread, threads) { int §seen; }
    CHECK(width(), int);
  }
#if 0
  int width() { it's not code }
#endif
  using §Size LOOM_NODEBUG = int;
  int §size GUARDED_BY(mutex);
  __attribute__((aligned(8))) DWORD §flags;
};
BOOL §ready(HANDLE §handle) { return TRUE; }
__global__ void §kernel(float *__restrict__ §out) {}
TEST(Loom, Width) { Loom §loom; }
LOOM_END_NAMESPACE
#endif
"#;

const C: &str = r#"
struct §node { struct node *§new; int §class; };
static const int §table[] = { 1, 2, { 3 } };
static int __init §start(__user char *§this) { typeof(*this) §copy; asm volatile("nop"); return 0; }
int §old(§a, §b) int §a; char *§b; { int §c; }
int declared(void) __wur;
"#;

const RUST: &str = r###"
use std::fmt; /* a /* nested */ fn hidden() {} */
mod §inner { pub const §LIMIT: usize = 1; }
pub struct §Loom<'a, §T> { §warp: &'a T }
enum §Thread { §Warp(u8), §Weft { §twist: char } }
trait §Weave { type §Cloth; fn §weave(&self); }
macro_rules! §twice { ($x:expr) => { $x + $x }; }
impl<§T> Weave for Loom<'_, T> {
    fn §weave(&self, (§a, mut §b): Pair) {
        let Some(Weft { §twist }) = find('"', r#"let "hidden" = 1;"#) else { return };
        'rows: for §row in 0..b { each(|§item| item + row); }
        match a { None => {} Thread::Warp(§count) if count > limit => {} }
    }
}
when_enabled! { pub fn §wrapped() {} }
static §LAST: u8 = b'{';
"###;

#[test]
fn cxx() {
    check(Language::Cxx, CXX);
}

#[test]
fn cxx_full_of_macros() {
    check(Language::Cxx, MACROS);
}

#[test]
fn c() {
    check(Language::C, C);
}

#[test]
fn rust() {
    check(Language::Rust, RUST);
}

#[test]
fn an_error_spoils_only_its_own_item() {
    check(Language::Cxx, "class §A { int ? ? ?; int §kept() {} };\n) ] } <<<<<<<;\nint §after(int §x) { return x");
}

#[test]
fn a_use_has_the_scope_of_its_definition() {
    let text = "int x; int f(int x) { { g(x); int x; g(x, s.x); } } int h() { return x; }";
    let symbols = Symbols::of(Language::Cxx, text.as_bytes());
    let x: Vec<_> = symbols.occurrences.iter().filter(|it| &text[it.span.range()] == "x").collect();
    let definition = |index: usize| x.iter().position(|it| it.is_definition && it.scope == x[index].scope).unwrap();
    assert_eq!((0..x.len()).map(definition).collect::<Vec<_>>(), [0, 1, 1, 3, 3, 0, 0]);
    assert_eq!([x[0].kind, x[2].kind, x[4].kind], [Kind::Global, Kind::Parameter, Kind::Local]);
    assert_eq!(&text[symbols.function_at(x[4].span.start).unwrap().range()], "f");
}

#[test]
fn a_parameter_in_a_large_parser_is_found_on_just_its_lines_in_code() {
    let (mut text, mut uses, mut definitions) = (String::new(), Vec::new(), Vec::new());
    for rule in 0.. {
        let line = text.lines().count() + 1;
        if text.len() > 100_000 {
            break;
        }
        writeln!(
            text,
            "/// Sets AteComma.
bool Parser::parseRule{rule}(Node *&Result,
                             bool &AteComma) {{
  bool AteCommaBefore = ateComma; /* AteComma
  AteComma */ if (Lex.peek() == '\"') return error(\"no \\\" AteComma\", R\"(\" AteComma)\");
#define EAT{rule}(X) \\
  AteComma = eat(X)
  return parseRule{}(Result, AteComma); // AteComma
}}",
            rule + 1
        )
        .unwrap();
        definitions.push((line + 2).to_string());
        uses.extend([2, 6, 7].map(|offset| (line + offset).to_string()));
    }
    let sandbox = Sandbox::new(&[("parser.cpp", &text)]);
    let lines = |numbers: &[String]| format!("parser.cpp:{}", numbers.join(","));
    sandbox.expect(&[("refs:AteComma", &lines(&uses)), ("defs:AteComma", &lines(&definitions))]);
    let found = sandbox.search_in("refs:AteComma", "").0.remove(0).unwrap();
    assert_eq!(found.lines[5].function.as_deref(), Some("Parser::parseRule1"));
}

#[test]
fn an_inline_method_among_macros_has_one_definition() {
    Sandbox::new(&[("loom.h", &MACROS.replace('§', ""))]).expect(&[
        ("defs:width", "loom.h:13"),
        ("defs:Loom::width", "loom.h:13"),
        ("refs:width", "loom.h:12,13,14,21,24"),
        ("defs:isEmpty OR defs:LOOM_API", ""),
    ]);
}

#[test]
fn any_bytes_have_sound_symbols() {
    let mut random = fastrand::Rng::with_seed(2);
    for (language, sample) in [(Language::Cxx, CXX), (Language::Cxx, MACROS), (Language::C, C), (Language::Rust, RUST)]
    {
        let sample = sample.replace('§', "").into_bytes();
        let repeated = ["(", "{", "a<", "class A {", "namespace a {", "#if A\n", "A_B ", "'\\", "x = [", "a::", "&"];
        let mut texts: Vec<_> = repeated.map(|part| part.repeat(2_000).into_bytes()).into();
        texts.extend((0..100).map(|_| {
            let mut text = sample[..random.usize(1..sample.len())].to_vec();
            for _ in 0..random.usize(..30) {
                let at = random.usize(..text.len());
                text[at] = if random.bool() { random.u8(..) } else { sample[random.usize(..sample.len())] };
            }
            text
        }));
        for text in texts {
            let symbols = Symbols::of(language, &text);
            assert!(symbols.occurrences.is_sorted_by(|a, b| a.span.end <= b.span.start));
            let names = symbols.scopes.iter().filter_map(|scope| scope.function);
            assert!(names.chain(symbols.tokens.iter().map(|it| it.span)).all(|span| text.get(span.range()).is_some()));
        }
    }
}
