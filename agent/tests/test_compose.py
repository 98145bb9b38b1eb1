"""The compose file replaces the challenge's own, on any Compose 2. `.env.example` goes with it."""

import re
from pathlib import Path

import yaml

from doris_agent.settings import Settings, load_settings

ROOT = Path(__file__).parents[2]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_bytes())
PROXY = COMPOSE["services"]["proxy"]
AGENT = COMPOSE["services"]["agent"]
EXAMPLE = (ROOT / "agent" / ".env.example").read_text("utf-8")


def test_the_proxy_waits_for_nothing_new():
    assert set(PROXY) == {"build", "ports", "environment", "volumes", "depends_on"}
    assert PROXY["depends_on"] == ["agent"]
    assert "depends_on" not in AGENT


def test_the_agent_takes_its_settings_from_the_env_file_and_not_from_the_shell():
    assert AGENT["env_file"] == ".env"
    assert "$" not in str(AGENT)


def test_the_example_as_it_is_changes_no_default(tmp_path):
    defaults = load_settings()

    (tmp_path / ".env").write_text(EXAMPLE)

    assert load_settings() == defaults


def test_each_setting_in_the_example_is_real_and_takes_its_value():
    examples = dict(re.findall(r"(?m)^# ([A-Z_]+)=(.+)$", EXAMPLE))

    settings = Settings(**{name.lower(): value for name, value in examples.items()})

    assert {name.upper() for name in settings.model_fields_set} == set(examples) != set()
