"""The .dcmodel file: a zip of model.json and NumPy arrays. docs/model-format.md describes it.

Reading is driven by the classes' annotations, so a file can make only these classes, with values
of the declared types. Nothing in a file is ever run.
"""

import io
import json
import types
import typing
import zipfile
import zlib
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .. import limits
from ..errors import InputError
from ..models import steps
from ..models.bands import Bands
from ..models.curves import Curves
from ..models.encoding import Block, Lookup, Terms
from ..models.inputs import Input
from ..models.model import Fade, Model
from ..models.outcomes import Ratio, States
from ..models.prior import WithPrior
from ..models.steps import require
from ..models.stored_rows import Kernel, Neighbours
from ..models.trees import Trees
from ..roofs.model import RoofModel

FORMAT = 1

Loaded = typing.TypeVar("Loaded", Model, RoofModel)


@dataclass
class _Validation:
    held_out: str
    unseen: str
    scores: dict[str, float]
    baseline: dict[str, float]


# These names, and their fields' names, are the format: changing one needs a migration.
_CLASSES: dict[str, type] = {
    "model": Model,
    "roof_model": RoofModel,
    "input": Input,
    "number": Block,
    "lookup": Lookup,
    "terms": Terms,
    "states": States,
    "ratio": Ratio,
    "bands": Bands,
    "fade": Fade,
    "chain": steps.Chain,
    "stack": steps.Stack,
    "blend": steps.Blend,
    "select": steps.Select,
    "rescale": steps.Rescale,
    "blank": steps.Blank,
    "dense": steps.Dense,
    "constant": steps.Constant,
    "apply": steps.Apply,
    "switch": steps.Switch,
    "trees": Trees,
    "curves": Curves,
    "with_prior": WithPrior,
    "kernel": Kernel,
    "neighbours": Neighbours,
}
# The types of what a card may say. Any other entry is kept, and never read.
_CARD: dict[str, Any] = {
    **dict.fromkeys(
        ["name", "description", "method", "learner", "source", "target", "prior", "made"], str
    ),
    **dict.fromkeys(["caution", "limits", "credit"], str),
    "rows": int,
    "curves": list[str],
    "settings": dict[str, Any],
    "leaks": dict[str, str],
    "validation": list[_Validation],
}
_NAMES = {kind: name for name, kind in _CLASSES.items()}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, IndexError)


def save_model(model: Model | RoofModel, path: str | Path) -> None:
    """Write a model. The same model always gives the same bytes."""
    model.check()
    members: dict[str, bytes] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            name, content = f"arrays/{len(members)}.npy", io.BytesIO()
            np.save(content, np.ascontiguousarray(value), allow_pickle=False)
            members[name] = content.getvalue()
            return name
        if is_dataclass(value):
            parts = {each.name: getattr(value, each.name) for each in fields(value)}
            return {"type": _NAMES[type(value)], **parts}
        return value.item()

    text = json.dumps({"format": FORMAT, **plain(model)}, default=plain, indent=1)
    members = {"model.json": text.encode(), **members}
    _require_size({name: len(content) for name, content in members.items()})
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            # A network's weights do not shrink, and trying takes half a minute.
            dense = isinstance(model, RoofModel)
            archive.writestr(
                zipfile.ZipInfo(name),
                content,
                zipfile.ZIP_STORED if dense else zipfile.ZIP_DEFLATED,
                3,
            )


def load_model(path: str | Path) -> Model:
    """Read a damage model, refusing a file that is damaged or inconsistent."""
    return _load(path, Model)


def load_roof_model(path: str | Path) -> RoofModel:
    """The same for a roof classifier."""
    return _load(path, RoofModel)


def _load(path: str | Path, kind: type[Loaded]) -> Loaded:
    name = Path(path).name
    try:
        with zipfile.ZipFile(path) as archive:
            _require_size({member.filename: member.file_size for member in archive.infolist()})
            document = json.loads(archive.read("model.json"))
            if document["format"] != FORMAT:
                raise InputError(
                    f"'{name}' has format {document['format']}, and this DamageCast reads format "
                    f"{FORMAT}. Upgrade the plugin."
                )
            del document["format"]
            if {_CLASSES[document["type"]], kind} == {Model, RoofModel}:
                raise InputError(
                    f"'{name}' is a {'roof' if kind is Model else 'damage'} model, and cannot be used here."
                )
            reader = _Reader(archive)
            model: Loaded = reader.build(document, kind)
        for key in model.card.keys() & _CARD.keys():
            reader.build(model.card[key], _CARD[key])
        model.check()
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"The model '{path}' does not exist.") from None
    except (*_DAMAGE, RuntimeError, OSError, OverflowError) as error:
        raise InputError(f"'{name}' is not a DamageCast model, or is damaged ({error}).") from None
    return model


def _require_size(sizes: dict[str, int]) -> None:
    limits.require_at_most(limits.MODEL_BYTES, sum(sizes.values()), "bytes in a model")
    limits.require_at_most(limits.MODEL_JSON_BYTES, sizes["model.json"], "bytes in model.json")


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.unread = set(archive.namelist())

    def build(self, value: Any, kind: Any) -> Any:
        origin, arguments = typing.get_origin(kind), typing.get_args(kind)
        if kind is Any:
            return value
        if origin in (types.UnionType, typing.Union):
            if value is None and type(None) in arguments:
                return None
            options = tuple(option for option in arguments if option is not type(None))
            return self.build(value, options[0]) if len(options) == 1 else self.part(value, options)
        if origin is list:
            require(isinstance(value, list), "a list that is none")
            return [self.build(item, arguments[0]) for item in value]
        if origin is dict:
            require(isinstance(value, dict), "a table that is none")
            return {key: self.build(item, arguments[1]) for key, item in value.items()}
        if kind in (str, bool, int, float):
            fits = isinstance(value, (int, float) if kind is float else kind)
            require(fits and value == value, f"'{str(value)[:20]}' in place of a {kind.__name__}")
            return kind(value)
        return self.part(value, (kind,)) if is_dataclass(kind) else self.array(value)

    def part(self, value: Any, allowed: tuple[Any, ...]) -> Any:
        require(isinstance(value, dict), "a part that is none")
        kind = _Validation if allowed == (_Validation,) else _CLASSES[value["type"]]
        require(issubclass(kind, allowed), f"a misplaced {kind.__name__}")
        hints = typing.get_type_hints(kind)
        return kind(**{k: self.build(v, hints[k]) for k, v in value.items() if k != "type"})

    def array(self, name: str) -> np.ndarray:
        # Reading each member once keeps memory within the size that was checked.
        self.unread.remove(name)
        with self.archive.open(name) as file:
            require(np.lib.format.read_magic(file) == (1, 0), "an array of an unknown version")
            shape, by_column, kind = np.lib.format.read_array_header_1_0(file)
            usable = kind in (np.float64, np.float32, np.int64, np.int32, np.bool_)
            require(usable and not by_column and 1 <= len(shape) <= 2, "an array of a wrong type")
            return np.frombuffer(bytearray(file.read()), kind).reshape(shape)
