"""Translated documents in; aligned sentences, aligned words and a dictionary out."""

from importlib import import_module
from typing import TYPE_CHECKING

from bitextkit.core.version import __version__ as __version__

# Each name is imported when it is first used, so that `import bitextkit` is instant.
_NAMES = {
    "results.beads": "Beads NumberedBead",
    "results.bitext": "Bead Bitext",
    "results.document": "Document DocumentPair Pairing",
    "core.errors": "BitextkitError BitextkitWarning",
    "results.lexicon": "Lexicon",
    "results.links": "Alignment Link Links",
    "results.phrase_table": "PhraseTable",
    "core.progress": "show_progress",
    "results.review": "Review",
    "sharding.resources": "use_resources",
    "results.tokens": "Token",
    "results.scored_pairs": "Verdicts",
    "documents.read": "join_documents read_pairs read_piles",
    "documents.pairing": "pair_documents",
    "evaluation.coverage": "evaluate_coverage",
    "evaluation.lexicon": "evaluate_lexicon",
    "evaluation.pairs": "evaluate_mining evaluate_pairs",
    "evaluation.phrases": "describe_phrases",
    "evaluation.scores": "Scores",
    "evaluation.sentences": "evaluate_sentences",
    "evaluation.translation": "evaluate_translation",
    "evaluation.words": "evaluate_words",
    "formats.documents.read": "read_document read_documents",
    "formats.tables.read_phrases": "read_phrases",
    "formats.bitexts.read": "read_beads read_bitext read_stream",
    "formats.alignments.review_json": "read_review",
    "formats.tables.vectors": "read_vectors",
    "formats.tables.word_lists": "read_dictionary read_stop_words",
    "mining.methods": "AutoMining Bouamor Chu Gregoire Karimi Leong LEXACC Mahata Margin Munteanu Smith STACC ZNLP",
    "mining.mine": "mine",
    "lexicon.association": "k_vec",
    "filtering.score": "score_pairs",
    "lexicon.build": "build_lexicon",
    "phrases.merging": "merge_phrases",
    "projection.markup": "strip_tags",
    "projection.spans": "project_labels project_spans",
    "projection.tags": "project_tags",
    "phrases.build": "build_phrases sample_phrases",
    "phrases.monotone_decoder": "translate",
    "runs.chain": "run",
    "runs.folder": "read_run",
    "sentences.align": "align_sentences",
    "sentences.methods": "AutoSentences Bleualign GaleChurch Gargantua Hunalign Moore Vecalign",
    "sentences.bead_text": "beads_to_text text_to_beads",
    "text.preprocessing": "preprocess",
    "text.sentences": "split_sentences",
    "text.tokens": "tokenize tokenize_all",
    "vectors.encoder": "Encoder",
    "vectors.vecmap": "map_vectors nearest_words",
    "vectors.static": "WordVectors read_word_vectors train_word_vectors",
    "views.plots.figure": "Figure",
    "views.plots.path": "plot_path",
    "views.plots.words": "plot_words",
    "views.review.page": "ReviewPage review",
    "views.review.rows": "checked_links",
    "words.supplied_links": "read_links",
    "words.memory.memory": "AlignmentMemory",
    "words.methods": "HMM IBM1 IBM2 IBM3 Anymalign Argmax Auto FastAlign Itermax Match",
    "words.model": "WordModel load_model train_words",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}

