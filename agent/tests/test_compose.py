"""The compose file replaces the challenge's own, on any Compose 2."""

from pathlib import Path

import yaml

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_bytes())[
    "services"
]


def test_the_proxy_waits_for_nothing_new():
    assert set(SERVICES["proxy"]) == {"build", "ports", "environment", "volumes", "depends_on"}
    assert SERVICES["proxy"]["depends_on"] == ["agent"]


def test_the_agent_takes_its_settings_from_the_env_file_and_not_from_the_shell():
    assert (SERVICES["agent"]["env_file"], "depends_on" in SERVICES["agent"]) == (".env", False)
    assert "$" not in str(SERVICES["agent"])
