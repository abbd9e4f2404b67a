"""What an artist has done to one tree by hand. It is applied afresh at every regrowth."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...core.arrays import Bools, Floats, Ints, across, dot, norm, ragged
from ...core.parameters import Section, choice, flag, number
from ...errors import AcronError
from ...skeleton import Skeleton, StemEnd, StemKind, cut_back, inherit, prune
from .drawing import SAME_PLACE
from .drawn_roots import root_radii, with_drawn_roots
from .envelope import Envelope
from .site import Site

STUBS = {"NONE": StemEnd.TAPERED, "SAWN": StemEnd.SAWN, "BROKEN": StemEnd.BROKEN}
FORMS = ("GROWN", "BARE", "DEAD", "ROOT")


@dataclass(frozen=True)
class Treatment(Section):
    cut: bool = flag("Cut the branch off")
    stiffness: float = number(
        1.0, 0.05, 20, "Scale the branch's stiffness: below 1 is looser and slower", "", (0.1, 5)
    )
    stub: str = choice(tuple(STUBS), "Leave a sawn or a broken stub where the branch is cut")
    stub_length: float = number(
        0.3, 0.02, 120, "Lengthen the stub, from the bark that it grows out of", "m", (0.05, 3)
    )
    form: str = choice(
        FORMS, "Strip the stem of its branches and leaves, let it die, or make it a root"
    )
    is_weathered: bool = flag("Leave the stem dead or broken, as it was when it was treated")


@dataclass(frozen=True)
class Handwork:
    treatments: dict[int, Treatment] = field(default_factory=dict)
    """By the key of the stem."""
    strokes: dict[int, Floats] = field(default_factory=dict)
    """Drawn stems by their numbers: (points, 3) metres each, object space."""
    envelope: Envelope | None = None
    site: Site = field(default_factory=Site)

    def spared(self, skeleton: Skeleton, drawn: Bools) -> Bools:
        """(stems,) those that thinning and decay must leave: drawn or treated, and all that bear
        them."""
        sound = [key for key, treatment in self.treatments.items() if not treatment.is_weathered]
        return _bearing(skeleton, np.isin(skeleton.key, np.array(sound, np.uint64)) | drawn)

    def treat(self, skeleton: Skeleton) -> Skeleton:
        """A treatment reaches all that grows on its stem. One whose stem is gone lies dormant."""
        if self.envelope:
            is_outside = ~self.envelope.holds(skeleton.position[skeleton.tip])
            skeleton = prune(skeleton, is_outside & (skeleton.kind == StemKind.DEAD))
        skeleton = with_drawn_roots(skeleton, self.strokes)
        found = {
            int(stem): treatment
            for key, treatment in self.treatments.items()
            for stem in np.flatnonzero(skeleton.key == np.uint64(key))
        }
        if found:
            skeleton = _cut(self._changed(skeleton, found), found, self._shed(skeleton, found))
        return _leafless(skeleton, ~skeleton.is_live | (skeleton.end != StemEnd.TAPERED))

    def is_drawn(self, skeleton: Skeleton) -> Bools:
        """(stems,) a drawn one ends where its stroke does."""
        ends = np.array([points[[0, -1]] for points in self.strokes.values()]).reshape(-1, 3)
        gap = norm(skeleton.position[skeleton.tip, None] - ends).min(axis=1, initial=np.inf)
        is_drawn: Bools = gap < SAME_PLACE
        return is_drawn

    def _changed(self, skeleton: Skeleton, found: dict[int, Treatment]) -> Skeleton:
        """With each stem as stiff as it is to be, and of its new kind."""
        stiffness, radius = skeleton.stiffness.copy(), skeleton.radius.copy()
        for stem, treatment in found.items():
            if treatment.stiffness != 1:
                branch = inherit(skeleton, np.arange(skeleton.stems) == stem)
                stiffness[branch] *= treatment.stiffness
        kind, is_root = skeleton.kind.copy(), _of_form(skeleton, found, "ROOT")
        kind[inherit(skeleton, _of_form(skeleton, found, "DEAD")) & skeleton.is_live] = (
            StemKind.DEAD
        )
        kind[is_root] = StemKind.ROOT
        if (skeleton.level[is_root] == 0).any():
            raise AcronError("A trunk cannot be a root. Choose a stem that grows from it.")
        for root in np.flatnonzero(is_root):
            nodes, host = skeleton.stem == root, skeleton.radius[int(skeleton.fork[root])]
            radius[nodes] = root_radii(host, skeleton.distance[nodes])
        changed = replace(skeleton, radius=radius, stiffness=stiffness, kind=kind)
        return _leafless(changed, _of_form(skeleton, found, "BARE"))

    def _shed(self, skeleton: Skeleton, found: dict[int, Treatment]) -> Bools:
        """(stems,) a root loses all its branches, and a bare stem those that were not drawn."""
        on_root, on_bare = (
            _of_form(skeleton, found, form)[skeleton.parent] & (skeleton.level > 0)
            for form in ("ROOT", "BARE")
        )
        if on_bare.any():
            on_bare &= ~_bearing(skeleton, self.is_drawn(skeleton))
        shed: Bools = on_root | on_bare
        return shed


def _of_form(skeleton: Skeleton, found: dict[int, Treatment], form: str) -> Bools:
    stems = [stem for stem, treatment in found.items() if treatment.form == form]
    return np.isin(np.arange(skeleton.stems), stems)


def _cut(skeleton: Skeleton, found: dict[int, Treatment], shed: Bools) -> Skeleton:
    gone, ends = shed.copy(), skeleton.tip.astype(float)
    kind, end = skeleton.kind.copy(), skeleton.end.copy()
    for stem, treatment in found.items():
        if treatment.cut and treatment.stub == "NONE":
            gone[stem] = True
        elif treatment.cut:
            ends[stem], end[stem] = _stub_end(skeleton, stem, treatment), STUBS[treatment.stub]
            # A stub dies, unless it keeps a branch that lives.
            is_left = (skeleton.parent == stem) & (skeleton.fork <= ends[stem]) & skeleton.is_live
            if skeleton.level[stem] and not skeleton.is_root[stem] and not is_left.any():
                kind[stem] = StemKind.DEAD
    if gone[skeleton.level == 0].all():
        raise AcronError(
            "That would cut the whole tree down. Choose a branch, or leave a stump with Saw or "
            "Break."
        )
    return cut_back(replace(skeleton, kind=kind, end=end), ends, gone)


def _bearing(skeleton: Skeleton, marked: Bools) -> Bools:
    """(stems,) the marked ones and all that bear them."""
    marked = marked.copy()
    for stems in skeleton.generations[:0:-1]:
        marked[skeleton.parent[stems[marked[stems]]]] = True
    return marked


def _leafless(skeleton: Skeleton, stems: Bools) -> Skeleton:
    is_lost = stems[skeleton.stem_at(skeleton.organs.site)]
    return skeleton.bearing(skeleton.organs.take(~is_lost)) if is_lost.any() else skeleton


def _stub_end(skeleton: Skeleton, stem: int, treatment: Treatment) -> float:
    """The site of the cut."""
    distance = _length_inside(skeleton, stem) + treatment.stub_length
    site = float(skeleton.site_at(np.array([stem]), np.array([distance]))[0])
    # A last segment of next to no length would be meshed in slivers.
    node = float(np.floor(site))
    return node if site - node < 0.01 and node > skeleton.base[stem] else site


def _length_inside(skeleton: Skeleton, stem: int) -> float:
    """Metres. A branch starts at its parent's centre, and a stub at the bark."""
    if not skeleton.level[stem]:
        return 0.0
    fork, base = skeleton.fork[[stem]], skeleton.base[stem]
    cos = abs(float(skeleton.tangent_at(fork)[0] @ skeleton.tangent[base]))
    inside = skeleton.sample(skeleton.radius, fork)[0] + skeleton.radius[base] * cos
    return float(inside / max(1 - cos**2, 0.1) ** 0.5)


