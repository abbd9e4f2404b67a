"""Measure weights on meshes and phrasings that were kept out of training. Prints Markdown rows."""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from acron_wind.arrays import Floats, Ints, norm
from acron_wind.errors import AcronError
from acron_wind.motion import Anchors, Direction, Response, Take, direct
from acron_wind.motion.learned import intent, vae
from acron_wind.motion.learned.flow import Guidance, denoise, sized
from acron_wind.motion.learned.model import Model, by_point
from acron_wind.motion.learned.proxy import Shapes
from acron_wind.motion.prompted import imagine
from acron_wind.motion.settings import Prompting

from .captions import OTHER, caption
from .cases import Case, generated_cases, recorded_cases
from .dataset import Recording
from .judge import agrees
from .labels import Label
from .torch_net import TorchNet

FPS = 16
"""A take's two seconds are then twice the judge's 16 frames."""


def row(check: str, result: str) -> None:
    print(f"| {check} | {result} |", flush=True)


def parity(model: Model, case: Case) -> float:
    """The largest difference between numpy and PyTorch, through every network."""
    random, shapes = np.random.default_rng(0), Shapes.of([case.proxy])
    motion, guided = sized(by_point(case.offsets)[None]), np.array([[3, 50, 7]])
    guidance = Guidance.of(
        shapes.position, guided, by_point(case.offsets)[guided], model.net.sizes.anchors
    )
    states = model.encoder.states(model.encoder.pieces("sways gently to the left")[None])
    noise = random.standard_normal((1, model.net.sizes.tokens, motion.shape[-1]), np.float32)
    plain = (
        motion[..., :-1],
        states,
        np.zeros(states.shape[:2], "f"),
        noise,
        np.full((1, 1, 1), 0.2, "f"),
    )
    twin, results = TorchNet(model.net.sizes, weights=model.net.weights), []
    twins = twin, twin.tensors(shapes), twin.tensors(guidance), list(map(twin.tensor, plain))
    with torch.no_grad():
        for net, each, guides, (tracks, text, padding, state, share) in (
            (model.net, shapes, guidance, plain),
            twins,
        ):
            feature, meant = vae.encode_shape(net, each), intent.read_intent(net, text, padding)
            clean = denoise(net, each, feature, state, share, meant, guides)
            latent, _ = vae.encode_motion(net, each, feature, tracks)
            outputs = meant, latent, clean, vae.decode(net, each, feature, clean[..., :-1])
            results.append(np.concatenate([np.ravel(output) for output in outputs]))
    return float(np.abs(results[0] - results[1]).max())


def vae_error(model: Model, case: Case) -> float:
    """Over the mean motion."""
    shapes, motion = Shapes.of([case.proxy]), sized(by_point(case.offsets)[None])[..., :-1]
    feature = vae.encode_shape(model.net, shapes)
    back = vae.decode(
        model.net, shapes, feature, vae.encode_motion(model.net, shapes, feature, motion)[0]
    )
    return float(norm((back - motion).reshape(-1, 3)).mean() / norm(motion.reshape(-1, 3)).mean())


def prompted(model: Model, case: Case, prompt: str, seed: int) -> Floats | None:
    """(16, vertices, 3) offsets as the artist gets them, or None if the prompt is refused."""
    try:
        meant = model.understand(prompt)
    except AcronError:
        return None
    job = _job(case, np.zeros(0, int), np.zeros((2 * FPS + 1, 0, 3)), seed)
    return _offsets(imagine(model, meant, Prompting(prompt), job))[:-1:2]


def report_prompts(model: Model, cases: list[Case], title: str, new_verbs: bool) -> None:
    random, labels = np.random.default_rng(5), [case.label for case in cases if case.label]
    prompts = [caption(label, random, new_frames=True, new_verbs=new_verbs) for label in labels]
    takes = [
        prompted(model, case, prompt, seed)
        for seed, (case, prompt) in enumerate(zip(cases, prompts, strict=True))
    ]

    def hits(wanted: list[Label]) -> Iterator[bool]:
        for case, label, take in zip(cases, wanted, takes, strict=True):
            yield take is not None and agrees(label, case.proxy.position, take[:, case.vertex])

    right, kinds = np.array(list(hits(labels))), np.array([label.kind for label in labels])
    shuffled = np.mean(list(hits([labels[n] for n in random.permutation(len(labels))])))
    refused = np.mean([take is None for take in takes])
    row(
        f"{title}, {len(cases)} cases",
        f"{right.mean():.0%} right, {refused:.0%} refused; shuffled {shuffled:.0%}",
    )
    row(
        "By kind",
        ", ".join(f"{k} {right[kinds == k].sum()}/{(kinds == k).sum()}" for k in np.unique(kinds)),
    )
    strains = [
        _strain(case, take) for case, take in zip(cases, takes, strict=True) if take is not None
    ]
    row(
        "99% of edges change by under 20%",
        f"in {np.mean(np.less(strains, 0.2)):.1%}; worst {max(strains):.0%}",
    )


