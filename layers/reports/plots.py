"""Start and save the figures that sections draw. matplotlib is imported on first use."""

from __future__ import annotations

import io
import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BLUE, ORANGE = "#0072b2", "#d55e00"  # Apart for colour-blind readers too.
GREY = "#666666"

_WIDTH_INCHES = 8


def save(figure: Figure, form: str) -> bytes:
    import matplotlib

    output = io.BytesIO()
    # A fixed salt and no date make the same report give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "layers"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")  # A row's name is any text.
        figure.savefig(output, format=form, metadata={"Date": None} if form == "svg" else None)
    return output.getvalue()


def start_figure(height: float) -> tuple[Figure, Axes]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(_WIDTH_INCHES, height), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes
