//! The names of a function's arguments, blocks and instructions.

use super::fields::{Fields, as_name};
use super::function::{FunctionReader, UNDEFINED};
use crate::bitstream::{Block, malformed};
use crate::codes::name;
use crate::file::{Failure, each_record};
use hashbrown::HashTable;
use irloom_base::hash;
use irloom_llvm_ir::{Body, Value};

impl FunctionReader<'_> {
    /// The file has names in no order. They are stored in that of the body, or a large one would miss the cache at each.
    pub fn read_names(&mut self, block: Block<'_>, fields: &mut Vec<u64>) -> Result<(), Failure> {
        let (span, mut text, mut named) = (block.span(), Vec::new(), Vec::new());
        let (first, blocks) = (self.tables.values.len(), self.body.blocks().len());
        let count = blocks + self.values.len() - first;
        each_record(block, fields, |code, fields, _| {
            let mut fields = Fields(fields);
            let (number, start) = (fields.next()? as usize, text.len());
            text.extend(fields.0.iter().map(|&letter| letter as u8));
            as_name(&text[start..])?;
            let place = match code {
                name::BLOCK if number < blocks => Some(number),
                name::BLOCK => return Err(UNDEFINED),
                _ if number < self.values.len() => number.checked_sub(first).map(|own| blocks + own),
                _ => return Err(UNDEFINED),
            };
            named.extend(place.map(|place| (place as u32, start as u32, text.len() as u32)));
            Ok(())
        })?;
        if self.name_count.replace(named.len()).is_some() {
            return Err(Failure::in_block(span, malformed!("a function has two blocks of names")));
        }
        let mut names = vec![(0, 0); count];
        named.into_iter().for_each(|(place, start, end)| names[place as usize] = (start, end));
        let locals = self.body.blocks().map(Value::from).chain(self.values[first..].iter().map(|slot| slot.value));
        for (value, (start, end)) in locals.zip(names).filter(|(_, (start, end))| start < end) {
            self.body.set_name(value, &text[start as usize..end as usize]);
        }
        Ok(())
    }

    /// As in LLVM, a name that is taken gets a number after it.
    pub fn number_repeated_names(&mut self) {
        let Some(count @ 2..) = self.name_count else { return };
        let (body, mut taken) = (&mut self.body, Taken(HashTable::with_capacity(count)));
        let repeated: Vec<_> = body.locals().filter(|&value| !taken.is_new(body, value)).collect();
        let mut numbers = 1u64..;
        for value in repeated {
            let wanted = body.name(value).to_vec();
            for number in &mut numbers {
                body.set_name(value, &[&wanted[..], number.to_string().as_bytes()].concat());
                if taken.is_new(body, value) {
                    break;
                }
            }
        }
    }
}

/// Named values, each with the hash of its name.
struct Taken(HashTable<(u32, Value)>);

impl Taken {
    /// Enters `value`, unless another has its name.
    #[inline]
    fn is_new(&mut self, body: &Body, value: Value) -> bool {
        let name = body.name(value);
        if name.is_empty() {
            return true;
        }
        let hash = hash::of_name(name);
        let is_same = |&(other_hash, other): &(u32, Value)| other_hash == hash && body.name(other) == name;
        let entry = self.0.entry(hash::widen(hash), is_same, |&(hash, _)| hash::widen(hash));
        entry.or_insert((hash, value)).get().1 == value
    }
}
