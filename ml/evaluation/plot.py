"""The results as a picture: a panel for each metric, and a bar for each system and input."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ml.evaluation.metrics import Result


def save_plot(results: Sequence[Result], path: Path) -> None:
    systems = list(dict.fromkeys(result.system for result in results))
    inputs = list(dict.fromkeys(result.input for result in results))
    figure = Figure(figsize=(13, 3 + 0.5 * len(systems) * (1 + len(inputs) / 2)), layout="constrained")
    panels = figure.subplots(3, 3, sharey=True).ravel()
    thickness = 0.8 / len(inputs)
    for number, form in enumerate(inputs):
        own = [result for result in results if result.input == form]
        rows = np.array([systems.index(result.system) for result in own]) - 0.4 + thickness * (number + 0.5)
        for panel, name in zip(panels, own[0].metrics, strict=False):
            means, margins = zip(*((one.metrics[name].mean, one.metrics[name].margin) for one in own), strict=True)
            panel.barh(rows, means, thickness, xerr=margins, error_kw={"linewidth": 0.8})
            panel.set_title(name)
        panels[-1].barh(rows, [result.concentration for result in own], thickness, label=form)
    panels[-1].set_title("concentration")
    panels[0].set_yticks(range(len(systems)), systems)
    panels[0].invert_yaxis()
    figure.legend(title="Input", loc="outside right upper")
    figure.suptitle("Means over held-out tasks, with 95% confidence intervals")
    figure.savefig(path, dpi=110)
