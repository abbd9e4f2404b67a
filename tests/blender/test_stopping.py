"""Esc, at each step of an operator in turn, leaves the file and the disk as they were."""

from itertools import count

import bpy
import pytest

from acron_wind.blender.ui import background
from acron_wind.errors import AcronError
from acron_wind.trees import Species
from acron_wind.trees.meshing.mesher import TreeMesher
from support.directing import flag, pull
from support.own_looks import image_on_disk
from support.owned import add_wind, select, state_of, static_tree
from support.scans import made_up, text_of
from support.scene import grow
from support.simulating import simulate

OPERATORS = bpy.ops.acron_wind
KINDS = "objects meshes materials images collections scenes armatures actions cameras worlds lights"


def birch(**options):
    return grow("birch", detail="MOBILE", **options)


def of_a_birch(name, /, **options):
    return lambda _folder: birch() and (name, options)


def a_scan(folder):
    columns = "id parent radius x y z endx endy endz"
    (path := folder / "scan.csv").write_text(text_of(made_up(), columns))
    return "import_scan", {"filepath": str(path), "species": "birch", "detail": "MOBILE"}


def a_bark_set(folder):
    birch()
    bpy.data.images.remove(image_on_disk(folder / "bark_height.png", "PNG"))
    bpy.data.images.remove(image_on_disk(folder / "bark_color.png", "PNG"))
    return "load_bark", {"directory": str(folder)}


def two_trees(_folder):
    select(*(trees := [birch(), birch(seed=2)]))
    trees[1].location.x = 2
    return "group_trees", {}


def a_simulated_tree(_folder):
    birch()
    simulate(2, pre_roll=0, joints=20)
    return "simulation_to_bones", {"bones": 8}


def a_guided_flag(_folder):
    corner = flag(3, 4).data.vertices[-1].co
    pull(corner, (0, 0.3, 0), frames=(1, 3))
    return "direct_motion", {"guides": "Guides", "frame_end": 3}


def an_own_plant(name, **options):
    return lambda _folder: add_wind(static_tree(species="birch")) and (name, options)


GROWERS = {
    "grow": lambda _folder: ("grow_tree", {"species": "birch", "detail": "MOBILE"}),
    "scan": a_scan,
    "cut": of_a_birch("cut_branch", location=(0.5, 0, 8)),
    "envelope": of_a_birch("add_envelope"),
    "regrow": of_a_birch("regrow"),
    "bark": a_bark_set,
    "group": two_trees,
}
OTHERS = {
    "species": lambda _folder: grow("bamboo", style="LOW_POLY") and ("save_species", {"name": "A"}),
    "bones": a_simulated_tree,
    "direct": a_guided_flag,
    "update": an_own_plant("update_wind"),
    "mark": an_own_plant("mark_plant", role="WOOD", by_material=True),
}


def state(folder):
    bpy.context.view_layer.update()
    names = [sorted(getattr(bpy.data, kind).keys()) for kind in KINDS.split()]
    meshes = [obj for obj in bpy.data.objects if obj.type == "MESH"]
    inputs = [
        (obj.hide_render, own.envelope, own.obstacles, own.bark_image, len(own.treatments))
        for obj, own in ((obj, obj.acron_wind) for obj in meshes)
    ]
    return (
        bpy.context.scene.frame_current,
        names,
        list(map(state_of, meshes)),
        inputs,
        sorted(folder.iterdir()),
    )


class Stopper:
    """It stands in for the loop that runs an operator's steps."""

    def __init__(self):
        self.last, self.is_in_thread = 0, False

    def __call__(self, steps):
        for number, step in enumerate(steps):
            if number == self.last:
                steps.close()
                raise AcronError("Stopped")
            if callable(step):
                self.is_in_thread = True
                step(lambda _share: None)
                self.is_in_thread = False


@pytest.mark.parametrize("case", GROWERS | OTHERS)
def test_stopping_at_any_step_changes_nothing(case, tmp_path, own_folder, monkeypatch):
    monkeypatch.setattr("acron_wind.blender.grow.library.THUMBNAIL_PIXELS", 8)
    monkeypatch.setattr("acron_wind.blender.plant.studio.BANDS", 2)
    name, options = (GROWERS | OTHERS)[case](tmp_path)
    before, in_thread = state(own_folder), []
    monkeypatch.setattr(background, "finished", stopper := Stopper())

    def noted(work):
        return lambda *given: in_thread.append(stopper.is_in_thread) or work(*given)

    monkeypatch.setattr(Species, "grow", noted(Species.grow))
    monkeypatch.setattr(TreeMesher, "mesh", noted(TreeMesher.mesh))
    for stopper.last in count():
        try:
            assert getattr(OPERATORS, name)(**options) == {"FINISHED"}
            break
        except RuntimeError as error:
            assert "Stopped" in str(error)
            assert state(own_folder) == before
    assert stopper.last
    if case in GROWERS:
        assert in_thread and all(in_thread)
