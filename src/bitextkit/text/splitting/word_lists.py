"""Model-written lists of the words that neither CLDR nor a short text can tell the splitter."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# They tell a text's language, the first in a tie, and are no names: with a capital, they open a sentence.
FUNCTION_WORDS = {
    "en": _words(
        """the a an it he she they we you this that these those there his her its their our my in on at for of to with
        and but if when while what who why how as after however then so is was"""
    ),
    "de": _words(
        """der die das den dem ein eine er sie es wir ich und aber doch auch in im am an auf bei mit nach für von zu
        ist nicht wenn als wie was so da dann dies diese dieser"""
    ),
    "es": _words("el la los las un una él ella en de del con por para y pero que se es no su este esta cuando"),
    "fil": _words("ang ng mga sa si na ay at ito siya sila kami ngunit pero kung noong hindi ayon"),
    "fr": _words("le la les un une il elle ils elles on nous je ce cette en dans de des du pour et mais est que"),
    "it": _words("il lo la gli le un una lui lei in nel nella di del con per e ma che si è non questo questa"),
    "nl": _words("de het een hij zij ze we ik dit dat deze er in op van voor met en maar is niet als"),
    "pt": _words("o a os as um uma ele ela eles em no na de do da com por para e mas que é não este esta"),
    "ru": _words("он она оно они мы я вы это этот эта в на с по для и а но что как если когда не его там"),
}
# Some function words also open names: J. De Vries, R. La Torre.
NAME_PARTICLES = _words("de del des di do da du van von la le lo el ng")

# Abbreviations that never end a sentence. Case counts.
TITLES = _words(
    """Mr Mrs Ms Messrs Dr Dra Prof Mt Rev Fr Hon Gen Col Capt Lt Sgt Maj Gov Sen Sens Rep Reps Pres Sec Engr Arch
    vs cf viz e.g i.e Gng Bb Gg Atty Brgy Bgy Sta Sto Kgg Pang Gob Hen Kap Sr Sra Srta Mme Mlle MM Mgr Hr bzw
    vgl sog z.B d.h TP Tp PGS GS TS ThS EE např
    Usec Asec Supt Insp Msgr Adm Brig Cpl Amb Asst"""
)
# Abbreviations that may end one.
ABBREVIATIONS = _words(
    """St Ave Av Inc Corp Co Bros Dept Univ Ing Dott Avv Doç Yrd ing doc prof dhr mevr ul im av Ma Cong κα
    им ул пер пос оз св проф акад"""
)
FINAL_ABBREVIATIONS = _words("etc usw enz atd itd itp jne osv stb т.д т.п др κ.λπ κλπ")
BEFORE_NUMBERS = _words(
    """no nos nr blg art sec vol fig eq ch chap kab pp pg ph tel ca approx aprox pag pág núm cap tab abb abs ext ref
    rs al jan feb mar apr jun jul aug sep sept oct nov dec ene peb abr hun hul ago set okt nob dis табл рис гл ок σελ"""
)
# A number with a full stop is an ordinal in these languages.
ORDINAL_LANGUAGES = _words("de da cs sk sl hr sr fi et hu nb nn no is lv pl tr")

# The English names of letters, by which initials are spelt out, and a few titles.
URDU_INITIALS = _words("اے بی ڈی ای ایف ایچ ایل ایم این کیو آر ایس ٹی یو وی ڈبلیو ایکس زیڈ")
ROMANIZED_INDIC_INITIALS = _words(
    "e bi pi si di ti i eph ef ji ec ech ai je ke el em en o kyu ar es yu vi dblyu eks vay jed do da dr pro pra sri ru"
)

# English puts the speaker first, so a speech tag may open with a capital.
VERBS_OF_SAYING = _words(
    """said says asked asks replied answered shouted cried called yelled screamed whispered muttered murmured exclaimed
    demanded wondered inquired enquired added continued repeated snapped gasped insisted wrote tweeted"""
)
# What follows a quotation in languages that put the verb of saying last.
QUOTATIVES = tuple(
    "と って 라고 이라고 하고 하며 라며 ဟု လို့ ဆို ብሎ ብላ ብለ በማለት ሲል ሲሉ ስትል என்று என்ற అని ಎಂದು എന്ന് असे असं বলে भनेर".split()
)
