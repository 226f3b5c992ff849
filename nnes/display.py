"""Display in a notebook. The classes that are displayed lie below the views, so the package supplies the renderer."""

from collections.abc import Callable
from typing import ClassVar


class Displayed:
    renderer: ClassVar[Callable[[object], str]]

    def _repr_html_(self) -> str:
        return Displayed.renderer(self)
