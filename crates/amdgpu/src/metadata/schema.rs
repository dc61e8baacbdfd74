//! What the HSA runtime expects of metadata. Keys that it does not know are free.

use super::Metadata;

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Any,
    Integer,
    Boolean,
    Text,
    OneOf(&'static [&'static str]),
    /// A list of so many integers.
    Integers(usize),
    List(&'static Self),
    /// The keys that are required, and the others.
    Map(&'static [(&'static str, Self)], &'static [(&'static str, Self)]),
}

use Shape::{Boolean, Integer, Integers, List, Map, OneOf, Text};

#[rustfmt::skip]
const VALUE_KINDS: &[&str] = &[
    "by_value", "global_buffer", "dynamic_shared_pointer", "sampler", "image", "pipe", "queue",
    "hidden_block_count_x", "hidden_block_count_y", "hidden_block_count_z",
    "hidden_group_size_x", "hidden_group_size_y", "hidden_group_size_z",
    "hidden_remainder_x", "hidden_remainder_y", "hidden_remainder_z",
    "hidden_global_offset_x", "hidden_global_offset_y", "hidden_global_offset_z",
    "hidden_grid_dims", "hidden_none", "hidden_printf_buffer", "hidden_hostcall_buffer", "hidden_heap_v1",
    "hidden_default_queue", "hidden_completion_action", "hidden_multigrid_sync_arg", "hidden_dynamic_lds_size",
    "hidden_private_base", "hidden_shared_base", "hidden_queue_ptr",
];
const ACCESS: Shape = OneOf(&["read_only", "write_only", "read_write"]);

#[rustfmt::skip]
const ARGUMENT: Shape = Map(
    &[(".size", Integer), (".offset", Integer), (".value_kind", OneOf(VALUE_KINDS))],
    &[
        (".name", Text), (".type_name", Text), (".pointee_align", Integer), (".access", ACCESS), (".actual_access", ACCESS),
        (".address_space", OneOf(&["private", "global", "constant", "local", "generic", "region"])),
        (".is_const", Boolean), (".is_restrict", Boolean), (".is_volatile", Boolean), (".is_pipe", Boolean),
    ],
);

#[rustfmt::skip]
const KERNEL: Shape = Map(
    &[
        (".name", Text), (".symbol", Text), (".kernarg_segment_size", Integer), (".group_segment_fixed_size", Integer),
        (".private_segment_fixed_size", Integer), (".kernarg_segment_align", Integer), (".wavefront_size", Integer),
        (".sgpr_count", Integer), (".vgpr_count", Integer), (".max_flat_workgroup_size", Integer),
    ],
    &[
        (".language", OneOf(&["OpenCL C", "OpenCL C++", "HCC", "HIP", "OpenMP", "Assembler"])),
        (".language_version", Integers(2)), (".args", List(&ARGUMENT)), (".reqd_workgroup_size", Integers(3)),
        (".workgroup_size_hint", Integers(3)), (".cluster_dims", Integers(3)), (".vec_type_hint", Text),
        (".device_enqueue_symbol", Text), (".uses_dynamic_stack", Boolean), (".sgpr_spill_count", Integer),
        (".vgpr_spill_count", Integer), (".agpr_count", Integer), (".uniform_work_group_size", Integer),
    ],
);

pub const ROOT: Shape =
    Map(&[("amdhsa.version", Integers(2)), ("amdhsa.kernels", List(&KERNEL))], &[("amdhsa.printf", List(&Text))]);

impl Shape {
    /// The shape of an item, or of the value of `key`.
    pub fn inner(self, key: Option<&str>) -> Self {
        match self {
            Integers(_) => Integer,
            List(item) => *item,
            Map(required, others) => {
                required.iter().chain(others).find(|row| Some(row.0) == key).map_or(Self::Any, |row| row.1)
            }
            _ => Self::Any,
        }
    }

    /// What is wrong with `value` itself, whatever it holds.
    pub fn objection(self, value: &Metadata) -> Option<String> {
        let expected = match (self, value) {
            (Self::Any, _)
            | (Integer, Metadata::Integer(_) | Metadata::Negative(_))
            | (Boolean, Metadata::Boolean(_)) => return None,
            (Text, Metadata::String(_)) | (List(_), Metadata::List(_)) => return None,
            (OneOf(choices), Metadata::String(text)) if choices.contains(&&**text) => return None,
            (Integers(count), Metadata::List(items)) if items.len() == count => return None,
            (Map(required, _), Metadata::Map(_)) => {
                let missing: Vec<_> = required.iter().map(|row| row.0).filter(|key| value.get(key).is_none()).collect();
                return (!missing.is_empty()).then(|| format!("this map lacks `{}`", missing.join("`, `")));
            }
            (Integer, _) => "an integer".into(),
            (Boolean, _) => "`true` or `false`".into(),
            (Text, _) => "text".into(),
            (OneOf(choices), _) => format!("one of {}", choices.join(", ")),
            (Integers(count), _) => format!("a list of {count} integers"),
            (List(_), _) => "a list".into(),
            (Map(..), _) => "a map".into(),
        };
        Some(format!("expected {expected}"))
    }

    /// `path` is the way to `value`: at each step a key, or else an index.
    fn check<'a>(self, value: &'a Metadata, path: &mut Vec<Result<&'a str, usize>>, problems: &mut Vec<String>) {
        if matches!(self, Self::Any) {
            return;
        }
        if let Some(problem) = self.objection(value) {
            let path: String =
                path.iter().map(|step| step.map_or_else(|index| format!("[{index}]"), Into::into)).collect();
            problems.push(format!("at `{path}`: {problem}"));
        }
        let items = value.items().iter().enumerate().map(|(index, item)| (Err(index), item));
        let entries = value.entries().iter().map(|(key, value)| (Ok(key.as_str().unwrap_or_default()), value));
        for (step, inner) in items.chain(entries) {
            path.push(step);
            self.inner(step.ok()).check(inner, path, problems);
            path.pop();
        }
    }
}

impl Metadata {
    /// Everything in it that the HSA runtime would not accept.
    pub fn hsa_problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        ROOT.check(self, &mut Vec::new(), &mut problems);
        problems
    }
}
