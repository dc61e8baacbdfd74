//! Finding which of the scopes around a use defines its name.

use super::{Occurrence, ScopeId, Symbols};
use rustc_hash::FxHashMap;

/// Moves each use from the scope that it stands in to the innermost one around it that defines its name, before or
/// after the use. A use with no definition stays; `undefined` may then make it one. Names of the file are left alone.
pub fn resolve(text: &[u8], symbols: &mut Symbols, mut undefined: impl FnMut(&mut Occurrence)) {
    let Symbols { occurrences, scopes, .. } = symbols;
    let key = |it: &Occurrence| (it.sigil, &text[it.span.range()]);
    let is_scoped = |it: &Occurrence| it.scope != ScopeId::FILE;
    let definitions = occurrences.iter().filter(|it| it.is_definition && is_scoped(it));
    let mut definitions: Vec<_> = definitions.map(|it| (it.scope.0, key(it))).collect();
    definitions.sort_by_key(|&(scope, _)| scope);
    let mut definitions = definitions.into_iter().peekable();

    let mut visible = FxHashMap::default();
    // What each definition hides, and for each open scope how much of that list is older.
    let (mut hidden, mut open) = (Vec::new(), Vec::<(usize, usize)>::new());
    let mut next_scope = 0;
    for occurrence in occurrences.iter_mut() {
        loop {
            let next_start = scopes.get(next_scope).map(|next| next.span.start);
            let entered = next_start.filter(|&start| start <= occurrence.span.start);
            let reached = entered.unwrap_or(occurrence.span.start);
            while let Some((_, older)) = open.pop_if(|(scope, _)| scopes[*scope].span.end <= reached) {
                for (name, outer) in hidden.drain(older..).rev() {
                    visible.insert(name, outer);
                }
            }
            if entered.is_none() {
                break;
            }
            open.push((next_scope, hidden.len()));
            while let Some((scope, name)) = definitions.next_if(|&(scope, _)| scope as usize == next_scope) {
                hidden.push((name, visible.insert(name, Some(ScopeId(scope))).flatten()));
            }
            next_scope += 1;
        }
        if occurrence.is_definition || !is_scoped(occurrence) {
            continue;
        }
        if let Some(&Some(scope)) = visible.get(&key(occurrence)) {
            occurrence.scope = scope;
            continue;
        }
        undefined(occurrence);
        if occurrence.is_definition {
            hidden.push((key(occurrence), visible.insert(key(occurrence), Some(occurrence.scope)).flatten()));
        }
    }
}
