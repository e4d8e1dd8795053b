import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from starlette.requests import ClientDisconnect

from serving.monitoring.requests import time_all


@pytest.mark.parametrize(("error", "status"), [(ZeroDivisionError, "500"), (ClientDisconnect, "499")])
def test_crash_is_counted_apart_from_a_client_that_left(error, status):
    app = FastAPI()
    time_all(app)

    @app.get("/broken")
    def broken():
        raise error

    TestClient(app, raise_server_exceptions=False).get("/broken")
    [metric] = app.state.request_seconds.collect()
    assert {(sample.labels["route"], sample.labels["status"]) for sample in metric.samples} == {("/broken", status)}
