"""The options, in the groups that verbs share. Each is named after its Python keyword."""

import re
from collections.abc import Callable
from functools import reduce

import click

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def parse_ks(text: str) -> list[int]:
    """
    >>> parse_ks("2-4, 8")
    [2, 3, 4, 8]
    """
    from clustergrade.analysis.selection.options import MOST_KS

    ks: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d+)\s*(?:(?:-|\.\.)\s*(\d+)\s*)?", part)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not span:
            raise click.BadParameter(f"{text!r} is not like 4, 2-10 or 3,5,8.")
        if span.stop - span.start + len(ks) > MOST_KS:
            raise click.BadParameter(f"{text!r} is more than {MOST_KS:,} values.")
        ks.update(span)
    return sorted(ks)


def _together(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, wrap: wrap(inner), reversed(decorators), command)


def _split_commas(context: object, option: object, values: tuple[str, ...]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",")]


file = click.argument("file")
labels = click.option(
    "--labels",
    multiple=True,
    required=True,
    metavar="SOURCE",
    help="A column of FILE, a second file with a label per row, or SECOND_FILE:COLUMN.",
)
by = click.option(
    "--by", metavar="RULE", help="auto (the default) or an index, such as silhouette."
)
searching = _together(
    click.option(
        "-k",
        type=parse_ks,
        metavar="K",
        help="Numbers of groups to try: 4, 2-10 or 3,5,8. By default the data decides.",
    ),
    click.option(
        "--algorithm",
        "algorithms",
        multiple=True,
        callback=_split_commas,
        metavar="NAME",
        help="Such as leiden, kmeans or hdbscan. Repeatable; by default all.",
    ),
    by,
    click.option(
        "--min-share", type=float, metavar="SHARE", help="The least share of a segment: 0.05."
    ),
    click.option("--raw", is_flag=True, help="Do not fill, log, standardise or cap the columns."),
)
like = click.option(
    "--like", metavar="MODEL", help="Refit an earlier model.json, keeping its numbers and names."
)
previous = click.option(
    "--previous",
    metavar="SOURCE",
    help="Earlier segments, such as last month's labels.csv, to show who moved where.",
)
reading = _together(
    click.option("--sheet", metavar="NAME", help="The sheet of an Excel file."),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1252."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--header/--no-header", default=None, help="Whether the columns have names."),
    click.option(
        "--rep", metavar="KEY", help="An .h5ad file's entry of obsm, or X. By default X_pca."
    ),
)
table = _together(
    click.option("--use", multiple=True, metavar="COLUMNS", help="Use only these: a,b,c."),
    click.option("--skip", multiple=True, metavar="COLUMNS", help="Leave these out: a,b,c."),
    click.option("--weight", metavar="COLUMN", help="Counts or survey weights for the rows."),
    click.option("--text", metavar="COLUMN", help="Each row's text, for keywords and quotes."),
    reading,
)
threads = click.option(
    "--threads", type=click.IntRange(1), metavar="N", help="By default, one for each core."
)
output = _together(
    click.option(
        "-o",
        "--output",
        metavar="DIR",
        help="Write report.html, and any labels, segments and model, into this folder.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else."),
    click.option("--all", "everything", is_flag=True, help="Cut no list short."),
)
running = _together(
    click.option(
        "--metric",
        metavar="NAME",
        help="euclidean (the default), cosine, gower, jaccard, haversine, precomputed, ...",
    ),
    click.option("--exact", is_flag=True, help="Never estimate or leave out a slow score."),
    click.option(
        "--seed",
        "random_state",
        type=click.IntRange(0, 2**32 - 1),
        metavar="N",
        help="The seed of all that is random. By default 0.",
    ),
    threads,
    click.option("--scheduler", metavar="ADDRESS", help="Spread the work over a Dask cluster."),
    click.option("--device", metavar="NAME", help="Score on a PyTorch device, such as cuda."),
    output,
)
scoring = _together(
    click.option(
        "--noise", metavar="LABEL", help="The label of rows in no cluster: -1 by default, or none."
    ),
    click.option("--prepare", is_flag=True, help="Score the columns as find prepares them."),
    table,
    running,
)
