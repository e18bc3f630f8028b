"""Beam search over many words at once, with the decoder's state carried from step to step."""

import math

import torch
from torch import Tensor
from torch.nn.functional import pad

from neural.examples import END
from neural.networks import Network

_HOPELESS = 15.0  # Nats below a word's best spelling.
_LETTERS_PER_LETTER, _MOST_LETTERS = 6, 100


@torch.no_grad()
def beam_search(
    network: Network, source: Tensor, start: int, allowed: Tensor, beam: int
) -> tuple[Tensor, Tensor]:
    """Find the best spellings (B, beam, T) of words (B, S), with log probabilities (B, beam).

    `allowed` lists the letters that may be written. Every prefix on the beam is also tried as a
    whole spelling, so finished ones take no room there. Places left empty have minus infinity.
    """
    words, device = len(source), source.device
    longest = min(_LETTERS_PER_LETTER * source.shape[1], _MOST_LETTERS)
    spellings = source.new_zeros(words, beam, longest + 1)
    log_probabilities = torch.full((words, beam), -math.inf, device=device)

    # These have a row for each word that is still open.
    open_words = torch.arange(words, device=device)
    memory, state = network.encode(source)
    prefixes, scores = source.new_full((words, 1, 1), start), torch.zeros(words, 1, device=device)
    ended, ended_scores = source.new_zeros(words, beam, 0), log_probabilities.clone()
    for length in range(longest + 1):
        logits, state = network.decode(prefixes[:, :, -1].reshape(-1, 1), memory, state)
        extended = scores[:, :, None] + logits.float().log_softmax(-1).view(*scores.shape, -1)
        ended = pad(ended, (0, 1))
        if length:
            ended_scores, kept = torch.cat([ended_scores, extended[:, :, END]], 1).topk(beam)
            whole = torch.cat([ended, pad(prefixes[:, :, 1:], (0, 1), value=END)], 1)
            ended = whole.take_along_dim(kept[:, :, None], 1)
        choices = extended[:, :, allowed].flatten(1)
        width = scores.shape[1]
        scores, chosen = choices.topk(min(beam, choices.shape[1]))
        parents, letters = chosen // len(allowed), allowed[chosen % len(allowed)]
        prefixes = torch.cat(
            [prefixes.take_along_dim(parents[:, :, None], 1), letters[..., None]], 2
        )
        rows = parents + width * torch.arange(len(parents), device=device)[:, None]

        # A longer spelling is never likelier than its prefix.
        to_beat = torch.maximum(ended_scores[:, -1], ended_scores[:, 0] - _HOPELESS)
        going = ((scores[:, 0] > to_beat) & (length < longest)).nonzero()[:, 0]
        if len(going) < len(open_words):
            spellings[open_words, :, : length + 1] = ended
            log_probabilities[open_words] = ended_scores
            if not len(going):
                break
            open_words, prefixes, scores, ended, ended_scores, rows = (
                part[going] for part in (open_words, prefixes, scores, ended, ended_scores, rows)
            )
            memory = tuple(part.index_select(0, going) for part in memory)
        state = tuple(part.index_select(0, rows.flatten()) for part in state)
    return spellings[:, :, : length + 1], log_probabilities
