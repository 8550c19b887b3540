"""The paper's training: a new last layer first, then all layers, keeping the best epoch."""

import copy
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ..arrays import Floats, Integers
from ..feedback import Feedback
from ..models.steps import Dense
from ..threads import slices
from .networks import DEVICE, as_input, create, normalised

_BATCH = 32
_MOMENTUM = 0.99
_PATIENCE = 8


@dataclass(frozen=True)
class Schedule:
    """The defaults are the paper's."""

    head_epochs: int = 40
    epochs: int = 16
    learning_rate: float = 1e-5
    pretrained: bool = True
    seed: int = 0


def _augmented(images: Any) -> Any:
    """Turned a little, mirrored, and with another exposure and contrast."""
    angle, across, down, exposure, contrast = torch.rand(5, len(images), device=DEVICE) * 2 - 1
    cos, sin, x, y = (
        (angle * math.pi / 12).cos(),
        (angle * math.pi / 12).sin(),
        across.sign(),
        down.sign(),
    )
    matrices = torch.stack([cos * x, -sin * y, 0 * x, sin * x, cos * y, 0 * x], 1).reshape(-1, 2, 3)
    grid = torch.nn.functional.affine_grid(matrices, images.shape, align_corners=False)
    images = torch.nn.functional.grid_sample(
        images, grid, padding_mode="reflection", align_corners=False
    )
    mean = images.mean(dim=(1, 2, 3), keepdim=True)
    return (
        (images - mean) * (1 + 0.3 * contrast.view(-1, 1, 1, 1))
        + mean * (1 + 0.3 * exposure.view(-1, 1, 1, 1))
    ).clamp(0, 1)


def fine_tune(
    name: str,
    chips: Integers,
    codes: Integers,
    classes: int,
    train: Integers,
    check: Integers,
    schedule: Schedule,
    feedback: Feedback,
) -> tuple[dict[str, Floats], Dense]:
    """The network's weights and its last layer. `check` holds the rows that choose the epoch."""
    torch.manual_seed(schedule.seed)
    network, labels = create(name, schedule.pretrained, classes), torch.from_numpy(codes).to(DEVICE)
    random, best, kept, done = np.random.default_rng(schedule.seed), -1.0, None, 0

    def accuracy() -> float:
        with torch.no_grad():
            said = [
                network.eval()(normalised(network, as_input(chips[check[part]])))
                for part in slices(len(check), _BATCH)
            ]
        return float((torch.cat(said).argmax(1) == labels[check]).float().mean())

    for layers, epochs in (
        (network.get_classifier(), schedule.head_epochs),
        (network, schedule.epochs),
    ):
        network.requires_grad_(False)
        optimiser = torch.optim.SGD(
            layers.requires_grad_(True).parameters(), schedule.learning_rate, _MOMENTUM
        )
        stale = 0
        for _ in range(epochs):
            network.train(layers is network)
            for rows in np.array_split(random.permutation(train), -(-len(train) // _BATCH)):
                optimiser.zero_grad()
                said = network(normalised(network, _augmented(as_input(chips[rows]))))
                torch.nn.functional.cross_entropy(said, labels[rows]).backward()
                optimiser.step()
            score, done, stale = accuracy(), done + 1, stale + 1
            feedback.info(f"Epoch {done}: validation accuracy {score:.3f}")
            feedback.progress(done / (schedule.head_epochs + schedule.epochs))
            if score > best:
                best, kept, stale = score, copy.deepcopy(network.state_dict()), 0
            if stale >= _PATIENCE:
                break
        network.load_state_dict(kept or network.state_dict())

    last = network.get_classifier()
    head = Dense(
        *(part.detach().cpu().double().numpy() for part in (last.weight.flatten(1).T, last.bias))
    )
    network.reset_classifier(0)
    return {key: value.cpu().numpy().ravel() for key, value in network.state_dict().items()}, head
