"""Translating ordinary text with a model folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bitext.errors import UserError
from bitext.shards import Progress, no_progress
from bitext.text import PathLike, TextSource, name_of, read_lines
from bitext.vocabulary import TokenizedText, in_blocks
from smt.decoder import DEFAULT_POP_LIMIT, Decoder, Derivations, Job, Token
from smt.decoder.binary import load_model
from smt.mosesfiles.config import Kind, read_config
from smt.mosesfiles.escaping import escape_fully, unescape
from smt.preparation.texts import token_lists
from smt.translation.folder import find_config, is_ours, load_preparers
from smt.translation.unknown import UnknownWords

MAX_TOKENS = 2_000
_LINES_AT_A_TIME = 5_000


@dataclass(frozen=True)
class Candidate:
    """One entry of an n-best list. Links join the model's tokens, source first."""

    line: int
    text: str
    tokens: list[str]
    features: dict[str, tuple[float, ...]]
    score: float
    links: list[tuple[int, int]]

    def in_moses_format(self) -> str:
        features = " ".join(
            " ".join([f"{name}=", *(f"{value + 0:g}" for value in values)])
            for name, values in self.features.items()
        )
        links = " ".join(f"{source}-{target}" for source, target in self.links)
        fields = self.line, " ".join(self.tokens), features, f"{self.score:g}", links
        return " ||| ".join(map(str, fields))


class Translator:
    """A model that is loaded once and used many times: a folder of ours, or Moses' `moses.ini`."""

    def __init__(
        self,
        model: PathLike,
        *,
        unknown: str = "translit",
        pop_limit: int = DEFAULT_POP_LIMIT,
        distortion_limit: int | None = None,
        translit_backend: str | None = None,
        translit_model: PathLike | None = None,
        binarize: bool = False,
        threads: int | None = None,
    ) -> None:
        path = find_config(model)
        config = read_config(path)
        if distortion_limit is not None:
            config = replace(config, distortion_limit=distortion_limit)
        self._is_ours = is_ours(path.parent)
        self.source, self.target = load_preparers(path.parent)
        self.decoder = Decoder(load_model(config, path.parent, binarize), pop_limit, threads)
        target_words = self.decoder.model.table.text.target_words
        self._unknown = UnknownWords(
            self.target, target_words, unknown, translit_backend, translit_model
        )

    def translate(self, text: TextSource, encoding: str = "utf-8") -> list[str]:
        """One translation for each line of a file or list."""
        return list(self.stream(text, encoding))

    def stream(
        self, text: TextSource, encoding: str = "utf-8", progress: Progress = no_progress
    ) -> Iterator[str]:
        """Like `translate`, but holds only some thousands of lines at a time."""
        for _, job, found in self._decode(text, encoding, 1, progress):
            yield from self.target.restore(
                [found.words_of(n, job) for n in range(len(found.lines))]
            )

    def nbest(
        self, text: TextSource, size: int, encoding: str = "utf-8", progress: Progress = no_progress
    ) -> Iterator[Candidate]:
        """Up to `size` distinct translations of each line, best first."""
        model = self.decoder.model
        for first_line, job, found in self._decode(text, encoding, size, progress):
            lines = np.repeat(found.lines, np.diff(found.bounds)).tolist()
            tokens = [found.words_of(number, job) for number in range(len(lines))]
            for number, restored in enumerate(self.target.restore(tokens)):
                features = model.config.split(found.features[number])
                yield Candidate(
                    first_line + lines[number],
                    restored,
                    tokens[number],
                    {f.name: values for f, values in features if f.kind != Kind.UNKNOWN},
                    float((found.features[number] * model.config.weights).sum()),
                    found.links_of(number, model.table),
                )

    def job(self, lines: Sequence[str], name: str = "the input", first_line: int = 0) -> Job:
        """Prepare lines for `decoder`. Messages count them from `first_line`."""
        prepared = self.source.prepare(TokenizedText.from_lines(lines))
        check_lengths(prepared.text, name, first_line)
        sentences = [
            list(map(Token if self._is_ours else self._moses_token, words, written))
            for words, written in zip(*map(token_lists, prepared[:2]), strict=True)
        ]
        return Job.of(self.decoder.model, sentences, self._unknown)

    def _moses_token(self, word: str, written: str) -> Token:
        """Moses' users may have escaped their corpus or not, and their input or not."""
        plain = unescape(written)
        known = self.decoder.model.table.source_ids
        return Token(
            next((w for w in (written, escape_fully(plain), plain) if w in known), word), plain
        )

    def _decode(
        self, text: TextSource, encoding: str, size: int, progress: Progress
    ) -> Iterator[tuple[int, Job, Derivations]]:
        done = 0
        for batch in in_blocks(read_lines(text, encoding), _LINES_AT_A_TIME):
            job = self.job(batch, name_of(text), done)
            for found in self.decoder.decode(job, self.decoder.model.config.weights, size):
                progress("translating", done + found.lines.stop, done + len(batch))
                yield done, job, found
            done += len(batch)


def check_lengths(text: TokenizedText, name: str, first_line: int = 0) -> None:
    lengths = np.diff(text.bounds)
    if len(long := np.flatnonzero(lengths > MAX_TOKENS)):
        raise UserError.at(
            name,
            first_line + long[0] + 1,
            f"{lengths[long[0]]:,} tokens, where the limit is {MAX_TOKENS:,}. "
            "Put one sentence on a line",
        )
