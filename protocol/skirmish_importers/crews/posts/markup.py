"""Conversion of a post in Markdown, BBCode or plain text to lines without their markup."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import category

from markdown_it import MarkdownIt

from skirmish_importers.crews.limits import MAX_POST_CHARACTERS
from skirmish_importers.crews.normalization import DATE_REGEX, TIME_REGEX, normalize_text
from skirmish_rules.quoting import quote_value

MAX_QUOTED_LINE_LENGTH = 120

BBCODE_PATTERN = re.compile(
    r"\[/?(?:[bius]|strike|size|colou?r|font|center|left|right|indent|quote|spoiler|code|pre|list"
    r"|[uo]l|li|url|img|table|t[rdh]|h[1-6r]|heading|sub|sup)(?:[= ][^\[\]\n]{0,200})?\]",
    re.IGNORECASE,
)
_BBCODE_ROW_PATTERN = re.compile(r"\[tr\]((?:(?!\[/?tr\]).)*+)\[/tr\]", re.IGNORECASE | re.DOTALL)
_BBCODE_ITEM_PATTERN = re.compile(r"(?=\[\*\]|\[li\])|\[br\]|(?<=\[/tr\])", re.IGNORECASE)
_DISCORD_MARKUP_PATTERN = re.compile(r"<a?:\w+:\d+>|(?<!\S):[a-z][a-z0-9_]+:(?!\w)|^-# ")
_CHAT_PREFIX_PATTERN = re.compile(
    rf"^\u200e?(?:\[(?:{DATE_REGEX},? )?{TIME_REGEX}(?:, {DATE_REGEX})?\]"
    rf"|{DATE_REGEX},? {TIME_REGEX} -) [^:]{{1,40}}: "
)
"""Matches the timestamp and the sender before a message that is copied from a chat."""
_QUOTE_MARKER_PATTERN = re.compile(r"^(?: {0,3}>+ ?)++", re.MULTILINE)
_TABLE_LINE_PATTERN = re.compile(
    r"^[> ]*+(?:\|(?!\|)|:?-++:? *+\|)|\[tr\]", re.MULTILINE | re.IGNORECASE
)
_HEADING_PATTERN = re.compile(r"(?:#{1,6}+(?!\d) *+)?(\+{1,3}+|={1,6}+|-{2,6}+) ?(\w.*?) ?\1")
"""Matches a heading between rules, such as `++ Soldiers ++`."""
_LIST_MARKER_PATTERN = re.compile(
    r"(?:(?:[-+*.>o~\N{EN DASH}\N{EM DASH}]+|\[[ xX]\]|\(?[a-z]\))\s++"
    r"|[-•·‣\N{HYPHEN BULLET}]\s*+"
    r"|#?\d{1,2}(?:[.)]|\ufe0f?\u20e3)\s*+(?!\d\b(?! ))|#\d{1,2}:?\s++)++"
)
_WRAPPING_QUOTES_PATTERN = re.compile(r"[\"“„«]([^\"“”„«»]*)[\"”“»]")

_INLINE_PARSER = MarkdownIt("zero").enable(
    ["emphasis", "strikethrough", "backticks", "escape", "entity", "link", "image"]
)
_FENCE_PARSER = MarkdownIt("zero").enable("fence")


class PostLine(NamedTuple):
    """One line of a post, without markup."""

    number: int
    text: str
    """A tab stands for each gap between aligned columns."""
    depth: int = 0
    """The indentation in columns, plus 1 for a list item."""
    is_list_item: bool = False
    is_heading: bool = False
    cells: tuple[str, ...] = ()
    """The cells, if the line contains pipes and so may be a row of a table."""
    struck_text: str = ""
    """The part that is struck through, which `text` omits."""

    @property
    def location(self) -> str:
        return f"Line {self.number}"

    def describe_omission(self) -> str:
        quoted_text = quote_value(self.text, MAX_QUOTED_LINE_LENGTH)
        return f"{self.location} is not read as a figure, and is left out: {quoted_text}."


class CodeBlock(NamedTuple):
    """A fenced code block, and the text around it."""

    padded_text: str
    """The block's content, after enough newlines to keep its line numbers."""
    other_lines: list[PostLine]


def strip_quote_markers(text: str) -> str:
    """Return `text` without its `>` markers, if all of it is a block quote."""
    is_quoted = all(line.lstrip().startswith(">") for line in text.split("\n") if line.strip())
    return _QUOTE_MARKER_PATTERN.sub("", text) if is_quoted else text


def has_markup_table(text: str) -> bool:
    """Return True if `text` has a row of a Markdown or BBCode table."""
    return len(text) <= MAX_POST_CHARACTERS and bool(_TABLE_LINE_PATTERN.search(text))


