"""Draws the README's chart of size against lookup time."""

import math
from pathlib import Path

from harness import measure, row
from static import FUSE

BITS = 16  # The rate is that of binary fuse with so many.
LEFT, RIGHT, TOP, BOTTOM = 60, 620, 50, 270


def text(x: float, y: float, words: object, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str = "#e5e7eb") -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}"/>'


def draw(points: dict[str, list[float]]) -> str:
    widest = math.ceil(max(bits for bits, _ in points.values()) / 2) * 2 + 4
    slowest = math.ceil(1.1 * max(time for _, time in points.values()) / 10) * 10

    def x(bits: float) -> float:
        return LEFT + (RIGHT - LEFT) * (bits - BITS + 2) / (widest - BITS + 2)

    def y(time: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * time / slowest

    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 320" width="640"'
        ' font-family="sans-serif" font-size="13" fill="#111827">',
        '<rect width="640" height="320" fill="white"/>',
        text(LEFT, 26, f"Nanoseconds a lookup among 2e8 keys, at a rate of 2^-{BITS}", "start"),
        text((LEFT + RIGHT) / 2, BOTTOM + 40, "Bits a key"),
    ]
    for time in range(0, slowest + 1, 10):
        parts += [line(LEFT, y(time), RIGHT, y(time)), text(LEFT - 8, y(time) + 4, time, "end")]
    parts += [text(x(bits), BOTTOM + 18, bits) for bits in range(BITS - 2, widest + 1, 2)]
    parts += [line(x(BITS), TOP, x(BITS), BOTTOM, "#6b7280")]
    parts += [text(x(BITS) - 5, TOP + 16, "the limit", "end")]
    for name, (size, pace) in points.items():
        colour, drop = ("#2563eb", 22) if name.startswith("Bitsieve") else ("#6b7280", -12)
        parts += [f'<circle cx="{x(size):.0f}" cy="{y(pace):.0f}" r="6" fill="{colour}"/>']
        parts += [text(x(size) - 6, y(pace) + drop, name, "start")]
    return "\n".join([*parts, "</svg>\n"])


def chart() -> None:
    points = measure(f"{FUSE} chart 2e8 {2**-BITS}")
    for name, (bits, time) in points.items():
        row(name, f"{bits:.3g} bits", f"{time:.3g} ns")
    (Path(__file__).parents[2] / "docs/size-and-speed.svg").write_text(draw(points))
