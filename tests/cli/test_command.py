import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from samples import SIX, blobs, shop

from clustergrade.cli.main import cli
from clustergrade.config import current_config
from clustergrade.report.files.atomic_write import write_outputs


def run(*arguments, **keywords):
    return CliRunner().invoke(cli, [str(each) for each in arguments], **keywords)


def answer(*arguments, **keywords):
    result = run(*arguments, "--json", **keywords)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shop().to_csv("shop.csv", index=False)
    return "shop.csv"


def test_grade_prints_the_verdict_first_and_every_score():
    printed = run("grade", SIX, "--labels", "group").stdout
    assert printed.startswith("The clusters are well separated.")
    assert all(score in printed for score in ("0.8853", "0.1321", "6.5192"))


def test_a_scheduler_does_the_work_and_its_address_stays_out_of_the_report(table):
    from distributed import LocalCluster

    values, labels = blobs([3000] * 3, columns=8, apart=2)
    pd.DataFrame(values).add_prefix("x").assign(group=labels).to_parquet("rows.parquet")
    command = "grade", "rows.parquet", "--labels", "group"
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with LocalCluster(n_workers=1, processes=False, **local) as cluster:
        remote = answer(*command, "--scheduler", cluster.scheduler_address, "-o", "out")
        assert cluster.workers[0].state.executed_count > 0
    assert remote == answer(*command)
    assert "--scheduler ADDRESS" in Path("out/report.html").read_text(encoding="utf-8")


def test_json_is_alone_on_standard_output_also_when_files_are_written(table):
    result = answer("find", table, "-k", "2-4", "--algorithm", "kmeans,ward", "-o", "out")
    assert (result["k"], result["rows"]) == (3, 120)
    tried = {(each["algorithm"], each["k"]) for each in result["candidates"]}
    assert tried == {(name, k) for name in ("kmeans", "ward") for k in (2, 3, 4)}
    assert len(pd.read_csv("out/labels.csv")) == 120
    with open("out/report.html", encoding="utf-8") as page:  # noqa: PTH123
        assert "clustergrade find shop.csv -k 2-4 --algorithm kmeans,ward -o out" in page.read()


def test_standard_input_and_labels_from_a_second_file(table):
    shop()[["kind"]].to_csv("kinds.csv", index=False)
    piped = answer("grade", "-", "--labels", "kinds.csv", input=shop().to_csv(index=False))
    assert piped["scores"] == answer("grade", table, "--labels", "kind")["scores"]


def test_compare_names_the_best(table):
    result = answer("compare", table, "--labels", "town", "--labels", "kind", "--by", "silhouette")
    assert (result["best"], result["by"]) == ("kind", "silhouette")


def test_reading_and_column_options(table):
    with pd.ExcelWriter("book.xlsx") as book:
        shop().head(70).to_excel(book, sheet_name="old", index=False)
        shop().to_excel(book, sheet_name="new", index=False)
    result = answer("grade", "book.xlsx", "--labels", "kind", "--sheet", "new", "--use", "spend")
    assert (result["rows"], result["columns"]["used"]) == (120, ["spend"])
    frame = shop().rename(columns={"visits": "besøk"})
    frame.to_csv("legacy.csv", index=False, encoding="cp865")
    arguments = ("--labels", "kind", "--encoding", "cp865", "--skip", "spend,town")
    assert answer("grade", "legacy.csv", *arguments)["columns"]["used"] == ["besøk"]


def test_noise_can_be_any_label_or_none(table):
    assert answer("grade", table, "--labels", "kind", "--noise", "rare")["clustered"] == 0.5
    shop().replace("rare", "-1").to_csv(table, index=False)
    assert answer("grade", table, "--labels", "kind")["clustered"] == 0.5
    assert answer("grade", table, "--labels", "kind", "--noise", "none")["clustered"] == 1
    shop().assign(kind=blobs()[1]).to_parquet("numbered.parquet")
    assert answer("grade", "numbered.parquet", "--labels", "kind", "--noise", 0)["clustered"] == 0.5


def test_options_reach_the_call_and_what_it_prints_stays_out_of_the_json(monkeypatch):
    import clustergrade

    real, seen = clustergrade.find, {}

    def watched(data, **keywords):
        print("a library talking")
        seen.update(keywords, threads=current_config().threads, device=current_config().device)
        with clustergrade.config_context(threads=1):
            return real(data, k=2)

    monkeypatch.setattr(clustergrade, "find", watched)
    answer("find", SIX, "--seed", 0, "--threads", 3, "--exact", "--raw", "--metric", "cosine")
    expected = {"random_state": 0, "threads": 3, "exact": True, "raw": True, "metric": "cosine"}
    assert seen == expected | {"device": None}


