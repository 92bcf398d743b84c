"""Words as strings of one character per segment, which Python and NumPy both handle quickly."""

from collections.abc import Iterable, Sequence

from pyp_jax.phonology.notation import Word


class Code:
    """Numbers segments from 1 in the order given, and writes each as the character of its number.

    >>> code = Code(["a", "tʃ"])
    >>> code.encode(("tʃ", "a")) == chr(2) + chr(1), code.decode(chr(2))
    (True, ('tʃ',))
    """

    def __init__(self, segments: Iterable[str]) -> None:
        self.segments = list(segments)
        self._characters = {segment: chr(number) for number, segment in enumerate(self.segments, 1)}
        self._segments = {character: segment for segment, character in self._characters.items()}

    def covers(self, word: Sequence[str]) -> bool:
        """Whether every segment of the word has a number."""
        return all(segment in self._characters for segment in word)

    def encode(self, word: Sequence[str]) -> str:
        """The coded word."""
        return "".join(map(self._characters.__getitem__, word))

    def decode(self, coded: str) -> Word:
        """The segments of a coded word."""
        return tuple(map(self._segments.__getitem__, coded))
