//! Type-based alias analysis: access tags, and the paths through struct types that they describe.
//!
//! A tag is `{base type, access type, offset[, is constant]}`. A type is `{name, (field type, offset)…}`; a scalar's
//! one field is its parent. The sized form adds a size after the offset of each, and its types start with
//! `{parent, size, name}`.

use crate::checker::{Checker, Shared};
use crate::finding::{Explain, Subject, Verdict};
use irloom_llvm_ir::{Md, Node, NodeId};
use rustc_hash::FxHashSet;

/// Where the fields of a type lie among its operands.
#[derive(Clone, Copy)]
struct Form {
    is_sized: bool,
    first_field: usize,
    step: usize,
}

const PLAIN: Form = Form { is_sized: false, first_field: 1, step: 2 };
const SIZED: Form = Form { is_sized: true, first_field: 3, step: 3 };

/// Where the fields of a sound type start.
pub struct TbaaFields {
    /// The width of the offsets, if there are any.
    width: Option<u32>,
    offsets: Vec<u64>,
}

fn is_root(ty: Node) -> bool {
    ty.operands().len() < 2
}

impl Checker<'_> {
    pub(super) fn check_tbaa_tag(&mut self, tag: Node) -> Verdict {
        let (Some(base), Some(access)) = (tag.operand_at(0).as_node(), tag.operand_at(1).as_node()) else {
            refuse!(Tbaa, "an access tag starts with two nodes, the base type and the access type");
        };
        let access_node = self.metadata.get(access);
        let form = if access_node.operands().len() >= 3 && access_node.operand_at(0).as_node().is_some() {
            SIZED
        } else {
            PLAIN
        };
        let required = 3 + usize::from(form.is_sized);
        let (count, flag) = (tag.operands().len(), tag.operand_at(required));
        require!(
            count == required || count == required + 1,
            Tbaa,
            "this access tag must have {required} or {} operands",
            required + 1
        );
        require!(
            !form.is_sized || self.integer(tag.operand_at(3)).is_some(),
            Tbaa,
            "the size of an access must be an integer"
        );
        require!(
            count == required || matches!(self.integer(flag), Some(0 | 1)),
            Tbaa,
            "whether the memory is constant must be 0 or 1"
        );
        require!(
            form.is_sized || self.is_tbaa_scalar(access),
            Tbaa,
            "the access type must be a scalar whose parents lead to a root"
        );
        let offset = need!(self.integer(tag.operand_at(2)), Tbaa, "the offset of an access must be an integer");
        self.check_tbaa_path(form, base, access, offset, self.offset_width(tag.operand_at(2)))
    }

    fn offset_width(&self, offset: Md) -> Option<u32> {
        self.int_width(offset.as_constant()?)
    }

    fn is_tbaa_scalar(&mut self, start: NodeId) -> bool {
        let (mut current, mut path) = (start, FxHashSet::default());
        while !self.passed.contains(&Shared::TbaaScalar(current)) {
            let ty = self.metadata.get(current);
            let has_shape =
                ty.operands().len() == 2 || (ty.operands().len() == 3 && self.integer(ty.operand_at(2)) == Some(0));
            match ty.operand_at(1).as_node() {
                _ if is_root(ty) && current != start => break,
                Some(parent) if has_shape && ty.operand_at(0).as_string().is_some() && path.insert(current) => {
                    current = parent
                }
                _ => return false,
            }
        }
        self.passed.extend(path.into_iter().map(Shared::TbaaScalar));
        true
    }

    fn check_tbaa_path(
        &mut self,
        form: Form,
        base: NodeId,
        access: NodeId,
        mut offset: u64,
        width: Option<u32>,
    ) -> Verdict {
        let (mut current, mut path) = (Some(base), FxHashSet::default());
        while let Some(id) = current.filter(|&id| !is_root(self.metadata.get(id))) {
            require!(path.insert(id), Tbaa, "the types on the way to this access contain each other");
            let ty = self.metadata.get(id);
            let is_bare_scalar = ty.operands().len() == 2;
            let own_width = match is_bare_scalar {
                true if self.is_tbaa_scalar(id) => None,
                // LLVM gives up on such a path, and accepts the tag.
                true => return Ok(()),
                false => match self.tbaa_fields(form, id).about(Subject::Node(id))? {
                    Some(fields) => fields.width,
                    None => return Ok(()),
                },
            };
            require!(
                own_width.is_none() || own_width == width,
                Tbaa,
                "the offset of this access is not as wide as those of its types"
            );
            require!(
                offset == 0 || (id != access && !self.is_tbaa_scalar(id)),
                Tbaa,
                "the offset of this access points into the middle of a scalar"
            );
            // The parents of a plain access type are known to be sound.
            if id == access {
                return Ok(());
            }
            current = if is_bare_scalar { ty.operand_at(1).as_node() } else { self.tbaa_field(form, id, &mut offset)? };
        }
        refuse!(Tbaa, "the access type does not lie at this offset in the base type")
    }

    /// The type of the field that `offset` lies in, which becomes the offset in that field.
    fn tbaa_field(&self, form: Form, id: NodeId, offset: &mut u64) -> Verdict<Option<NodeId>> {
        let ty = self.metadata.get(id);
        if ty.operands().len() == form.first_field {
            return Ok(ty.operand_at(0).as_node());
        }
        let Some(fields) = &self.tbaa_types[&(id, form.is_sized)] else { return Ok(None) };
        let index = fields.offsets.partition_point(|&start| start <= *offset).checked_sub(1);
        let index = need!(index, Tbaa, "the offset of this access lies before the first field");
        *offset -= fields.offsets[index];
        Ok(ty.operand_at(form.first_field + index * form.step).as_node())
    }

    /// The fields of a type. There are none if its fault has been reported.
    fn tbaa_fields(&mut self, form: Form, id: NodeId) -> Verdict<Option<&TbaaFields>> {
        let key = (id, form.is_sized);
        if !self.tbaa_types.contains_key(&key) {
            self.tbaa_types.insert(key, None);
            self.tbaa_types.insert(key, Some(self.check_tbaa_type(form, id)?));
        }
        Ok(self.tbaa_types[&key].as_ref())
    }

    fn check_tbaa_type(&self, form: Form, id: NodeId) -> Verdict<TbaaFields> {
        let ty = self.metadata.get(id);
        let is_size = |position| !form.is_sized || ty.operand_at(position).as_constant().is_some();
        let has_whole_fields = ty.operands().len() % form.step == form.first_field % form.step;
        require!(has_whole_fields, Tbaa, "each field of this type must have {} operands", form.step);
        require!(form.is_sized || ty.operand_at(0).as_string().is_some(), Tbaa, "a type must start with its name");
        require!(is_size(1), Tbaa, "the size of a type must be a constant");
        let (mut width, mut offsets) = (None, Vec::new());
        for field in (form.first_field..ty.operands().len()).step_by(form.step) {
            let start = ty.operand_at(field + 1);
            require!(ty.operand_at(field).as_node().is_some(), Tbaa, "the type of a field must be a node");
            let offset = need!(self.integer(start), Tbaa, "the offset of a field must be an integer");
            width = width.or(self.offset_width(start));
            require!(width == self.offset_width(start), Tbaa, "the offsets of a type's fields must have one width");
            require!(
                offsets.last() <= Some(&offset),
                Tbaa,
                "the fields of a type must be in the order of their offsets"
            );
            require!(is_size(field + 2), Tbaa, "the size of a field must be a constant");
            offsets.push(offset);
        }
        Ok(TbaaFields { width, offsets })
    }
}
