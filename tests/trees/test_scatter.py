from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from acron_wind.errors import ParameterError
from acron_wind.scatter import placement
from acron_wind.scatter.edges import inner_trees
from acron_wind.scatter.footprint import Footprint
from acron_wind.scatter.ground import Ground
from acron_wind.scatter.habitat import Habitat, ImageMask
from acron_wind.scatter.ledger import Ledger
from acron_wind.scatter.placement import scatter
from acron_wind.scatter.plan import Figure, KindPlan, Plan
from acron_wind.scatter.settings import TIGHTEST, Rows, Rules, Scatter


def land(side, height=lambda x, y: 0 * x, cuts=1):
    """(triangles, 3, 3)"""
    x, y = np.meshgrid(*[np.linspace(0, side, cuts + 1)] * 2)
    point = np.dstack([x, y, height(x, y)])
    a, b, c, d = point[:-1, :-1], point[:-1, 1:], point[1:, 1:], point[1:, :-1]
    return np.concatenate([np.stack(face, 2).reshape(-1, 3, 3) for face in ((a, b, c), (a, c, d))])


def mix(*radii, shares=(1, 1, 1)):
    return [KindPlan([Figure(radius)], shares[n], key=n) for n, radius in enumerate(radii)]


def plan(corners, kinds, count=1000, painted=None, spacing=0.6, **rules):
    habitat = Habitat(Rules(**rules), painted, crown=10)
    return Plan(Ground(corners), kinds, Scatter(count, spacing=spacing), habitat)


def spots(stand):
    return set(map(tuple, stand.position[:, :2]))


def tightest(stand, radii):
    """The least distance between two trunks, over the sum of their radii."""
    radius, place = np.array(radii)[stand.prototype] * stand.size, stand.position[:, :2]
    apart = np.linalg.norm(place[:, None] - place, axis=2) / (radius[:, None] + radius)
    return apart[np.triu_indices(len(place), 1)].min(initial=np.inf)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    st.integers(1, 400),
    st.floats(5, 600),
    st.floats(0.1, 2),
    st.floats(0.2, 12),
    st.integers(0, 99),
)
def test_no_two_trees_stand_closer_than_the_spacing_that_is_reported(
    count, side, wanted, small, seed
):
    ground = Ground(land(side, lambda x, y: 0.3 * x))
    stand, spacing, _, note = scatter(Plan(ground, mix(small, 10), Scatter(count, seed, wanted)))
    assert TIGHTEST <= spacing <= wanted
    assert tightest(stand, [small, 10]) >= spacing
    assert len(stand.position) == count or ("room for only" in note and len(stand.position))
    assert ((stand.position[:, :2] >= 0) & (stand.position[:, :2] <= side)).all()
    np.testing.assert_allclose(stand.position[:, 2], 0.3 * stand.position[:, 0], atol=1e-9)


def test_with_room_every_tree_stands_at_the_spacing_and_the_mix_keeps_its_shares():
    stand, spacing, *_ = scatter(plan(land(620), mix(8, 2, 4, shares=(1, 3, 0)), 2000, spacing=1))
    assert (len(stand.position), spacing) == (2000, 1)
    assert np.bincount(stand.prototype, minlength=3) == pytest.approx([500, 1500, 0], abs=60)
    assert (stand.size.min(), stand.size.max()) == pytest.approx((0.8, 1.2), abs=0.01)
    assert abs(np.exp(1j * stand.turn).mean()) < 0.06


def test_a_crowded_ground_is_filled_nearly_as_loosely_as_it_can_be():
    stand, spacing, *_ = scatter(plan(land(300), mix(10), 1500))
    cover = np.pi * ((10 * stand.size * spacing) ** 2).sum() / 300**2
    assert len(stand.position) == 1500
    assert 0.3 < cover < 0.547


def test_density_rises_with_the_weight_within_a_face():
    corners = land(1000)
    stand = scatter(plan(corners, mix(1), 8000, corners[..., 0] / 1000)).stand
    counts, _ = np.histogram(stand.position[:, 0], 4, (0, 1000))
    assert counts == pytest.approx([500, 1500, 2500, 3500], abs=130)


def test_a_crowded_patch_does_not_spill_onto_a_sparse_one():
    corners = np.vstack([land(100), land(100) + np.array([200, 0, 0])])
    stand = scatter(plan(corners, mix(10), 1100, np.where(corners[..., 0] > 150, 0.1, 1))).stand
    assert (stand.position[:, 0] > 150).sum() == pytest.approx(100, abs=40)


@pytest.mark.parametrize("side", [2000, 200])
def test_more_trees_leave_the_first_ones_where_they_were(side, monkeypatch):
    plans = [plan(land(side), mix(9, 4), count, clumping=0.6) for count in (300, 900)]
    few = scatter(plans[0]).stand
    monkeypatch.setattr(placement, "ROUND", 70)
    np.testing.assert_array_equal(few.position, scatter(plans[1]).stand.position[:300])


