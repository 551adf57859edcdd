//! The jobs of the test set. Change them, add your own, or give each year another `SEED`.

use parlife_core::{Format, Result, Soup};

const SEED: u64 = 1;

/// It moves one cell right and one down in four generations.
const GLIDER: [(u64, u64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

/// A job that aims at one kind of bug.
pub(crate) struct Job {
    pub(crate) name: &'static str,
    /// What a program that fails it has probably got wrong.
    pub(crate) aim: &'static str,
    pub(crate) size: (u64, u64),
    pub(crate) generations: u64,
    pub(crate) cells: Vec<(u64, u64)>,
}

/// The jobs for `coords`, which is a torus, or for `matrix`, which is a square with a dead border.
pub(crate) fn jobs(format: Format) -> Result<Vec<Job>> {
    let is_coords = format == Format::Coords;
    let size = |width, height| {
        if is_coords {
            (width, height)
        } else {
            (height, height)
        }
    };
    let mut jobs = vec![
        Job {
            name: "no-generations",
            aim: "reading and printing",
            size: size(19, 12),
            generations: 0,
            cells: soup(size(19, 12), |_| 0.4)?,
        },
        Job {
            name: "every-count",
            aim: "the rule, with every number of neighbours, and updating in place",
            size: (48, 48),
            generations: 1,
            cells: soup((48, 48), |y| (y as f64 + 0.5) / 48.0)?,
        },
        Job {
            name: "glider-through-corners",
            aim: "the corners of the grid and of the halos",
            size: (24, 24),
            generations: 110,
            cells: glider_at(2, 2),
        },
        Job {
            name: "busy-seams",
            aim: "the halo exchange, the edges and the totals",
            size: (60, 60),
            generations: 40,
            cells: soup((60, 60), |_| 0.35)?,
        },
        Job {
            name: "prime-sides",
            aim: "the rows and columns that are left over when the ranks have equal shares",
            size: size(61, 47),
            generations: 25,
            cells: soup(size(61, 47), |_| 0.35)?,
        },
        Job {
            name: "more-ranks-than-rows",
            aim: "ranks that have no rows: run it on four or more",
            size: size(41, 3),
            generations: 5,
            cells: if is_coords {
                soup((41, 3), |_| 0.3)?
            } else {
                vec![(0, 1), (1, 1), (2, 1)]
            },
        },
    ];
    if is_coords {
        const VAST: u64 = 3_000_000_000;
        jobs.push(Job {
            name: "duplicates",
            aim: "cells that are listed twice, and in no order",
            size: (16, 12),
            generations: 8,
            cells: [glider_at(9, 6), glider_at(1, 1), glider_at(9, 6)].concat(),
        });
        jobs.push(Job {
            name: "vast-and-sparse",
            aim: "32-bit coordinates, and storing the dead cells",
            size: (VAST, VAST),
            generations: 60,
            cells: [
                glider_at(VAST - 8, VAST - 8),
                glider_at(VAST / 2 - 8, VAST / 2 - 8),
            ]
            .concat(),
        });
    }
    Ok(jobs)
}

fn glider_at(left: u64, top: u64) -> Vec<(u64, u64)> {
    GLIDER.map(|(x, y)| (left + x, top + y)).to_vec()
}

/// Random cells, with a density for each row.
fn soup((width, height): (u64, u64), density: impl Fn(u64) -> f64) -> Result<Vec<(u64, u64)>> {
    let mut cells = Vec::new();
    for y in 0..height {
        let soup = Soup::new(density(y), SEED)?;
        cells.extend((0..width).filter(|&x| soup.is_alive(x, y)).map(|x| (x, y)));
    }
    Ok(cells)
}

impl Job {
    /// The file that a program is given. parlife's own writers would sort the cells and drop repeats.
    pub(crate) fn text(&self, format: Format) -> String {
        let (width, height) = self.size;
        if format == Format::Coords {
            let cells: String = self
                .cells
                .iter()
                .map(|(x, y)| format!("{x}, {y}\n"))
                .collect();
            return format!("{width}\n{height}\n{}\n{cells}", self.generations);
        }
        let mut rows = vec![vec!["0"; width as usize]; height as usize];
        for &(x, y) in &self.cells {
            rows[y as usize][x as usize] = "1";
        }
        let rows: String = rows.iter().map(|row| row.concat() + "\n").collect();
        format!("{width} {}\n{rows}", self.generations)
    }
}
