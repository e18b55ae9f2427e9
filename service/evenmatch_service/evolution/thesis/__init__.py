"""The selection of Pereira's thesis (2019, section 3.2.2), as published. Over Nf families:

    P  = (mean + δ) / (Σ mean + Σ δ)            (3.1)
    δ  = previous δ + GR · (Nf − R) / Nf        (3.2, 3.3); 0 for the family drawn last
    GR = (Ft + previous Ft) / Ft                (3.4)

`mean` is the mean fitness so far of a family's living members, R is its rank by that mean, and Ft
is the total fitness of the living. A family breeds from its best individual ever. The thesis's
worked example, Table 5.1, uses a GR of 1.66 where 3.4 gives 1.8357. The tests check both.

Where the thesis is silent:

- A living agent that has not reported is left out of its family's mean. So is one that has been
  quiet for 16 spawns and four times as many as are open, since it may have been abandoned.
- If none of a family's living has reported, its last three closed agents stand in. A family with no
  living members has a mean of 0, unless no living agent at all has reported.
- `equations` defines the cases of negative, zero and tied fitness.
- A gene mutates with chance 0.1, or one gene a child on average if there are over ten.
- The first families are those of 20 random individuals, and a child can found a new one.
"""
