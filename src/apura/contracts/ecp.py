"""The Entity Context Profile: who is followed, and what bears on them."""

from collections.abc import Mapping
from os import PathLike
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ValidationError

from apura.contracts.base import Contract, explain
from apura.contracts.errors import ApuraError, ErrorCode
from apura.contracts.reading import StrPath, read_settings

ECP_VERSION = 1


def _phrase(text: str) -> str:
    if not any(character.isalnum() for character in text):
        raise ValueError("needs at least one letter or digit")
    return " ".join(text.split())


Phrase = Annotated[str, AfterValidator(_phrase)]


class Related(Contract):
    name: Phrase
    aliases: tuple[Phrase, ...] = ()
    relation: str = ""


class Namesake(Contract):
    name: Phrase
    description: str = ""


class Profile(Contract):
    """An Entity Context Profile (ECP). Only the name is required."""

    ecp_version: Literal[1] = 1
    name: Phrase
    aliases: tuple[Phrase, ...] = ()
    description: str = ""
    topics: tuple[Phrase, ...] = ()
    related: tuple[Related, ...] = ()
    namesakes: tuple[Namesake, ...] = ()
    gate: Literal["loose", "default", "strict"] = "default"


ProfileLike = Profile | Mapping[str, Any] | StrPath


def load_profile(ecp: ProfileLike) -> Profile:
    """A `Profile` from itself, a mapping or the path of a TOML or JSON file."""
    if isinstance(ecp, Profile):
        return ecp
    where = "ECP"
    if isinstance(ecp, str | PathLike):
        where = f"ECP {ecp}"
        try:
            ecp = read_settings(ecp, ErrorCode.INVALID_ECP)
        except ApuraError as error:
            raise ApuraError(ErrorCode.INVALID_ECP, error.message) from error
    if isinstance(ecp, Mapping) and (version := ecp.get("ecp_version", ECP_VERSION)) != ECP_VERSION:
        raise ApuraError(
            ErrorCode.UNKNOWN_ECP_VERSION,
            f"{where} has ecp_version {version!r}; this version of Apura reads {ECP_VERSION}",
        )
    try:
        return Profile.model_validate(ecp)
    except ValidationError as error:
        raise ApuraError(ErrorCode.INVALID_ECP, f"invalid {where}: {explain(error)}") from error
