"""The training loop: seeded, resumable, and on as many devices as `torchrun` starts."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, distributed

from .muon import Muon
from .torch_net import TorchNet

SAVE_EVERY = 100


class Progress(NamedTuple):
    step: int
    share: float


Loss = Callable[[np.random.Generator, Progress], Tensor]
"""Of one batch, from its random numbers."""


@dataclass(frozen=True)
class Stage:
    name: str
    learns: tuple[str, ...]
    """The beginnings of the names of its weights."""
    steps: int
    rate: float
    seed: int = 0


def rank_and_count() -> tuple[int, int]:
    if distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    return 0, 1


def train(net: TorchNet, stage: Stage, loss_of: Loss, folder: Path) -> list[float]:
    """Returns every step's loss. A step's batch depends only on its number: resuming is exact."""
    (rank, count), checkpoint = rank_and_count(), folder / f"{stage.name}.pt"
    loss_of(np.random.default_rng(0), Progress(0, 1))  # This makes every weight.
    weights = {name: w for name, w in sorted(net.weights.items()) if name.startswith(stage.learns)}
    optimisers, losses = _optimisers(list(weights.values())), []
    if checkpoint.exists():
        saved = torch.load(checkpoint, net.device, weights_only=True)
        losses = saved["losses"]
        for name, weight in weights.items():
            weight.data.copy_(saved["weights"][name])
        for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)

    began = monotonic()
    for step in range(len(losses), stage.steps):
        share = step / stage.steps
        loss = loss_of(np.random.default_rng([stage.seed, step, rank]), Progress(step, share))
        loss.backward()  # type: ignore[no-untyped-call]
        gradients = [weight.grad for weight in weights.values() if weight.grad is not None]
        if count > 1:
            _average(gradients, count)
        torch.nn.utils.clip_grad_norm_(list(weights.values()), 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = stage.rate * min((step + 1) / 30, 1, 2 * (1 - share))
            optimiser.step()
            optimiser.zero_grad()
        losses.append(loss.item())
        if rank == 0 and (len(losses) % SAVE_EVERY == 0 or len(losses) == stage.steps):
            states = [optimiser.state_dict() for optimiser in optimisers]
            draft = checkpoint.with_suffix(".draft")
            torch.save({"losses": losses, "weights": weights, "optimisers": states}, draft)
            draft.replace(checkpoint)
            recent = f"loss {np.mean(losses[-SAVE_EVERY:]):.4f}, {monotonic() - began:.0f} s"
            print(f"{stage.name} {len(losses)}/{stage.steps}: {recent}", flush=True)
    return losses


def _optimisers(weights: list[Tensor]) -> list[torch.optim.Optimizer]:
    """A small matrix is not worth Muon's time."""
    large = [w.ndim == 2 and min(w.shape) >= 48 for w in weights]
    others = [weight for weight, is_large in zip(weights, large, strict=True) if not is_large]
    return [
        Muon(list(compress(weights, large))),
        torch.optim.Adam(others, betas=(0.9, 0.99), fused=True),
    ]


def _average(gradients: list[Tensor], count: int) -> None:
    flat = torch.cat([gradient.ravel() for gradient in gradients]) / count
    distributed.all_reduce(flat)
    for gradient, part in zip(gradients, flat.split([g.numel() for g in gradients]), strict=True):  # type: ignore[no-untyped-call]
        gradient.copy_(part.view_as(gradient))
