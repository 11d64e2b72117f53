"""Train many networks at once, each exactly as the lesson's plain loop would.

A small network leaves the processor waiting on Python. Stacking the networks' weights turns
many small matrix products into one batched product, and no network sees another's numbers.
The gradient is written out, because updating the weights in place is faster than `backward`.
"""

import copy
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import torch
from torch import Tensor, nn

from site_code.course.shop import SIZES, Records, scale

Setup = tuple[nn.Sequential, Records, Records]  # A network, its training and validation sets.
Layer = tuple[Tensor, Tensor]  # Weights (networks, inputs, outputs), biases (networks, 1, outputs).
MEASURES = ("training loss", "training accuracy", "validation loss", "validation accuracy")
VALIDATION_ACCURACY = MEASURES.index("validation accuracy")


@dataclass(frozen=True)
class Run:
    """What one network did during training."""

    training: Records
    history: dict[str, Tensor]  # For each of MEASURES, its value at every step from 0.
    best_step: int  # The first step with the highest validation accuracy.
    stopped: nn.Sequential  # The network at that step.
    final: nn.Sequential
    snapshots: dict[int, nn.Sequential]  # The network at each step that was asked for.


@torch.no_grad()
def train_together(
    setups: Sequence[Setup], steps: int, rate: float, keep: Collection[int] = ()
) -> list[Run]:
    """Run full-batch gradient descent on copies of the networks; `keep` names steps to save.

    The networks must have one shape: linear layers with a ReLU between each and the next.
    """
    networks, trainings, validations = zip(*setups, strict=True)
    layers = _stack(networks)
    # One pass forward serves both sets: each network's training customers come first.
    count = len(trainings[0].sizes)
    pairs = list(zip(trainings, validations, strict=True))
    inputs = torch.stack([scale(torch.cat([a.customers, b.customers])) for a, b in pairs])
    sizes = torch.stack([torch.cat([a.sizes, b.sizes]) for a, b in pairs])
    wanted = nn.functional.one_hot(sizes[:, :count], len(SIZES))

    history = torch.empty(len(setups), len(MEASURES), steps + 1, dtype=torch.float64)
    best, best_accuracy = copy.deepcopy(layers), torch.full_like(history[:, 0, 0], -1)
    kept = {}
    for step in range(steps + 1):
        *signals, scores = _forward(layers, inputs)
        scores = scores.mT.contiguous()
        log_chances = scores.log_softmax(dim=1)
        losses = -log_chances.gather(1, sizes.unsqueeze(1)).squeeze(1)
        right = (scores.max(dim=1).indices == sizes).double()
        measures = [losses[:, :count], right[:, :count], losses[:, count:], right[:, count:]]
        history[:, :, step] = torch.stack([each.mean(dim=1) for each in measures], dim=1)

        accuracy = history[:, VALIDATION_ACCURACY, step]
        for index in (accuracy > best_accuracy).nonzero().flatten().tolist():
            best_accuracy[index] = accuracy[index]
            for saved, now in zip(chain(*best), chain(*layers), strict=True):
                saved[index] = now[index]
        if step in keep:
            kept[step] = copy.deepcopy(layers)
        if step < steps:
            # The gradient of the mean cross-entropy with respect to the scores.
            gradient = (log_chances.mT[:, :count].exp() - wanted) / count
            _descend(layers, [signal[:, :count] for signal in signals], gradient, rate)

    return [
        Run(
            training=trainings[index],
            history=dict(zip(MEASURES, history[index], strict=True)),
            best_step=int(history[index, VALIDATION_ACCURACY].argmax()),
            stopped=_unstack(network, best, index),
            final=_unstack(network, layers, index),
            snapshots={step: _unstack(network, kept[step], index) for step in kept},
        )
        for index, network in enumerate(networks)
    ]


def _forward(layers: Sequence[Layer], inputs: Tensor) -> list[Tensor]:
    """What enters each layer, and last the scores; each is (networks, customers, neurons)."""
    signals = [inputs]
    for depth, (weights, biases) in enumerate(layers, start=1):
        sums = torch.baddbmm(biases, signals[-1], weights)
        signals.append(sums.relu_() if depth < len(layers) else sums)
    return signals


def _descend(
    layers: Sequence[Layer], signals: Sequence[Tensor], gradient: Tensor, rate: float
) -> None:
    """Carry the gradient back from the scores, moving each layer one step downhill."""
    for depth in reversed(range(len(layers))):
        (weights, biases), signal, arriving = layers[depth], signals[depth], gradient
        if depth:
            # Before the weights move. A ReLU that gave 0 passes nothing back.
            gradient = torch.bmm(arriving, weights.mT).mul_(signal.sign())
        weights.baddbmm_(signal.mT, arriving, alpha=-rate)
        biases.sub_(arriving.sum(dim=1, keepdim=True), alpha=rate)


def _linear_layers(network: nn.Sequential) -> list[nn.Linear]:
    kinds = [type(layer) for layer in network]
    if kinds != [nn.Linear, nn.ReLU] * (len(kinds) // 2) + [nn.Linear]:
        raise ValueError("a network must be linear layers with a ReLU between each and the next")
    return [layer for layer in network if isinstance(layer, nn.Linear)]


def _stack(networks: Sequence[nn.Sequential]) -> list[Layer]:
    """Copies of the networks' layers, with the networks along the first axis."""
    return [
        (
            torch.stack([layer.weight.T for layer in alike]),
            torch.stack([layer.bias.unsqueeze(0) for layer in alike]),
        )
        for alike in zip(*map(_linear_layers, networks), strict=True)
    ]


def _unstack(template: nn.Sequential, layers: Sequence[Layer], index: int) -> nn.Sequential:
    """One network of the stack, as an ordinary network."""
    network = copy.deepcopy(template)
    for layer, (weights, biases) in zip(_linear_layers(network), layers, strict=True):
        layer.weight.copy_(weights[index].T)
        layer.bias.copy_(biases[index, 0])
    return network
