"""The quality that enrollment asks for. Every eye gets a template whatever these say."""

from .section import Section


class QualityLimits(Section, frozen=True):
    """The least and the greatest value that passes, for each metric that has a limit."""

    usable_area: tuple[float, float] = (50, 100)
    iris_sclera_contrast: tuple[float, float] = (5, 100)
    iris_pupil_contrast: tuple[float, float] = (30, 100)
    grey_utilisation: tuple[float, float] = (6, 8)
    iris_radius: tuple[float, float] = (50, 1000)
    dilation: tuple[float, float] = (20, 70)
    concentricity: tuple[float, float] = (90, 100)
    margin: tuple[float, float] = (0, 100)
    focus: tuple[float, float] = (30, 100)
    openness: tuple[float, float] = (0.5, 1)
