from concurrent.futures import ThreadPoolExecutor

import anyio

from schemas.kinds import Kind
from store.tokens import create_token
from store.vectors import lock_sets
from tests.eventually import eventually


def test_links_lead_through_every_hit_and_facets_count_what_the_token_sees(serve, publish, database):
    kinds = ["speech", "speech", "speech", "motion", "motion"]
    publish([{"kind": kind, "source_id": str(n), "text": f"Köer till skolan {n}."} for n, kind in enumerate(kinds)])
    _, secret = create_token(database, "motions", ["read"], [Kind.MOTION])
    http = serve()
    found, link = [], {"url": "/v1/search?q=köer+skola&limit=2&kind=speech&kind=motion"}
    while link:
        response = http.get(link["url"])
        found += [hit["document_id"] for hit in response.json()]
        link = response.links.get("next")
    assert sorted(found) == sorted(f"{kind}:{n}" for n, kind in enumerate(kinds))
    assert http.get("/v1/search/facets?q=skola").json()["kind"] == {"speech": 3, "motion": 2}
    assert http.get("/v1/search?q=skola&offset=1000").json()["detail"][0]["loc"] == ["query", "offset"]

    http.headers["Authorization"] = f"Bearer {secret}"
    assert {hit["kind"] for hit in http.get("/v1/search?q=skola").json()} == {"motion"}
    assert http.get("/v1/search/facets?q=skola").json()["kind"] == {"motion": 2}
    assert http.get("/v1/search/facets?q=skola&kind=speech").status_code == 403


def test_a_full_line_turns_a_search_away_and_health_still_answers(serve, database, monkeypatch):
    monkeypatch.setattr("serving.lanes.PLACES_IN_LINE", places := anyio.Semaphore(1))
    http = serve()
    with ThreadPoolExecutor() as aside, database.transaction():
        lock_sets(database)
        held_up = aside.submit(http.get, "/v1/search?q=skola")
        eventually(lambda: not places.value)
        refused = http.get("/v1/search?q=skola")
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
        assert http.get("/health/live").status_code == 200
    assert held_up.result().status_code == http.get("/v1/search?q=skola").status_code == 200
