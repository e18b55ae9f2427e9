"""The selection of Pereira's thesis, as published."""
