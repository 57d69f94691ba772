"""One wording for settings that are out of range."""

from collections.abc import Collection


def check_range(name: str, value: float | None, low: float, high: float | None = None) -> None:
    """Refuse a value outside [low, high]. An unset value passes."""
    if value is None or (low <= value and (high is None or value <= high)):
        return
    allowed = f"at least {low}" if high is None else f"between {low} and {high}"
    raise ValueError(f"{name} must be {allowed}, but is {value!r}.")


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, but is {value!r}.")
