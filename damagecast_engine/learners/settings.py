"""Reading hyperparameters as users type them."""

import ast
from typing import Any

from ..errors import InputError
from .fitted import Settings

_WORDS = {"true": True, "false": False, "none": None, "null": None}


def parse_settings(text: str | None) -> Settings:
    """From `max_depth=5, criterion=entropy` or a JSON object. The text is parsed, never run."""
    text = (text or "").strip().replace(";", ",")
    try:
        tree = ast.parse(text if text.startswith("{") else f"settings({text})", mode="eval").body
        if isinstance(tree, ast.Dict):
            return {_value(k): _value(v) for k, v in zip(tree.keys, tree.values, strict=True)}
        if isinstance(tree, ast.Call) and not tree.args:
            return {str(keyword.arg): _value(keyword.value) for keyword in tree.keywords}
    except (SyntaxError, ValueError, TypeError, RecursionError):
        pass
    raise InputError(
        f"HYPERPARAMETERS must look like 'max_depth=5, criterion=entropy', and is '{text[:80]}'."
    )


def _value(node: Any) -> Any:
    if isinstance(node, ast.Name):
        return _WORDS.get(node.id.lower(), node.id)
    if isinstance(node, ast.List):
        return [_value(item) for item in node.elts]
    return ast.literal_eval(node)
