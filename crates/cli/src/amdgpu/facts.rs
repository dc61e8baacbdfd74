//! What `irloom info` shows of a code object.

use crate::facts::{Cell, Facts};
use irloom::amdgpu::info::Kernel;
use irloom::amdgpu::{Object, System, Triple};

const KERNEL_COLUMNS: [&str; 11] =
    ["wave", "vgprs", "agprs", "sgprs", "lds", "scratch", "arguments", "code", "occupancy", "limited_by", "name"];

pub fn add(facts: &mut Facts, object: &Object) {
    let comments = object.sections.iter().filter(|section| *section.name == *b".comment");
    let producers = comments.flat_map(|section| section.data.split(|&byte| byte == 0)).filter(|name| !name.is_empty());
    facts.list("producer", producers);
    facts.add("triple", Triple::of(object.system).to_string().trim_end_matches('-'));
    facts.add("target", object.target.to_string());
    facts.add("code_object_version", (object.system == System::Hsa).then_some(object.version));
    facts.add("linked", object.linked);
    facts.add("symbols", object.symbols.len());
    let sections: Vec<_> = object.sections.iter().filter(|section| section.size() > 0).collect();
    facts.table("sections", ["name", "bytes", "relocations"], &sections, |section| {
        [section.name[..].into(), section.size().into(), section.relocations.len().into()]
    });
    facts.table("kernels", KERNEL_COLUMNS, &object.kernels(), |kernel| resources(kernel, object));
}

fn resources<'a>(kernel: &'a Kernel, object: &Object) -> [Cell<'a>; 11] {
    let occupancy = kernel.occupancy(&object.target);
    [
        kernel.wave_size.into(),
        kernel.vgprs.into(),
        kernel.agprs.into(),
        kernel.sgprs.into(),
        kernel.lds_bytes.into(),
        kernel.scratch_bytes.into(),
        kernel.argument_bytes.into(),
        kernel.code_bytes.into(),
        occupancy.waves.into(),
        occupancy.limit.into(),
        kernel.name.as_str().into(),
    ]
}
