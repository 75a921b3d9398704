"""The ``clustergrade`` command and its verbs."""

import signal
import sys
from typing import Any

import click

import clustergrade
from clustergrade.cli import options
from clustergrade.cli.invoke import Verb, answer


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(clustergrade.__version__, prog_name="clustergrade")
def cli() -> None:
    """Tell whether clusters are any good, with no ground truth.

    FILE is a CSV, TSV, Excel, Parquet, .npy or .h5ad file, or - for standard input.
    The exit status is 0 when done and 2 for bad input or usage.
    """


@cli.command(cls=Verb, epilog="Example: clustergrade grade customers.csv --labels segment")
@options.file
@options.labels
@options.scoring
def grade(file: str, labels: tuple[str, ...], **given: Any) -> None:
    """Is this clustering any good?

    Scores the clusters of FILE with every index and names what is wrong with them.
    """
    if len(labels) > 1:
        raise click.UsageError("grade takes one --labels. To rank several, use compare.")
    answer("grade", "Grade", file, labels[0], **given)


@cli.command(cls=Verb, epilog="Example: clustergrade compare customers.csv --labels a --labels b")
@options.file
@options.labels
@options.by
@options.scoring
def compare(file: str, labels: tuple[str, ...], **given: Any) -> None:
    """Which of my clusterings is best?

    Ranks two or more labelings of the rows of FILE, each given with --labels.
    """
    if len(labels) < 2:
        raise click.UsageError("compare needs --labels at least twice. For one, use grade.")
    answer("compare", "Comparison", file, list(labels), **given)


@cli.command(cls=Verb, epilog="Example: clustergrade find customers.csv -o segments")
@options.file
@options.searching
@options.like
@options.previous
@options.table
@options.running
def find(file: str, **given: Any) -> None:
    """What groups are there, and how many?

    Prepares the columns of FILE, tries several algorithms and recommends one partition.
    """
    answer("find", "Recommendation", file, **given)


@cli.command(cls=Verb, epilog="Example: clustergrade assign segments/model.json may.csv -o may")
@click.argument("model")
@options.file
@options.previous
@options.reading
@options.threads
@options.output
def assign(model: str, file: str, **given: Any) -> None:
    """Which segment is each new row in?

    Puts the rows of FILE into the segments of MODEL, which find -o wrote, and reports drift.
    """
    answer("assign", "Assignment", model, file, **given)


@cli.command(cls=Verb)
@options.searching
@options.running
def demo(**given: Any) -> None:
    """Run find on the wine data that ships inside scikit-learn."""
    from sklearn.datasets import load_wine

    click.echo("Demo: 178 wines, 13 chemical measurements, and no labels.\n", err=True)
    answer("find", "Recommendation", load_wine(as_frame=True).data, **given)


def main() -> None:
    # A Python handler cannot run while a library's compiled loop holds the interpreter, so
    # Ctrl-C is left to the operating system, which ends the process at once.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    cli(prog_name="clustergrade")
