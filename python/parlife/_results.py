"""The plain values that the native module returns."""

from typing import Literal, NamedTuple


class Cycle(NamedTuple):
    """How a run ends up repeating itself."""

    transient: int
    """The first generation whose state recurs."""
    period: int
    """The least distance at which it does."""


class Rect(NamedTuple):
    """A rectangle of cells, from its top-left one."""

    x: int
    y: int
    width: int
    height: int


class Identity(NamedTuple):
    """What a pattern is. A field is None where it does not apply, or is not known."""

    kind: Literal["still_life", "oscillator", "spaceship", "empty", "evolving"]
    period: int | None
    displacement: tuple[int, int] | None
    """How far right and down it moves in a period."""
    speed: str | None
    apgcode: str | None
    name: str | None
    population: int
    lifespan: int | None
    """The generations until only still lifes, oscillators and escaping ships remain."""
    final_population: int | None
