"""The published tables say what the benchmarks measured."""

import re

import click
import pytest

from bench.__main__ import main
from bench.commands import report
from bench.comparison import Time, least_disturbed
from bench.tables import Table, pivot

CELLS = [(("sort",), "wide", "2.00"), (("sort",), "narrow", "1.00"), (("hash",), "narrow", "3.00")]


def page_with(*contents):
    blocks = zip(("dfr", "other"), contents, strict=True)
    return "text\n".join(
        f"<!-- measured: {name} -->\n{text}\n<!-- end -->" for name, text in blocks
    )


def test_the_run_with_the_fastest_peer_is_kept_though_it_flatters_us_least():
    def run(ours, theirs):
        return [Time("t", "b", "keypair", ours, theirs), Time("t", "b", "decode", ours + 1)]

    assert least_disturbed([run(100, 900), run(110, 700), run(120, 800)]) == run(110, 700)


def test_each_figure_is_under_its_column():
    assert pivot("", ["Kernel"], CELLS).markdown().splitlines() == [
        "| Kernel | wide | narrow |",
        "|---|---|---|",
        "| sort | 2.00 | 1.00 |",
        "| hash |  | 3.00 |",
    ]


def test_one_figure_cannot_hide_another():
    with pytest.raises(click.ClickException, match="two figures are called 'hash'"):
        pivot("", ["Kernel"], [*CELLS, (("hash",), "narrow", "5.00")])


@pytest.fixture
def measured(bench, monkeypatch, tmp_path):
    """Reports a section whose benchmark gives these rows."""
    for name in ("PAGE", "README"):
        monkeypatch.setattr(report, name, tmp_path / name)
        (tmp_path / name).write_text(page_with("old", "old"))

    def run(rows, status):
        command = click.Command("dfr", callback=lambda: [Table("", ["Ratio"], rows, "dfr")])
        monkeypatch.setitem(main.commands, "dfr", command)
        return bench("report", "--section", "dfr", status=status)

    return run


def test_only_the_measured_block_is_rewritten(measured):
    measured([["7"]], status=0)
    table, page = "| Ratio |\n|---|\n| 7 |", report.PAGE.read_text()
    (source,) = re.findall(r"`scripts/bench dfr`, on .+ with .+:\n\n", page)
    assert page == page_with(source + table, "old")
    assert report.README.read_text() == page_with(table, "old")


def test_a_table_without_figures_is_refused(measured):
    assert "no row" in measured([], status=1).stderr
    assert report.PAGE.read_text() == page_with("old", "old")


def test_the_page_has_a_block_for_each_section():
    blocks = re.findall(r"<!-- measured: (\S+) -->", report.PAGE.read_text())
    assert sorted(blocks) == sorted(report.SECTIONS)


def test_the_commands_of_the_report_and_the_page_are_understood(monkeypatch):
    monkeypatch.chdir(report.ROOT)
    named = re.findall(r"`scripts/bench ([a-z][^`A-Z]*)`", report.PAGE.read_text())
    for line in (*report.SECTIONS.values(), *named):
        # The page's targets need not run here.
        name, *arguments = re.sub(r"--target \S+", "", line).split()
        assert main.commands[name].make_context(name, arguments).args == []
