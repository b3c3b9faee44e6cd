"""Heuristics that tell a name from a sentence."""

import re

MAX_NAME_WORDS = 6

_GREETING_WORDS = "hi hello hey thanks thank cheers thoughts edit ps regards"
_SENTENCE_WORDS = (
    "i i'm i've i'd i'll im my me we our you your he he's she she's his her it it's its they "
    "this that these here here's there is are was were be been am has have had do does did not "
    "should would could can may might maybe if but so or for to from than instead about any what "
    "which who how why when also just too very really please no without at in on"
)
_NAME_PARTICLES = "the of and & de del der di du da la le van von al el bin"


def is_sentence(text: str) -> bool:
    """Return True if `text` reads as conversation. Title case, as in `We Are Legion`, does not."""
    words = _list_words(text)
    lowercase_words = {word.lower() for word in words}
    if text.endswith("?") or not lowercase_words.isdisjoint(_GREETING_WORDS.split()):
        return True
    if _is_title_case(words):
        return False
    return len(words) > MAX_NAME_WORDS or not lowercase_words.isdisjoint(_SENTENCE_WORDS.split())


def is_name(text: str, is_line_lowercase: bool = False) -> bool:
    """Return True if `text` could name a figure or a role: it is short and in title case."""
    words = _list_words(text)
    return (
        0 < len(words) <= MAX_NAME_WORDS
        and any(map(str.isalpha, text))
        and not is_sentence(text)
        and (is_line_lowercase or _is_title_case(words))
    )


def _list_words(text: str) -> list[str]:
    return re.findall(r"\w[\w'.-]*\w|\w", text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def _is_title_case(words: list[str]) -> bool:
    return all(not word[0].islower() or word in _NAME_PARTICLES.split() for word in words)
