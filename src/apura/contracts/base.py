"""The base of every validated contract."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Contract(BaseModel):
    # Validators are built on first use, which keeps start-up short.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def explain(error: ValidationError) -> str:
    """Name each faulty field. Values are left out: one may be a key pasted in the wrong place."""
    faults = (
        (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, "))
        for fault in error.errors()
    )
    return "; ".join(f"{field}: {message}" if field else message for field, message in faults)
