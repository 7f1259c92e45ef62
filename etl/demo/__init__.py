"""The Examplia Institute: invented people and projects to try Convene on."""

from etl.demo.projects import records

__all__ = ["TASK", "records"]

TASK = (
    "Build an early warning system for river floods: map flood extent in satellite radar images with deep learning "
    "and image segmentation, and feed the maps into hydraulic modelling and ensemble flood forecasting."
)
