"""`lm train` and `lm score`."""

from typing import Any

import click

from bitext.formats.registry import output_format
from smt.cli.options import (
    encoding_option,
    output_option,
    progress_bar,
    resource_options,
    threads_option,
)


@click.group()
def lm() -> None:
    """Train n-gram language models, and score text with them.

    \b
    Example:
      smt-suite lm train corpus.ar -o corpus.arpa.gz
    """


@lm.command()
@click.argument("text")
@click.option("--order", type=int, default=5, show_default=True, help="The longest n-gram.")
@output_option
@resource_options
@encoding_option
def train(text: str, output: str | None, **options: Any) -> None:
    """Learn a Kneser-Ney model from tokenised TEXT, and write it as ARPA.

    \b
    Example:
      smt-suite lm train corpus.ar -o corpus.arpa.gz
    """
    from bitext.storage.output import check_output
    from smt.lm import train_arpa

    check_output(output, [text])
    with progress_bar() as progress:
        train_arpa(text, output, progress=progress, **options)


@lm.command()
@click.argument("model")
@click.argument("text", default="-")
@click.option("--json", "as_json", is_flag=True, help="Write all the figures as one JSON object.")
@output_option
@threads_option
@encoding_option
def score(model: str, text: str, as_json: bool, output: str | None, **options: Any) -> None:
    """Give the log10 probability of each line of tokenised TEXT, then the perplexity.

    MODEL is an ARPA file or, with the kenlm extra, a KenLM binary.

    \b
    Example:
      smt-suite lm score corpus.arpa.gz test.ar
    """
    import json
    from dataclasses import asdict

    from bitext.storage.output import check_output, open_output
    from smt.lm import score_text

    style = output_format(output, ["text", "json"], "json" if as_json else None)
    check_output(output, [model, text])
    result = score_text(model, text, **options)
    with open_output(output) as file:
        if style == "json":
            print(json.dumps(asdict(result)), file=file)
            return
        file.writelines(f"{log10:.4f}\n" for log10 in result.log10_by_line)
        print(
            f"perplexity {result.perplexity:.2f} over {result.tokens} tokens; "
            f"{result.perplexity_without_unknown:.2f} without the {result.unknown} unknown words",
            file=file,
        )
