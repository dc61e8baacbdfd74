"""Compiles a formula in `x` to a program that tabulates it: `python formula.py "x * x - 1 if x < 2 else 0" out.bc`."""

import ast
import sys

from irloom import llvm

ARITHMETIC = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
TESTS = {ast.Lt: "olt", ast.LtE: "ole", ast.Gt: "ogt", ast.GtE: "oge", ast.Eq: "oeq", ast.NotEq: "une"}
ROWS = 4


def value_of(node: ast.expr, b: llvm.Builder) -> llvm.Value:
    match node:
        case ast.Name("x"):
            return b.function.arguments[0]
        case ast.Constant(int(number) | float(number)):
            return b.function.module.constant(number, "double")
        case ast.BinOp(left, operator, right) if type(operator) in ARITHMETIC:
            result: llvm.Value = getattr(b, ARITHMETIC[type(operator)])(value_of(left, b), value_of(right, b))
            return result
        case ast.IfExp(ast.Compare(left, [test], [right]), yes, no) if type(test) in TESTS:
            condition = b.fcmp(TESTS[type(test)], value_of(left, b), value_of(right, b))
            return b.select(condition, value_of(yes, b), value_of(no, b))
    raise SystemExit(f"cannot compile `{ast.unparse(node)}`")


def main(text: str, output: str) -> None:
    module = llvm.Module("formula")
    formula = module.add_function("formula", "double (double)", linkage="internal")
    b = llvm.Builder(formula.add_block("entry"))
    b.ret(value_of(ast.parse(text, mode="eval").body, b))

    program = module.add_function("main", "i32 ()")
    entry, loop, done = (program.add_block(name) for name in ("entry", "loop", "done"))
    b = llvm.Builder(entry)
    b.br(loop)
    b.position_at_end(loop)
    row = b.phi("i32", [(0, entry)], "row")
    result = b.call(formula, [b.sitofp(row, "double")])
    b.call(module.add_function("printf", "i32 (ptr, ...)"), [module.add_string("%g\n"), result])
    following = b.add(row, 1, flags="nsw")
    row.add_incoming(following, loop)
    b.cond_br(b.icmp("slt", following, ROWS), loop, done)
    b.position_at_end(done)
    b.ret(0)
    module.write(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
