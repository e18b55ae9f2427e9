"""What is stored: every kind of record, its named fields and its versions. See `registry`."""
