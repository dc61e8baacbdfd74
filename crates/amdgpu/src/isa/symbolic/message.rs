//! `sendmsg(MSG_GS, GS_OP_CUT, 0)`.

use crate::isa::encode::Reader;
use crate::isa::explain::targets_where;
use crate::syntax::Parsed;
use crate::table::Slot;
use crate::target::{Has, Target};
use irloom_base::Emit;
use std::ops::RangeInclusive;

const GS: i64 = 2;
const GS_DONE: i64 = 3;
const SYSTEM: i64 = 15;

/// Each message with its number and its generations, where 13 stands for gfx1250.
#[rustfmt::skip]
const MESSAGES: &[(&str, i64, RangeInclusive<u8>)] = &[
    ("MSG_INTERRUPT", 1, 6..=13), ("MSG_GS", GS, 6..=10), ("MSG_GS_DONE", GS_DONE, 6..=10),
    ("MSG_HS_TESSFACTOR", 2, 11..=13), ("MSG_DEALLOC_VGPRS", 3, 11..=13), ("MSG_SAVEWAVE", 4, 8..=10),
    ("MSG_STALL_WAVE_GEN", 5, 9..=11), ("MSG_HALT_WAVES", 6, 9..=11), ("MSG_ORDERED_PS_DONE", 7, 9..=10),
    ("MSG_EARLY_PRIM_DEALLOC", 8, 9..=10), ("MSG_GS_ALLOC_REQ", 9, 9..=13), ("MSG_GET_DOORBELL", 10, 9..=10),
    ("MSG_SAVEWAVE_HAS_TDM", 10, 13..=13), ("MSG_GET_DDID", 11, 10..=10), ("MSG_SYSMSG", SYSTEM, 6..=13),
    ("MSG_RTN_GET_DOORBELL", 128, 11..=13), ("MSG_RTN_GET_DDID", 129, 11..=13), ("MSG_RTN_GET_TMA", 130, 11..=13),
    ("MSG_RTN_GET_REALTIME", 131, 11..=13), ("MSG_RTN_SAVE_WAVE", 132, 11..=13), ("MSG_RTN_GET_TBA", 133, 11..=13),
    ("MSG_RTN_GET_TBA_TO_PC", 134, 11..=13), ("MSG_RTN_GET_SE_AID_ID", 135, 12..=13),
    ("MSG_RTN_GET_CLUSTER_BARRIER_STATE", 136, 13..=13),
];

fn generation(target: &Target) -> u8 {
    target.generation + u8::from(target.has(Has::GFX1250))
}

/// The operations of a message by their numbers, with an empty name for one that it lacks.
fn operations(target: &Target, id: i64) -> &'static [&'static str] {
    match (id, target.generation) {
        (GS, ..=10) => &["", "GS_OP_CUT", "GS_OP_EMIT", "GS_OP_EMIT_CUT"],
        (GS_DONE, ..=10) => &["GS_OP_NOP", "GS_OP_CUT", "GS_OP_EMIT", "GS_OP_EMIT_CUT"],
        (SYSTEM, ..=8) => {
            &["", "SYSMSG_OP_ECC_ERR_INTERRUPT", "SYSMSG_OP_REG_RD", "SYSMSG_OP_HOST_TRAP_ACK", "SYSMSG_OP_TTRACE_PC"]
        }
        (SYSTEM, _) => &["", "SYSMSG_OP_ECC_ERR_INTERRUPT", "SYSMSG_OP_REG_RD", "", "SYSMSG_OP_TTRACE_PC"],
        _ => &[],
    }
}

fn operation_name(target: &Target, id: i64, operation: i64) -> Option<&'static str> {
    operations(target, id).get(usize::try_from(operation).ok()?).copied().filter(|name| !name.is_empty())
}

fn has_streams(id: i64, operation: i64) -> bool {
    id != SYSTEM && operation != 0
}

fn id_mask(target: &Target) -> i64 {
    if target.generation >= 11 { 0xff } else { 0xf }
}

pub fn print(target: &Target, value: i64, exact: bool, out: &mut Vec<u8>) {
    let id = value & id_mask(target);
    let (operation, stream) = if target.generation >= 11 { (0, 0) } else { (value >> 4 & 7, value >> 8 & 3) };
    let whole = id | operation << 4 | stream << 8 == value;
    let message = MESSAGES.iter().find(|(_, number, on)| *number == id && on.contains(&generation(target)));
    let text = match (message.filter(|_| whole || !exact), operation_name(target, id, operation)) {
        (Some((name, ..)), Some(what)) if has_streams(id, operation) => format!("sendmsg({name}, {what}, {stream})"),
        (Some((name, ..)), Some(what)) if stream == 0 => format!("sendmsg({name}, {what})"),
        (Some((name, ..)), None) if operations(target, id).is_empty() && (operation, stream) == (0, 0) => {
            format!("sendmsg({name})")
        }
        _ if whole => format!("sendmsg({id}, {operation}, {stream})"),
        _ => value.to_string(),
    };
    out.put(&text);
}

impl Reader<'_, '_> {
    pub(in crate::isa) fn message(&mut self, slot: &'static Slot) -> Parsed<i64> {
        if !self.text.eat_pair("sendmsg", b'(') {
            let most = if self.dialect == crate::Dialect::Llvm { 0xffff } else { slot.field.held().into() };
            return self.text.bounded(self.scope, "the message", 0, most);
        }
        let (start, target) = (self.text.at, self.target);
        let named = MESSAGES.iter().find(|(name, ..)| self.text.eat_word(name));
        let id = match named {
            Some((_, id, on)) if on.contains(&generation(target)) => *id,
            Some((name, _, on)) => {
                let help = format!("it exists on {}", targets_where(|target| on.contains(&generation(target))));
                return self.text.refuse(start, "message", format!("{} has no `{name}`", target.name()), help);
            }
            None => self.text.bounded(self.scope, "the message's number", 0, id_mask(target))?,
        };
        let (operation_start, known) = (self.text.at, operations(target, id));
        let operation = if self.text.eat(b',') { Some(self.operation(id)?) } else { None };
        let stream_start = self.text.at;
        let stream = if self.text.eat(b',') { Some(self.text.bounded(self.scope, "the stream", 0, 3)?) } else { None };
        // Numbers are taken as they come, but a message that is named has to make sense.
        if named.is_some() && operation.map_or(!known.is_empty(), |it| operation_name(target, id, it).is_none()) {
            let names: Vec<_> = known.iter().copied().filter(|name| !name.is_empty()).collect();
            let message = match names[..] {
                [] => "this message takes no operation".into(),
                _ => format!("this message takes one of the operations {}", names.join(", ")),
            };
            return self.text.fail(operation_start, "message", message);
        }
        if named.is_some() && stream.is_some() && !has_streams(id, operation.unwrap_or(0)) {
            return self.text.fail(stream_start, "message", "this operation takes no stream");
        }
        self.text.expect(b')').map(|()| id | operation.unwrap_or(0) << 4 | stream.unwrap_or(0) << 8)
    }

    fn operation(&mut self, id: i64) -> Parsed<i64> {
        let names = operations(self.target, if id == GS { GS_DONE } else { id });
        match names.iter().position(|name| !name.is_empty() && self.text.eat_word(name)) {
            Some(operation) => Ok(operation as i64),
            None => self.text.bounded(self.scope, "the operation", 0, 7),
        }
    }
}
