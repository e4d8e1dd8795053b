import pytest


@pytest.fixture
def http(serve, publish):
    publish([{"kind": "speech", "source_id": "1", "text": "Skolan behöver pengar."}])
    return serve()


def test_search_gives_hits_and_a_bad_request_names_its_fault(http):
    [hit] = http.get("/v1/search?q=skola&kind=speech&kind=motion").json()
    assert (hit["document_id"], hit["matches"]) == ("speech:1", [[0, 6]])
    for query, fault in {"q=a&limit=0": "limit", "q=a&since=x": "since", "q=a&prty=S": "prty", "q=%00": "word"}.items():
        response = http.get(f"/v1/search?{query}")
        assert response.is_client_error
        assert fault in response.text


def test_another_host_name_is_refused_and_no_page_loads_from_a_cdn(http):
    assert http.get("/health", headers={"Host": "example.org"}).status_code == 400
    assert http.get("/docs").status_code == http.get("/redoc").status_code == 404


def test_lost_connections_are_replaced(http, database):
    assert http.get("/health").status_code == 200
    ended = database.execute(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
        " WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )
    assert ended.rowcount
    assert http.get("/health").status_code == 200
