"""The lab's commands. Each imports what is slow to load only once it runs."""
