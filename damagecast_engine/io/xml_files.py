"""XML, read without entities."""

from typing import Any

from defusedxml import DefusedXmlException, ElementTree

from ..errors import InputError


def parse_xml(content: bytes, name: str) -> Any:
    """The root element, with namespaces taken off all tags."""
    try:
        root = ElementTree.fromstring(content)
    except DefusedXmlException:
        raise InputError(f"'{name}' declares XML entities, which are not allowed.") from None
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"'{name}' is not well-formed XML: {error}.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root
