"""The one way that loops are compiled.

numba checks its cache against the loop's own file only, so a compiled loop calls no compiled
helper from another file.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a loop, cached on disk and free of the GIL."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """Compile a helper into its callers, which spares the reference counting of its arrays."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
