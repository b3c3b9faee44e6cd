"""The wording of what a rewind does to the dice, for the log and for previews of cuts."""

from skirmish_protocol.event_log.journal import DiceOutlook, Rewound

_WORDING: dict[DiceOutlook, tuple[str, str]] = {
    "unrolled": ("", "No roll is taken back."),
    "same": (
        "the same dice for the same actions in the same order",
        "The same actions in the same order roll the same dice. Anything else may roll others.",
    ),
    "fresh": ("fresh dice", "Every roll from here on is one that nobody has seen."),
    "typed": ("dice to be typed again", "The dice are typed, so they are rolled and typed again."),
    "partly_typed": (
        "dice to be typed again, except the bot's",
        "Typed dice are rolled and typed again. The bot's rolls may repeat.",
    ),
    "new": (
        "new dice",
        "The rolls that are taken back came from an earlier dice key, so they will be rolled anew.",
    ),
    "mixed": (
        "dice that may differ",
        "Rolls from an earlier dice key or a re-resolved attack may not repeat. "
        "The others do, for the same actions in the same order.",
    ),
    "unknown": ("dice that may differ", "The rolls of damaged steps may not repeat."),
}
"""For each outlook, a phrase for the log and a full statement."""


def format_dice_suffix(outlook: DiceOutlook | None, has_fresh_dice: bool) -> str:
    """Return a clause such as ", with fresh dice", or nothing if there is nothing to promise.

    `outlook` is None in an entry of version 0.1, of which only `has_fresh_dice` is known.
    """
    phrase, _ = _WORDING[outlook or ("fresh" if has_fresh_dice else "unrolled")]
    return phrase and f", with {phrase}"


def describe_rewind_dice(entry: Rewound) -> str:
    """Return the statement of what `entry` does to the dice, for whoever confirms or consents."""
    assert entry.dice is not None
    _, statement = _WORDING[entry.dice]
    if entry.kind != "re-resolve":
        return statement
    if entry.dice == "unrolled" or entry.dice == "typed":
        return "Each attack keeps its dice. Any that it lacks are rolled now."
    if entry.fresh:
        return f"Each attack keeps its dice, but can roll no more. {statement}"
    return f"Each attack keeps its dice. Any that it lacks are rolled now. After it: {statement}"