@pytest.mark.parametrize("side", [1500, 700, 400])
def test_a_change_to_the_mask_leaves_the_trees_elsewhere_where_they_were(side):
    corners = land(side, cuts=30)
    is_erased = np.linalg.norm(corners[..., :2] - side / 2, axis=2) < side / 12
    whole, holed = (
        scatter(plan(corners, mix(9, 6), 2000, 1.0 - is_erased * amount)).stand for amount in (0, 1)
    )
    for before, after in ((whole, holed), (holed, whole)):
        elsewhere = before.take(
            np.linalg.norm(before.position[:, :2] - side / 2, axis=1) > side / 8
        )
        assert len(after.size) == 2000
        assert len(spots(elsewhere) & spots(after)) > 0.96 * len(elsewhere.size)


def test_at_a_held_density_another_ground_has_the_very_same_trees_where_they_overlap():
    counted = scatter(plan(land(500), mix(9), 900))
    held = Scatter(amount="DENSITY", per_hectare=counted.per_hectare)
    same = scatter(Plan(Ground(land(500, cuts=7)), mix(9), held)).stand
    wider = scatter(Plan(Ground(land(900, lambda x, y: np.sin(x), 40)), mix(9), held)).stand
    assert spots(same) == spots(counted.stand)
    assert spots(same.take(same.position.max(axis=1) < 450)) <= spots(wider)
    assert len(wider.size) == pytest.approx(81 * held.per_hectare, rel=0.05)


def test_slope_and_altitude_hold_for_the_forest_and_for_each_kind():
    bowl = land(400, lambda x, y: x**2 / 400, 100)
    low, high = (Habitat(Rules(**rule)) for rule in ({"max_altitude": 20}, {"min_altitude": 30}))
    kinds = [KindPlan([Figure(2)], habitat=low), KindPlan([Figure(2)], habitat=high, key=1)]
    stand = scatter(plan(bowl, kinds, 1500, max_slope=np.pi / 4)).stand
    x, _, z = stand.position.T
    assert 195 < x.max() <= 200
    assert 19 < z[stand.prototype == 0].max() <= 20
    assert 30 <= z[stand.prototype == 1].min() < 31


def test_plants_thin_out_towards_a_faded_limit():
    ramp = land(1000, lambda x, y: x / 10)
    stand = scatter(plan(ramp, mix(1), 6000, max_altitude=80, altitude_fade=40)).stand
    counts, _ = np.histogram(stand.position[:, 2], 5, (0, 100))
    assert counts == pytest.approx([2000, 2000, 1500, 500, 0], abs=120)


def test_clumping_opens_glades_and_keeps_the_count():
    def bare(clumping):
        place = scatter(plan(land(600), mix(2), 6000, clumping=clumping)).stand.position
        assert len(place) == 6000
        return (np.histogram2d(*place.T[:2], 30)[0] == 0).mean()

    assert bare(0) < 0.01 < 0.2 < bare(1)


def test_stems_keep_off_a_line_with_a_width_and_a_triangle_and_follow_an_image():
    corners = land(200)
    shapes = np.array([[(0, 0), (200, 200), (200, 200)], [(100, 0), (200, 0), (200, 50)]], float)
    stripes = ImageMask(np.array([[1.0], [1], [1], [0]]), corners[..., :2].transpose(2, 0, 1) / 200)
    habitat = Habitat(picture=stripes, kept_off=Footprint(shapes, np.array([5.0, 0]), 1.2))
    stand = scatter(Plan(Ground(corners), [KindPlan([Figure(1, 1)])], Scatter(2000), habitat)).stand
    x, y, _ = stand.position.T
    assert 5 < (np.abs(x - y) / 2**0.5 - stand.size).min() < 5.2
    assert 0 < ((y - (x - 100) / 2) / 1.25**0.5 - stand.size)[x > 105].min() < 0.5
    assert 148 < y.max() <= 150


def test_only_the_top_of_a_ground_is_planted():
    bridge = land(50) + np.array([0, 0, 9])
    x, y, z = scatter(plan(np.vstack([bridge, land(100)]), mix(1))).stand.position.T
    np.testing.assert_allclose(z, 9 * ((x < 50) & (y < 50)))


