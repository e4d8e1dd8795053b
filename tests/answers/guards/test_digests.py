"""What an answer may say of itself: how many sources it has, their dates, and the numbers of its list."""

from datetime import datetime, timedelta

import pytest

from answers.guards.drafts import check
from answers.guards.register import Register
from schemas.sources import Source

# The speakers are invented.
REGISTER = Register()
for name, party, day in [("Anna Exempel", "S", 14), ("Bo Påhitt", "M", 14), ("Bo Påhitt", "M", 15)]:
    id = f"speech:{party}{day}"
    REGISTER.show(Source(id=id, document_id=id, speaker=name, party=party, date=f"2023-03-{day}", text="Trains run."))
TODAY = datetime.now().astimezone().date()
STORIES = "\n\nTrains run [1].\n\nThey run [2][3]."


@pytest.mark.parametrize(
    "draft",
    [
        "Two speakers say that trains run [1][2][3].",
        "Tre olika anföranden från två partier tar upp tågen [1][2][3].",
        "2人の議員が列車について述べました[1][2]。",
        f"Here are two stories.{STORIES}",
        f"ニュースは2件です。{STORIES}",
        f"# News, March 15{STORIES}",
        f"**Nyheter 14–15 mars 2023**{STORIES}",
        f"# {TODAY}{STORIES}",
        f"News for {TODAY:%A, %b} {TODAY.day}:{STORIES}",
        f"# {TODAY - timedelta(7)} – {TODAY}{STORIES}",
        f"{TODAY.month}月{TODAY.day}日のニュースです。{STORIES}",
        "Trains run (March 14) [1].",
        "**1.** Trains run [1].\n**2.** They run [2].",
        "6) Trains run [1].\n7) They run [2].",
        "1.列車が走ります[1]。\n2、列車です[2]。\n（3）列車です[3]。",
        "The third story is that trains run [3].",
        "För det tredje går tågen [3].",
        f"Good morning!\nThis is the news of {TODAY}.{STORIES}",
    ],
)
def test_true_count_date_or_place_in_a_list_is_no_invented_figure(draft):
    assert check(draft, REGISTER, "", None).faults == []


@pytest.mark.parametrize(
    "draft",
    [
        "Three speakers say that trains run [1][2][3].",
        "Two speakers say that trains run [2][3].",
        "Two trains run [1][2].",
        f"Here are four stories.{STORIES}",
        f"# News, March 16 2023{STORIES}",
        f"# {TODAY + timedelta(1)}{STORIES}",
        f"Trains stopped on {TODAY} [1].",
        f"{STORIES}\n\nThey stopped on {TODAY}.",
        "Trains run (March 15) [1].",
        "1. Trains run [1].\n40. They run [2].",
    ],
)
def test_false_count_date_or_place_in_a_list_is_refused(draft):
    assert {fault.kind for fault in check(draft, REGISTER, "", None).faults} == {"invented_figure"}
