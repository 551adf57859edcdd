from collections.abc import Callable, Iterable
from os import PathLike
from types import EllipsisType
from typing import Any, Literal, SupportsIndex, TypeAlias, TypedDict, TypeVar, final, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from typing_extensions import Self, Unpack

from parlife._results import Cycle, Identity, Rect

__all__ = ["Simulation", "__version__", "ensemble", "haul", "load", "loads", "run_command", "step"]
__version__: str

_Element = TypeVar("_Element", bound=np.generic)
# A whole number, which may be written as 1e6.
_Count: TypeAlias = SupportsIndex | float
_Shape: TypeAlias = tuple[SupportsIndex, ...] | SupportsIndex
_Crop: TypeAlias = tuple[int, int, int, int] | str
_Index: TypeAlias = SupportsIndex | slice | EllipsisType
_Path: TypeAlias = str | PathLike[str]
_Progress: TypeAlias = bool | Callable[[int, int], object] | None
_Table: TypeAlias = dict[str, NDArray[Any]]

class _Machine(TypedDict, total=False):
    threads: int | None
    max_memory: int | str | None
    engine: str | None
    device: Literal["cpu", "gpu"] | None
    isa: str | None

class _Reading(_Machine, total=False):
    rule: str | None
    shape: _Shape | None
    edges: str | None
    format: str | None
    skip: int | None
    alive: str | None
    transpose: bool
    count_births: bool

@overload
def step(
    cells: NDArray[_Element],
    generations: _Count = 1,
    rule: str = "B3/S23",
    edges: str = "wrap",
    *,
    progress: _Progress = None,
    **machine: Unpack[_Machine],
) -> NDArray[_Element]: ...
@overload
def step(
    cells: ArrayLike,
    generations: _Count = 1,
    rule: str = "B3/S23",
    edges: str = "wrap",
    *,
    progress: _Progress = None,
    **machine: Unpack[_Machine],
) -> NDArray[Any]: ...
def load(path: _Path, **options: Unpack[_Reading]) -> Simulation: ...
def loads(text: str | bytes, **options: Unpack[_Reading]) -> Simulation: ...
def ensemble(
    shape: _Shape | Iterable[_Shape],
    density: float | Iterable[float],
    seeds: SupportsIndex | Iterable[SupportsIndex],
    generations: _Count,
    *,
    rule: str | Iterable[str] = "B3/S23",
    edges: str = "wrap",
    progress: _Progress = None,
    **machine: Unpack[_Machine],
) -> _Table: ...
def haul(
    root: str,
    seeds: range | SupportsIndex,
    generations: _Count | None = None,
    *,
    rule: str = "B3/S23",
    progress: _Progress = None,
    **machine: Unpack[_Machine],
) -> _Table: ...
def run_command(arguments: list[str]) -> int: ...

@final
class Simulation:
    def __new__(
        cls,
        cells: ArrayLike,
        rule: str = "B3/S23",
        edges: str = "wrap",
        *,
        count_births: bool = True,
        **machine: Unpack[_Machine],
    ) -> Self: ...
    @staticmethod
    def soup(
        density: float,
        shape: _Shape,
        seed: SupportsIndex = 0,
        *,
        rule: str = "B3/S23",
        edges: str = "wrap",
        count_births: bool = True,
        **machine: Unpack[_Machine],
    ) -> Simulation: ...
    @staticmethod
    def empty(
        shape: _Shape | None = None,
        *,
        rule: str = "B3/S23",
        edges: str = "wrap",
        count_births: bool = True,
        **machine: Unpack[_Machine],
    ) -> Simulation: ...
    @staticmethod
    def haul_soup(
        root: str,
        seed: SupportsIndex,
        *,
        rule: str = "B3/S23",
        count_births: bool = True,
        **machine: Unpack[_Machine],
    ) -> Simulation: ...
    @property
    def generation(self) -> int: ...
    @property
    def population(self) -> int: ...
    @property
    def births(self) -> int | None: ...
    @property
    def deaths(self) -> int | None: ...
    @property
    def rule(self) -> str: ...
    @property
    def shape(self) -> tuple[int | None, int | None] | None: ...
    @property
    def edges(self) -> Literal["wrap", "dead", "none"]: ...
    @property
    def bounds(self) -> Rect | None: ...
    @property
    def engines(self) -> list[str]: ...
    def advance(self, generations: _Count = 1, *, progress: _Progress = None) -> None: ...
    def series(
        self, generations: _Count, every: _Count = 1, *, progress: _Progress = None
    ) -> _Table: ...
    def settle(self, generations: _Count, *, progress: _Progress = None) -> Cycle | None: ...
    def identify(
        self, generations: _Count | None = None, *, progress: _Progress = None
    ) -> Identity: ...
    def census(
        self, generations: _Count | None = None, *, progress: _Progress = None
    ) -> _Table: ...
    def to_numpy(self, crop: _Crop | None = None) -> NDArray[np.uint8]: ...
    def cells(self) -> NDArray[np.int64]: ...
    def set_cells(self, cells: ArrayLike) -> None: ...
    def copy(self) -> Simulation: ...
    def difference(self, other: Simulation) -> int: ...
    def save(
        self,
        path: _Path,
        format: str | None = None,
        *,
        crop: _Crop | None = None,
        scale: int | str | None = None,
    ) -> None: ...
    def dumps(self, format: str = "rle") -> str: ...
    @overload
    def __getitem__(self, key: tuple[SupportsIndex, SupportsIndex], /) -> bool: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, key: _Index | tuple[_Index, _Index], /) -> NDArray[np.uint8]: ...
    def __setitem__(self, key: _Index | tuple[_Index, _Index], value: ArrayLike, /) -> None: ...
    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]: ...
    def __copy__(self) -> Simulation: ...
    def __deepcopy__(self, memo: object, /) -> Simulation: ...
    def __reduce__(self) -> tuple[Callable[[bytes], Simulation], tuple[bytes]]: ...
    def _repr_png_(self) -> tuple[bytes, dict[str, int]]: ...
