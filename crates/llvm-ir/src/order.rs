//! Small tables by id, for numbering things in the order in which they are met.

use cranelift_entity::EntityRef;

const UNNUMBERED: u32 = u32::MAX;

/// Things in the order of their numbers, and the number of each.
#[derive(Clone, Debug)]
pub struct Order<T> {
    /// The things, by number.
    pub items: Vec<T>,
    numbers: Vec<u32>,
}

impl<T> Default for Order<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: Vec::new() }
    }
}

impl<T: EntityRef> Order<T> {
    /// Gives `item` the next number, unless it has one. Says whether it was new.
    #[inline]
    pub fn add(&mut self, item: T) -> bool {
        if self.number(item).is_some() {
            return false;
        }
        *slot(&mut self.numbers, item.index(), UNNUMBERED) = self.items.len() as u32;
        self.items.push(item);
        true
    }

    /// The number of `item`, if it has one.
    #[inline]
    pub fn number(&self, item: T) -> Option<u32> {
        self.numbers.get(item.index()).copied().filter(|&number| number != UNNUMBERED)
    }
}

/// A set of ids of one kind.
#[derive(Clone, Debug, Default)]
pub struct Seen(Vec<bool>);

impl Seen {
    /// Whether `id` has been seen.
    #[inline]
    pub fn contains(&self, id: impl EntityRef) -> bool {
        self.0.get(id.index()) == Some(&true)
    }

    /// Notes `id`, and says whether it was new.
    #[inline]
    pub fn is_new(&mut self, id: impl EntityRef) -> bool {
        !std::mem::replace(slot(&mut self.0, id.index(), false), true)
    }
}

#[inline(always)]
fn slot<T: Copy>(table: &mut Vec<T>, index: usize, vacant: T) -> &mut T {
    #[cold]
    fn grow<T: Copy>(table: &mut Vec<T>, index: usize, vacant: T) {
        table.resize(index + 1 + index / 4, vacant);
    }
    if index >= table.len() {
        grow(table, index, vacant);
    }
    &mut table[index]
}
