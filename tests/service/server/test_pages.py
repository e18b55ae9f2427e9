from evenmatch_service.server.http.pages import pages_in
from tests.support.replicas import ADMIN_KEY


async def test_pages_need_no_key_and_nothing_else_on_the_disk_is_served(start_replica, tmp_path):
    (site := tmp_path / "site" / "deep").mkdir(parents=True)
    (site.parent / "index.html").write_text("<p>Hello")
    (site / "a.js").write_text("export {};")
    (site / "notes.py").write_text("secret")
    (tmp_path / "outside.js").write_text("secret")
    replica = await start_replica(keys=[ADMIN_KEY], pages=pages_in(site.parent, "/site/"))
    status, headers, body = await replica.request("GET", "/site/")
    assert (status, headers["content-type"], body) == (200, "text/html; charset=utf-8", b"<p>Hello")
    assert "default-src 'none'; script-src 'self';" in headers["content-security-policy"]
    assert (await replica.request("GET", "/site/", if_none_match=headers["etag"]))[0] == 304
    assert (await replica.request("GET", "/site/deep/a.js", if_none_match=headers["etag"]))[
        0
    ] == 200
    for path in (
        "/site/deep/notes.py",
        "/site/../outside.js",
        "/site/%2e%2e/outside.js",
        "/site/deep/",
    ):
        assert (await replica.request("GET", path))[0] == 404
