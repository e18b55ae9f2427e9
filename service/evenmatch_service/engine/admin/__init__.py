"""What an operator does to records: steer, list, delete, export and import."""
