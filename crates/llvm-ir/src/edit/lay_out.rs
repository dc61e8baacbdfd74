//! From a module to an editor, and back to a body that is numbered in order.

use super::Editor;
use super::sequence::{Item, Sequence};
use crate::{
    BlockId, Body, ConstId, ConstantKind, GlobalId, InstId, Md, Module, Origin, Record, TypeId, Value, ValueKind,
};
use rustc_hash::FxHashMap;

/// How the ids of an [`Editor`] and of the body that it gave correspond.
#[derive(Clone, Debug, Default)]
pub struct Renumbering {
    /// By the ids of the body.
    insts: Vec<InstId>,
    blocks: Vec<BlockId>,
    /// By the ids of the editor.
    placed_insts: Vec<Option<InstId>>,
    placed_blocks: Vec<Option<BlockId>>,
}

impl Renumbering {
    /// What a value of the editor is in the body, unless it was erased or came later.
    pub fn in_body(&self, value: impl Into<Value>) -> Option<Value> {
        let value = value.into();
        match value.kind() {
            ValueKind::Inst(inst) => self.placed_insts.get(inst.0 as usize)?.map(Value::from),
            ValueKind::Block(block) => self.placed_blocks.get(block.0 as usize)?.map(Value::from),
            _ => Some(value),
        }
    }

    /// What a value of the body is in the editor.
    pub fn in_editor(&self, value: impl Into<Value>) -> Value {
        let value = value.into();
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst.0 as usize].into(),
            ValueKind::Block(block) => self.blocks[block.0 as usize].into(),
            _ => value,
        }
    }
}

/// The `blockaddress` constants of a module by function, found among the constants that are new since the last look.
#[derive(Clone, Debug, Default)]
pub(crate) struct BlockAddresses {
    constants_seen: usize,
    of_function: FxHashMap<ConstId, Vec<ConstId>>,
}

impl Module {
    /// An editor on a copy of a function's body, or on an empty body if the function is only declared. The module is
    /// unchanged until [`commit`](Self::commit). `None` if `function` is no function.
    pub fn editor(&mut self, function: GlobalId) -> Option<Editor> {
        let global = self.global(function)?;
        let (address, params) = (global.address(), self.types.function_parts(global.value_type)?.1);
        let mut body = global.function()?.body.as_deref().cloned().unwrap_or_default();
        let present = body.argument_types().len();
        params.iter().skip(present).for_each(|&ty| _ = body.push_argument(ty));
        let mut editor = Editor::new(body);

        for id in self.block_addresses_of(address).clone() {
            if let ConstantKind::BlockAddress(_, block) = self.constants[id].kind {
                editor.addresses.entry(block).or_default().push(id);
            }
        }
        Some(editor)
    }

    fn block_addresses_of(&mut self, function: ConstId) -> &mut Vec<ConstId> {
        let known = &mut self.block_addresses;
        for id in (known.constants_seen..self.constants.count()).map(|index| ConstId(index as u32)) {
            if let ConstantKind::BlockAddress(owner, _) = self.constants[id].kind {
                known.of_function.entry(owner).or_default().push(id);
            }
        }
        known.constants_seen = self.constants.count();
        known.of_function.entry(function).or_default()
    }

    /// Keeps the addresses of a function's blocks with it, when it gets another address.
    pub(crate) fn move_block_addresses(&mut self, from: ConstId, to: ConstId) {
        for id in std::mem::take(self.block_addresses_of(from)) {
            if let ConstantKind::BlockAddress(_, block) = self.constants[id].kind {
                self.constants.resolve(id, ConstantKind::BlockAddress(to, block));
            }
            self.block_addresses_of(to).push(id);
        }
    }

    /// `blockaddress(@function, %block)` for a block of `editor`. It can be read after [`commit`](Self::commit).
    pub fn block_address(&mut self, function: GlobalId, editor: &mut Editor, block: BlockId) -> ConstId {
        let owner = self[function].address();
        let addresses = editor.addresses.entry(block).or_default();
        if addresses.is_empty() {
            let address = self.constants.new_address(self.constants[owner].ty);
            self.block_addresses_of(owner).push(address);
            addresses.push(address);
        }
        addresses[0]
    }

