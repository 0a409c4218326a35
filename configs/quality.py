"""The quality that enrollment and identification ask for. Every eye gets a template whatever these say."""

from .section import Section

Range = tuple[float, float]


class QualityLimits(Section, frozen=True):
    """For enrollment: the least and the greatest value that passes, for each metric that has a limit."""

    usable_area: Range = (30, 100)
    iris_sclera_contrast: Range = (0, 100)
    iris_pupil_contrast: Range = (15, 100)
    grey_utilisation: Range = (3, 8)
    iris_radius: Range = (40, 1000)
    dilation: Range = (15, 75)
    concentricity: Range = (80, 100)
    margin: Range = (0, 100)
    focus: Range = (50, 100)
    openness: Range = (0.45, 1)

    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            least, greatest = getattr(self, name)
            if not least <= greatest:
                raise ValueError(f"{name} is [least, greatest], and nothing lies between {least:g} and {greatest:g}")


class ProbeLimits(QualityLimits, frozen=True):
    """For telling who an eye is. A poor probe costs one retry, where a poor enrollment costs every later attempt."""

    usable_area: Range = (15, 100)
    iris_pupil_contrast: Range = (0, 100)
    grey_utilisation: Range = (0, 8)
    iris_radius: Range = (30, 1000)
    dilation: Range = (5, 85)
    concentricity: Range = (70, 100)
    focus: Range = (40, 100)
    openness: Range = (0.25, 1)
