//! What `irloom info` shows of a code object.

use irloom::amdgpu::info::Kernel;
use irloom::amdgpu::{Object, System, Triple};
use serde_json::{Value, json};

/// The facts, after the one that `heading` gives.
pub fn of(object: &Object, heading: (&str, &str)) -> Value {
    let comments = object.sections.iter().filter(|section| *section.name == *b".comment");
    let producers = comments.flat_map(|section| section.data.split(|&byte| byte == 0)).filter(|name| !name.is_empty());
    let sections = object.sections.iter().filter(|section| section.size() > 0).map(|section| {
        json!({"name": String::from_utf8_lossy(&section.name), "bytes": section.size(), "relocations": section.relocations.len()})
    });
    json!({
        heading.0: heading.1,
        "producer": producers.map(String::from_utf8_lossy).collect::<Vec<_>>(),
        "triple": Triple::of(object.system).to_string().trim_end_matches('-'),
        "target": object.target.to_string(),
        "code_object_version": (object.system == System::Hsa).then_some(object.version),
        "linked": object.linked,
        "symbols": object.symbols.len(),
        "sections": sections.collect::<Vec<_>>(),
        "kernels": object.kernels().iter().map(|kernel| resources(kernel, object)).collect::<Vec<_>>(),
    })
}

fn resources(kernel: &Kernel, object: &Object) -> Value {
    let occupancy = kernel.occupancy(&object.target);
    json!({
        "wave": kernel.wave_size,
        "vgprs": kernel.vgprs,
        "agprs": kernel.agprs,
        "sgprs": kernel.sgprs,
        "lds": kernel.lds_bytes,
        "scratch": kernel.scratch_bytes,
        "arguments": kernel.argument_bytes,
        "code": kernel.code_bytes,
        "occupancy": occupancy.waves,
        "limited_by": occupancy.limit,
        "name": kernel.name,
    })
}
