"""Each run's instructions. They are alike in every turn, so a host can cache them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import frontmatter
import yaml

from doris_agent.policy.claims import links_in
from doris_agent.settings import SettingsError


@dataclass(frozen=True)
class Instructions:
    reader: str
    stylist: str
    forgetter: str
    links: frozenset[str]  # Those that the operator gives, which Doris may say.

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The folder has the operator's persona and knowledge. The rest is packaged."""
        paths = [folder / "persona.md", *sorted(folder.glob("knowledge/*.md"))]
        try:
            voice = [frontmatter.loads(path.read_text("utf-8-sig")).content for path in paths]
        except (OSError, UnicodeDecodeError, yaml.YAMLError) as error:
            raise SettingsError(
                f"DORIS_PROMPTS_DIR: needs persona.md and any knowledge/*.md in UTF-8 ({error})"
            ) from None
        return cls(
            reader=_packaged("reader.md"),
            # How to style comes last, to override a persona that speaks of mechanics.
            stylist="\n\n".join([*voice, _packaged("stylist.md")]),
            forgetter=_packaged("forgetter.md"),
            links=frozenset(links_in("\n".join(voice))),
        )


def _packaged(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8").strip()
