"""A sentence splitter on documents of paragraphs. Arguments: PACKAGE LANGUAGE INPUT.json OUTPUT.json"""

import json
import sys
import time
from pathlib import Path


def pysbd(language):
    from pysbd import Segmenter
    from pysbd.languages import LANGUAGE_CODES

    return Segmenter(language if language in LANGUAGE_CODES else "en", clean=False).segment


def sentencex(language):
    from sentencex import segment

    return lambda paragraph: segment(language, paragraph)


if __name__ == "__main__":
    package, language, given, output = sys.argv[1:]
    split = {"pysbd": pysbd, "sentencex": sentencex}[package](language)
    documents = json.loads(Path(given).read_bytes())
    start = time.process_time()
    sentences = [[sentence for paragraph in paragraphs for sentence in split(paragraph)] for paragraphs in documents]
    Path(output).write_text(json.dumps({"sentences": sentences, "seconds": time.process_time() - start}))
