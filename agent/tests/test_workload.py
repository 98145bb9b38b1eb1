"""A worker that stays behind turns new messages away. The benchmark has the timings."""

import pytest

from doris_agent.turn import phrases
from doris_agent.turn.workload import Workload

ON_TIME = 0.001
LATE = 0.1


def load_after(latenesses):
    """Returns the load after a tick every tenth of a second, and the time by then."""
    load = Workload()
    for number, lateness in enumerate(latenesses):
        load.note_tick(due=number / 10, came=number / 10 + lateness)
    return load, len(latenesses) / 10


@pytest.mark.parametrize(
    ("latenesses", "running_turns", "is_too_high"),
    [
        pytest.param([ON_TIME] * 20, 240, False, id="many turns that only wait"),
        pytest.param([ON_TIME] * 20 + [LATE] * 3, 240, False, id="a burst"),
        pytest.param([LATE] * 20, 60, True, id="behind for good"),
        pytest.param([LATE] * 20, 5, False, id="a slow machine with few turns"),
        pytest.param([LATE] * 20 + [ON_TIME], 240, False, id="caught up"),
    ],
)
def test_only_a_worker_that_stays_behind_is_too_busy(latenesses, running_turns, is_too_high):
    load, now = load_after(latenesses)

    assert load.is_too_high(running_turns, now) == is_too_high


async def test_a_busy_worker_answers_at_once_and_does_no_work(start, monkeypatch):
    world = await start(hosted=True)
    monkeypatch.setattr(Workload, "is_too_high", lambda *_: True)

    turn = await world.say("tem camisa?")

    assert (turn.text, turn.calls, world.host.requests) == (phrases.CROWDED, [], [])
    assert (await world.export())["turns"] == []
