"""Flags for answers that cannot be scored, and the clean text of those that can."""

from .reading import Reading, screen

__all__ = ["Reading", "screen"]
