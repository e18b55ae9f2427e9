"""Where records live, and the bytes that they are stored as."""
