"""The artist's changes to the add-on's own materials.

The tint, the year, the snow and the glitter are left to the engines' shaders. So the changes are
baked into the summer's colour, and into the colours of the calendar, which take its place.
"""

import numpy as np
from bpy.types import Image, Material, NodeTree

from ....core.arrays import Floats
from ....core.colours import LUMINANCE, to_linear
from ....trees.year.edited import SHADES, edited_calendar
from ....trees.year.images import CALENDAR, LEAVES
from ...data.images import packed_image, read_pixels
from ...data.objects import groups_in
from ...nodes.groups import is_subgroup
from ...nodes.materials import BARK_SHINE, LEAF_SHINE, OCCLUSION
from ...nodes.seasons import SNOW_COVER
from ...store import marks
from ...store.attributes import TINT
from ...store.digests import as_made_digest, group_digest
from ...store.nodes import GROUP_AS_MADE
from ...store.old_materials import is_as_0_1_made
from .baking import BakeCanvas, Oven, swatch
from .patch import SlotPatch
from .reading import Reading
from .shaders import ALPHA, COLOUR, NORMAL, SHINE
from .sources import reads
from .translucency import is_translucency_changed
from .windows import Window
from .wiring import Pin, relink, upstream

_STATE = f"{CALENDAR} State"
_PROBE = 64, 64
SHINE_LEFT_OUT = "The change to its shine is left out."
TRANSLUCENCY_LEFT_OUT = "The change to the light that comes through it is left out."


def is_as_made(material: Material) -> bool:
    """Whether its images say all that there is to say of it."""
    if marks.kind_of(material) is None:
        return False
    if not marks.AS_MADE.is_on(material):
        return marks.is_stand_in(material) or is_as_0_1_made(material)
    return marks.AS_MADE.get(material) == as_made_digest(material)


def changed_groups(tree: NodeTree | None) -> list[str]:
    """The names of the add-on's node groups in it that the artist has changed, at any depth.

    No bake can hold those changes, since the engines' shaders do the groups' work themselves.
    """
    groups = filter(GROUP_AS_MADE.is_on, groups_in(tree))
    return [group.name for group in groups if GROUP_AS_MADE.get(group) != group_digest(group)]


