"""The network's building blocks. Tensors have the batch first."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from semalign_core.parse.drs.offers import FEATURES
from semalign_core.parse.drs.vocabulary import UNKNOWN

WIDTH = 256
NEVER = -1e9  # a score that no choice survives, and that gives no NaN as infinity would
_HEADS = 4
_TRACES = 3


class Memory(NamedTuple):
    """An encoded sentence. Place 0 stands for the whole of it, so token `i` is at `i + 1`."""

    states: Tensor
    is_real: Tensor


class Offered(NamedTuple):
    labels: Tensor
    spans: Tensor
    priors: Tensor


def embedding(count: int, width: int = WIDTH) -> nn.Embedding:
    table = nn.Embedding(count, width)
    nn.init.normal_(table.weight, std=width**-0.5)
    return table


def perceptron(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def trace(covered: Tensor, last: Tensor) -> Tensor:
    """Mark the tokens that earlier lines came from, those of the last line, and those up to the furthest."""
    covered = covered.clamp(max=1)
    return torch.stack([covered, last, covered.flip(-1).cummax(-1).values.flip(-1)], -1)


class BiLstm(nn.Module):  # type: ignore[misc]
    """Two plain LSTMs, since packed sequences miss the fast kernels on a CPU."""

    def __init__(self) -> None:
        super().__init__()
        self.forth, self.back = (nn.LSTM(WIDTH, WIDTH // 2, batch_first=True) for _ in range(2))

    def forward(self, inputs: Tensor, is_real: Tensor) -> Tensor:
        rows, places = (torch.arange(size, device=inputs.device) for size in is_real.shape)
        mirror = rows[:, None], torch.where(is_real, is_real.sum(1, keepdim=True) - 1 - places, places)
        return torch.cat([self.forth(inputs)[0], self.back(inputs[mirror])[0][mirror]], -1)


class Attention(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.query, self.output = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.leaning = nn.Linear(WIDTH, _HEADS * _TRACES)

    def forward(self, states: Tensor, memory: Memory, traces: Tensor) -> Tensor:
        queries, keys = (x.unflatten(-1, (_HEADS, -1)).transpose(1, 2) for x in (self.query(states), memory.states))
        leanings = self.leaning(states).unflatten(-1, (_HEADS, _TRACES)) @ traces.transpose(-1, -2)
        scores = queries @ keys.transpose(-1, -2) * keys.shape[-1] ** -0.5 + leanings.transpose(1, 2)
        weights = scores.masked_fill(~memory.is_real[:, None, None], NEVER).softmax(-1)
        return self.output((weights @ keys).transpose(1, 2).flatten(2))


class Copier(nn.Module):  # type: ignore[misc]
    """One softmax over a vocabulary and a sentence's offers. A text's chance is the sum over all ways to write it."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self.listed = nn.Linear(WIDTH, size)
        self.ends = nn.Linear(WIDTH, 2 * WIDTH)
        self.leaning = nn.Linear(WIDTH, _TRACES + 1)
        self.prior = perceptron(FEATURES, 32, 1)

    def offered(self, labels: Tensor, spans: Tensor, features: Tensor) -> Offered:
        # The factor lets these few weights keep pace with the many others.
        return Offered(labels, spans.clamp(min=0), (4 * self.prior(features)[..., 0]).masked_fill(labels < 0, NEVER))

    def known(self, labels: Tensor) -> Tensor:
        return labels.masked_fill((labels < 0) | (labels >= self.size), UNKNOWN)

    def forward(self, states: Tensor, memory: Memory, traces: Tensor, offered: Offered) -> tuple[Tensor, Tensor]:
        """Return the log chances of the vocabulary's entries, and those of the offers."""
        listed, leaning = self.listed(states), self.leaning(states)
        firsts, lasts = (end @ memory.states.transpose(1, 2) * WIDTH**-0.5 for end in self.ends(states).chunk(2, -1))
        firsts = firsts + (traces * leaning[:, :, None, 1:]).sum(-1)
        copied = offered.priors[:, None] + leaning[..., :1]
        start, end = offered.spans.unbind(-1)
        for scores, places in ((firsts, start + 1), (lasts, end), (listed, self.known(offered.labels))):
            copied = copied + scores.gather(2, places[:, None].expand(-1, states.shape[1], -1))
        chances = torch.cat([listed, copied], -1).log_softmax(-1)
        return chances[..., : self.size], chances[..., self.size :]

    def loss(self, listed: Tensor, copied: Tensor, offered: Offered, answers: Tensor) -> Tensor:
        answers = answers[..., None]
        from_list = listed.gather(2, self.known(answers)).masked_fill(answers >= self.size, NEVER)
        from_offers = copied.masked_fill(offered.labels[:, None] != answers, NEVER)
        return -torch.cat([from_list, from_offers], -1).logsumexp(-1)[answers[..., 0] >= 0].sum()
