"""The one error that users are meant to see."""


class UserError(ValueError):
    """Bad input or a bad request. The message says where, why and what to do."""

    @classmethod
    def at(cls, file: str, line: int, cause: str) -> "UserError":
        """An error at a 1-based line of a file."""
        return cls(f"{file}, line {line}: {cause}")
