"""Any text as LaTeX source that prints it, under any engine and with no package."""

import re
import unicodedata

from statkern._reports.characters import visible

_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho varsigma sigma tau
    upsilon phi chi psi omega"""
_SYMBOLS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # After a row's \\, a bracket or star would be read as its option. The rest would join into ligatures.
    **{character: f"{{{character}}}" for character in "[]*'"},
    **{chr(0x3B1 + k): f"$\\{name}$" for k, name in enumerate(_GREEK.split()) if name != "omicron"},
    **{
        chr(0x391 + k): f"$\\{name.title()}$" for k, name in enumerate(_GREEK.split()) if chr(0x391 + k) in "ΓΔΘΛΞΠΣΦΨΩ"
    },
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "−": "$-$",
    "µ": r"$\mu$",
    "²": "$^2$",
    "†": r"$\dagger$",
    "→": r"$\to$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "–": "{--}",
    "—": "{---}",
    "‘": "{`}",
    "’": "{'}",
    "“": "{``}",
    "”": "{''}",
    "…": r"\dots{}",
    "\xa0": "~",
    **dict(zip("ßæÆœŒøØłŁ", (f"\\{name}{{}}" for name in "ss ae AE oe OE o O l L".split()), strict=True)),  # noqa: SIM905
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_NUMBER = r"[-+]?(?:\d[\d,]*\d|\d)(?:\.\d+)?(?:e[-+]\d+)?"
_FORMULA = re.compile(
    rf"\b((?:p|n|alpha) [=<] {_NUMBER})(?!\w)|(?<![^\s(])([-+](?:\d+(?:\.\d+)?(?:e[-+]\d+)?(?!\w)|(?= )))"
)
_NUMERIC_CELL = re.compile(r"(?:[-+\d.,<±()\[\] ]|(?<=\d)e[-+]|inf)+")


def escape(text: str) -> str:
    """A name, character for character."""
    escaped = "".join(map(_character, unicodedata.normalize("NFC", visible(text))))
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)


def prose(text: str) -> str:
    """A sentence, with its signed numbers and statements such as ``p = 0.01`` set as mathematics."""
    pieces = _FORMULA.split(re.sub(r"(?<=[ =(\[])'(?=\S)", "‘", text))
    return "".join(f"${_mathematics(piece)}$" if k % 3 else escape(piece) for k, piece in enumerate(pieces) if piece)


def figure(text: str, bold: bool) -> str:
    """The cell of a numeric column."""
    if not _NUMERIC_CELL.fullmatch(text):
        return f"\\textbf{{{escape(text)}}}" if bold else escape(text)
    mean, _, sd = map(_mathematics, text.partition(" ± "))
    mean = f"\\mathbf{{{mean}}}" if bold else mean
    return f"${mean}\\,{{\\scriptstyle\\pm {sd}}}$" if sd else f"${mean}$"


def _mathematics(text: str) -> str:
    text = re.sub(r"e\+?(-?)0*(\d+)", r"{\\times}10^{\1\2}", text)
    text = re.sub(r",(?=\d)", "{,}", text)
    return text.replace("alpha", r"\alpha").replace("inf", r"\infty")


def _character(character: str) -> str:
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if character.isascii():
        return character
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    # pdfLaTeX stops at a character that it has no glyph for, so there the code point is printed in its place.
    return f"\\ifdefined\\Umathchar {character}\\else{{[U+{ord(character):04X}]}}\\allowbreak\\fi{{}}"
