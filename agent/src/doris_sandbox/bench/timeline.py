"""Turns drawn as an SVG timeline."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil

from doris_sandbox.chat import Exchange

Span = tuple[float, float]
_LEFT, _WIDTH, _LANE = 110, 720, 26
_LANES = {
    "model": "#7a5cc0",
    "search_by_text": "#3f8fbf",
    "garment_creation": "#d99a3d",
    "tryon": "#b8456b",
}


def timeline(turns: Mapping[str, tuple[Exchange, Sequence[Span]]]) -> str:
    """Each turn comes with the spans of its model calls."""
    seconds = ceil(max(exchange.events[-1]["at"] for exchange, _ in turns.values()))
    block = _LANE * (len(_LANES) + 2)
    height, scale = block * len(turns) + 30, _WIDTH / seconds
    shapes = ['<rect width="100%" height="100%" fill="white"/>']
    for tick in range(0, seconds + 1, 5):
        x = _LEFT + tick * scale
        shapes += [
            f'<path d="M{x:.0f} 30V{height - 25}" stroke="#ddd"/>',
            _label(x - 8, height - 8, f"{tick} s"),
        ]
    for index, (name, (exchange, model_calls)) in enumerate(turns.items()):
        shapes += _turn(name, exchange, model_calls, index * block, scale)
    size = f'viewBox="0 0 {_LEFT + _WIDTH + 30} {height}" font-family="sans-serif" font-size="13"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>\n' + "\n".join(shapes) + "\n</svg>\n"


def _turn(
    name: str, exchange: Exchange, model_calls: Sequence[Span], top: int, scale: float
) -> Iterator[str]:
    word, card = exchange.first_word, exchange.try_on_card
    yield _label(
        10,
        top + 22,
        f'<tspan font-weight="bold">{name}</tspan>: first word at {word:.1f} s, try-on at {card:.1f} s',
    )
    for row, (lane, colour) in enumerate(_LANES.items(), 1):
        y = top + 8 + row * _LANE
        spans = [
            (call.started, call.ended or call.started)
            for call in exchange.calls
            if call.tool == lane
        ]
        yield _label(10, y + 14, lane.partition("_")[0])
        for start, end in spans or model_calls:
            x, width = _LEFT + (start - exchange.started) * scale, (end - start) * scale
            yield f'<rect x="{x:.0f}" y="{y}" width="{width:.0f}" height="19" rx="3" fill="{colour}"/>'


def _label(x: float, y: float, text: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}">{text}</text>'
