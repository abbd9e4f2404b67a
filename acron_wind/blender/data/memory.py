"""What modules remember of the open file, and must not take for the next one's."""

from typing import Any, TypeVar

Memory = TypeVar("Memory", bound=dict[Any, Any] | set[Any])

_memories: list[dict[Any, Any] | set[Any]] = []


def until_load(memory: Memory) -> Memory:
    _memories.append(memory)
    return memory


def forget_file(*_: object) -> None:
    for memory in _memories:
        memory.clear()
