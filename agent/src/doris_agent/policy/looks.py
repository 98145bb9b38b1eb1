"""Which of a person's looks a message is about."""

from collections import Counter
from collections.abc import Sequence

from doris_agent.catalog.item import Item
from doris_agent.policy.rack import Rack
from doris_agent.text import stems

_MOST_PICTURED = 3
_MOST_LISTED = 8
_NO_CLUE = stems("look try com para pra uma que meu minha dos das", shortest=3)


def looks_to_picture(rack: Rack, ids: Sequence[str] = (), about: str = "") -> list[Item]:
    """Those of `ids`, which are looks or tried pieces; else the one described, and the latest."""
    if asked_for := looks_of(rack, ids):
        return asked_for
    tried_here = looks_of(rack, list(rack.situation.try_ons))
    latest = tried_here or list(rack.found.looks or ())[:1]
    return list(dict.fromkeys([*_described(rack, about)[:1], *latest]))


def looks_to_list(rack: Rack, pictured: Sequence[Item], about: str = "") -> list[Item]:
    """The newest, and the older ones that bear on the message. Newest first."""
    looks = rack.found.looks or ()
    chosen = {*looks[:_MOST_LISTED], *_described(rack, about)[: _MOST_LISTED // 2], *pictured}
    return [look for look in looks if look in chosen]


def _described(rack: Rack, about: str) -> list[Item]:
    """The looks that share words with the message, best first. A rare word says more."""
    looks = rack.found.looks or ()
    asked = stems(f"{about} {rack.situation.message.text[:600]}", shortest=3) - _NO_CLUE
    shared = {look: asked & stems(look.name, shortest=3) for look in looks}
    commonness = Counter(word for words in shared.values() for word in words)
    matching = [look for look in looks if shared[look]]
    return sorted(matching, key=lambda look: -sum(1 / commonness[word] for word in shared[look]))


def looks_of(rack: Rack, ids: Sequence[str]) -> list[Item]:
    known = [rack.known[key] for key in map(rack.id_meant, ids) if key in rack.known]
    looks = [_look_with(item, rack.found.looks or ()) for item in known[-_MOST_PICTURED:]]
    return [look for look in looks if look]


def _look_with(item: Item, looks: Sequence[Item]) -> Item | None:
    """The proxy describes a product's try-on as "Try-on: NAME"."""
    for look in looks:
        if look.id == item.id or item.id in look.worn or look.name.endswith(f": {item.name}"):
            return look
    return None
