import base64
import html
import json
import re
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import pytest
from browser import BROWSER, run_browser
from samples import HOSTILE, blobs, hostile, shop

import clustergrade as cg


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def pages():
    frame = hostile()
    labels = frame.columns[-1]
    return {
        "grade": cg.grade(frame, labels).to_html(),
        "compare": cg.compare(frame, {HOSTILE[0]: labels, "two": [0, 1] * 50}).to_html(),
        "find": cg.find(frame, k=[4, 5]).to_html(),
    }


@pytest.mark.parametrize(("verb", "plots"), [("grade", 4), ("compare", 6), ("find", 6)])
def test_users_text_stays_text_and_nothing_is_fetched(pages, verb, plots):
    page = Parsed(pages[verb])
    assert "script" not in page.tags
    assert not [name for name, _ in page.attributes if name.startswith("on")]
    assert all(name.replace("\x1b", "\\x1b") in page.text for name in HOSTILE)
    assert "\x1b" not in pages[verb]
    assert not re.search(r"url\(|@import", pages[verb])
    links = [value for name, value in page.attributes if name in ("src", "href")]
    assert all(link.startswith("data:") for link in links)
    images = [base64.b64decode(link.split(",")[1]) for link in links if "svg" in link[:20]]
    assert len(images) == page.tags.count("img") == plots
    words = {text.strip() for svg in images for text in ElementTree.fromstring(svg).itertext()}
    assert "Spend ($00s) in $" in words
    assert f"clustergrade.{verb}(data" in page.text


def test_a_notebook_gets_a_fragment_that_styles_only_itself():
    fragment = cg.grade(shop(), "kind")._repr_html_()
    assert not {"html", "body"} & set(Parsed(fragment).tags)
    style = re.sub(r"/\*.*?\*/", "", re.search(r"<style>(.*)</style>", fragment, re.DOTALL)[1])
    rules = [rule for rule in re.findall(r"([^{}]+)\{", style) if "@media" not in rule]
    assert all(part.strip().startswith(".clustergrade") for r in rules for part in r.split(","))


def test_the_page_is_the_same_from_any_thread_and_under_any_style():
    result = cg.grade(*blobs())
    expected = result._repr_html_()
    with matplotlib.rc_context({"axes.facecolor": "black", "text.usetex": True}):
        with ThreadPoolExecutor(2) as pool:
            assert set(pool.map(cg.Grade._repr_html_, [result] * 2)) == {expected}
        assert matplotlib.rcParams["axes.facecolor"] == "black"


# The reports have no scripts, so a page around them does the measuring, at a phone's width.
INSPECTOR = """<!doctype html><body>{frames}<pre></pre><script>
onload = () => document.querySelector("pre").textContent = JSON.stringify(Object.fromEntries(
  [...document.querySelectorAll("iframe")].map(({{name, contentDocument: page}}) => [name, {{
    drawn: [...page.images].filter(image => image.naturalWidth).length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    fetched: page.defaultView.performance.getEntriesByType("resource").length,
  }}])));
</script>"""


@pytest.mark.skipif(BROWSER is None, reason="no Chromium on PATH or in $CHROMIUM")
def test_the_reports_open_in_chromium_without_errors_or_requests(pages, tmp_path):
    # The control shows that an attempt to fetch something would be seen.
    control = pages["grade"].replace("</article>", '<img src="control.png"></article>')
    frames = ""
    for name, page in (pages | {"control": control}).items():
        (tmp_path / f"{name}.html").write_text(page, encoding="utf-8")
        frames += f'<iframe name="{name}" src="{name}.html" width="360" height="640"></iframe>'
    (tmp_path / "all.html").write_text(INSPECTOR.format(frames=frames))
    flags = ("--allow-file-access-from-files", "--enable-logging=stderr", "--dump-dom")
    opened = run_browser(tmp_path / "all.html", *flags)
    complaints = [line for line in opened.stderr.splitlines() if ":CONSOLE" in line]
    assert complaints
    assert [line for line in complaints if "control.png" not in line] == []
    seen = json.loads(html.unescape(re.search(r"<pre>(.*?)</pre>", opened.stdout)[1]))
    for verb, plots in {"grade": 4, "compare": 6, "find": 6}.items():
        assert seen[verb] == {"drawn": plots, "overflow": 0, "fetched": 0}