def test_layers_share_a_ground_but_no_stem_stands_in_another():
    figures = Figure(9, 1), Figure(2, 0.5), Figure(0.5, 0.1)
    kinds = [KindPlan([figure], 6**n, n, key=n) for n, figure in enumerate(figures)]
    other = np.array([[40.0, 40, 6]])
    stand, spacing, *_ = scatter(replace(plan(land(90), kinds, 1500), stems=[other] * 3))
    assert (len(stand.size), spacing) == (1500, pytest.approx(0.6, abs=0.1))
    assert tightest(stand, [1, 0.5, 0.1]) >= 1
    assert tightest(stand.take(stand.prototype < 2), [9, 2]) < 0.25
    assert np.linalg.norm(stand.position[:, :2] - 40, axis=1).min() > 6


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ({"max_slope": 0.1}, "Max Slope leaves no room."),
        ({"min_altitude": 51, "clumping": 1}, "Min Altitude leaves no room."),
        ({"min_altitude": 30, "max_altitude": 20}, "Altitude together leave no room."),
        ({"painted": np.zeros((2, 3))}, "Vertex Group leaves no room."),
        ({"max_altitude": 1}, "of 1,000 trees. Max Altitude leaves 2% of it."),
    ],
)
def test_rules_that_leave_no_room_say_which_did_it(rules, said):
    assert scatter(plan(land(100, lambda x, y: x / 2), mix(9), **rules)).note.endswith(said)


def test_a_kind_with_no_room_a_wall_and_too_many_trees_are_named():
    alpine = KindPlan([Figure(1)], habitat=Habitat(Rules(min_altitude=5)), name="Larch", key=1)
    stand, _, _, note = scatter(plan(land(200), [*mix(1), alpine]))
    assert (len(stand.size), note) == (1000, "Min Altitude leaves no room for Larch.")
    assert "has no area" in scatter(plan(land(10)[..., [0, 2, 1]], mix(1))).note
    with pytest.raises(ParameterError, match="from 1 to 2000000"):
        Scatter(count=2_000_001)


def test_rows_run_beside_a_line_and_close_evenly_round_a_loop():
    angle = np.linspace(0, 2 * np.pi, 200)
    ring = np.column_stack([np.cos(angle), np.sin(angle)]) * 30 + 150
    lines, rows = [np.array([[10.0, 50], [110, 50]]), ring], Rows(2, 12, 10)
    place = scatter(replace(plan(land(200), mix(1)), lines=lines, rows=rows)).stand.position[:, :2]
    avenue, radius = place[place[:, 1] < 100], np.linalg.norm(place - 150, axis=1)
    assert set(map(tuple, avenue)) == {(x, y) for x in range(10, 111, 10) for y in (44, 56)}
    for row, count in ((24, 15), (36, 23)):
        trees = place[np.abs(radius - row) < 0.02]
        gaps = np.linalg.norm(trees - np.roll(trees, 1, axis=0), axis=1)
        assert (len(trees), np.ptp(gaps) < 0.02) == (count, True)


def test_trees_are_inside_a_closed_stand_but_not_at_its_edge_or_in_a_park():
    closed, park = (plan(land(400), mix(9), count) for count in (800, 60))
    stand = scatter(closed).stand
    inner, from_edge = inner_trees(closed, stand), 200 - np.abs(stand.position[:, :2] - 200).max(1)
    assert inner[from_edge > 25].mean() > 0.9
    assert inner[from_edge < 3].mean() < 0.1
    assert inner_trees(park, scatter(park).stand).mean() < 0.05


def test_the_ledger_notices_each_kind_of_hand_edit():
    stand, frame = scatter(plan(land(900), mix(3, 3), 5000)).stand, np.eye(4)
    ledger = Ledger.unpacked(**Ledger().sealing(stand, frame).packed())
    edited = stand.take(np.r_[0:4999, 7])
    edited.position[0, 0] += 0.01
    edited.position[1, 2] += 0.01
    edited.size[2], edited.turn[3], edited.prototype[4] = 3, -1, 1 - edited.prototype[4]
    is_by_hand, ledger = ledger.audit(edited, frame)
    assert np.flatnonzero(is_by_hand).tolist() == [0, 1, 2, 3, 4, 4999]
    assert np.flatnonzero(ledger.is_vacated(stand, frame)).tolist() == [0, 1, 2, 3, 4, 4999]


def test_on_a_bank_turf_leans_with_it_reeds_hardly_and_trees_not_at_all():
    feet = np.array([(0.15, 0.15), (0.25, 2.0), (0.5, 9)])
    kinds = [KindPlan([Figure(1, 0, *foot, n < 2)], key=n) for n, foot in enumerate(feet)]
    stand = scatter(plan(land(20, lambda x, y: 0.7 * x), kinds, 60)).stand
    radius, height = feet[stand.prototype].T * stand.size
    angle = np.linspace(0, 2 * np.pi, 90)
    rim = (
        (rotations := stand.axes() / stand.size[:, None, None])
        @ [np.cos(angle), np.sin(angle), 0 * angle]
        * radius[:, None, None]
    )
    above = np.array([-0.7, 0, 1]) @ (rim + stand.position[..., None]) / np.hypot(0.7, 1)
    np.testing.assert_allclose(above.max(axis=1), 0, atol=1e-3)
    assert (above.min(axis=1) > -0.16 * height).all()
    lean = np.degrees(np.arccos(rotations[:, 2, 2].clip(max=1)))
    turf, reed, tree = (lean[stand.prototype == number].max() for number in range(3))
    assert 28 < turf < 35
    assert reed < 5
    assert tree < 1e-5
