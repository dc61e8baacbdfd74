//! Reading and printing parts of a module.

use irloom_llvm_ir::attribute::Positions;
use irloom_llvm_ir::{BlockId, Module};
use irloom_llvm_text::{Excerpt, Excerpts, Options, parse, parse_attributes, parse_constant, parse_type};

const FUNCTION: &str = "define i8 @f(i8 %0) {\nstart:\n  %1 = add i8 %0, 1\n  ret i8 %1\n}";

fn module() -> Module {
    parse(format!("%pair = type {{ i8, i8 }}\n@g = global %pair undef\n{FUNCTION}").as_bytes(), Options::default())
        .module
}

#[test]
fn fragments_name_what_the_module_has() {
    let module = module();
    let text = |excerpt: Excerpt<'_>| Excerpts::new(&module).text(&module, excerpt);
    assert_eq!(parse_type(&module, b" %pair "), Ok(module[module.find_global("g").unwrap()].value_type));
    let address = "ptr getelementptr (%pair, ptr @g, i64 0, i32 1)";
    assert_eq!(text(Excerpt::Constant(parse_constant(&module, address.as_bytes()).unwrap())), address);
    let set = parse_attributes(&module, b"byval(%pair)", Positions::PARAM).unwrap();
    assert_eq!(text(Excerpt::Attribute(&module.attrs[set].attributes()[0])), "byval(%pair)");
}

#[test]
fn fragments_define_nothing() {
    let module = module();
    assert_eq!(parse_type(&module, b"[2 x %other]").unwrap_err().diagnostics[0].code, "undefined-type");
    assert_eq!(parse_constant(&module, b"ptr @other").unwrap_err().diagnostics[0].code, "undefined-global");
    assert_eq!(parse_type(&module, b"i8 i8").unwrap_err().diagnostics[0].code, "syntax");
}

#[test]
fn excerpts_are_whole() {
    let module = module();
    let (excerpts, function) = (Excerpts::new(&module), module.find_global("f").unwrap());
    assert_eq!(excerpts.text(&module, Excerpt::Global(function)), FUNCTION);
    assert_eq!(
        excerpts.text(&module, Excerpt::Block(function, BlockId::ENTRY)),
        "start:\n  %1 = add i8 %0, 1\n  ret i8 %1"
    );
}
