"""How the contents of a game are played: in what order, and where players stick or leave."""
