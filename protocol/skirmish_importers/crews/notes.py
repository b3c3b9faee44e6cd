"""The notes that tell a player what an import ignored or reinterpreted."""

MAX_NOTES = 100


class ImportNotes:
    """Distinct notes, in the order in which they were added."""

    def __init__(self) -> None:
        self._messages: dict[str, None] = {}

    def add_note(self, message: str) -> None:
        self._messages[message] = None

    def list_notes(self) -> tuple[str, ...]:
        """Return the first `MAX_NOTES` notes, followed by a count of any that are omitted."""
        notes = tuple(self._messages)
        if len(notes) > MAX_NOTES:
            return (*notes[:MAX_NOTES], f"There are {len(notes) - MAX_NOTES:,} more.")
        return notes