class EditedReading(Reading):
    """In summer, without a tint, in still air and without snow."""

    def __init__(self, material: Material, engine: str, oven: Oven, patch: SlotPatch) -> None:
        super().__init__(material, engine, oven)
        self._is_from_0_1 = marks.IS_FROM_0_1.get(material) or not marks.AS_MADE.is_on(material)
        self.inputs.pop(OCCLUSION, None)
        used = list(upstream([self[COLOUR], self[ALPHA]]))
        self._images = {
            pin.node.name: pin
            for pin in used
            if pin.kind == "TEX_IMAGE" and pin.node.image and not pin.groups
        }
        tints = [p for p in used if p.kind == "VERTEX_COLOR" and p.node.layer_name == TINT]
        self.is_tinted = any(pin.socket.name == "Color" for pin in tints)
        for pin in tints:
            self.wiring.replace(pin, 1.0 if pin.socket.name == "Color" else 0.5)
        self._stand_still()
        # These stand for the calendar's outputs. In summer it has no weight, and leaves are whole.
        self._dated = {
            (pin.node.name, pin.socket.name): (pin, self.wiring.replace(pin, float(is_state)))
            for pin in used
            if pin.kind == "TEX_IMAGE" and ((is_state := pin.node.name == _STATE) or _is_ramp(pin))
        }
        self._drop_what_is_not_drawn()
        self.is_changed = self._take_unchanged(patch)
        """Whether its colour or its alpha is other than its colour map's."""

    @property
    def leaves(self) -> Image | None:
        """The map of its painted leaves, if it sheds them."""
        return self._images[LEAVES].node.image if {LEAVES, _STATE} <= self._images.keys() else None

    def calendar(self, patch: SlotPatch) -> Image | None:
        """Its colours go through the artist's nodes. This is the last use of a reading."""
        if not (ramp := self._images.get(CALENDAR)):
            return None
        if not (
            self.is_changed and "Colour" in self._images and (CALENDAR, "Alpha") in self._dated
        ):
            return ramp.node.image  # type: ignore[no-any-return]
        table = read_pixels(ramp.node.image)
        rows, columns, _ = table.shape
        canvas = self._shades_by_dates(patch)

        def baked(name: str, value: float) -> Floats:
            with self.wiring.holding({self._dated[name, "Alpha"][1]: value}):
                return self.picture(self[COLOUR], canvas, (columns, rows))

        summer, turned = baked(CALENDAR, 0.0), baked(CALENDAR, 1.0)
        twigs = baked(_STATE, 0.0) if (_STATE, "Alpha") in self._dated else table[:, -1:, :3] ** 2
        weights, stand_in = self._dated[CALENDAR, "Alpha"]
        relink(stand_in.socket, weights.socket)
        dated = self.picture(self[COLOUR], canvas, (columns, rows))
        table = edited_calendar(table, summer[0], dated, turned, twigs.mean(axis=1))
        return packed_image(CALENDAR, table, is_colour=False, keeps_alpha=True)

    def _shades_by_dates(self, patch: SlotPatch) -> BakeCanvas:
        """A swatch on which the leaves have each of a calendar's shades, at every date."""
        graph, colour = self.graph, self._images["Colour"].node
        pixels = read_pixels(colour.image)[::4, ::4].reshape(-1, 4)
        mean = np.average(to_linear(pixels[:, :3]), axis=0, weights=pixels[:, 3] + 1e-6) + 1e-6
        shades = SHADES[None, :, None] ** 2 * mean / (mean @ LUMINANCE)
        image = packed_image("Shades", np.sqrt(shades.clip(0, 1)), is_colour=False)
        root = graph.call("ShaderNodeTexImage", image=image, interpolation="Closest")
        relink(colour.outputs["Color"], (root * root).source)
        _, date, _ = graph.components(graph.output(graph.node("ShaderNodeTexCoord"), "UV"))
        for (_, name), (pin, stand_in) in self._dated.items():
            if name == "Color":
                relink(stand_in.socket, pin.socket)
                column = graph.components(self.wiring.lifted(pin.input("Vector")))[0]
                graph.connect(graph.vector(column, date, 0.0), pin.node.inputs["Vector"])
        return swatch(Window(patch.rendered_uv_map, np.eye(3)), patch)

    def _stand_still(self) -> None:
        for groups, node in self.wiring.nodes:
            outputs = [Pin(groups, socket) for socket in node.outputs]
            if is_subgroup(node, "Glitter") or is_subgroup(node, "Own Colour"):
                colour = outputs[0].input("Colour")
                if not groups:
                    relink(outputs[0].socket, self.wiring.lifted(colour).source)
            elif is_subgroup(node, SNOW_COVER) or is_subgroup(node, "Winter Light"):
                self.wiring.replace(outputs[0], float(not is_subgroup(node, SNOW_COVER)))
            elif node.type == "CAMERA":
                self.wiring.replace(Pin(groups, node.outputs["View Distance"]), 0.0)
            elif node.type == "MATH" and getattr(node, "operation", "") == "ROUND" and not groups:
                # The engines cut the alpha out themselves, and filter it better if it is soft.
                node.mute |= any(
                    link.from_socket.name == "Alpha" for link in outputs[0].node.inputs[0].links
                )

    def _drop_what_is_not_drawn(self) -> None:
        """The engines' shaders make a leaf's shine, translucency and turned normal themselves."""
        self.losses += [TRANSLUCENCY_LEFT_OUT] * is_translucency_changed(self, self._is_from_0_1)
        self.losses += [SHINE_LEFT_OUT] * self._is_shine_changed()
        self.inputs.pop(SHINE, None)
        self._switches.clear()
        if NORMAL in self.inputs:

            def is_relief(pin: Pin) -> bool:
                return pin.kind in ("NORMAL_MAP", "BUMP")

            if reliefs := list(filter(is_relief, upstream([self[NORMAL]], is_relief))):
                self[NORMAL] = self.wiring.lifted(reliefs[0])
            else:
                del self.inputs[NORMAL]

    def _is_shine_changed(self) -> bool:
        """As made, it is a multiple of a square. A matte material has none, and no relief."""
        pin = self[SHINE]
        if pin.number == 0.5 and self._is_from_0_1:
            return False  # That release left its bark with Blender's own.
        if pin.kind != "MATH":
            return pin.number != 0 or "Normal" in self.wiring.tree.nodes
        square, scale = pin.input(0), pin.input(1).number or 0
        is_square = square.kind == "MATH" and square.input(0) == square.input(1)
        return not (is_square and np.isclose(scale, (BARK_SHINE, LEAF_SHINE)).any())

    def _take_unchanged(self, patch: SlotPatch) -> bool:
        """Where the nodes give what the colour map holds, that need not be baked."""
        if not (image := self._images.get("Colour")):
            return True
        canvas, is_changed = swatch(Window(patch.rendered_uv_map, np.eye(3)), patch), False
        for name, output in ((COLOUR, "Color"), (ALPHA, "Alpha")):
            if (pin := self[name]).constant is not None:
                is_changed |= name == COLOUR
                continue
            plain = self.graph.output(image.node, output)
            error = self.graph.absolute(self.wiring.lifted(pin) - plain)
            is_flat = reads([pin], patch)[pin] <= {patch.rendered_uv_map}
            if is_flat and self.picture(Pin((), error.source), canvas, _PROBE).max() < 1e-3:
                self[name] = plain
            else:
                is_changed = True
        return is_changed


def _is_ramp(pin: Pin) -> bool:
    return bool(pin.node.name == CALENDAR)
