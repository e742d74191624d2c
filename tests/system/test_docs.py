"""The docs point only at what exists."""

import re
import shutil
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.bench.__main__ import BENCHMARKS, PAGE
from tests.bench.page import write_page
from tests.support.paths import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]
# A path from the top of the checkout. One with a placeholder, such as db/<subject>/, names no file.
SOURCE_PATH = re.compile(r"(\.ci|alembic|db|docs|jobs|server|tests)/[\w./*-]*")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def spans(page):
    return [span for block in blocks(page) for span in block.children or []]


def anchors(page):
    """As GitHub makes them from headings."""
    parsed = blocks(page)
    headings = [parsed[index + 1] for index, block in enumerate(parsed) if block.type == "heading_open"]
    titles = ["".join(span.content for span in heading.children) for heading in headings]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def resolves(page, link):
    target = page.parent / unquote(link.path) if link.path else page
    return target.exists() and (not link.fragment or unquote(link.fragment) in anchors(target))


@each_page
def test_relative_links_and_their_anchors_resolve(page):
    addresses = [span.attrs.get("href") or span.attrs.get("src") for span in spans(page)]
    links = [urlsplit(address) for address in addresses if address]
    assert [link.geturl() for link in links if not link.scheme and not resolves(page, link)] == []


@each_page
def test_source_paths_exist(page):
    paths = [span.content for span in spans(page) if span.type == "code_inline" and SOURCE_PATH.fullmatch(span.content)]
    assert [path for path in paths if not any(CHECKOUT.glob(path))] == []


def test_the_benchmarks_opening_table_and_chart_agree_with_the_full_table(tmp_path):
    copy = shutil.copy(PAGE, tmp_path / PAGE.name)
    conditions = re.search(r"<!-- figures -->\s+(.*)", PAGE.read_text(encoding="utf-8"))[1]
    write_page(copy, conditions, [], list(BENCHMARKS))
    assert copy.read_bytes() == PAGE.read_bytes()
    assert copy.with_suffix(".svg").read_bytes() == PAGE.with_suffix(".svg").read_bytes()
