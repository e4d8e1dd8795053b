from schemas.access import Grant
from schemas.kinds import Kind


def test_links_lead_through_every_hit_and_facets_count_them(serve, publish, monkeypatch):
    kinds = ["speech", "speech", "speech", "motion", "motion"]
    publish([{"kind": kind, "source_id": str(n), "text": f"Köer till skolan {n}."} for n, kind in enumerate(kinds)])
    http = serve()
    found, link = [], {"url": "/v1/search?q=köer+skola&limit=2&kind=speech&kind=motion"}
    while link:
        response = http.get(link["url"])
        found += [hit["document_id"] for hit in response.json()]
        link = response.links.get("next")
    assert sorted(found) == sorted(f"{kind}:{n}" for n, kind in enumerate(kinds))
    assert http.get("/v1/search/facets?q=skola").json()["kind"] == {"speech": 3, "motion": 2}
    assert http.get("/v1/search?q=skola&offset=1000").json()["detail"][0]["loc"] == ["query", "offset"]

    for_motions = Grant("motions", frozenset({Kind.MOTION}))
    narrowed = Grant.narrowed
    monkeypatch.setattr(Grant, "narrowed", lambda _, asked=(): narrowed(for_motions, asked))
    assert {hit["kind"] for hit in http.get("/v1/search?q=skola").json()} == {"motion"}
    assert http.get("/v1/search/facets?q=skola").json()["kind"] == {"motion": 2}
    assert http.get("/v1/search/facets?q=skola&kind=speech").status_code == 403
