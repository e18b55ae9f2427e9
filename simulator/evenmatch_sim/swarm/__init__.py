"""The swarm world of Hintze, Olson and Lehman (2016). `rules` has the numbers.

One predator hunts 50 prey, which share a brain. Each sees the forward 180°, in 12 slices. The
predator attacks the lowest-numbered prey in reach, and kills with chance 1/n, where n counts the
prey that it sees near the target. That confusion is what makes swarming pay. `plain` is the rules
as code.

Where the paper and its simulator differ, we follow the simulator: sight is not 360°, crowds confuse
the predator, the predator starts already evolved, a gene has unused bytes, and a copied or deleted
stretch is at most 511 bytes. We depart from the simulator in these ways:

- Angles are exact, where it first cuts offsets to whole numbers.
- A gate's column is drawn in exact proportion to its weight, where its last gets one too little.
- Every state starts at 0, and dead prey do not think.
- The predator's founder is one gate in random bytes, and not an evolved genome that amounts to it.
- Density is sampled at every 20th step, and a genome gives at most 256 gates.
- Rungs are true ancestors that are ranked by play, and not checkpoints in order of age.
"""
