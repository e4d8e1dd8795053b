import pytest

from streams.feeds.parsing.dates import read_date

TEN_OCLOCK = {
    "Mon, 03 Jun 2024 10:00:00 JST": "+09:00",
    "Mon, 03 Jun 2024 10:00:00 CET": "+01:00",
    "Mon, 3 Jun 24 10:00 CEST": "+02:00",
    "Monday, 03-Jun-2024 10:00:00 BST": "+01:00",
    "03 июня 2024 г., 10:00 MSK": "+03:00",
    "Mon, 03 Jun 2024 10:00:00 -0330": "-03:30",
    "Mon, 03 Jun 2024 10:00:00 Europe/Stockholm": "+02:00",
    "Mon Jun 03 2024 10:00:00 GMT+0200 (Central European Summer Time)": "+02:00",
    "Mon Jun  3 10:00:00 EDT 2024": "-04:00",
    "Mon Jun 03 10:00:00 +0530 2024": "+05:30",
    "June 3rd, 2024 at 10:00 a.m. ET": "-04:00",
    "mån, 03 juni 2024 10:00:00 +0200": "+02:00",
    "3 juni 2024 kl. 10.00": "+00:00",
    "Mar, 3 de junio de 2024 10:00:00 GMT-3": "-03:00",
    "lundi 3 juin 2024 à 10h00": "+00:00",
    "3. kesäkuuta 2024 10:00 EEST": "+03:00",
    "03.06.2024 10:00 Uhr MESZ": "+02:00",
    "Mon, 06/03/2024 - 10:00": "+00:00",
    "2024/6/3 10:00:00": "+00:00",
    "2024-06-03T10:00:00.000 +09": "+09:00",
    "2024-06-03 10:00:00 UTC": "+00:00",
    "２０２４年6月3日(月) 午前10時00分 JST": "+09:00",
    "月, 03 6月 2024 10:00:00 +0900": "+09:00",
    "1717408800": "+00:00",
}


@pytest.mark.parametrize("written", TEN_OCLOCK)
def test_date_is_read_with_its_zone(written):
    assert read_date(written).isoformat() == f"2024-06-03T10:00:00{TEN_OCLOCK[written]}"


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("Seg, 24 Set 2018 19:42:40 -0300", "2018-09-24T19:42:40-03:00"),
        ("5 marraskuuta 2024", "2024-11-05T00:00:00+00:00"),
        ("14 juil. 1999 12:30 PM", "1999-07-14T12:30:00+00:00"),
        ("25/06/2024 12:30 am", "2024-06-25T00:30:00+00:00"),
    ],
)
def test_months_and_halves_of_the_day_are_told_apart(written, moment):
    assert read_date(written).isoformat() == moment


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("yesterday", "known form"),
        ("31 Feb 2024", "day"),
        ("03/06/2024", "which is the day"),
        ("3 Jun 2024 10:00 XYZ", "unknown time zone"),
        ("2024-06-03T10:00:00+23:00", "offset"),
        ("0001-01-01T00:00:00+09:00", "stands for no date"),
        ("9999-12-31T23:00:00-09:00", "future"),
    ],
)
def test_wrong_date_is_named_and_its_entry_is_kept(poll, atom, written, cause):
    feed = poll(atom(f"<title>Ferry</title><published>{written}</published>"))
    [event], [fault] = feed.entries, feed.faults
    assert event.published_at is None
    assert all(part in fault for part in ("Ferry", written, cause))
