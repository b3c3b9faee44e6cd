"""The exception raised for an illegal command or request."""

from typing import Any, override


class RefusalError(Exception):
    """A rejection, with a stable `code` for programs and an actionable `message` for players."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    @override
    def __str__(self) -> str:
        return self.message

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickle without calling `__init__`, whose parameters differ between the subclasses.
        return _allocate_error, (type(self), self.args), self.__dict__


def _allocate_error(error_type: type[RefusalError], args: tuple[Any, ...]) -> RefusalError:
    return error_type.__new__(error_type, *args)


def require_reason(reason: str) -> str:
    """Return `reason` without surrounding whitespace. Raise `RefusalError` if it is blank."""
    if not reason.strip():
        raise RefusalError("reason_needed", "Give a reason. Everyone at the table will see it.")
    return reason.strip()
