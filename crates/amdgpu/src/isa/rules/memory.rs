//! The rules of memory and image instructions.

use super::{Checked, Rules, broken};
use crate::isa::symbolic::cache_policy;
use crate::isa::{Operand, What};
use crate::table::{Banks, Flags, Form, Image, Kind, Role, Traits};

impl Rules<'_> {
    pub(super) fn data_banks(&self) -> Checked {
        let is_data =
            |operand: &&Operand| operand.slot.banks.contains(Banks::ACCUMULATOR) && operand.what == What::Register;
        let mut data = self.it.operands().iter().filter(is_data);
        let first = data.next().map(|first| first.code >> 8);
        data.find(|other| Some(other.code >> 8) != first).map_or(Ok(()), |other| {
            broken(other, "accumulator", "the data and the result must all be VGPRs or all be accumulators", "")
        })
    }

    pub(super) fn returning(&self) -> Checked {
        let form = self.it.form;
        match self.it.operands().last().filter(|last| form.is(Traits::ATOMIC) && last.slot.kind == Kind::CachePolicy) {
            Some(policy) if (policy.value & cache_policy::RETURN != 0) != form.is(Traits::RETURNS) => {
                let name = cache_policy::return_name(form, self.target);
                let rule = format!("an atomic operation has `{name}` exactly when it has a destination");
                broken(policy, "cache-policy", rule, "give both for the old value, or neither")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn image(&self) -> Checked {
        let (it, image) = (self.it, self.it.image());
        let address = it.operands().iter().find(|operand| operand.slot.role == Role::Address);
        let Some(address) = address else { return Ok(()) };
        let Some(dmask) = it.find(Role::Dmask) else {
            if it.find(Role::A16).is_some_and(|a16| (a16.value != 0) != image.contains(Image::A16)) {
                return broken(address, "image-address", "the size of this address does not agree with `a16`", "");
            }
            return Ok(());
        };
        let wanted = it.image_data_words(self.target);
        if let Some(data) = it.find(Role::Data).filter(|data| data.slot.size != wanted) {
            let rule = format!("the modifiers call for {wanted} data registers, not {}", data.slot.size);
            let help =
                "each bit of `dmask` takes one (a gather takes four), `d16` packs two in one, and `tfe` adds one";
            return broken(data, "image-data", rule, help);
        }
        let (given, listed) = (address_words(it.form), address.slot.is(Flags::OPENS));
        if let Some(wanted) = it.image_address_words(self.target)
            && given != wanted
            && (listed || !matches!((wanted, given), (5..=7, 8) | (13.., 16)))
        {
            let rule = format!("`dim` and `a16` call for {wanted} address registers, not {given}");
            return broken(
                address,
                "image-address",
                rule,
                "offset, bias, comparison, gradients, coordinates and level each count",
            );
        }
        if it.form.is(Traits::ATOMIC) && !matches!(dmask.value & 15, 1 | 3 | 15) {
            return broken(dmask, "image-data", "an atomic operation takes a `dmask` of 0x1, 0x3 or 0xf", "");
        } else if image.contains(Image::GATHER) && (dmask.value & 15).count_ones() != 1 {
            return broken(dmask, "image-data", "a gather reads one channel, so `dmask` must have one bit", "");
        }
        match it.of_kind(Kind::Dimension) {
            Some(dimension) if image.contains(Image::MSAA) && dimension.value < 6 => broken(
                dimension,
                "image-address",
                "this instruction reads multisampled images",
                "use `2D_MSAA` or `2D_MSAA_ARRAY`",
            ),
            _ => Ok(()),
        }
    }
}

/// The size of all the addresses of an image instruction.
pub fn address_words(form: &Form) -> u8 {
    form.slots().filter(|slot| slot.role == Role::Address).map(|slot| slot.size).sum()
}
