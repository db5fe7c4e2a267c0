"""Translated documents in; aligned sentences, aligned words and a dictionary out."""

from importlib import import_module
from typing import TYPE_CHECKING

from bitextkit.core.version import __version__ as __version__

# Each name is imported when it is first used, so that `import bitextkit` is instant.
_NAMES = {
    "core.beads": "Beads NumberedBead",
    "core.bitext": "Bead Bitext",
    "core.document": "Document DocumentPair Pairing",
    "core.errors": "BitextkitError BitextkitWarning",
    "core.lexicon": "Lexicon",
    "core.links": "Alignment Link Links",
    "core.phrases": "PhraseTable",
    "core.progress": "show_progress",
    "core.review": "Review",
    "core.scale.resources": "use_resources",
    "core.tokens": "Token",
    "core.verdicts": "Verdicts",
    "documents.inputs": "join_documents read_pairs read_piles",
    "documents.pairing": "pair_documents",
    "evaluation.coverage": "evaluate_coverage",
    "evaluation.lexicon": "evaluate_lexicon",
    "evaluation.pairs": "evaluate_mining evaluate_pairs",
    "evaluation.phrases": "describe_phrases",
    "evaluation.scores": "Scores",
    "evaluation.sentences": "evaluate_sentences",
    "evaluation.translation": "evaluate_translation",
    "evaluation.words": "evaluate_words",
    "formats.documents": "read_document read_documents",
    "formats.phrase_tables": "read_phrases",
    "formats.readers": "read_beads read_bitext read_stream",
    "formats.reviews": "read_review",
    "formats.vector_files": "read_vectors",
    "formats.word_lists": "read_dictionary read_stop_words",
    "mining.methods": "AutoMining Bouamor Chu Gregoire Karimi Leong LEXACC Mahata Margin Munteanu Smith STACC ZNLP",
    "mining.mine": "mine",
    "phrases.association": "k_vec",
    "phrases.filtering.scoring": "score_pairs",
    "phrases.lexicon": "build_lexicon",
    "phrases.merging": "merge_phrases",
    "phrases.projection.markup": "strip_tags",
    "phrases.projection.spans": "project_labels project_spans",
    "phrases.projection.tags": "project_tags",
    "phrases.tables": "build_phrases sample_phrases",
    "phrases.translation": "translate",
    "runs.chain": "run",
    "runs.folder": "read_run",
    "sentences.align": "align_sentences",
    "sentences.methods": "AutoSentences Bleualign GaleChurch Gargantua Hunalign Moore Vecalign",
    "sentences.placing": "beads_to_text text_to_beads",
    "text.preprocessing": "preprocess",
    "text.sentences": "split_sentences",
    "text.tokens": "tokenize tokenize_all",
    "vectors.encoder": "Encoder",
    "vectors.mapping": "map_vectors nearest_words",
    "vectors.static": "WordVectors read_word_vectors train_word_vectors",
    "views.plots.figure": "Figure",
    "views.plots.path": "plot_path",
    "views.plots.words": "plot_words",
    "views.review.page": "ReviewPage review",
    "views.review.rows": "checked_links",
    "words.given": "read_links",
    "words.memory.memory": "AlignmentMemory",
    "words.methods": "HMM IBM1 IBM2 IBM3 Anymalign Argmax Auto FastAlign Itermax Match",
    "words.model": "WordModel load_model train_words",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}

