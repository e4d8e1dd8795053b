import pytest

from schemas.errors import SetupError
from schemas.settings import load_settings


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KVARN_HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return tmp_path / "home" / "kvarn.toml"


def test_environment_overrides_the_file(config, monkeypatch):
    config.write_text('topic_prefix = "file"\nconsumer_group = "file"', "utf-8-sig")
    monkeypatch.setenv("KVARN_TOPIC_PREFIX", "environment")
    settings = load_settings()
    assert (settings.topic_prefix, settings.consumer_group) == ("environment", "file")


def test_kafka_settings_are_read_with_or_without_quotes(config):
    config.write_text('[kafka]\nsasl.username = "me"\n"sasl.password" = "hush"')
    assert load_settings().kafka == {"sasl.username": "me", "sasl.password": "hush"}


@pytest.mark.parametrize(("text", "cause"), [('databse_url = "hush"', "databse_url"), ("a = ", "TOML")])
def test_mistake_names_the_file_and_not_the_value(config, text, cause):
    config.write_text(text)
    with pytest.raises(SetupError, match=cause) as error:
        load_settings()
    assert str(config) in str(error.value)
    assert "hush" not in str(error.value)


def test_three_variables_are_enough_for_a_model_and_its_key_goes_to_no_other(config, monkeypatch):
    assert load_settings().casting("summariser") is None
    for name, value in {"URL": "http://a:1/v1/, http://b:2", "MODEL": "small", "API_KEY": "hush\n"}.items():
        monkeypatch.setenv(f"KVARN_LLM_{name}", value)
    model = load_settings().casting("summariser").model
    assert (model.name, model.urls, model.api_key) == ("small", ["http://a:1/v1", "http://b:2/v1"], "hush")
    config.write_text('[models.big]\nname = "large"\n[roles.summariser]\nmodel = "big"')
    settings = load_settings()
    model = settings.replacing(settings.model_dump(mode="json")).casting("summariser").model
    assert (model.name, model.urls, model.api_key) == ("large", [], None)
    assert "hush" not in repr(settings)


def test_role_that_names_no_model_follows_the_one_before_it(config):
    models = '[models.a]\nname = "a"\n[models.b]\nname = "b"\n[roles.summariser]\nmodel = "b"\n'
    cases = {"": "bbbbbb", '[roles.reader]\nmodel = "a"': "baabbb", '[roles.narrator]\nmodel = "a"': "bbbbbba"}
    for roles, expected in cases.items():
        config.write_text(models + roles)
        assert "".join(casting.model.name for casting in load_settings().castings().values()) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('llm_url = "http://a/v1"', "llm_model"),
        ('llm_url = "a:8000"', "http://HOST"),
        ('[roles.summariser]\nmodel = "big"', "must be one of"),
        ('[models.a]\nname = "a"\n[models.b]\nname = "b"', "must be one of"),
        ("[roles.sumariser]", "summariser"),
        ('[tenders.directives]\nparanoid = ""', "always read"),
    ],
)
def test_model_that_is_not_fully_named_is_refused(config, text, cause):
    config.write_text(text)
    with pytest.raises(SetupError, match=cause):
        load_settings()
