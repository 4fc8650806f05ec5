"""The same command, run again on sites that change."""

import pytest

import apura
from apura.sources import crawl
from tests.batch.jobs import OTHER, VOLTARA, current
from tests.sources.samples import page, rss, sitemap
from tests.sources.web import Site


@pytest.fixture
def visit(tmp_path):
    def run(site, ecps=VOLTARA):
        site.hits.clear()
        results = apura.consolidate_many(f"{site.url}/list", ecps, tmp_path, workers=1, host_delay=0)
        return sorted(result.url.removeprefix(site.url) for result in results if not result.replayed)

    return run


def test_only_what_is_new_or_edited_is_handled(visit, tmp_path):
    with Site({"/list": rss("/a", "/b"), "/a": page(1, "Ana"), "/b": page(2, "Bia")}) as site:
        assert visit(site) == ["/a", "/b"]
        assert visit(site) == []
        assert [hit.status for hit in site.hits[1:]] == [304] * 3

        site.pages["/a"] = page(1, "Ana").replace("spring", "autumn", 1)
        assert visit(site) == ["/a"]  # Although the feed has not changed.
        site.pages |= {"/list": rss("/c", "/a"), "/c": page(3, "Caio")}
        assert visit(site) == ["/c"]
        assert len(current(tmp_path)) == 3

        assert visit(site, [VOLTARA, OTHER]) == ["/a", "/c"]
        assert [hit.status for hit in site.hits[1:]] == [304] * 3


def test_a_change_outside_the_article_is_no_edit(visit, tmp_path):
    def served(token, about="Ana"):
        return page(1, about).replace("</body>", f"<script>token = {token}</script></body>")

    with Site({"/list": rss("/a")}, etags=False) as site:
        for html, handled in [
            (served(1), ["/a"]),
            (served(2), []),
            (served(3, "Bia"), ["/a"]),
            (served(4, "Bia"), []),
        ]:
            site.pages["/a"] = html
            assert visit(site) == handled
    assert len(list((tmp_path / "inputs").rglob("*.gz"))) == 2


def test_a_sitemaps_date_spares_requests_once_a_page_is_old(visit, monkeypatch):
    with Site({"/a": page(1, "Ana")}) as site:
        site.pages["/list"] = sitemap(f"{site.url}/a")
        assert (visit(site), visit(site), site.paths[-1]) == (["/a"], [], "/a")
        monkeypatch.setattr(crawl, "_YOUNG_SECONDS", 0)
        assert (visit(site), site.paths[-1]) == ([], "/list")
        site.pages |= {"/list": sitemap(f"{site.url}/a", stamp="2026-02-02"), "/a": page(1, "Bia")}
        assert visit(site) == ["/a"]
