//! What is known of an input before its cells are read.

use parlife_formats::{self as formats, Format};
use parlife_model::{Edges, Grid, MAX_GENERATIONS, Result, Rule, Soup, refuse};
use serde::{Deserialize, Serialize};

use super::options::Overrides;
use crate::checkpoint;

/// What is known of an input before its cells are read, with the caller's overrides applied.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InputHeader {
    /// A pattern's format. It is `None` for a soup or a checkpoint.
    pub format: Option<Format>,
    /// The grid.
    pub grid: Grid,
    /// The grid's edges, unless they are only the default.
    pub(crate) stated_edges: Option<Edges>,
    /// The rule.
    pub rule: Rule,
    /// The generation that the cells belong to, as in RLE's `Gen=`.
    pub generation: u64,
    /// The generations that a `coords` or `matrix` file asks for.
    pub cycles: Option<u64>,
    /// Whether cells are to be expected all over the grid.
    pub is_dense: bool,
    /// The run that the cells were saved from.
    pub checkpoint: Option<checkpoint::Header>,
}

impl InputHeader {
    pub(super) fn of_soup(soup: Soup, overrides: &Overrides) -> Result<Self> {
        let reading = overrides.reading;
        if reading.format.is_some()
            || reading.skip > 0
            || reading.alive.is_some()
            || reading.transpose
        {
            refuse!(
                Invalid,
                "--from, --skip, --alive and --transpose are for patterns, not soups"
            );
        }
        let (width, height) = overrides.size.expect("a soup is made with a size");
        let grid = Grid::new(width, height, overrides.edges.unwrap_or(Edges::Wrap))?;
        Ok(Self {
            format: None,
            grid,
            stated_edges: overrides.edges.and(grid.edges()),
            rule: reading.rule.unwrap_or(Rule::LIFE),
            generation: 0,
            cycles: None,
            is_dense: !soup.is_empty() && grid != Grid::PLANE,
            checkpoint: None,
        })
    }

    pub(super) fn of_pattern(pattern: formats::Header, overrides: &Overrides) -> Result<Self> {
        let grid = pattern.resolve_grid(overrides.size, overrides.edges)?;
        Ok(Self {
            format: Some(pattern.format),
            grid,
            stated_edges: overrides.edges.or(pattern.stated_edges()).and(grid.edges()),
            rule: pattern.rule.unwrap_or(Rule::LIFE),
            generation: pattern.generation,
            cycles: pattern.cycles,
            is_dense: pattern.is_dense_on(grid),
            checkpoint: None,
        })
    }

    pub(super) fn of_checkpoint(saved: checkpoint::Header, overrides: &Overrides) -> Result<Self> {
        let checkpoint::Header { grid, rule, .. } = saved;
        let changes_rule = overrides.reading.rule.is_some_and(|asked| asked != rule);
        let changes_size = overrides.size.is_some() && overrides.size != grid.size();
        let edges = grid.edges().unwrap_or(Edges::Unbounded);
        let changes_edges = overrides.edges.is_some_and(|asked| asked != edges);
        if changes_rule || changes_size || changes_edges {
            refuse!(
                Invalid,
                "a checkpoint's rule and grid cannot be changed: convert it to a pattern first"
            );
        }
        Ok(Self {
            format: None,
            grid,
            stated_edges: grid.edges(),
            rule,
            generation: saved.job.first_generation + saved.generation,
            cycles: None,
            is_dense: false,
            checkpoint: Some(saved),
        })
    }

    /// The generations to run: those that are `asked` for, or else the file's count. It is an error
    /// if there are neither, or if the run would end past [`MAX_GENERATIONS`].
    pub fn generations_to_run(&self, asked: Option<u64>) -> Result<u64> {
        let Some(generations) = asked.or(self.cycles) else {
            refuse!(
                Invalid,
                "the input does not say how many generations to run: give -g N"
            );
        };
        if self.generation.saturating_add(generations) > MAX_GENERATIONS {
            refuse!(
                Limit,
                "the input is at generation {}, so the run would pass the limit of 2^63 - 1",
                self.generation
            );
        }
        Ok(generations)
    }

    /// The header as a run sees it. One that is resumed counts from where the original began.
    pub(crate) fn at_start_of_run(self) -> Self {
        match self.checkpoint {
            Some(saved) => Self {
                generation: saved.job.first_generation,
                cycles: Some(saved.job.generations),
                ..self
            },
            None => self,
        }
    }

    /// The format of a run's result, if nobody chooses one.
    pub(crate) fn default_result(&self) -> Format {
        match (self.checkpoint, self.format) {
            (Some(saved), _) => saved.job.format,
            (None, Some(format)) => self.unless_huge(format.default_result(self.grid, self.rule)),
            (None, None) => Format::Summary,
        }
    }

    /// The format of a conversion's result, if nobody chooses one.
    pub(crate) fn default_conversion(&self) -> Format {
        match self.format {
            Some(format) => self.unless_huge(format.default_conversion()),
            None => Format::Rle,
        }
    }

    /// `format`, unless that would spell out a grid which an override has made huge.
    fn unless_huge(&self, format: Format) -> Format {
        // `cells` spells out only the part that is alive, which is not known yet.
        if self.is_dense || format == Format::Cells {
            format
        } else if format.check_writable(self.grid).is_err() && self.grid == Grid::PLANE {
            Format::Rle
        } else {
            format.unless_huge(self.grid.area(), 0)
        }
    }
}
