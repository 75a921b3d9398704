import re

import matplotlib
import pytest
from doc_examples import PAGES, ROOT, run_page, scratch_folder

import clustergrade
from clustergrade.cli.main import cli


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_print_what_the_page_shows(page):
    from matplotlib import pyplot

    matplotlib.use("agg")
    text = page.read_text(encoding="utf-8")
    with scratch_folder():
        fresh = run_page(text, page.name)
    pyplot.close("all")
    assert fresh.splitlines() == text.splitlines(), "Run python tests/doc_examples.py"


@pytest.mark.parametrize(
    "block",
    [
        "```python\nassert 1 == 2\n```",
        "```pycon\n>>> 1 + 1\n3\n```",
        "```sh\nclustergrade grade absent.csv --labels a\n```",
        "```console\n$ clustergrade find --no-such-option\nfine\n```",
    ],
)
def test_a_broken_example_is_caught_unless_it_is_marked(block):
    with pytest.raises(AssertionError):
        run_page(block, "page")
    run_page(f"<!-- not run: broken -->\n{block}", "page")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def words_in_code(text):
    """Whole words between backticks, so that neither prose nor a longer name counts."""
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"`+([^`]+)`+", text))))


def test_the_references_name_every_option_and_public_name():
    commands = (ROOT / "docs" / "command.md").read_text(encoding="utf-8")
    flags = {flag for verb in cli.commands.values() for each in verb.params for flag in each.opts}
    assert {flag for flag in flags if flag[0] == "-"} <= words_in_code(commands)
    api = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert set(clustergrade.__all__) <= words_in_code(api)
