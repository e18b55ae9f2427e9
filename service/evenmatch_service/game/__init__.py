"""What a designer defines: games, species, traits and the genes behind them."""
