"""The default selection: Thompson sampling from a regression on ranks. Start at `rule`."""
