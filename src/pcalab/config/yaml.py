"""YAML as configs are written: version 1.2, with names kept as they were typed."""

from collections.abc import Collection
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from pcalab.config.keys import spelt
from pcalab.config.messages import ConfigError, yaml_problem

# Aliases that hold aliases multiply, so a short file can stand for billions of values.
MAX_VALUES = 5_000_000
# The keys whose values are names or text, where 1.10 is not 1.1.
NAMING = {"columns", "exclude", "highlight", "color", "sheet", "pivot", "title", "description"}
_TEXT, _NULL = "tag:yaml.org,2002:str", "tag:yaml.org,2002:null"


class _Constructor(SafeConstructor):
    def construct_document(self, node: Node) -> Any:
        if _size(node, {}) > MAX_VALUES:
            raise ValueError(f"its aliases stand for more than {MAX_VALUES:,} values; use fewer")
        # The mappings whose keys are a user's own, where `columns: 10` is a number.
        self._parameters: set[int] = set()
        return super().construct_document(node)

    def construct_mapping(self, node: Node, deep: bool = False) -> Any:
        # The options of a user's function are that function's business.
        if isinstance(node, MappingNode) and all(key.value != "function" for key, _ in node.value):
            naming = () if id(node) in self._parameters else NAMING
            node.value = [_entry_as_typed(key, value, naming) for key, value in node.value]
            for key, value in node.value:
                if isinstance(key.value, str) and spelt(key.value) in ("parameters", "settings"):
                    entries = value.value if isinstance(value, SequenceNode) else [value]
                    self._parameters.update(map(id, entries))
        return super().construct_mapping(node, deep)


def parsed(text: str, source: str) -> Any:
    """In YAML 1.2, 1e6 is a number, 010 is ten, `no` is a word and keys cannot repeat."""
    loader = YAML(typ="safe", pure=True)
    loader.Constructor = _Constructor
    try:
        return loader.load(text)
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        raise ConfigError(f"{source}: {yaml_problem(error, text)}") from None


def _entry_as_typed(key: Node, value: Node, naming: Collection[str]) -> tuple[Node, Node]:
    """A key with no value stays a number, since it is likely to be the 5 of a mistyped 0,5."""
    if not isinstance(key, ScalarNode) or key.value == "<<" or value.tag == _NULL:
        return key, value
    return _as_typed(key), _as_typed(value) if spelt(key.value) in naming else value


def _as_typed(node: Node) -> Node:
    """A copy, since an alias may use the same node as a number."""
    marks = node.start_mark, node.end_mark
    if isinstance(node, SequenceNode):
        return SequenceNode(node.tag, list(map(_as_typed, node.value)), *marks)
    if isinstance(node, MappingNode):
        return MappingNode(node.tag, [(key, _as_typed(its)) for key, its in node.value], *marks)
    return ScalarNode(_TEXT, node.value, *marks)


def _size(node: Node, known: dict[int, int]) -> int:
    if isinstance(node, ScalarNode):
        return 1
    if id(node) not in known:
        known[id(node)] = MAX_VALUES  # until it is counted, so that a loop is too large
        is_mapping = isinstance(node, MappingNode)
        parts = [each for pair in node.value for each in pair] if is_mapping else node.value
        known[id(node)] = 1 + sum(_size(part, known) for part in parts)
    return known[id(node)]
