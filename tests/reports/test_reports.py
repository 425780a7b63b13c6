"""Real results in each format. The page is read by a real browser."""

import json
import shutil
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from support import ROOT, run_layers, write_files

MARKUP = "<script>document.title='ran'</script><img src=x> ``` | **b** [a](b) @all ]]> &amp;"
NAME = "<b>`a|b` & $x^$"
PROGRAM = f"""#include <stdio.h>
int main(void) {{
  int shown = 1;
#pragma omp parallel num_threads(1) firstprivate(shown)
  if (shown) puts("{MARKUP}\\033[2J\\1");
}}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A failing run, a campaign, a comparison and a sweep, and one document of them all."""
    folder = tmp_path_factory.mktemp("reports")
    write_files(folder, {f"{NAME}.c": PROGRAM, f"{NAME}.expected": "plain\n"})
    shutil.copytree(ROOT / "gpu_bench/cases/bfs", folder / "benchmarks" / NAME)
    host = ("--device", "host", "--samples", "2", "--max-samples", "2")
    formats = [w for form in ("html", "markdown", "junit") for w in (f"--{form}", f"all.{form}")]
    for status, *arguments in (
        (1, "run", f"{NAME}.c", "--up-to", "gpu", "--json", "run.json", "--html", "run.html"),
        (0, "bench", "benchmarks", *host, "--out", "campaign.json"),
        (0, "compare", "campaign.json", "campaign.json", "--json", "compare.json"),
        (0, "sweep", "softmax", "--megabytes", "0.1", "--json", "sweep.json"),
        (0, "report", "run.json", "campaign.json", "compare.json", "sweep.json", *formats),
    ):
        ran = run_layers(*arguments, cwd=folder, report=False)
        assert ran.status == status, ran.out + ran.err
    return folder


@pytest.fixture(scope="module")
def page(folder):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": 1000, "height": 800})
        page.requested = []
        page.on("request", lambda request: page.requested.append(request.url))
        page.goto((folder / "all.html").as_uri())
        yield page
        browser.close()


def test_the_page_has_the_ladder_and_each_failure_open(page):
    rungs = [" ".join(text.split()[:2]) for text in page.locator(".ladder li").all_inner_texts()]
    assert rungs == [
        *(f"{name} passed" for name in ("parser", "ast", "semantic", "lowering")),
        "cpu failed",
        "gpu blocked",
    ]
    failure = page.locator(".case.failed").first.inner_text()
    assert all(text in failure for text in ("cpu.wrong-output", "plain", "layers run"))


def test_the_page_loads_nothing_and_a_program_s_text_stays_text(page, folder):
    assert [url for url in page.requested if not url.startswith("data:")] == [page.url]
    assert MARKUP in page.locator(".versus").first.inner_text()
    assert page.locator("script, img:not(.plot), code b, h3 b").count() == 0
    assert page.title() != "ran"
    assert page.locator(".card h3").first.inner_text().endswith(NAME)
    assert "cpu.wrong-output" in (folder / "run.html").read_text()


def test_a_card_explains_first_and_gives_its_verdict_last(page):
    card = page.locator(".card").first
    parts = (".explanation", ".checks", ".plot", ".verdict")
    tops = [card.locator(part).bounding_box()["y"] for part in parts]
    assert tops == sorted(set(tops))
    assert "Stripped before comparing: 'Compute time" in card.inner_text()
    assert "no GPU result" in page.locator(".warning").first.inner_text()


def test_every_plot_is_drawn(page):
    widths = page.locator(".plot").evaluate_all("plots => plots.map(plot => plot.naturalWidth)")
    assert len(widths) == 4
    assert min(widths) > 500


def test_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_markdown_keeps_a_program_s_text_in_code(folder):
    text = (folder / "all.markdown").read_text()
    blocks = MarkdownIt("commonmark").enable("table").parse(text)
    inline = [child for block in blocks for child in block.children or ()]
    assert any(MARKUP in block.content for block in blocks if block.type == "fence")
    assert any(token.content.endswith(NAME) for token in inline if token.type == "code_inline")
    assert not {t.type for t in (*blocks, *inline)} & {"html_block", "html_inline", "link_open"}
    assert not any("@all" in token.content for token in inline if token.type == "text")
    assert "\x1b" not in text


def test_junit_counts_failures_and_never_shows_a_blocked_layer_as_passed(folder):
    root = ElementTree.parse(folder / "all.junit").getroot()
    suites = {suite.get("name"): suite for suite in root}
    assert (root.get("failures"), root.get("errors")) == ("1", "0")
    assert suites["cpu"][0].get("name") == f"{NAME}.c"
    assert suites["cpu"][0][0].get("type") == "cpu.wrong-output"
    assert MARKUP in suites["cpu"][0][0].text
    assert (suites["gpu"].get("tests"), suites["gpu"].get("skipped")) == ("1", "1")


def test_markdown_of_a_huge_failure_fits_a_comment(folder, tmp_path):
    report = json.loads((folder / "run.json").read_text())
    report["layers"][4]["cases"] *= 2000
    write_files(tmp_path, {"huge.json": json.dumps(report)})
    printed = run_layers("report", "huge.json", cwd=tmp_path, report=False).out
    assert len(printed) < 65_536
    assert printed.endswith("more are in the HTML and JSON reports.\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"kind": ', "bad.json:2: invalid JSON"),
        ("[]", "neither a campaign"),
        ('{"kind": "run", "schema": 2}', "schema 2 is unknown"),
        ('{"kind": "sweep", "schema": 1}', "damaged: it has no 'rows'"),
    ],
)
def test_a_bad_report_is_refused_with_its_cause(tmp_path, text, cause):
    write_files(tmp_path, {"bad.json": text})
    ran = run_layers("report", "bad.json", "--html", "out.html", cwd=tmp_path, report=False)
    assert ran.status == 2
    assert cause in ran.err
    assert not (tmp_path / "out.html").exists()
