//! From nested lists to a module.

use crate::read::Form;
use irloom::llvm::{self, Builder, DebugInfo, Module, NodeId, Opcode, Predicate, TypeId, Value};
use std::collections::HashMap;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const INT: TypeId = TypeId::I32;

pub fn program(path: &str, forms: &[Form]) -> Result<Module> {
    let mut module = Module::default();
    let debug = DebugInfo::new(&mut module, "DW_LANG_C", path, ".", "irloom's example")?;
    let int = debug.basic_type(&mut module, "int", 32, "DW_ATE_signed")?;

    // All are declared first, so that any may call any other.
    let mut functions = Vec::new();
    for form in forms {
        let [Form { word: "define", .. }, head, body @ ..] = &form.items[..] else {
            return Err(form.error("expected `(define (NAME PARAMETER…) EXPRESSION…)`").into());
        };
        let (name, params) = head.items.split_first().ok_or_else(|| head.error("expected `(NAME PARAMETER…)`"))?;
        if module.find_global(name.word).is_some() {
            return Err(name.error("this is defined already").into());
        }
        let function =
            module.declare_function(name.word, module.types.function(INT, &vec![INT; params.len()], false))?;
        functions.push((function, name, params, body));
    }
    for (function, name, params, body) in functions {
        let ty = debug.function_type(&mut module, Some(int), &vec![int; params.len()])?;
        let scope = debug.function(&mut module, function, name.word, name.line, ty)?;
        llvm::edit(&mut module, function, |b| -> Result<_> {
            let entry = b.append_block("entry");
            b.position_at_end(entry)?;
            b.locate(scope, name.line, name.column)?;
            let mut code = Code { b, debug: &debug, scope, int, variables: HashMap::new() };
            for (param, position) in params.iter().zip(0..) {
                let variable = debug.parameter(code.b.module, scope, position, param.word, param.line, int)?;
                code.bind(param.word, variable, code.b.argument(position)?)?;
            }
            let result = code.sequence(body)?;
            Ok(b.ret(result)?)
        })?;
    }
    debug.finish(&mut module)?;
    Ok(module)
}

/// One function that is being compiled.
struct Code<'a, 'b> {
    b: &'a mut Builder<'b>,
    debug: &'a DebugInfo,
    scope: NodeId,
    int: NodeId,
    /// The address of each variable.
    variables: HashMap<String, Value>,
}

impl Code<'_, '_> {
    /// Makes a variable. Its `alloca` goes first in the function, where an optimiser looks for it.
    fn bind(&mut self, name: &str, variable: NodeId, value: Value) -> Result<()> {
        let (entry, resume) = (self.b.body().blocks().next().ok_or("there is no block")?, self.b.position);
        self.b.position_at_start(entry)?;
        let slot = self.b.alloca(INT)?;
        self.b.position = resume;
        self.variables.insert(name.into(), self.b.set_name(slot, name)?);
        self.b.debug_declare(slot, variable)?;
        self.b.store(value, slot)?;
        Ok(())
    }

    fn address(&self, name: &Form) -> Result<Value> {
        Ok(*self.variables.get(name.word).ok_or_else(|| name.error("there is no such variable"))?)
    }

    fn sequence(&mut self, forms: &[Form]) -> Result<Value> {
        forms.iter().try_fold(self.b.int(INT, 0)?, |_, form| self.value(form))
    }

    fn test(&mut self, form: &Form) -> Result<Value> {
        let value = self.value(form)?;
        Ok(self.b.compare(Predicate::NE, value, self.b.int(INT, 0)?)?)
    }

    fn value(&mut self, form: &Form) -> Result<Value> {
        self.b.locate(self.scope, form.line, form.column)?;
        let Some((head, operands)) = form.items.split_first() else {
            return Ok(match form.word.parse::<i32>() {
                Ok(number) => self.b.int(INT, number.into())?,
                Err(_) => self.b.load(INT, self.address(form)?)?,
            });
        };
        match (head.word, operands) {
            ("let", [name, value]) => {
                let value = self.value(value)?;
                let variable = self.debug.variable(self.b.module, self.scope, name.word, name.line, self.int)?;
                self.bind(name.word, variable, value).map(|()| value)
            }
            ("set", [name, value]) => {
                let value = self.value(value)?;
                Ok(self.b.store(value, self.address(name)?).map(|_| value)?)
            }
            ("if", [test, yes, no]) => {
                let test = self.test(test)?;
                let [then, otherwise, join] = ["then", "else", "join"].map(|name| self.b.append_block(name));
                self.b.cond_br(test, then, otherwise)?;
                let mut incoming = Vec::new();
                for (block, branch) in [(then, yes), (otherwise, no)] {
                    self.b.position_at_end(block)?;
                    incoming.push((self.value(branch)?, self.b.current_block()?));
                    self.b.br(join)?;
                }
                self.b.position_at_end(join)?;
                Ok(self.b.phi(INT, &incoming)?)
            }
            ("while", [test, body @ ..]) => {
                let [start, again, done] = ["while", "do", "done"].map(|name| self.b.append_block(name));
                self.b.br(start)?;
                self.b.position_at_end(start)?;
                let test = self.test(test)?;
                self.b.cond_br(test, again, done)?;
                self.b.position_at_end(again)?;
                self.sequence(body)?;
                self.b.br(start)?;
                self.b.position_at_end(done)?;
                Ok(self.b.int(INT, 0)?)
            }
            _ => {
                let operands = operands.iter().map(|operand| self.value(operand)).collect::<Result<Vec<_>>>()?;
                self.b.locate(self.scope, form.line, form.column)?;
                // The builder's own message says what is wrong, as with a call that has too few arguments.
                Ok(self.apply(head.word, &operands).map_err(|error| form.error(error))?)
            }
        }
    }

    fn apply(&mut self, name: &str, operands: &[Value]) -> Result<Value> {
        let b = &mut *self.b;
        Ok(match (name, operands) {
            ("+", &[left, right]) => b.add(left, right)?,
            ("-", &[left, right]) => b.sub(left, right)?,
            ("*", &[left, right]) => b.mul(left, right)?,
            ("/", &[left, right]) => b.sdiv(left, right)?,
            ("%", &[left, right]) => b.srem(left, right)?,
            ("<" | "=", &[left, right]) => {
                let truth = b.compare(if name == "<" { Predicate::SLT } else { Predicate::EQ }, left, right)?;
                b.cast(Opcode::ZExt, truth, INT)?
            }
            ("print", &[value]) => {
                let printf = b.module.declare_function("printf", b.module.types.function(INT, &[TypeId::PTR], true))?;
                let format = b.module.add_c_string("%d\n");
                b.call(printf, &[format.into(), value]).map(|_| value)?
            }
            _ => b.call(b.module.find_global(name).ok_or(format!("there is no function `{name}`"))?, operands)?,
        })
    }
}
