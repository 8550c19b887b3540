"""Matching the names and labels that people type against those in their data."""

import re
import unicodedata
from collections.abc import Iterable

from .errors import InputError, listing

SHAPEFILE_NAME_LENGTH = 10


def canonical(value: object) -> str:
    """Text without differences of case or spacing. 2, 2.0 and "2.0" are all "2"."""
    text = " ".join(unicodedata.normalize("NFC", str(value)).split()).casefold()
    whole, point, zeros = text.partition(".")
    return whole if point and whole.lstrip("-").isdigit() and not zeros.strip("0") else text


def match_name(wanted: str, names: Iterable[str]) -> str | None:
    """Find a field by its exact name, in another case, or as a shapefile would have cut it."""
    names = list(names)
    if wanted in names:
        return wanted
    for form in (wanted, wanted[:SHAPEFILE_NAME_LENGTH]):
        found = [name for name in names if canonical(name) == canonical(form)]
        if found and form != wanted:
            # GDAL numbers the later of two names that it cuts to the same letters.
            stem = form[:-2].casefold() + "_"
            found += [n for n in names if n.casefold()[:-1] == stem and n[-1].isdigit()]
        if len(set(found)) > 1:
            raise InputError(f"'{wanted}' could be any of the fields {listing(found)}.")
        if found:
            return found[0]
    return None


def find_name(wanted: str, names: Iterable[str], owner: str) -> str:
    """Like `match_name`, but a miss is an error that lists what there is."""
    names = list(names)
    found = match_name(wanted, names)
    if found is None:
        raise InputError(f"{owner} has no field '{wanted}'. Its fields are {listing(names, 100)}.")
    return found


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    """`wanted`, numbered if a GeoPackage could not tell it from a name that is taken."""
    taken = {name.casefold() for name in taken}
    names = [wanted, *(f"{wanted}_{number}" for number in range(1, len(taken) + 1))]
    return next(name for name in names if name.casefold() not in taken)


def prefixed(prefix: str | None, *names: str) -> list[str]:
    """Field names after an optional prefix and one underscore."""
    return [f"{prefix.rstrip('_')}_{name}" if prefix else name for name in names]


def class_names(prefix: str, classes: Iterable[str]) -> list[str]:
    """A distinct field name for each class."""
    names: list[str] = []
    for each in classes:
        plain = re.sub(r"\W+", "_", each.replace("-", "m", each.startswith("-"))).strip("_")
        names.append(unused_name(f"{prefix}_{plain[:40]}", names))
    return names
