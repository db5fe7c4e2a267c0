"""A picture: SVG, which is also drawn as PNG."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import unescape
from re import findall

from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import extension
from bitextkit.formats.io.writing import open_output
from bitextkit.views.plots.labels import SIZE, label, script_of

INK = "#1c2330"
GRID = "#d5dae1"
SURE = "#2f8f5b"
POSSIBLE = "#b9e4c9"
OURS = "#c2410c"
FORMATS = ("svg", "png")
_ZOOM = 2
_MOST_PIXELS = 50_000_000
_UNASSIGNED = ("\U000e0fff", "\u0378")


def figure_format(path: PathLike, format: str | None) -> str:
    chosen = format or extension(path) or "svg"
    check_choice(chosen, FORMATS, "format for a picture")
    return chosen


@dataclass(frozen=True, repr=False)
class Figure:
    """Shows itself in a notebook."""

    title: str
    width: float
    height: float
    shapes: Iterable[str]

    @property
    def svg(self) -> str:
        size = f'width="{self.width:.0f}" height="{self.height:.0f}" viewBox="0 0 {self.width:.0f} {self.height:.0f}"'
        head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img" font-size="{SIZE}" fill="{INK}">'
        background = '<rect width="100%" height="100%" fill="white"/>'
        return "\n".join([head, f"<title>{self.title}</title>", background, *self.shapes, "</svg>\n"])

    def _drawn(self, zoom: float) -> bytes:
        from resvg_py import svg_to_bytes

        return bytes(svg_to_bytes(svg_string=self.svg, zoom=zoom))

    def _check_fonts(self) -> None:
        """A letter that no font has is drawn as a box, or not at all; so is a code point that is no letter."""

        def picture(character: str, in_fonts_of: str) -> bytes:
            text = label(in_fonts_of, 10, 25).replace(f">{in_fonts_of}<", f">{character}<")
            return Figure("", 40, 40, [text])._drawn(1)

        all_text = unescape("".join(findall(">([^<]+)</text>", self.svg)))
        letter_of_script = {script_of(letter): letter for letter in all_text}
        for script, letter in letter_of_script.items():
            if script and picture(letter, letter) in (picture(missing, letter) for missing in _UNASSIGNED):
                raise BitextkitError(
                    f'No font on this machine has the letter "{letter}". Install one (the Noto fonts cover every '
                    "script), or write SVG, which the viewer draws."
                )

    @property
    def png(self) -> bytes:
        self._check_fonts()
        return self._drawn(min(_ZOOM, (_MOST_PIXELS / self.width / self.height) ** 0.5))

    def write(self, path: PathLike, format: str | None = None) -> None:
        """Write SVG, or PNG if the name or the `format` says so."""
        content = self.png if figure_format(path, format) == "png" else self.svg.encode()
        with open_output(path) as stream:
            stream.write(content)

    def __repr__(self) -> str:
        return f"Figure({self.title!r})"

    def _repr_svg_(self) -> str:
        return self.svg
