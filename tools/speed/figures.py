"""How a repeated measurement is printed."""

import numpy as np
from numpy.typing import ArrayLike


def median_and_range(values: ArrayLike, decimals: int = 2, unit: str = "") -> str:
    low, median, high = (f"{value:.{decimals}f}" for value in np.percentile(values, [0, 50, 100]))
    return f"{median}{unit} ({low} to {high})" if np.size(values) > 1 else f"{median}{unit}"
