"""bitextkit convert"""

from argparse import Namespace

import bitextkit as bk
from bitextkit.cli.options import Commands, add_command, add_languages, add_output, checked_format


def register(commands: Commands) -> None:
    examples = ["convert gold.ladder --to beads", "convert corpus.tsv --source-lang en --target-lang fil -o corpus.tmx"]
    parser = add_command(
        commands, "convert", "write a bitext or a sentence alignment in another format", examples, _convert
    )
    parser.add_argument("corpus", metavar="FILE", help="a bitext, beads or a ladder; - is stdin")
    parser.add_argument("target", metavar="TARGET", nargs="?", help="the target lines, if FILE holds only the source")
    parser.add_argument(
        "--from", dest="format", metavar="FORMAT", help="joint (|||), tsv, beads or ladder (default: detected)"
    )
    add_output(parser, "tsv, tmx or jsonl for a bitext, beads or ladder for an alignment")
    add_languages(parser)


def _convert(arguments: Namespace) -> None:
    from bitextkit.formats.readers import read_bitext_or_beads

    languages = {"source_language": arguments.source_lang, "target_language": arguments.target_lang}
    result = read_bitext_or_beads(
        arguments.corpus, arguments.target, format=arguments.format, encoding=arguments.encoding, **languages
    )
    result.write(arguments.output, checked_format(arguments, bk.Bitext if isinstance(result, bk.Bitext) else bk.Beads))
