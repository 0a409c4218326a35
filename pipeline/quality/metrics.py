"""The quality metrics of one eye, and how they stand against limits."""

from collections.abc import Mapping
from typing import NamedTuple

from ...configs.quality import QualityLimits


class Quality(NamedTuple):
    """The first ten are after ISO/IEC 29794-6. Scores run from 0 to 100 unless a unit is given."""

    usable_area: float
    iris_sclera_contrast: float
    iris_pupil_contrast: float
    circularity: float
    grey_utilisation: float  # bits
    iris_radius: float  # pixels
    dilation: float
    concentricity: float
    margin: float
    sharpness: float
    sharpness_power: float  # the raw kernel response behind `sharpness`, whose constant is unsettled
    focus: float  # of the usable iris alone, at a normalised scale


def failing(values: Mapping[str, float], limits: QualityLimits) -> list[str]:
    """Names of the metrics outside their limits. `values` is an eye's quality map plus its `openness`."""
    ranges = {name: getattr(limits, name) for name in limits.__struct_fields__}
    return [name for name, (least, greatest) in ranges.items() if not least <= values[name] <= greatest]