if TYPE_CHECKING:
    from bitextkit.core.errors import BitextkitError as BitextkitError, BitextkitWarning as BitextkitWarning
    from bitextkit.core.progress import show_progress as show_progress
    from bitextkit.documents.pairing import pair_documents as pair_documents
    from bitextkit.documents.read import (
        join_documents as join_documents,
        read_pairs as read_pairs,
        read_piles as read_piles,
    )
    from bitextkit.evaluation.coverage import evaluate_coverage as evaluate_coverage
    from bitextkit.evaluation.lexicon import evaluate_lexicon as evaluate_lexicon
    from bitextkit.evaluation.pairs import evaluate_mining as evaluate_mining, evaluate_pairs as evaluate_pairs
    from bitextkit.evaluation.phrases import describe_phrases as describe_phrases
    from bitextkit.evaluation.scores import Scores as Scores
    from bitextkit.evaluation.sentences import evaluate_sentences as evaluate_sentences
    from bitextkit.evaluation.translation import evaluate_translation as evaluate_translation
    from bitextkit.evaluation.words import evaluate_words as evaluate_words
    from bitextkit.filtering.score import score_pairs as score_pairs
    from bitextkit.formats.alignments.review_json import read_review as read_review
    from bitextkit.formats.bitexts.read import (
        read_beads as read_beads,
        read_bitext as read_bitext,
        read_stream as read_stream,
    )
    from bitextkit.formats.documents.read import read_document as read_document, read_documents as read_documents
    from bitextkit.formats.tables.read_phrases import read_phrases as read_phrases
    from bitextkit.formats.tables.vectors import read_vectors as read_vectors
    from bitextkit.formats.tables.word_lists import (
        read_dictionary as read_dictionary,
        read_stop_words as read_stop_words,
    )
    from bitextkit.lexicon.association import k_vec as k_vec
    from bitextkit.lexicon.build import build_lexicon as build_lexicon
    from bitextkit.mining.methods import (
        LEXACC as LEXACC,
        STACC as STACC,
        ZNLP as ZNLP,
        AutoMining as AutoMining,
        Bouamor as Bouamor,
        Chu as Chu,
        Gregoire as Gregoire,
        Karimi as Karimi,
        Leong as Leong,
        Mahata as Mahata,
        Margin as Margin,
        Munteanu as Munteanu,
        Smith as Smith,
    )
    from bitextkit.mining.mine import mine as mine
    from bitextkit.phrases.build import build_phrases as build_phrases, sample_phrases as sample_phrases
    from bitextkit.phrases.merging import merge_phrases as merge_phrases
    from bitextkit.phrases.monotone_decoder import translate as translate
    from bitextkit.projection.markup import strip_tags as strip_tags
    from bitextkit.projection.spans import project_labels as project_labels, project_spans as project_spans
    from bitextkit.projection.tags import project_tags as project_tags
    from bitextkit.results.beads import Beads as Beads, NumberedBead as NumberedBead
    from bitextkit.results.bitext import Bead as Bead, Bitext as Bitext
    from bitextkit.results.document import Document as Document, DocumentPair as DocumentPair, Pairing as Pairing
    from bitextkit.results.lexicon import Lexicon as Lexicon
    from bitextkit.results.links import Alignment as Alignment, Link as Link, Links as Links
    from bitextkit.results.phrase_table import PhraseTable as PhraseTable
    from bitextkit.results.review import Review as Review
    from bitextkit.results.scored_pairs import Verdicts as Verdicts
    from bitextkit.results.tokens import Token as Token
    from bitextkit.runs.chain import run as run
    from bitextkit.runs.folder import read_run as read_run
    from bitextkit.sentences.align import align_sentences as align_sentences
    from bitextkit.sentences.bead_text import beads_to_text as beads_to_text, text_to_beads as text_to_beads
    from bitextkit.sentences.methods import (
        AutoSentences as AutoSentences,
        Bleualign as Bleualign,
        GaleChurch as GaleChurch,
        Gargantua as Gargantua,
        Hunalign as Hunalign,
        Moore as Moore,
        Vecalign as Vecalign,
    )
    from bitextkit.sharding.resources import use_resources as use_resources
    from bitextkit.text.preprocessing import preprocess as preprocess
    from bitextkit.text.sentences import split_sentences as split_sentences
    from bitextkit.text.tokens import tokenize as tokenize, tokenize_all as tokenize_all
    from bitextkit.vectors.encoder import Encoder as Encoder
    from bitextkit.vectors.static import (
        WordVectors as WordVectors,
        read_word_vectors as read_word_vectors,
        train_word_vectors as train_word_vectors,
    )
    from bitextkit.vectors.vecmap import map_vectors as map_vectors, nearest_words as nearest_words
    from bitextkit.views.plots.figure import Figure as Figure
    from bitextkit.views.plots.path import plot_path as plot_path
    from bitextkit.views.plots.words import plot_words as plot_words
    from bitextkit.views.review.page import ReviewPage as ReviewPage, review as review
    from bitextkit.views.review.rows import checked_links as checked_links
    from bitextkit.words.memory.memory import AlignmentMemory as AlignmentMemory
    from bitextkit.words.methods import (
        HMM as HMM,
        IBM1 as IBM1,
        IBM2 as IBM2,
        IBM3 as IBM3,
        Anymalign as Anymalign,
        Argmax as Argmax,
        Auto as Auto,
        FastAlign as FastAlign,
        Itermax as Itermax,
        Match as Match,
    )
    from bitextkit.words.model import WordModel as WordModel, load_model as load_model, train_words as train_words
    from bitextkit.words.supplied_links import read_links as read_links
else:
    __all__ = sorted(_MODULES)

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'bitextkit' has no attribute {name!r}")
        return getattr(import_module(f"bitextkit.{_MODULES[name]}"), name)

    def __dir__():
        return [*__all__, "__version__"]
