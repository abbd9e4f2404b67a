"""The materials of an export: copies that the exporters can read, and their textures as files."""

from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Image, Material, Mesh, Object, ShaderNodeTexImage
from bpy_extras.node_shader_utils import PrincipledBSDFWrapper

from ...core.arrays import Floats
from ...core.colours import to_linear, to_srgb
from ...core.image_files import image_suffix, stated_size
from ...errors import ExportError
from ...export.delivery import DeliveredMaterial, Target
from ...export.names import safe_name
from ...export.private_paths import without_notes
from ...trees.meshing.slots import BARK
from ..data.images import packed_image, read_pixels
from ..data.objects import present
from ..nodes.lending import take_back
from ..nodes.materials import OCCLUSION, make_exportable, remove_occlusion
from ..nodes.snow import remove_snow
from ..plant.shading.plain import PlainMaterials
from ..store.exports import IMPOSTOR, SURFACE
from ..store.marks import IMPOSTOR_LOOKS, LOOK, is_billboard, is_impostor, kind_of
from .hulls import take_hull
from .job import Names
from .stage import Stage
from .year import data_nodes, hold_colour


def texture_folder(model: Path) -> Path:
    return model.with_name(f"{model.stem}_textures")


class StagedMaterials:
    def __init__(
        self, stage: Stage, drafted: Path, held_year: float | None, target: Target | None = None
    ) -> None:
        self._stage, self._held_year = stage, held_year
        self._plain_names = bool(target and target.plain_names)
        self._copies: dict[tuple[Material | None, tuple[float, ...]], Material] = {}
        self.delivered: list[DeliveredMaterial] = []
        self.calendars: dict[str, Floats] = {}
        self.folder = texture_folder(drafted)
        self._is_gltf = drafted.suffix.lower() in (".glb", ".gltf")
        self._takes_occlusion = self._is_gltf and not (target and target.loose_textures)
        has_own_shader = held_year is None and bool(
            target and target.has_shaders and not target.keeps_materials
        )
        self._plain = PlainMaterials(drafted.suffix.lower() != ".fbx", has_own_shader)
        self.notes = self._plain.notes
        """On what of the materials could not go out."""

    def make_plain(self, mesh: Mesh, obj: Object, only_ours: bool = False) -> None:
        """Before `swap_in`, while a staged mesh is still in the space of its object."""
        self._plain.swap_in(mesh, obj, only_ours)

    def swap_in(self, mesh: Mesh, names: Names) -> None:
        """Swap a staged mesh's materials for their copies."""
        space = take_hull(mesh, has_shader=self._held_year is None)
        for index, material in enumerate(list(mesh.materials)):
            key = material, space * is_impostor(material)
            if material and key not in self._copies:
                name = f"{names.tree} Billboard" if is_billboard(material) else ""
                name = f"{names.tree} Impostor" if is_impostor(material) else name
                self._copy(material, key[1], name or "".join(names.materials[index : index + 1]))
            mesh.materials[index] = self._copies.get(key)

    def _copy(self, material: Material, space: tuple[float, ...], name: str) -> None:
        """Only an impostor that our shaders are to draw has a space."""
        name = name or self._plain.originals.get(material, material).name
        if self._plain_names:
            name = safe_name(name, {other.name.lower() for other in self.delivered})
        while any(other.name == name for other in self.delivered):
            name += "_"
        copy = present(material.copy())
        self._copies[material, space] = self._stage.named(bpy.data.materials, copy, name)

        take_back(copy)
        remove_snow(copy)
        if (kind := kind_of(material)) is not None:
            make_exportable(copy)
            if self._held_year is not None:
                hold_colour(copy, self._held_year)
            copy.use_backface_culling = kind == BARK
            if not self._takes_occlusion:
                self._darken_by_occlusion(copy)
        shader: Any = PrincipledBSDFWrapper(copy)  # type: ignore[call-arg]
        textures = {
            "colour": shader.base_color_texture,
            "normal": shader.normalmap_texture,
            "roughness": shader.roughness_texture,
        }
        nodes = {key: found.node_image for key, found in textures.items() if found and found.image}
        nodes |= data_nodes(copy)
        if "calendar" in nodes:
            self.calendars[name] = read_pixels(nodes["calendar"].image)
        colour = (1.0, 1.0, 1.0) if "colour" in nodes else tuple(shader.base_color[:3])
        principled = shader.node_principled_bsdf
        is_cut_out = bool(principled and principled.inputs["Alpha"].is_linked)
        surface = "foliage" if is_cut_out else "solid"
        SURFACE.set(copy, "billboard" if is_billboard(material) else surface)
        if space:
            SURFACE.set(copy, "impostor")
            IMPOSTOR.set(copy, list(space))
        maps = {
            key: self._stage_image(node, f"{name} {key.removeprefix('impostor_')}")
            for key, node in nodes.items()
        }
        # glTF copies any other image itself. The rest would write down the way to the artist's.
        staged = {node.image for node in nodes.values()}
        for node in () if self._is_gltf else present(copy.node_tree).nodes:
            if isinstance(node, ShaderNodeTexImage) and node.image and node.image not in staged:
                is_used = any(output.is_linked for output in present(node.outputs))
                if is_used and _has_pixels(node.image):
                    self._stage_image(node, f"{name} {node.label or 'map'}")
                    staged.add(node.image)
                else:
                    node.image = None
        is_flat = is_billboard(material)
        is_matte = kind is not None and not is_flat and "normal" not in maps
        if is_impostor(material):
            is_matte = LOOK.get(material) == IMPOSTOR_LOOKS[True]
        self.delivered.append(
            DeliveredMaterial(name, is_cut_out, is_flat, colour, maps, is_matte, space)
        )

    def _darken_by_occlusion(self, material: Material) -> None:
        """Only glTF has a place for an occlusion map, so elsewhere it goes into the colour."""
        nodes = present(material.node_tree).nodes
        colour, occlusion = (cast(Any, nodes.get(name)) for name in ("Colour", OCCLUSION))
        if not all(getattr(node, "image", None) for node in (colour, occlusion)):
            return
        pixels, shade = read_pixels(colour.image), read_pixels(occlusion.image)[..., :1]
        for axis, side in enumerate(pixels.shape[:2]):
            shade = shade.take(np.arange(side) * shade.shape[axis] // side, axis)
        pixels[..., :3] = to_srgb(to_linear(pixels[..., :3]) * shade)
        darkened = packed_image("Darkened", pixels, is_colour=True)
        colour.image = self._stage.named(bpy.data.images, darkened, f"{material.name} Darkened")
        remove_occlusion(material)

    def _stage_image(self, node: Any, name: str) -> str:
        """Swap a node's image for one that is a file in the draft. Returns its path from the model.

        The exporters name textures after their files, so these names last from export to export.
        """
        self.folder.mkdir(exist_ok=True)
        taken = {file.stem.lower() for file in self.folder.iterdir()}
        path = self.folder / f"{safe_name(name.lower(), taken)}.png"
        _write_png(node.image, path)
        image: Any = bpy.data.images.load(str(path))
        image.colorspace_settings.name = node.image.colorspace_settings.name
        image.alpha_mode, original = node.image.alpha_mode, node.image
        self._stage.named(bpy.data.images, image, path.stem)
        for user in node.id_data.nodes:
            if getattr(user, "image", None) == original:
                user.image = image
        return f"{self.folder.name}/{path.name}"


def _has_pixels(image: Image) -> bool:
    return all(cast(tuple[int, int], image.size))


def _write_png(image: Image, path: Path) -> None:
    # Asking Blender for its size would decode it.
    content = image.packed_file.data if image.packed_file and not image.is_dirty else b""
    if image_suffix(content) == ".png" and stated_size(content):
        path.write_bytes(without_notes(content))
        return
    if not _has_pixels(image):
        raise ExportError(f"The image '{image.name}' has no pixels. Is its file missing?")
    file_format, image.file_format = image.file_format, "PNG"
    try:
        image.save(filepath=str(path), save_copy=True)
    finally:
        image.file_format = file_format
    path.write_bytes(without_notes(path.read_bytes()))
