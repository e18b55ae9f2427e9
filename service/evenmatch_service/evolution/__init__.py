"""The evolution of enemies. Pure: it works on the state and the seed that it is handed."""
