"""How a message or a note names a setting, so that each interface can spell it for its own users.

The library writes a setting as a Python keyword in backticks: `force=True`, `ignore='notes'`, or `target=` for the
setting alone. That is already right for Python's users, and other interfaces pass the text through `respelt`.
"""

import ast
import re
from collections.abc import Callable
from typing import Any

SETTING = re.compile(r"`([a-z_]+)=([^`\n]{0,1000})`")

Spelling = Callable[[str, Any], str]  # of a setting's name and its value, which is None where none is given


def respelt(text: str, spelling: Spelling) -> str:
    def spell(found: re.Match[str]) -> str:
        try:
            return spelling(found[1], ast.literal_eval(found[2] or "None"))
        except (ValueError, TypeError, SyntaxError):  # users' own text, which only looks like a setting
            return found[0]

    return SETTING.sub(spell, text)