    /// Gives `function` the body that `editor` holds, or makes it a declaration if that has no blocks. The editor
    /// stays in use, with its own ids. The address of an erased block becomes `poison`.
    pub fn commit(&mut self, function: GlobalId, editor: &Editor) -> Renumbering {
        let (body, renumbering) = lay_out(editor.body.clone(), &editor.sequence, |ty| self.constants.poison(ty));
        let owner = self[function].address();
        // Two addresses may swap their blocks, and the table of constants must not see them equal on the way.
        editor.addresses.values().flatten().for_each(|&id| self.constants.resolve(id, ConstantKind::Poison));
        for (&block, addresses) in &editor.addresses {
            let Some(block) = renumbering.in_body(block).and_then(Value::as_block) else { continue };
            addresses.iter().for_each(|&id| self.constants.resolve(id, ConstantKind::BlockAddress(owner, block)));
        }
        if let Some(function) = self[function].function_mut() {
            function.body = (!body.blocks.is_empty()).then(|| body.into());
        }
        renumbering
    }
}

impl Editor {
    /// The changed body. A use of something erased becomes what `poison` gives for its type.
    pub fn finish(self, poison: impl Fn(TypeId) -> ConstId) -> Body {
        lay_out(self.body, &self.sequence, poison).0
    }
}

fn lay_out(mut body: Body, sequence: &Sequence, poison: impl Fn(TypeId) -> ConstId) -> (Body, Renumbering) {
    let (old_blocks, old_records) = (std::mem::take(&mut body.blocks), std::mem::take(&mut body.records));
    let old_insts = std::mem::take(&mut body.insts);
    body.blocks.reserve_exact(old_blocks.len());
    body.records.reserve_exact(old_records.len());
    let mut ids = Renumbering {
        insts: Vec::with_capacity(old_insts.len()),
        blocks: Vec::with_capacity(old_blocks.len()),
        placed_insts: vec![None; old_insts.len()],
        placed_blocks: vec![None; old_blocks.len()],
    };
    for item in sequence.present(Item::Function, true) {
        let Item::Block(old) = item else { continue };
        let mut block = old_blocks[old.0 as usize];
        block.start = ids.insts.len() as u32;
        for item in sequence.present(Item::Label(old), true) {
            let next = InstId(ids.insts.len() as u32);
            match item {
                Item::Inst(inst) => {
                    ids.placed_insts[inst.0 as usize] = Some(next);
                    ids.insts.push(inst);
                }
                Item::Record(index) => body.records.push(Record { before: next, ..old_records[index as usize] }),
                _ => {}
            }
        }
        block.end = ids.insts.len() as u32;
        ids.placed_blocks[old.0 as usize] = Some(BlockId(ids.blocks.len() as u32));
        ids.blocks.push(old);
        body.blocks.push(block);
    }

    // The uses have changed, so an order recorded for them no longer applies.
    body.use_list_orders.clear();
    body.map_values(|value| {
        let type_of = || value.as_inst().map_or(TypeId::LABEL, |old| old_insts[old.0 as usize].ty);
        ids.in_body(value).unwrap_or_else(|| poison(type_of()).into())
    });
    body.insts = ids.insts.iter().map(|old| old_insts[old.0 as usize]).collect();
    body.origins = reordered(&body.origins, &ids.insts, Origin::NONE);
    body.names = reordered(&body.names, &ids.insts, 0);
    body.locations = reordered(&body.locations, &ids.insts, Md::NULL);
    let moved = |(inst, attachment): (InstId, _)| Some((ids.placed_insts[inst.0 as usize]?, attachment));
    let mut attachments: Vec<_> = body.all_attachments().filter_map(moved).collect();
    attachments.sort_by_key(|&(inst, _)| inst);
    (body.attached_to, body.attachments) = attachments.into_iter().unzip();
    (body, ids)
}

/// The entries of `table` for each of `order`, with `absent` for those past its end. An empty table stays so.
fn reordered<T: Copy>(table: &[T], order: &[InstId], absent: T) -> Vec<T> {
    if table.is_empty() {
        return Vec::new();
    }
    order.iter().map(|old| table.get(old.0 as usize).copied().unwrap_or(absent)).collect()
}
