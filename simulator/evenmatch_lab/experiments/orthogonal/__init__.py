"""The study of Hintze, Olson and Lehman (2016), with simulated players and then the director."""
