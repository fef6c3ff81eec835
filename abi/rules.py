"""Which differences between two sets of facts break a program that was built against the first."""

import re
from collections.abc import Iterator

from facts import FIXED, SIZED, Facts

# Loaders call the first four, which cl_loader_layers specifies. libkiln calls the last.
LAYER_SYMBOLS = {
    "clDeinitLayer",
    "clGetLayerInfo",
    "clInitLayer",
    "clInitLayerWithProperties",
    "kiln_layer_stand_aside",
}


def faults(facts: Facts) -> Iterator[str]:
    """What no release may have, whatever came before it."""
    for subject, value in facts.items():
        kind, name = subject.split(" ")
        is_layers = value == "libkiln-layer" and name in LAYER_SYMBOLS
        if kind == "symbol" and not is_layers and f"function {name}" not in facts:
            yield f"{value} exports {name}, which no public header declares as a function"
        if kind == "function" and f"symbol {name}" not in facts:
            yield f"{name} is declared, but no library exports it"


def size_and_growth(struct: str) -> tuple[int, str]:
    size, growth = struct.split(" bytes, ")
    return int(size), growth


def place_of(field: str) -> float:
    return float(field.removeprefix("at ").split(",")[0])


def is_used_by_value(name: str, facts: Facts) -> bool:
    return any(
        re.search(rf"\b{name}\b(?!( const)? \*)", value)
        for subject, value in facts.items()
        if subject.startswith(("function ", "inline ", "field ")) or "(" in value
        if not subject.startswith("macro ")
    )


def objection_to_field(struct: str, place: float, old: Facts) -> str | None:
    size, growth = size_and_growth(old[f"struct {struct}"])
    last = max(place_of(old[field]) for field in old if field.startswith(f"field {struct}."))
    if growth == FIXED:
        return f"{struct} neither begins with its size nor is made by Kiln only"
    if is_used_by_value(struct, old):
        return f"{struct} is passed or held by value"
    if place <= last:
        return "it is not at the end"
    if growth == SIZED and place < size:
        return f"old programs pass garbage in the padding below byte {size}"
    return None


def has_only_grown(before: str, now: str) -> bool:
    old_size, old_growth = size_and_growth(before)
    size, growth = size_and_growth(now)
    return growth == old_growth != FIXED and size > old_size


def breaks(old: Facts, new: Facts) -> Iterator[str]:
    for subject, before in old.items():
        now = new.get(subject)
        if now is None:
            yield f"{subject} is gone"
        elif now != before and not (subject.startswith("struct ") and has_only_grown(before, now)):
            yield f"{subject} was '{before}' and is '{now}'"
    for subject, now in new.items():
        field = re.match(r"field (\w+)\.", subject)
        if field and subject not in old and f"struct {field[1]}" in old:
            objection = objection_to_field(field[1], place_of(now), old)
            if objection:
                yield f"{subject} is new, but {objection}"
