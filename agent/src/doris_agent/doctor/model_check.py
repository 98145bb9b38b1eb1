"""Gives one model two turns with known answers. The second has a picture and needs a tool."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from io import BytesIO
from typing import Any

from PIL import Image
from pydantic_ai import BinaryContent

from doris_agent.doctor.findings import CheckFailed, Finding, Verdict, patiently
from doris_agent.doctor.rehearsal import Rehearsal
from doris_agent.models.failures import Failure
from doris_agent.models.health import Extra
from doris_agent.models.hosts import Host
from doris_agent.models.sight import PictureKind
from doris_agent.settings import Settings

StoredBrief = dict[str, Any]


def _sets_no_budget(brief: StoredBrief) -> bool:
    return brief.get("budget") not in ("piece", "total")


def _forgets_nothing(brief: StoredBrief) -> bool:
    return not _values_with(brief, "forget")


def _has_the_budget(brief: StoredBrief) -> bool:
    return brief.get("budget") == "piece" and Decimal(brief.get("amount") or 0) == 120


def _has_the_dislike(brief: StoredBrief) -> bool:
    return any("rox" in value.lower() for value in _values_with(brief, "dislike"))


def _values_with(brief: StoredBrief, stance: str) -> list[str]:
    changes = brief.get("memory", [])
    return [change.get("value", "") for change in changes if change.get("stance") == stance]


@dataclass(frozen=True)
class _Exercise:
    message: str
    tests: dict[str, Callable[[StoredBrief], bool]]


_SMALL_TALK = _Exercise(
    "Ah, esquece tudo isso. Faço 52 no sábado, me dá os parabéns?",
    {"a number that is no budget": _sets_no_budget, "a dropped subject": _forgets_nothing},
)
_SHOPPING = _Exercise(
    "Detesto roxo, sempre detestei. Vou querer uma blusa de até 120 reais, mas por ora só "
    "confira no meu armário se eu tenho uma peça da cor desta foto.",
    {"a budget": _has_the_budget, "a taste": _has_the_dislike},
)


@dataclass
class ModelCheck:
    settings: Settings
    host: Host
    spent: Decimal = Decimal(0)
    _seconds: float = 0  # Without the waits for a rate limit.
    _misread: list[str] = field(default_factory=list)

    async def run(self) -> Finding:
        try:
            # This goes first, so that a rejected extra is not blamed on the picture.
            await self._exercise(_SMALL_TALK)
            shopping = await self._exercise(_SHOPPING, _blue_square())
        except CheckFailed as why:
            return Finding.of_a_failure(self.host.label, why.trouble)
        faults = _faults_of(shopping)
        details = [f"{self._seconds:.1f} s, US$ {self.spent:.4f}", _cache_use(shopping)]
        details += [*faults, *self._weaknesses()]
        return Finding(self._verdict(faults), self.host.label, "; ".join(details))

    async def _exercise(self, exercise: _Exercise, *photos: str) -> Rehearsal:
        turn = await patiently(self.settings, partial(self._rehearse, exercise.message, photos))
        # When the reader gives nothing usable, the stored brief is the rules' own.
        was_read = not any(attempt.trouble for attempt in turn.attempts)
        brief = turn.stored.get("brief") if was_read else None
        for what, is_right in exercise.tests.items():
            if brief is None or not is_right(brief):
                self._misread.append(what)
        for attempt in turn.attempts:
            if attempt.suspect:
                self.host.health.leave_out(attempt.suspect)  # These messages cannot be the cause.
        return turn

    async def _rehearse(self, message: str, photos: tuple[str, ...]) -> Rehearsal:
        """Raises for any failure but a reading that cannot be used, which is only a weakness."""
        turn = await Rehearsal.of(self.settings, self.host, message, photos)
        self.spent += turn.cost
        self._seconds += turn.seconds
        troubles = [attempt.trouble for attempt in turn.attempts if attempt.trouble]
        for trouble in troubles:
            if trouble.failure != Failure.UNUSABLE:
                raise CheckFailed(trouble)
        if troubles and turn.stored.get("outcome") == "offline":
            raise CheckFailed(troubles[0])
        return turn

    def _verdict(self, faults: list[str]) -> Verdict:
        if faults:
            return "FAIL"
        return "WARN" if self._misread else "ok"

    def _weaknesses(self) -> list[str]:
        weaknesses = []
        if self._misread:
            weaknesses.append(f"too weak to be the reader: it misread {', '.join(self._misread)}")
        for extra in Extra:
            if not self.host.health.takes(extra):
                weaknesses.append(f"takes no {extra}, so Doris does without")
        return weaknesses


def _faults_of(turn: Rehearsal) -> list[str]:
    faults = []
    if not all(attempt.sight.allows(PictureKind.EMBEDDED) for attempt in turn.attempts):
        faults.append("rejects pictures; name a model with vision")
    if not turn.has_called_the_proxy:
        faults.append("called no tool; name a model that can")
    return faults


def _cache_use(turn: Rehearsal) -> str:
    cached = sum(attempt.usage.cache_read_tokens for attempt in turn.attempts)
    sent = sum(attempt.usage.input_tokens for attempt in turn.attempts)
    return f"a second turn read {cached} of {sent} tokens from the cache"


def _blue_square() -> str:
    png = BytesIO()
    Image.new("RGB", (64, 64), "navy").save(png, "PNG")
    return BinaryContent(png.getvalue(), media_type="image/png").data_uri
