"""The public names. Each is imported when it is first used, so that `import bitextkit` is instant."""

from .core.errors import BitextkitError as BitextkitError, BitextkitWarning as BitextkitWarning
from .core.progress import show_progress as show_progress
from .core.version import __version__ as __version__
from .corpora.merge import Merged as Merged, merge_bitexts as merge_bitexts
from .documents.pairing import pair_documents as pair_documents
from .documents.read import (
    join_documents as join_documents,
    read_pairs as read_pairs,
    read_piles as read_piles,
)
from .evaluation.coverage import evaluate_coverage as evaluate_coverage
from .evaluation.lexicon import evaluate_lexicon as evaluate_lexicon
from .evaluation.pairs import evaluate_mining as evaluate_mining, evaluate_pairs as evaluate_pairs
from .evaluation.phrases import describe_phrases as describe_phrases
from .evaluation.scores import Scores as Scores
from .evaluation.sentences import evaluate_sentences as evaluate_sentences
from .evaluation.translation import evaluate_translation as evaluate_translation
from .evaluation.words import evaluate_words as evaluate_words
from .filtering.score import score_pairs as score_pairs
from .formats.alignments.review_json import read_review as read_review
from .formats.bitexts.read import (
    read_beads as read_beads,
    read_bitext as read_bitext,
    read_stream as read_stream,
)
from .formats.documents.read import read_document as read_document, read_documents as read_documents
from .formats.tables.read_phrases import read_phrases as read_phrases
from .formats.tables.vectors import read_vectors as read_vectors
from .formats.tables.word_lists import (
    read_dictionary as read_dictionary,
    read_stop_words as read_stop_words,
)
from .lexicon.association import k_vec as k_vec
from .lexicon.build import build_lexicon as build_lexicon
from .lexicon.glossary import extract_terms as extract_terms
from .mining.methods import (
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
from .mining.mine import mine as mine
from .phrases.build import build_phrases as build_phrases, sample_phrases as sample_phrases
from .phrases.merging import merge_phrases as merge_phrases
from .phrases.monotone_decoder import translate as translate
from .projection.markup import strip_tags as strip_tags
from .projection.spans import project_labels as project_labels, project_spans as project_spans
from .projection.tags import project_tags as project_tags
from .results.beads import Beads as Beads, NumberedBead as NumberedBead
from .results.bitext import Bead as Bead, Bitext as Bitext
from .results.document import Document as Document, DocumentPair as DocumentPair, Pairing as Pairing
from .results.lexicon import (
    Entry as Entry,
    Glossary as Glossary,
    Lexicon as Lexicon,
    Term as Term,
    Translation as Translation,
)
from .results.links import Alignment as Alignment, Link as Link, Links as Links
from .results.phrase_table import PhraseEntry as PhraseEntry, PhraseTable as PhraseTable
from .results.review import Review as Review
from .results.scored_pairs import Verdict as Verdict, Verdicts as Verdicts
from .results.tokens import Token as Token, TokenizedText as TokenizedText
from .runs.chain import run as run
from .runs.folder import read_run as read_run
from .runs.result import Run as Run
from .runs.site.languages import MultilingualRun as MultilingualRun, run_languages as run_languages
from .sentences.align import align_sentences as align_sentences
from .sentences.bead_text import beads_to_text as beads_to_text, text_to_beads as text_to_beads
from .sentences.methods import (
    AutoSentences as AutoSentences,
    Bleualign as Bleualign,
    GaleChurch as GaleChurch,
    Gargantua as Gargantua,
    Hunalign as Hunalign,
    Moore as Moore,
    Vecalign as Vecalign,
)
from .sharding.resources import use_resources as use_resources
from .text.preprocessing import preprocess as preprocess
from .text.sentences import split_sentences as split_sentences
from .text.tokens import tokenize as tokenize, tokenize_all as tokenize_all
from .vectors.encoder import Encoder as Encoder
from .vectors.static import (
    WordVectors as WordVectors,
    read_word_vectors as read_word_vectors,
    train_word_vectors as train_word_vectors,
)
from .vectors.vecmap import map_vectors as map_vectors, nearest_words as nearest_words
from .views.plots.figure import Figure as Figure
from .views.plots.path import plot_path as plot_path
from .views.plots.words import plot_words as plot_words
from .views.review.page import ReviewPage as ReviewPage, review as review
from .views.review.rows import checked_links as checked_links
from .words.memory.memory import AlignmentMemory as AlignmentMemory
from .words.methods import (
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
from .words.model import WordModel as WordModel, load_model as load_model, train_words as train_words
from .words.supplied_links import read_links as read_links
