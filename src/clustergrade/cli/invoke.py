"""One call of a verb: where it runs, where its answer goes, and how it fails."""

import json
import os
import re
import shlex
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path

import click

import clustergrade

# Narrower than this, the tables' figures would be cut; wider, the prose is hard to follow.
MIN_WIDTH, MAX_WIDTH = 80, 110


class Refusal(click.ClickException):
    exit_code = 2


class Verb(click.Command):
    """Remembers how it was called, and turns bad input into one message and exit status 2."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["arguments"] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # the reader has seen enough; click leaves quietly
        except MemoryError as error:
            raise Refusal(f"There is not enough memory. {error}") from error
        except (ValueError, OSError) as error:
            from clustergrade.report.formatting import visible

            raise Refusal(visible(error)) from error


def answer(
    verb: str,
    result_class: str,
    *arguments: object,
    threads: int | None,
    scheduler: str | None = None,
    device: str | None = None,
    output: str | None,
    as_json: bool,
    everything: bool,
    **given: object,
) -> None:
    keywords = {name: value for name, value in given.items() if value not in (None, (), [])}
    if "noise" in keywords:
        keywords["noise"] = _noise_label(str(keywords["noise"]))
    if output == "":
        raise click.UsageError("-o needs a folder. For the current one, give -o .")
    if output is not None:
        _check_outputs(
            [Path(output, name).expanduser() for name in getattr(clustergrade, result_class).FILES]
        )
    written = []
    # Whatever a library prints must not end up in the middle of the JSON.
    with redirect_stdout(sys.stderr), _placed(threads, scheduler, device):
        result = getattr(clustergrade, verb)(*arguments, **keywords)
        if output is not None:
            with _tidy_interrupt():
                written = result.save(output, command=_command())
    if as_json:
        click.echo(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        click.echo(result.to_text(everything=everything, **_terminal()))
    if written:
        from clustergrade.report.formatting import visible
        from clustergrade.utils.phrases import listing

        click.echo(f"Wrote {listing([visible(path) for path in written])}.", err=True)


def _command() -> str:
    """The command as it was typed, without the folders and the address that it names."""
    from clustergrade.report.paths import file_name

    context = click.get_current_context()
    given = context.params
    shown = {each: file_name(each) for each in _inputs()} | {given.get("scheduler", ""): "ADDRESS"}
    shown.pop("", None)
    if Path(given["output"]).name not in ("", given["output"]):
        shown[given["output"]] = "DIR"

    def word(argument: str) -> str:
        # A value may be joined to its option: --output=DIR, -oDIR.
        value = argument if argument in shown else re.sub(r"^(--\w+=|-o)", "", argument)
        return argument.removesuffix(value) + str(shown.get(value, value))

    words = map(word, context.meta["arguments"])
    return shlex.join(["clustergrade", str(context.command.name), *words])


def _inputs() -> list[str]:
    """The arguments that may name a file to read."""
    given = click.get_current_context().params
    single = map(given.get, ("file", "model", "like", "previous"))
    return list(filter(None, [*single, *given.get("labels", ())]))


def _noise_label(text: str) -> str | int | None:
    """A whole number matches a file's labels whether they are stored as numbers or as text."""
    if re.fullmatch("0|-?[1-9][0-9]*", text):
        return int(text)
    return None if text == "none" else text


def _check_outputs(paths: list[Path]) -> None:
    """Refuse a folder that cannot take the files now, and not after the long work."""
    from clustergrade.report.files.atomic_write import check_outputs

    sources = [*_inputs(), *(each.rpartition(":")[0] for each in _inputs())]
    check_outputs(paths, [Path(each) for each in sources if each and os.path.isfile(each)])  # noqa: PTH113


@contextmanager
def _placed(threads: int | None, scheduler: str | None, device: str | None) -> Iterator[None]:
    with ExitStack() as stack:
        client = None
        if scheduler is not None:
            from clustergrade.parallel.dask_executor import connect

            client = stack.enter_context(connect(scheduler))
        with clustergrade.config_context(threads=threads, client=client, device=device):
            yield


@contextmanager
def _tidy_interrupt() -> Iterator[None]:
    """While files are written, Ctrl-C first unwinds, so that half-written ones are removed."""
    if signal.getsignal(signal.SIGINT) is not signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _terminal() -> dict[str, int | bool]:
    if not sys.stdout.isatty():
        return {}
    width = min(max(shutil.get_terminal_size().columns, MIN_WIDTH), MAX_WIDTH)
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return {"width": width, "colour": not plain}