def iter_code_blocks(text: str) -> Iterator[CodeBlock]:
    """Yield the fenced code block in `text`, if it has exactly one."""
    if "```" not in text or len(text) > MAX_POST_CHARACTERS:
        return
    fences = [token for token in _FENCE_PARSER.parse(text) if token.type == "fence"]
    if len(fences) == 1 and fences[0].map:
        start_index, end_index = fences[0].map
        other_lines = [
            PostLine(index + 1, line)
            for index, line in enumerate(text.split("\n"))
            if line.strip() and not start_index <= index < end_index
        ]
        yield CodeBlock("\n" * (start_index + 1) + fences[0].content, other_lines)


def parse_post_lines(text: str) -> list[PostLine]:
    """Return the lines of `text` that have a letter or a digit.

    Block markup is removed line by line, because chats and forums follow no one block grammar.
    """
    text = _BBCODE_ROW_PATTERN.sub(_convert_bbcode_row, text)
    lines = (
        _parse_line(line_number, part)
        for line_number, raw_line in enumerate(text.split("\n"), 1)
        for part in _BBCODE_ITEM_PATTERN.split(raw_line)
    )
    return [line for line in lines if re.search(r"[^\W_]", line.text + line.struck_text)]


def unwrap_quotes(text: str) -> str:
    """Return `text` without the quotation marks that enclose all of it, if any."""
    quoted_match = _WRAPPING_QUOTES_PATTERN.fullmatch(text)
    return quoted_match[1].strip() if quoted_match else text


def _convert_bbcode_row(row_match: re.Match[str]) -> str:
    """Return the row with pipes between its cells, followed by the newlines that it spanned."""
    cells = re.sub(r"\[/t[dh]\]", " | ", row_match[1].replace("\n", " "), flags=re.IGNORECASE)
    return f"| {cells}[/tr]" + "\n" * row_match[1].count("\n")


def _parse_line(line_number: int, raw_line: str) -> PostLine:
    raw_line = _CHAT_PREFIX_PATTERN.sub("", _QUOTE_MARKER_PATTERN.sub("", raw_line))
    raw_line = _convert_to_markdown(raw_line)
    indentation = len(raw_line.expandtabs()) - len(raw_line.expandtabs().lstrip())
    text, struck_text = _render_inline_text(raw_line.strip())
    text, is_heading = _strip_heading_markers(text)
    has_symbol_bullet = bool(text) and _is_decoration(text[0])
    marker_match = _LIST_MARKER_PATTERN.match(
        text := text if "\u20e3" in text else _remove_decorations(text)
    )
    marker = marker_match[0] if marker_match else ""
    text = unwrap_quotes(_remove_decorations(text.removeprefix(marker)))
    is_list_item = bool(marker) or has_symbol_bullet
    return PostLine(
        line_number,
        "\t".join(filter(None, map(normalize_text, re.split(r"\t| {2}", text)))),
        indentation + is_list_item,
        is_list_item,
        is_heading,
        _split_cells(raw_line),
        struck_text,
    )


def _strip_heading_markers(text: str) -> tuple[str, bool]:
    """Return `text` without the markers of a heading, and whether it had any."""
    if heading_match := _HEADING_PATTERN.fullmatch(text):
        return heading_match[2], True
    if re.match(r"#++(?!\d)", text):
        return text.strip("# "), True
    return text, False


def _convert_to_markdown(raw_line: str) -> str:
    """Replace BBCode and Discord's own markup with Markdown, or else remove it."""
    line = re.sub(r"\[\*\]|\[li\]", "- ", raw_line, flags=re.IGNORECASE)
    line = re.sub(r"\[/?(?:s|strike)\]", "~~", line, flags=re.IGNORECASE)
    line = re.sub(r"<br ?/?>", ", ", line, flags=re.IGNORECASE)
    line = re.sub(r"(?<!\S)\|\|([^|]+)\|\|(?!\S)", r"\1", line)
    return _DISCORD_MARKUP_PATTERN.sub("•", BBCODE_PATTERN.sub("", line)).replace("```", "")


def _render_inline_text(markdown: str) -> tuple[str, str]:
    """Return the plain text of `markdown`, and separately the text that is struck through."""
    parts: dict[bool, list[str]] = {False: [], True: []}
    is_struck = False
    for token in _INLINE_PARSER.parseInline(markdown)[0].children or ():
        if token.type in ("s_open", "s_close"):
            is_struck = token.type == "s_open"
        elif token.type in ("text", "code_inline"):
            parts[is_struck].append(token.content)
    # Chats render `**Name: **` as bold, though CommonMark does not.
    return "".join(parts[False]).replace("**", "").strip(), " ".join(parts[True])


def _split_cells(raw_line: str) -> tuple[str, ...]:
    cells = re.split(r"(?<!\\)\|", raw_line.strip())
    if len(cells) == 1:
        return ()
    return tuple(_render_inline_text(cell)[0] for cell in cells[not cells[0] :])


def _is_decoration(character: str) -> bool:
    """Return True for an emoji, a dingbat or an arrow, or a modifier of one."""
    is_symbol = category(character) in ("So", "Sk", "Me") and character not in "°№"
    return is_symbol or character in "\ufe0f\u200d" or "←" <= character <= "⇿"


def _remove_decorations(text: str) -> str:
    return "".join(character for character in text if not _is_decoration(character)).strip()
