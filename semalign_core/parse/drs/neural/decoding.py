"""From a network's scores to a DRS, choosing only what the grammar allows."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from semalign_core.parse.drs.copy_candidates import Seen, invented_numbers
from semalign_core.parse.drs.grammar import (
    MAX_LINES,
    OPEN,
    Line,
    Pattern,
    boxes_back,
    choose_edges,
    to_sbn,
    what_may_follow,
)
from semalign_core.parse.drs.neural.examples import NOTHING, Example, Question, Tensoriser, collate
from semalign_core.parse.drs.neural.network import WIDTH, CandidateBatch, Memory, Network, trace
from semalign_core.parse.drs.phrases import Phrases
from semalign_core.parse.drs.vocabulary import END, UNKNOWN

_BEAM = 4
_LINE_REWARD = 0.5  # offsets a beam's liking for short outputs


class _Draft(NamedTuple):
    score: float = 0.0
    heads: tuple[int, ...] = ()
    patterns: tuple[int, ...] = ()


class Decoder:
    """Writes the DRS that a network scores highest."""

    def __init__(self, network: Network, tensoriser: Tensoriser) -> None:
        self._network, self._tensoriser, self._vocabulary = network, tensoriser, tensoriser.vocabulary
        indices = map(boxes_back, self._vocabulary.heads)
        self._boxes_back = torch.tensor([NOTHING if index is None else index for index in indices])

    def drs(self, phrases: Phrases, vectors: Tensor) -> str:
        network, question = self._network.eval(), self._tensoriser.question(phrases, vectors)
        device = network.synset_of.device
        with torch.inference_mode():
            batch = collate([question.tensors], device)
            memory, candidates = network.encode(batch)
            draft = self._search(
                question, batch["style"], memory, candidates, min(MAX_LINES, 2 * len(phrases.tokens) + 10)
            )
            heads = [question.heads[label] for label in draft.heads]
            patterns = [self._vocabulary.patterns[label] for label in draft.patterns]
            slots = [(at, role) for at, pattern in enumerate(patterns) for role, value in pattern if value == OPEN]
            chosen = {
                "heads": [*draft.heads, END],
                "patterns": [*draft.patterns, NOTHING],
                "slot_lines": [at for at, _ in slots],
                "slot_roles": [self._tensoriser.roles[role] for _, role in slots],
            }
            batch |= {name: torch.tensor([labels], dtype=torch.long, device=device) for name, labels in chosen.items()}
            _, traces, _, lines = network.follow(batch, memory, candidates)
            counts = self._tensoriser.sense_counts(heads, Seen())[None].to(device, torch.float32)
            senses = network.senses(lines, batch["heads"][:, :-1], counts)[0].argmax(-1).tolist()
            barred = [UNKNOWN, *invented_numbers(question.values, phrases)]
            constants = self._filled(patterns, question, barred, batch, lines, memory, traces)
            edges = self._edges(heads, lines)
        return to_sbn(
            [
                Line(head, self._vocabulary.senses[sense], filled, own) if boxes_back(head) is None else Line(head)
                for head, sense, filled, own in zip(heads, senses, constants, edges, strict=True)
            ]
        )

    def _search(
        self, question: Question, style: Tensor, memory: Memory, candidates: CandidateBatch, limit: int
    ) -> _Draft:
        """Find the likeliest heads and patterns by beam search."""
        network, size = self._network, len(question.heads)
        backs = torch.nn.functional.pad(self._boxes_back, (0, size - len(self._boxes_back)), value=NOTHING)
        drafts, best = [_Draft()], _Draft(-math.inf)
        last, carried = memory.states.new_zeros(1, 1, WIDTH), (None, None)
        covered = anchors = memory.states.new_zeros(1, 1, memory.states.shape[1])
        while True:
            traces = trace(covered, anchors)
            states, carried = network.decode(last, style, memory, traces, carried)
            # Side by side, the drafts look to the copier like the lines of one DRS.
            listed, copied = network.head_copier(states.transpose(0, 1), memory, traces.transpose(0, 1), candidates)
            probabilities = _by_text(listed, copied, candidates, size).cpu().log().clamp(min=-100)
            for row, draft in zip(probabilities, drafts, strict=True):
                allowed = what_may_follow([question.heads[label] for label in draft.heads], limit)
                row += draft.score
                if allowed.end and row[END] > best.score:
                    best = draft._replace(score=float(row[END]))
                row[(backs > allowed.furthest_back) | (not allowed.concept)] = -math.inf
                row[[UNKNOWN, END]] = -math.inf
            totals, places = (probabilities + _LINE_REWARD).flatten().topk(min(_BEAM, probabilities.numel()))
            hopeful = totals > best.score - 2 * _LINE_REWARD
            if not hopeful.any():
                return best
            parents, labels = (places[hopeful] // size).tolist(), places[hopeful] % size
            heads, anchors = (
                x.transpose(0, 1) for x in network.embed(labels[None].to(style.device), memory, candidates)
            )
            patterns = network.pattern_scores(states[parents] + heads).argmax(-1)
            patterns[backs[labels] != NOTHING] = 0  # an opener has no constants
            last, covered = network.with_patterns(heads, patterns), covered[parents] + anchors
            carried = tuple(tuple(part[:, parents] for part in lstm) for lstm in carried)  # type: ignore[assignment]
            drafts = [
                _Draft(float(total), (*drafts[parent].heads, int(label)), (*drafts[parent].patterns, int(pattern)))
                for total, parent, label, pattern in zip(totals[hopeful], parents, labels, patterns, strict=True)
            ]

    def _filled(
        self,
        patterns: list[Pattern],
        question: Question,
        barred: list[int],
        batch: Example,
        lines: Tensor,
        memory: Memory,
        traces: Tensor,
    ) -> list[Pattern]:
        """Put a name or a number in each open place. Each span is copied once, the likeliest first."""
        listed, copied, candidates = self._network.values(batch, lines, memory, traces)
        start, end = candidates.spans[0].T
        values: dict[int, str] = {}
        while len(values) < listed.shape[1]:
            probabilities = _by_text(listed, copied, candidates, len(question.values))
            probabilities[:, barred] = probabilities[list(values)] = -1
            slot, label = divmod(int(probabilities.argmax()), len(question.values))
            values[slot] = question.values[label]
            if (matches := candidates.labels[0] == label).any():
                used = copied[0, slot].masked_fill(~matches, -math.inf).argmax()
                copied[..., (start < end[used]) & (start[used] < end)] -= 5
        in_order = (value for _, value in sorted(values.items()))
        return [tuple((role, next(in_order) if value == OPEN else value) for role, value in p) for p in patterns]

    def _edges(self, heads: list[str], lines: Tensor) -> list[tuple[tuple[str, int], ...]]:
        probabilities = self._network.edges(lines)[0].softmax(-1)
        probabilities[..., 0] = 0
        best, roles = (x.tolist() for x in probabilities.max(-1))
        candidates = (
            (best[source][target], source, self._vocabulary.roles[roles[source][target]], target)
            for source, head in enumerate(heads)
            for target in range(len(heads))
            if boxes_back(head) is None
        )
        return choose_edges(candidates, heads)


def _by_text(listed: Tensor, copied: Tensor, candidates: CandidateBatch, size: int) -> Tensor:
    """Return each text's probability over all ways to write it. The best candidate stands in for an unknown one."""
    probabilities = torch.nn.functional.pad(listed[0].exp(), (0, size - listed.shape[-1]))
    if copied.shape[-1]:
        probabilities.index_add_(1, candidates.labels[0], copied[0].exp())
        probabilities.scatter_add_(
            1, candidates.labels[0][copied[0].argmax(-1, keepdim=True)], probabilities[:, [UNKNOWN]]
        )
    return probabilities
