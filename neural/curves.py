"""The learning curve as a picture."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bitext.storage.output import replacing
from neural.fitting import Epoch


def plot_curve(history: Sequence[Epoch], path: Path) -> None:
    """Draw perplexity by epoch, in the format that the suffix of `path` names."""
    figure = Figure((6, 4), layout="constrained")
    axes, epochs = figure.subplots(), range(1, len(history) + 1)
    axes.plot(epochs, [epoch.train_perplexity for epoch in history], "o-", label="training")
    axes.plot(epochs, [epoch.dev_perplexity for epoch in history], "s-", label="dev")
    axes.set(xlabel="epoch", ylabel="perplexity per letter")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    with replacing(path) as partial:
        figure.savefig(partial)
