from store import people


def test_only_the_readers_own_first_page_teaches(serve, database, monkeypatch):
    client = serve()

    def search(path, q, headers=None, **more):
        assert client.get(path, params={"q": q, "mode": "text"} | more, headers=headers).status_code == 200

    cookie = {"Cookie": "kvarn_person=%C3%85sa"}
    search("/v1/search", "golf", person="åsa")
    search("/search", "chess", cookie)
    search("/v1/search", "anonymous")
    search("/v1/search", "paged", person="åsa", offset=10)
    search("/search", "paged", cookie, page=2)
    search("/v1/search", "linked", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}, person="åsa")
    search("/search", "linked", cookie | {"Referer": "http://example.org/"})
    monkeypatch.setattr(people, "MOST_INTERESTS", -1)  # which Postgres refuses
    search("/v1/search", "failed", person="åsa")
    learnt = database.execute("SELECT name, topic FROM people JOIN interests ON person = id ORDER BY 2").fetchall()
    assert learnt == [("åsa", "chess"), ("åsa", "golf")]
