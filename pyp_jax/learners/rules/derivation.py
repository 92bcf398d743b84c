"""From wugs to forms, by the rules of a main change and perhaps of a front change."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pyp_jax.learners.coded import CodedWugs
from pyp_jax.learners.rules.book import RuleBook
from pyp_jax.learners.rules.fronts import marks
from pyp_jax.lexicon.classes import classes_of
from pyp_jax.lexicon.lexicon import Lexicon
from pyp_jax.mgl.grammar import Scores
from pyp_jax.mgl.testing import Outputs, best_rules
from pyp_jax.phonology.changes import Change, Kind, Pair
from pyp_jax.phonology.coding import Code
from pyp_jax.phonology.repairs import UnsettledError
from pyp_jax.runtime.errors import InputError

if TYPE_CHECKING:
    from pyp_jax.learners.rules.weighted_book import WeightedBook


class Strengths(NamedTuple):
    """The rules' scores, and the one by which they compete, for each weighting."""

    scores: Scores
    values: np.ndarray


class Derivation(NamedTuple):
    """One way to inflect a wug.

    Attributes:
        form: Coded.
        change: The main change.
        position: Where it is made.
        rules: The rule of each part under the first weighting, or -1.
        strength: Under each weighting, and 0 without a rule: the main rule's, times the front
            rule's share of the best front rule's.
    """

    form: str
    change: Change
    position: int
    rules: tuple[int, ...]
    strength: np.ndarray


@contextmanager
def settling(code: Code) -> Iterator[None]:
    """Report phonology that never ends in the user's own symbols."""
    try:
        yield
    except UnsettledError as error:
        word, target, result = ("".join(code.decode(s)) for s in (error.args[0], *error.args[1]))
        raise InputError(
            f"The phonological rule {target} → {result} never settles on {word}."
        ) from None


def choose(book: RuleBook, wugs: CodedWugs, strengths: Strengths) -> Outputs:
    """The best rule of each change: by strength, then by confidence, then by larger scope."""
    hits, scope, confidence = strengths.scores
    preferences = (
        [confidence, scope]
        if strengths.values is confidence
        else [strengths.values, confidence, scope]
    )
    return best_rules(book.grammar, wugs.words, wugs.bits, hits > 0, preferences)


def _derive(book: RuleBook, wugs: CodedWugs, strengths: Strengths) -> list[list[Derivation]]:
    outputs, training = choose(book, wugs, strengths), book.grammar.training
    kept = np.flatnonzero((outputs.rule >= 0).any(1))
    wug, change, position, rule = (column[kept] for column in outputs)
    values = np.take_along_axis(strengths.values, rule.clip(0), 0) if len(kept) else rule
    with settling(wugs.code):
        bases = [wugs.words[index] for index in wug.tolist()]
        forms = training.outputs(
            bases, change, position, training.phonology.for_segments(wugs.bits)
        )
    found: list[list[Derivation]] = [[] for _ in wugs.words]
    columns = wug.tolist(), forms, change.tolist(), position.tolist(), rule[:, 0].tolist()
    for index, form, number, at, best, strength in zip(
        *columns, np.where(rule >= 0, values, 0).clip(0), strict=True
    ):
        found[index].append(Derivation(form, training.changes[number], at, (best,), strength))
    return found


def derive(
    books: Sequence[RuleBook], wugs: CodedWugs, strengths: Sequence[Strengths]
) -> list[list[Derivation]]:
    """Every derivation of each wug by its best local rules. Several may give one form."""
    ways = [
        partial(_derive, book, strengths=own) for book, own in zip(books, strengths, strict=True)
    ]
    return combine(ways, wugs, books[0].lexicon, strengths[0].values.shape[1])


def combine(
    ways: Sequence[Callable[[CodedWugs], list[list[Derivation]]]],
    wugs: CodedWugs,
    lexicon: Lexicon,
    weightings: int,
) -> list[list[Derivation]]:
    """Each wug's main derivations, each with every front derivation if there is a second way."""
    mains = ways[0](wugs)
    if len(ways) == 1:
        return mains
    led = marks(list(map(wugs.code.decode, wugs.words)), lexicon)
    marked = wugs._replace(words=list(map(str.__add__, led, wugs.words)))
    combined = []
    for mark, own_mains, own_fronts in zip(led, mains, ways[1](marked), strict=True):
        # Some front is always needed, so the best costs nothing, and the rest count against it.
        # Where no rule applies, the front stays as it is.
        best = np.max([np.zeros(weightings), *(f.strength for f in own_fronts)], 0)
        fronts = [
            front._replace(strength=front.strength / best.clip(1e-12)) for front in own_fronts
        ]
        if not best.all():
            fronts.append(
                Derivation("", Change(mark, "", Kind.PREFIX), 0, (-1,), 1.0 * (best == 0))
            )
        combined.append(
            [
                main._replace(
                    form=front.change.apply(mark + main.form, 0),
                    rules=main.rules + front.rules,
                    strength=main.strength * front.strength,
                )
                for main in own_mains
                for front in fronts
                if (mark + main.form).startswith(front.change.old)
            ]
        )
    return combined


def change_labels(pairs: Sequence[Pair], lexicon: Lexicon) -> dict[Change, str]:
    """The commonest class of the rows that have each change."""
    uses = Counter(zip((pair.change for pair in pairs), classes_of(lexicon), strict=True))
    return dict(sorted(uses, key=lambda use: (uses[use], use)))


def reasons(
    books: "Sequence[RuleBook | WeightedBook]", derived: Sequence[tuple[str, Derivation]]
) -> list[str]:
    """Why each coded wug has its derivation."""
    texts = books[0].reasons([(word, derivation.rules[0]) for word, derivation in derived])
    fronted = [index for index, (_, d) in enumerate(derived) if d.rules[1:] and d.rules[1] >= 0]
    if fronted:
        fronts = books[1].reasons(
            [(derived[index][0], derived[index][1].rules[1]) for index in fronted]
        )
        for index, text in zip(fronted, fronts, strict=True):
            texts[index] += f", and at the front {text}"
    return texts
