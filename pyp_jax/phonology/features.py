"""Feature tables, and the bit masks on which natural classes are computed."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pyp_jax.phonology.automatic import describe, sounds_like_vowel, standard_names
from pyp_jax.phonology.stress import SECONDARY, stress_of, unstressed

UNSPECIFIED = -1
_SYLLABIC = ("syl", "syll", "syllabic", "vowel", "vocalic")


def _automatic_row(segment: str, names: Sequence[str]) -> tuple[float, ...] | None:
    described = describe(segment)
    if described is None:
        return None
    if sounds_like_vowel(segment):
        described |= _stress_values(segment)
    return tuple(described.get(name, UNSPECIFIED) for name in names)


def _stress_values(vowel: str) -> dict[str, int]:
    mark = stress_of(vowel)
    return {"stress": int(bool(mark)), "secondary_stress": int(mark == SECONDARY)}


def _script(segment: str) -> str:
    """The first word of a letter's name in Unicode, such as CYRILLIC."""
    letter = unstressed(segment)[0]
    is_letter = unicodedata.category(letter)[0] in "LM"
    return unicodedata.name(letter, "").partition(" ")[0] if is_letter else ""


@dataclass(frozen=True)
class Features:
    """A value for each segment and feature.

    Attributes:
        names: The features.
        rows: Each segment's values: points on a scale (0 and 1 if binary), or `UNSPECIFIED`.
        levels: The points on each feature's scale, ascending.
        automatic: Whether the values come from IPA, so that new segments can get theirs.
    """

    names: tuple[str, ...]
    rows: dict[str, tuple[float, ...]]
    levels: tuple[tuple[float, ...], ...]
    automatic: bool = False

    @classmethod
    def from_rows(cls, names: Sequence[str], rows: dict[str, tuple[float, ...]]) -> "Features":
        """A table whose scales have just the values that occur."""
        columns = zip(*rows.values(), strict=True)
        levels = tuple(tuple(sorted(set(column) - {UNSPECIFIED})) for column in columns)
        return cls(tuple(names), dict(sorted(rows.items())), levels)

    @classmethod
    def from_ipa(cls, segments: Iterable[str]) -> "Features":
        """The features that tell these segments apart. Segments outside IPA have none."""
        segments = set(segments)
        described = {s: describe(s) for s in sorted(set(map(unstressed, segments)))}
        known = [values for values in described.values() if values]
        extra = sorted({name for values in known for name in values} - set(standard_names()))
        names = [n for n in standard_names() + extra if len({v.get(n) for v in known}) > 1]
        blank = (UNSPECIFIED,) * len(names)
        rows = {segment: _automatic_row(segment, names) or blank for segment in described}
        plain = cls(tuple(names), rows, ((0, 1),) * len(names), automatic=True)
        return plain.with_stress(segments, sounds_like_vowel)

    def syllabic(self) -> dict[str, bool]:
        """Whether each segment is a vowel; empty if the table has no such feature."""
        names = [name.lower() for name in self.names]
        column = next((names.index(name) for name in _SYLLABIC if name in names), None)
        return {} if column is None else {s: row[column] == 1 for s, row in self.rows.items()}

    def with_stress(self, segments: Iterable[str], is_vowel: Callable[[str], bool]) -> "Features":
        """This table with every vowel under each stress that these segments have, and under none.

        The features `stress` and, if that occurs, `secondary_stress` tell them apart.
        """
        stressed = set(filter(stress_of, segments))
        if not (marks := set(map(stress_of, stressed))):
            return self
        names = ["stress" if name.lower() == "stress" else name for name in self.names]
        needed = ["stress", "secondary_stress"] if SECONDARY in marks else ["stress"]
        kept = [column for column, name in enumerate(names) if name not in needed]
        rows = {segment: tuple(row[c] for c in kept) for segment, row in self.rows.items()}
        bearers = set(map(unstressed, stressed))
        found = {segment: row + (UNSPECIFIED,) * len(needed) for segment, row in rows.items()}
        for segment, row in rows.items():
            if segment in bearers or is_vowel(segment):
                plain = unstressed(segment)
                for vowel in (mark + plain for mark in ("", *marks)):
                    values = map(_stress_values(vowel).__getitem__, needed)
                    found[vowel] = (*rows.get(vowel, rows.get(plain, row)), *values)
        return replace(
            self,
            names=(*(names[column] for column in kept), *needed),
            rows=dict(sorted(found.items())),
            levels=(*(self.levels[column] for column in kept), *[(0, 1)] * len(needed)),
        )

    def without_values(self) -> "Features":
        """The same segments, with nothing in common."""
        return Features((), dict.fromkeys(self.rows, ()), ())

    def with_segments(self, segments: Iterable[str]) -> "Features":
        """This table, followed by those new segments whose features can be found.

        A space, a hyphen, and a letter of a script that the table has without features need none.
        """
        new = sorted(set(segments) - self.rows.keys()) if self.automatic else []
        found = {segment: _automatic_row(segment, self.names) for segment in new}
        if lacking := [segment for segment, row in found.items() if row is None]:
            scripts = {_script(s) for s in self.rows if describe(s) is None} - {""}
            harmless = [s for s in lacking if s in (" ", "-") or _script(s) in scripts]
            found |= dict.fromkeys(harmless, (UNSPECIFIED,) * len(self.names))
        rows = {segment: row for segment, row in found.items() if row is not None}
        return replace(self, rows=self.rows | rows)

    @cached_property
    def values(self) -> np.ndarray:
        """The table as an array of shape (segments, features)."""
        return np.array(list(self.rows.values()), float).reshape(len(self.rows), len(self.names))

    def bits(self) -> np.ndarray:
        """For each segment and each step of each scale: is it above the step, and is it below?

        What two classes share is then the AND of their bits, and a segment is in a class if it
        has all the class's bits. An unspecified value has neither bit.
        """
        columns = [np.zeros((len(self.rows), 0), bool)]
        for values, levels in zip(self.values.T[..., None], self.levels, strict=True):
            steps = np.array(levels[1:])
            columns += [values >= steps, (values < steps) & (values != UNSPECIFIED)]
        return np.hstack(columns)

    def ranges(self, bits: np.ndarray) -> list[tuple[int, float, float]]:
        """The feature, lowest value and highest value of each range that a class's bits set."""
        found, start, flags = [], 0, bits.tolist()
        for index, levels in enumerate(self.levels):
            steps = max(len(levels) - 1, 0)
            above = sum(flags[start : start + steps])
            below = sum(flags[start + steps : start + 2 * steps])
            if above or below:
                found.append((index, levels[above], levels[steps - below]))
            start += 2 * steps
        return found

    def vectors(self) -> np.ndarray:
        """Each segment as numbers from -1 to 1, with 0 where unspecified.

        Segments that the features leave identical each get a column of their own.
        """
        low, high = (np.array([(s or (0,))[end] for s in self.levels]) for end in (0, -1))
        scaled = np.where(high > low, 2 * (self.values - low) / np.maximum(high - low, 1e-9) - 1, 1)
        scaled = np.where(self.values == UNSPECIFIED, 0, scaled)
        rows = list(self.rows.values())
        tied = [index for index, row in enumerate(rows) if rows.count(row) > 1]
        return np.hstack([scaled, np.eye(len(rows))[:, tied]])

    def nearest(self, row: Sequence[float]) -> str:
        """The segment that differs from these values in the fewest features."""
        return list(self.rows)[int((self.values != row).sum(1).argmin())]
