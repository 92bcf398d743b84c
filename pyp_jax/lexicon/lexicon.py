"""The lexicon: pairs of a base and its inflected form, with all that is known of their sounds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from pyp_jax.phonology.coding import Code
from pyp_jax.phonology.features import Features
from pyp_jax.phonology.notation import Notation, Word
from pyp_jax.phonology.prosody import Prosody
from pyp_jax.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

MAX_LENGTH = 100
MAX_SEGMENTS = 5_000
MAX_TOKENS = 10**12


def _tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tuples(item) for key, item in value.items()}
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


@dataclass(frozen=True, repr=False)
class Lexicon:
    """Training data, a row for each pair. Make one with `read_lexicon`.

    Attributes:
        name: Where it came from.
        bases: The segments of each base.
        forms: The segments of each inflected form.
        counts: Each pair's tokens, or its relative frequency if any count is fractional.
        labels: Each base and form as shown to users.
        columns: Further values for each row: `class`, `cell`, and attributes such as gender.
        notation: How words are written.
        features: Covers every segment here.
        spelled: Whether a bare wug is English spelling.
        words: Uninflected words with their counts, to pre-train on.
        illegal: Sequences that the language forbids.
        repairs: Given phonological rules, in order.
        notes: How the source was read, and what was set aside.
    """

    name: str
    bases: tuple[Word, ...]
    forms: tuple[Word, ...]
    counts: tuple[float, ...]
    labels: tuple[tuple[str, str], ...]
    columns: dict[str, tuple[str, ...]]
    notation: Notation
    features: Features
    spelled: bool = False
    words: tuple[tuple[Word, float], ...] = ()
    illegal: tuple[Word, ...] = ()
    repairs: tuple[tuple[Word, Word], ...] = ()
    notes: tuple[str, ...] = field(default=(), compare=False)

    def __len__(self) -> int:
        return len(self.bases)

    def __hash__(self) -> int:
        return hash((self.bases, self.forms))

    def __repr__(self) -> str:
        return f"<Lexicon {self.summary()}>"

    @property
    def tokens(self) -> float:
        """The sum of the counts."""
        return float(np.sum(self.counts))

    @property
    def is_relative(self) -> bool:
        """Whether the counts are fractional, and so frequencies to sample from."""
        return bool((np.array(self.counts) % 1).any())

    @cached_property
    def code(self) -> Code:
        """Numbers the segments in the order of the feature table."""
        return Code(self.features.rows)

    @cached_property
    def analyses(self) -> dict[Any, Any]:
        """Where `morphology` keeps what it finds, so that a lexicon is analysed only once."""
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)}

    def coded_pairs(self) -> list[tuple[str, str]]:
        """Each base and form, coded."""
        encode = self.code.encode
        return list(zip(map(encode, self.bases), map(encode, self.forms), strict=True))

    def content_order(self) -> np.ndarray:
        """The rows sorted by content, so that random draws do not depend on a file's order."""
        columns = [self.columns.get(name, self.bases) for name in ("class", "cell")]
        keys = list(zip(self.bases, self.forms, self.counts, *columns, self.labels, strict=True))
        return np.array(sorted(range(len(self)), key=keys.__getitem__), int)

    def commonest_first(self) -> np.ndarray:
        """The rows by falling count, then by content."""
        order = self.content_order()
        return order[np.argsort(-np.array(self.counts)[order], kind="stable")]

    def take(self, rows: Sequence[int] | np.ndarray) -> "Lexicon":
        """The chosen rows. The notation and features stay those of the whole."""
        chosen = np.asarray(rows, int).tolist()

        def pick(column: Sequence[Any]) -> tuple[Any, ...]:
            return tuple([column[row] for row in chosen])

        return replace(
            self,
            bases=pick(self.bases),
            forms=pick(self.forms),
            counts=pick(self.counts),
            labels=pick(self.labels),
            columns={name: pick(column) for name, column in self.columns.items()},
        )

    def sample(self, tokens: float, seed: int = 0) -> "Lexicon":
        """The words that a learner hears in so many tokens, with how often each is heard."""
        if not 1 <= tokens <= MAX_TOKENS or tokens % 1:
            raise InputError(f"Tokens must be a whole number from 1 to {MAX_TOKENS:,}: {tokens}.")
        if not self.tokens:
            raise InputError(f"Every count in {self.name} is zero, so there is nothing to sample.")
        order = self.content_order()
        shares = np.array(self.counts)[order]
        heard = np.zeros(len(self))
        heard[order] = np.random.default_rng(seed).multinomial(int(tokens), shares / shares.sum())
        rows = np.flatnonzero(heard)
        return replace(self.take(rows), counts=tuple(heard[rows].tolist()))

    def summary(self) -> str:
        """One line on the size of the lexicon."""
        parts = [f"{len(self):,} pairs"]
        if self.is_relative:
            parts.append("relative frequencies")
        elif set(self.counts) != {1}:
            parts.append(f"{self.tokens:,.0f} tokens")
        for column, plural in (("class", "classes"), ("cell", "cells")):
            if (count := len(set(self.columns.get(column, ())))) > 1:
                parts.append(f"{count} {plural}")
        return f"{self.name}: {', '.join(parts)}, {len(self.features.rows)} segments"

    def to_frame(self) -> "pd.DataFrame":
        """The rows as a table, with words written in the lexicon's notation."""
        import pandas as pd

        words = {"base": self.bases, "form": self.forms}
        written = {name: list(map(self.notation.write, column)) for name, column in words.items()}
        return pd.DataFrame({**written, "count": self.counts, **self.columns})

    def to_json(self) -> str:
        """Everything, as text that `from_json` reads."""
        return json.dumps(
            self,
            default=lambda item: {f.name: getattr(item, f.name) for f in fields(item)},
            ensure_ascii=False,
        )

    @classmethod
    def from_json(cls, text: str) -> "Lexicon":
        """Undo `to_json`."""
        values = _tuples(json.loads(text))
        written, features = values.pop("notation"), Features(**values.pop("features"))
        prosody = Prosody(**written.pop("prosody", {}))
        return cls(**values, notation=Notation(**written, prosody=prosody), features=features)
