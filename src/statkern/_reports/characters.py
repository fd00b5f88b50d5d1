"""Make a user's text safe to show, and measure and wrap it in terminal columns."""

import re
import unicodedata

# Controls, invisible formatting (which includes overrides of the writing direction), surrogates, line separators.
_HIDDEN = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_JOINERS = "\u200c\u200d"  # part of the spelling of Persian and Indic words, and of emoji
_EMOJI_FORM = "\ufe0f"  # widens the character before it


def visible(text: str) -> str:
    r"""The text on one line, with each control character spelled out, as in ``\n`` or ``\x1b``."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in _HIDDEN and c not in _JOINERS else c for c in text)


def width(text: str) -> int:
    """The terminal columns that visible text takes."""
    return len(text) if text.isascii() else sum(map(_columns, text))


def pad(text: str, room: int, flush_right: bool) -> str:
    """Visible text with the spaces that fill `room` columns."""
    padding = " " * (room - width(text))
    return padding + text if flush_right else text + padding


def wrap(text: str, room: int) -> list[str]:
    """Break visible text into lines of at most `room` columns, at spaces if possible, but not inside ``p = 0.01``."""
    if width(text) <= room:
        return [text]
    lines: list[str] = []
    for word in re.split(r"(?<! [=<]) (?![=<] )", text):
        if lines and width(lines[-1]) + 1 + width(word) <= room:
            lines[-1] += f" {word}"
        else:
            lines += _break_word(word, room)
    return lines


def _break_word(word: str, room: int) -> list[str]:
    pieces, start, used, seam = [], 0, 0, 0
    for position, character in enumerate(word):
        used += _columns(character)
        if used > room and position > start:
            end = seam if seam - start > room // 2 else position
            pieces.append(word[start:end])
            start, used = end, width(word[end : position + 1])
        if character in "-_/ ":
            seam = position + 1
    return [*pieces, word[start:]]


def _columns(character: str) -> int:
    if character != _EMOJI_FORM and unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
