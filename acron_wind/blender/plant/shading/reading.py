"""A copy of a material as one Principled BSDF, whose inputs can be looked into and baked."""

from collections.abc import Iterator, Sequence

import numpy as np
from bpy.types import Material, Node, NodeSocket, ShaderNodeOutputMaterial

from ....core.arrays import Floats
from ...data.objects import present
from ...nodes.graph import Socket
from ...nodes.lending import take_back
from ...nodes.materials import OCCLUSION
from ...nodes.snow import remove_snow
from .baking import BakeCanvas, Oven
from .shaders import ALPHA, COLOUR, GLOW, GLOW_STRENGTH, NORMAL, ROUGHNESS, Reduction
from .windows import images_in
from .wiring import Pin, Wiring, source, upstream

_FROM_THE_FRONT = "Its two sides differ, and both go out like the front."
_BY_VIEW = "It changes with the view, and goes out as it is seen from straight on."
_BY_OBJECT = "It changes from object to object, and goes out alike on all of them."
_VIEW_NODES = ("FRESNEL", "LAYER_WEIGHT", "CAMERA")
_VIEW_OUTPUTS = ("Incoming", "Camera", "Window", "Reflection")


class Reading:
    def __init__(self, material: Material, engine: str, oven: Oven) -> None:
        """As "CYCLES" or "EEVEE" draws it."""
        self.name, self.material, self._oven = material.name, present(material.copy()), oven
        take_back(self.material)
        remove_snow(self.material)
        self.wiring = Wiring(self.material)
        self.graph, tree = self.wiring.graph, self.wiring.tree
        self.losses: list[str] = []
        """Sentences on what cannot go out."""
        self._stand_ins: dict[Pin, str] = {}
        self._hold_the_eye()
        output = getattr(tree, "get_output_node")(engine)  # noqa: B009
        output = output or self.graph.node("ShaderNodeOutputMaterial")
        reduction = Reduction(self.wiring, output)
        self.shader, self._switches = reduction.shader, reduction.switches
        self.surface = reduction.surface
        """The shaders that it was reduced from."""
        self.losses += reduction.losses
        self.losses += _beyond_the_surface(output, material)
        for node in [node for node in tree.nodes if isinstance(node, ShaderNodeOutputMaterial)]:
            tree.nodes.remove(node)
        self.inputs: dict[str, NodeSocket] = {
            socket.name: socket for socket in self.shader.inputs if socket.is_linked
        }
        """Those that are to go out, by their names."""
        if self[GLOW_STRENGTH].number == 0:
            self.inputs.pop(GLOW, None)
        self._take_occlusion()
        self._drop_missing_images()
        self.cut_off = self._take_cut_off()
        """The alpha at which it is cut out, if it says so itself."""

    def __getitem__(self, name: str) -> Pin:
        return source(Pin((), self.inputs.get(name) or self.shader.inputs[name]))

    def __setitem__(self, name: str, value: Socket) -> None:
        self.graph.connect(value, self.inputs[name])

    @property
    def pins(self) -> list[Pin]:
        """The colour's first."""
        return [self[name] for name in dict.fromkeys((COLOUR, ALPHA, *self.inputs))]

    def unbakeable(self) -> Iterator[str]:
        """Sentences on what its inputs come of, that no picture holds."""
        for pin in upstream([*self.pins, *self._switches]):
            is_of_view = (
                pin.kind in ("TEX_COORD", "NEW_GEOMETRY") and pin.socket.name in _VIEW_OUTPUTS
            )
            if pin in self._stand_ins:
                yield self._stand_ins[pin]
            elif is_of_view or pin.kind in _VIEW_NODES:
                yield _BY_VIEW
            elif pin.kind in ("OBJECT_INFO", "PARTICLE_INFO") or _is_of_object(pin):
                yield _BY_OBJECT
            elif pin.kind == "SCRIPT":
                yield "Its Script node is left out."

    def picture(self, pin: Pin, canvas: BakeCanvas, size: Sequence[int]) -> Floats:
        """(rows, columns, 3) linear."""
        return self._oven.image(self.material, self._glowing(pin), canvas, size, "EMIT")

    def normals(self, canvas: BakeCanvas, size: Sequence[int]) -> Floats:
        """(rows, columns, 3) as a normal map holds them."""
        shader = self.graph.call(
            "ShaderNodeBsdfDiffuse", {NORMAL: self.wiring.lifted(self[NORMAL])}
        )
        return self._oven.image(self.material, shader, canvas, size, "NORMAL")

    def at_corners(self, pin: Pin, canvas: BakeCanvas) -> Floats:
        """(corners, 3) of the canvas's whole mesh."""
        return self._oven.corners(self.material, self._glowing(pin), canvas)

    def _glowing(self, pin: Pin) -> Socket:
        """Blender darkens an image by its alpha unless that is used too. So this uses every input,
        for a strength that is always 1."""
        strength: Socket | float = 1.0
        for each in self.pins:
            if each.constant is None and each.socket.type != "VECTOR":
                strength = self.graph.call("ShaderNodeMath", {0: strength}, operation="MINIMUM")
                self.graph.connect(self.wiring.lifted(each), strength.source.node.inputs[1])
        inputs = {"Color": self.wiring.lifted(pin), "Strength": self.graph.maximum(strength, 1.0)}
        return self.graph.call("ShaderNodeEmission", inputs)

    def _hold_the_eye(self) -> None:
        """A camera looks at the front of a middling plant."""
        wiring, rays = self.wiring, []
        for pin in wiring.outputs(lambda node: node.type in ("LIGHT_PATH", "NEW_GEOMETRY")):
            if pin.socket.is_linked and pin.kind == "LIGHT_PATH":
                rays.append(wiring.replace(pin, float(pin.socket.name == "Is Camera Ray")))
            elif pin.socket.is_linked and pin.socket.name == "Backfacing":
                self._stand_ins[wiring.replace(pin, 0.0)] = _FROM_THE_FRONT
        # What only shadows see must not count as a cause of the colour.
        for pin in wiring.outputs(lambda node: node.type == "MATH") if rays else ():
            if _operation(pin) == "MULTIPLY" and any(
                p in rays and p.number == 0 for p in pin.inputs()
            ):
                wiring.replace(pin, 0.0)
        for pin in wiring.outputs(lambda node: node.type in ("OBJECT_INFO", "PARTICLE_INFO")):
            if pin.socket.name == "Random":
                self._stand_ins[wiring.replace(pin, 0.5)] = _BY_OBJECT
        for pin in wiring.outputs(lambda node: node.type == "SHADERTORGB"):
            self._stand_ins[wiring.replace(pin, 1.0)] = "Its Shader to RGB node is taken for white."

    def _drop_missing_images(self) -> None:
        """Without one of the main maps, there is no export."""
        for name in [
            name for name in self.inputs if name not in (COLOUR, ALPHA, NORMAL, ROUGHNESS)
        ]:
            if not all(all(pin.node.image.size) for pin in images_in([self[name]])):
                self.losses.append(f"The image of its {name} is missing.")
                del self.inputs[name]

    def _take_occlusion(self) -> None:
        """Blender draws none, but its glTF add-on keeps a map for that in a group's input."""
        for groups, node in self.wiring.nodes:
            tree = getattr(node, "node_tree", None)
            is_for_gltf = tree and tree.name.lower().startswith(("gltf material", "gltf settings"))
            socket = node.inputs.get(OCCLUSION) if is_for_gltf else None
            if socket and socket.is_linked:
                occlusion = self.wiring.lifted(source(Pin(groups, socket)))
                self.inputs[OCCLUSION] = self.graph.node("ShaderNodeMath", {0: occlusion}).inputs[0]

    def _take_cut_off(self) -> float | None:
        """Without its threshold, an alpha keeps the soft edges that filtering needs."""
        pin, is_inverted = self[ALPHA], False
        if _operation(pin) == "SUBTRACT" and pin.input(0).number == 1:
            pin, is_inverted = pin.input(1), True
        if not (operation := _operation(pin)):
            return None
        alpha, limit = pin.input(0), pin.input(1).number
        if operation == "ROUND" and not is_inverted:
            limit = 0.5
        elif operation != ("LESS_THAN" if is_inverted else "GREATER_THAN") or limit is None:
            return None
        self[ALPHA] = self.wiring.lifted(alpha)
        return float(np.clip(limit, 1 / 255, 254 / 255))


def _operation(pin: Pin) -> str:
    return str(pin.node.operation) if pin.kind == "MATH" else ""


def _is_of_object(pin: Pin) -> bool:
    return pin.kind == "ATTRIBUTE" and pin.node.attribute_type != "GEOMETRY"


def _beyond_the_surface(output: Node, material: Material) -> Iterator[str]:
    volume, displacement = (source(Pin((), output.inputs[n])) for n in ("Volume", "Displacement"))
    if volume.kind:
        yield "Its volume is left out."
    if displacement.kind not in ("", "DISPLACEMENT"):
        yield "Its displacement is left out."
    elif displacement.kind and material.displacement_method == "DISPLACEMENT":
        yield "Its displacement goes out as a normal map."
    tree = present(material.node_tree)
    if (keys := tree.animation_data) and (keys.action or keys.drivers):
        yield "It is animated, and goes out as it is at this frame."
