"""The error that users are meant to read."""

from collections.abc import Iterable


class InputError(ValueError):
    """Something is wrong with an input. The message names the cause and the way out."""


def listing(items: Iterable[object], most: int = 40) -> str:
    """Quote items for a message, cutting a long list short."""
    quoted = [f"'{item}'" for item in items]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return (", ".join(quoted[:most]) or "none") + rest
