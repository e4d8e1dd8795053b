"""All texts and speakers here are invented."""

import json
import os
import subprocess
import sys
from importlib.resources import files
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobs.cleaning import clean
from schemas.events import parse_event
from schemas.kinds import Kind
from streams.sources.files import read_paths

STAND = "Staten bör bygga ut järnvägen i norr så att godset kan flyttas från vägarna."
SAMPLES = [
    clean(parse_event(line)) for line in files("ops").joinpath("samples/speeches.jsonl").read_bytes().splitlines()
]


def formal(demand):
    return f"Riksdagen ställer sig bakom det som anförs i motionen om {demand} och tillkännager detta för regeringen."


@pytest.mark.parametrize(
    "opening",
    [
        "Fru talman! ",
        "Herr talman, ",
        "Herr ålderspresident! Ärade ledamöter av Sveriges riksdag! ",
        "Fru talman! Jag tackar för en viktig debatt om järnvägen, godset och vägarna i norr. ",
        "Herr talman! Jag yrkar bifall till reservation 3 om att järnvägen måste få mer underhåll. ",
        "Fru talman! Bo Påhittad har frågat mig om järnvägen bör få mer pengar till underhåll och spår. ",
    ],
)
def test_greeting_and_ritual_are_left_out(summary_of, opening):
    assert summary_of(opening + STAND, title="Järnvägen").summary == STAND


@pytest.mark.parametrize(
    "rival",
    [
        "Bo Påhittad säger att järnvägen måste läggas ned eftersom järnvägens underhåll och spår kostar för mycket.",
        "Moderaterna vill att järnvägen läggs ned eftersom järnvägens underhåll och spår kostar för mycket.",
        "Måste inte järnvägen läggas ned när järnvägens underhåll och spår kostar så mycket varje år?",
    ],
)
def test_opponents_view_or_a_question_is_not_taken_for_the_speakers_own(summary_of, rival):
    result = summary_of(f"{rival} {STAND}", title="Järnvägens underhåll", parties=("S",))
    assert result.summary == STAND
    assert [argument.text for argument in result.arguments] == [STAND]


def test_what_the_speakers_own_party_wants_is_a_proposal(summary_of):
    wish = "Moderaterna vill sänka skatten på bensin och diesel för alla som bor på landsbygden."
    assert [a.kind for a in summary_of(wish, parties=("M",)).arguments] == ["proposal"]
    assert summary_of(wish, parties=("V",)).arguments == []


def test_members_of_a_party_who_say_we_speak_for_themselves(summary_of):
    claim = "Vi liberaler anser att skolan sviker de elever som har svårast att lära sig läsa."
    assert [argument.text for argument in summary_of(claim).arguments] == [claim]


def test_sentence_that_leans_on_the_one_before_comes_with_it(summary_of):
    text = (
        "Vart fjärde tåg på järnvägen i norr kom för sent under den gångna vintern. "
        "Därför måste järnvägen få ett fördubblat anslag till underhåll av spår och växlar."
    )
    assert summary_of(f"Vädret är grått. {text}", title="Underhåll av spår").summary == text


def test_sentence_that_leans_on_a_question_is_passed_over(summary_of):
    text = f"Vad gick fel? Detta måste järnvägens underhåll och spår få betala för under många år framöver. {STAND}"
    assert summary_of(text, title="Järnvägens underhåll").summary == STAND


def test_repeated_point_is_given_once(summary_of):
    result = summary_of(f"{STAND} Staten bör alltid bygga ut järnvägen i norr så att godset flyttas från vägarna.")
    assert len(result.sentences) == len(result.arguments) == 1


@pytest.mark.parametrize(
    ("text", "summary"),
    [("Fru talman!", ""), ("Herr talman! Ja.", "Ja."), ("Fru talman! Jag yrkar bifall.", "Jag yrkar bifall.")],
)
def test_very_short_speech_is_summarised_by_the_little_it_says(summary_of, text, summary):
    result = summary_of(text)
    assert (result.summary, result.arguments, result.tags) == (summary, [], [])


def test_withdrawn_motion_has_no_arguments(summary_of):
    result = summary_of("Motionen utgår.", Kind.MOTION)
    assert (result.summary, result.arguments, result.tags) == ("Motionen utgår.", [], [])


def test_motion_is_summarised_by_its_demand_in_plain_words(summary_of):
    parts = ["Järnvägen i norr", "Förslag till riksdagsbeslut", formal("att bygga ut järnvägen i norr"), "Motivering"]
    text = "\n\n".join([*parts, STAND, "Alva Exempel (X)"])
    assert summary_of(text, Kind.MOTION, "Järnvägen i norr").summary == STAND


def test_formal_proposal_stands_in_where_the_text_never_repeats_the_demand(summary_of):
    demand = formal("ett förbud mot fyrverkerier")
    assert demand in summary_of(f"{demand}\n\nMotivering\n\n{STAND}", Kind.MOTION).summary


def test_every_formal_proposal_is_an_argument(summary_of):
    proposals = [formal(f"att bygga {number} broar") for number in range(30)] + [
        "Riksdagen avslår propositionen.",
        "att riksdagen hos regeringen begär förslag om färjor,",
    ]
    text = "\n\n".join(f"{number}. {proposal}" for number, proposal in enumerate(proposals, 1))
    assert [(a.kind, a.text) for a in summary_of(text, Kind.MOTION).arguments] == [("proposal", p) for p in proposals]