if TYPE_CHECKING:
    from bitextkit.core.beads import Beads as Beads, NumberedBead as NumberedBead
    from bitextkit.core.bitext import Bead as Bead, Bitext as Bitext
    from bitextkit.core.document import Document as Document, DocumentPair as DocumentPair, Pairing as Pairing
    from bitextkit.core.errors import BitextkitError as BitextkitError, BitextkitWarning as BitextkitWarning
    from bitextkit.core.lexicon import Lexicon as Lexicon
    from bitextkit.core.links import Alignment as Alignment, Link as Link, Links as Links
    from bitextkit.core.phrases import PhraseTable as PhraseTable
    from bitextkit.core.progress import show_progress as show_progress
    from bitextkit.core.review import Review as Review
    from bitextkit.core.scale.resources import use_resources as use_resources
    from bitextkit.core.tokens import Token as Token
    from bitextkit.core.verdicts import Verdicts as Verdicts
    from bitextkit.documents.inputs import (
        join_documents as join_documents,
        read_pairs as read_pairs,
        read_piles as read_piles,
    )
    from bitextkit.documents.pairing import pair_documents as pair_documents
    from bitextkit.evaluation.coverage import evaluate_coverage as evaluate_coverage
    from bitextkit.evaluation.lexicon import evaluate_lexicon as evaluate_lexicon
    from bitextkit.evaluation.pairs import evaluate_mining as evaluate_mining, evaluate_pairs as evaluate_pairs
    from bitextkit.evaluation.phrases import describe_phrases as describe_phrases
    from bitextkit.evaluation.scores import Scores as Scores
    from bitextkit.evaluation.sentences import evaluate_sentences as evaluate_sentences
    from bitextkit.evaluation.translation import evaluate_translation as evaluate_translation
    from bitextkit.evaluation.words import evaluate_words as evaluate_words
    from bitextkit.formats.documents import read_document as read_document, read_documents as read_documents
    from bitextkit.formats.phrase_tables import read_phrases as read_phrases
    from bitextkit.formats.readers import (
        read_beads as read_beads,
        read_bitext as read_bitext,
        read_stream as read_stream,
    )
    from bitextkit.formats.reviews import read_review as read_review
    from bitextkit.formats.vector_files import read_vectors as read_vectors
    from bitextkit.formats.word_lists import read_dictionary as read_dictionary, read_stop_words as read_stop_words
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
    from bitextkit.phrases.association import k_vec as k_vec
    from bitextkit.phrases.filtering.scoring import score_pairs as score_pairs
    from bitextkit.phrases.lexicon import build_lexicon as build_lexicon
    from bitextkit.phrases.merging import merge_phrases as merge_phrases
    from bitextkit.phrases.projection.markup import strip_tags as strip_tags
    from bitextkit.phrases.projection.spans import project_labels as project_labels, project_spans as project_spans
    from bitextkit.phrases.projection.tags import project_tags as project_tags
    from bitextkit.phrases.tables import build_phrases as build_phrases, sample_phrases as sample_phrases
    from bitextkit.phrases.translation import translate as translate
    from bitextkit.runs.chain import run as run
    from bitextkit.runs.folder import read_run as read_run
    from bitextkit.sentences.align import align_sentences as align_sentences
    from bitextkit.sentences.methods import (
        AutoSentences as AutoSentences,
        Bleualign as Bleualign,
        GaleChurch as GaleChurch,
        Gargantua as Gargantua,
        Hunalign as Hunalign,
        Moore as Moore,
        Vecalign as Vecalign,
    )
    from bitextkit.sentences.placing import beads_to_text as beads_to_text, text_to_beads as text_to_beads
    from bitextkit.text.preprocessing import preprocess as preprocess
    from bitextkit.text.sentences import split_sentences as split_sentences
    from bitextkit.text.tokens import tokenize as tokenize, tokenize_all as tokenize_all
    from bitextkit.vectors.encoder import Encoder as Encoder
    from bitextkit.vectors.mapping import map_vectors as map_vectors, nearest_words as nearest_words
    from bitextkit.vectors.static import (
        WordVectors as WordVectors,
        read_word_vectors as read_word_vectors,
        train_word_vectors as train_word_vectors,
    )
    from bitextkit.views.plots.figure import Figure as Figure
    from bitextkit.views.plots.path import plot_path as plot_path
    from bitextkit.views.plots.words import plot_words as plot_words
    from bitextkit.views.review.page import ReviewPage as ReviewPage, review as review
    from bitextkit.views.review.rows import checked_links as checked_links
    from bitextkit.words.given import read_links as read_links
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
else:
    __all__ = sorted(_MODULES)

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'bitextkit' has no attribute {name!r}")
        return getattr(import_module(f"bitextkit.{_MODULES[name]}"), name)

    def __dir__():
        return [*__all__, "__version__"]
