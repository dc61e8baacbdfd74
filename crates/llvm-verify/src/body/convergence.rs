//! Convergence control tokens.

use super::{CallSite, Walk};
use crate::finding::{Explain, Verdict};
use irloom_llvm_ir::analysis::{Cycles, reverse_postorder};
use irloom_llvm_ir::{AttrKind, BlockId, EntityRef, InstId};
use rustc_hash::FxHashMap;

/// The first convergent call of a function, and whether tokens control it.
type First = Option<(InstId, bool)>;

/// Stacks of live tokens, each known by its top. What lies under a token never changes, so they form a tree.
#[derive(Default)]
struct Stacks(FxHashMap<InstId, (Option<InstId>, usize)>);

impl Stacks {
    fn under(&self, token: InstId) -> Option<InstId> {
        self.0.get(&token)?.0
    }

    fn height(&self, top: Option<InstId>) -> usize {
        top.and_then(|top| self.0.get(&top)).map_or(0, |&(_, height)| height)
    }

    fn push(&mut self, top: Option<InstId>, token: InstId) -> InstId {
        self.0.insert(token, (top, self.height(top) + 1));
        token
    }

    fn down_from(&self, top: Option<InstId>) -> impl Iterator<Item = InstId> {
        std::iter::successors(top, |&token| self.under(token))
    }

    fn shared_top(&self, mut first: Option<InstId>, mut second: Option<InstId>) -> Option<InstId> {
        while first != second {
            let higher = if self.height(first) > self.height(second) { &mut first } else { &mut second };
            *higher = self.under((*higher)?);
        }
        first
    }
}

impl<'m> Walk<'_, 'm> {
    /// `entry`, `anchor` or `loop`, if `inst` makes a token.
    fn token_kind(&self, inst: InstId) -> Option<&'static str> {
        self.intrinsic_at(inst)?.strip_prefix("experimental.convergence.")
    }

    fn token_used_by(&self, inst: InstId) -> Option<InstId> {
        self.bundle(&self.call_at(inst)?, "convergencectrl")?.first()?.as_inst()
    }

    pub(super) fn check_convergence(&mut self) {
        let (body, earlier_findings, mut first) = (self.body, self.results.findings.len(), None);
        for block in body.blocks() {
            let mut previous = None;
            for site in body[block].insts().filter_map(|id| self.call_site(id)).collect::<Vec<_>>() {
                self.run_at(site.id, |walk| walk.check_convergent_call(block, &site, previous, &mut first));
                previous = previous.or(self.call_has(&site, AttrKind::Convergent).then_some(site.id));
            }
        }
        if self.results.findings.len() == earlier_findings {
            self.check_regions();
        }
    }

    /// `previous` is an earlier convergent call in the block.
    fn check_convergent_call(
        &self,
        block: BlockId,
        site: &CallSite<'m>,
        previous: Option<InstId>,
        first: &mut First,
    ) -> Verdict {
        let (kind, has_token) = (self.token_kind(site.id), self.bundle(site, "convergencectrl").is_some());
        let is_controlled = has_token || kind.is_some();
        if !is_controlled && !self.call_has(site, AttrKind::Convergent) {
            return Ok(());
        }
        let (other, other_is_controlled) = *first.get_or_insert((site.id, is_controlled));
        if has_token {
            let is_token = self.token_used_by(site.id).and_then(|token| self.token_kind(token)).is_some();
            require!(
                is_token,
                Convergence,
                "a convergence token must come from an `llvm.experimental.convergence` intrinsic"
            );
        }
        if let Some(kind) = kind {
            require!(
                has_token || kind != "loop",
                Convergence,
                "the `loop` intrinsic needs a \"convergencectrl\" bundle"
            );
            require!(
                !has_token || kind == "loop",
                Convergence,
                "the `{kind}` intrinsic cannot have a \"convergencectrl\" bundle"
            );
            if kind == "entry" {
                let is_convergent = self.module.attrs[self.function.attrs.function].has(AttrKind::Convergent);
                require!(is_convergent, Convergence, "the `entry` intrinsic needs a `convergent` function");
                require!(block == BlockId::ENTRY, Convergence, "the `entry` intrinsic must be in the entry block");
            }
            if let Some(previous) = previous.filter(|_| kind != "anchor") {
                let fault =
                    fault!(Convergence, "the `{kind}` intrinsic must be the first convergent call of its block");
                return Err(fault.see(self.at(previous), "this comes before it"));
            }
        }
        if is_controlled != other_is_controlled {
            let fault = fault!(Convergence, "either all of a function's convergent calls use tokens, or none does");
            return Err(fault.see(self.at(other), if other_is_controlled { "this does" } else { "this does not" }));
        }
        Ok(())
    }

    /// Follows the stack of live tokens along the forward edges. Using a token ends those that were made after it.
    fn check_regions(&mut self) {
        let (body, (predecessors, dominators)) = (self.body, self.flow());
        let (cycles, mut hearts) = (Cycles::new(predecessors, dominators), FxHashMap::default());
        let (mut stacks, mut top_at) = (Stacks::default(), vec![None; body.blocks().len()]);
        for block in reverse_postorder(body) {
            let mut top = top_at[block.index()].flatten();
            for id in body[block].insts() {
                if let Some(token) = self.token_used_by(id) {
                    self.run_at(id, |walk| {
                        let is_live = stacks.down_from(top).any(|live| live == token);
                        let verdict = if is_live {
                            top = Some(token);
                            walk.check_token_in_cycles(block, id, token, &cycles, &mut hearts)
                        } else {
                            Err(fault!(Convergence, "the region of this token was ended by a use of an older one"))
                        };
                        verdict.see(walk.at(token), "the token")
                    });
                }
                if self.token_kind(id).is_some() {
                    top = Some(stacks.push(top, id));
                }
            }
            for next in body.successors(block) {
                let reaching =
                    stacks.down_from(top).find(|&token| self.scratch.dominators.dominates(body.block_of(token), next));
                top_at[next.index()] =
                    Some(top_at[next.index()].map_or(reaching, |other| stacks.shared_top(reaching, other)));
            }
        }
    }

    /// A token from outside a cycle has one use inside: the `loop` intrinsic in its header, which is its heart.
    fn check_token_in_cycles(
        &self,
        block: BlockId,
        user: InstId,
        token: InstId,
        cycles: &Cycles,
        hearts: &mut FxHashMap<BlockId, InstId>,
    ) -> Verdict {
        let around_token: Vec<_> = cycles.around(self.body.block_of(token)).collect();
        let Some(cycle) = cycles.around(block).take_while(|cycle| !around_token.contains(cycle)).last() else {
            return Ok(());
        };
        let is_loop = self.token_kind(user) == Some("loop");
        require!(is_loop, Convergence, "in a cycle, only the `loop` intrinsic can use a token from outside");
        let fits = cycle.is_reducible && cycle.header == block;
        require!(fits, Convergence, "the `loop` intrinsic must be in the one block where its cycle is entered");
        require!(
            hearts.insert(cycle.header, user).is_none(),
            Convergence,
            "a cycle can have only one use of a token from outside"
        );
        Ok(())
    }
}
