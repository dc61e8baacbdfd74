//! The instructions that use each value.

use crate::{Body, InstId, Value};

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Use {
    /// The operand.
    pub value: Value,
    /// The instruction.
    pub user: InstId,
    /// The position among its [operands](Body::operands).
    pub position: u32,
}

/// Where one body uses its instructions, arguments and blocks, and constants and globals too.
///
/// Only an operand itself is a use. A value inside a constant, inside metadata or in a debug record is not.
#[derive(Clone, Debug)]
pub struct Uses(Vec<Use>);

impl Uses {
    /// Those in `body`.
    pub fn new(body: &Body) -> Self {
        let mut uses = Vec::new();
        for (user, inst) in body.insts() {
            uses.extend(body.operands(inst).iter().zip(0..).map(|(&value, position)| Use { value, user, position }));
        }
        uses.sort_unstable();
        Self(uses)
    }

    /// The uses of `value`, in the order of the instructions. A global is used by its [address](crate::Global::address).
    pub fn of(&self, value: impl Into<Value>) -> &[Use] {
        super::runs::run_of(&self.0, value.into(), |one| one.value)
    }
}
