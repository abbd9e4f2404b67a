"""Working with temporary data, and leaving none of it in the file."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import ID


@contextmanager
def leaving_nothing() -> Iterator[None]:
    """Removes whatever was made meanwhile, by anyone, unless something older has come to use it."""
    first = bpy.data.collections.new("Acron Wind").session_uid
    try:
        yield
    finally:
        users = bpy.data.user_map()
        older = {block for block in users if block.session_uid < first}
        bpy.data.batch_remove(list(users.keys() - with_used(older, users)))


def with_used(blocks: set[ID], users: dict[ID, set[ID]]) -> set[ID]:
    """These, and all that they use at any remove, by a `user_map`."""
    blocks = set(blocks)
    while more := {used for used in users.keys() - blocks if users[used] & blocks}:
        blocks |= more
    return blocks
