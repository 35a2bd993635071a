"""What postsan says of each global, from the JSON of `explain`."""

import json
from typing import NamedTuple


class Claim(NamedTuple):
    name: str
    extent: range  # In the input.
    redzone: int
    is_protected: bool
    catches_anything: bool
    is_moved: bool
    is_lent: bool
    group: int | None  # Shared by the globals that move as one.
    bounded_references: list[int]  # Addresses of instructions.


def read_claims(report: str) -> list[Claim]:
    """Also reads 0.1.0's report, in which all but the pinned globals move and none has bounds."""
    claims = []
    for entry in json.loads(report)["globals"]:
        start, state = int(entry["address"], 16), entry["state"]
        claims.append(Claim(
            name=entry["name"],
            extent=range(start, start + entry["size"]),
            redzone=entry["redzone"] or 0,
            is_protected=state == "protected",
            catches_anything=bool(entry.get("catches", entry["redzone"])),
            is_moved=entry["placement"] == "moved" if "placement" in entry else state != "pinned",
            is_lent=entry.get("lent", False),
            group=entry.get("group"),
            bounded_references=[int(text, 16) for text in entry.get("bounded_references", [])]))
    return claims
