"""Estimates follow the text's vocabulary, and not only its length."""

from random import Random

import pytest

import smt
from aligner.pipeline import memory_estimates
from bitext import UserError
from bitext.runtime.memory_budget import MIB
from bitext.runtime.workers import Workers


def test_a_budget_that_suits_prose_is_refused_for_as_many_words_that_all_differ():
    random = Random(0)
    words = ["".join(random.choices("bdfgklmnprst", k=7)) for _ in range(100_000)]

    def lines(vocabulary):
        return [" ".join(random.choices(vocabulary, k=20)) for _ in range(5_000)]

    options = {"method": "statistical", "languages": "fr,de", "memory": "450M"}
    assert len(smt.align(lines(words[:50]), lines(words[50:100]), **options)) == 5_000
    with pytest.raises(UserError, match="--memory allows"):
        smt.align(lines(words), lines(words), **options)


def test_threads_leave_room_for_the_part_that_is_being_written():
    def threads(budget):
        return memory_estimates.fitting(Workers(8, memory=budget * MIB), 0).threads

    assert [threads(budget) for budget in (320, 360, 400, 440, 4000)] == [1, 1, 2, 3, 8]
