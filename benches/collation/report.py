"""Turn the raw collation measurements into collation.json, a chart and Markdown tables.

usage: report.py RAW_FOLDER OUTPUT_FOLDER
"""

import json
import math
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

Times = dict[tuple[str, str, str], float]

SETS = {"ascii": "ASCII names", "latin": "Accented Latin", "cyrillic": "Cyrillic", "cjk": "CJK", "url": "URLs"}
BOTH = ("UNICODE", "UNICODE_CI")


class Case(NamedTuple):
    name: str
    ours: str
    baseline: str
    collations: tuple[str, ...]


CASES = [
    Case("compare-call", "compareCall", "compareSpark", BOTH),
    Case("compare-batch", "compareBatch", "compareSpark", BOTH),
    Case("compare-batch-strings", "compareBatch", "compareStrings", BOTH),
    Case("compare-icu4c", "compareC", "compareIcu4c", BOTH),
    Case("key-call", "keyCall", "keySpark", BOTH),
    Case("key-batch", "keyBatch", "keySpark", BOTH),
    Case("sort-million", "sortBatch", "sortSpark", BOTH),
    Case("contains", "containsCall", "containsSpark", ("UNICODE_CI",)),
    Case("lcase-compare-batch", "compareBatch", "compareSpark", ("UTF8_LCASE",)),
    Case("compare-icu-collator", "compareRust", "compareIcuCollator", BOTH),
    Case("key-icu-collator", "keyRust", "keyIcuCollator", BOTH),
    Case("compare-memcmp", "compareRust", "compareBytes", BOTH),
]

CHARTS = {
    "Compare": [
        ("compareSpark", "Spark", "#c0504d"),
        ("compareIcuCollator", "icu_collator", "#e8a33d"),
        ("compareStrings", "ICU4J on Strings", "#9c8bb5"),
        ("compareIcu4c", "ICU4C", "#8c8c8c"),
        ("compareCall", "Crampon, one call", "#7fb2dc"),
        ("compareBatch", "Crampon, batch", "#1f5f99"),
    ],
    "Sort key": [
        ("keySpark", "Spark", "#c0504d"),
        ("keyIcuCollator", "icu_collator", "#e8a33d"),
        ("keyCall", "Crampon, one call", "#7fb2dc"),
        ("keyBatch", "Crampon, batch", "#1f5f99"),
    ],
}


def read_times(raw: Path) -> tuple[Times, Times]:
    """Median nanoseconds per row on one thread, and on each of two."""
    samples: dict[int, dict[tuple[str, str, str], list[float]]] = {1: {}, 2: {}}
    for line in (raw / "native.jsonl").read_text().splitlines():
        row = json.loads(line)
        samples[1].setdefault((row["what"], row["set"], row["collation"]), []).append(row["time"])
    for file in raw.glob("jmh-*.json"):
        for row in json.loads(file.read_text()):
            key = (row["benchmark"].rsplit(".", 1)[1], row["params"]["set"], row["params"]["collation"])
            for fork in row["primaryMetric"]["rawData"]:
                samples[row["threads"]].setdefault(key, []).extend(fork)
    one, two = ({key: statistics.median(values) for key, values in samples[count].items()} for count in (1, 2))
    return one, two


def results(times: Times) -> list[dict[str, str | float]]:
    return [
        {
            "case": case.name,
            "set": name,
            "collation": collation,
            "ours_ns": times[case.ours, name, collation],
            "baseline_ns": times[case.baseline, name, collation],
            "speedup": times[case.baseline, name, collation] / times[case.ours, name, collation],
        }
        for case in CASES
        for collation in case.collations
        for name in SETS
    ]


def tables(times: Times, two_threads: Times) -> str:
    lines = ["| Case | Collation | " + " | ".join(SETS.values()) + " |", "|---|---|" + "---:|" * len(SETS)]
    for case in CASES:
        for collation in case.collations:
            pairs = [(times[case.baseline, name, collation], times[case.ours, name, collation]) for name in SETS]
            cells = [f"**{theirs / ours:.1f}x** {theirs:,.0f} / {ours:,.1f}" for theirs, ours in pairs]
            lines.append(f"| {case.name} | `{collation}` | " + " | ".join(cells) + " |")
    lines += ["", "| Operation | Throughput of two threads over one |", "|---|---:|"]
    lines += [f"| {key[0]} | {2 * times[key] / time:.2f}x |" for key, time in sorted(two_threads.items())]
    return "\n".join(lines) + "\n"


def chart(times: Times) -> str:
    """Horizontal bars on a logarithmic scale, one panel for each operation."""
    panel, bar, group = 470, 13, 96
    parts = [f'<rect width="{2 * panel}" height="{len(SETS) * group + 90}" fill="#fff"/>']

    def text(x: float, y: float, words: str, extra: str = "") -> None:
        parts.append(f'<text x="{x:.0f}" y="{y:.0f}" {extra}>{words}</text>')

    for left, (title, series) in zip((0, panel), CHARTS.items(), strict=True):
        text(left + 10, 20, f"{title} under UNICODE: ns per string, logarithmic", 'font-weight="bold" font-size="13"')
        for place, (what, label, colour) in enumerate(series):
            x, y = left + 10 + place % 3 * 150, 34 + place // 3 * 17
            parts.append(f'<rect x="{x}" y="{y}" width="11" height="11" fill="{colour}"/>')
            text(x + 16, y + 10, label)
            for row, name in enumerate(SETS):
                time = times[what, name, "UNICODE"]
                x, y, width = left + 105, 82 + row * group + place * bar, 90 * math.log10(time)
                parts.append(f'<rect x="{x}" y="{y}" width="{width:.0f}" height="{bar - 2}" fill="{colour}"/>')
                text(x + width + 4, y + 9, f"{time:,.0f}")
        for row, label in enumerate(SETS.values()):
            text(left + 10, 92 + row * group, label)
    size = f'width="{2 * panel}" height="{len(SETS) * group + 90}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    return "\n".join([opening, *parts, "</svg>\n"])


def main(raw: Path, output: Path) -> None:
    times, two_threads = read_times(raw)
    (output / "collation.json").write_text(json.dumps(results(times), indent=1))
    (output / "collation.svg").write_text(chart(times))
    (output / "collation.md").write_text(tables(times, two_threads))
    print(tables(times, two_threads))
    print("Opening, built in:", (raw / "open.jsonl").read_text(), sep="\n")
    print("Opening, host-matched, ms:", (raw / "open-matched.log").read_text(), sep="\n")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
