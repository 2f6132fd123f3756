"""What a peer returns when it is judged at reference points."""

from typing import NamedTuple

from problems import Array


class Run(NamedTuple):
    seconds: float
    values: Array
    """u at the points, whose evaluation is not timed."""
    setup: str


class Unsolved(Exception):
    """The peer gave up with these settings."""
