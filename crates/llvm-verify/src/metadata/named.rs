//! The named metadata that LLVM knows, module flags above all.

use super::exactly;
use crate::checker::Checker;
use crate::finding::{Explain, Subject, Verdict};
use irloom_llvm_ir::{Md, Module, Node, NodeId, NodeKind, StringId};
use rustc_hash::FxHashMap;

const FLAGS: &str = "llvm.module.flags";
const POINTER_AUTH_FLAGS: [&str; 2] = ["aarch64-elf-pauthabi-platform", "aarch64-elf-pauthabi-version"];

/// What linking does with two flags of one name.
mod behaviour {
    pub const FIRST: u64 = 1;
    pub const REQUIRE: u64 = 3;
    pub const APPEND: u64 = 5;
    pub const APPEND_UNIQUE: u64 = 6;
    pub const MAX: u64 = 7;
    pub const MIN: u64 = 8;
}

/// The module flag called `name` and its value, if that is an integer.
pub fn integer_flag(module: &Module, name: &str) -> Option<(NodeId, u64)> {
    let (flag, _, value) = module.flags().find(|&(_, key, _)| module.strings[key] == *name.as_bytes())?;
    Some((flag, module.constants.as_u64(&module.types, value.as_constant()?)?))
}

impl Checker<'_> {
    pub fn check_named_metadata(&mut self) {
        for (index, list) in self.metadata.named.iter().enumerate() {
            let (subject, name) = (Subject::Named(index), self.module.strings.lossy(list.name));
            if name == FLAGS {
                self.check_module_flags(&list.nodes);
            } else if name.is_empty() {
                self.report(subject, fault!(Metadata, "a list of nodes needs a name"));
            } else if name.starts_with("llvm.dbg.") && name != "llvm.dbg.cu" {
                self.report(
                    subject,
                    fault!(DebugUnit, "`!{name}` is not known, and names that start with `llvm.dbg.` are reserved"),
                );
            } else if name == "llvm.errno.tbaa" && list.nodes.is_empty() {
                self.report(subject, fault!(Tbaa, "`!{name}` needs one or more access tags"));
            }
            for &id in &list.nodes {
                self.run(Subject::Node(id), |checker| {
                    checker.check_list_entry(&name, checker.metadata.get(id)).see(subject, "listed here")
                });
            }
        }
    }

    fn check_list_entry(&mut self, list: &str, node: Node) -> Verdict {
        match list {
            "llvm.dbg.cu" => {
                require!(node.kind == NodeKind::CompileUnit, DebugUnit, "`!{list}` lists only `!DICompileUnit`s")
            }
            "llvm.errno.tbaa" => self.check_tbaa_tag(node)?,
            "llvm.ident" | "llvm.commandline" => {
                require!(
                    exactly(node).is_some_and(|[text]| text.as_string().is_some()),
                    Metadata,
                    "an entry of `!{list}` holds one string"
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn check_module_flags(&mut self, flags: &[NodeId]) {
        let (mut by_name, mut requirements) = (FxHashMap::<StringId, NodeId>::default(), Vec::new());
        for &id in flags {
            self.run(Subject::Node(id), |checker| {
                let flag = exactly(checker.metadata.get(id));
                let [behaviour, name, value] =
                    need!(flag, ModuleFlag, "a module flag holds a behaviour, a name and a value");
                let behaviour =
                    checker.integer(behaviour).filter(|found| (behaviour::FIRST..=behaviour::MIN).contains(found));
                let behaviour =
                    need!(behaviour, ModuleFlag, "the behaviour of a module flag is an integer from 1 to 8");
                let name = need!(name.as_string(), ModuleFlag, "the name of a module flag is a string");
                if behaviour == behaviour::REQUIRE {
                    let pair = checker
                        .metadata
                        .node(value)
                        .and_then(exactly)
                        .and_then(|[other, value]| Some((other.as_string()?, value)));
                    requirements.push((
                        id,
                        need!(pair, ModuleFlag, "a requirement is a node with another flag's name and value"),
                    ));
                } else if let Some(first) = by_name.insert(name, id) {
                    let fault =
                        fault!(ModuleFlag, "the module flag \"{}\" is set twice", checker.module.strings.lossy(name));
                    return Err(fault.see(Subject::Node(first), "set here too"));
                }
                checker.check_flag_value(behaviour, &checker.module.strings.lossy(name), value)
            });
        }
        for (id, (name, value)) in requirements {
            let fault = match (by_name.get(&name), self.module.strings.lossy(name)) {
                (Some(&other), _) if self.metadata.get(other).operand_at(2) == value => continue,
                (Some(&other), name) => fault!(ModuleFlag, "this requires another value of \"{name}\"")
                    .see(Subject::Node(other), "set here"),
                (None, name) => fault!(ModuleFlag, "this requires the module flag \"{name}\", which is not set"),
            };
            self.report(Subject::Node(id), fault);
        }
        if let [Some((id, _)), None] | [None, Some((id, _))] =
            POINTER_AUTH_FLAGS.map(|name| integer_flag(self.module, name))
        {
            let [platform, version] = POINTER_AUTH_FLAGS;
            self.report(
                Subject::Node(id),
                fault!(ModuleFlag, "\"{platform}\" and \"{version}\" can only be set together"),
            );
        }
    }

    fn check_flag_value(&self, behaviour: u64, name: &str, value: Md) -> Verdict {
        if matches!(behaviour, behaviour::MAX | behaviour::MIN)
            || matches!(name, "wchar_size" | "SemanticInterposition")
        {
            require!(self.integer(value).is_some(), ModuleFlag, "the value of \"{name}\" must be an integer");
        }
        if behaviour == behaviour::MIN {
            let is_negative = value
                .as_constant()
                .and_then(|id| self.module.constants.as_signed(id))
                .is_some_and(|value| value < 0.into());
            require!(!is_negative, ModuleFlag, "linking takes the least \"{name}\", so it cannot be negative");
        }
        if matches!(behaviour, behaviour::APPEND | behaviour::APPEND_UNIQUE) {
            require!(
                value.as_node().is_some(),
                ModuleFlag,
                "linking appends to \"{name}\", so its value must be a node"
            );
        }
        if name == "Linker Options" {
            let is_upgraded = self.metadata.find_named("llvm.linker.options", &self.module.strings).is_some();
            require!(
                is_upgraded,
                ModuleFlag,
                "\"Linker Options\" is no longer a module flag, but `!llvm.linker.options`"
            );
        }
        if name == "CG Profile" {
            let is_function = |end: Md| {
                let global = end.as_constant().and_then(|address| self.global_behind(address));
                end.is_null() || global.is_some_and(|id| self.module[id].function().is_some())
            };
            let is_edge = |[caller, callee, count]: [Md; 3]| {
                is_function(caller) && is_function(callee) && self.integer(count).is_some()
            };
            let are_edges = |list: Node| {
                list.operands().all(|edge| self.metadata.node(edge).and_then(exactly).is_some_and(is_edge))
            };
            let fits = self.metadata.node(value).is_some_and(are_edges);
            require!(fits, ModuleFlag, "each edge of \"CG Profile\" holds two functions or `null`s, and a count");
        }
        Ok(())
    }
}
