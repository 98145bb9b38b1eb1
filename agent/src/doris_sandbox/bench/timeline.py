"""Turns drawn as an SVG timeline."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil

from doris_sandbox.chat import Exchange

Span = tuple[float, float]
_LEFT = 110
_WIDTH = 720
_LANE = 26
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
    height = block * len(turns) + 30
    scale = _WIDTH / seconds
    shapes = ['<rect width="100%" height="100%" fill="white"/>']
    for tick in range(0, seconds + 1, 5):
        x = _LEFT + tick * scale
        shapes.append(f'<path d="M{x:.0f} 30V{height - 25}" stroke="#ddd"/>')
        shapes.append(_label(x - 8, height - 8, f"{tick} s"))
    for index, (name, (exchange, model_calls)) in enumerate(turns.items()):
        shapes += _turn(name, exchange, model_calls, index * block, scale)
    size = f'viewBox="0 0 {_LEFT + _WIDTH + 30} {height}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *shapes, "</svg>\n"])


def _turn(
    name: str, exchange: Exchange, model_calls: Sequence[Span], top: int, scale: float
) -> Iterator[str]:
    moments = f"first word at {exchange.first_word:.1f} s, try-on at {exchange.try_on_card:.1f} s"
    yield _label(10, top + 22, f'<tspan font-weight="bold">{name}</tspan>: {moments}')
    for row, (lane, colour) in enumerate(_LANES.items(), 1):
        y = top + 8 + row * _LANE
        yield _label(10, y + 14, lane.partition("_")[0])
        for start, end in model_calls if lane == "model" else _spans_of(lane, exchange):
            x = _LEFT + (start - exchange.started) * scale
            size = f'width="{(end - start) * scale:.0f}" height="19"'
            yield f'<rect x="{x:.0f}" y="{y}" {size} rx="3" fill="{colour}"/>'


def _spans_of(tool: str, exchange: Exchange) -> list[Span]:
    calls = [call for call in exchange.calls if call.tool == tool]
    return [(call.started, call.ended or call.started) for call in calls]


def _label(x: float, y: float, text: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}">{text}</text>'
