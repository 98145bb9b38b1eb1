"""The limit on each person's turns in a minute."""

import tracemalloc
from dataclasses import dataclass

from doris_agent.turn.pace import Pace


@dataclass
class Watch:
    seconds: float = 0

    def __call__(self):
        return self.seconds


def test_one_persons_limit_is_theirs_alone():
    pace = Pace(turns_per_minute=2, now=Watch())

    admitted = [pace.admit(person) for person in ("ana", "ana", "ana", "bia")]

    assert admitted == [True, True, False, True]


def test_a_turn_counts_for_a_minute_and_a_refused_one_does_not_count():
    watch = Watch()
    pace = Pace(turns_per_minute=2, now=watch)

    admitted = {}
    for watch.seconds in (0, 30, 59, 60, 89, 90):
        admitted[watch.seconds] = pace.admit("ana")

    assert admitted == {0: True, 30: True, 59: False, 60: True, 89: False, 90: True}


def test_nothing_is_kept_of_people_who_have_left():
    watch = Watch()
    pace = Pace(turns_per_minute=2, now=watch)

    tracemalloc.start()
    for watch.seconds in range(20_000):
        pace.admit(f"person {watch.seconds}")
    bytes_kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert bytes_kept < 200_000
