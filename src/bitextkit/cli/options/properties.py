"""--property, for the commands that write translation memories."""

from argparse import ArgumentParser, Namespace

from bitextkit.core.errors import BitextkitError

_FORMATS_WITH_PROPERTIES = ("tmx", "xliff", "xliff2", "review")


def add_properties(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--property",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="give each unit of a TMX or XLIFF file this property, such as client=Acme; may be repeated",
    )


def read_properties(arguments: Namespace, format: str = "tmx") -> dict[str, str]:
    """`format` is the one that will be written."""
    from bitextkit.results.annotations.details import typed_properties

    properties = {}
    for given in arguments.property:
        name, equals, value = given.partition("=")
        if not equals:
            raise BitextkitError(f'--property "{given}" has no value. Write it as NAME=VALUE, such as client=Acme.')
        properties[name.strip()] = value
    if properties and format not in _FORMATS_WITH_PROPERTIES:
        raise BitextkitError(
            f"The format {format} cannot hold properties. Write TMX or XLIFF, or leave out --property."
        )
    return dict(typed_properties(properties))
