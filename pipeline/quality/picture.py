"""The two metrics that ISO/IEC 29794-6 takes over the whole picture."""

import numpy as np
from numba import njit

SHARPNESS_CONSTANT = 1_800_000
STRIDE = 4  # pixels between the places where the sharpness kernel is read
# The top-left quarter of the 9x9 kernel, middle row and column included; the rest mirrors it.
KERNEL_QUARTER = np.array(
    [[0, 1, 1, 2, 2], [1, 2, 4, 5, 5], [1, 4, 5, 3, 0], [2, 5, 3, -12, -24], [2, 5, 0, -24, -40]], np.int16
)


def sharpness(power: float) -> float:
    return 100 * power**2 / (power**2 + SHARPNESS_CONSTANT**2)


@njit(cache=True, nogil=True, fastmath=True)
def sharpness_power(grey: np.ndarray) -> float:
    """The mean squared response of the kernel."""
    height, width = grey.shape
    if min(height, width) < 9:
        return 0.0
    # The kernel's symmetry lets mirrored rows be added first, in loops that vectorise.
    columns = np.empty((5, width), np.int16)
    total, count = 0.0, 0
    for top in range(0, height - 8, STRIDE):
        for x in range(width):
            a, b = grey[top, x] + grey[top + 8, x], grey[top + 1, x] + grey[top + 7, x]
            c, d = grey[top + 2, x] + grey[top + 6, x], grey[top + 3, x] + grey[top + 5, x]
            for tap in range(5):
                k = KERNEL_QUARTER[tap]
                outer = np.int16(a) * k[0] + np.int16(b) * k[1] + np.int16(c) * k[2]
                columns[tap, x] = outer + np.int16(d) * k[3] + np.int16(grey[top + 4, x]) * k[4]
        for place in range((width - 9) // STRIDE + 1):
            left = place * STRIDE
            response = np.int32(columns[4, left + 4])
            for tap in range(4):
                response += columns[tap, left + tap] + columns[tap, left + 8 - tap]
            total += float(response) ** 2
            count += 1
    return total / count


@njit(cache=True, nogil=True)
def grey_utilisation(grey: np.ndarray) -> float:
    """The entropy of the grey levels in bits, from a lattice of every third pixel of every third row."""
    counts = np.zeros(256, np.int32)
    for y in range(0, grey.shape[0], 3):
        for x in range(0, grey.shape[1], 3):
            counts[grey[y, x]] += 1
    total, entropy = counts.sum(), 0.0
    for count in counts:
        if count:
            entropy -= count / total * np.log2(count / total)
    return entropy
