"""What the console shows, and the listeners that collect it."""
