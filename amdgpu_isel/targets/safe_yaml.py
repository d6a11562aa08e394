"""Reads a YAML file from outside, refusing what would be slow, huge or silently lossy."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import Any

import attrs
import yaml

from amdgpu_isel.errors import TargetError

MAX_BYTES = 1 << 20
MAX_NODES = 50_000  # with every alias expanded
MAX_DEPTH = 20
MAX_SCALAR_LENGTH = 1000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@attrs.define
class _OpenCollection:
    anchor: str | None
    nodes_before: int
    keys: set[str] | None  # None for a sequence
    children: int = 0


def read(path: str | PathLike[str]) -> Any:
    """The file's plain data. Any fault is a TargetError that does not repeat the path."""
    try:
        with open(path, "rb") as file:
            source = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise TargetError(f"cannot read the file: {error.strerror}") from None
    if len(source) > MAX_BYTES:
        raise TargetError(f"the file is larger than {MAX_BYTES} bytes")
    try:
        _check_events(yaml.parse(source, _LOADER))
        return yaml.load(source, _LOADER)
    except yaml.MarkedYAMLError as error:
        reason = ", ".join(filter(None, (error.context, error.problem)))
        raise _located(error.problem_mark, reason) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise TargetError(f"not valid YAML: {str(error).splitlines()[0]}") from None


def _check_events(events: Iterable[yaml.Event]) -> None:
    """Check the limits on the event stream, before anything recursive has seen the file."""
    nodes = 0
    anchor_sizes: dict[str | None, int] = {}
    stack = [_OpenCollection(None, 0, None)]
    for event in events:
        if isinstance(event, yaml.CollectionEndEvent):
            closed = stack.pop()
            anchor_sizes[closed.anchor] = nodes - closed.nodes_before
        if not isinstance(event, yaml.NodeEvent):
            continue
        _add_child(stack[-1], event)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchor_sizes:
                raise _located(event.start_mark, f"*{event.anchor} is not defined before its use")
            nodes += anchor_sizes[event.anchor]
        elif isinstance(event, yaml.ScalarEvent):
            if len(event.value) > MAX_SCALAR_LENGTH:
                raise _located(event.start_mark, f"more than {MAX_SCALAR_LENGTH} characters")
            anchor_sizes[event.anchor] = 1
            nodes += 1
        else:
            keys: set[str] | None = set() if isinstance(event, yaml.MappingStartEvent) else None
            stack.append(_OpenCollection(event.anchor, nodes, keys))
            nodes += 1
        if getattr(event, "tag", None):
            raise _located(event.start_mark, "YAML tags are not allowed")
        if len(stack) > MAX_DEPTH + 1:
            raise _located(event.start_mark, f"nested more than {MAX_DEPTH} deep")
        if nodes > MAX_NODES:
            raise _located(event.start_mark, f"more than {MAX_NODES} values, counting aliases")


def _add_child(parent: _OpenCollection, event: yaml.NodeEvent) -> None:
    parent.children += 1
    if parent.keys is None or parent.children % 2 == 0:
        return
    if not isinstance(event, yaml.ScalarEvent):
        raise _located(event.start_mark, "a key must be a name")
    if event.value in parent.keys:
        raise _located(event.start_mark, f"duplicate key '{event.value}'")
    parent.keys.add(event.value)


def _located(mark: Any, reason: str) -> TargetError:
    return TargetError(f"line {mark.line + 1}, column {mark.column + 1}: {reason}")
