"""What a joint paper adds to a tie. The graph and the training data both follow this."""

MAX_TIE_AUTHORS = 50
"""A longer author list says little about who worked with whom, and makes no ties."""

HALF_LIFE_YEARS = 5.0
UNDATED_AGE_YEARS = 5


def tie_strength(authors: int, age: float) -> float:
    """`age` counts back from the network's latest year, so a graph does not depend on the day it was loaded."""
    return float(0.5 ** (age / HALF_LIFE_YEARS)) / (authors - 1)
