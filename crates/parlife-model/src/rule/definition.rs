//! What a rule is, and what can be asked of it.

use std::hash::{Hash, Hasher};

use super::neighbourhood::{self, Neighbourhood, Neighbours};
use super::table::Table;

/// A two-state rule: the next state of a cell, for each state of the 3×3 cells around it.
///
/// Rules are equal if they act alike. Each also remembers its notation, and is written in that.
///
/// ```
/// use parlife_model::Rule;
///
/// assert_eq!("B3/S23".parse::<Rule>()?, Rule::LIFE);
/// assert_eq!("23/36".parse::<Rule>()?, "HighLife".parse()?);
///
/// let just_friends: Rule = "b2cekins12".parse()?;
/// assert_eq!(just_friends.to_string(), "B2-a/S12");
/// assert!(just_friends.next_state(0o500) && !just_friends.next_state(0o600));
/// # Ok::<(), parlife_model::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Rule {
    /// The neighbourhoods whose centre is alive in the next generation.
    pub(crate) table: Table,
    pub(super) notation: Notation,
}

/// A way of writing that can express the rule.
#[derive(Clone, Copy)]
pub(super) enum Notation {
    /// `B3/S23`, `B2-a/S12`, `B2/S34H` or `B13/S012V`.
    Counts(Neighbours),
    /// `MAP`, and then the table.
    Map(Neighbours),
}

impl Rule {
    /// Conway's Game of Life, B3/S23.
    pub const LIFE: Self = Self::from_masks(1 << 3, 1 << 2 | 1 << 3);

    /// The rule in which bit `n` of each mask says what `n` live neighbours do. Bits above 8 are ignored.
    pub const fn from_masks(birth: u16, survival: u16) -> Self {
        let mut table = Table::EMPTY;
        let mut count = 0;
        while count <= 8 {
            if (birth >> count) & 1 == 1 {
                table.insert_all(Table::with_count(Neighbours::Moore, false, count));
            }
            if (survival >> count) & 1 == 1 {
                table.insert_all(Table::with_count(Neighbours::Moore, true, count));
            }
            count += 1;
        }
        Self {
            table,
            notation: Notation::Counts(Neighbours::Moore),
        }
    }

    /// The rule that gives each neighbourhood's centre the state that `next_state` says.
    ///
    /// ```
    /// use parlife_model::Rule;
    ///
    /// let falling = Rule::from_fn(|cells| cells & 0o200 != 0);
    /// assert!(!falling.is_isotropic() && falling.to_string().starts_with("MAP"));
    /// ```
    pub fn from_fn(next_state: impl FnMut(Neighbourhood) -> bool) -> Self {
        let mut rule = Self {
            table: Table::from_fn(next_state),
            notation: Notation::Map(Neighbours::Moore),
        };
        if rule.is_isotropic() {
            rule.notation = Notation::Counts(Neighbours::Moore);
        }
        rule
    }

    /// Whether the centre of a neighbourhood is alive in the next generation.
    #[inline]
    pub fn next_state(&self, cells: Neighbourhood) -> bool {
        self.table.contains(cells)
    }

    /// Whether a cell is alive in the next generation if so many of the eight around it are alive,
    /// wherever they lie.
    #[inline]
    pub fn next(self, alive: bool, neighbours: u32) -> bool {
        let arrangements = || Table::with_count(Neighbours::Moore, alive, neighbours);
        neighbours <= 8 && self.table.contains_all(arrangements())
    }

    /// The birth and survival masks of [`Rule::from_masks`], if the rule only counts its eight neighbours.
    pub fn masks(&self) -> Option<(u16, u16)> {
        let [birth, survival] = [false, true].map(|alive| {
            (0..=8)
                .map(|count| u16::from(self.next(alive, count)) << count)
                .sum()
        });
        (*self == Self::from_masks(birth, survival)).then_some((birth, survival))
    }

    /// The digits of the neighbour counts after which a live, or a dead, cell is always alive.
    pub fn counts(self, alive: bool) -> String {
        (0..=8)
            .filter(|&n| self.next(alive, n))
            .map(|n| char::from(b'0' + n as u8))
            .collect()
    }

    /// Whether cells are born with no neighbours (B0), so that empty space does not stay empty.
    pub fn fills_empty_space(self) -> bool {
        self.next_state(0)
    }

    /// Whether a rotated or reflected pattern evolves as the pattern does. A hexagonal rule is not
    /// isotropic on the square grid that holds its cells.
    pub fn is_isotropic(&self) -> bool {
        self.table == self.table.after(neighbourhood::transposed)
            && self.table == self.table.after(neighbourhood::upside_down)
    }

    /// The rule under which a pattern with x and y swapped evolves as the pattern does under this one.
    pub fn transposed(&self) -> Self {
        self.rearranged(neighbourhood::transposed)
    }

    /// The rule under which a pattern that is upside down evolves as the pattern does under this one.
    /// This and [`Rule::transposed`], applied in turn, give all eight symmetries of the square.
    pub fn upside_down(&self) -> Self {
        self.rearranged(neighbourhood::upside_down)
    }

    fn rearranged(&self, rearrange: fn(Neighbourhood) -> Neighbourhood) -> Self {
        let image = Self::from_fn(|cells| self.next_state(rearrange(cells)));
        if image == *self { *self } else { image }
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.table == other.table
    }
}

impl Eq for Rule {}

impl Hash for Rule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.table.hash(state);
    }
}
