//! What the HSA runtime expects of metadata. Keys that it does not know are free.

use super::Metadata;
use super::msgpack::{Packed, Token};
use crate::syntax::lossy;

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
    /// The shape of an item, or of the value of `key`. With it comes a bit that stands for the key, if that is required.
    #[inline]
    pub fn inner(self, key: Token) -> (Self, u32) {
        match self {
            Integers(_) => (Integer, 0),
            List(item) => (*item, 0),
            Map(required, _) if let Some(index) = required.iter().position(|row| key.is(row.0)) => {
                (required[index].1, 1 << index)
            }
            Map(_, others) => (others.iter().find(|row| key.is(row.0)).map_or(Self::Any, |row| row.1), 0),
            _ => (Self::Any, 0),
        }
    }

    /// What is wrong with a value itself, whatever it holds. `keys` has the bits of its required keys.
    #[inline]
    pub fn objection(self, value: Token, keys: u32) -> Option<String> {
        let fits = match (self, value) {
            (Self::Any, _) | (Integer, Token::Integer(_) | Token::Negative(_)) | (Boolean, Token::Boolean(_)) => true,
            (Text, Token::String(_)) | (List(_), Token::List(_)) => true,
            (OneOf(choices), _) => choices.iter().any(|choice| value.is(choice)),
            (Integers(wanted), Token::List(count)) => count as usize == wanted,
            (Map(required, _), Token::Map(_)) => keys.count_ones() as usize == required.len(),
            _ => false,
        };
        (!fits).then(|| self.explain(value, keys))
    }

    #[cold]
    fn explain(self, value: Token, keys: u32) -> String {
        let expected = match (self, value) {
            (Map(required, _), Token::Map(_)) => {
                let missing = required.iter().zip(0..).filter(|(_, bit)| keys >> bit & 1 == 0).map(|(row, _)| row.0);
                return format!("this map lacks `{}`", missing.collect::<Vec<_>>().join("`, `"));
            }
            (Integer, _) => "an integer".into(),
            (Boolean, _) => "`true` or `false`".into(),
            (Text | Self::Any, _) => "text".into(),
            (OneOf(choices), _) => format!("one of {}", choices.join(", ")),
            (Integers(count), _) => format!("a list of {count} integers"),
            (List(_), _) => "a list".into(),
            (Map(..), _) => "a map".into(),
        };
        format!("expected {expected}")
    }

    /// The [`objection`](Self::objection) to a value of a tree.
    pub fn objection_to(self, value: &Metadata) -> Option<String> {
        let keys = value.entries().iter().fold(0, |keys, (key, _)| keys | self.inner(key.token()).1);
        self.objection(value.token(), keys)
    }

    /// Checks the value that starts with `token`. Each problem has the way to it from there, and the objection.
    fn check(self, token: Token, packed: &mut Packed, depth: u32, problems: &mut Vec<[String; 2]>) -> Option<()> {
        let (mut keys, first) = (0, problems.len());
        let count = if let Token::List(count) | Token::Map(count) = token { count } else { 0 };
        for index in 0..count {
            let key = if matches!(token, Token::Map(_)) { packed.value(depth + 1)? } else { Token::Nil };
            let ((shape, bit), value, before) = (self.inner(key), packed.token(depth + 1)?, problems.len());
            keys |= bit;
            if value.inner_values() > 0 {
                shape.check(value, packed, depth + 1, problems)?;
            } else if let Some(objection) = shape.objection(value, 0) {
                problems.push([String::new(), objection]);
            }
            for [path, _] in &mut problems[before..] {
                path.insert_str(0, &key.as_bytes().map_or_else(|| format!("[{index}]").into(), lossy));
            }
        }
        self.objection(token, keys)
            .into_iter()
            .for_each(|objection| problems.insert(first, [String::new(), objection]));
        Some(())
    }
}

impl Packed<'_> {
    /// Everything in it that the HSA runtime would not accept, or nothing unless `is_hsa`.
    pub fn problems(mut self, is_hsa: bool) -> Option<Vec<String>> {
        let (shape, root, mut problems) = (if is_hsa { ROOT } else { Shape::Any }, self.token(0)?, Vec::new());
        shape.check(root, &mut self, 0, &mut problems)?;
        self.finish()
            .map(|()| problems.into_iter().map(|[path, objection]| format!("at `{path}`: {objection}")).collect())
    }
}