def test_claims_are_told_from_proposals(summary_of):
    claim = "Förseningarna beror på att växlarna är slitna och att ingen byter ut dem i tid på vintern."
    arguments = summary_of(f"Fru talman! {claim} Vädret är grått. {STAND}").arguments
    assert [(a.kind, a.text) for a in arguments] == [("claim", claim), ("proposal", STAND)]


def test_tags_are_base_forms_and_recurring_phrases(summary_of):
    text = (
        "Sjukvårdens köer växer. Den psykiska ohälsan ökar i Norrbotten. Psykisk ohälsa kostar. "
        "Sjukvården sviker Norrbotten. Elprisstödet dröjer. Vi väntar på elprisstöden."
    )
    assert set(summary_of(text).tags) == {"sjukvård", "psykisk ohälsa", "Norrbotten", "elprisstöd"}


def test_people_parties_verbs_and_routine_words_are_no_tags(summary_of):
    text = (
        "Fru talman! Socialdemokraterna och Bo Påhittadsson diskuterar vargen i trafikutskottets betänkande. "
        "Regeringen och Kvarnlistan lyssnar på Påhittadsson och på statsrådet Låtsasdotter om vargarna. "
    )
    assert summary_of(text * 3, parties=("Kvarnlistan",)).tags == ["varg"]


def test_tag_that_holds_another_is_not_repeated(summary_of):
    assert summary_of("Kärnkraften är bra. Kärnkraftsreaktorn är ny. Vi gillar kärnkraft. " * 2).tags == ["kärnkraft"]


def test_english_speech(summary_of):
    stand = "We must buy new carriages for the night trains before the winter timetable begins."
    text = (
        f"Mr Speaker, I thank the minister. She says that night trains should close to save money on carriages. {stand}"
    )
    result = summary_of(text, language="en-GB")
    assert summary_of(text, language="EN_us") == result
    assert result.summary == stand
    assert [argument.kind for argument in result.arguments] == ["proposal"]
    assert set(result.tags) == {"night trains", "carriage"}


def test_japanese_speech(summary_of):
    stand = "政府は円安で苦しむ中小企業に補助金を出すべきです。"
    result = summary_of(f"議長、ありがとうございます。円安はいつ終わるのでしょうか。{stand}", language="ja")
    assert result.summary == stand
    assert result.tags[0] == "円安"


def test_language_without_word_lists_is_summarised_by_its_recurring_words(summary_of):
    point = "Rautatie tarvitsee rahaa, ja siksi rautatie on koko maan tärkein asia tänä vuonna."
    result = summary_of(f"No niin. {point} Se on rautatie.", language="fi")
    assert (result.summary, result.tags[0]) == (point, "rautatie")


@pytest.mark.parametrize("text", ["järnväg och spår " * 20_000, "鉄道" * 20_000, f"{STAND} " * 3_000], ids=len)
def test_summary_of_a_long_text_is_short(summary_of, text):
    assert 0 < len(summary_of(text).summary) <= 650


PIECES = ["Fru talman", "Riksdagen avslår", STAND, "Därför", "EU-stöd", "円安", "İ", "😀", "1.", *" \n.,!?。"]


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=5)),
    st.sampled_from(Kind),
    st.sampled_from(["sv", "en", "ja", "und"]),
)
def test_offsets_always_point_at_the_words(summary_of, pieces, kind, language):
    text = " ".join(pieces)
    result = summary_of(text, kind, text[:30], language)
    assert result.summary == " ".join(span.of(text) for span in result.sentences)
    assert result.sentences == sorted(set(result.sentences))
    assert all(a.text and a.text == text[a.start_offset : a.end_offset] for a in result.arguments)


@pytest.mark.parametrize("document", SAMPLES, ids=lambda document: document.id)
def test_every_sample_gets_a_summary_arguments_and_tags(summary_of, document):
    result = summary_of(document.text, document.kind, document.title, parties=document.parties)
    assert 50 < len(result.summary) < len(document.text) * 0.7
    assert "talman" not in result.summary
    assert result.arguments
    assert len(result.tags) >= 2


def test_result_is_the_same_in_every_process():
    script = (
        "import sys; from jobs.cleaning import clean; from jobs.sentences import find_sentences as find;"
        "from jobs.summary import summarise; from schemas.events import parse_event;"
        "print([summarise(d, find(d.text)) for d in map(clean, map(parse_event, sys.stdin.buffer))])"
    )
    events = files("ops").joinpath("samples/speeches.jsonl").read_bytes()
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], input=events, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second


def test_real_motions_keep_all_their_formal_proposals(summary_of, real_data):
    for name in ("mot-list-children.json", "mot-single-children.json"):
        path = real_data / "riksdag" / "quirks" / name
        listed = json.loads(path.read_bytes())["dokumentstatus"]["dokforslag"]["forslag"]
        wordings = {proposal["lydelse"] for proposal in (listed if isinstance(listed, list) else [listed])}
        (source,) = read_paths([path])
        assert wordings <= {argument.text for argument in summary_of(clean(source.event).text, Kind.MOTION).arguments}


def test_real_speeches_are_never_summarised_by_their_greeting(summary_of, real_data):
    for source in islice(read_paths([real_data / "riksdag" / "anforande-202223.json.zip"]), 200):
        summary = summary_of(clean(source.event).text).summary
        assert summary
        assert "talman!" not in summary