def report_refusals(model: Model, count: int) -> None:
    random, refused = np.random.default_rng(6), 0
    for _ in range(count):
        try:
            model.understand(
                caption(Label.draw(random)._replace(kind=OTHER.kind), random, True, True)
            )
        except AcronError:
            refused += 1
    row(f"Unseen motions outside its range, {count} prompts", f"{refused / count:.0%} refused")


def guide_errors(model: Model, case: Case, with_solver: bool) -> list[float]:
    """Mean errors: the guided points by the model alone and after the solver, and then the others
    by both, by the solver alone, and if still."""
    truth, position = case.offsets - case.offsets[0], case.proxy.position
    guided = [int(norm(truth).mean(axis=0).argmax())]
    while len(guided) < 5:
        guided.append(int(norm(position[:, None] - position[guided]).min(axis=1).argmax()))
    rows, nothing = np.array(guided), model.understand("")
    errors = [
        float(
            norm(model.generate(case.proxy, nothing, 1, rows, truth[:, rows]) - truth)[
                :, rows
            ].mean()
        )
    ]
    if with_solver:
        job, others = (
            _job(case, case.vertex[rows], truth[:, rows], 1),
            ~np.isin(case.vertex, case.vertex[rows]),
        )
        takes = imagine(model, nothing, Prompting(learned=True), job), direct(job)
        both, alone = (norm(_offsets(take)[:, case.vertex] - truth).mean(axis=0) for take in takes)
        errors += [
            both[rows].mean(),
            both[others].mean(),
            alone[others].mean(),
            norm(truth)[:, others].mean(),
        ]
    return errors


def _job(case: Case, vertex: Ints, offsets: Floats, seed: int) -> Direction:
    anchors = Anchors(vertex[:, None], np.ones((len(vertex), 1)))
    return Direction(*case.mesh, case.mesh.edges, anchors, offsets, FPS, Response(), seed)


def _offsets(take: Take) -> Floats:
    return np.tensordot(take.weights, take.shapes, 1)


def _strain(case: Case, offsets: Floats) -> float:
    a, b = case.mesh.edges.T
    edge = case.mesh.position[a] - case.mesh.position[b]
    is_real = norm(edge) > 1e-4
    change = norm(edge + offsets[:, a] - offsets[:, b])[:, is_real] / norm(edge)[is_real] - 1
    return float(np.quantile(np.abs(change).max(axis=0), 0.99))


def main() -> None:
    parser = ArgumentParser(prog="python -m training.evaluate", description=__doc__)
    parser.add_argument(
        "weights", type=Path, nargs="?", help="a motion.npz (default: the add-on's)"
    )
    parser.add_argument(
        "--recordings", type=Path, help="a folder written by scripts/run.py dump_clips"
    )
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument(
        "--ablation", action="store_true", help="only the VAE, and the model on guides"
    )
    given = parser.parse_args()
    model = Model.load(given.weights)
    recordings = map(
        Recording.read, sorted(given.recordings.glob("*.npz")) if given.recordings else []
    )
    held_out = [recording for recording in recordings if recording.is_held_out]
    cases = generated_cases(model.net.sizes, given.cases, held_out)
    groups = {
        "generated": cases[: given.cases // 4],
        "recorded": recorded_cases(model.net.sizes, held_out),
    }

    row("numpy against PyTorch", f"{parity(model, cases[0]):.1e}")
    for name, group in ((name, group) for name, group in groups.items() if group):
        row(
            f"VAE, {len(group)} {name} clips",
            f"{np.mean([vae_error(model, case) for case in group]):.1%} of the motion",
        )
        errors = np.mean([guide_errors(model, case, not given.ablation) for case in group], axis=0)
        words = (
            "guided, model alone",
            "after the solver",
            "others, model and solver",
            "solver alone",
            "still",
        )
        row(
            f"Five guides, {name}",
            "; ".join(f"{w} {e:.4f}" for w, e in zip(words, errors, strict=False)),
        )
    if not given.ablation:
        report_prompts(model, cases, "Unseen meshes and sentence frames", new_verbs=False)
        report_prompts(model, cases[: given.cases // 2], "Unseen verbs too", new_verbs=True)
        report_refusals(model, given.cases // 2)


if __name__ == "__main__":
    main()