def test_demo_finds_the_three_kinds_of_wine():
    result = answer("demo")
    assert (result["rows"], result["k"]) == (178, 3)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["grade", "absent.csv", "--labels", "a"], "absent.csv"),
        (["grade", SIX, "--labels", "gruop"], "group"),
        (["grade", SIX], "--labels"),
        (["grade", SIX, "--labels", "group", "--labels", "spend"], "compare"),
        (["grade", SIX, "--labels", "group", "--metric", "nonsense"], "nonsense"),
        (["grade", SIX, "--labels", "\x1b[2J"], "\\x1b[2J"),
        (["compare", SIX, "--labels", "group"], "twice"),
        (["find", SIX, "-k", "5-2"], "5-2"),
        (["find", SIX, "-k", "2-99999999999999999999"], "more than"),
        (["find", SIX, "--by", "inertia"], "nertia"),
        (["find", SIX, "--algorithm", "kmaens"], "kmaens"),
        (["find", SIX, "--threads", "0"], "--threads"),
        (["find", SIX, "-o", ""], "needs a folder"),
        (["find", SIX, "-o", SIX], "six_customers.csv"),
        (["find", SIX, "--scheduler", "nonsense://"], "scheduler"),
    ],
)
def test_bad_input_is_one_message_and_status_2(arguments, named):
    result = run(*arguments, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.count("Error:") == 1
    assert named in result.stderr


def test_an_input_in_the_output_folder_is_not_overwritten(tmp_path):
    source = tmp_path / "labels.csv"
    source.write_bytes(SIX.read_bytes())
    assert run("find", source, "-o", tmp_path).exit_code == 2
    assert source.read_bytes() == SIX.read_bytes()
    assert list(tmp_path.iterdir()) == [source]


def test_a_foreign_file_is_named_before_the_work_and_our_own_are_replaced(table, monkeypatch):
    arguments = ("find", table, "-k", 3, "--algorithm", "kmeans", "-o", "out")
    assert [run(*arguments).exit_code for _ in range(2)] == [0, 0]
    Path("out/labels.csv").write_text("mine")
    monkeypatch.setattr("clustergrade.find", None)
    result = run(*arguments)
    assert (result.exit_code, Path("out/labels.csv").read_text()) == (2, "mine")
    assert "labels.csv would be overwritten" in result.stderr


def test_no_folder_is_handed_on(tmp_path):
    folder = tmp_path / "acme corp"
    for name, column in (("a", "kind"), ("b", "town")):
        (folder / name).mkdir(parents=True)
        shop()[[column]].to_csv(folder / name / "groups.csv", index_label="id")
    shop()[["visits", "spend"]].to_csv(folder / "shop.csv", index_label="id")
    labels = ("--labels", folder / "a/groups.csv", f"--labels={folder / 'b/groups.csv'}:town")
    result = answer("compare", folder / "shop.csv", *labels, f"-o{folder}")
    page = (folder / "report.html").read_text("utf-8")
    assert "acme" not in page + json.dumps(result)
    assert "compare shop.csv --labels groups.csv --labels=groups.csv:town -oDIR" in page
    assert result["best"] == "groups.csv"


def python(code, *arguments, **keywords):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, **pipes, **keywords)


def test_help_imports_nothing_heavy():
    code = """
import atexit, sys
atexit.register(lambda: print(sorted({"numpy", "pandas", "rich"} & set(sys.modules))))
from clustergrade.cli.main import main
main()
"""
    printed, _ = python(code, "find", "--help").communicate()
    assert "--algorithm" in printed
    assert printed.endswith("[]\n")


def test_a_plain_run_needs_no_matplotlib_and_prints_on_an_ascii_terminal(table):
    shop().rename(columns={"visits": "besøk"}).to_csv(table, index=False)
    code = """
import sys
sys.modules["matplotlib"] = sys.modules["jinja2"] = None
from clustergrade.cli.main import main
main()
"""
    environment = os.environ | {"PYTHONIOENCODING": "latin2"}
    process = python(code, "grade", table, "--labels", "kind", env=environment)
    printed, complaints = process.communicate()
    assert (process.returncode, complaints) == (0, "")
    assert "bes\\xf8k" in printed


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_ends_a_call_that_never_returns_to_python():
    code = """
import itertools, signal, sys, clustergrade
from clustergrade.cli.main import main
signal.signal(signal.SIGINT, signal.default_int_handler)
def stuck(*arguments, **keywords):
    print("fitting", file=sys.stderr, flush=True)
    sum(itertools.repeat(0))
clustergrade.find = stuck
main()
"""
    with python(code, "find", SIX) as process:
        try:
            assert process.stderr.readline() == "fitting\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30) == ("", "")
        finally:
            process.kill()
    assert process.returncode == -signal.SIGINT


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_while_writing_leaves_earlier_outputs_whole(tmp_path):
    code = """
import signal, clustergrade.api.find
from clustergrade.cli.main import main
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupted(stream, **keywords):
    stream.write(b"half")
    signal.raise_signal(signal.SIGINT)
clustergrade.api.find.write_labels = interrupted
main()
"""
    paths = write_outputs(tmp_path / "report.html", b"old", {"labels.csv": b"old"})
    earlier = {path.name: path.read_text() for path in paths}
    process = python(code, "find", SIX, "-k", 2, "--algorithm", "kmeans", "-o", tmp_path)
    assert process.communicate() == ("", "")
    assert process.returncode == -signal.SIGINT
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == earlier
