"""Sync: what a device says that it played, and the plan that it gets in return."""
