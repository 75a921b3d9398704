"""Every constant that decides the choice, the verdict or a finding on density.

docs/choosing.md has the rule that they serve, and docs/figures.md what each is worth.
"""

# The graph links each row to this many others.
NEIGHBOURS = 20
# Fewer rows than this are outliers, not a group, and three handfuls are the least that is tested.
HANDFUL = 10
# A row or a small group is remote at this many times the usual distance between neighbours.
REMOTE = 3.0

# A deep valley has at most this share of the density of its lower bank.
DEPTH = 0.5
# The line through two clusters can be fooled, so it moves a border's strength by at most this.
MOST_FROM_LINE = 1.0
# A cut through n evenly spread rows of dimension d crosses about n^(1 - 1/d) links, times e to the
# power of LINKS - THIN / d. Along a thin curve chance leaves gaps, and so a cut finds fewer.
LINKS, THIN = 2.5, 3.0
# A border counts wholly as a cut at a strength of minus this, and wholly as a valley at plus this.
SURE = 2.0

# A partition scores its agreement with an unlike algorithm, from 0 to 1, and these other parts.
INFORMATION_WEIGHT = 0.33
MODULARITY_WEIGHT = 0.75
MIXTURE_WEIGHT = 0.5
# In a near tie, smooth borders from centres or a mixture beat ragged ones that follow the sample.
MODEL_BONUS = 0.05
# A cut through dense ground costs this many times the information that it adds.
CUT_COST = 3.0
# Modularity at the usual 1 prefers clusters smaller than real classes.
RESOLUTION = 0.5
# BIC misses groups that overlap, so the mixture is chosen under this share of its penalty.
BIC_PENALTY = 0.5
# Two levels differ in k by this factor.
LEVEL_STEP = 1.3

# There are groups if the borders' mean dip, as a z-score, is at least this.
LEAST_DIP = 1.25
# A cluster is merged if a dip this sure runs through it. Each part needs this share of its rows.
MERGED_DIP, LEAST_PART = 2.7, 0.05
# Too few rows to test: a silhouette that random points of that number seldom reach.
TINY_CLEAR = 0.65
