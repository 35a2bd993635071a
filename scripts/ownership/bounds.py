"""Compares protection in place with the truth: valid code must not trip a bound or meet poison."""

from collections import defaultdict
from enum import Enum
from typing import Iterator, NamedTuple

from .claims import Claim
from .elf import STT_FUNC
from .fields import PAGE
from .inputs import InputSection
from .moves import Moves
from .ranges import RangeMap, holds, meets, shifted
from .truth import Reference, Truth

# A first access is reported only this near to the end of the global that was expected.
REPORTED_BYTES = 32


class Outcome(Enum):
    """From best to worst."""

    RIGHT = 0
    UNJUDGED = 1
    GIVES_WAY = 2
    TRIPS = 3


class Finding(NamedTuple):
    outcome: Outcome
    text: str = ""


class Use(NamedTuple):
    extent: range
    name: str
    is_certain: bool = True


def may_be_padding(truth: Truth, section: InputSection, piece: range) -> bool:
    """Whether these are zeros that only align what follows. An end pointer or a biased base may
    point into those."""
    alignment = min(piece.stop & -piece.stop, section.alignment)
    return (piece.stop < section.extent.stop and len(piece) < alignment
            and not any(truth.linked.bytes_at(piece.start, len(piece))))


def unnamed_uses(truth: Truth) -> Iterator[Use]:
    """Unnamed bytes are in use from each address that points into them up to the next."""
    pointed_at: dict[InputSection, dict[int, bool]] = defaultdict(dict)  # Whether it is accessed.
    for reference in truth.references:
        meaning, address = reference.meaning, reference.address
        if reference.field is PAGE:  # Its low part says whether it is accessed.
            continue
        if meaning.section:
            addresses = pointed_at[meaning.section]
            addresses[address] = addresses.get(address, False) or not reference.is_taken
        elif not meaning.owner:
            yield Use(meaning.extent, meaning.name)
    for section, addresses in pointed_at.items():
        for span in section.unnamed:
            starts = sorted(address for address in addresses if address in span)
            for piece in map(range, starts, [*starts[1:], span.stop]):
                yield Use(piece, f"unnamed data of {section.name}",
                          addresses[piece.start] or not may_be_padding(truth, section, piece))


class Bounds:
    def __init__(self, truth: Truth, moves: Moves, claims: list[Claim]) -> None:
        self._truth, self._moves, self._claims = truth, moves, claims
        self._by_place = {reference.place: reference for reference in truth.references}
        self._taken = RangeMap((r.meaning.extent, r) for r in truth.references
                               if r.is_taken and not r.meaning.section)
        given_up = RangeMap((c.extent, c.extent) for c in claims if c.is_lent or c.is_moved)
        functions = [symbol for symbol in truth.linked.symbols
                     if symbol.type == STT_FUNC and symbol.section]
        uses = {Use(symbol.extent, symbol.name) for symbol in truth.linked.globals + functions
                if not any(holds(free, symbol.extent) for free in given_up.meeting(symbol.extent))}
        unnamed = set(unnamed_uses(truth))
        uses |= {use for use in unnamed if not moves.shift_at(use.extent.start)}
        self._uses = RangeMap((use.extent, use) for use in uses)
        unnamed |= {Use(symbol.extent, symbol.name) for symbol in truth.linked.globals}
        self._uses_before_moves = RangeMap((use.extent, use) for use in unnamed)
        self._group_ends = {claim.group: claim.extent.stop
                            for claim in sorted(claims, key=lambda claim: claim.extent.stop)}

    def findings(self) -> Iterator[Finding]:
        """One for each bounded reference, each lent global, and each redzone that lies in
        place or within a group."""
        for claim in self._claims:
            for address in claim.bounded_references:
                yield self._of_instruction(claim, address)
            if claim.redzone and not claim.is_moved:
                yield self._of_redzone(claim, self._uses)
            elif claim.redzone and claim.group is not None and \
                    claim.extent.stop < self._group_ends[claim.group]:
                yield self._of_redzone(claim, self._uses_before_moves)
            if claim.is_lent:
                yield self._of_loan(claim)

    def _of_instruction(self, claim: Claim, address: int) -> Finding:
        """An instruction that stores an address at another has two fields; either will do."""
        instruction = self._truth.code.instruction_at(address)
        found = [self._of_reference(claim, self._by_place[place])
                 for place in instruction if place in self._by_place]
        return min(found, key=lambda finding: finding.outcome.value, default=Finding(
            Outcome.UNJUDGED, f"the instruction at {address:#x} has no relocation"))

    def _of_reference(self, claim: Claim, reference: Reference) -> Finding:
        meaning = reference.meaning
        text = (f"the field at {reference.place:#x} means {meaning.name}, "
                f"but has the bounds of {claim.name}")
        if not meaning.extent or meaning.section and holds(meaning.extent, claim.extent):
            return Finding(Outcome.UNJUDGED, text)
        if holds(claim.extent, meaning.extent):
            return Finding(Outcome.RIGHT)
        end = claim.extent.stop + self._moves.shift_at(claim.extent.start)
        meant = shifted(meaning.extent, self._moves.shift_at(meaning.extent.start))
        trips = meets(meant, range(end, end + REPORTED_BYTES))
        return Finding(Outcome.TRIPS if trips else Outcome.GIVES_WAY, text)

    def _of_redzone(self, claim: Claim, uses: RangeMap[Use]) -> Finding:
        covered = uses.meeting(range(claim.extent.stop, claim.extent.stop + claim.redzone))
        use = max(covered, key=lambda use: (use.is_certain, use.name), default=None)
        if not use:
            return Finding(Outcome.RIGHT)
        return Finding(Outcome.TRIPS if use.is_certain else Outcome.UNJUDGED,
                       f"the redzone of {claim.name} covers {use.name} at {use.extent.start:#x}")

    def _of_loan(self, claim: Claim) -> Finding:
        if reference := next(self._taken.meeting(claim.extent), None):
            return Finding(Outcome.TRIPS, f"{claim.name} is lent, "
                           f"but the field at {reference.place:#x} takes its address")
        section = self._truth.section_at(claim.extent.start)
        if section and section in self._truth.indivisible:
            return Finding(Outcome.UNJUDGED,
                           f"{claim.name} is lent, and an address means a part of {section.name}")
        return Finding(Outcome.RIGHT)