def stem_near(skeleton: Skeleton, point: Floats) -> tuple[int, float]:
    """The stem whose bark is nearest to a point, and how many metres away it is."""
    position, radius, stem = _beads(skeleton)
    gap = norm(position - point) - radius
    return int(stem[gap.argmin()]), float(gap.min())


def stem_in_sight(skeleton: Skeleton, eye: Floats, direction: Floats, slack: float) -> int | None:
    """The stem that a ray points at, seen through the leaves and missed by at most `slack` metres.

    Of several, a thick one wins over the twigs that cross in front of it.
    """
    position, radius, stem = _beads(skeleton)
    miss = norm(across(position - eye, direction))
    hit = (miss < radius + slack) & (dot(position - eye, direction) > 0)
    return int(stem[hit][(radius / (miss + slack))[hit].argmax()]) if hit.any() else None


def stub_picked(skeleton: Skeleton, stem: int, point: Floats, direction: Floats) -> float:
    """Metres of stub that end nearest to a ray, or to its point if `direction` is 0."""
    distance = np.linspace(0, skeleton.length[stem], 2000)
    position = skeleton.point_at(skeleton.site_at(np.full(len(distance), stem), distance))
    nearest = float(distance[norm(across(position - point, direction)).argmin()])
    return nearest - _length_inside(skeleton, stem)


def _beads(skeleton: Skeleton) -> tuple[Floats, Floats, Ints]:
    """Points close together along every stem, with their radii and stems."""
    beads = np.ceil(skeleton.step / (skeleton.length.max() / 500)).astype(np.int64)
    node, rank = ragged(beads)
    site = node - rank / beads[node]
    return skeleton.point_at(site), skeleton.sample(skeleton.radius, site), skeleton.stem[node]
