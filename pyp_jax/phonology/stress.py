"""Stress, as a property of a vowel: the segment is the mark and then the vowel, as in ˈa."""

PRIMARY, SECONDARY = "ˈ", "ˌ"
STRESS = PRIMARY + SECONDARY


def stress_of(segment: str) -> str:
    """A segment's mark of primary or secondary stress; empty if it has none.

    >>> stress_of("ˈa"), stress_of("ˌaɪ"), stress_of("a")
    ('ˈ', 'ˌ', '')
    """
    return segment[0] if len(segment) > 1 and segment[0] in STRESS else ""


def unstressed(segment: str) -> str:
    """A segment without its stress.

    >>> unstressed("ˌaɪ"), unstressed("t")
    ('aɪ', 't')
    """
    return segment[1:] if stress_of(segment) else segment
