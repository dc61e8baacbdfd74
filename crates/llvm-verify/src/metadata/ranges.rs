//! Lists of ranges of integers, as in `!range`.

use crate::checker::Checker;
use crate::finding::Verdict;
use irloom_llvm_ir::{Node, TypeId};
use num_bigint::BigInt;

/// A half-open range with signed bounds. It wraps round when `end` is below `start`.
struct Range {
    start: BigInt,
    end: BigInt,
}

impl Range {
    fn contains(&self, value: &BigInt) -> bool {
        let (is_after_start, is_before_end) = (*value >= self.start, *value < self.end);
        if self.start < self.end { is_after_start && is_before_end } else { is_after_start || is_before_end }
    }

    fn check_apart(&self, other: &Self) -> Verdict {
        require!(!self.contains(&other.start) && !other.contains(&self.start), Range, "two of these ranges overlap");
        require!(
            self.end != other.start && other.end != self.start,
            Range,
            "two of these ranges touch, and must be written as one"
        );
        Ok(())
    }
}

impl Checker<'_> {
    /// With `may_be_full`, `-1, -1` stands for every value.
    pub(super) fn check_ranges(&self, node: Node, ty: TypeId, may_be_full: bool) -> Verdict {
        let (constants, count) = (&self.module.constants, node.operands().len());
        require!(
            count > 0 && count.is_multiple_of(2),
            Range,
            "a list of ranges holds one or more pairs of bounds, not {count} values"
        );
        let bound = |position| -> Verdict<BigInt> {
            let constant = node.operand_at(position).as_constant().filter(|&constant| constants[constant].ty == ty);
            Ok(need!(
                constant.and_then(|id| constants.as_signed(id)),
                Range,
                "each bound must be an integer of the type {}",
                self.show(ty)
            ))
        };
        let range = |pair: usize| Ok(Range { start: bound(2 * pair)?, end: bound(2 * pair + 1)? });
        let ranges = (0..count / 2).map(range).collect::<Verdict<Vec<_>>>()?;
        for Range { start, end } in &ranges {
            require!(
                start != end || (may_be_full && *start == BigInt::from(-1)),
                Range,
                "a range cannot start and end at {start}"
            );
        }
        for (earlier, later) in ranges.iter().zip(&ranges[1..]) {
            earlier.check_apart(later)?;
            require!(earlier.start < later.start, Range, "the ranges must be in the order of their signed starts");
        }
        if let [first, _, .., last] = &ranges[..] { first.check_apart(last) } else { Ok(()) }
    }
}
