"""Tables of what neighbouring vertices share, so that Geometry Nodes work it out once."""

from ..store import attributes as stored
from .attributes import attribute, channels, sample, store
from .graph import Graph, Socket

SPRAYS, LEAVES = (stored.SPRAY_RUNS, stored.SPRAY_RUN), (stored.LEAF_RUNS, stored.LEAF_RUN)


def for_sampling(graph: Graph, mesh: Socket) -> Socket:
    """A copy, provided that the mesh itself is read later.

    Each Sample Index would else copy a modifier's input for itself, and the plant's record with it.
    """
    return store(graph, mesh, "POINT", **{".acron_copy": graph.call("GeometryNodeInputPosition")})


class RunTable:
    """A point for each run of a mesh's vertices."""

    def __init__(self, graph: Graph, mesh: Socket, kind: tuple[str, str]) -> None:
        self._graph, self._mesh = graph, mesh
        vertices = graph.call("GeometryNodeAttributeDomainSize", {0: mesh})
        firsts, own = (attribute(graph, name, "INT") for name in kind)
        last, index = vertices - 1.0, graph.call("GeometryNodeInputIndex")
        # If Edit Mode or a modifier has changed the vertices, each is a run of its own.
        is_stale = graph.absolute(sample(graph, mesh, firsts, last) - vertices)
        self.run = graph.switch("INT", is_stale, own, index)
        count = sample(graph, mesh, self.run, last) + 1.0
        self.points = graph.call("GeometryNodePoints", {"Count": count})
        self._first = graph.switch("INT", is_stale, sample(graph, mesh, firsts, index), index)

    def of_first(self, value: Socket) -> Socket:
        """For each run, its first vertex's."""
        return sample(self._graph, self._mesh, value, self._first, clamp=False)

    def column(self, name: str) -> Socket:
        return self.of_first(attribute(self._graph, name, "FLOAT_COLOR"))

    def split(self, name: str) -> tuple[Socket, Socket]:
        """A wind column's xyz and its w."""
        whole = self.column(name)
        return whole, channels(self._graph, whole)[3]
