"""Writes encounters and scored agents to a folder, as JSON Lines. See docs/reference/events.md."""
