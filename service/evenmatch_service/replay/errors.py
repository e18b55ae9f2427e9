"""The error that replay raises."""


class LogError(ValueError):
    """A log cannot be read or used as asked. The message has one line for each mistake."""
