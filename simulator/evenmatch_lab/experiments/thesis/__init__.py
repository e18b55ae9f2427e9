"""The experiments of Pereira's 2019 thesis: predators evolve against prey that flee or fight."""
