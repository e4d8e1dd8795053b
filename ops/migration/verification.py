"""Looks for a manifest's rows at the destination, and sets what is found beside what was to be expected."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain

from ops.migration.manifests import Digest, Manifest, scan
from ops.migration.rows import KEYS_SHOWN, Entry, Side, shown_key, unchanged_among
from schemas.errors import SetupError

NOISE = 100  # an estimate this small says nothing: a queue's table empties between two ANALYZEs


@dataclass
class Evidence:
    """`destination_rows` have one of the source's keys. `moved_before` were deleted by a run that this one resumes."""

    manifest: Manifest
    destination_rows: int = 0
    matching_rows: int = 0
    moved_before: int = 0
    digest: Digest = field(default_factory=Digest)
    missing_keys: list[str] = field(default_factory=list)
    differing_keys: list[str] = field(default_factory=list)

    @property
    def least_plausible(self) -> int:
        estimate = self.manifest.table.estimate or 0
        return estimate // 2 if estimate > NOISE else 0

    def compare(self, entries: list[Entry], found: list[tuple[Entry, str]]) -> None:
        matching = unchanged_among(found)
        self.destination_rows += len(found)
        self.matching_rows += len(matching)
        self.digest.add(its_hash for _, its_hash in found)
        if len(matching) < len(entries):
            present = {entry for entry, _ in found}
            for entry in entries:
                keys = self.differing_keys if entry in present else self.missing_keys
                if entry not in matching and len(keys) < KEYS_SHOWN:
                    keys.append(shown_key(self.manifest.table, entry[1:]))


def examine(destinations: list[Side], manifest: Manifest) -> Evidence:
    """Hashing is the server's work, so each connection takes a batch at a time."""
    if not manifest.table.key:
        return _examine_whole(destinations[0], manifest)
    evidence = Evidence(manifest)
    with ThreadPoolExecutor(len(destinations)) as pool:
        for start in range(0, len(manifest.extents), len(destinations)):
            batches = [manifest.batch(extent) for extent in manifest.extents[start : start + len(destinations)]]
            answers = pool.map(lambda side, entries: side.hashes(manifest.table, entries), destinations, batches)
            evidence.compare(list(chain(*batches)), list(chain(*answers)))
    return evidence


def allow_for_earlier_deletion(destination: Side, evidence: Evidence, copied: int) -> None:
    """A deletion that broke off left a small source, and the rest of the rows at the destination.

    It also left rows on both sides, or none at the source. Otherwise the destination's other rows are unrelated.
    """
    if copied < evidence.manifest.rows or not evidence.manifest.rows:
        with suppress(SetupError):  # the condition may name what only the source has
            evidence.moved_before = max(0, destination.count(evidence.manifest.table) - evidence.destination_rows)


def _examine_whole(destination: Side, manifest: Manifest) -> Evidence:
    """With no key to find a row by, the destination must hold these rows and no others."""
    evidence = Evidence(manifest)
    for entries in scan(destination, replace(manifest.table, where=None)):
        evidence.destination_rows += len(entries)
        evidence.digest.add(entry[0] for entry in entries)
    evidence.matching_rows = evidence.destination_rows if evidence.digest == manifest.digest else 0
    return evidence
