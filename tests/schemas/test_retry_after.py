import pytest

from schemas.retry_after import seconds_asked


@pytest.mark.parametrize(
    "header", ["", "soon", "-5", "nan", "²", "3 Jun 2024 10:00 GMT", "3 Jun 99999999999 10:00 GMT"]
)
def test_header_that_names_no_time_to_come_asks_for_no_pause(header):
    assert seconds_asked(header) == 0


def test_number_may_have_a_fraction_and_spaces():
    assert seconds_asked(" 1.5 ") == 1.5
