"""A worker that stays behind turns new messages away. The benchmark has the timings."""

import pytest

from doris_agent.turn import phrases
from doris_agent.turn.workload import Workload

ON_TIME = [0.051]
LATE = [0.1]


@pytest.mark.parametrize(
    ("ticks", "running_turns", "is_too_high"),
    [
        pytest.param(ON_TIME * 20, 240, False, id="many turns that only wait"),
        pytest.param(ON_TIME * 20 + LATE * 5, 240, False, id="a burst"),
        pytest.param((LATE + ON_TIME * 9) * 20, 240, False, id="late now and then"),
        pytest.param(LATE * 20, 60, True, id="behind for good"),
        pytest.param((LATE * 3 + ON_TIME) * 20, 60, True, id="on time now and then"),
        pytest.param(LATE * 20, 5, False, id="a slow machine with few turns"),
        pytest.param(LATE * 500 + ON_TIME * 3, 240, False, id="caught up"),
    ],
)
def test_only_a_worker_that_stays_behind_is_too_busy(ticks, running_turns, is_too_high):
    workload = Workload()

    for seconds in ticks:
        workload.note_tick(took=seconds)

    assert workload.is_too_high(running_turns) == is_too_high


async def test_a_busy_worker_answers_at_once_and_does_no_work(start, monkeypatch):
    world = await start(hosted=True)
    monkeypatch.setattr(Workload, "is_too_high", lambda *_: True)

    turn = await world.say("tem camisa?")

    assert (turn.text, turn.calls, world.host.requests) == (phrases.CROWDED, [], [])
    assert (await world.export())["turns"] == []
