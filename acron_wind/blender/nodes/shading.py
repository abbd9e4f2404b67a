"""The nodes that materials have in common."""

from typing import Any

from bpy.types import Image, Node

from .graph import Graph, Inputs, Operand, Socket


def image_node(graph: Graph, name: str, image: Image, **settings: Any) -> Node:
    """Named, so that it can be found again."""
    return graph.node("ShaderNodeTexImage", image=image, name=name, width=160, **settings)


def diffuse(graph: Graph, colour: Socket, normal: Socket | None = None) -> Socket:
    return graph.call("ShaderNodeBsdfDiffuse", _lit(colour, normal))


def translucent(graph: Graph, colour: Socket, normal: Socket | None = None) -> Socket:
    return graph.call("ShaderNodeBsdfTranslucent", _lit(colour, normal))


def cut_out(graph: Graph, shader: Socket, share: Operand) -> Socket:
    """So much of it is there, and the rest is clear."""
    clear = graph.call("ShaderNodeBsdfTransparent")
    return graph.call("ShaderNodeMixShader", {0: share, 1: clear, 2: shader})


def converted(
    graph: Graph, vector: Socket | tuple[float, ...], start: str, end: str, kind: str = "VECTOR"
) -> Socket:
    """From one of OBJECT and WORLD to the other."""
    settings = {"convert_from": start, "convert_to": end, "vector_type": kind}
    return graph.call("ShaderNodeVectorTransform", {0: vector}, **settings)


def _lit(colour: Socket, normal: Socket | None) -> Inputs:
    return {"Color": colour, "Normal": normal} if normal else {"Color": colour}
