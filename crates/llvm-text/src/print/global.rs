//! The head of a module, and its variables, aliases and ifuncs.

use super::printer::{Printer, put_name, put_quoted};
use super::stretch::{Stretch, listed_elements};
use irloom_base::Emit;
use irloom_llvm_ir::{
    ComdatId, ConstId, ConstantKind, Global, GlobalId, GlobalKind, Linkage, Sanitizers, ThreadLocal, TypeId, Variable,
    Visibility,
};

impl Printer<'_> {
    /// Everything before the first struct.
    pub fn head(&mut self) {
        let (module, name) = (self.module, self.options.module_name.as_deref());
        if let Some(name) = name.filter(|name| !name.contains(['\n', '\r'])) {
            self.put(&format!("; ModuleID = '{name}'\n"));
        }
        let settings = [
            ("source_filename = ", module.source_filename.as_deref().unwrap_or_default()),
            ("target datalayout = ", module.data_layout.text().as_bytes()),
            ("target triple = ", &module.triple.text),
        ];
        for (setting, value) in settings.into_iter().filter(|(_, value)| !value.is_empty()) {
            self.string_line(setting, value);
        }
        self.put_if(!module.inline_asm.is_empty(), "\n");
        for line in module.inline_asm.split_inclusive(|&byte| byte == b'\n') {
            self.string_line("module asm ", line.strip_suffix(b"\n").unwrap_or(line));
        }
        self.put_if(!self.numbering.structs.is_empty(), "\n");
    }

    pub fn struct_definition(&mut self, ty: TypeId) {
        self.ty(ty);
        self.put(" = type ");
        match self.module.types.struct_body(ty) {
            Some(body) => self.struct_body(body),
            None => self.put("opaque"),
        }
        self.put("\n");
    }

    pub fn comdat_definition(&mut self, comdat: ComdatId) {
        self.put("\n");
        self.comdat_name(comdat);
        self.put(" = comdat ");
        self.put(self.module.comdats[comdat].selection.keyword());
        self.put("\n");
    }

    fn string_line(&mut self, start: &str, value: &[u8]) {
        self.put(start);
        put_quoted(&mut self.out, value);
        self.put("\n");
    }

    fn comdat_name(&mut self, comdat: ComdatId) {
        self.put("$");
        put_name(&mut self.out, &self.module.strings[self.module.comdats[comdat].name]);
    }

    /// The keywords from linkage to DLL storage, each after a space.
    pub fn linkage(&mut self, global: &Global) {
        let keywords = [
            (global.linkage != Linkage::External).then(|| global.linkage.keyword()),
            (global.dso_local && !global.is_implicitly_dso_local()).then_some("dso_local"),
            (global.visibility != Visibility::Default).then(|| global.visibility.keyword()),
            global.dll_storage.map(|storage| storage.keyword()),
        ];
        for keyword in keywords.into_iter().flatten() {
            self.put(" ");
            self.put(keyword);
        }
    }

    /// `comdat` and `align`, each after `before`.
    pub fn comdat_and_alignment(&mut self, before: &str, global: &Global) {
        if let Some(comdat) = global.comdat {
            self.put(before);
            self.put("comdat");
            if self.module.comdats[comdat].name != global.name() || global.name().is_empty() {
                self.put("(");
                self.comdat_name(comdat);
                self.put(")");
            }
        }
        if let Some(align) = global.align {
            self.put(before);
            self.put("align ");
            self.out.put_int(align.bytes());
        }
    }

    pub fn global(&mut self, id: GlobalId, stretch: Stretch) {
        let global = &self.module[id];
        match &global.kind {
            GlobalKind::Function(function) => return self.function(id, function, stretch),
            GlobalKind::Variable(variable) => self.variable(id, variable, stretch),
            &GlobalKind::Alias(target) => self.alias(id, "alias ", target),
            &GlobalKind::IFunc(resolver) => self.alias(id, "ifunc ", resolver),
        }
        self.put_if(stretch.is_last(), "\n");
    }

    fn start_global(&mut self, id: GlobalId) {
        let global = &self.module[id];
        self.global_name(id);
        self.put(" =");
        self.put_if(global.is_declaration() && global.linkage == Linkage::External, " external");
        self.linkage(global);
        self.put(" ");
        match global.thread_local {
            Some(ThreadLocal::GeneralDynamic) => self.put("thread_local "),
            Some(model) => self.put(&format!("thread_local({model}) ")),
            None => {}
        }
        self.keyword(global.unnamed_addr.map(|scope| scope.keyword()));
    }

    fn variable(&mut self, id: GlobalId, variable: &Variable, stretch: Stretch) {
        if stretch.is_first() {
            self.before_initializer(id, variable);
        }
        match variable.initializer {
            Some(array) if listed_elements(self.module, array).is_some() => self.elements(array, stretch),
            other => other.into_iter().for_each(|constant| self.spell_constant(constant)),
        }
        if stretch.is_last() {
            self.after_initializer(&self.module[id], variable);
        }
    }

    fn before_initializer(&mut self, id: GlobalId, variable: &Variable) {
        let (global, space) = (&self.module[id], self.module.address_space(&self.module[id]));
        self.start_global(id);
        self.address_space("", space != 0, space);
        self.put_if(space != 0, " ");
        self.put_if(variable.externally_initialized, "externally_initialized ");
        self.put(if variable.is_constant { "constant " } else { "global " });
        self.ty(global.value_type);
        self.put_if(variable.initializer.is_some(), " ");
    }

    fn after_initializer(&mut self, global: &Global, variable: &Variable) {
        self.optional_string(", section ", global.section);
        self.optional_string(", partition ", global.partition);
        if let Some(model) = variable.code_model {
            self.put(&format!(", code_model \"{model}\""));
        }
        for (keyword, _) in Sanitizers::KEYWORDS.into_iter().filter(|row| variable.sanitizers.contains(row.1)) {
            self.put(", ");
            self.put(keyword);
        }
        self.comdat_and_alignment(", ", global);
        global.attachments.iter().for_each(|&attachment| self.attachment(", ", attachment));
        self.group_number(variable.attrs);
    }

    fn alias(&mut self, id: GlobalId, keyword: &str, target: ConstId) {
        let global = &self.module[id];
        self.start_global(id);
        self.put(keyword);
        self.ty(global.value_type);
        self.put(", ");
        match &self.module.constants[target].kind {
            ConstantKind::Expr(expr) if crate::parse::can_stand_without_type(expr.opcode) => self.constant(target),
            _ => self.typed_constant(target),
        }
        self.optional_string(", partition ", global.partition);
        global.attachments.iter().for_each(|&attachment| self.attachment(", ", attachment));
    }
}
